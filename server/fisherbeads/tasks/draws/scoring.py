"""Draws to decision: its fits, measures, charts and simulated people."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from fisherbeads.document.records import Axis, Panel
from fisherbeads.errors import InputError
from fisherbeads.modeling.compiled import Floats
from fisherbeads.modeling.records import Model
from fisherbeads.tasks.beads.jars import response_of
from fisherbeads.tasks.contract.assessment import Fit, Flag
from fisherbeads.tasks.contract.modelled import ModelledTask, Parameters, probability_axis, series
from fisherbeads.tasks.contract.pace import paced
from fisherbeads.tasks.contract.step import Row
from fisherbeads.tasks.contract.trials import Trials, optional, running_total, sequence_starts
from fisherbeads.tasks.draws.answering import DrawsAnswering
from fisherbeads.tasks.draws.equations import DRAW
from fisherbeads.tasks.draws.flags import raise_flags
from fisherbeads.tasks.draws.models import INTERFACE
from fisherbeads.tasks.draws.step import DrawsStep

# As many sequences in a set, and as many sets, as a step can hold.
MOST_DRAWN, MOST_SETS = 100, 10
MOST_DRAWS_OF_A_JUMP = 2
# By their codes.
CHOICES = ("red", "blue", "draw")


class DrawsTask(ModelledTask):
    step_type = DrawsStep
    interface = INTERFACE
    answer_column = "choice"
    answering = DrawsAnswering

    def default_step(self) -> DrawsStep:
        """One sequence says too little for a model, so this has six at each of two ratios."""
        drawn = [{"count": 6, "length": 20, "majority": majority} for majority in (85, 60)]
        return DrawsStep.model_validate({"drawn": drawn, "shuffle": True})

    def inputs(self, trials: Trials, side: Floats) -> Mapping[str, Floats]:
        return {
            "majority": optional(trials, "majority"),
            "max_draws": optional(trials, "max_draws"),
            "seen": _seen(trials),
            "blue": running_total(trials["bead"], trials["sequence"]),
            "bead": trials["bead"],
        }

    def shown(self, step: DrawsStep, plan: Sequence[Row]) -> Trials:
        # This fills in the settings that the plans of release 1.0.0 lack.
        return super().shown(step, step.plan_for_browser(list(plan)))

    def possible_answers(self) -> tuple[Floats, Floats]:
        return np.arange(float(len(CHOICES))), np.ones(len(CHOICES))

    def probabilities(self, model: Model, trials: Trials, parameters: Parameters) -> Trials:
        chances = self.answer_chances(model, trials, parameters).T
        return {f"probability_{choice}": own for choice, own in zip(CHOICES, chances, strict=True)}

    def reached(self, trials: Trials) -> Trials:
        kept = _earlier_decisions(trials) == 0
        return {name: values[kept] for name, values in trials.items()}

    def check_trials(self, trials: Trials) -> None:
        sequence, seen, drew = trials["sequence"], _seen(trials), trials["choice"] == DRAW
        unfinished = drew & (np.diff(sequence, append=np.inf) != 0)
        problems = {
            "goes on after a jar was chosen. Remove the later rows": _earlier_decisions(trials) > 0,
            "draws again at its last bead. Check max_draws": (
                drew & (seen >= optional(trials, "max_draws"))
            ),
            "ends without a choice of jar. Add its last row, or remove it": unfinished,
            "lacks its first beads. Give each bead that was seen a row": _begun_late(trials),
        }
        for problem, rows in problems.items():
            if rows.any():
                raise InputError(f"Sequence {sequence[rows.argmax()]:g} {problem}.")

    def verify(self, model: Model, trials: Trials, parameters: Parameters) -> None:
        chances = self.answer_chances(model, trials, parameters)
        if np.any(chances[_seen(trials) == trials["max_draws"], DRAW] > 0):
            raise InputError(
                f"Model {model.name} can draw at the last bead. Its q_draw must be -inf there, "
                "and its response model must give that choice no probability."
            )

    def flags(self, step: DrawsStep, trials: Trials) -> Iterator[Flag]:
        return raise_flags(step.flags, trials)

    def measures(self, step: DrawsStep, trials: Trials) -> dict[str, float | str | None]:
        decisions = _seen(trials)[trials["choice"] != DRAW]
        draws = float(decisions.mean()) if len(decisions) else None
        jumps = None if draws is None else float(draws <= MOST_DRAWS_OF_A_JUMP)
        return {"draws_to_decision": draws, "jumping_to_conclusions": jumps}

    def charts(self, trials: Trials, fits: Sequence[Fit]) -> list[Panel]:
        """The beads seen in each sequence, and for each ratio when the person tends to decide."""
        decided, majority = trials["choice"] != DRAW, np.nan_to_num(optional(trials, "majority"))
        if not decided.any():
            return []
        seen = _seen(trials)[decided]
        bars = [series("bars", "", np.arange(float(len(seen))), seen, None)]
        order = Axis(label="Sequence", categories=[str(n + 1) for n in range(len(seen))])
        charts = [Panel(title="Draws to decision", x=order, y=Axis(label="Beads"), series=bars)]
        values = {"Choices": decided.astype(float)} | {
            f"{model.name} fit": 1 - self.answer_chances(model, trials, fit.parameters)[:, DRAW]
            for model, fit in self.curves(fits)
        }
        lead = np.abs(running_total(2 * trials["bead"] - 1, trials["sequence"]))
        for ratio in np.unique(majority)[::-1].tolist():
            own = majority == ratio
            leads, place = np.unique(lead[own], return_inverse=True)
            marks = [
                series(
                    "joined" if colour else "bars",
                    label,
                    np.arange(float(len(leads))),
                    np.bincount(place, shares[own]) / np.bincount(place),
                    colour,
                )
                for colour, (label, shares) in enumerate(values.items())
            ]
            x = Axis(label="Lead of one colour, in beads", categories=[f"{n:g}" for n in leads])
            title = f"Jars of {ratio:g}:{100 - ratio:g}" if ratio else "All sequences"
            y = probability_axis("Share of decisions")
            charts.append(Panel(title=title, x=x, y=y, series=marks))
        return charts

    def step_like(self, trials: Trials) -> DrawsStep:
        """Only the beads before each decision are known, so the sequences count as drawn."""
        starts = sequence_starts(trials, self.columns)
        settings = np.array([optional(trials, name)[starts] for name in ("max_draws", "majority")])
        # What the file did not say is 0 here, and left out below.
        kinds, counts = np.unique(np.nan_to_num(settings).round(), axis=1, return_counts=True)
        sets = (
            {"count": min(count, MOST_DRAWN), "length": length, "majority": majority}
            for (length, majority), count in zip(kinds.T.tolist(), counts.tolist(), strict=True)
        )
        drawn = [{name: value for name, value in one.items() if value} for one in sets]
        return DrawsStep.model_validate({"sequences": [], "drawn": drawn[:MOST_SETS]})


def _seen(trials: Trials) -> Floats:
    return running_total(np.ones(len(trials["bead"])), trials["sequence"])


def _earlier_decisions(trials: Trials) -> Floats:
    decided: Floats = (trials["choice"] != DRAW).astype(float)
    return running_total(decided, trials["sequence"]) - decided


def _begun_late(trials: Trials) -> NDArray[np.bool_]:
    """First rows whose `trial` starts from neither 0 nor 1, nor follows on from the row before."""
    trial = optional(trials, "trial")
    return np.asarray((_seen(trials) == 1) & (trial > 1) & (np.diff(trial, prepend=0) != 1))


MODELLED = DrawsTask()
assess = MODELLED.assess


def respond(step: DrawsStep, plan: Sequence[Row], seed: int, group: int) -> dict[int, Row]:
    given = MODELLED.typical_answers(step, plan, seed, group)
    choices: list[Row] = [{"choice": CHOICES[int(code)]} for code in given]
    if step.scale != "none":
        shown = MODELLED.shown(step, plan)
        lead = running_total(2 * shown["bead"] - 1, shown["sequence"])
        beliefs = np.random.default_rng(seed).normal(lead * logit(shown["majority"] / 100), 0.5)
        for choice, rating in zip(choices, expit(beliefs).tolist(), strict=True):
            choice |= {"response": response_of(step.scale, rating), "rating_rt_ms": 1_200.0}
    answers = paced(choices, seed)
    return {index: answers[index] for index in step.reached(plan, answers)}
