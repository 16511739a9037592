// Turning a study's wording into what is shown.

/** @import { Money, Study } from "./types.js" */
import { html } from "./dom.js";

/**
 * Fill in {placeholders}. Unknown ones stay as they were typed.
 * @param {string} text
 * @param {Record<string, string | number>} values
 */
export function fill(text, values) {
  return text.replace(/\{(\w+)\}/g, (typed, name) =>
    Object.hasOwn(values, name) ? String(values[name]) : typed,
  );
}

/** @param {string} text */
export function paragraphs(text) {
  const parts = text.split(/\n\s*\n/).map((part) => html("p", {}, part));
  return html("div", { class: "plain" }, ...parts);
}

/** @param {string} rendered Markdown that the server rendered with raw HTML turned off. */
export function prose(rendered) {
  const { body } = new DOMParser().parseFromString(rendered, "text/html");
  // Following a link must not take the person out of the study.
  for (const link of body.querySelectorAll("a")) link.target = "_blank";
  return html("div", { class: "prose" }, ...body.childNodes);
}

/** @param {Study} study */
export function contactLine({ contact, texts }) {
  return contact && html("p", { class: "aside" }, fill(texts.contact_line, { contact }));
}

/**
 * @param {Study} study
 * @returns {Money}
 */
export function moneyOf({ language, currency }) {
  /** @type {Intl.NumberFormatOptions} */
  const style = { style: "currency", currency, currencyDisplay: "narrowSymbol" };
  // The language alone: the browser throws for a region or variant that it cannot parse.
  return (amount) => (amount / 100).toLocaleString(language.split("-")[0], style);
}
