// A form with `data-keeps-file` is sent without leaving the page, so that its files stay chosen.
// The server's next page is put in place, with the same file field. Any change shows its effect.

/** @type {AbortController | null} */
let looking = null;
let saving = false;

export function keepFilesChosen() {
  document.addEventListener("submit", (event) => {
    const form = event.target;
    if (event.defaultPrevented || !keepsFile(form)) return;
    event.preventDefault();
    send(form, event.submitter);
  });
  document.addEventListener("change", ({ target: field }) => {
    if (!(field instanceof HTMLElement)) return;
    const form = field.closest("form");
    if (!keepsFile(form) || !fileField(form)?.files?.length || "quiet" in field.dataset) return;
    // What was chosen for one file need not suit the next.
    if (field.matches("[type=file], [data-starts-anew]"))
      for (const part of form.querySelectorAll("[data-of-file]"))
        if (!part.contains(field)) part.remove();
    send(form, null);
  });
}

/**
 * @param {unknown} form
 * @returns {form is HTMLFormElement}
 */
function keepsFile(form) {
  return form instanceof HTMLFormElement && "keepsFile" in form.dataset;
}

/** @param {ParentNode} within */
function fileField(within) {
  return /** @type {HTMLInputElement | null} */ (within.querySelector("input[type=file]"));
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 */
async function send(form, button) {
  if (saving) return;
  saving = button?.getAttribute("name") === "save";
  looking?.abort();
  looking = new AbortController();
  const { signal } = looking;
  const body = new FormData(form, button);
  form.ariaBusy = "true";
  try {
    const headers = { "x-keeps-file": "1" };
    const reply = await fetch(form.action, { method: "POST", body, headers, signal });
    const next = reply.redirected ? reply.url : reply.headers.get("location");
    if (next) location.assign(next);
    else show(new DOMParser().parseFromString(await reply.text(), "text/html"), form, body);
  } catch {
    if (signal.aborted) return;
    tell(form, "The file could not be sent. If you have changed it since, choose it again.");
  }
  form.ariaBusy = null;
  saving = false;
}

/**
 * @param {Document} page
 * @param {HTMLFormElement} form
 * @param {FormData} sent
 */
function show(page, form, sent) {
  const [main, fresh] = [document.querySelector("main"), page.querySelector("main")];
  const [chosen, empty] = [fileField(form), fresh && fileField(fresh)];
  if (!(main && fresh && chosen && empty)) {
    tell(form, (fresh ?? page.body).textContent?.trim() || "The server could not be reached.");
    return;
  }
  const focused = document.activeElement;
  // Typing may have gone on while the server was reading.
  const typed = [...form.querySelectorAll("input"), ...form.querySelectorAll("textarea")].filter(
    (field) => field.type.startsWith("text") && field.value !== sent.get(field.name),
  );
  for (const field of [chosen, ...typed])
    (field === chosen ? empty : page.getElementById(field.id))?.replaceWith(field);
  for (const open of main.querySelectorAll("details[open][id]"))
    page.getElementById(open.id)?.setAttribute("open", "");
  main.replaceChildren(...fresh.childNodes);
  if (focused?.id) document.getElementById(focused.id)?.focus({ preventScroll: true });
  main.querySelector("[role=alert]")?.scrollIntoView({ block: "nearest" });
}

/**
 * @param {HTMLFormElement} form
 * @param {string} text
 */
function tell(form, text) {
  document.querySelector("main [role=alert]")?.remove();
  const banner = Object.assign(document.createElement("p"), {
    className: "banner bad",
    role: "alert",
    textContent: text,
  });
  form.before(banner);
  banner.scrollIntoView({ block: "center" });
}
