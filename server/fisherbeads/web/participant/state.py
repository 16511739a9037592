"""What the participant's routes keep between requests."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from anyio import CapacityLimiter, to_thread

from fisherbeads.db.engine import UNAVAILABLE, Database
from fisherbeads.recruiters.fetching import read_again
from fisherbeads.recruiters.payees import Review
from fisherbeads.recruiters.prolific_api import Prolific, ProlificError
from fisherbeads.recruiters.secure_link import SecureLinks
from fisherbeads.sessions.record import Receipt, Save, record
from fisherbeads.web.rates import RateLimit
from fisherbeads.web.services import Services

# A classroom or a campus shares one address, so that limit is far above any one person's use.
ARRIVALS_PER_ADDRESS = 3_000
CALLS_PER_TAB = 1_500
_LOOKS_FOR_RETURNS = 10
_SAVES_PER_COMMIT = 500
# A commit costs more CPU than several saves. No browser waits for a save, except its last.
_GATHERING_S = 0.02


class SharedCommits:
    """Saves that arrive during one commit, or just after it in a crowd, share the next."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._waiting: list[tuple[Save, asyncio.Future[Receipt | Exception]]] = []
        self._draining: asyncio.Task[None] | None = None
        # A thread of its own, so that slow pages cannot take every thread from the saves.
        self._thread = ThreadPoolExecutor(1, "saves")

    async def save(self, save: Save) -> Receipt:
        """Returns only once the trials are on the disk."""
        future: asyncio.Future[Receipt | Exception] = asyncio.get_running_loop().create_future()
        self._waiting.append((save, future))
        if self._draining is None or self._draining.done():
            self._draining = asyncio.create_task(self._drain())
        reply = await future
        if isinstance(reply, Exception):
            raise reply
        return reply

    async def _drain(self) -> None:
        loop = asyncio.get_running_loop()
        while batch := self._waiting[:_SAVES_PER_COMMIT]:
            del self._waiting[: len(batch)]
            saves = [save for save, _ in batch]
            replies = await loop.run_in_executor(self._thread, self._commit, saves)
            for (_, future), reply in zip(batch, replies, strict=True):
                if not future.cancelled():
                    future.set_result(reply)
            busy = len({save.token_hash for save in saves}) > 1 or self._waiting
            if busy and len(self._waiting) < _SAVES_PER_COMMIT:
                await asyncio.sleep(_GATHERING_S)

    def _commit(self, saves: list[Save]) -> Sequence[Receipt | Exception]:
        try:
            with self._database.write() as db:
                return record(db, saves)
        except Exception as error:
            if len(saves) == 1 or isinstance(error, UNAVAILABLE):
                return [error] * len(saves)
        # One save may be at fault, and its browser would retry it into everyone's next commit.
        return [reply for save in saves for reply in self._commit([save])]


class ParticipantState:
    def __init__(self, services: Services) -> None:
        self.commits = SharedCommits(services.database)
        self.secure_links = SecureLinks(services.settings.prolific_url)
        self.arrivals = RateLimit(ARRIVALS_PER_ADDRESS)
        self.calls = RateLimit(CALLS_PER_TAB)
        # In a rush of arrivals, saves then wait behind two other writers at most.
        self.writers = CapacityLimiter(2)
        # By study, the page that was last sent, with what it was made for.
        self.pages: dict[int, tuple[object, bytes | memoryview]] = {}
        self._services = services
        self._looks = RateLimit(_LOOKS_FOR_RETURNS)

    async def look_for_returns(self, study_id: int, wave: int, source: str) -> bool:
        """Prolific sends a replacement the moment someone returns the study, long before their
        silence would free the place. With a token, we can ask. False if we did not."""
        settings, database = self._services.settings, self._services.database
        if not (settings.prolific_token and source == "prolific"):
            return False
        if not self._looks.allows(str(study_id)):
            return False

        def look() -> bool:
            with suppress(ProlificError), Prolific(settings, hurried=True) as prolific:
                read_again(Review(database, study_id, wave, who=""), prolific)
                return True
            return False

        return await to_thread.run_sync(look)
