"""Group means of trial-level values, in which each person counts once."""

from typing import Literal

import pandas as pd

from fisherbeads.document.cohort import Group
from fisherbeads.document.records import Series


def mean_series(
    trials: pd.DataFrame, x: str, y: str, group: Group, kind: Literal["points", "joined", "line"]
) -> Series:
    """The mean of people's means at each x. Markers get its standard error across people."""
    theirs = trials[group.members[trials["person"].to_numpy()]]
    by_x = theirs.groupby([x, "person"])[y].mean().dropna().groupby(level=x)
    means, errors = by_x.mean(), by_x.sem()

    def limits(values: pd.Series) -> list[float | None]:
        return [] if kind == "line" else [None if pd.isna(v) else v for v in values]

    return Series(
        kind=kind,
        label=group.label,
        x=means.index.tolist(),
        y=means.tolist(),
        low=limits(means - errors),
        high=limits(means + errors),
        colour=group.colour,
    )
