// Requests to the server. Each is safe to repeat, and is repeated until the server decides.

const TIMEOUT_MS = 30_000;
const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 8_000;

/** The server's final no. The message is a sentence for the participant. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {{code?: string, detail?: unknown}} reply
   */
  constructor(status, { code, detail }) {
    super(typeof detail === "string" ? detail : JSON.stringify(detail));
    this.status = status;
    this.code = code;
  }

  /** Whether the study filled up or closed. */
  get noPlace() {
    return this.code === "full" || this.code === "closed";
  }

  /** Whether the session was withdrawn or erased, or is not known at all. */
  get sessionGone() {
    return this.status === 410 || this.status === 401;
  }
}

/**
 * Wait before another try, but no longer than the network is away.
 * @param {number} failures
 */
function backOff(failures) {
  // The jitter keeps a crowd from returning to a restarted server all at once.
  const wait = Math.min(FIRST_WAIT_MS * 2 ** failures, LONGEST_WAIT_MS) * (0.5 + Math.random() / 2);
  return new Promise((resolve) => {
    setTimeout(resolve, wait);
    addEventListener("online", resolve, { once: true });
  });
}

/**
 * @param {string} path
 * @param {object} body
 * @param {object} options
 * @param {string} [options.token]
 * @param {(failures: number, status?: number) => void} [options.onRetry]
 * @param {AbortSignal} [options.signal] Once it is aborted, no further try is made.
 */
export async function post(path, body, { token, onRetry, signal } = {}) {
  for (let failures = 0; ; failures++) {
    signal?.throwIfAborted();
    let status;
    try {
      const response = await fetch(path, {
        method: "POST",
        headers: {
          "Content-Type": "application/json",
          ...(token && { Authorization: `Bearer ${token}` }),
        },
        body: JSON.stringify(body),
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      status = response.status;
      // A page from a proxy or a hotel's login is not JSON, and so counts as no reply.
      const reply = await response.json();
      if (response.ok) return reply;
      if (status < 500 && status !== 408 && status !== 429) throw new Refusal(status, reply);
    } catch (error) {
      if (error instanceof Refusal) throw error;
    }
    onRetry?.(failures + 1, status);
    await backOff(failures);
  }
}
