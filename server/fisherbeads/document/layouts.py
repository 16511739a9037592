"""How each test's result is laid out as a row of a table."""

from collections.abc import Sequence

from fisherbeads.document.records import Cell, Column, Style, Table
from fisherbeads.stats.correlations import Kendall, Spearman
from fisherbeads.stats.differences import Anova, FisherExact, Pair, Tukey, Welch
from fisherbeads.stats.mixed import FixedEffect
from fisherbeads.stats.normality import ShapiroWilk
from fisherbeads.stats.ranks import Dunn, KruskalWallis, MannWhitney
from fisherbeads.stats.regression import AncovaEffect, Coefficient, FTest
from fisherbeads.stats.testable import Estimate

Result = (
    Welch
    | Anova
    | Tukey
    | FisherExact
    | MannWhitney
    | KruskalWallis
    | Dunn
    | Kendall
    | Spearman
    | ShapiroWilk
    | FTest
    | AncovaEffect
    | Coefficient
    | FixedEffect
)
# A cell, after its column's heading and style.
Entry = tuple[str, Style, Cell]


def table(id: str, title: str, rows: Sequence[Sequence[Entry]], notes: Sequence[str] = ()) -> Table:
    """A table from rows that have the same columns."""
    return Table(
        id=id,
        title=title,
        columns=[Column(label=label, style=style) for label, style, _ in rows[0]],
        rows=[[cell for _, _, cell in row] for row in rows],
        notes=list(notes),
    )


def interval(label: str, estimate: Estimate, style: Style = "effect") -> list[Entry]:
    value, low, high = estimate
    return [(label, style, value), (f"{label} low", style, low), (f"{label} high", style, high)]


def entries(result: Result) -> list[Entry]:
    """All of a result but its p, which `Family` puts last."""
    match result:
        case Welch():
            return [
                *_sizes(result.pair),
                ("Difference", "number", result.difference),
                ("t", "number", result.t),
                ("df", "number", result.df),
                ("Cohen’s d", "number", result.cohens_d),
            ]
        case Anova():
            return [*_f(result), ("η²", "effect", result.eta_squared)]
        case Tukey():
            return [
                *_named(result.pair),
                ("Difference", "number", result.difference),
                ("Cohen’s d", "number", result.cohens_d),
                ("p (Tukey)", "p", result.p_tukey),
            ]
        case FisherExact():
            return [("n", "count", result.n), ("Cramér’s V", "effect", result.cramers_v)]
        case MannWhitney():
            return [
                *_sizes(result.pair),
                ("U", "exact", result.u),
                ("Z", "number", result.z),
                *interval("r", result.r),
                *interval("CLES", result.cles),
                ("BF₀₁", "factor", result.bf01),
            ]
        case KruskalWallis():
            return [
                ("n", "count", result.n),
                ("H", "number", result.h),
                ("df", "count", result.df),
                *interval("η²", result.eta_squared),
            ]
        case Dunn():
            return [
                *_named(result.pair),
                ("Z", "number", result.z),
                ("r", "effect", result.r),
                *interval("CLES", result.cles),
            ]
        case Kendall():
            tau = interval("τ", result.coefficient)
            return [("n", "count", result.n), *tau, ("BF₀₁", "factor", result.bf01)]
        case Spearman():
            return [("n", "count", result.n), *interval("rho", result.coefficient)]
        case ShapiroWilk():
            return [("n", "count", result.n), ("W", "effect", result.w)]
        case FTest():
            return [*_f(result), ("Partial η²", "effect", result.partial_eta_squared)]
        case AncovaEffect():
            effect = "Group" if result.beta is None else "Trait"
            return [("Effect", "text", effect), ("β", "effect", result.beta), *entries(result.test)]
        case Coefficient():
            return [
                ("Predictor", "text", result.predictor),
                ("n", "count", result.n),
                ("R²", "effect", result.r_squared),
                *interval("β", result.beta),
                ("t", "number", result.t),
                ("df", "count", result.df),
            ]
        case FixedEffect():
            return [
                ("Predictor", "text", result.predictor),
                ("n", "count", result.n),
                ("Trials", "count", result.trials),
                ("Estimate", "number", result.estimate),
                ("SE", "number", result.standard_error),
                ("β", "effect", result.beta),
                ("t", "number", result.t),
                ("df", "count", result.df),
            ]


def _sizes(pair: Pair) -> list[Entry]:
    return [("n₁", "count", pair.n_first), ("n₂", "count", pair.n_second)]


def _named(pair: Pair) -> list[Entry]:
    return [("Groups", "text", f"{pair.first} vs {pair.second}"), *_sizes(pair)]


def _f(test: Anova | FTest) -> list[Entry]:
    between, within = test.df
    return [("n", "count", test.n), ("F", "number", test.f), ("df", "text", f"{between}, {within}")]
