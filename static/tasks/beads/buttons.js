// A row of answers to press, each also by its number key.

/** @import { Response } from "../../participant/types.js" */
import { html } from "../../participant/dom.js";

/**
 * The number on a key. French keyboards give & for the key marked 1, and Persian ones ۱.
 * @param {KeyboardEvent} event
 */
function numberOn({ key, code }) {
  if (/^\d$/.test(key)) return Number(key);
  // Without Num Lock, the number pad gives arrows.
  const numbered = code.startsWith("Digit") || (code.startsWith("Numpad") && key.length === 1);
  return numbered ? Number(code.at(-1)) : NaN;
}

/**
 * @template Value
 * @param {string} question
 * @param {{value: Value, label: string, colour: string, withheld?: boolean}[]} options From left to
 *   right. A withheld one leaves its place empty, so that a habitual press lands on no other.
 * @param {(response: Response<Value>) => void} onAnswer
 */
export function answerButtons(question, options, onAnswer) {
  /**
   * @param {number} position
   * @param {Event} event
   */
  function choose(position, event) {
    for (const [at, button] of buttons.entries())
      button.classList.toggle("chosen", at === position);
    onAnswer({ value: options[position].value, at: event.timeStamp });
  }

  const buttons = options.map(({ label, colour, withheld = false }, position) => {
    const key = html("kbd", {}, String(position + 1));
    const button = html(
      "button",
      { type: "button", class: colour, disabled: withheld },
      key,
      html("span", {}, label),
    );
    button.addEventListener("click", (event) => choose(position, event));
    return button;
  });
  const attributes = { class: "answers", role: "group", "aria-label": question, tabindex: -1 };
  const group = html("div", attributes, ...buttons);
  group.addEventListener("keydown", (event) => {
    const position = numberOn(event) - 1;
    const shortcut = event.ctrlKey || event.metaKey || event.altKey;
    if (buttons[position]?.disabled !== false || event.repeat || shortcut) return;
    event.preventDefault();
    choose(position, event);
  });
  return group;
}
