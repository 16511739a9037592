"""The one way in which we send an HTTP request again."""

from collections.abc import Callable, Sequence

import httpx2
from tenacity import RetryCallState, Retrying, stop_after_attempt

# With these, the request never left this machine.
NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout)
_LONGEST_ASKED_PAUSE_S = 10


def with_retries(
    send: Callable[[], httpx2.Response], pauses_s: Sequence[float], *, safe_to_repeat: bool
) -> httpx2.Response:
    """The first final reply, or else the last reply or error.

    A request that is not safe to repeat goes again only if it certainly had no effect.
    """

    def should_retry(state: RetryCallState) -> bool:
        assert state.outcome
        if error := state.outcome.exception():
            return isinstance(error, httpx2.TransportError if safe_to_repeat else NEVER_SENT)
        reply: httpx2.Response = state.outcome.result()
        return reply.status_code == 429 or (safe_to_repeat and reply.is_server_error)

    def pause(state: RetryCallState) -> float:
        assert state.outcome
        asked = (
            "" if state.outcome.failed else state.outcome.result().headers.get("retry-after", "")
        )
        asked_s = min(float(asked), _LONGEST_ASKED_PAUSE_S) if asked.isdecimal() else 0
        return max((*pauses_s, 0)[state.attempt_number - 1], asked_s)

    return Retrying(
        retry=should_retry,
        wait=pause,
        stop=stop_after_attempt(len(pauses_s) + 1),
        retry_error_callback=lambda state: state.outcome and state.outcome.result(),
    )(send)
