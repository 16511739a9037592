"""What a report is made from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from fisherbeads.tasks.contract.step import Step


@dataclass(frozen=True)
class StudyData:
    """A study's tables, as its CSV download has them. All waves are in; `session` joins them.

    people: one row per session, with `participant`, `session`, `wave`, `attempt`, `kind` (real,
        preview, simulated), `status` (`completed` if finished), `chosen` (1 for the one attempt
        that counts for its person and wave), `included` (0 or 1) and `exclusion` (a short reason).
        The measures follow, then the uploaded variables.
    measures: by step name and measure, its column in `people`.
    trials: by task, `session` and the columns of `Step.codebook`. Booleans are 0 and 1.
    fits: `session`, `task`, `model`, a column per parameter, `objective`, `bic`, `log_evidence`
        and `status`.
    labels: the meaning of each column of `people`.
    withdrawn: by wave, how many people withdrew. They have no rows.
    met: by `session`, the steps with the settings that it met; none for imported trials. Left
        out, everyone met `steps`.
    """

    title: str
    steps: Sequence[Step]
    people: pd.DataFrame
    measures: Mapping[str, Mapping[str, str]]
    trials: Mapping[str, pd.DataFrame]
    fits: pd.DataFrame
    labels: Mapping[str, str]
    withdrawn: Mapping[int, int]
    met: Mapping[str, Sequence[Step]] | None = None
