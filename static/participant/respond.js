// Taking exactly one answer to a stimulus.

/** @import { Stage } from "./stage.js" */
import { outOfView } from "./watch.js";

const ACKNOWLEDGE_MS = 250;

/**
 * Hand a key to the controls although the focus has left them, as after a click on the background.
 * @param {KeyboardEvent} event
 * @param {HTMLElement} target
 */
function redirectKey(event, target) {
  const pressesButton =
    event.target instanceof HTMLButtonElement && ["Enter", " "].includes(event.key);
  const inside = event.target instanceof Node && target.contains(event.target);
  if (inside || pressesButton || outOfView()) return;
  const used = !target.dispatchEvent(new KeyboardEvent("keydown", event));
  if (!used) return;
  event.preventDefault();
  target.focus({ preventScroll: true });
}

/**
 * Open an inert part of the page until it is answered.
 * @template Result
 * @param {HTMLElement} controls
 * @param {Promise<Result>} answered
 */
export async function awaitAnswer(controls, answered) {
  controls.inert = false;
  const target = /** @type {HTMLElement | null} */ (controls.querySelector("[tabindex]"));
  target?.focus({ preventScroll: true });
  /** @param {KeyboardEvent} event */
  const onKey = (event) => target?.isConnected && redirectKey(event, target);
  addEventListener("keydown", onKey);
  const result = await answered;
  removeEventListener("keydown", onKey);
  controls.inert = true;
  return result;
}

/**
 * Leave the answer in view for a moment, so that the person sees what was taken.
 * @param {Stage} stage
 */
export function acknowledge(stage) {
  stage.reveal("answered");
  return new Promise((resolve) => setTimeout(resolve, ACKNOWLEDGE_MS));
}
