"""What people have done and were promised, kept apart from the product's own records."""

from dataclasses import dataclass, field


@dataclass
class Attempt:
    code: str
    person: int
    wave: int
    submission: str
    consent_browser: str | None = None
    condition: str | None = None
    acknowledged: dict = field(default_factory=dict)  # answers, by step and index
    bonus: int | None = None  # as the last screen showed it
    withdrawn: bool = False
    erased: bool = False
    use_agreed: bool = False


@dataclass
class Ledger:
    attempts: dict[str, Attempt] = field(default_factory=dict)
    # By submission id, what the researcher has read from Prolific.
    read_as_returned: dict[str, int] = field(default_factory=dict)  # with its wave
    revocations: set[tuple[int, int]] = field(default_factory=set)  # person and wave

    def of(self, person):
        return [attempt for attempt in self.attempts.values() if attempt.person == person]

    def withdraw(self, own, browser, keep_earlier):
        theirs = self.of(own.person)
        later = theirs[theirs.index(own) + 1 :] if own.withdrawn else []
        for attempt in theirs:
            spared = (keep_earlier and attempt.wave < own.wave) or (
                attempt in later and not attempt.withdrawn
            )
            if not spared:
                attempt.withdrawn = True
                attempt.erased |= attempt.consent_browser in (None, browser)

    def is_out(self, attempt, returned):
        """Whether consent has stopped covering it, if these submissions count as returned."""
        gave_back = attempt.consent_browser and attempt.submission in returned
        return bool(
            attempt.withdrawn
            or any(person == attempt.person for person, _ in self.revocations)
            or (gave_back and not attempt.use_agreed)
        )

    def forget(self, wave):
        self.read_as_returned = {id_: w for id_, w in self.read_as_returned.items() if w != wave}
        self.revocations = {(person, w) for person, w in self.revocations if w != wave}
