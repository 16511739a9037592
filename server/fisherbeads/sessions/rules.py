"""The names, keys and thresholds that hold for everyone, whichever version they were shown."""

from fisherbeads import catalog
from fisherbeads.db.engine import Db
from fisherbeads.db.tables import StudyRow
from fisherbeads.tasks.contract.step import Step


class Rules:
    def __init__(self, db: Db, study: StudyRow) -> None:
        self.version = study.version
        self.failed_checks = catalog.current(db, study).failed_checks
        # By key, each part in its last form.
        self.steps = catalog.known_steps(db, study)
        self._judged: dict[int, tuple[Step, Step]] = {}

    def judged(self, shown: Step) -> Step:
        """A step as it was shown, with today's rules."""
        # Versions share their unchanged steps. Holding the step keeps its id from being reused.
        if id(shown) not in self._judged:
            self._judged[id(shown)] = shown, shown.judged_as(list(self.steps.values()))
        return self._judged[id(shown)][1]

    def name(self, shown: Step) -> str:
        return self.steps[shown.key].name


def rules_of(db: Db, study_id: int) -> Rules:
    return Rules(db, db.get_one(StudyRow, study_id))
