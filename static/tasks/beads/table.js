// What both versions of the beads task show: the jars, and each bead as it is drawn.

/** @import { Answer, Context, Page, Response, Texts } from "../../participant/types.js" */
import { html } from "../../participant/dom.js";
import { present, responseTime } from "../../participant/frames.js";
import { acknowledge, awaitAnswer } from "../../participant/respond.js";
import { fill } from "../../participant/text.js";
import { beadPicture, COLOURS, coveredJar, jar } from "./art.js";

/**
 * @typedef {object} JarSettings
 * @property {Texts} texts
 * @property {number[]} majorities Each jar ratio that is used.
 * @property {boolean} memory_aid
 * @property {number} paid How many ratings or sequences earn a bonus.
 */
/** @typedef {{sequence: number, trial: number, bead: number, majority: number}} Shown */
/**
 * @typedef {object} Asking One question about a bead.
 * @property {string} question
 * @property {(onAnswer: (response: Response<number | string>) => void) => Element} controls
 * @property {string} field Where the answer is stored.
 * @property {string} [timeField] Where its time is stored, if another question follows.
 * @property {string} [note]
 */

// The gap tells two beads of one colour apart. With the acknowledgement before it, it also
// outlasts a double click, which would otherwise answer the next bead.
const GAP_MS = 300;
// After a Continue button, the gap alone must outlast a double click, however slow.
const OPENING_GAP_MS = 900;

/**
 * @param {string} text
 * @param {number} majority
 */
function withRatio(text, majority) {
  return fill(text, { majority, minority: 100 - majority });
}

/**
 * @param {Texts} texts
 * @param {number} majority
 */
function jars(texts, majority) {
  const figures = COLOURS.map((colour, bead) => {
    const contents = withRatio(texts[`${colour}_jar_contents`], majority);
    const name = html("strong", {}, texts[`${colour}_jar_name`]);
    return html("figure", {}, jar(bead, majority), html("figcaption", {}, name, contents));
  });
  return html("div", { class: "stimulus jars" }, ...figures);
}

/**
 * The hidden jar, the latest bead and the memory aid.
 * @param {JarSettings} settings
 * @param {number[]} beads The sequence so far.
 * @param {number} majority
 */
function table({ texts, memory_aid, majorities }, beads, majority) {
  const ratio = majorities.length > 1 && withRatio(texts.ratio_reminder, majority);
  const pictures = beads.map((bead) => beadPicture(bead, texts[`${COLOURS[bead]}_bead`]));
  const count = html("span", {}, fill(texts.bead_count, { bead: beads.length }));
  const latest = html("div", { class: "latest", id: "latest-bead" }, count, pictures.pop());
  const label = pictures.length > 0 && html("span", {}, texts.memory_aid_label);
  return html(
    "div",
    { class: "stimulus table" },
    html("div", { class: "draw" }, coveredJar(), latest),
    ratio && html("p", { class: "ratio" }, ratio),
    memory_aid && html("div", { class: "earlier" }, label, ...pictures),
  );
}

/**
 * @param {JarSettings} settings
 * @returns {Page[]}
 */
export function jarInstructions(settings) {
  const { texts, memory_aid, majorities } = settings;
  const [majority] = majorities;
  const ratios = majorities.length > 1 ? `\n\n${texts.instructions_ratios}` : "";
  const reminder = memory_aid ? ` ${texts.instructions_memory_aid}` : "";
  return [
    { text: texts.instructions_jars + ratios, figure: jars(texts, majority) },
    {
      text: texts.instructions_drawing + reminder,
      figure: table(settings, [0, 1, 1, 0], majority),
    },
  ].map((page) => ({ heading: texts.title, ...page }));
}

/**
 * How to answer, with the controls to try.
 * @param {Texts} texts
 * @param {string} text
 * @param {Asking} asking
 * @returns {Page}
 */
export function examplePage(texts, text, { controls }) {
  const example = controls(() => {});
  return {
    heading: texts.title,
    text,
    figure: html("div", { class: "stimulus example" }, example),
  };
}

/** @param {Asking} asking */
function prepare({ question, controls, note }) {
  const panel = html("div", { class: "answering", inert: true }, html("h1", {}, question));
  /** @type {Promise<Response<number | string>>} */
  const answered = new Promise((resolve) => panel.append(controls(resolve)));
  if (note) panel.append(html("p", { class: "stakes" }, note));
  panel.querySelector("[tabindex]")?.setAttribute("aria-describedby", "latest-bead");
  return { panel, answered };
}

/**
 * Show one bead, after the jars if it opens a sequence, and save the answers to it.
 * @param {Context<JarSettings, Shown>} context
 * @param {number} index
 * @param {Asking[]} askings
 */
export async function runBead(context, index, askings) {
  const { stage, settings, plan, pending } = context;
  const { sequence, trial, majority } = plan[index];
  if (trial === 1) {
    const sequences = plan[plan.length - 1].sequence;
    await context.pause("jars", {
      heading: fill(settings.texts.sequence_heading, { sequence, sequences }),
      text: settings.texts.sequence_text,
      figure: jars(settings.texts, majority),
    });
  }

  const watched = context.watch(index);
  const beads = plan.slice(index + 1 - trial, index + 1).map(({ bead }) => bead);
  const questions = askings.map(prepare);
  // They share one place, so that the bead does not move when the next takes over.
  const panels = html("div", { class: "panels" }, ...questions.map(({ panel }) => panel));
  const shown = table(settings, beads, majority);
  stage.show("drawing", html("div", { class: "stimulus bead-trial" }, shown, panels));

  /** @type {Answer} */
  const answer = {};
  const opening = trial === 1 || index === pending[0];
  /** @type {[string, number]} */
  let gap = ["drawing", opening ? OPENING_GAP_MS : GAP_MS];
  for (const [place, { field, timeField }] of askings.entries()) {
    const { panel, answered } = questions[place];
    const { onset } = await present(stage.reveal, [gap], "bead");
    panel.previousElementSibling?.classList.add("done");
    const { value, at } = await awaitAnswer(panel, answered);
    answer[field] = value;
    if (timeField) answer[timeField] = responseTime(onset, at);
    else context.save(index, { ...watched.conditions(onset, at), ...answer });
    await acknowledge(stage);
    gap = ["answered", GAP_MS];
  }
  return answer;
}
