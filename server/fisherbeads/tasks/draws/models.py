"""The models of draws to decision. `equations` holds their values of each action."""

from math import log

from fisherbeads.modeling.records import Belief, Interface, Model, Normal, Parameter, Response
from fisherbeads.tasks.draws import equations

CITATION = "a model after Moutoussis et al. (2011)"

INTERFACE = Interface(
    # The settings come first, so that trials that share them are computed together.
    inputs={"majority": 85.0, "max_draws": 20.0, "seen": 3.0, "blue": 2.0, "bead": 1.0},
    answer="choice",
    example_answer=equations.DRAW,
    predictions=("q_red", "q_blue", "q_draw"),
    optional={"majority": "majority", "max_draws": "max_draws"},
)

COST = Parameter(
    "cost",
    "Cost of a bead",
    "What one more bead is felt to cost, where choosing the wrong jar costs 100.",
    prior=Normal("log", 0, 4),
    guess=Normal("log", 0, 2),
    simulated=(Normal("log", 0, 1),),
    log_for_tests=True,
)
TEMPERATURE = Parameter(
    "temperature",
    "Decision noise",
    "How often a worse action is taken: higher values give earlier and less consistent choices.",
    prior=Normal("log", log(4), 2),
    guess=Normal("log", log(4), 1),
    simulated=(Normal("log", log(4), 0.7**2), Normal("log", log(8), 0.7**2)),
    log_for_tests=True,
)

SOFTMAX = Response(equations.softmax_choices, [TEMPERATURE])
PLANNER = Belief(
    equations.action_values,
    [COST, TEMPERATURE],
    outputs=INTERFACE.predictions,
    precompute=equations.draw_values,
)
COSTED = Model(
    "COSTED", "draws", PLANNER, SOFTMAX, title="Costed sampling", citation=CITATION, searches=3
)
FREE = Model(
    "FREE",
    "draws",
    PLANNER,
    SOFTMAX,
    fixed={"cost": 0},
    title="Free sampling",
    citation=CITATION,
    searches=2,
)
MODELS = (COSTED, FREE)
DEFAULT_MODEL = COSTED.name
