"""Studies to start from."""

from collections.abc import Callable, Sequence
from typing import Any

from fisherbeads.errors import InputError
from fisherbeads.studies.definition import Study
from fisherbeads.studies.recruiting import Recruiting, fresh_codes
from fisherbeads.tasks.beads import design as beads_design
from fisherbeads.tasks.beads.step import ANALOGUE_SEQUENCES, BeadsStep
from fisherbeads.tasks.contract.step import Step
from fisherbeads.tasks.draws.step import DrawsStep
from fisherbeads.tasks.fisher import design as fisher_design
from fisherbeads.tasks.fisher.step import FisherStep
from fisherbeads.tasks.questionnaire.instruments import INSTRUMENTS
from fisherbeads.tasks.questionnaire.item import Item
from fisherbeads.tasks.questionnaire.step import QuestionnaireStep
from fisherbeads.tasks.registry import TASKS

SAMPLE_TITLE = "Weighing the evidence"
SAMPLE_CONSENT = """\
This study is about how people weigh evidence when they are unsure.

**What you will do.** You will look at simple pictures and say how sure you are of something.

**Your data.** We store your answers and how long they took, under a code. We do not store your \
name or your internet address.

**Your choice.** Taking part is up to you. You can withdraw at any time with the link on each \
page, and your answers are then deleted."""

SAMPLE_DEBRIEF = """\
People differ in how they combine what they expected with what they see. Your answers help us to \
describe those differences. They are not a test, and say nothing about your health."""


def _analogue_beads() -> Step:
    return BeadsStep(majority=85, scale="analogue", memory_aid=False, sequences=ANALOGUE_SEQUENCES)


def _short_fisher() -> Step:
    return FisherStep(**fisher_design.settings(FisherStep(), fisher_design.SHORT))


def _efficient_beads() -> Step:
    return BeadsStep(**beads_design.settings(BeadsStep(), beads_design.EFFICIENT))


def _twelve_draws(**settings: Any) -> Step:
    """One sequence says little about a person's cost and noise."""
    sets = [{"count": 6, "length": 20, "majority": majority} for majority in (85, 60)]
    return DrawsStep.model_validate({"drawn": sets, "shuffle": True} | settings)


def _costly_draws() -> Step:
    # The endowment covers every bead and the wrong jar, so that each always costs its full price.
    incentive = {"endowment": 70, "price": 1, "penalty": 50, "paid_sequences": 3}
    return _twelve_draws(incentive=incentive)


def _diagnosis_question() -> Step:
    item = Item(
        name="diagnosis",
        text="Have you been diagnosed as autistic?",
        kind="choice",
        options=[
            "Yes, as a child",
            "Yes, as an adult",
            "I am being assessed",
            "No, but I identify as autistic",
            "No",
            "I don't know, or prefer not to say",
        ],
    )
    return QuestionnaireStep(name="autism", heading="About you", items=[item])


def _published(instrument: str) -> Callable[[], Step]:
    settings = {"name": instrument.partition("-")[0].lower(), "instrument": instrument}
    return lambda: QuestionnaireStep.model_validate(settings)


# What the study builder offers to add: a title, and the step's first settings.
STEP_PRESETS: dict[str, tuple[str, Callable[[], Step]]] = {
    **{name: (task.title, task) for name, task in TASKS.items()},
    "fisher-short": ("Fisher task, 66 efficient trials (untried on people)", _short_fisher),
    "beads-analogue": ("Beads task, analogue scale", _analogue_beads),
    "beads-efficient": ("Beads task, 40 efficient beads (untried on people)", _efficient_beads),
    "beads-draws": ("Draws to decision, twelve sequences at 85:15 and 60:40", _twelve_draws),
    "beads-costly": ("Draws to decision, with a price for each bead", _costly_draws),
    **{name: (scale.title, _published(name)) for name, scale in INSTRUMENTS.items()},
    "diagnosis": ("Autism diagnosis question", _diagnosis_question),
}

PRESETS: dict[str, tuple[str, list[Callable[[], Step]]]] = {
    "fisher": ("Fisher task: 11 practice trials and 130 trials", [FisherStep]),
    "beads-likert": ("Beads task: four sequences, rated from 1 to 7", [BeadsStep]),
    "beads-analogue": ("Beads task: one sequence, rated on a sliding scale", [_analogue_beads]),
    "beads-draws": ("Beads task: draws to decision, at 85:15 and 60:40", [_twelve_draws]),
    "beads-costly": ("Beads task: draws to decision, with a price and a bonus", [_costly_draws]),
    "both": ("Fisher task and beads task (1 to 7)", [FisherStep, BeadsStep]),
    "fisher-short": ("Fisher task: 66 efficient trials, untried on people", [_short_fisher]),
    "beads-efficient": ("Beads task: 40 efficient beads, untried on people", [_efficient_beads]),
}


def from_preset(name: str, title: str = SAMPLE_TITLE) -> Study:
    return with_steps([make() for make in PRESETS[name][1]], title)


def with_steps(steps: Sequence[Step], title: str = SAMPLE_TITLE) -> Study:
    return Study(
        title=title,
        consent=SAMPLE_CONSENT,
        debrief=SAMPLE_DEBRIEF,
        steps=list(steps),
        recruiting=Recruiting(codes=fresh_codes()),
    )


def new_step(preset: str, taken: Sequence[str]) -> Step:
    """A step to add, under a name that is not taken."""
    if preset not in STEP_PRESETS:
        raise InputError("Choose what to add.")
    step, lowered = STEP_PRESETS[preset][1](), [name.lower() for name in taken]
    names = (f"{step.name}{number if number > 1 else ''}" for number in range(1, len(taken) + 2))
    return step.model_copy(update={"name": next(name for name in names if name not in lowered)})
