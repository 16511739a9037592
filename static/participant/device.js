// What the study is running on, and whether that will do.

/** @import { Stage } from "./stage.js" */
/** @import { DeviceKind, Study } from "./types.js" */
import { confirmDeclining } from "./confirm.js";
import { refreshHz } from "./frames.js";
import { fill, paragraphs } from "./text.js";

const NARROWEST_TABLET = 600;
const ENOUGH_ROOM = {
  desktop: "(min-width: 600px) and (min-height: 340px)",
  tablet: "(min-width: 480px) and (min-height: 340px)",
  phone: "(min-width: 320px) and (min-height: 260px)",
};

/** @returns {DeviceKind} */
function deviceKind() {
  if (!matchMedia("(pointer: coarse)").matches) return "desktop";
  return Math.min(screen.width, screen.height) < NARROWEST_TABLET ? "phone" : "tablet";
}

export function describeDevice() {
  return {
    kind: deviceKind(),
    width: innerWidth,
    height: innerHeight,
    pixel_ratio: devicePixelRatio,
    refresh_hz: refreshHz(),
    automated: Boolean(navigator.webdriver),
  };
}

/**
 * Resolves to true once the device suits the study, or to false if the person gives up.
 * @param {Stage} stage
 * @param {Study} study
 * @param {boolean} consented From then on, the way out is to withdraw.
 */
export async function checkDevice(stage, { devices, texts }, consented) {
  const kind = deviceKind();
  const allowed = devices.includes(kind);
  const room = matchMedia(ENOUGH_ROOM[kind]);
  const topic = allowed ? "small_window" : "device";
  const names = devices.map((name) => texts[`device_${name}`]).join(" / ");
  const advice = fill(texts[`${topic}_text`], { devices: names });
  while (!(allowed && room.matches)) {
    const action = await Promise.race([
      new Promise((resized) => room.addEventListener("change", resized, { once: true })),
      stage.ask(topic, texts[`${topic}_heading`], [paragraphs(advice)], {
        continue: false,
        decline: !consented && texts.device_give_up_button,
      }),
    ]);
    if (action === "decline" && (await confirmDeclining(texts, advice))) return false;
  }
  return true;
}

/**
 * @param {Stage} stage
 * @param {Study} study
 */
export async function offerFullscreen(stage, { fullscreen, texts }) {
  if (!fullscreen || !document.fullscreenEnabled) return;
  const action = await stage.ask(
    "fullscreen",
    texts.fullscreen_heading,
    [paragraphs(texts.fullscreen_text)],
    { fullscreen: texts.fullscreen_button, continue: texts.fullscreen_skip_button },
  );
  // Not awaited, and a refusal is no error: the study runs just as well in a window.
  if (action === "fullscreen") document.documentElement.requestFullscreen().catch(console.warn);
}
