"""The bonuses that people earned, and the ledger of what became of each."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter
from typing import Any, NamedTuple

from fisherbeads import catalog
from fisherbeads.db.engine import Db, upsert
from fisherbeads.db.tables import BonusRow, StudyRow, now
from fisherbeads.db.tables.payments import (
    CLOSED,
    COPIED,
    OWED,
    REOPENED,
    SETTLED_BY_HAND,
)
from fisherbeads.db.tables.submissions import APPROVED
from fisherbeads.people.bonus import amount_due
from fisherbeads.people.erasure import forget_unneeded_of
from fisherbeads.recruiters.payees import Attempt, Listed, Payee, Review, payees
from fisherbeads.recruiters.prolific_api import bonus_lines
from fisherbeads.recruiters.reconcile import Entry, entries_of

GROUPS = ("ready", "held", "unknown", "closed")


@dataclass(slots=True)
class Bonus:
    payee: Payee
    session: Attempt  # the one that earned most
    submission: Listed | None  # the one that it is paid on
    obstacle: str | None  # why Prolific cannot pay it
    doubt: str | None  # why a researcher should decide first

    @property
    def state(self) -> str:
        return self.payee.bonus.state if self.payee.bonus else OWED

    @property
    def amount(self) -> int:
        return amount_due([self.session.bonus], self.payee.bonus)

    @property
    def group(self) -> str:
        if self.state == OWED:
            return "held" if self.obstacle or self.doubt else "ready"
        return "closed" if self.state in CLOSED else "unknown"


class ListToPaste(NamedTuple):
    taken_at: datetime
    prolific_id: str  # the study that it belongs in, or "" if that is not known
    lines: str


def bonuses_of(db: Db, study: StudyRow, wave: int) -> list[Bonus]:
    return entries_and_bonuses(db, study, wave)[1]


def entries_and_bonuses(db: Db, study: StudyRow, wave: int) -> tuple[list[Entry], list[Bonus]]:
    people = payees(db, study.id, wave)
    entries = entries_of(db, study, wave, people)
    by_amount = attrgetter("bonus")
    highest = ((p.lookup, max(p.sessions, key=by_amount)) for p in people if p.sessions)
    earned = {lookup: session for lookup, session in highest if session.bonus > 0}
    if not earned:
        return entries, []
    # For each person, the submission that is furthest on its way to being paid.
    listed = sorted((entry for entry in entries if entry.submission), key=_towards_pay)
    best = {entry.payee.lookup: entry for entry in listed}
    versions = {study.version, *(session.version for session in earned.values())}
    currencies = {n: catalog.definition(db, study.id, n).currency for n in versions}
    found = []
    for payee in people:
        if session := earned.get(payee.lookup):
            entry, obstacle = best.get(payee.lookup), None
            if session.source != "prolific":
                obstacle = "Did not come from Prolific. Pay them yourself."
            elif (promised_in := currencies[session.version]) != currencies[study.version]:
                obstacle = f"This amount was promised in {promised_in}. Pay it yourself."
            elif payee.participant_id is None:
                obstacle = "Their id was erased."
            doubt = _doubt(entry) if listed else None
            found.append(
                Bonus(payee, session, entry.submission if entry else None, obstacle, doubt)
            )
    return entries, found


def _towards_pay(entry: Entry) -> tuple[bool, bool, bool]:
    assert entry.submission
    return (
        entry.submission.status in APPROVED,
        entry.group in ("ready", "sent"),
        entry.awaits_review,
    )


def _doubt(entry: Entry | None) -> str | None:
    if not (entry and entry.submission):
        return "Not on Prolific's list."
    if any(_towards_pay(entry)[:2]):
        return None
    if entry.awaits_review:
        return "Their submission needs a look."
    return f"Prolific says {entry.submission.status.lower()}."


def by_group(bonuses: list[Bonus]) -> dict[str, list[Bonus]]:
    groups: dict[str, list[Bonus]] = {group: [] for group in GROUPS}
    for bonus in bonuses:
        groups[bonus.group].append(bonus)
    return groups


def current(db: Db, review: Review) -> list[Bonus]:
    return bonuses_of(db, db.get_one(StudyRow, review.study_id), review.wave)


def payable(db: Db, review: Review, ticked: Collection[str] | None) -> list[Bonus]:
    """The owed bonuses of the ticked people, or with None all that are ready."""
    owed = [bonus for bonus in current(db, review) if bonus.state == OWED and not bonus.obstacle]
    return [b for b in owed if (b.group == "ready" if ticked is None else b.payee.lookup in ticked)]


def record(db: Db, review: Review, bonuses: Iterable[Bonus], state: str, **batch: Any) -> None:
    shared = {"state": state, "who": review.who, "at": now(), "batch": None, "batch_amount": None}
    shared |= batch
    key = {"study_id": review.study_id, "wave": review.wave}
    amounts = {bonus.payee.lookup: bonus.amount for bonus in bonuses}
    if amounts:
        insert = upsert(db, BonusRow.__table__)
        changed = {name: insert.excluded[name] for name in (*shared, "amount")}
        db.execute(
            insert.on_conflict_do_update(index_elements=[*key, "person_lookup"], set_=changed),
            [key | shared | {"person_lookup": who, "amount": n} for who, n in amounts.items()],
        )
    if state in CLOSED:
        forget_unneeded_of(db, review.study_id, amounts)


def hand_out(review: Review, ticked: Collection[str] | None) -> int:
    """Release bonuses for pasting into Prolific. From now on, they may have been paid."""
    with review.write() as db:
        if chosen := payable(db, review, ticked):
            record(db, review, chosen, COPIED)
            review.log(db, "took bonuses to paste into Prolific", [bonus.payee for bonus in chosen])
    return len(chosen)


def lists_to_paste(bonuses: list[Bonus], who: str) -> list[ListToPaste]:
    """What this researcher was handed, and has not confirmed since.

    Each handing out has its own list, so that an earlier one is not pasted again with it.
    """
    lists: dict[tuple[datetime, str], dict[str, int]] = {}
    for bonus in bonuses:
        row, participant = bonus.payee.bonus, bonus.payee.participant_id
        if row and row.state == COPIED and row.who == who and participant:
            study = bonus.submission.recruiter_study_id if bonus.submission else None
            key = row.at, study or bonus.session.recruiter_study_id or ""
            lists.setdefault(key, {})[participant] = bonus.amount
    return [ListToPaste(*key, bonus_lines(lists[key])) for key in sorted(lists, reverse=True)]


def settle_by_hand(review: Review, ticked: Collection[str]) -> int:
    """Close owed bonuses that were paid in another way, or that are not to be paid."""
    with review.write() as db:
        chosen = [b for b in current(db, review) if b.state == OWED and b.payee.lookup in ticked]
        if chosen:
            record(db, review, chosen, SETTLED_BY_HAND)
            review.log(db, "marked bonuses as settled", [bonus.payee for bonus in chosen])
    return len(chosen)


def reopen(review: Review, person_lookup: str) -> None:
    """Take back a researcher's word. What Prolific itself has taken on stays closed."""
    with review.write() as db:
        for bonus in current(db, review):
            if bonus.payee.lookup == person_lookup and bonus.state == SETTLED_BY_HAND:
                record(db, review, [bonus], REOPENED)
                review.log(db, "reopened a bonus", [bonus.payee])
