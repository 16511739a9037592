// The beads task's screens: a rating after every bead.

/** @import { Context, Money } from "../../participant/types.js" */
/** @import { JarSettings, Shown } from "./table.js" */
import { fill } from "../../participant/text.js";
import { bonusPage } from "./bonus.js";
import { landmarks, rating } from "./scales.js";
import { examplePage, jarInstructions, runBead } from "./table.js";

/** @typedef {JarSettings & {scale: "likert" | "analogue", incentive: {prize: number}}} Settings */

/**
 * What some ratings earn, by the rule with which the server computes the bonus.
 * @param {Settings} settings
 * @param {Money} money
 */
function scoringRule({ texts, scale, incentive: { prize }, paid }, money) {
  const rows = landmarks(scale, texts).map(({ label, blue }) => [
    label,
    ...[blue, 1 - blue].map((error) => money(prize * (1 - error ** 2))),
  ]);
  const headings = [texts.bonus_table_answer, texts.bonus_table_red, texts.bonus_table_blue];
  const text = fill(texts.instructions_bonus, { paid, prize: money(prize) });
  return bonusPage(texts, text, headings, rows);
}

/**
 * @param {Settings} settings
 * @param {Money} money
 */
export function instructions(settings, money) {
  const { texts, scale, paid } = settings;
  return [
    ...jarInstructions(settings),
    examplePage(texts, texts[`instructions_${scale}`], rating(scale, texts, texts.question)),
    ...(paid ? [scoringRule(settings, money)] : []),
  ];
}

/** @param {Context<Settings, Shown>} context */
export async function run(context) {
  const { texts, scale } = context.settings;
  for (const index of context.pending) {
    await runBead(context, index, [rating(scale, texts, texts.question)]);
  }
}
