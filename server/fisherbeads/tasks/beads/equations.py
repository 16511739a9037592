"""The beads models' equations, written once for fitting, simulation, pooling and plots.

Each takes the belief before a bead and gives the belief after it, as the logit of the blue jar.
"""

from math import exp, log

from fisherbeads.modeling.maths import beta_log_density, logistic


def hgf(
    mu2: float, sigma2: float, bead: float, omega: float, phi: float, kappa1: float
) -> tuple[float, float, float, float]:
    """The two-level Hierarchical Gaussian Filter: mu2, sigma2, muhat1 and delta1."""
    muhat2 = (1 - phi) * mu2
    muhat1 = logistic(kappa1 * muhat2)
    sigma2 = 1 / (1 / (sigma2 + exp(omega)) + kappa1**2 * muhat1 * (1 - muhat1))
    delta1 = bead - muhat1
    return muhat2 + kappa1 * sigma2 * delta1, sigma2, muhat1, delta1


def weighted(belief: float, evidence: float, w_prior: float, w_bead: float) -> float:
    return w_prior * belief + w_bead * evidence


def changing_jar(belief: float, evidence: float, hazard: float, w_bead: float) -> float:
    """Before each bead, the jar is taken to have changed with the chance `hazard`."""
    blue, red = logistic(belief), logistic(-belief)
    kept = (blue * (1 - hazard) + red * hazard) / (red * (1 - hazard) + blue * hazard)
    return log(kept) + w_bead * evidence


def beta_ratings(rating: float, belief: float, nu: float) -> float:
    """With m = s(belief), the shrunk rating follows Beta(m nu, (1 - m) nu)."""
    return beta_log_density(rating, belief, nu)
