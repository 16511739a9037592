"""Simulated people who take part over HTTP, and retry as a browser does."""

import secrets
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from random import Random
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import httpx2

from fisherbeads.errors import InputError
from fisherbeads.retries import with_retries
from fisherbeads.tasks.contract.step import Row
from fisherbeads.tasks.registry import TASKS

_PAUSES_S = (0.1, 0.2, 0.4, 0.8, 1.6, *[3] * 40)  # about two minutes in all
_AT_ONCE = 20
_DEVICE = {"kind": "desktop", "width": 1440, "height": 900, "refresh_hz": 60}


class Bot:
    def __init__(self, client: httpx2.Client, pauses_s: Sequence[float] = _PAUSES_S) -> None:
        self._client, self._pauses_s = client, pauses_s
        self._headers: dict[str, str] = {}

    def post(self, path: str, body: Any = None) -> Any:
        return self.call("POST", path, body or {})

    def call(self, method: str, path: str, body: Any = None) -> Any:
        send = partial(self._client.request, method, path, json=body, headers=self._headers)
        try:
            reply = with_retries(send, self._pauses_s, safe_to_repeat=True)
        except httpx2.TransportError as error:
            raise InputError(f"The server cannot be reached: {error}") from error
        if not reply.is_success:
            raise InputError(f"The server answered {reply.status_code}: {_detail(reply)}")
        return reply.json()

    def begin(self, path: str, parameters: dict[str, str]) -> Any:
        """Arrive and consent. Returns all that a browser is told."""
        arrival = {"parameters": parameters, "device": _DEVICE}
        admission = self.post(f"{path}/enrol", arrival | {"browser": secrets.token_hex(16)})
        self._headers = {"authorization": f"Bearer {admission['token']}"}
        return admission | self.post("/api/consent", arrival)

    def take_part(self, path: str, parameters: dict[str, str], seed: str) -> None:
        for trial in simulated_trials(self.begin(path, parameters)["steps"], Random(seed)):
            if rejected := self.post("/api/trials", {"trials": [trial]})["rejected"]:
                raise InputError(f"A trial was rejected: {rejected[0]['reason']}")
        ending = self.post("/api/finish")["ending"]
        if not ending or ending["outcome"] != "completed":
            raise InputError(f"The session ended as {ending and ending['outcome']}.")


def simulated_trials(steps: list[Row], random: Random) -> Iterator[Row]:
    """Every trial of a session, from the steps that a simulated person is sent."""
    for view in steps:
        step = TASKS[view["task"]].model_validate(view["definition"])
        if view["check"]:
            right = [question.correct for question in step.comprehension_questions()]
            answer = {"rt_ms": 15_000, "choices": right}
            yield {"step": view["check"]["name"], "index": 0, "answer": answer}
        given = step.scoring().respond(step, view["plan"], random.getrandbits(32), 0)
        yield from ({"step": step.name, "index": i, "answer": given[i]} for i in sorted(given))


def send_bots(link: str, people: int, seed: int) -> Iterator[str | None]:
    """For each person, None if they finished, or else the reason why not."""
    url = urlsplit(link)
    if url.scheme not in ("http", "https") or "/s/" not in url.path:
        raise InputError("Give a study's link, such as http://127.0.0.1:8000/s/demo")
    kept = {name: value for name, value in parse_qsl(url.query) if name in ("wave", "preview")}

    def one(number: int) -> str | None:
        try:
            Bot(client).take_part(
                url.path.rstrip("/"), kept | {"simulated": "1"}, f"{seed} {number}"
            )
        except InputError as error:
            return str(error)
        return None

    with httpx2.Client(base_url=f"{url.scheme}://{url.netloc}", timeout=30) as client:
        # A mistyped address should fail at once, and not after every bot's patience.
        Bot(client, _PAUSES_S[:7]).call("GET", "/healthz")
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            yield from pool.map(one, range(people))


def _detail(reply: httpx2.Response) -> str:
    ours = reply.headers.get("content-type") == "application/json"
    return str(reply.json().get("detail") if ours else reply.reason_phrase)
