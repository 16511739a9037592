// Where answers or items are asked for by number, show what each number stands for.

const MOST_LISTED = 12;
const NUMBERING = /^\(?\d+(?:[.):]\s+|\t\s*)/;

export function showNumbered() {
  const update = () => {
    for (const hint of document.querySelectorAll("[data-numbers-of]"))
      if (hint instanceof HTMLElement) fill(hint);
  };
  update();
  document.addEventListener("input", update);
}

/** @param {string} name */
function typedIn(name) {
  const field = document.getElementById(name);
  return field && "value" in field ? String(field.value).trim() : "";
}

/** @param {string} text */
const linesOf = (text) => text.split("\n").filter((line) => line.trim());

/**
 * An item's own answers, or else those that it gets from its questionnaire.
 * @param {string} block such as "items.2."
 */
function answersOf(block) {
  const kind = typedIn(`${block}kind`);
  const own = typedIn(`${block}options`);
  if (kind === "number" || kind === "text") return [];
  if (own || !kind || kind === "choice") return linesOf(own);
  if (kind === "yes_no") return [typedIn("texts.yes"), typedIn("texts.no")];
  const usual = document.querySelector("[data-usual-answers]")?.getAttribute("data-usual-answers");
  return linesOf(typedIn("options") || (usual ?? ""));
}

/**
 * @param {string} source the setting that holds the lines
 * @param {string} block
 */
function linesFor(source, block) {
  if (source === "options") return answersOf(block);
  if (source === "wording") return linesOf(typedIn(source)).map((l) => l.replace(NUMBERING, ""));
  const followed = typedIn(block + source);
  const names = [...document.querySelectorAll("[id^='items.'][id$='.name']")];
  const parent = names.find(({ id }) => typedIn(id) === followed);
  return followed ? answersOf(parent?.id.replace(/name$/, "") ?? "") : [];
}

/** @param {HTMLElement} hint */
function fill(hint) {
  const { field = "", numbersOf = "" } = hint.dataset;
  const chosen = typedIn(field).split(/\D+/).map(Number);
  const lines = linesFor(numbersOf, field.replace(/\w+$/, ""));
  const all = numbersOf !== "wording" && lines.length <= MOST_LISTED;
  const shown = lines.flatMap((line, place) => {
    const picked = chosen.includes(place + 1);
    const entry = document.createElement(picked ? "strong" : "span");
    entry.textContent = `${place + 1}: ${line}`;
    return all || picked ? [entry] : [];
  });
  hint.replaceChildren(...shown);
}
