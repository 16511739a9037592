// Telling one kind of click from another, and counting the signs of software. No trace is kept.

const DOUBLE_CLICK_MS = 600;
// A hand that clicks twice drifts by less than this.
const SAME_PLACE = 12;
const CONTROLS = "button, label, input, textarea";

/** @type {PointerEvent | undefined} */
let latestMove;
/** @type {PointerEvent | undefined} */
let latestPress;
/** @type {MouseEvent[]} The click that is being handled, and the one before it. */
let latestClicks = [];
let movesSinceClick = 0;
/** @type {Record<string, number>} */
let counts = {};

/**
 * @param {MouseEvent} event
 * @param {MouseEvent | undefined} other
 */
function distance(event, other) {
  return other
    ? Math.hypot(event.clientX - other.clientX, event.clientY - other.clientY)
    : Infinity;
}

/**
 * Whether a mouse gave this click. A screen reader's "activate" poses as a mouse click on the
 * element's centre, but no button is under pressure and the pointer is not there.
 * @param {MouseEvent} click
 */
export function byMouse(click) {
  if (click.detail === 0 || latestPress?.pointerType !== "mouse") return false;
  return latestPress.pressure > 0 || distance(click, latestMove) < SAME_PLACE;
}

/**
 * Whether this click ends a double click that began on the screen before.
 * @param {MouseEvent} click
 */
export function spillsOver(click) {
  const [, first] = latestClicks;
  if (click.detail === 0 || !(first?.target instanceof Node) || first.target.isConnected)
    return false;
  return click.timeStamp - first.timeStamp < DOUBLE_CLICK_MS && distance(click, first) < SAME_PLACE;
}

/** @param {string} name */
function count(name) {
  counts[name] = (counts[name] ?? 0) + 1;
}

/** What was counted since the last call. */
export function takeCounts() {
  const taken = counts;
  counts = {};
  return taken;
}

/** @param {MouseEvent} click */
function countAim(click) {
  const control = click.target instanceof Element && click.target.closest(CONTROLS);
  if (!control || !latestPress) return;
  const { x, y, width, height } = control.getBoundingClientRect();
  const { clientX, clientY } = latestPress;
  count("control_clicks");
  if (Math.hypot(clientX - x - width / 2, clientY - y - height / 2) <= 1) count("centred_clicks");
}

/** @param {MouseEvent} click */
function noteClick(click) {
  latestClicks = [click, latestClicks[0]];
  // Pressing one button again takes neither movement nor aim.
  const travelled = byMouse(click) && distance(click, latestClicks[1]) > SAME_PLACE;
  if (travelled || !click.isTrusted) {
    count("clicks");
    // Software that drives a mouse reports one move, straight onto the target.
    if (movesSinceClick <= 1) count("unmoved_clicks");
  }
  if (travelled) countAim(click);
  movesSinceClick = 0;
}

/** @param {PointerEvent} move */
function noteMove(move) {
  if (distance(move, latestMove) > 0) movesSinceClick++;
  latestMove = move;
}

/** @param {PointerEvent} press */
function notePress(press) {
  latestPress = press;
}

addEventListener("pointermove", noteMove, { capture: true });
addEventListener("pointerdown", notePress, { capture: true });
addEventListener("click", noteClick, { capture: true });
addEventListener("input", (event) => {
  if (event instanceof InputEvent && event.inputType === "insertFromPaste") count("pastes");
});
