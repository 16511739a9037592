"""Short studies on a running server, and what that server has stored of them."""

import secrets
from typing import Any

from fisherbeads.db.tables import Base, SessionRow
from fisherbeads.studies.definition import Study
from fisherbeads.studies.recruiting import OUTCOMES
from tests.support.lab import Lab
from tests.support.processes import wait_for

Row = dict[str, Any]
CODES = {outcome: f"CODE-{outcome.upper()}" for outcome in OUTCOMES}
STIMULI = [(0.8, 0.3), (0.1, 0.6), (0.4, 0.9), (0.7, 0.2), (0.3, 0.4), (0.6, 0.7)]


def fisher(trials: int = 2, **settings: Any) -> Row:
    stimuli = [{"prior": prior, "likelihood": share} for prior, share in STIMULI[:trials]]
    brief = {"fixation_ms": 50, "baskets_ms": 50, "practice": [], "questions": []}
    return {"task": "fisher", "trials": stimuli} | brief | settings


def beads(*sequences: str, **settings: Any) -> Row:
    listed = [{"beads": sequence} for sequence in sequences]
    return {"task": "beads", "sequences": listed, "questions": []} | settings


def draws(*sequences: str, **settings: Any) -> Row:
    return {"task": "draws", "sequences": list(sequences), "questions": []} | settings


def questionnaire(*items: Row, **settings: Any) -> Row:
    return {"task": "questionnaire", "items": list(items)} | settings


def checked(step: Row) -> Row:
    """The step with its own comprehension check."""
    return {name: value for name, value in step.items() if name != "questions"}


class Hosted:
    """An open Prolific study, which sends people back to its own server and not to Prolific."""

    def __init__(self, url: str, lab: Lab, *steps: Row, **settings: Any) -> None:
        self.slug = f"study-{secrets.token_hex(4)}"
        self.address = f"{url}/s/{self.slug}"
        self.dashboard = f"{url}/dashboard/studies/{self.slug}"
        self.exit = f"{url}/healthz?cc="
        self.link = self.link_for(secrets.token_hex(12))
        self.lab = lab
        recruiting = {"codes": CODES, "redirect": self.exit + "{code}"}
        usual = {
            "title": "Weighing the evidence",
            "contact": "lab@example.org",
            "consent": "You will look at **pictures**.",
            "fullscreen": False,
            "steps": list(steps),
            "recruiting": recruiting | settings.pop("recruiting", {}),
        }
        self._id = lab.add_study(self.slug, Study.model_validate(usual | settings)).id

    def link_for(self, person: str) -> str:
        return f"{self.address}?PROLIFIC_PID={person}&STUDY_ID={'5' * 24}&SESSION_ID={person[::-1]}"

    def sessions(self) -> list[SessionRow]:
        return self.lab.all(SessionRow, SessionRow.study_id == self._id)

    @property
    def session(self) -> SessionRow:
        (only,) = self.sessions()
        return only

    def rows(self, step: str, count: int | None = None) -> list[Row]:
        """The only session's stored trials, once there are at least `count` of them."""
        if count:
            wait_for(lambda: len(self.rows(step)) >= count, what=f"{count} trials of {step}")
        return self.lab.rows(self.session.code, step)

    def column(self, step: str, name: str, count: int | None = None) -> list[Any]:
        return [row[name] for row in self.rows(step, count)]

    def stored(self, table: type[Base]) -> list[Any]:
        """The only session's rows in a table."""
        return self.lab.all(table, table.session_id == self.session.id)
