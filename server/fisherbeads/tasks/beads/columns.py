"""The columns of a file of beads trials."""

from fisherbeads.files.columns import WATCHED_COLUMNS, Column, Level, Option, answer_column

BLUE = Option("blue", "Label of a blue bead", "If not 1 or blue.")
RED = Option("red", "Label of a red bead", "If not 0 or red. One of the two labels is enough.")
_MAJORITY = Option("majority", "Jar ratio", "Beads of a jar's main colour, out of 100, such as 80.")

BEAD = Column(
    "bead",
    "category",
    "bead_column",
    "beads",
    levels=(
        Level("blue", 1, BLUE, ("1", "b", "true", "yes")),
        Level("red", 0, RED, ("0", "r", "false", "no")),
    ),
)
SEQUENCE = Column("sequence", "sequence", "sequence_column", "sequences")
MAJORITY = Column("majority", "number", constant=_MAJORITY, limits=(51, 99))

COLUMNS = (
    BEAD,
    answer_column("rating", "the blue jar"),
    SEQUENCE,
    Column("jar_change", "mark"),
    MAJORITY,
    Column("steps", "number"),
    *WATCHED_COLUMNS,
)
