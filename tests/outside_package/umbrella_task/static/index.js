// The screens. This folder is served as tasks/umbrella/, beside the participant's own modules.

import { html } from "../../participant/dom.js";

export const stylesheet = new URL("style.css", import.meta.url);

export async function run({ stage, plan, pending, save }) {
  for (const index of pending) {
    const forecast = html("p", { class: "forecast" }, `${Math.round(100 * plan[index].forecast)}%`);
    const shown = performance.now();
    const labels = { take: "Take the umbrella", leave: "Leave it" };
    const decision = await stage.ask("forecast", `Day ${index + 1}: rain?`, [forecast], labels);
    save(index, { decision, rt_ms: performance.now() - shown });
  }
}
