"""Models as researchers write them: their results, and the messages for their mistakes."""

import math
import re
from dataclasses import replace

import numpy as np
import pytest
from scipy import optimize, special, stats

import fisherbeads
from fisherbeads import Belief, Model, Normal, Parameter, Response
from fisherbeads.errors import InputError
from fisherbeads.modeling import maths
from fisherbeads.tasks import registry
from fisherbeads.tasks.beads import equations
from fisherbeads.tasks.beads.models import BETA, HGF6, NU
from fisherbeads.tasks.beads.step import BeadsStep
from fisherbeads.tasks.draws.models import COSTED, SOFTMAX
from fisherbeads.tasks.fisher import equations as fisher_equations
from fisherbeads.tasks.fisher.models import CINI, NOISE, NORMAL, WB

GAIN = Parameter("gain", prior=Normal("log", 0, 1))
BUILT_IN = [model for models in registry.models().values() for model in models]


def counting(belief, evidence, gain):
    return belief + gain * evidence


def beads_model(function=counting, parameters=(GAIN,), response=BETA, name="Mine", **belief):
    return Model(name, "beads", Belief(function, parameters, **belief), response)


def fits_of(model, trials):
    fits = fisherbeads.fit(model.task, trials, models=model).fits
    return {name: own.reset_index() for name, own in fits.groupby("model")}


@pytest.mark.parametrize("model", BUILT_IN, ids=lambda model: model.name)
def test_our_models_pass_the_published_checks(model):
    found = fisherbeads.check_model(model, strict=False)
    # With their tiny initial variance, forty ratings say little about phi or kappa1.
    known = {"Parameter recovery"} if model.name in ("HGF3", "HGF5") else set()
    assert set(found["check"][~found["passed"]]) <= known


@pytest.mark.parametrize(
    ("ours", "response"),
    [
        (HGF6, Response(equations.beta_ratings, [NU])),
        (CINI, Response(fisher_equations.normal_errors, [NOISE])),
    ],
    ids=["beads", "fisher"],
)
def test_a_plain_response_function_gives_the_evidence_that_our_short_cut_gives(ours, response):
    # The ridge weighs less against a log likelihood than against a mean squared error.
    unridged = [replace(parameter, ridge=0) for parameter in ours.belief.parameters]
    belief = replace(ours.belief, parameters=unridged)
    quick = ours.variant("Quick", belief=belief)
    plain = ours.variant("Plain", belief=replace(belief, symmetric=False), response=response)
    trials = fisherbeads.simulate(ours.task, 40).trials
    fits = fisherbeads.fit(ours.task, trials, models=[quick, plain]).fits
    evidence = fits.pivot(index="participant", columns="model", values="log_evidence")
    assert (abs(evidence["Plain"] - evidence["Quick"]) < 0.02).mean() >= 0.95


def test_a_lapse_after_the_noise_is_a_lapse():
    def with_lapses(rating, belief, nu, lapse):
        return math.log((1 - lapse) * math.exp(maths.beta_log_density(rating, belief, nu)) + lapse)

    lapse = Parameter("lapse", prior=Normal("logit", -2, 2))
    model = beads_model(response=Response(with_lapses, [NU, lapse]))
    truth = {"gain": 0.4, "nu": 60, "lapse": 0.25}
    step = BeadsStep(scale="analogue")
    found = fits_of(model, fisherbeads.simulate(step, 60, model=model, parameters=truth).trials)
    assert dict(found["Mine"][list(truth)].median()) == pytest.approx(truth, rel=0.3)


def test_a_prior_on_a_fisher_parameter_is_weighed_against_the_likelihood():
    model = WB.variant("PriorOnly", fixed={"w_s": 0.8}, priors={"w_p": Normal("logit", -2, 0.1)})
    trials = fisherbeads.simulate("fisher", 1, model="WB").trials
    answers = special.logit(trials["confidence"].clip(0.01, 0.99))

    def objective(x):
        pairs = ("prior", special.expit(x)), ("likelihood", 0.8)
        errors = answers - sum(2 * np.arctanh(w * (2 * trials[cue] - 1)) for cue, w in pairs)
        return -stats.norm.logpdf(errors, 0, np.sqrt(np.mean(errors**2))).sum() + 5 * (x + 2) ** 2

    best = optimize.minimize_scalar(objective)
    [fit] = fits_of(model, trials)["PriorOnly"].itertuples()
    assert (fit.w_p, fit.objective) == pytest.approx((special.expit(best.x), best.fun), abs=1e-3)


def test_a_fisher_belief_can_remember_the_trial_before():
    def sticky(belief, likelihood_logit, gain):
        return gain * belief + likelihood_logit / 4

    model = Model("Sticky", "fisher", Belief(sticky, [GAIN], symmetric=True), NORMAL)
    found = fisherbeads.predict("fisher", model=model, parameters={"gain": 0.5})
    expected = found["belief"].shift(fill_value=0) / 2 + special.logit(found["likelihood"]) / 4
    np.testing.assert_allclose(found["belief"], expected, atol=1e-9)


def test_a_prior_frees_a_fixed_parameter_and_other_calls_never_see_the_model():
    model = HGF6.variant("Both", priors={"phi": Normal("logit", -2, 1)}, version=3)
    trials = fisherbeads.simulate("beads", 1).trials
    [fit] = fits_of(model, trials)["Both"].itertuples()
    assert (0 < fit.phi < 1, fit.model_version) == (True, "3")
    assert "Both" not in set(fisherbeads.fit("beads", trials).fits["model"])


FILE = """
from fisherbeads import Belief, Model
from fisherbeads.tasks.beads.models import BETA
STEP = {step}
def helper(evidence): return STEP * evidence
def mine(belief, evidence): return belief + helper(evidence)
MINE = Model("Mine", "beads", Belief(mine), BETA)
"""


def test_an_edited_constant_behind_a_helper_is_never_served_from_the_cache(tmp_path):
    fingerprints = set()
    for step in (1.0, 2.0, 1.0):
        (file := tmp_path / "mine.py").write_text(FILE.format(step=step))
        found = fisherbeads.predict("beads", model="mine", parameters={}, models=file)
        assert abs(found["belief"][0]) == pytest.approx(step * math.log(4))
        fingerprints.add(registry.new_models(file)[0].fingerprint)
    assert len(fingerprints) == 2


def with_a_dictionary(belief, bead, gain):
    return belief + gain * {"0.0": -1, "1.0": 1, "other": "none"}[str(bead)]


def recursive(belief, seen, gain):
    return gain if seen <= 1 else recursive(belief, seen - 1, gain)


def always_draws(seen):
    return 0.0, 0.0, 1.0


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: beads_model(lambda belief, evidnce, gain: 0), "takes evidnce.*It can take: bead"),
        (lambda: beads_model(lambda belief: 0), "must take gain as an argument"),
        (lambda: beads_model(lambda gain: None), "must return a number for belief, but gave None"),
        (lambda: beads_model(lambda gain: (1, 2)), "Name all of them in `outputs`"),
        (lambda: beads_model(lambda gain: gian), r"NameError.*test_own_models.py, line \d+"),  # noqa: F821
        (lambda: beads_model(lambda *gain: 0), r"no \* or"),
        (lambda: beads_model(with_a_dictionary), r"cannot be compiled \(.*test_own_models.py"),
        (lambda: beads_model(recursive), "calls itself"),
        (lambda: beads_model(lambda bead, gain: bead * gain, symmetric=True), "Remove symmetric"),
        (lambda: beads_model(parameters=GAIN), "as a list"),
        (lambda: beads_model(start={"belief": "other"}), "a number or a parameter's name"),
        (lambda: beads_model(name="hgf6"), "already has a model hgf6"),
        (lambda: beads_model(name="My model"), "cannot name a model"),
        (lambda: beads_model(response=NORMAL), "takes confidence_logit"),
        (lambda: beads_model(parameters=[Parameter("gain")]), "needs a prior"),
        (lambda: beads_model(parameters=[Parameter("gain", guess=GAIN.prior)]), "uses priors"),
        (lambda: beads_model(lambda nu: nu, [replace(GAIN, name="nu")]), "two different param"),
        (lambda: beads_model(lambda wave: 0, [replace(GAIN, name="wave")]), "already has a mean"),
        (lambda: replace(beads_model(), task="bead"), "one of fisher, beads, draws"),
        (lambda: HGF6.variant("Mine", fixed={"kappa": 1}), "no parameter kappa. It has: omega"),
        (lambda: HGF6.variant("Mine", fixed={"phi": 2}), "fix phi between 0 and 1"),
        (lambda: HGF6.variant("Mine", prior={}), "no field prior"),
        (lambda: HGF6.variant("Mine", priors={"nu": Normal("itself", 0, 1)}), '"identity"'),
        (lambda: COSTED.variant("Mine", belief=Belief(counting)), "must start with q_red"),
        (
            lambda: Model("Mine", "draws", Belief(always_draws, outputs=[*"abc"]), SOFTMAX),
            "can draw at the last bead",
        ),
    ],
)
def test_a_mistake_in_a_model_is_named(make, message):
    with pytest.raises(InputError, match=message):
        fisherbeads.check_model(make())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("def broken(:", r"not valid Python.*mine.py, line 1"),
        ("\nimport no_such_package", r"ModuleNotFoundError.*mine.py, line 2"),
        ("from fisherbeads import Normal\nNormal('log', 0, 0)", r"variance.*mine.py, line 2"),
        ("from fisherbeads.tasks.beads.models import HGF6", "has no new model"),
    ],
)
def test_a_mistake_in_a_file_is_named_with_its_line(text, message, tmp_path):
    (tmp_path / "mine.py").write_text(text)
    with pytest.raises(InputError, match=message):
        fisherbeads.simulate("beads", 1, models=tmp_path / "mine.py")


def test_the_checks_catch_an_unnormalised_response_an_idle_parameter_and_nan():
    def careless(belief, evidence, gain, idle):
        return belief + math.sqrt(math.log(gain) + 2.9) * evidence

    def squares(rating, belief):
        return -100 * (rating - maths.logistic(belief)) ** 2

    model = beads_model(careless, [GAIN, replace(GAIN, name="idle")], Response(squares))
    with pytest.raises(InputError) as raised:
        fisherbeads.check_model(model)
    failed = re.findall(r"^([\w ]+):", str(raised.value), re.MULTILINE)
    assert failed == ["Numbers for unusual people", "Probabilities sum to 1", "Parameter recovery"]
    assert "too little about idle" in str(raised.value)
