"""Functions for writing models. They are plain Python, and are compiled with the model."""

from math import exp, lgamma, log, tau


def logistic(x: float) -> float:
    """From a logit to a probability."""
    return 1 / (1 + exp(min(-x, 700.0)))


def logit(probability: float) -> float:
    return log(probability / (1 - probability))


def normal_log_density(x: float, mean: float, sd: float) -> float:
    return -(((x - mean) / sd) ** 2 + log(tau * sd * sd)) / 2


def beta_log_density(x: float, mean_logit: float, precision: float) -> float:
    """Of a beta distribution whose mean has this logit, and whose shapes sum to `precision`."""
    odds = exp(min(max(mean_logit, -500.0), 500.0))
    beta = precision / (1 + odds)
    alpha = odds * beta
    normaliser = lgamma(precision) - lgamma(alpha) - lgamma(beta)
    return normaliser + (alpha - 1) * log(x) + (beta - 1) * log(1 - x)
