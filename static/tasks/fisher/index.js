// The fisher task's screens.

/** @import { Context, Page, Response, Texts } from "../../participant/types.js" */
import { html } from "../../participant/dom.js";
import { present } from "../../participant/frames.js";
import { acknowledge, awaitAnswer } from "../../participant/respond.js";
import { fill } from "../../participant/text.js";
import { outOfView } from "../../participant/watch.js";
import { basketsPicture, crossPicture, lakesPictures, portrait, scale, scene } from "./scene.js";

/**
 * @typedef {object} Settings
 * @property {Texts} texts
 * @property {number} fixation_ms
 * @property {number} baskets_ms
 * @property {number} blank_ms
 * @property {number} break_every
 */
/**
 * @typedef {object} Shown
 * @property {"practice" | "main"} phase
 * @property {number} trial
 * @property {number} prior
 * @property {number} likelihood
 * @property {number} layout
 */

/**
 * @param {Settings} settings
 * @returns {Page[]}
 */
export function instructions({ texts }) {
  const example = { likelihood: 0.2, layout: 1 };
  const figures = {
    story: [portrait(texts)],
    baskets: [basketsPicture(texts, 0.8)],
    lakes: lakesPictures(texts, example),
    scale: [...lakesPictures(texts, example), ...scale(texts, () => {})],
    summary: [crossPicture()],
  };
  return Object.entries(figures).map(([topic, layers]) => ({
    heading: texts.title,
    text: texts[`instructions_${topic}`],
    figure: scene(...layers),
  }));
}

/** @param {Context<Settings, Shown>} context */
export async function run(context) {
  const { settings, plan, pending } = context;
  const { texts, break_every } = settings;
  let lookedAway = false;
  for (const index of pending) {
    const { phase, trial } = plan[index];
    const done = trial - 1;
    const count = plan.filter((shown) => shown.phase === phase).length;
    const breakDue = phase === "main" && done % break_every === 0 && index !== pending[0];
    /** @param {string} screen */
    const pause = (screen) =>
      context.pause(screen, {
        heading: texts[`${screen}_heading`],
        text: fill(texts[`${screen}_text`], { done, count }),
      });
    if (done === 0) await pause(phase);
    else if (breakDue) await pause("break");
    else if (lookedAway || outOfView()) await pause("paused");
    lookedAway = await runTrial(context, index);
  }
}

/**
 * @param {Context<Settings, Shown>} context
 * @param {number} index
 * @returns {Promise<boolean>} Whether a timed stage was out of view.
 */
async function runTrial({ stage, settings, plan, watch, save }, index) {
  const { texts } = settings;
  const watched = watch(index);
  const answering = html("div", { class: "layer lakes", inert: true });
  /** @type {Promise<Response<number>>} */
  const answered = new Promise((resolve) => {
    answering.append(...lakesPictures(texts, plan[index]), ...scale(texts, resolve));
  });
  const layers = scene(
    html("div", { class: "layer fixation" }, crossPicture()),
    html("div", { class: "layer baskets" }, basketsPicture(texts, plan[index].prior)),
    answering,
  );
  const heading = html("h1", { class: "unseen" }, texts.title);
  stage.show("preparing", html("div", { class: "fisher-trial" }, heading, layers));

  const { durations, onset } = await present(
    stage.reveal,
    [
      ["fixation", settings.fixation_ms],
      ["baskets", settings.baskets_ms],
      ["blank", settings.blank_ms],
    ],
    "lakes",
  );
  const [fixation_ms, baskets_ms, blank_ms] = durations;
  const { hidden } = watched;
  const { value, at } = await awaitAnswer(answering, answered);
  const confidence = Math.round((1 - value) * 10_000) / 10_000;
  const timing = { fixation_ms, baskets_ms, blank_ms, hidden };
  save(index, { ...watched.conditions(onset, at), ...timing, confidence });
  await acknowledge(stage);
  return hidden;
}
