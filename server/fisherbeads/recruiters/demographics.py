"""Recognise Prolific's demographics file, and take the submissions out of it."""

import pandas as pd

from fisherbeads.errors import InputError
from fisherbeads.files.tables import column_key
from fisherbeads.recruiters.prolific_api import Submission, utc_time
from fisherbeads.recruiters.submissions import liveliness

# Prolific's own bookkeeping, some of which would identify people in a download.
BOOKKEEPING = (
    *("Submission id", "Status", "Completion code", "Custom study tncs accepted at"),
    *("Started at", "Completed at", "Reviewed at", "Archived at"),
)
_STATUSES = (
    *("active", "approved", "awaitingreview", "partiallyapproved", "processing"),
    *("rejected", "reserved", "returned", "screenedout", "timedout"),
)
_REVOKED, _EXPIRED = "CONSENT_REVOKED", "DATA_EXPIRED"


def split_demographics(table: pd.DataFrame, ids: str) -> tuple[pd.DataFrame, list[Submission]]:
    """The table's variables, and its submissions if it is Prolific's."""
    columns = {column_key(name): table[name] for name in table}
    revoked = (table == _REVOKED).any(axis=1)
    table = table.replace([_REVOKED, _EXPIRED], "")
    # A lab's own table may have a Status too, of Patient and Control.
    if not (
        {"submissionid", "status"} <= columns.keys()
        and columns["status"].map(column_key).isin(_STATUSES).mean() > 0.5
    ):
        if revoked.any():
            raise InputError(
                f"Row {revoked.idxmax()} says {_REVOKED}, but this is not the whole of Prolific's "
                "file. Upload that as you got it, so that this person's data are taken out."
            )
        return table, []
    codes = columns.get("completioncode", [""] * len(table))
    ends = map(utc_time, columns.get("completedat", [""] * len(table)))
    facts = table[ids], columns["submissionid"], columns["status"], codes, revoked, ends
    listed = {
        row: Submission(person, submission, status, code or None, None, bool(gone), end)
        for row, person, submission, status, code, gone, end in zip(
            table.index, *facts, strict=True
        )
        if person
    }
    bookkeeping = set(map(column_key, BOOKKEEPING)) - {column_key(ids)}
    kept = [name for name in table if column_key(name) not in bookkeeping]
    by_liveliness = table.loc[sorted(listed, key=lambda row: liveliness(listed[row])), kept]
    return by_liveliness.drop_duplicates(ids, keep="last").sort_index(), list(listed.values())
