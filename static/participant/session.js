// One visit, from the device check to the completion code.

/** @import { Ending, Enrolment, Pending, Task } from "./types.js" */
import { post, Refusal } from "./api.js";
import { confirmWithdrawing } from "./confirm.js";
import { askConsent } from "./consent.js";
import { checkDevice, describeDevice, offerFullscreen } from "./device.js";
import { dropDraft } from "./draft.js";
import { showEnding } from "./ending.js";
import { forgetLink, linkParameters, onOpenedElsewhere } from "./enrol.js";
import { report } from "./errors.js";
import { Header } from "./header.js";
import { showFailure, showRefusal, showTakenOver } from "./notices.js";
import { Outbox } from "./outbox.js";
import { takeCounts } from "./pointer.js";
import { Stage } from "./stage.js";
import { loadTask, runStep } from "./step.js";
import { contactLine, moneyOf, paragraphs, prose } from "./text.js";
import { isWithdrawing, onWithdrawnElsewhere, withdraw } from "./withdrawal.js";

/** Thrown out of a step when the server says that its answers have ended the session. */
class EndedEarly extends Error {
  /** @param {Ending} ending */
  constructor(ending) {
    super(ending.outcome);
    this.ending = ending;
  }
}

export class Session {
  #stage;
  #enrolment;
  #study;
  #header;
  #outbox;
  #consented;
  #debriefed = false;
  #stopped = false;

  /**
   * @param {Stage} stage
   * @param {Enrolment} enrolment
   */
  constructor(stage, enrolment) {
    this.#stage = stage;
    this.#enrolment = enrolment;
    this.#study = enrolment.study;
    this.#consented = enrolment.consented;
    this.#header = new Header(enrolment, () => this.#withdraw().catch(this.#fail));
    this.#header.offerWithdrawal(this.#consented);
    const onTakenOver = () => stage.current && showTakenOver(this.#study);
    this.#outbox = new Outbox(enrolment, {
      onConnection: (offline) => this.#header.showConnection(offline),
      onTakenOver,
      onRejected: report,
      onRefused: this.#failOnStage,
    });
    onOpenedElsewhere(onTakenOver);
    onWithdrawnElsewhere(enrolment.session, () => {
      this.#outbox.close();
      onTakenOver();
    });
    addEventListener("beforeunload", (event) => {
      if (!this.#outbox.empty || isWithdrawing(enrolment.session)) event.preventDefault();
    });
  }

  /** @param {unknown} error */
  #fail = (error) => showFailure(this.#study, error);

  /**
   * After a withdrawal, what was still under way fails too, and must not hide the ending.
   * @param {unknown} error
   */
  #failOnStage = (error) => this.#stage.current && this.#fail(error);

  async run() {
    try {
      const ending = this.#enrolment.ending ?? (await this.#takePart());
      if (ending.outcome === "completed") await this.#debrief();
      this.#end(this.#stage, ending);
    } catch (error) {
      if (error instanceof EndedEarly) this.#end(this.#stage, error.ending);
      else if (error instanceof Refusal && error.noPlace) showRefusal(this.#study, error);
      else this.#failOnStage(error);
    }
  }

  /** @returns {Promise<Ending>} */
  async #takePart() {
    // A reload must not get anyone past a failed check or a screening question.
    if (this.#consented) await this.#checkpoint();
    const suitable = await checkDevice(this.#stage, this.#study, this.#consented);
    if (!suitable) return this.#leave("unsuitable_device");
    if (!this.#consented) {
      if (!(await askConsent(this.#stage, this.#study))) return this.#leave("no_consent");
      const arrival = { parameters: linkParameters(), device: describeDevice() };
      Object.assign(this.#enrolment, await this.#waitFor(this.#post("consent", arrival)));
      this.#consented = true;
      this.#header.offerWithdrawal(true);
    }
    const { steps } = this.#enrolment;
    // Everything is fetched now, so that losing the network later stops nothing.
    const tasks = await Promise.all(steps.map(loadTask));
    await offerFullscreen(this.#stage, this.#study);

    const parts = steps.flatMap((step) => (step.check ? [step, step.check] : step));
    /** @type {Pending} */
    let owed = Object.fromEntries(parts.map(({ name, pending }) => [name, pending]));
    for (;;) {
      await this.#runSteps(tasks, owed);
      const finished = this.#finish();
      finished.catch(this.#failOnStage);
      await this.#debrief();
      const { ending, pending } = await this.#waitFor(finished);
      if (ending) return ending;
      owed = pending;
    }
  }

  /**
   * @param {Task[]} tasks
   * @param {Pending} owed
   */
  async #runSteps(tasks, owed) {
    const { steps, session, seen_elsewhere } = this.#enrolment;
    for (const [position, step] of steps.entries()) {
      if (![step, step.check].some((part) => part && owed[part.name]?.length)) continue;
      await runStep(
        {
          stage: this.#stage,
          texts: this.#study.texts,
          money: moneyOf(this.#study),
          session,
          seenElsewhere: seen_elsewhere,
          save: (trial) => this.#outbox.add({ ...trial, counts: takeCounts() }),
          showProgress: (share) => this.#header.showProgress(position + 1, steps.length, share),
          checkpoint: () => this.#checkpoint(),
        },
        tasks[position],
        step,
        owed,
      );
    }
  }

  async #debrief() {
    const { texts, debrief_html } = this.#study;
    if (this.#debriefed || !debrief_html) return;
    this.#debriefed = true;
    const labels = { continue: texts.continue_button };
    await this.#stage.ask("debrief", texts.debrief_heading, [prose(debrief_html)], labels);
  }

  /**
   * @param {string} action
   * @param {object} body
   */
  #post(action, body = {}) {
    return post(`/api/${action}`, body, { token: this.#enrolment.token });
  }

  /**
   * @template Result
   * @param {Promise<Result>} work
   */
  #waitFor(work, stage = this.#stage, help = this.#study.texts.connection_help) {
    stage.wait("saving", this.#study.texts.saving, paragraphs(help), contactLine(this.#study));
    return work;
  }

  /** @returns {Promise<{ending: Ending | null, pending: Pending}>} */
  async #finish() {
    await this.#outbox.flush();
    return this.#post("finish");
  }

  async #checkpoint() {
    const { ending } = await this.#waitFor(this.#finish());
    if (ending?.outcome === "completed") await this.#debrief();
    if (ending) throw new EndedEarly(ending);
  }

  /**
   * @param {string} outcome
   * @returns {Promise<Ending>}
   */
  async #leave(outcome) {
    const left = this.#post("leave", { outcome, parameters: linkParameters() });
    return (await this.#waitFor(left, this.#stage, this.#study.texts.leaving_connection_help))
      .ending;
  }

  async #withdraw() {
    const { texts } = this.#study;
    const choice = await confirmWithdrawing(texts, this.#enrolment.earlier && !this.#stopped);
    if (!choice) return;
    const stage = new Stage();
    const withdrawn = withdraw(this.#enrolment, choice === "keep", linkParameters());
    this.#outbox.close();
    dropDraft();
    this.#header.offerWithdrawal(false);
    this.#header.showConnection(false);
    this.#end(stage, await this.#waitFor(withdrawn, stage, texts.leaving_connection_help));
  }

  /**
   * @param {Stage} stage
   * @param {Ending} ending
   */
  #end(stage, ending) {
    dropDraft();
    if (!stage.current) return;
    this.#header.hideProgress();
    this.#header.showConnection(false);
    const withdrawn = ending.outcome === "withdrawn";
    if (withdrawn) forgetLink();
    this.#header.offerWithdrawal(withdrawn ? ending.kept_earlier : this.#consented);
    this.#stopped = withdrawn;
    if (document.fullscreenElement) document.exitFullscreen();
    showEnding(stage, this.#enrolment, ending);
  }
}
