// Who this browser is, and joining or rejoining the study.

/** @import { Enrolment } from "./types.js" */
import { post } from "./api.js";
import { describeDevice } from "./device.js";
import { measureRefreshHz } from "./frames.js";
import { Outbox } from "./outbox.js";
import * as storage from "./storage.js";
import { sendLeftoverWithdrawals } from "./withdrawal.js";

const STUDY_PATH = location.pathname.replace(/\/$/, "");
const SECRET_KEY = `browser ${STUDY_PATH}`;
const TOKEN_KEY = tokenKey(STUDY_PATH + location.search);

/**
 * Each link has a token of its own, since people share computers. A link holds the recruiter's id,
 * so the key has only its checksum (32-bit FNV-1a).
 * @param {string} link
 */
function tokenKey(link) {
  let sum = 0x811c9dc5;
  for (const byte of new TextEncoder().encode(link)) sum = Math.imul(sum ^ byte, 0x01000193);
  return `tab ${sum >>> 0}`;
}

/** Release 1.0.0 kept each token under its whole link. */
function renameOldTokens() {
  for (const key of storage.keysStarting("token ")) {
    storage.write(tokenKey(key.slice("token ".length)), storage.read(key));
    storage.remove(key);
  }
}

export function linkParameters() {
  return Object.fromEntries(new URLSearchParams(location.search));
}

function browserSecret() {
  if (!storage.read(SECRET_KEY)) {
    const bytes = [...crypto.getRandomValues(new Uint8Array(24))];
    storage.write(SECRET_KEY, bytes.map((byte) => byte.toString(16).padStart(2, "0")).join(""));
  }
  return storage.read(SECRET_KEY);
}

/**
 * @param {() => void} onBusy
 * @returns {Promise<Enrolment>}
 */
export async function enrol(onBusy) {
  renameOldTokens();
  await Promise.all([measureRefreshHz(), sendLeftoverWithdrawals().then(Outbox.sendLeftovers)]);
  const enrolment = await post(
    `${STUDY_PATH}/enrol`,
    {
      parameters: linkParameters(),
      browser: browserSecret(),
      token: storage.read(TOKEN_KEY),
      device: describeDevice(),
    },
    { onRetry: (_, status) => status === 429 && onBusy() },
  );
  storage.write(TOKEN_KEY, enrolment.token);
  return enrolment;
}

/** @param {() => void} listener Called as soon as another tab of this browser opens the link. */
export function onOpenedElsewhere(listener) {
  storage.onWrittenElsewhere(TOKEN_KEY, listener);
}

/** Leave nothing that stems from the link. The secret stays: it shows where consent was given. */
export function forgetLink() {
  storage.remove(TOKEN_KEY);
}

export function becomeNewParticipant() {
  storage.remove(SECRET_KEY);
  forgetLink();
  location.reload();
}
