// The consent screen.

/** @import { Stage } from "./stage.js" */
/** @import { Study } from "./types.js" */
import { confirmDeclining } from "./confirm.js";
import { html } from "./dom.js";
import { contactLine, fill, prose } from "./text.js";

/**
 * @param {Stage} stage
 * @param {Study} study
 * @returns {Promise<boolean>} Whether the person agreed.
 */
export async function askConsent(stage, study) {
  const { texts } = study;
  const duration = fill(texts.consent_duration, { minutes: Math.ceil(study.minutes) });
  for (;;) {
    const action = await stage.ask(
      "consent",
      study.title,
      [html("p", { class: "aside" }, duration), prose(study.consent_html), contactLine(study)],
      { agree: texts.consent_agree_button, decline: texts.consent_decline_button },
    );
    if (action === "agree") return true;
    if (await confirmDeclining(texts, texts.decline_text)) return false;
  }
}
