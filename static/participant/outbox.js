// Answers wait here, and in the browser's storage, until the server has committed them.

/** @import { Enrolment, Trial } from "./types.js" */
import { post, Refusal } from "./api.js";
import * as storage from "./storage.js";
import { isWithdrawing } from "./withdrawal.js";

const KEY = "unsent ";
const BATCH_TRIALS = 200;
// Pages of free text can be long, and a request must stay within the server's limit.
const BATCH_CHARACTERS = 30_000;

/**
 * @typedef {object} Listeners
 * @property {(offline: boolean) => void} [onConnection]
 * @property {() => void} [onTakenOver]
 * @property {(message: string) => void} [onRejected]
 * @property {(refusal: Refusal) => void} [onRefused]
 */

export class Outbox {
  /** @type {Map<string, Trial>} */
  #unsent = new Map();
  #sending = Promise.resolve();
  #closed = new AbortController();
  #enrolment;
  #listeners;

  /**
   * @param {Pick<Enrolment, "session" | "token">} enrolment
   * @param {Listeners} listeners
   */
  constructor(enrolment, listeners = {}) {
    this.#enrolment = enrolment;
    this.#listeners = listeners;
  }

  /** Send what earlier visits left behind, so that the server's account of a session is whole. */
  static async sendLeftovers() {
    /** @type {Map<string, Outbox>} */
    const outboxes = new Map();
    for (const key of storage.keysStarting(KEY)) {
      const kept = storage.read(key);
      // Another tab may have sent it just now.
      if (!kept || isWithdrawing(kept.session)) continue;
      const outbox = outboxes.get(kept.session) ?? new Outbox(kept);
      outboxes.set(kept.session, outbox);
      outbox.#unsent.set(key, kept.trial);
    }
    await Promise.allSettled([...outboxes.values()].map((outbox) => outbox.flush()));
  }

  get empty() {
    return this.#unsent.size === 0;
  }

  /** @param {Trial} trial */
  add(trial) {
    if (this.#closed.signal.aborted) return;
    const { session, token } = this.#enrolment;
    // A key per trial, so that two tabs never overwrite each other's answers.
    const key = `${KEY}${session} ${trial.step} ${trial.index}`;
    this.#unsent.set(key, trial);
    this.flush().catch(this.#listeners.onRefused);
    storage.write(key, { session, token, trial });
  }

  /** Resolves when the server has every answer. */
  flush() {
    this.#sending = this.#sending.then(async () => {
      while (!this.empty) await this.#send(this.#nextBatch());
    });
    return this.#sending;
  }

  /** Send nothing more, not even what is being retried. */
  close() {
    this.#closed.abort();
    this.#discard();
  }

  #discard(keys = [...this.#unsent.keys()]) {
    for (const key of keys) {
      this.#unsent.delete(key);
      storage.remove(key);
    }
  }

  #nextBatch() {
    let characters = 0;
    return [...this.#unsent].slice(0, BATCH_TRIALS).filter(([, trial], position) => {
      characters += JSON.stringify(trial).length;
      return position === 0 || characters <= BATCH_CHARACTERS;
    });
  }

  /** @param {[string, Trial][]} batch */
  async #send(batch) {
    const { onConnection, onTakenOver, onRejected } = this.#listeners;
    const { active, rejected } = await post(
      "/api/trials",
      { trials: batch.map(([, trial]) => trial) },
      {
        token: this.#enrolment.token,
        signal: this.#closed.signal,
        onRetry: (failures) => onConnection?.(failures > 2),
      },
    ).catch((error) => {
      if (error instanceof Refusal && error.sessionGone) this.#discard();
      throw error;
    });
    this.#discard(batch.map(([key]) => key));
    onConnection?.(false);
    for (const { step, index, reason } of rejected) {
      onRejected?.(`The server rejected trial ${index} of ${step}: ${reason}`);
    }
    if (!active) onTakenOver?.();
  }
}
