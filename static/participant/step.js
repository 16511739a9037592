// Taking a person through one step: instructions and check, or a welcome back, and then its trials.

/** @import { Stage } from "./stage.js" */
/** @import { Money, Pending, Step, Task, Texts, Trial } from "./types.js" */
import { BUILT_IN } from "../tasks/index.js";
import { loadStylesheet } from "./dom.js";
import { dropDraft, keepDraft } from "./draft.js";
import { Instructions } from "./instructions.js";
import * as storage from "./storage.js";
import { Watch } from "./watch.js";

/**
 * @typedef {object} Host What a step needs from its session.
 * @property {Stage} stage
 * @property {Texts} texts
 * @property {Money} money
 * @property {string} session
 * @property {boolean} seenElsewhere Whether another browser may have shown the next trial.
 * @property {(trial: Trial) => void} save
 * @property {(share: number) => void} showProgress
 * @property {() => Promise<void>} checkpoint
 */

/**
 * @param {Step} step
 * @returns {Promise<Task>}
 */
export async function loadTask(step) {
  const task = BUILT_IN[step.task] ?? (await import(`../tasks/${step.task}/index.js`));
  if (task.stylesheet) await loadStylesheet(task.stylesheet);
  return task;
}

/**
 * @param {Host} host
 * @param {Task} task
 * @param {Step} step
 * @param {Pending} owed
 */
export async function runStep(host, task, { name, settings, plan, check }, owed) {
  const { stage, texts, money, checkpoint } = host;
  const pending = owed[name] ?? [];
  const tries = (check && owed[check.name]) ?? [];
  const instructions = new Instructions(stage, texts, task.instructions?.(settings, money) ?? []);
  // The trial that was last begun. Meeting it again means that the page was reloaded during it.
  const begunKey = `begun ${host.session} ${name}`;
  /** @param {number} next */
  const showProgress = (next) =>
    host.showProgress(task.progress?.(plan, next) ?? next / plan.length);
  showProgress(pending[0] ?? 0);

  if (check && tries.length > 0) {
    const passed = await instructions.check(settings.questions ?? [], tries, (index, answer) =>
      host.save({ step: check.name, index, answer }),
    );
    if (!passed) {
      await checkpoint();
      await instructions.correct(settings.questions ?? []);
    }
  } else if (check || pending.length < plan.length) {
    if (host.seenElsewhere) storage.write(begunKey, pending[0]);
    await instructions.pause("resume", { heading: texts.resume_heading, text: texts.resume_text });
  } else {
    await instructions.read();
  }

  await task.run({
    stage,
    settings,
    texts,
    money,
    plan,
    pending,
    checkpoint,
    pause: (screen, page) => instructions.pause(screen, page),
    watch(index) {
      const interrupted = storage.read(begunKey) === index;
      if (stage.current) storage.write(begunKey, index);
      showProgress(index);
      return new Watch(interrupted);
    },
    keepDraft: (index, form) => keepDraft(form, `${host.session} ${name} ${index}`),
    save(index, answer) {
      host.save({ step: name, index, answer });
      dropDraft();
      showProgress(index + 1);
    },
  });
  host.showProgress(1);
  storage.remove(begunKey);
}
