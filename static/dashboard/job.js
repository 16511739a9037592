// A report that the worker is making: its progress, and each part as soon as it is stored.

const POLL_MS = 200;

/** Show a job's progress, and fill its report in without disturbing the reader. */
export async function followJob() {
  const ready = new URL(location.href);
  ready.searchParams.set("ready", "1");
  for (let polls = 0; ; polls++) {
    const panel = document.querySelector("[data-job]");
    if (!(panel instanceof HTMLElement)) return;
    await new Promise((resolve) => setTimeout(resolve, POLL_MS * (polls < 50 ? 1 : 4)));
    // A failed poll needs no handling: the next one may work.
    const reply = await fetch(panel.dataset.job ?? "").catch(() => null);
    if (!reply || reply.status >= 500) continue;
    // The report was dropped, or the login has ended. The page itself says which.
    if (!reply.ok || reply.redirected) return location.reload();
    const job = await reply.json();
    const working = job.state === "owed" || job.state === "running";
    if (!working || String(job.size) !== panel.dataset.size) await refresh(ready);
    else showProgress(panel, job);
  }
}

/**
 * @param {Element} panel
 * @param {{share: number, doing: string}} job
 */
function showProgress(panel, { share, doing }) {
  panel.querySelector("progress")?.setAttribute("value", String(share));
  if (doing) panel.querySelector("[data-doing]")?.replaceChildren(doing);
}

/** Replace the report, keeping what is unfolded, the chosen view and the focus.
 * @param {URL} address */
async function refresh(address) {
  const text = await fetch(address).then(
    (reply) => reply.text(),
    () => null,
  );
  if (text === null) return;
  const shown = document.getElementById("job");
  const fresh = new DOMParser().parseFromString(text, "text/html").getElementById("job");
  if (!shown || !fresh) return location.reload();
  const twin = (/** @type {Element} */ old) => fresh.querySelector(`#${CSS.escape(old.id)}`);
  for (const old of shown.querySelectorAll("details[open][id]"))
    twin(old)?.setAttribute("open", "");
  for (const old of shown.querySelectorAll("input:checked[id]")) {
    const choice = twin(old);
    if (choice instanceof HTMLInputElement) choice.checked = true;
  }
  // A figure that has not changed stays, so that nothing flickers or jumps.
  for (const old of shown.querySelectorAll("img[id]")) {
    const image = twin(old);
    if (image?.getAttribute("src") === old.getAttribute("src")) image.replaceWith(old);
  }
  const focused = document.activeElement?.id;
  shown.replaceWith(fresh);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}
