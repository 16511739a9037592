// The draws-to-decision screens: after every bead, another bead or a choice of jar.

/** @import { Context, Money, Texts } from "../../participant/types.js" */
/** @import { Asking, JarSettings, Shown } from "../beads/table.js" */
import { fill } from "../../participant/text.js";
import { bonusPage } from "../beads/bonus.js";
import { answerButtons } from "../beads/buttons.js";
import { rating } from "../beads/scales.js";
import { examplePage, jarInstructions, runBead } from "../beads/table.js";

/** @typedef {{endowment: number, price: number, penalty: number}} Incentive */
/**
 * @typedef {object} OwnSettings
 * @property {"none" | "likert" | "analogue"} scale
 * @property {Incentive} incentive
 * @property {number[]} lengths Of each sequence.
 */
/** @typedef {JarSettings & OwnSettings} Settings */

const EXAMPLE_DRAWS = [1, 2, 5, 10, 20];

/**
 * What a choice earns if it is right, and if it is wrong.
 * @param {Incentive} incentive
 * @param {number} beads How many were seen.
 */
function stakes({ endowment, price, penalty }, beads) {
  const left = endowment - price * (beads - 1);
  return [Math.max(0, left), Math.max(0, left - penalty)];
}

/**
 * @param {Texts} texts
 * @param {boolean} last Whether no bead is left to draw.
 * @returns {Asking}
 */
function choice(texts, last) {
  const question = last ? texts.last_bead_question : texts.question;
  const options = [
    { value: "red", label: texts.choose_red_button, colour: "red" },
    { value: "draw", label: texts.draw_button, colour: "neutral", withheld: last },
    { value: "blue", label: texts.choose_blue_button, colour: "blue" },
  ];
  return {
    question,
    controls: (onAnswer) => answerButtons(question, options, onAnswer),
    field: "choice",
  };
}

/**
 * @param {Settings} settings
 * @returns {Asking[]}
 */
function ratings({ scale, texts }) {
  if (scale === "none") return [];
  return [{ ...rating(scale, texts, texts.rating_question), timeField: "rating_rt_ms" }];
}

/**
 * @param {Settings} settings
 * @param {Money} money
 */
function prices({ texts, incentive, paid, lengths }, money) {
  const rows = EXAMPLE_DRAWS.filter((beads) => beads <= Math.max(...lengths)).map((beads) => [
    String(beads),
    ...stakes(incentive, beads).map(money),
  ]);
  const headings = [texts.bonus_table_beads, texts.bonus_table_right, texts.bonus_table_wrong];
  const which = paid < lengths.length ? texts.instructions_some_paid : texts.instructions_all_paid;
  const text = fill(`${texts.instructions_bonus}\n\n${which}`, {
    endowment: money(incentive.endowment),
    price: money(incentive.price),
    penalty: money(incentive.penalty),
    paid,
  });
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
    ...ratings(settings).map((asked) => examplePage(texts, texts[`instructions_${scale}`], asked)),
    examplePage(texts, texts.instructions_deciding, choice(texts, false)),
    ...(paid ? [prices(settings, money)] : []),
  ];
}

/**
 * By whole sequences: a bar that grew with each bead would suggest how many to draw.
 * @param {Shown[]} plan
 * @param {number} index
 */
export function progress(plan, index) {
  return index < plan.length ? (plan[index].sequence - 1) / plan[plan.length - 1].sequence : 1;
}

/**
 * @param {Context<Settings, Shown>} context
 * @param {number} beads
 * @param {boolean} last
 */
function stakesNote({ settings: { texts, incentive }, money }, beads, last) {
  const [right, wrong] = stakes(incentive, beads).map(money);
  const price = last || !incentive.price ? "" : ` ${texts.bead_price}`;
  return fill(texts.stakes + price, { right, wrong, price: money(incentive.price) });
}

/** @param {Context<Settings, Shown>} context */
export async function run(context) {
  const { settings, plan, pending } = context;
  const decided = new Set();
  for (const index of pending) {
    const { sequence, trial } = plan[index];
    if (decided.has(sequence)) continue;
    const last = plan[index + 1]?.sequence !== sequence;
    const note = settings.paid ? stakesNote(context, trial, last) : undefined;
    const askings = [...ratings(settings), { ...choice(settings.texts, last), note }];
    const answer = await runBead(context, index, askings);
    if (answer.choice !== "draw") decided.add(sequence);
  }
}
