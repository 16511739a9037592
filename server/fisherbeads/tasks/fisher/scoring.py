"""The fisher task's fits, charts and simulated people."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from pydantic import ValidationError
from scipy.special import betaincinv, expit, ndtr

from fisherbeads.errors import InputError
from fisherbeads.modeling.compiled import Floats
from fisherbeads.modeling.engine import Engine
from fisherbeads.modeling.records import Model
from fisherbeads.tasks.contract.assessment import Chart, Fit, Flag, Series
from fisherbeads.tasks.contract.modelled import ModelledTask, coordinates, unfitted
from fisherbeads.tasks.contract.pace import paced
from fisherbeads.tasks.contract.step import Row
from fisherbeads.tasks.contract.trials import WATCHED_COLUMNS, Column, Trials
from fisherbeads.tasks.fisher import equations
from fisherbeads.tasks.fisher.bands import BANDS, band_of
from fisherbeads.tasks.fisher.flags import raise_flags, usable
from fisherbeads.tasks.fisher.models import A_P, DEFAULT_MODEL, MODELS, PARAMETERS, near_certainty
from fisherbeads.tasks.fisher.step import TIMED_STAGES, FisherStep

CUES = {"prior": "Prior (left basket)", "likelihood": "Likelihood (red fish in the left lake)"}
NEAR_CERTAIN_LOGIT = 2.7
# The bands of the other cue into which a chart sorts the trials.


class FisherTask(ModelledTask):
    models = MODELS
    default_model = DEFAULT_MODEL
    engine = Engine(
        PARAMETERS, equations.predict, equations.mean_squared_error, equations.normal_misfit
    )
    columns = (
        Column("prior", "stimulus", "prior_column"),
        Column("likelihood", "stimulus", "likelihood_column"),
        Column("confidence", "answer", "answer_column"),
        Column("interrupted", "mark"),
        Column("mistimed", "mark"),
        *WATCHED_COLUMNS,
    )

    def table(self, trials: Trials, shrink: float | None = None) -> Floats:
        if shrink is not None:
            raise InputError("The fisher models clip the answers, and take no shrink.")
        kept = usable(trials)
        return equations.answer_table(*(trials[name][kept] for name in (*CUES, "confidence")))

    def answer_count(self, table: Floats) -> int:
        return int(table[equations.COUNT].sum())

    def fit(self, model: Model, table: Floats) -> Fit:
        answers, free = self.answer_count(table), len(model.parameters)
        if answers <= free:
            return unfitted(model, f"too few usable answers: {answers}")
        best = self.engine.optimum(model, table)
        if A_P in model.parameters and equations.typical_logit(table) > NEAR_CERTAIN_LOGIT:
            other = self.engine.optimum(near_certainty(model), table)
            best = other if other.cost < best.cost - 1e-9 else best
        error = max(best.misfit, equations.LEAST_SQUARED_ERROR)
        bic = answers * math.log(error) + free * math.log(answers)
        return Fit(model.name, best.parameters, best.cost, bic, -bic / 2, "ok")

    def flags(self, step: FisherStep, trials: Trials) -> Iterator[Flag]:
        return raise_flags(step.flags, trials)

    def charts(self, trials: Trials, fits: Sequence[Fit]) -> list[Chart]:
        kept = usable(trials)
        shown = {name: trials[name][kept] for name in (*CUES, "confidence")}
        return [
            Chart(
                f"Answers by {cue}, with the {model.name} fit",
                CUES[cue],
                "Confidence in the left lake",
                [(tenths / 10, f"{tenths / 10:g}") for tenths in range(1, 10, 2)],
                list(self._bands(shown, cue, other, model, fit)),
            )
            for model, fit in self.curves(fits)
            for cue, other in (("prior", "likelihood"), ("likelihood", "prior"))
        ]

    def _bands(
        self, shown: Trials, cue: str, other: str, model: Model, fit: Fit
    ) -> Iterator[Series]:
        """For each band of the other cue: the answers, and the curve at the band's mean."""
        bands = band_of(shown[other])
        along = np.linspace(shown[cue].min(), shown[cue].max(), 33)
        for band in np.unique(bands):
            within = bands == band
            line = {cue: along, other: np.full(len(along), shown[other][within].mean())}
            yield Series(
                f"{other.capitalize()} {BANDS[band]}",
                coordinates(shown[cue][within], shown["confidence"][within]),
                coordinates(along, expit(self.logits(line, model, fit.parameters))),
            )

    def logits(self, trials: Trials, model: Model, parameters: Mapping[str, float]) -> Floats:
        """The model's logit of confidence on each trial."""
        cues = (equations.logit(trials[cue], equations.CERTAINTY_GAP) for cue in CUES)
        return self.engine.prediction(model, parameters, equations.stimulus_table(*cues))

    def step_like(self, trials: Trials) -> FisherStep:
        shown = sorted(zip(*(trials[cue].tolist() for cue in CUES), strict=True))
        stimuli = [dict(zip(CUES, pair, strict=True)) for pair in shown]
        try:
            return FisherStep.model_validate({"practice": [], "trials": stimuli})
        except ValidationError:
            # Another lab's stimuli need not be ones that these screens could show.
            return FisherStep.model_validate({"practice": []})

    def person(self, scores: Mapping[str, float], group: int) -> dict[str, float]:
        """Both groups are alike, as the paper found."""
        return {
            "a_p": min(0.07 * math.exp(scores["a_p"]), 1),
            "a_s": min(0.035 * math.exp(scores["a_s"]), 1),
            "w_p": float(betaincinv(3.5, 2.3, ndtr(scores["w_p"]))),
            "w_s": float(betaincinv(6, 2, ndtr(scores["w_s"]))),
            "noise": 0.8 * math.exp(0.35 * scores["noise"]),
        }

    def answers(
        self,
        step: FisherStep,
        trials: Trials,
        model: Model,
        parameters: Mapping[str, float],
        random: np.random.Generator,
    ) -> Floats:
        noisy = random.normal(self.logits(trials, model, parameters), parameters["noise"])
        confidence: Floats = expit(noisy).round(4)
        return confidence


MODELLED = FisherTask()
assess = MODELLED.assess


def respond(step: FisherStep, plan: Sequence[Row], seed: int, group: int) -> dict[int, Row]:
    stages = {stage: float(getattr(step, stage)) for stage in TIMED_STAGES}
    answers = MODELLED.typical_answers(step, plan, seed, group)
    return paced([{"confidence": answer} | stages for answer in answers], seed)
