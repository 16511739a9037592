"""Pay bonuses through Prolific, once only, and find out what became of the unknown ones."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta

from fisherbeads.db.tables import now
from fisherbeads.db.tables.payments import FOUND, OWED, PAID, SENT, SETTLED_BY_HAND
from fisherbeads.errors import InputError
from fisherbeads.recruiters import bonuses
from fisherbeads.recruiters.bonuses import Bonus
from fisherbeads.recruiters.fetching import read_again
from fisherbeads.recruiters.payees import Review
from fisherbeads.recruiters.prolific_api import (
    MAX_BONUSES,
    BonusBatch,
    OutcomeUnknown,
    Prolific,
    ProlificError,
)
from fisherbeads.studies.definition import Study

# Prolific's record shows a bonus some minutes after it was paid.
RECORD_LAG = timedelta(minutes=15)
QUOTE_LASTS = timedelta(minutes=15)

# By person, the bonuses that Prolific shows. Someone whom it does not know is absent.
Records = dict[str, list[int]]


@dataclass(frozen=True)
class Quote:
    bonuses: list[Bonus]
    batches: list[BonusBatch]
    with_other_bonuses: set[str]  # the people for whom Prolific shows another amount
    left_out: int


@dataclass(frozen=True)
class Finding:
    """What can be said of a bonus whose outcome is unknown."""

    bonus: Bonus
    record: list[int] | None

    @property
    def shown_as_paid(self) -> bool:
        return self.bonus.amount in (self.record or ())

    @property
    def too_early(self) -> bool:
        """The payment may simply not have reached the record yet."""
        row = self.bonus.payee.bonus
        if row is None or row.state == FOUND or self.shown_as_paid or now() - row.at >= RECORD_LAG:
            return False
        # A researcher who reads the record themselves also knows what they have pasted.
        return self.record is not None or row.state == SENT


def _read_records(review: Review, prolific: Prolific, chosen: list[Bonus]) -> Records:
    owners = {id_: bonus.payee for bonus in chosen for id_ in bonus.payee.submission_ids()}
    records: Records = {}
    for found in read_again(review, prolific, owners, with_bonuses=True):
        payee = owners.get(found.submission_id or "")
        if payee and found.participant_id.casefold() == (payee.participant_id or "").casefold():
            records.setdefault(payee.lookup, []).extend(found.bonuses or ())
    return records


def quote(
    review: Review, prolific: Prolific, content: Study, ticked: Collection[str] | None
) -> Quote:
    """Have Prolific prepare the batches, and check its sums against ours. Nothing is paid yet."""
    with review.database.read() as db:
        wanted = bonuses.payable(db, review, ticked)
    if not wanted:
        raise InputError("None of these bonuses can be paid from here now.")
    records = _read_records(review, prolific, wanted)
    by_study: dict[str, list[Bonus]] = defaultdict(list)
    with review.write() as db:
        known = [b for b in bonuses.payable(db, review, ticked) if b.payee.lookup in records]
        suspect = {b.payee.lookup: b for b in known if _may_be_paid(b, records[b.payee.lookup])}
        bonuses.record(db, review, suspect.values(), FOUND)
    for bonus in known:
        study_id = bonus.submission.recruiter_study_id if bonus.submission else None
        if study_id and bonus.payee.lookup not in suspect:
            by_study[study_id].append(bonus)
    if not by_study:
        raise InputError(
            "Nothing was paid: Prolific does not list them, or shows bonuses for them already."
        )
    batches = []
    for study_id, theirs in by_study.items():
        if (currency := prolific.study_currency(study_id)) != content.currency:
            raise InputError(
                f"Nothing was paid: the bonuses were promised in {content.currency}, but this "
                f"study pays in {currency} on Prolific. Convert them, and pay them there."
            )
        for start in range(0, len(theirs), MAX_BONUSES):
            part = theirs[start : start + MAX_BONUSES]
            batches.append(_prepare(review, prolific, content, study_id, part))
    quoted = [bonus for theirs in by_study.values() for bonus in theirs]
    others = {person for person, record in records.items() if record}
    return Quote(quoted, batches, others, max(len(wanted) - len(quoted), 0))


def _may_be_paid(bonus: Bonus, record: list[int]) -> bool:
    """Another amount may be from an attempt that a lost database took with it, so we ask once."""
    return bonus.amount in record or (bool(record) and bonus.payee.bonus is None)


def _prepare(
    review: Review, prolific: Prolific, content: Study, study_id: str, part: list[Bonus]
) -> BonusBatch:
    amounts = {b.payee.ids[b.submission.lookup]: b.amount for b in part if b.submission}
    batch, ours = prolific.prepare_bonuses(study_id, amounts), sum(b.amount for b in part)
    if batch.amount != ours:
        raise InputError(
            f"Nothing was paid: Prolific's sum is {content.money(batch.amount)}, "
            f"but ours is {content.money(ours)}."
        )
    with review.write() as db:
        # If a colleague has taken some meanwhile, the sum falls short, and `pay` refuses.
        still_owed = bonuses.payable(db, review, {bonus.payee.lookup for bonus in part})
        bonuses.record(db, review, still_owed, OWED, batch=batch.id, batch_amount=ours)
    return batch


def pay(review: Review, prolific: Prolific, batch_ids: list[str]) -> list[Bonus]:
    """Pay quoted batches, one after another. Returns what this call paid."""
    paid: list[Bonus] = []
    for batch_id in batch_ids:
        so_far = f" {len(paid):,} bonuses were paid before that." if paid else ""
        if not (claimed := _claim(review, batch_id, so_far)):
            continue
        try:
            prolific.pay_bonuses(batch_id)
        except OutcomeUnknown as error:
            raise OutcomeUnknown(
                f"{error} It is unknown whether {len(claimed):,} bonuses were paid. They are not "
                f"sent again: check them under “Outcome unknown” in a few minutes.{so_far}"
            ) from error
        except ProlificError as error:
            with review.write() as db:
                unpaid = [
                    b for b in _in_batch(bonuses.current(db, review), batch_id) if b.state == SENT
                ]
                bonuses.record(db, review, unpaid, OWED)
                review.log(db, "had bonuses refused by Prolific", [b.payee for b in unpaid])
            raise ProlificError(f"{error} These bonuses are still owed.{so_far}") from error
        with review.write() as db:
            bonuses.record(db, review, claimed, PAID, batch=batch_id)
        paid += claimed
    return paid


def _in_batch(everyone: list[Bonus], batch_id: str) -> list[Bonus]:
    return [
        bonus for bonus in everyone if bonus.payee.bonus and bonus.payee.bonus.batch == batch_id
    ]


def _claim(review: Review, batch_id: str, so_far: str) -> list[Bonus]:
    """Record the attempt. Empty if this batch was sent before, as by a double click."""
    with review.write() as db:
        batch = _in_batch(bonuses.current(db, review), batch_id)
        if any(bonus.state in (SENT, PAID) for bonus in batch):
            return []
        row = batch[0].payee.bonus if batch else None
        whole = row and row.batch_amount == sum(bonus.amount for bonus in batch)
        if not (row and whole and now() - row.at < QUOTE_LASTS):
            raise InputError(
                f"This confirmation is out of date, so it was not paid. Please start again.{so_far}"
            )
        bonuses.record(db, review, batch, SENT, batch=batch_id)
        review.log(db, "asked Prolific to pay bonuses", [bonus.payee for bonus in batch])
    return batch


def check(review: Review, prolific: Prolific | None) -> list[Finding]:
    """Without a token, the researcher has to read Prolific's record themselves."""
    with review.database.read() as db:
        unknown = [bonus for bonus in bonuses.current(db, review) if bonus.group == "unknown"]
    records = _read_records(review, prolific, unknown) if prolific and unknown else {}
    return [Finding(bonus, records.get(bonus.payee.lookup)) for bonus in unknown]


def confirm(
    review: Review, prolific: Prolific | None, verdicts: dict[str, bool], checked_at: datetime
) -> tuple[int, int]:
    """Record by person whether a bonus was paid. Returns how many were, and how many are owed.

    Prolific's record outranks a "not paid". A bonus that changed after `checked_at` is left alone.
    """
    findings = {finding.bonus.payee.lookup: finding for finding in check(review, prolific)}
    by_state: dict[str, list[Bonus]] = {PAID: [], SETTLED_BY_HAND: [], OWED: []}
    with review.write() as db:
        for bonus in bonuses.current(db, review):
            row, finding = bonus.payee.bonus, findings.get(bonus.payee.lookup)
            was_paid = verdicts.get(bonus.payee.lookup)
            if not (row and finding and was_paid is not None):
                continue
            if bonus.group != "unknown" or row.at > checked_at:
                continue
            if finding.shown_as_paid:
                by_state[PAID].append(bonus)
            elif was_paid:
                by_state[SETTLED_BY_HAND].append(bonus)
            elif not finding.too_early:
                by_state[OWED].append(bonus)
        for state, theirs in by_state.items():
            if theirs:
                bonuses.record(db, review, theirs, state)
                review.log(db, f"confirmed bonuses as {state}", [bonus.payee for bonus in theirs])
    return len(by_state[PAID]) + len(by_state[SETTLED_BY_HAND]), len(by_state[OWED])
