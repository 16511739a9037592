"""Reading a report as its reader would."""

import pandas as pd

from fisherbeads.document.records import Sentence


def frame(report, id):
    table = report.table(id)
    return pd.DataFrame(table.rows, columns=[column.label for column in table.columns])


def prose(report, view=0):
    """All sentences and table notes of one view."""

    def texts(section):
        for item in section.items:
            yield from (
                [f"{item.lead} {item.text}"]
                if isinstance(item, Sentence)
                else getattr(item, "notes", [])
            )
        for subsection in section.subsections:
            yield from texts(subsection)

    return "\n".join(text for section in report.views[view].sections for text in texts(section))
