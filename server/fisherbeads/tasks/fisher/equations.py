"""The fisher models' equations, written once for fitting, simulation, pooling and plots.

With Lp, Ls and Lc the logits of prior, likelihood and confidence, and W = (1 + w) / 2:

    F(L, w) = ln((W e^L + 1 - W) / ((1 - W) e^L + W))
    Ip = F(60 a_p Lp, w_p)        Is = F(60 a_s Ls, w_s)
    SB     Lc = Lp + Ls
    WB     Lc = F(Lp, w_p) + F(Ls, w_s)
    CINI   Lc = F(Lp + Ip, w_p) + F(Ls + Is, w_s)
    CII    Lc = F(Lp + Ip + Is, w_p) + F(Ls + Ip + Is, w_s)
    LOGIT  Lc = b_0 + b_p Lp + b_s Ls

The code works with the odds e^L, where sums become products, and F a plain fraction that also
holds at w = 1.
"""

from math import exp, log
from typing import Any

from fisherbeads.modeling.maths import normal_log_density

LOOP_GAIN = 60
# Answers and predictions stay this far from 0 and 1.
CLIP = 0.01
# A prior or likelihood of exactly 0 or 1 has no logit.
CERTAINTY_GAP = 1e-6
# Two such odds can still be multiplied without overflow.
LARGEST_EXPONENT = 340.0


def logit(probabilities: Any, gap: float) -> Any:
    """Of an array, kept `gap` away from 0 and 1."""
    import numpy as np

    clipped = np.minimum(np.maximum(probabilities, gap), 1 - gap)
    return np.log(clipped / (1 - clipped))


def weigh(odds: float, weight: float) -> float:
    """F, from odds to odds."""
    return ((1 + weight) * odds + (1 - weight)) / ((1 - weight) * odds + (1 + weight))


def echo(cue_logit: float, reverberation: float, weight: float) -> float:
    """F(60 a L, w), as odds."""
    exponent = LOOP_GAIN * reverberation * cue_logit
    return weigh(exp(min(max(exponent, -LARGEST_EXPONENT), LARGEST_EXPONENT)), weight)


def simple_bayes(prior_logit: float, likelihood_logit: float) -> float:
    return prior_logit + likelihood_logit


def weighted_bayes(prior_odds: float, likelihood_odds: float, w_p: float, w_s: float) -> float:
    return log(weigh(prior_odds, w_p) * weigh(likelihood_odds, w_s))


def separate_loops(
    prior_logit: float,
    likelihood_logit: float,
    prior_odds: float,
    likelihood_odds: float,
    a_p: float,
    a_s: float,
    w_p: float,
    w_s: float,
) -> float:
    prior_echo, sensory_echo = echo(prior_logit, a_p, w_p), echo(likelihood_logit, a_s, w_s)
    return weighted_bayes(prior_odds * prior_echo, likelihood_odds * sensory_echo, w_p, w_s)


def interfering_loops(
    prior_logit: float,
    likelihood_logit: float,
    prior_odds: float,
    likelihood_odds: float,
    a_p: float,
    a_s: float,
    w_p: float,
    w_s: float,
) -> float:
    echoes = echo(prior_logit, a_p, w_p) * echo(likelihood_logit, a_s, w_s)
    return weighted_bayes(prior_odds * echoes, likelihood_odds * echoes, w_p, w_s)


def regression(
    prior_logit: float, likelihood_logit: float, b_0: float, b_p: float, b_s: float
) -> float:
    return b_0 + b_p * prior_logit + b_s * likelihood_logit


def normal_errors(confidence_logit: float, belief: float, noise: float) -> float:
    return normal_log_density(confidence_logit, belief, noise)
