"""The columns of a file of draws to decision, which has a row for each bead that was seen."""

from fisherbeads.files.columns import WATCHED_COLUMNS, Column, Level, Option
from fisherbeads.tasks.beads.columns import BEAD, BLUE, MAJORITY, RED, SEQUENCE

_BLUE_JAR = Option("choose_blue", "Label of choosing the blue jar", "If not as the blue bead.")
_RED_JAR = Option("choose_red", "Label of choosing the red jar", "If not as the red bead.")
_MAX_DRAWS = Option("max_draws", "Most beads in a sequence", "The last one forces a choice.")

CHOICE = Column(
    "choice",
    "category",
    "answer_column",
    "choices",
    levels=(
        Level("draw", 2, Option("draw", "Label of drawing another bead", "If not draw.")),
        Level("blue", 1, _BLUE_JAR, borrows=BLUE),
        Level("red", 0, _RED_JAR, borrows=RED),
    ),
)

COLUMNS = (
    BEAD,
    CHOICE,
    SEQUENCE,
    MAJORITY,
    Column("max_draws", "count", constant=_MAX_DRAWS, limits=(1, 500)),
    *WATCHED_COLUMNS,
)
