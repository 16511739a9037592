// A decision to withdraw waits in the browser's storage until the server has recorded it.

/** @import { Ending, Enrolment } from "./types.js" */
import { post, Refusal } from "./api.js";
import * as storage from "./storage.js";

const KEY = "withdrawal ";

/** @param {string} session */
export function isWithdrawing(session) {
  return storage.read(KEY + session) !== null;
}

/**
 * @param {string} session
 * @param {() => void} listener Called when another tab of this browser withdraws.
 */
export function onWithdrawnElsewhere(session, listener) {
  storage.onWrittenElsewhere(KEY + session, listener);
}

/**
 * @param {string} session
 * @param {{token: string, keep_earlier: boolean}} decision
 * @param {Record<string, string>} parameters They hold the recruiter's id, so they are not stored.
 * @returns {Promise<Ending>}
 */
async function send(session, { token, keep_earlier }, parameters) {
  for (const start of [`unsent ${session} `, `begun ${session} `]) {
    for (const key of storage.keysStarting(start)) storage.remove(key);
  }
  const body = { outcome: "withdrawn", keep_earlier, parameters };
  const { ending } = await post("/api/leave", body, { token }).catch((error) => {
    if (error instanceof Refusal && error.sessionGone) storage.remove(KEY + session);
    throw error;
  });
  storage.remove(KEY + session);
  return ending;
}

/**
 * @param {Enrolment} enrolment
 * @param {boolean} keep_earlier
 * @param {Record<string, string>} parameters
 */
export function withdraw({ session, token }, keep_earlier, parameters) {
  storage.write(KEY + session, { token, keep_earlier });
  return send(session, { token, keep_earlier }, parameters);
}

/** Send what was decided in a tab that was closed before the server could be reached. */
export function sendLeftoverWithdrawals() {
  const sending = storage
    .keysStarting(KEY)
    .map((key) => send(key.slice(KEY.length), storage.read(key), {}));
  return Promise.allSettled(sending);
}
