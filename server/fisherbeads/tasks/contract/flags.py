"""The quality rules that the timed tasks share."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from fisherbeads.tasks.contract.assessment import Flag, Level
from fisherbeads.tasks.contract.thresholds import RatingThresholds, Thresholds
from fisherbeads.tasks.contract.trials import Trials, Values, marked

# Fewer answers than this say nothing about their pattern.
FEWEST_FOR_PATTERNS = 8
# An answer this near to 0 or 1 is at the end of the scale.
END_WIDTH = 0.02


def over(flag: str, level: Level, value: float, limit: float, detail: str) -> Iterator[Flag]:
    """The flag, if the value is over the limit. `detail` can show {value} and {limit}."""
    if value > limit:
        yield _raised(flag, level, value, limit, detail)


def under(flag: str, level: Level, value: float, limit: float, detail: str) -> Iterator[Flag]:
    if value < limit:
        yield _raised(flag, level, value, limit, detail)


def _raised(flag: str, level: Level, value: float, limit: float, detail: str) -> Flag:
    return Flag(flag, level, float(value), limit, detail.format(value=value, limit=limit))


def share(chosen: NDArray[np.bool_]) -> float:
    return np.count_nonzero(chosen) / max(len(chosen), 1)


def correlation(first: Values, second: Values) -> float:
    """Pearson's r, or NaN if either does not vary. No comparison with NaN raises a flag."""
    return cosine(first - first.sum() / len(first), second - second.sum() / len(second))


def cosine(first: Values, second: Values) -> float:
    """The correlation around zero."""
    spread = float(first @ first) * float(second @ second)
    return float(first @ second) / spread**0.5 if spread > 1e-20 else np.nan


def amount_flags(limits: Thresholds, usable: NDArray[np.bool_]) -> Iterator[Flag]:
    detail = "Only {value:.0%} of the trials can be used; {limit:.0%} are needed."
    return under("too_little_data", "exclude", share(usable), limits.min_usable_share, detail)


def timing_flags(limits: Thresholds, trials: Trials) -> Iterator[Flag]:
    times = trials.get("rt_ms", np.empty(0))
    if len(times := times[~np.isnan(times)]):
        detail = f"{{value:.0%}} of the answers took under {limits.fast_ms:g} ms."
        fast = share(times < limits.fast_ms)
        yield from over("very_fast", "exclude", fast, limits.max_fast_share, detail)
        detail = "The median answer took {value:,.0f} ms, which is over {limit:,.0f} ms."
        median = float(np.median(times))
        yield from over("very_slow", "review", median, limits.slow_median_ms, detail)
    detail = "The tab was hidden or lost focus in {value:.0%} of the trials."
    away = share(marked(trials, "hidden", "focus_lost"))
    yield from over("away", "review", away, limits.max_disturbed_share, detail)
    detail = "A timed stage was off by more than a frame in {value:.0%} of the trials."
    mistimed = share(marked(trials, "mistimed"))
    yield from over("mistimed", "review", mistimed, limits.max_disturbed_share, detail)


def pattern_flags(
    limits: RatingThresholds,
    level: Level,
    answers: Values,
    evidence: Values,
    agreement: float,
    least: float,
) -> Iterator[Flag]:
    """Flags for answers that ignore the evidence.

    `evidence` is above zero where it favours the scale's upper end. `agreement` is the answers'
    correlation with it, and should reach `least`.
    """
    detail = "The answers hardly vary: their standard deviation is {value:.1%} of the scale."
    if constant := list(under("constant", level, answers.std(), limits.min_answer_sd, detail)):
        yield from constant
        return
    detail = "The answers go against the evidence (r = {value:.2f}), as on a reversed scale."
    backwards = list(under("reversed", level, agreement, -least, detail))
    detail = "The answers hardly follow the evidence (r = {value:z.2f}, under {limit:.2f})."
    yield from backwards or under("unrelated", level, agreement, least, detail)
    # A short run of one-sided evidence can rightly keep all answers on one side.
    if min(share(evidence > 0), share(evidence < 0)) > 0.25:
        detail = "{value:.0%} of the answers are on one side, though the evidence favours both."
        lopsided = max(share(answers > 0.5), share(answers < 0.5))
        yield from over("one_side", level, lopsided, limits.max_one_side_share, detail)
    detail = "{value:.0%} of the answers are at the ends of the scale."
    ends = share(np.abs(answers - 0.5) >= 0.5 - END_WIDTH)
    yield from over("only_ends", "review", ends, limits.max_ends_share, detail)
