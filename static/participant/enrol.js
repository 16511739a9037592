// Who this browser is, and joining or rejoining the study.

/** @import { Enrolment } from "./types.js" */
import { post } from "./api.js";
import { describeDevice } from "./device.js";
import { measureRefreshHz } from "./frames.js";
import { Outbox } from "./outbox.js";
import * as storage from "./storage.js";

const STUDY_PATH = location.pathname.replace(/\/$/, "");
const SECRET_KEY = `browser ${STUDY_PATH}`;
const TOKEN_KEY = `token ${STUDY_PATH}${location.search}`;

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
  await Promise.all([measureRefreshHz(), Outbox.sendLeftovers()]);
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

export function becomeNewParticipant() {
  storage.remove(SECRET_KEY);
  storage.remove(TOKEN_KEY);
  location.reload();
}
