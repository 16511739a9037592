// Timing that is locked to the display's frames.

const REMEMBERED_FRAMES = 120;
const FRAMES_TO_MEASURE = 20;
// Enough for the browser to lay out and rasterise what was just added to the page.
const FRAMES_TO_DRAW = 4;

/** @type {number[]} The latest gaps between consecutive frames. */
const gaps = [];

/** @returns {Promise<number>} The next frame's time, on the clock of `event.timeStamp`. */
export function nextFrame() {
  return new Promise(requestAnimationFrame);
}

/** @param {number} previous The time of the frame that is being drawn now. */
async function frameAfter(previous) {
  const now = await nextFrame();
  if (now > previous) gaps.push(now - previous);
  if (gaps.length > REMEMBERED_FRAMES) gaps.shift();
  return now;
}

/** @param {number} count */
async function skipFrames(count) {
  let now = await nextFrame();
  for (let frame = 1; frame < count; frame++) now = await frameAfter(now);
  return now;
}

/** The median leaves out dropped frames, and the mean around it undoes a rounded clock. */
function frameMs() {
  const median = [...gaps].sort((a, b) => a - b)[gaps.length >> 1];
  const regular = gaps.filter((gap) => Math.abs(gap - median) < median / 2);
  return regular.reduce((sum, gap) => sum + gap, 0) / regular.length;
}

/** @param {number} value */
export function hundredths(value) {
  return Math.round(value * 100) / 100;
}

/** The refresh rate over the latest frames, or null if there is no plausible measurement. */
export function refreshHz() {
  const rate = hundredths(1000 / frameMs());
  return rate >= 1 && rate <= 2000 ? rate : null;
}

/** A tab in the background gets no frames, so this gives up after a second. */
export async function measureRefreshHz() {
  const givenUp = new Promise((resolve) => setTimeout(resolve, 1000));
  await Promise.race([skipFrames(FRAMES_TO_MEASURE), givenUp]);
}

/**
 * Show each timed screen for the nearest whole number of frames, and then the last one.
 * A screen ends by the clock and not by a count, so a frame dropped within it costs nothing.
 * @param {(screen: string) => void} reveal Must be cheap: everything is drawn beforehand.
 * @param {[screen: string, ms: number][]} timed
 * @param {string} last
 * @returns The measured durations, and the time of the last screen's first frame.
 */
export async function present(reveal, timed, last) {
  const durations = [];
  let onset = await skipFrames(FRAMES_TO_DRAW);
  for (const [screen, ms] of timed) {
    reveal(screen);
    const due = onset + ms - frameMs() / 2;
    let now = await frameAfter(onset);
    while (now < due) now = await frameAfter(now);
    durations.push(hundredths(now - onset));
    onset = now;
  }
  reveal(last);
  return { durations, onset };
}

/**
 * A response time. An event can be stamped just before the frame in which it is handled.
 * @param {number} onset
 * @param {number} at
 */
export function responseTime(onset, at) {
  return hundredths(Math.max(0, at - onset));
}
