"""A fit names the exact model that it was made with."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "models",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("task", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("description", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_models"),
        sa.UniqueConstraint("task", "name", "fingerprint", name="uq_models_task_name_fingerprint"),
    )
    with op.batch_alter_table("fits") as fits:
        fits.add_column(sa.Column("model_id", sa.Integer()))
        fits.create_foreign_key("fk_fits_model_id", "models", ["model_id"], ["id"])
