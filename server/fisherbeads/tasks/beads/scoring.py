"""The beads task's fits, charts and simulated people."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
from pydantic import ValidationError
from scipy.special import expit

from fisherbeads.errors import InputError
from fisherbeads.modeling.compiled import Floats
from fisherbeads.modeling.engine import Engine
from fisherbeads.modeling.records import Model
from fisherbeads.tasks.beads import equations, ratings, rounding
from fisherbeads.tasks.beads.flags import raise_flags
from fisherbeads.tasks.beads.jars import SCALE_POINTS
from fisherbeads.tasks.beads.measures import measure, rated_sequences
from fisherbeads.tasks.beads.models import DEFAULT_MODEL, MODELS, PARAMETERS, PHI
from fisherbeads.tasks.beads.step import LIKERT_SEQUENCES, BeadSequence, BeadsStep
from fisherbeads.tasks.contract.assessment import Chart, Fit, Flag, Series
from fisherbeads.tasks.contract.modelled import ModelledTask, coordinates, unfitted
from fisherbeads.tasks.contract.pace import paced
from fisherbeads.tasks.contract.step import Row
from fisherbeads.tasks.contract.trials import WATCHED_COLUMNS, Column, Trials

# Mean and SD in the paper's dataset 2: controls, then people with schizophrenia.
POPULATIONS = (
    {"sigma2_0": (3.1, 2.6), "omega": (-2.3, 2.0), "log nu": (2.8, 1.0), "log kappa1": (-0.8, 0.9)},
    {"sigma2_0": (1.9, 1.5), "omega": (-2.1, 1.8), "log nu": (2.1, 1.2), "log kappa1": (0.2, 1.0)},
)
MOST_CHARTS = 12


class BeadsTask(ModelledTask):
    models = MODELS
    default_model = DEFAULT_MODEL
    engine = Engine(PARAMETERS, equations.predict, ratings.beta_misfit, rounding.rounded_misfit)
    columns = (
        Column("bead", "colour", "bead_column"),
        Column("rating", "answer", "answer_column"),
        Column("sequence", "sequence", "sequence_column"),
        Column("jar_change", "mark"),
        *WATCHED_COLUMNS,
    )

    def table(self, trials: Trials, shrink: float | None = None) -> Floats:
        shrink = ratings.SHRINK if shrink is None else shrink
        if np.any(shrink * np.abs(trials["rating"] - 0.5) >= 0.5):
            raise InputError(
                "A rating of exactly 0 or 1 has no beta density. Use a shrink below 1, such as "
                f"the default {ratings.SHRINK}."
            )
        return ratings.rating_table(trials["sequence"], trials["bead"], trials["rating"], shrink)

    def pooling_tables(self, cohort: Sequence[Trials], shrink: float | None) -> list[Floats]:
        steps = rounding.scale_steps(np.concatenate([[], *(own["rating"] for own in cohort)]))
        settings = shrink or ratings.SHRINK, steps
        return [
            rounding.rounded_table(own["sequence"], own["bead"], own["rating"], *settings)
            for own in cohort
        ]

    def answer_count(self, table: Floats) -> int:
        return int(table[equations.COUNT].sum())

    def fit(self, model: Model, table: Floats) -> Fit:
        if not self.answer_count(table):
            return unfitted(model, "too few usable answers: 0")
        best = self.engine.optimum(model, table, with_hessian=True)
        if not math.isfinite(best.cost):
            return unfitted(model, "no parameters gave a finite likelihood")
        normalisers = sum(math.log(math.tau * p.prior.variance) for p in model.parameters) / 2
        objective = best.cost + normalisers
        if math.isnan(best.log_determinant):
            reason = "no evidence: the Hessian is not positive definite"
            return Fit(model.name, best.parameters, objective, None, None, reason)
        volume = (len(model.parameters) * math.log(math.tau) - best.log_determinant) / 2
        return Fit(model.name, best.parameters, objective, None, volume - objective, "ok")

    def flags(self, step: BeadsStep, trials: Trials) -> Iterator[Flag]:
        return raise_flags(step.flags, trials)

    def measures(self, step: BeadsStep, trials: Trials) -> dict[str, float | str | None]:
        return measure(rated_sequences(trials, _jar_changes([*step.sequences, *LIKERT_SEQUENCES])))

    def charts(self, trials: Trials, fits: Sequence[Fit]) -> list[Chart]:
        curves = {
            f"{model.name} fit": _unshrunk(self.beliefs(trials, model, fit.parameters))
            for model, fit in self.curves(fits)
        }
        charts, start = [], 0
        for number, shown in enumerate(rated_sequences(trials)[:MOST_CHARTS], 1):
            part = slice(start, start := start + len(shown.beads))
            positions = np.arange(1.0, len(shown.beads) + 1)
            series = [Series("Ratings", points=coordinates(positions, trials["rating"][part]))]
            series += [
                Series(label, line=coordinates(positions, curve[part]))
                for label, curve in curves.items()
            ]
            ticks = [(float(at), "RB"[int(bead)]) for at, bead in enumerate(shown.beads, 1)]
            labels = "Bead (B for blue, R for red)", "Probability of the blue jar"
            charts.append(Chart(f"Sequence {number}", *labels, ticks, series))
        return charts

    def beliefs(self, trials: Trials, model: Model, parameters: Mapping[str, float]) -> Floats:
        """s(mu2) after each bead: the model's belief in the blue jar."""
        table, column, side = equations.history_table(trials["sequence"], trials["bead"])
        beliefs: Floats = expit(side * self.engine.prediction(model, parameters, table)[column])
        return beliefs

    def step_like(self, trials: Trials) -> BeadsStep:
        coarse = rounding.scale_steps(trials["rating"]) < SCALE_POINTS["likert"]
        scale = "likert" if coarse else "analogue"
        sequences = [
            {"beads": shown.beads, "jar_change": shown.jar_change}
            for shown in rated_sequences(trials, _jar_changes(LIKERT_SEQUENCES))
        ]
        try:
            return BeadsStep.model_validate({"scale": scale, "sequences": sequences})
        except ValidationError:
            # Another lab's sequences may be more or longer than these screens show.
            return BeadsStep.model_validate({"scale": scale})

    def person(self, scores: Mapping[str, float], group: int) -> dict[str, float]:
        population = POPULATIONS[group]

        def normal(entry: str) -> float:
            mean, sd = population[entry]
            return mean + sd * scores[entry.removeprefix("log ")]

        mean, sd = population["sigma2_0"]
        log_variance = math.log1p((sd / mean) ** 2)
        deviation = math.sqrt(log_variance) * scores["sigma2_0"] - log_variance / 2
        return {
            "omega": normal("omega"),
            "sigma2_0": mean * math.exp(deviation),
            # The paper gives no population for phi, so it follows its prior.
            "phi": float(expit(PHI.prior.mean + math.sqrt(PHI.prior.variance) * scores["phi"])),
            "kappa1": math.exp(normal("log kappa1")),
            "nu": math.exp(normal("log nu")),
        }

    def answers(
        self,
        step: BeadsStep,
        trials: Trials,
        model: Model,
        parameters: Mapping[str, float],
        random: np.random.Generator,
    ) -> Floats:
        mean = self.beliefs(trials, model, parameters).clip(1e-12, 1 - 1e-12)
        drawn = random.beta(mean * parameters["nu"], (1 - mean) * parameters["nu"])
        steps = SCALE_POINTS[step.scale] - 1
        return (_unshrunk(drawn) * steps).round() / steps


def _unshrunk(shrunk: Floats) -> Floats:
    return (0.5 + (shrunk - 0.5) / ratings.SHRINK).clip(0, 1)


def _jar_changes(sequences: Iterable[BeadSequence]) -> set[str]:
    return {sequence.beads for sequence in sequences if sequence.jar_change}


MODELLED = BeadsTask()
assess = MODELLED.assess


def respond(step: BeadsStep, plan: Sequence[Row], seed: int, group: int) -> dict[int, Row]:
    answers = MODELLED.typical_answers(step, plan, seed, group)
    positions = answers if step.scale == "likert" else [1 - rating for rating in answers]
    steps = SCALE_POINTS[step.scale] - 1
    return paced([{"response": 1 + round(position * steps)} for position in positions], seed)
