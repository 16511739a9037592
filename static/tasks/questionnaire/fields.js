// One field for each kind of questionnaire item.

/** @import { Field } from "../../participant/form.js" */
/** @import { Child } from "../../participant/dom.js" */
/** @import { Texts } from "../../participant/types.js" */
import { button, html } from "../../participant/dom.js";
import { choiceField } from "../../participant/form.js";
import { fill } from "../../participant/text.js";
import { readNumber } from "./numbers.js";

/**
 * @typedef {object} Item
 * @property {string} name
 * @property {string} text
 * @property {"likert" | "yes_no" | "choice" | "number" | "text"} kind
 * @property {string[]} options
 * @property {boolean} required
 * @property {number | null} minimum
 * @property {number | null} maximum
 * @property {{item: string, option: number} | null} follows
 */
/** @typedef {(item: Item, label: Child[], texts: Texts) => Omit<Field, "required">} Builder */

const LONGEST_TEXT = 5_000;

/**
 * @param {Item} item
 * @param {Child[]} label
 * @param {HTMLElement} control
 */
function labelled({ name }, label, control) {
  control.id = `item-${name}`;
  return html("div", { class: "field" }, html("label", { for: control.id }, ...label), control);
}

/** @type {Builder} */
function optionsField({ name, kind, options, required }, label, texts) {
  const field = choiceField(`item-${name}`, label, options, kind === "choice" ? "column" : "row");
  const clear = () => {
    field.clear();
    field.element.dispatchEvent(new Event("input", { bubbles: true }));
  };
  if (!required) field.element.append(button("clear", texts.clear_answer_button, clear, "quiet"));
  return field;
}

/** @type {Builder} */
function numberField(item, label, texts) {
  const { minimum, maximum } = item;
  // A phone's number pad has no minus sign.
  const inputmode = minimum !== null && minimum >= 0 && "decimal";
  const input = html("input", {
    inputmode,
    dir: "ltr",
    class: "number",
    "data-minimum": minimum ?? false,
  });
  return {
    element: labelled(item, label, input),
    value: () => readNumber(input.value).value,
    problem() {
      const { value, readings } = readNumber(input.value);
      if (readings) return fill(texts.number_unclear, readings);
      if (value === null) return input.value.trim() && texts.number_expected;
      if (minimum !== null && value < minimum) return fill(texts.number_too_low, { minimum });
      return maximum !== null && value > maximum ? fill(texts.number_too_high, { maximum }) : "";
    },
  };
}

/** @type {Builder} */
function textField(item, label) {
  const area = html("textarea", { rows: 3, maxlength: LONGEST_TEXT });
  return {
    element: labelled(item, label, area),
    value: () => (area.value.trim() ? area.value : null),
  };
}

const BUILDERS = {
  likert: optionsField,
  yes_no: optionsField,
  choice: optionsField,
  number: numberField,
  text: textField,
};

/**
 * @param {Item} item
 * @param {Texts} texts
 * @returns {Field}
 */
export function itemField(item, texts) {
  const optional = !item.required && html("span", { class: "aside" }, ` ${texts.optional_label}`);
  const field = BUILDERS[item.kind](item, [item.text, optional], texts);
  field.element.classList.toggle("follow-up", item.follows !== null);
  return { ...field, required: item.required };
}
