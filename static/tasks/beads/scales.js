// The two rating scales. On both, red is on the left and blue on the right.

/** @import { Response, Texts } from "../../participant/types.js" */
/** @import { Asking } from "./table.js" */
import { html, line, svg } from "../../participant/dom.js";
import { operateSlider } from "../../participant/slider.js";
import { fill } from "../../participant/text.js";
import { answerButtons } from "./buttons.js";

// A finger that slides further away than `reach` has left the line.
const LINE = { left: 20, length: 760, middle: 35, reach: 120 };

/**
 * From 1 (sure of the red jar) to 7 (sure of the blue jar).
 * @param {Texts} texts
 * @param {string} question
 * @param {(response: Response<number>) => void} onAnswer
 */
function likert(texts, question, onAnswer) {
  const options = ["red", "red", "red", "neutral", "blue", "blue", "blue"].map((colour, at) => ({
    value: at + 1,
    label: texts[`likert_${at + 1}`],
    colour,
  }));
  return answerButtons(question, options, onAnswer);
}

/**
 * From 100 (sure of the red jar) to 1 (sure of the blue jar).
 * @param {Texts} texts
 * @param {string} question
 * @param {(response: Response<number>) => void} onAnswer
 */
function analogue(texts, question, onAnswer) {
  const { left, length } = LINE;
  const bar = { class: "track", x: left, y: 26, width: length, height: 18, fill: "#dfe3e8" };
  const marker = line("#17596b", 8, `M${left} 10v50`);
  const drawing = svg(
    "svg",
    { viewBox: "0 0 800 70" },
    svg("rect", { ...bar, stroke: "#66727f", "stroke-width": 2 }),
    line("#66727f", 2, [0, 0.5, 1].map((at) => `M${left + at * length} 16v38`).join("")),
    marker,
  );
  operateSlider(
    {
      drawing,
      marker,
      markerTransform: (position) => `translate(${position * length})`,
      positionAt: ({ x, y }) =>
        Math.abs(y - LINE.middle) > LINE.reach ? null : (x - left) / length,
    },
    question,
    texts,
    ({ value, at }) => onAnswer({ value: Math.round(100 - 99 * value), at }),
  );
  const labels = html(
    "div",
    { class: "line-labels" },
    html("span", { class: "red" }, texts.analogue_red_end),
    html("span", {}, texts.analogue_middle),
    html("span", { class: "blue" }, texts.analogue_blue_end),
  );
  return html("div", { class: "line-scale" }, drawing, labels);
}

/**
 * @param {"likert" | "analogue"} scale
 * @param {Texts} texts
 * @param {string} question
 * @returns {Asking}
 */
export function rating(scale, texts, question) {
  const draw = { likert, analogue }[scale];
  return { question, controls: (onAnswer) => draw(texts, question, onAnswer), field: "response" };
}

/**
 * Some points of a scale, each with the probability of the blue jar that it stands for.
 * @param {"likert" | "analogue"} scale
 * @param {Texts} texts
 */
export function landmarks(scale, texts) {
  if (scale === "likert") {
    return [0, 1, 2, 3, 4, 5, 6].map((at) => ({ label: texts[`likert_${at + 1}`], blue: at / 6 }));
  }
  return [0, 25, 50, 75, 100].map((right) => ({
    label: fill(texts.screen_reader_scale_value, { left: 100 - right, right }),
    blue: right / 100,
  }));
}
