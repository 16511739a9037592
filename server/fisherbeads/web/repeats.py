"""Answer a form that is sent twice with its first reply, without doing anything again.

A second click or a reload sends the same form from the same page. Replies are kept in this
process's memory and nowhere else, since one can hold a new token.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from anyio import Lock
from fastapi import Response

_MAX_FORMS = 2_000
_MAX_BYTES = 30_000_000


@dataclass
class SentForm:
    reply: Response | None = None  # set once it has succeeded
    turn: Lock = field(default_factory=Lock)


class Repeated(Exception):
    def __init__(self, reply: Response) -> None:
        self.reply = reply


class Repeats:
    def __init__(self) -> None:
        self._forms: dict[str, SentForm] = {}

    @asynccontextmanager
    async def once(self, fingerprint: str | None) -> AsyncIterator[SentForm]:
        """Wait for the same form if it is being handled. Raises Repeated if that succeeded."""
        if fingerprint is None:
            yield SentForm()
            return
        self._forget_oldest()
        sent = self._forms.setdefault(fingerprint, SentForm())
        async with sent.turn:
            if sent.reply:
                raise Repeated(sent.reply)
            yield sent

    def _forget_oldest(self) -> None:
        size = 0
        for count, (fingerprint, sent) in enumerate(reversed([*self._forms.items()])):
            if count >= _MAX_FORMS or size > _MAX_BYTES:
                del self._forms[fingerprint]
            size += len(sent.reply.body) if sent.reply else 0
