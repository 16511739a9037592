// The last screen: the outcome, its completion code, and the way back to the recruiter.

/** @import { Stage } from "./stage.js" */
/** @import { Ending, Enrolment } from "./types.js" */
import { button, html } from "./dom.js";
import { becomeNewParticipant } from "./enrol.js";
import { contactLine, fill, paragraphs } from "./text.js";

const REDIRECT_AFTER_MS = 5_000;
const TIME_TO_READ_BONUS_MS = 12_000;

/**
 * @param {Stage} stage
 * @param {Enrolment} enrolment
 * @param {Ending} ending
 */
export function showEnding(stage, { study, kind, anonymous }, ending) {
  const { outcome, code, redirect, erased, kept_earlier, bonus } = ending;
  const { texts } = study;
  const bonusText = ending.bonus_is_earlier ? texts.earlier_bonus_text : texts.bonus_text;
  const withdrawal = `${kept_earlier ? "stopped" : "withdrawn"}_${erased ? "erased" : "pending"}`;
  const redirecting = kind === "real" && redirect;
  const preview = kind === "preview";
  stage.page(
    "end",
    outcome === "completed" ? texts.completed_heading : texts.ended_heading,
    paragraphs(texts[`${outcome === "withdrawn" ? withdrawal : outcome}_text`]),
    bonus && html("p", { class: "bonus" }, fill(bonusText, { bonus })),
    code &&
      html(
        "p",
        { class: "code" },
        texts.completion_code_label,
        html("strong", { translate: "no", dir: "ltr" }, code),
      ),
    html(
      "div",
      { class: "actions" },
      redirect && html("a", { class: "primary", href: redirect }, texts.return_link),
      preview && button("again", texts.preview_again_button, () => location.reload()),
      !preview && anonymous && button("again", texts.new_participant_button, becomeNewParticipant),
    ),
    redirecting && html("p", { class: "aside" }, texts.redirect_notice),
    contactLine(study),
  );
  if (redirecting)
    redirectSoon(stage, redirecting, bonus ? TIME_TO_READ_BONUS_MS : REDIRECT_AFTER_MS);
}

/**
 * @param {Stage} stage
 * @param {string} address
 * @param {number} ms
 */
function redirectSoon(stage, address, ms) {
  setTimeout(() => {
    // Someone who is deciding whether to withdraw gets the time to do so.
    if (document.querySelector("dialog[open]")) redirectSoon(stage, address, ms);
    else if (stage.current) location.assign(address);
  }, ms);
}
