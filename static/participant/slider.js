// A continuous scale, answered by pointer or keyboard. It has no starting value to anchor on.

/** @import { Response, Texts } from "./types.js" */
import { byMouse } from "./pointer.js";
import { fill } from "./text.js";

const STEP = 0.01;
const LONG_STEP = 0.1;

/**
 * @typedef {object} Track A scale's shape. Positions run from 0 (left) to 1 (right).
 * @property {SVGSVGElement} drawing
 * @property {SVGElement} marker
 * @property {(point: DOMPoint) => number | null} positionAt Null for a point off the scale.
 * @property {(position: number) => string} markerTransform
 */

/**
 * Where a key takes the marker, or undefined for any other key.
 * @param {KeyboardEvent} event
 * @param {number} from
 */
function positionAfter({ key, shiftKey }, from) {
  const step = shiftKey ? LONG_STEP : STEP;
  return {
    ArrowLeft: from - step,
    ArrowDown: from - step,
    ArrowRight: from + step,
    ArrowUp: from + step,
    PageDown: from - LONG_STEP,
    PageUp: from + LONG_STEP,
    Home: 0,
    End: 1,
  }[key];
}

/**
 * @param {Track} track
 * @param {string} label
 * @param {Texts} texts
 * @param {(response: Response<number>) => void} onAnswer
 */
export function operateSlider(track, label, texts, onAnswer) {
  const { drawing, marker } = track;
  /** @type {number | null} */
  let position = null;

  /** @param {number | null} to */
  function move(to) {
    position = to === null ? null : Math.min(1, Math.max(0, to));
    const right = Math.round((position ?? 0.5) * 100);
    const value = fill(texts.screen_reader_scale_value, { left: 100 - right, right });
    const untouched = texts.screen_reader_scale_untouched;
    drawing.setAttribute("aria-valuenow", String(right));
    drawing.setAttribute("aria-valuetext", position === null ? untouched : value);
    drawing.classList.toggle("marked", position !== null);
    marker.setAttribute("transform", track.markerTransform(position ?? 0.5));
  }

  /** @param {MouseEvent} event */
  function point({ clientX, clientY }) {
    // Measured at each event, so a resize or zoom cannot shift the value.
    const toDrawing = drawing.getScreenCTM()?.inverse();
    move(track.positionAt(new DOMPoint(clientX, clientY).matrixTransform(toDrawing)));
  }

  /** @param {Event} event */
  function answer(event) {
    if (position !== null) onAnswer({ value: position, at: event.timeStamp });
  }

  drawing.classList.add("slider");
  marker.classList.add("marker");
  drawing.setAttribute("role", "slider");
  drawing.setAttribute("aria-label", label);
  drawing.tabIndex = 0;
  move(null);
  drawing.addEventListener("pointermove", point);
  drawing.addEventListener("pointercancel", () => move(null));
  // A finger that has slid gives no click, so its answer is where it is lifted.
  let lifted = false;
  drawing.addEventListener("pointerup", (event) => {
    lifted = event.pointerType === "touch" || event.pointerType === "pen";
    if (!lifted) return;
    point(event);
    answer(event);
  });
  drawing.addEventListener("click", (event) => {
    // A screen reader's "activate" confirms the position that the keys have set.
    if (byMouse(event)) point(event);
    if (!lifted) answer(event);
  });
  drawing.addEventListener("keydown", (event) => {
    const to = positionAfter(event, position ?? 0.5);
    if (to !== undefined) move(to);
    else if (event.key !== "Enter" && event.key !== " ") return;
    else if (!event.repeat) answer(event);
    event.preventDefault();
  });
}
