// Pages of questions, for comprehension checks and questionnaires.

/** @import { Child } from "./dom.js" */
/** @import { Texts } from "./types.js" */
import { endsDoubleClick, html } from "./dom.js";
import { spillsOver } from "./pointer.js";

// Widths in rem. A row that needs more than the page has widens it, up to a limit.
const ROW = { least: 40, page: 47, most: 76, margins: 4 };

/**
 * @typedef {object} Field
 * @property {HTMLElement} element
 * @property {() => number | string | null} value Null while there is no answer.
 * @property {boolean} required
 * @property {() => string} [problem] What is wrong with the answer, or "".
 */

/**
 * A scale is one row where all of it fits, and otherwise one column. It never wraps.
 * @param {HTMLElement} list
 * @param {string[]} options
 */
function layOutAsScale(list, options) {
  const longestWords = options.map((text) => Math.max(...text.split(/\s/).map((w) => w.length)));
  const needed = longestWords.reduce((sum, letters) => sum + 1.2 + 0.6 * Math.max(letters, 2), 0);
  if (needed > ROW.most) return;
  const room = matchMedia(`(min-width: ${Math.max(ROW.least, needed + ROW.margins)}rem)`);
  const layOut = () => list.classList.toggle("row", room.matches);
  list.classList.toggle("wide", needed > ROW.page);
  room.addEventListener("change", layOut);
  layOut();
}

/**
 * One option out of several. The value is its position from 1, so translation cannot change it.
 * @param {string} name
 * @param {Child[]} legend
 * @param {string[]} options
 * @param {"row" | "column"} layout
 */
export function choiceField(name, legend, options, layout) {
  const inputs = options.map(() => html("input", { type: "radio", name }));
  const labels = inputs.map((input, at) => html("label", {}, input, html("span", {}, options[at])));
  const list = html("div", { class: "options" }, ...labels);
  if (layout === "row") layOutAsScale(list, options);
  return {
    element: html("fieldset", { class: "field" }, html("legend", {}, ...legend), list),
    value: () => inputs.findIndex((input) => input.checked) + 1 || null,
    clear() {
      for (const input of inputs) input.checked = false;
    },
  };
}

/**
 * A form that is sent only when every visible field is in order.
 * @param {Field[]} fields
 * @param {Texts} texts
 * @param {(at: number) => void} onSent Given the time of the sending event.
 * @param {Child[]} otherButtons
 */
export function form(fields, texts, onSent, ...otherButtons) {
  const validators = fields.map((field, position) => validator(field, position, texts));
  const send = html("button", { class: "primary", "data-action": "send" }, texts.continue_button);
  send.addEventListener("click", (event) => endsDoubleClick(event) && event.preventDefault());
  const element = html(
    "form",
    { novalidate: true, autocomplete: "off" },
    ...fields.map((field) => field.element),
    html("div", { class: "actions" }, send, ...otherButtons),
  );
  element.addEventListener("click", (event) => spillsOver(event) && event.preventDefault());
  element.addEventListener("keydown", (event) => {
    // Enter in a field would send the page before the person has seen all of it.
    if (event.key === "Enter" && event.target instanceof HTMLInputElement) event.preventDefault();
  });
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    const [faulty] = fields.filter((_, position) => !validators[position]());
    if (!faulty) return onSent(event.timeStamp);
    controls(faulty)[0].focus({ preventScroll: true });
    faulty.element.scrollIntoView({ block: "center" });
  });
  return element;
}

/** @param {Field} field */
function controls(field) {
  return /** @type {HTMLElement[]} */ ([...field.element.querySelectorAll("input, textarea")]);
}

/**
 * Give a field a place for its problem. The result checks the field, and says if it is in order.
 * @param {Field} field
 * @param {number} position
 * @param {Texts} texts
 */
function validator(field, position, texts) {
  const message = html("p", { class: "problem", id: `problem-${position}` });
  field.element.querySelector(".problem")?.remove();
  field.element.append(message);
  for (const control of controls(field)) control.setAttribute("aria-describedby", message.id);
  field.element.addEventListener("input", () => message.replaceChildren());
  return () => {
    const missing = field.required && field.value() === null ? texts.answer_required : "";
    message.textContent = field.element.hidden ? "" : field.problem?.() || missing;
    return !message.textContent;
  };
}
