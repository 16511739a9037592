"""Models as a researcher would write them from the manual, each beside a built-in one of its size.

They use the printed equations and the default number of searches, and none claims to be symmetric.
"""

from math import atanh, exp, log, tanh

from fisherbeads import Belief, Model, Normal, Parameter, Response
from fisherbeads.modeling.maths import logistic, normal_log_density
from fisherbeads.tasks.beads import models as beads
from fisherbeads.tasks.fisher import models as fisher


def surprised(belief, evidence, memory, surprise):
    contrary = logistic(-belief * evidence)
    return memory * belief + (1 - contrary + surprise * contrary) * evidence


def hgf(mu2, sigma2, bead, omega, kappa1):
    muhat1 = 1 / (1 + exp(-kappa1 * mu2))
    sigma2 = 1 / (1 / (sigma2 + exp(omega)) + kappa1**2 * muhat1 * (1 - muhat1))
    return mu2 + kappa1 * sigma2 * (bead - muhat1), sigma2


def with_lapses(confidence_logit, belief, noise, lapse):
    anywhere = logistic(confidence_logit) * logistic(-confidence_logit)
    attentive = exp(normal_log_density(confidence_logit, belief, noise))
    return log((1 - lapse) * attentive + lapse * anywhere)


def f(logit, w):
    odds, weight = exp(logit), (1 + w) / 2
    return log((weight * odds + 1 - weight) / ((1 - weight) * odds + weight))


def weighted(prior_logit, likelihood_logit, w_p, w_s):
    return f(prior_logit, w_p) + f(likelihood_logit, w_s)


def weighted_by_tanh(prior_logit, likelihood_logit, w_p, w_s):
    return 2 * atanh(w_p * tanh(prior_logit / 2)) + 2 * atanh(w_s * tanh(likelihood_logit / 2))


def circular(prior_logit, likelihood_logit, a_p, a_s, w_p, w_s):
    prior = prior_logit + f(60 * a_p * prior_logit, w_p)
    likelihood = likelihood_logit + f(60 * a_s * likelihood_logit, w_s)
    return f(prior, w_p) + f(likelihood, w_s)


MEMORY = Parameter("memory", prior=Normal("logit", 1, 1))
SURPRISE = Parameter("surprise", prior=Normal("log", 0, 0.5))
LAPSE = Parameter("lapse", prior=Normal("logit", -2, 1))
WEIGHTS = [fisher.W_P, fisher.W_S]
FILTER = Belief(
    hgf,
    [beads.OMEGA, beads.SIGMA2_0, beads.KAPPA1],
    outputs=["mu2", "sigma2"],
    start={"sigma2": "sigma2_0"},
)
CIRCULAR = Belief(circular, [fisher.A_P, fisher.A_S, *WEIGHTS])
LAPSES = Response(with_lapses, [fisher.NOISE, LAPSE])
PAIRS = [
    (Model("Surprised", "beads", Belief(surprised, [MEMORY, SURPRISE]), beads.BETA), beads.HAZARD),
    (Model("OwnHGF6", "beads", FILTER, beads.BETA), beads.HGF6),
    (fisher.WB.variant("Lapsing", response=LAPSES), fisher.CINI),
    (Model("OwnWB", "fisher", Belief(weighted, WEIGHTS), fisher.NORMAL), fisher.WB),
    (Model("TanhWB", "fisher", Belief(weighted_by_tanh, WEIGHTS), fisher.NORMAL), fisher.WB),
    (Model("OwnCINI", "fisher", CIRCULAR, fisher.NORMAL), fisher.CINI),
]
