"""A visit's trials as the rows that a study stores."""

from collections.abc import Sequence

import pandas as pd

from fisherbeads.files.columns import Column
from fisherbeads.tasks.contract.step import Row
from fisherbeads.tasks.contract.trials import Trials


def rows_of(trials: Trials, columns: Sequence[Column]) -> list[Row]:
    table = pd.DataFrame(trials)
    for column in columns:
        if column.name in table and column.kind == "mark":
            table[column.name] = table[column.name] == 1
        elif column.name in table and column.levels and column.option == "answer_column":
            table[column.name] = table[column.name].map(
                {one.code: one.name for one in column.levels}
            )
        elif column.name in table and column.is_whole:
            table[column.name] = table[column.name].astype(int)
    rows: list[Row] = table.astype(object).where(table.notna(), None).to_dict("records")
    return rows
