// Asking before something that cannot be undone.

/** @import { Texts } from "./types.js" */
import { html } from "./dom.js";
import { actions } from "./stage.js";
import { paragraphs } from "./text.js";
import { noteHidden } from "./watch.js";

/**
 * @param {Texts} texts
 * @param {string} heading
 * @param {string} text
 * @param {Record<string, string | false>} labels By action.
 * @returns {Promise<string | false>} The action, unless the person went back.
 */
function ask(texts, heading, text, labels) {
  const dialog = html(
    "dialog",
    { "aria-labelledby": "dialog-heading" },
    html("h2", { id: "dialog-heading" }, heading),
    paragraphs(text),
    actions({ cancel: texts.cancel_button, ...labels }, (action) => dialog.close(action)),
  );
  document.body.append(dialog);
  dialog.showModal();
  noteHidden();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(Object.hasOwn(labels, dialog.returnValue) && dialog.returnValue);
    });
  });
}

/**
 * @param {Texts} texts
 * @param {string} consequence
 */
export function confirmDeclining(texts, consequence) {
  return ask(texts, texts.decline_heading, consequence, { confirm: texts.decline_confirm_button });
}

/**
 * @param {Texts} texts
 * @param {boolean} earlier Whether there are earlier sessions, which could be kept.
 * @returns "keep" to stop and keep those, "confirm" to withdraw everything, or false.
 */
export function confirmWithdrawing(texts, earlier) {
  const topic = earlier ? "withdraw_all" : "withdraw";
  return ask(texts, texts.withdraw_heading, texts[`${topic}_text`], {
    keep: earlier && texts.keep_earlier_button,
    confirm: texts[`${topic}_confirm_button`],
  });
}
