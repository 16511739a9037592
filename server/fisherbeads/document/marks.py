"""How each kind of series is drawn, in one colour-blind-safe style."""

from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cbook import boxplot_stats
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.typing import LineStyleType

from fisherbeads.document.records import Panel, Series

# Okabe and Ito's palette. Marker shapes repeat the distinction for print in grey.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#56B4E9", "#E69F00", "#000000", "#B8A900")
MARKERS = "os^DPvX<"
GREY, INK = "#7A7A7A", "#222222"
# Beyond this, a series' dots become an image within the figure, which keeps files small.
MOST_VECTOR_DOTS = 400


def draw(axes: Axes, panel: Panel) -> None:
    bars = [series for series in panel.series if series.kind == "bars"]
    for place, series in enumerate(bars):
        _bars(axes, series, place, len(bars))
    forests = [series for series in panel.series if series.kind == "forest"]
    for place, series in enumerate(forests):
        shift = (place - (len(forests) - 1) / 2) * 0.72 / max(len(forests), 2.4)
        _forest(axes, series, shift, panel.x.limits)
    for series in panel.series:
        if series.kind == "heatmap":
            _heatmap(axes, series, panel)
        elif series.kind == "distribution":
            _distribution(axes, series)
        elif series.kind == "scatter":
            _dots(axes, series, series.x, series.y)
        elif series.kind not in ("bars", "forest"):
            _curve(axes, series)


def legend_key(alike: Sequence[Series]) -> Artist:
    """One key for all the series that share a label."""
    kinds = {series.kind for series in alike}
    colour = _colour(alike[0]) if len({series.colour for series in alike}) == 1 else GREY
    if "bars" in kinds:
        return Patch(color=colour)
    line: LineStyleType = (
        "--" if "dashed" in kinds else "-" if kinds & {"line", "joined"} else "none"
    )
    marker = _marker(alike[0]) if kinds - {"line", "dashed"} else "none"
    return Line2D([], [], color=colour, linestyle=line, marker=marker)


def _colour(series: Series) -> str:
    return GREY if series.colour is None else COLOURS[series.colour % len(COLOURS)]


def _marker(series: Series) -> str:
    return MARKERS[(series.colour or 0) % len(MARKERS)]


def _limits(series: Series) -> tuple[np.ndarray, np.ndarray]:
    return np.array(series.low, dtype=float), np.array(series.high, dtype=float)


def _error_bars(axes: Axes, series: Series, x: Sequence[float], colour: str) -> None:
    if series.low:
        # One line with gaps draws much faster than `errorbar`.
        ends = np.column_stack([*_limits(series), np.full(len(x), np.nan)])
        axes.plot(np.repeat(x, 3), ends.ravel(), color=colour, linewidth=0.8)


def _dots(axes: Axes, series: Series, x: Sequence[float], y: Sequence[float]) -> None:
    crowded = len(x) > MOST_VECTOR_DOTS
    axes.plot(
        *(x, y, _marker(series)),
        color=_colour(series),
        markersize=1.8 if crowded else 2.8,
        markeredgewidth=0,
        alpha=0.35 if crowded else 0.55,
        rasterized=crowded,
        zorder=1.8,
    )


def _curve(axes: Axes, series: Series) -> None:
    colour, markers = _colour(series), series.kind in ("points", "joined")
    axes.plot(
        *(series.x, series.y),
        color=colour,
        linestyle={"points": "none", "dashed": "--"}.get(series.kind, "-"),
        linewidth=0.9 if series.kind == "dashed" else 1.2,
        marker=_marker(series) if markers else "none",
    )
    if markers:
        _error_bars(axes, series, series.x, colour)
    elif series.low:
        axes.fill_between(series.x, *_limits(series), color=colour, alpha=0.18, linewidth=0)


def _bars(axes: Axes, series: Series, place: int, count: int) -> None:
    width = 0.8 / count
    x = [at - 0.4 + width * (place + 0.5) for at in series.x]
    axes.bar(x, series.y, width * 0.92, color=_colour(series))
    _error_bars(axes, series, x, INK)


def _forest(axes: Axes, series: Series, shift: float, limits: tuple[float, float] | None) -> None:
    """An interval that runs past the axis ends in an arrow."""
    colour, (low, high) = _colour(series), _limits(series)
    x, y = np.array(series.x), np.array(series.y) + shift
    left, right = np.multiply(limits or (-np.inf, np.inf), 0.97)
    axes.hlines(y, low.clip(left, right - 0.1), high.clip(left + 0.1, right), colour, lw=1.2)
    for beyond, edge, arrow in ((low < left, left, "<"), (high > right, right, ">")):
        axes.plot([edge] * beyond.sum(), y[beyond], arrow, color=colour, markersize=3)
    clear, inside = (low > 0) | (high < 0), (left < x) & (x < right)
    for shown, face in ((inside & clear, colour), (inside & ~clear, "white")):
        axes.plot(x[shown], y[shown], _marker(series), color=colour, mfc=face, markersize=4.2)
    for value, at in zip(x[~inside], y[~inside], strict=True):
        text, side = f"{value:.1f}".replace("-", "−"), "right" if value > 0 else "left"
        box = {"facecolor": "white", "linewidth": 0, "pad": 0.5}
        place = 0.94 * np.clip(value, left, right)
        axes.text(place, at, text, color=colour, ha=side, va="center", size=6.5, bbox=box)
    axes.spines["left"].set_visible(False)
    axes.tick_params(axis="y", length=0)


def _distribution(axes: Axes, series: Series) -> None:
    places, values = np.array(series.x), np.array(series.y)
    # The golden ratio spreads the dots evenly, and the same way every time.
    jitter = (np.arange(len(values)) * 0.618034 + 0.5) % 1 - 0.5
    _dots(axes, series, (places + 0.46 * jitter).tolist(), series.y)
    for at in np.unique(places):
        (box,) = boxplot_stats(values[places == at])
        left, right, gap = at - 0.3, at + 0.3, (np.nan, np.nan)
        low, high = box["q1"], box["q3"]
        outline = [(left, low), (right, low), (right, high), (left, high), (left, low), gap]
        whiskers = [(at, box["whislo"]), (at, low), gap, (at, high), (at, box["whishi"])]
        axes.plot(*zip(*outline, *whiskers, strict=True), color=INK, linewidth=0.7)
        axes.plot([left, right], [box["med"]] * 2, color=INK, linewidth=1.5, solid_capstyle="butt")


def _heatmap(axes: Axes, series: Series, panel: Panel) -> None:
    """Cells show their numbers, so no colour bar is needed."""
    low, high = panel.value_range
    # Light enough at both ends for dark numbers.
    shades = ["#4C9FD4", "#F6F6F6", "#EE8C42"] if low < 0 else ["#F6F6F6", "#4C9FD4"]
    grid = np.full((int(max(series.y, default=0)) + 1, int(max(series.x, default=0)) + 1), np.nan)
    whole = all(value.is_integer() for value in series.value) and high > 1
    for x, y, value in zip(series.x, series.y, series.value, strict=True):
        grid[int(y), int(x)] = value
        text = format(value, ",.0f" if whole else "z.2f").replace("-", "−")
        axes.text(x, y, text, ha="center", va="center", in_layout=False)
    axes.pcolormesh(
        *(np.arange(size + 1) - 0.5 for size in reversed(grid.shape)),
        grid,
        cmap=LinearSegmentedColormap.from_list("", shades),
        vmin=low,
        vmax=high,
        edgecolors="white",
        linewidth=1,
    )
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
