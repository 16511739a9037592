"""Which of a study's sessions count, and how many there are."""

from sqlalchemy import Select, select

from fisherbeads.db.tables import SessionRow, StudyRow


def counted_kinds(study: StudyRow, everything: bool = False) -> tuple[str, ...]:
    """The kinds of session that results and downloads hold."""
    if everything:
        return ("real", "preview", "simulated")
    return ("real", "simulated") if study.demo else ("real",)


def counted_sessions(study: StudyRow, everything: bool = False) -> Select[SessionRow]:
    """The sessions that may be in a download. Those with `included` count in analyses too."""
    return select(SessionRow).where(
        SessionRow.study_id == study.id,
        SessionRow.kind.in_(counted_kinds(study, everything)),
        SessionRow.withheld.is_(None),
    )
