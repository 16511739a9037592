"""The columns of a file of fisher trials."""

from fisherbeads.files.columns import WATCHED_COLUMNS, Column, Option, answer_column

_SCALE = Option("stimulus_scale", "Scale of priors and likelihoods", "Its ends, such as 0-100.")

COLUMNS = (
    Column("prior", "stimulus", "prior_column", "priors", scale=_SCALE),
    Column("likelihood", "stimulus", "likelihood_column", "likelihoods", scale=_SCALE),
    answer_column("confidence", "the left lake"),
    Column("interrupted", "mark"),
    Column("mistimed", "mark"),
    Column("steps", "number"),
    *WATCHED_COLUMNS,
)
