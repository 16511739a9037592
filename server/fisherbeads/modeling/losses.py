"""The losses that the search minimises, each with the table of answers that it reads.

`summed_log_likelihood` serves any response model. The others are short cuts for the usual ones:
they need only sums of the answers to each stimulus, and know their own derivatives.
"""

import math

import numpy as np

from fisherbeads.modeling.compiled import (
    ANY_ORDER,
    BY_BOTH,
    BY_NOISE,
    BY_NOISE_TWICE,
    BY_PREDICTION,
    BY_PREDICTION_TWICE,
    LOSS,
    Floats,
    compiled,
)
from fisherbeads.modeling.stimuli import Stimuli
from fisherbeads.modeling.vector_maths import exp, log_gamma_derivatives

# Every table of answers starts with their number.
COUNT = 0
# For least squares. SCATTER is the sum of squares of the answers around their MEAN.
MEAN, SCATTER = 1, 2
# For the beta distribution: the sums of ln y and of ln(1 - y).
LOG_ANSWER, LOG_COMPLEMENT = 1, 2
# Real people do answer exactly as a model does, and their evidence must stay finite.
LEAST_SQUARED_ERROR = 1e-6
# Beyond this logit, the beta distribution's smaller shape would overflow the derivatives.
LARGEST_LOGIT = 300.0


@compiled(LOSS)
def summed_log_likelihood(
    log_likelihood: Floats, noise: float, answers: Floats, derivatives: Floats
) -> float:
    """These derivatives make the search's curvature the outer product of the scores."""
    total = 0.0
    for k in range(len(log_likelihood)):
        total -= answers[COUNT, k] * log_likelihood[k]
    for k in range(derivatives.shape[1]):
        derivatives[BY_PREDICTION, k] = -answers[COUNT, k]
        derivatives[BY_PREDICTION_TWICE, k] = answers[COUNT, k]
    return total


def normal_sums(stimuli: Stimuli, answers: Floats) -> Floats:
    """`answers` has a number for each trial, or NaN. Mirroring changes its sign."""
    given = ~np.isnan(answers)
    signed = np.where(given, stimuli.side * answers, 0)
    count = stimuli.totals(given.astype(float))
    mean = stimuli.totals(signed) / np.maximum(count, 1)
    return np.array([count, mean, stimuli.totals(given * (signed - mean[stimuli.column]) ** 2)])


@compiled(fastmath=ANY_ORDER)
def squares(prediction: Floats, answers: Floats) -> tuple[float, float]:
    """The number of answers, and the sum of their squared errors."""
    count = total = 0.0
    for k in range(len(prediction)):
        count += answers[COUNT, k]
        total += answers[COUNT, k] * (prediction[k] - answers[MEAN, k]) ** 2 + answers[SCATTER, k]
    return count, total


@compiled()
def _fill_squares(prediction: Floats, answers: Floats, factor: float, derivatives: Floats) -> None:
    for k in range(derivatives.shape[1]):
        derivatives[BY_PREDICTION_TWICE, k] = weight = factor * answers[COUNT, k]
        derivatives[BY_PREDICTION, k] = weight * (prediction[k] - answers[MEAN, k])


@compiled(LOSS)
def mean_squared_error(
    prediction: Floats, noise: float, answers: Floats, derivatives: Floats
) -> float:
    count, total = squares(prediction, answers)
    _fill_squares(prediction, answers, 2 / count, derivatives)
    return total / count


@compiled(LOSS)
def profiled_normal(
    prediction: Floats, noise: float, answers: Floats, derivatives: Floats
) -> float:
    """The negative log likelihood of normal errors at their best SD, to which priors can add."""
    count, total = squares(prediction, answers)
    variance = total / count + LEAST_SQUARED_ERROR
    _fill_squares(prediction, answers, 1 / variance, derivatives)
    return count * (1 + math.log(math.tau * variance)) / 2


def beta_sums(stimuli: Stimuli, answers: Floats) -> Floats:
    """`answers` has a number between 0 and 1 for each trial, or NaN. Mirroring gives 1 less it."""
    given = ~np.isnan(answers)
    leaning = np.where(given, stimuli.side * (answers - 0.5), 0)
    terms = given.astype(float), given * np.log(0.5 + leaning), given * np.log(0.5 - leaning)
    return np.array([stimuli.totals(term) for term in terms])


@compiled(LOSS, fastmath=ANY_ORDER)
def beta_loss(prediction: Floats, precision: float, answers: Floats, derivatives: Floats) -> float:
    """The negative log density of a beta distribution whose mean has the predicted logit."""
    whole, whole_first, whole_second = log_gamma_derivatives(precision)
    total, differentiate = 0.0, derivatives.size > 0
    for k in range(len(prediction)):
        count, belief = answers[COUNT, k], prediction[k]
        log_answer, log_complement = answers[LOG_ANSWER, k], answers[LOG_COMPLEMENT, k]
        bounded = math.copysign(LARGEST_LOGIT, belief) if abs(belief) > LARGEST_LOGIT else belief
        odds = exp(bounded)
        rest = 1 / (1 + odds)
        mean = odds * rest
        alpha, alpha_first, alpha_second = log_gamma_derivatives(mean * precision)
        beta, beta_first, beta_second = log_gamma_derivatives(rest * precision)
        total += count * (alpha + beta - whole + abs(belief - bounded)) - (
            (mean * precision - 1) * log_answer + (rest * precision - 1) * log_complement
        )
        if differentiate:
            by_alpha = count * (alpha_first - whole_first) - log_answer
            by_beta = count * (beta_first - whole_first) - log_complement
            shift = precision * mean * rest
            derivatives[BY_PREDICTION, k] = shift * (by_alpha - by_beta)
            derivatives[BY_NOISE, k] = mean * by_alpha + rest * by_beta
            derivatives[BY_PREDICTION_TWICE, k] = count * shift**2 * (alpha_second + beta_second)
            derivatives[BY_NOISE_TWICE, k] = count * (
                mean**2 * alpha_second + rest**2 * beta_second - whole_second
            )
            derivatives[BY_BOTH, k] = count * shift * (mean * alpha_second - rest * beta_second)
    return total
