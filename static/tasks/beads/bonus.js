// The page of instructions that explains a bonus.

/** @import { Page, Texts } from "../../participant/types.js" */
import { html } from "../../participant/dom.js";

/**
 * @param {Texts} texts
 * @param {string} text
 * @param {string[]} headings
 * @param {string[][]} rows What can be done, and what that earns.
 * @returns {Page}
 */
export function bonusPage(texts, text, headings, rows) {
  const head = headings.map((heading) => html("th", { scope: "col" }, heading));
  const body = rows.map(([deed, ...amounts]) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, deed),
      ...amounts.map((sum) => html("td", {}, sum)),
    ),
  );
  const table = html(
    "table",
    { class: "earnings" },
    html("thead", {}, html("tr", {}, ...head)),
    html("tbody", {}, ...body),
  );
  return { heading: texts.bonus_heading, text, figure: table };
}
