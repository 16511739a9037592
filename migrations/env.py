"""Alembic runs this with the connection that `fisherbeads.db.migrate` opened."""

from alembic import context

from fisherbeads.db.tables import Base

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Base.metadata,
    transactional_ddl=True,
)
with context.begin_transaction():
    context.run_migrations()
