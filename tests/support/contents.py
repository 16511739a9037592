from sqlalchemy import select

from fisherbeads.db.tables import Base


def everything(lab, but=()):
    """All rows of all tables."""
    with lab.database.read() as db:
        return {
            table.name: db.execute(select(table).order_by(*table.primary_key)).all()
            for table in Base.metadata.sorted_tables
            if table.name not in but
        }
