"""The beads task's models: the paper's six Hierarchical Gaussian Filters, and three rivals."""

from math import exp, log, log1p

from fisherbeads.files.columns import Option
from fisherbeads.modeling.maths import logit
from fisherbeads.modeling.records import Belief, Interface, Model, Normal, Parameter, Response
from fisherbeads.tasks.beads import equations

CITATION = "Adams, Napier, Roiser, Mathys and Gilleen (2018)"
SHRINK = 0.95

INTERFACE = Interface(
    inputs={"bead": 1.0, "evidence": logit(0.8), "majority": 80.0, "seen": 1.0},
    answer="rating",
    example_answer=0.7,
    optional={"evidence": "majority", "majority": "majority"},
)
FIT_OPTIONS = (
    Option(
        "shrink",
        "Shrink (beads)",
        f"Draws ratings towards 0.5 before the fit: {SHRINK} by default, 1 for not at all.",
    ),
)


def _log_normal(mean: float, sd: float) -> Normal:
    """With this mean and SD on the parameter's own scale."""
    variance = log1p((sd / mean) ** 2)
    return Normal("log", log(mean) - variance / 2, variance)


# Simulated people follow the paper's dataset 2: controls, then people with schizophrenia.
OMEGA = Parameter(
    "omega",
    "Evolution rate",
    "How changeable the jar is taken to be: higher values keep each new bead influential.",
    prior=Normal("identity", -2, 16),
    guess=Normal("identity", -2, 6),
    simulated=(Normal("identity", -2.3, 2.0**2), Normal("identity", -2.1, 1.8**2)),
)
SIGMA2_0 = Parameter(
    "sigma2_0",
    "Initial variance",
    "Uncertainty before the first bead: higher values give larger first updates.",
    prior=Normal("log", log(0.8), 0.5),
    guess=Normal("log", 0, 1),
    simulated=(_log_normal(3.1, 2.6), _log_normal(1.9, 1.5)),
)
PHI = Parameter(
    "phi",
    "Disconfirmatory bias",
    "How far the belief falls back towards 50:50 between beads, which favours contrary evidence.",
    prior=Normal("logit", logit(0.1), 2),
    guess=Normal("logit", -1.5, 2),
    # The paper gives no population for it, so it follows its prior.
    simulated=(Normal("logit", logit(0.1), 2),),
)
KAPPA1 = Parameter(
    "kappa1",
    "Belief instability",
    "Above 1, beliefs swing with unexpected beads and never become certain; below 1 they settle.",
    prior=Normal("log", 0, 1),
    guess=Normal("log", 0, 1.5),
    simulated=(Normal("log", -0.8, 0.9**2), Normal("log", 0.2, 1)),
    log_for_tests=True,
)
NU = Parameter(
    "nu",
    "Response precision",
    "How closely ratings follow the modelled belief: lower values mean noisier answers.",
    prior=Normal("log", 4.85, 1),
    guess=Normal("log", 2.5, 1.5),
    # Constant answers would drive it to where rounding errors swamp the density.
    high=exp(16),
    simulated=(Normal("log", 2.8, 1), Normal("log", 2.1, 1.2**2)),
    log_for_tests=True,
)
W_PRIOR = Parameter(
    "w_prior",
    "Prior weight",
    "How much of the earlier belief is kept: below 1, recent beads count for more.",
    prior=Normal("log", 0, 0.25),
    simulated=(Normal("log", -0.2, 0.2**2),),
    log_for_tests=True,
)
W_BEAD = Parameter(
    "w_bead",
    "Bead weight",
    "How much a bead counts, where 1 is what the jars' ratio warrants.",
    prior=Normal("log", 0, 1),
    simulated=(Normal("log", -0.5, 0.5**2),),
    log_for_tests=True,
)
HAZARD_RATE = Parameter(
    "hazard",
    "Hazard rate",
    "The assumed chance that the jar changes between two beads.",
    prior=Normal("logit", logit(0.1), 2),
    simulated=(Normal("logit", logit(0.1), 1),),
)

BETA = Response(equations.beta_ratings, [NU])
HGF = Belief(
    equations.hgf,
    [OMEGA, SIGMA2_0, PHI, KAPPA1],
    outputs=["mu2", "sigma2", "muhat1", "delta1"],
    start={"sigma2": "sigma2_0"},
    symmetric=True,
)
_HGF_FIXED_VALUES = {"sigma2_0": 0.006, "phi": 0, "kappa1": 1}


def _hgf(name: str, title: str, *free: str, searches: int) -> Model:
    return Model(
        name,
        "beads",
        HGF,
        BETA,
        fixed={other: value for other, value in _HGF_FIXED_VALUES.items() if other not in free},
        title=title,
        citation=CITATION,
        published=True,
        searches=searches,
    )


HGF1 = _hgf("HGF1", "Evolution rate only", searches=3)
HGF2 = _hgf("HGF2", "Initial variance", "sigma2_0", searches=4)
HGF3 = _hgf("HGF3", "Disconfirmatory bias", "phi", searches=4)
HGF4 = _hgf("HGF4", "Disconfirmatory bias and initial variance", "sigma2_0", "phi", searches=6)
HGF5 = _hgf("HGF5", "Belief instability", "kappa1", searches=8)
HGF6 = _hgf("HGF6", "Belief instability and initial variance", "sigma2_0", "kappa1", searches=10)

_WEIGHTED = Belief(equations.weighted, [W_PRIOR, W_BEAD], symmetric=True)
IDEAL = Model(
    "IDEAL",
    "beads",
    _WEIGHTED,
    BETA,
    fixed={"w_prior": 1, "w_bead": 1},
    title="Ideal Bayesian observer",
    searches=1,
)
WEIGHTED = Model(
    "WEIGHTED",
    "beads",
    _WEIGHTED,
    BETA,
    title="Weighted Bayesian observer",
    citation="a model after Baker et al. (2019) and Ashinoff et al. (2022)",
    searches=4,
)
HAZARD = Model(
    "HAZARD",
    "beads",
    Belief(equations.changing_jar, [HAZARD_RATE, W_BEAD], symmetric=True),
    BETA,
    title="Observer who expects the jar to change",
    citation="a model after Glaze et al. (2015)",
    searches=4,
)
MODELS = (HGF1, HGF2, HGF3, HGF4, HGF5, HGF6, IDEAL, WEIGHTED, HAZARD)
DEFAULT_MODEL = HGF6.name
