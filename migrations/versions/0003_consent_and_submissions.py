"""Consent belongs to a person, and pay to a submission."""

import hashlib
from collections import defaultdict
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    _add_columns()
    _split_identities()
    _withhold()
    _forget_those_who_never_consented()


def _add_columns() -> None:
    op.add_column("people", sa.Column("erased_at", sa.DateTime()))
    op.alter_column("sessions", "returned", new_column_name="replaced")
    for name in ("condition", "submission", "recruiter_study_id", "withheld", "withdrawn_from"):
        op.add_column("sessions", sa.Column(name, sa.Text()))
    for table, name in (("sessions", "bonus"), ("sessions", "failures"), ("tabs", "version")):
        op.add_column(table, sa.Column(name, sa.Integer(), nullable=False, server_default="0"))
    agreed = sa.Column("use_agreed", sa.Boolean(), nullable=False, server_default=sa.false())
    op.add_column("sessions", agreed)
    op.add_column("sessions", sa.Column("retry_at", sa.DateTime()))
    op.add_column("tabs", sa.Column("submission", sa.Text()))
    op.add_column("tabs", sa.Column("withdrew_through", sa.Integer()))
    op.create_index("ix_sessions_retry_at", "sessions", ["retry_at"])
    op.create_index("ix_sessions_study_id_version", "sessions", ["study_id", "version"])
    op.execute("UPDATE tabs SET version = (SELECT version FROM sessions WHERE id = session_id)")


def _table(name: str) -> sa.Table:
    return sa.Table(name, sa.MetaData(), autoload_with=op.get_bind())


def _study_id(table: str) -> tuple[Any, Any]:
    return sa.Column("study_id", sa.Integer(), nullable=False), sa.ForeignKeyConstraint(
        ["study_id"], ["studies.id"], name=f"fk_{table}_study_id", ondelete="CASCADE"
    )


def _split_identities() -> None:
    """A row for each person and wave becomes a row for each id, and one for each submission."""
    connection = op.get_bind()
    old = connection.execute(sa.select(_table("identities"))).all()
    salts = dict(connection.execute(sa.text("SELECT id, salt FROM studies")).all())
    people = connection.execute(sa.text("SELECT id, study_id, lookup FROM people"))
    person_ids = {(person.study_id, person.lookup): person.id for person in people}
    op.drop_table("identities")
    identities = op.create_table(
        "identities",
        *_study_id("identities"),
        sa.Column("lookup", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("study_id", "lookup", name="pk_identities"),
    )
    submissions = op.create_table(
        "submissions",
        *_study_id("submissions"),
        sa.Column("person_lookup", sa.Text(), nullable=False),
        sa.Column("lookup", sa.Text(), nullable=False),
        sa.Column("wave", sa.Integer(), nullable=False),
        sa.Column("recruiter_study_id", sa.Text()),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("entered_code", sa.Text()),
        sa.Column("revoked", sa.Text()),
        sa.Column("listed_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("study_id", "person_lookup", "lookup", name="pk_submissions"),
    )
    ids: dict[tuple[int, str], str] = {}

    def hashed(study_id: int, submission_id: str) -> str:
        text = f"{salts[study_id]}/{submission_id.strip().casefold()}"
        lookup = hashlib.sha256(text.encode(errors="replace")).hexdigest()
        ids[study_id, lookup] = submission_id
        return lookup

    listed, sessions = {}, _table("sessions")
    for row in sorted(old, key=lambda row: row.wave):
        ids.setdefault((row.study_id, row.lookup), row.participant_id)
        done_under = row.arrived_with or row.submission_id
        theirs = sessions.c.person_id == person_ids.get((row.study_id, row.lookup))
        attempts = sessions.update().where(theirs, sessions.c.wave == row.wave)
        connection.execute(attempts.values(recruiter_study_id=row.recruiter_study_id))
        # 1.0.0 kept only the submission that the latest attempt began with.
        latest = sa.select(sa.func.max(sessions.c.id)).where(theirs, sessions.c.wave == row.wave)
        connection.execute(
            attempts.where(sessions.c.id == connection.scalar(latest)).values(
                submission=done_under and hashed(row.study_id, done_under)
            )
        )
        # 1.0.0 kept a revocation even when the listing that told of it was forgotten.
        if row.status or row.consent_revoked:
            lookup = hashed(row.study_id, row.submission_id or done_under or "")
            reach = "submission" if row.status == "RETURNED" else "person"
            listed.setdefault(
                (row.study_id, row.lookup, lookup),
                {
                    "study_id": row.study_id,
                    "person_lookup": row.lookup,
                    "lookup": lookup,
                    "wave": row.wave,
                    "recruiter_study_id": row.recruiter_study_id,
                    "status": row.status or "UNKNOWN",
                    "entered_code": row.entered_code,
                    "revoked": reach if row.consent_revoked else None,
                    "listed_at": row.synced_at or datetime.now(UTC).replace(tzinfo=None),
                },
            )
    named = [{"study_id": s, "lookup": lookup, "value": v} for (s, lookup), v in ids.items() if v]
    op.bulk_insert(identities, named)
    op.bulk_insert(submissions, list(listed.values()))


def _withhold() -> None:
    """Keep the promises that 1.0.0 made. Nothing is erased: researchers confirm that."""
    connection, sessions, people = op.get_bind(), _table("sessions"), _table("people")
    by_person, listed = defaultdict(list), defaultdict(list)
    everyone = sa.select(sessions, people.c.lookup).join(
        people, people.c.id == sessions.c.person_id
    )
    for row in connection.execute(everyone):
        by_person[row.study_id, row.lookup].append(row)
    for row in connection.execute(sa.select(_table("submissions"))):
        listed[row.study_id, row.person_lookup].append(row)
    titles = {
        "withdrawn": "Withdrew",
        "revoked": "Revoked consent",
        "returned": "Returned the submission",
    }
    changed = set()
    for person, theirs in by_person.items():
        last_withdrawal = max((row.id for row in theirs if row.status == "withdrawn"), default=0)
        for row in theirs:
            in_wave = (s for s in listed[person] if s.wave == row.wave and not row.submission)
            own = next(
                (s for s in listed[person] if s.lookup == row.submission), next(in_wave, None)
            )
            if row.status == "withdrawn" or (row.id < last_withdrawal and row.consented_at):
                before = "started" if row.status == "withdrawn" else row.status
                values = {"withheld": "withdrawn", "status": "withdrawn", "withdrawn_from": before}
            elif any(submission.revoked == "person" for submission in listed[person]):
                values = {"withheld": "revoked"}
            elif own and own.status == "RETURNED" and row.consented_at:
                values = {"withheld": "revoked" if own.revoked else "returned"}
            else:
                continue
            if row.status != "withdrawn":
                changed.add(row.study_id)
            out = {"included": False, "chosen": False, "exclusion": titles[values["withheld"]]}
            connection.execute(
                sessions.update().where(sessions.c.id == row.id).values(values | out)
            )
    # Stored reports count these people. They are made again when they are opened.
    jobs = _table("jobs")
    outdated = jobs.c.kind == "report", jobs.c.study_id.in_(changed)
    for table in (_table("figures"), _table("reports")):
        op.execute(table.delete().where(table.c.job_id.in_(sa.select(jobs.c.id).where(*outdated))))
    op.execute(jobs.delete().where(*outdated))


def _forget_those_who_never_consented() -> None:
    """Their ids, devices and uploaded values. Invitees and new arrivals keep theirs."""
    sessions, people, identities = _table("sessions"), _table("people"), _table("identities")
    tabs, variables, submissions = _table("tabs"), _table("variables"), _table("submissions")
    left = sessions.c.consented_at.is_(None) & (sessions.c.status != "arrived")
    emptied = tabs.c.session_id.in_(sa.select(sessions.c.id).where(left))
    op.get_bind().execute(tabs.update().where(emptied).values(device={}))
    gone = sa.select(people.c.id).where(
        people.c.link_key.is_(None),
        people.c.id.in_(sa.select(sessions.c.person_id).where(left)),
        people.c.id.not_in(sa.select(sessions.c.person_id).where(~left)),
    )
    op.execute(variables.delete().where(variables.c.person_id.in_(gone)))
    awaited = sa.select(submissions.c.person_lookup).where(
        submissions.c.status == "AWAITING REVIEW"
    )
    gone = gone.where(people.c.lookup.not_in(awaited))
    for lookups in (
        gone.with_only_columns(people.c.lookup),
        sa.select(sessions.c.submission).where(sessions.c.person_id.in_(gone)),
    ):
        op.execute(identities.delete().where(identities.c.lookup.in_(lookups)))
