"""How accurate a Markov chain's draws are (Vehtari et al., 2021).

Both functions take chains by draws by anything, and give one value for each of the rest.
"""

import numpy as np
from scipy import fft

from fisherbeads.modeling.compiled import Floats


def _halves(draws: Floats) -> Floats:
    """Each chain as two, so that a drift shows as disagreement."""
    half = draws.shape[1] // 2
    return np.concatenate([draws[:, :half], draws[:, half : 2 * half]]).astype(float)


def _variances(chains: Floats) -> tuple[Floats, Floats]:
    """Within the chains, and overall."""
    within = chains.var(axis=1, ddof=1).mean(axis=0) + 1e-300
    return within, within * (1 - 1 / chains.shape[1]) + chains.mean(axis=1).var(axis=0, ddof=1)


def r_hat(draws: Floats) -> Floats:
    within, overall = _variances(_halves(draws))
    return np.sqrt(overall / within)


def effective_draws(draws: Floats) -> Floats:
    """By Geyer's initial monotone sequence."""
    chains = _halves(draws)
    count, length = chains.shape[:2]
    size = fft.next_fast_len(2 * length, real=True)
    spectrum = fft.rfft(chains - chains.mean(axis=1, keepdims=True), size, axis=1)
    covariance = fft.irfft((np.abs(spectrum) ** 2).mean(axis=0), size, axis=0)[:length] / length
    within, overall = _variances(chains)
    correlation = 1 - (within - covariance) / overall
    pairs = correlation[: length - 1 : 2] + correlation[1::2]
    time = 2 * np.minimum.accumulate(pairs, axis=0).clip(min=0).sum(axis=0) - 1
    effective: Floats = count * length / np.maximum(time, 1)
    return effective
