// A questionnaire's screens: one page of items for each trial.

/** @import { Context, Texts } from "../../participant/types.js" */
/** @import { Item } from "./fields.js" */
import { html } from "../../participant/dom.js";
import { form } from "../../participant/form.js";
import { responseTime } from "../../participant/frames.js";
import { fill, prose } from "../../participant/text.js";
import { itemField } from "./fields.js";

/** @typedef {{heading: string, introduction_html: string, texts: Texts}} Settings */
/** @typedef {{gate: boolean, items: Item[]}} Shown */

/** @param {Context<Settings, Shown>} context */
export async function run(context) {
  for (const index of context.pending) {
    context.save(index, await askPage(context, index));
    if (context.plan[index].gate) await context.checkpoint();
  }
}

/**
 * @param {Context<Settings, Shown>} context
 * @param {number} index
 */
async function askPage({ stage, settings, texts, plan, keepDraft }, index) {
  const { items } = plan[index];
  const fields = new Map(items.map((item) => [item.name, itemField(item, settings.texts)]));

  /** @param {string} name */
  function answerTo(name) {
    const field = fields.get(name);
    return field && !field.element.hidden ? field.value() : null;
  }

  // In order, so that closing an item also closes those that follow from it.
  function openFollowUps() {
    for (const { name, follows } of items) {
      const closed = follows !== null && answerTo(follows.item) !== follows.option;
      fields.get(name)?.element.toggleAttribute("hidden", closed);
    }
  }

  const count = fill(settings.texts.page_count, { page: index + 1, pages: plan.length });
  const onset = performance.now();
  const sentAt = await new Promise((resolve) => {
    const questions = form([...fields.values()], texts, resolve);
    keepDraft(index, questions);
    openFollowUps();
    questions.addEventListener("input", openFollowUps);
    stage.page(
      "questionnaire",
      settings.heading,
      plan.length > 1 && html("p", { class: "aside count" }, count),
      prose(settings.introduction_html),
      questions,
    );
  });
  const values = Object.fromEntries(items.map(({ name }) => [name, answerTo(name)]));
  return { rt_ms: responseTime(onset, sentAt), values };
}
