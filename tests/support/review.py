"""A researcher on the page Review and pay."""

import html
import re
from datetime import timedelta

from sqlalchemy import select, update

from fisherbeads import catalog
from fisherbeads.db.tables import ApprovalRow, BonusRow, ProlificDraftRow, SubmissionRow
from fisherbeads.recruiters.bonuses import bonuses_of
from fisherbeads.recruiters.reconcile import reconcile
from tests.support.lab import prolific_ids, upload_table
from tests.support.prolific import STUDY_ID

REVIEW = "/dashboard/studies/study/review"


def hidden(page, name):
    found = re.findall(rf'type="hidden" name="{name}" value="([^"]*)"', page)
    return list(map(html.unescape, found))


def submission_id(which):
    """A number stands for that person's first submission."""
    return prolific_ids(which)["SESSION_ID"] if isinstance(which, int) else which


class Reviewer:
    def __init__(self, lab, researcher, wave=1):
        self.lab, self.researcher, self.wave = lab, researcher, wave

    def page(self):
        return self.researcher.get(REVIEW, wave=self.wave).text

    def post(self, action, **fields):
        here = {"wave": self.wave, "from_page": f"{REVIEW}?wave={self.wave}"}
        return self.researcher.post(f"{REVIEW}/{action}", **here | fields)

    def fetch(self, *prolific_ids):
        return self.post("sync", prolific_ids=" ".join(prolific_ids or [STUDY_ID]))

    def read_file(self, *rows):
        """Each row is a person's number, a status, their age, and perhaps a submission's id."""
        lines = [
            f"{submission_id([number, *own][-1])},{number:024x},{status},{age}"
            for number, status, age, *own in rows
        ]
        text = "\n".join(["Submission id,Participant id,Status,Age", *lines])
        return upload_table(self.researcher, text, wave=self.wave)

    def approve(self, *which, **fields):
        return self.post(
            "approve", submission=list(map(submission_id, which)), confirmed=1, **fields
        )

    def ask_to_return(self, *which):
        return self.post("return", submission=list(map(submission_id, which)), reason="No answers")

    def quote(self, *numbers):
        """The page that asks for a confirmation, for these people or for all who are ready."""
        return self.post("bonuses/quote", **self._chosen(numbers))

    def pay(self, quote):
        return self.post("bonuses/pay", batch=hidden(quote.text, "batch"))

    def copy_bonuses(self, *numbers):
        return self.post("bonuses/copy", **self._chosen(numbers))

    def check_bonuses(self):
        return self.post("bonuses/check")

    def confirm(self, check, others=""):
        """Send the form as it was filled in for the researcher."""
        chosen = re.findall(r'<option value="([^"]+)" selected', check.text)
        fields = {name: hidden(check.text, name) for name in ("checked_at", "unread")}
        verdicts = hidden(check.text, "verdict") + chosen
        return self.post("bonuses/confirm", verdict=verdicts, others=others, **fields)

    def _chosen(self, numbers):
        return {"person": list(map(self.lookup, numbers))} if numbers else {"all_ready": 1}

    def lookup(self, number):
        payees = (one.payee for one in (*self._read(reconcile), *self._read(bonuses_of)))
        return next(p.lookup for p in payees if p.participant_id == f"{number:024x}")

    def groups(self):
        """The people's numbers in each list of submissions. Someone whose id is gone is None."""
        return _numbers(self._read(reconcile))

    def bonuses(self):
        return _numbers(self._read(bonuses_of))

    def _read(self, listing):
        with self.lab.database.read() as db:
            return listing(db, catalog.require_study(db, "study"), self.wave)

    def wait(self, minutes):
        """Age all that the ledger holds, as if so many minutes had passed."""
        times = ApprovalRow.at, BonusRow.at, ProlificDraftRow.at, SubmissionRow.return_asked_at
        with self.lab.database.write() as db:
            for column in (*times, SubmissionRow.listed_at):
                for at in sorted(filter(None, db.scalars(select(column).distinct()))):
                    earlier = {column: at - timedelta(minutes=minutes)}
                    db.execute(update(column.class_).where(column == at).values(earlier))


def _numbers(rows):
    groups = {}
    for row in rows:
        own = row.payee.participant_id
        groups.setdefault(row.group, []).append(own and int(own, 16))
    return groups
