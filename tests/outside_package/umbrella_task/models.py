"""A model for this package's task, and one for the beads task. The web server imports this too."""

from math import log

from fisherbeads import Belief, Model, Normal, Parameter, Response
from fisherbeads.modeling.maths import logistic, logit
from fisherbeads.modeling.records import Interface
from fisherbeads.tasks.beads.models import BETA

INTERFACE = Interface(inputs={"forecast": 0.3}, answer="decision", example_answer=1)
DEFAULT_MODEL = "Cautious"


def worry(forecast, caution):
    return logit(forecast) + caution


def coin_flip(decision, belief):
    return log(logistic(belief if decision == 1 else -belief))


def last_bead(evidence, gain):
    return gain * evidence


CAUTION = Parameter("caution", "Caution", "A leaning to take it.", prior=Normal("identity", 0, 1))
CAUTIOUS = Model(
    "Cautious", "umbrella", Belief(worry, [CAUTION]), Response(coin_flip), version="2.1"
)

GAIN = Parameter("gain", "Gain", "The weight of the last bead.", prior=Normal("log", 0, 1))
LAST_BEAD = Model("LastBead", "beads", Belief(last_bead, [GAIN]), BETA, version="0.3")
