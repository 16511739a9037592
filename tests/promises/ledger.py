"""What people have done and were promised, kept apart from the product's own records."""

from dataclasses import dataclass, field


@dataclass
class Attempt:
    code: str
    person: int
    wave: int
    submission: str | None = None
    consent_browser: str | None = None
    condition: str | None = None
    acknowledged: dict = field(default_factory=dict)  # answers, by step and index
    withdrawn: bool = False
    erased: bool = False
    use_agreed: bool = False


@dataclass
class Ledger:
    attempts: dict[str, Attempt] = field(default_factory=dict)
    submissions_used: set[str] = field(default_factory=set)
    # By submission id, what the researcher has read from Prolific.
    read_as_returned: dict[str, int] = field(default_factory=dict)  # with its wave
    revocations: set[tuple[int, int, str]] = field(default_factory=set)  # person, wave and id
    meant: dict[str, list[Attempt]] = field(default_factory=dict)  # by each withdrawing tab

    def of(self, person):
        return [attempt for attempt in self.attempts.values() if attempt.person == person]

    def withdraw(self, tab, keep_earlier):
        """A tab that asks again means what it meant the first time."""
        own = self.attempts[tab.code]
        for attempt in self.meant.setdefault(tab.token, self.of(own.person)):
            if attempt.wave >= own.wave or not keep_earlier:
                attempt.withdrawn = True
                attempt.erased |= attempt.consent_browser in (None, tab.browser)

    def is_out(self, attempt, returned):
        """Whether consent has stopped covering it, if these submissions count as returned."""
        gave_back = attempt.consent_browser and attempt.submission in returned
        return bool(
            attempt.withdrawn
            or any(person == attempt.person for person, *_ in self.revocations)
            or (gave_back and not attempt.use_agreed)
        )

    def forget(self, wave):
        """A list cannot be wrong about a submission that an attempt here was done under."""
        ours = {attempt.submission for attempt in self.attempts.values()}
        self.read_as_returned = {
            id_: w for id_, w in self.read_as_returned.items() if w != wave or id_ in ours
        }
        self.revocations = {r for r in self.revocations if r[1] != wave or r[2] in ours}
