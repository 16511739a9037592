"""A fit belongs to a step, so that a study can hold a task twice."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    for table, key in (("fits", ["step", "model"]), ("pooled", ["step"])):
        op.add_column(table, sa.Column("step", sa.Text()))
        _name_steps(table)
        with op.batch_alter_table(table) as changed:
            changed.alter_column("step", nullable=False)
            changed.drop_constraint(f"pk_{table}", type_="primary")
            changed.create_primary_key(f"pk_{table}", ["session_id", *key])


def _name_steps(table: str) -> None:
    """A version held each task once at most, so the task tells the step."""
    connection = op.get_bind()
    versions = sa.table(
        "study_versions", *map(sa.column, ("study_id", "version")), sa.column("definition", sa.JSON)
    )
    named = sa.text(
        f"UPDATE {table} SET step = :name WHERE task = :task AND session_id IN "
        "(SELECT id FROM sessions WHERE study_id = :study_id AND version = :version)"
    )
    for study_id, version, definition in connection.execute(sa.select(versions)).all():
        for step in definition["steps"]:
            where = {"study_id": study_id, "version": version, "task": step["task"]}
            connection.execute(named, where | {"name": step["name"]})
