"""The fisher task's fits, charts and simulated people."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from scipy.special import expit

from fisherbeads.document.records import Axis, Panel, Series
from fisherbeads.modeling import engine, losses
from fisherbeads.modeling.compiled import Floats
from fisherbeads.modeling.records import Model
from fisherbeads.tasks.contract.assessment import Fit, Flag, unfitted
from fisherbeads.tasks.contract.modelled import (
    LOGIT_EDGES,
    NO_LIKELIHOOD,
    ModelledTask,
    Parameters,
    Shortcut,
    probability_axis,
    series,
)
from fisherbeads.tasks.contract.observations import Observations
from fisherbeads.tasks.contract.pace import paced
from fisherbeads.tasks.contract.step import Row
from fisherbeads.tasks.contract.trials import Trials
from fisherbeads.tasks.fisher.answering import FisherAnswering
from fisherbeads.tasks.fisher.bands import BANDS, band_of
from fisherbeads.tasks.fisher.equations import CERTAINTY_GAP, CLIP, logit
from fisherbeads.tasks.fisher.flags import raise_flags, usable
from fisherbeads.tasks.fisher.models import INTERFACE, NOISE, NORMAL, near_certainty
from fisherbeads.tasks.fisher.step import MOST_TRIALS, TIMED_STAGES, FisherStep

CUES = {"prior": "Prior (left basket)", "likelihood": "Likelihood (red fish in the left lake)"}
# People whose answers' logits are typically beyond this get a second search.
NEAR_CERTAIN_LOGIT = 2.7


class FisherTask(ModelledTask):
    step_type = FisherStep
    interface = INTERFACE
    answer_column = "confidence"
    answering = FisherAnswering

    def inputs(self, trials: Trials, side: Floats) -> Mapping[str, Floats]:
        logits = side * _cue_logits(trials)
        odds = np.exp(logits)
        # Rounded, so that a model can compare a cue with a round number.
        rows = np.vstack([logits, odds, (odds / (1 + odds)).round(11)])
        return dict(zip(INTERFACE.inputs, rows, strict=True))

    def sides(self, trials: Trials) -> Floats:
        prior, likelihood = _cue_logits(trials)
        return np.where(np.where(prior == 0, likelihood, prior) < 0, -1.0, 1.0)

    def observed(self, trials: Trials) -> Floats:
        return np.where(usable(trials), logit(trials["confidence"], CLIP), np.nan)

    def recorded(self, step: FisherStep, drawn: Floats) -> Floats:
        confidence: Floats = expit(drawn).round(4)
        return confidence

    def possible_answers(self) -> tuple[Floats, Floats]:
        return (LOGIT_EDGES[1:] + LOGIT_EDGES[:-1]) / 2, np.diff(LOGIT_EDGES)

    def sample(
        self, model: Model, trials: Trials, parameters: Parameters, random: np.random.Generator
    ) -> Floats:
        if model.response is not NORMAL:
            return super().sample(model, trials, parameters, random)
        noise = {**parameters, **model.fixed}[NOISE.name]
        return random.normal(self.predictions(model, trials, parameters), noise)

    def shortcut(self, model: Model) -> Shortcut | None:
        """Priors are weighed against a log likelihood, which the published loss is not."""
        if not model.by_least_squares:
            return None
        loss = losses.profiled_normal if _has_priors(model) else losses.mean_squared_error
        return Shortcut(loss, losses.normal_sums, None)

    def estimate(self, model: Model, data: Observations) -> Fit:
        """With the paper's BIC, which leaves out the noise and the normal density's constants."""
        answers, free = data.count, len(model.free_parameters) - 1
        if answers <= free:
            return unfitted(model, f"too few usable answers: {answers}")
        likelihood = data.likelihood(model)
        best = engine.optimum(model, likelihood)
        steep = near_certainty(model)
        if steep and np.nansum(data.answers**2) > answers * NEAR_CERTAIN_LOGIT**2:
            other = engine.optimum(steep, likelihood)
            best = other if other.cost < best.cost - 1e-9 else best
        if not math.isfinite(best.cost):
            return unfitted(model, NO_LIKELIHOOD)
        if likelihood.loss is losses.mean_squared_error:
            log_error = math.log(max(best.loss, losses.LEAST_SQUARED_ERROR))
        else:
            log_error = 2 * best.loss / answers - 1 - math.log(math.tau)
        bic = answers * log_error + free * math.log(answers)
        parameters = dict(best.parameters)
        if model.by_least_squares:
            parameters[model.response.parameters[0].name] = math.exp(log_error / 2)
        return Fit.of(model, parameters, best.cost, bic, -bic / 2, "ok")

    def flags(self, step: FisherStep, trials: Trials) -> Iterator[Flag]:
        return raise_flags(step.flags, trials)

    def charts(self, trials: Trials, fits: Sequence[Fit]) -> list[Panel]:
        kept = usable(trials)
        shown = {name: trials[name][kept] for name in (*CUES, "confidence")}
        return [
            Panel(
                title=f"Answers by {cue}, with the {model.name} fit",
                x=Axis(label=CUES[cue], ticks=[0.1, 0.3, 0.5, 0.7, 0.9]),
                y=probability_axis("Confidence in the left lake"),
                series=list(self._bands(shown, cue, other, model, fit)),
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
        for band in np.unique(bands).tolist():
            within, label = bands == band, f"{other.capitalize()} {BANDS[band]}"
            line = {cue: along, other: np.full(len(along), shown[other][within].mean())}
            yield series("scatter", label, shown[cue][within], shown["confidence"][within], band)
            curve = expit(self.logits(line, model, fit.parameters))
            yield series("line", label, along, curve, band)

    def logits(self, trials: Trials, model: Model, parameters: Parameters) -> Floats:
        """The model's logit of confidence on each trial."""
        return self.predictions(model, trials, parameters)

    def step_like(self, trials: Trials) -> FisherStep:
        """A lake holds 100 fish, so the stimuli are rounded to what these screens could show."""
        cues = (trials[cue][:MOST_TRIALS].round(2).clip(0.01, 0.99).tolist() for cue in CUES)
        shown = [dict(zip(CUES, pair, strict=True)) for pair in sorted(zip(*cues, strict=True))]
        return FisherStep.model_validate({"trials": shown})


def _cue_logits(trials: Trials) -> Floats:
    # Rounded, because logit(0.1) and -logit(0.9) differ in the last bit.
    logits: Floats = logit(np.array([trials[cue] for cue in CUES]), CERTAINTY_GAP).round(12)
    return logits


def _has_priors(model: Model) -> bool:
    return any(parameter.prior for parameter in model.parameters)


MODELLED = FisherTask()
assess = MODELLED.assess


def respond(step: FisherStep, plan: Sequence[Row], seed: int, group: int) -> dict[int, Row]:
    stages = {stage: float(getattr(step, stage)) for stage in TIMED_STAGES}
    answers = MODELLED.typical_answers(step, plan, seed, group)
    return paced([{"confidence": answer} | stages for answer in answers], seed)
