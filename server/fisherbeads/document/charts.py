"""A person's stored charts as one figure."""

from collections.abc import Sequence
from typing import Any

from fisherbeads.document.records import Axis, Panel, Plot, Series


def person_plot(stored: Sequence[dict[str, Any]]) -> Plot:
    panels = [_of_release_1(one) if "x_ticks" in one else Panel(**one) for one in stored]
    return Plot(id="charts", title="Answers and fits", caption="", panels=panels)


def _of_release_1(chart: dict[str, Any]) -> Panel:
    """Release 1.0.0 stored (x, y) pairs, and numbered a sequence's beads from 1."""
    places = [at for at, _ in chart["x_ticks"]]
    beads = places == list(range(1, len(places) + 1))
    names = [name for _, name in chart["x_ticks"]]
    series = [
        Series(
            kind=kind,
            label=one["label"],
            x=[x - beads for x, _ in pairs],
            y=[y for _, y in pairs],
            colour=colour,
        )
        for colour, one in enumerate(chart["series"])
        for kind, pairs in (("scatter", one["points"]), ("line", one["line"]))
        if pairs
    ]
    return Panel(
        title=chart["title"],
        x=Axis(label=chart["x_label"], categories=names if beads else [], ticks=places),
        y=Axis(label=chart["y_label"], limits=(-0.04, 1.04), reference=0.5),
        series=series,
    )
