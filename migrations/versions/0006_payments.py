"""The ledger of approvals, bonuses and drafts."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    for name in ("completed_at", "return_asked_at"):
        op.add_column("submissions", sa.Column(name, sa.DateTime()))
    _ledger(
        "approvals",
        ["person_lookup", "wave"],
        sa.Column("person_lookup", sa.Text(), nullable=False),
        sa.Column("submission", sa.Text()),
        sa.Column("by_hand", sa.Boolean(), nullable=False),
    )
    _ledger(
        "bonuses",
        ["person_lookup", "wave"],
        sa.Column("person_lookup", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("amount", sa.Integer(), nullable=False),
        sa.Column("batch", sa.Text()),
        sa.Column("batch_amount", sa.Integer()),
        sa.Column("who", sa.Text(), nullable=False),
    )
    _ledger(
        "prolific_drafts",
        ["wave"],
        sa.Column("project_id", sa.Text(), nullable=False),
        sa.Column("prolific_id", sa.Text()),
    )


def _ledger(table: str, key: list[str], *columns: Any) -> None:
    op.create_table(
        table,
        sa.Column("study_id", sa.Integer(), nullable=False),
        sa.Column("wave", sa.Integer(), nullable=False),
        *columns,
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("study_id", *key, name=f"pk_{table}"),
        sa.ForeignKeyConstraint(
            ["study_id"], ["studies.id"], name=f"fk_{table}_study_id", ondelete="CASCADE"
        ),
    )
