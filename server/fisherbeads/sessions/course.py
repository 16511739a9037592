"""A session's plan beside its answers, and what follows from them."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from sqlalchemy import select

from fisherbeads import catalog
from fisherbeads.db.engine import Db
from fisherbeads.db.tables import PlanRow, SessionRow, TrialRow
from fisherbeads.sessions.rules import Rules
from fisherbeads.studies.definition import Plan, Study
from fisherbeads.studies.recruiting import Outcome
from fisherbeads.tasks.comprehension.step import ComprehensionStep
from fisherbeads.tasks.contract.step import Row, Step

_COURSES_AT_ONCE = 20


@dataclass(frozen=True)
class Part:
    """A step or a comprehension check, as far as one person has come."""

    step: Step
    plan: list[Row]
    answers: dict[int, Row]

    def pending(self) -> list[int]:
        return self.step.pending(self.plan, self.answers)

    def rows(self) -> Iterator[Row]:
        return self.step.rows(self.plan, self.answers)


@dataclass(frozen=True)
class Course:
    study: Study  # as the person was shown it
    parts: dict[str, Part]

    def outcome(self) -> Outcome | None:
        """How the stored answers end the session. Nothing else gives `completed`."""
        for name, part in self.parts.items():
            if (early := part.step.early_outcome(part.answers)) and name not in self._late_checks():
                return early
        return None if any(part.pending() for part in self.parts.values()) else "completed"

    def _late_checks(self) -> list[str]:
        """Nobody is sent away unpaid after a whole task, so only the first check can end it all."""
        return [
            name for name, part in self.parts.items() if isinstance(part.step, ComprehensionStep)
        ][1:]

    def failed_late_checks(self, rules: Rules) -> list[Step]:
        late = (self.parts[name] for name in self._late_checks())
        return [part.step for part in late if rules.judged(part.step).early_outcome(part.answers)]

    def failed_attention_items(self, rules: Rules) -> list[str]:
        return [
            item
            for part in self.parts.values()
            for item in rules.judged(part.step).failed_attention_items(part.answers)
        ]

    def finished_parts(self) -> list[Part]:
        return [part for part in self.parts.values() if not part.pending()]

    def bonus(self, seed: int) -> int:
        return sum(part.step.bonus(part.plan, part.answers, seed) for part in self.parts.values())


def course_of(db: Db, session: SessionRow) -> Course:
    return courses_of(db, [session])[0]


def courses_of(
    db: Db, sessions: Sequence[SessionRow], only: Collection[str] | None = None
) -> list[Course]:
    """With `only`, each course holds just the parts of those names."""
    ids = [session.id for session in sessions]
    db.flush()
    connection = db.connection()
    plans = _plans(db, ids, only)
    answers: dict[tuple[int, str], dict[int, Row]] = defaultdict(dict)
    trials = select(TrialRow.session_id, TrialRow.step, TrialRow.index, TrialRow.answer)
    if only is not None:
        trials = trials.where(TrialRow.step.in_(only))
    for session_id, step, index, answer in connection.execute(
        trials.where(TrialRow.session_id.in_(ids))
    ).all():
        answers[session_id, step][index] = answer
    courses = []
    for session in sessions:
        study = catalog.begun_with(db, session)
        plan = plans.get(session.id, {})
        parts = {
            name: Part(study.parts[name], plan[name], answers[session.id, name])
            for name in study.parts_in(session.step_order.split())
            if name in plan
        }
        courses.append(Course(study, parts))
    return courses


def each_course(
    db: Db, sessions: Sequence[SessionRow], only: Collection[str] | None = None
) -> Iterator[tuple[SessionRow, Course]]:
    """Any number of courses, with few in memory at a time."""
    for start in range(0, len(sessions), _COURSES_AT_ONCE):
        batch = sessions[start : start + _COURSES_AT_ONCE]
        yield from zip(batch, courses_of(db, batch, only), strict=True)


def _plans(db: Db, ids: Sequence[int], only: Collection[str] | None) -> dict[int, Plan]:
    theirs = select(PlanRow.session_id).where(PlanRow.session_id.in_(ids))
    if only is None:
        return dict(db.connection().execute(theirs.add_columns(PlanRow.plan)).all())
    # The database picks the parts out far more quickly than Python decodes the rest.
    names = list(only)
    found = db.connection().execute(theirs.add_columns(*(PlanRow.plan[name] for name in names)))
    return {
        session_id: {
            name: plan for name, plan in zip(names, plans, strict=True) if plan is not None
        }
        for session_id, *plans in found
    }
