"""Uploaded values know their upload, and are shared only once ticked. Imported studies say so."""

from collections import defaultdict
from datetime import UTC, datetime

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    shared = sa.Column("shared_variables", sa.JSON(), nullable=False, server_default="[]")
    op.add_column("studies", shared)
    op.add_column("studies", sa.Column("import_key", sa.Text()))
    _give_values_an_upload()
    _mark_imported_studies()


def _table(name: str) -> sa.Table:
    return sa.Table(name, sa.MetaData(), autoload_with=op.get_bind())


def _part_of(table: str, column: str, parent: str) -> sa.ForeignKeyConstraint:
    name = f"fk_{table}_{column}"
    return sa.ForeignKeyConstraint([column], [f"{parent}.id"], name=name, ondelete="CASCADE")


def _give_values_an_upload() -> None:
    connection, old, people = op.get_bind(), _table("variables"), _table("people")
    stored = sa.select(people.c.study_id, old).join_from(
        old, people, old.c.person_id == people.c.id
    )
    by_wave = defaultdict(list)
    for row in connection.execute(stored):
        by_wave[row.study_id, row.wave].append(row)
    op.drop_table("variables")
    uploads = op.create_table(
        "uploads",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("study_id", sa.Integer(), nullable=False),
        sa.Column("wave", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("demographics", sa.Boolean(), nullable=False),
        sa.Column("variables", sa.JSON(), nullable=False),
        sa.Column("saved_at", sa.DateTime()),
        _part_of("uploads", "study_id", "studies"),
        sa.PrimaryKeyConstraint("id", name="pk_uploads"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_uploads_study_id", "uploads", ["study_id"])
    variables = op.create_table(
        "variables",
        sa.Column("person_id", sa.Integer(), nullable=False),
        sa.Column("upload_id", sa.Integer(), nullable=False),
        sa.Column("wave", sa.Integer(), nullable=False),
        sa.Column("content", sa.JSON(), nullable=False),
        _part_of("variables", "person_id", "people"),
        _part_of("variables", "upload_id", "uploads"),
        sa.PrimaryKeyConstraint("person_id", "upload_id", name="pk_variables"),
    )
    op.create_index("ix_variables_upload_id", "variables", ["upload_id"])
    # Wave 0 comes first, so that a wave's own values still cover those for every wave.
    for (study_id, wave), rows in sorted(by_wave.items()):
        upload = uploads.insert().values(
            study_id=study_id,
            wave=wave,
            name="Earlier uploads",
            demographics=False,
            variables=list(dict.fromkeys(name for row in rows for name in row.content)),
            saved_at=datetime.now(UTC).replace(tzinfo=None),
        )
        upload_id = connection.scalar(upload.returning(uploads.c.id))
        connection.execute(
            variables.insert().values(upload_id=upload_id, wave=wave),
            [{"person_id": row.person_id, "content": row.content} for row in rows],
        )


def _mark_imported_studies() -> None:
    connection, versions, sessions = op.get_bind(), _table("study_versions"), _table("sessions")
    real = sa.select(sessions.c.study_id).where(sessions.c.kind == "real")
    imported = real.where(sessions.c.source == "import").except_(
        real.where(sessions.c.source != "import")
    )
    closed = sa.select(sa.column("id")).select_from(sa.table("studies"))
    closed = closed.where(sa.column("state") == "closed")
    theirs = versions.select().where(
        versions.c.study_id.in_(imported), versions.c.study_id.in_(closed)
    )
    for row in connection.execute(theirs).all():
        this = versions.c.study_id == row.study_id, versions.c.version == row.version
        marked = row.definition | {"imported": True}
        connection.execute(versions.update().where(*this).values(definition=marked))
