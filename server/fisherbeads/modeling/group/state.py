"""What the compiled sampler works on.

    theta[occasion] = design[occasion] @ effects + terms[PERSON, person] + terms[OCCASION, occasion]

If nobody came twice, there is only the first level of terms.
"""

from typing import NamedTuple

from fisherbeads.modeling.compiled import Floats
from fisherbeads.modeling.group.likelihood import Integers

PERSON, OCCASION = range(2)
# Parameters move in two blocks: the model's own, and the rates of lapses and repeats.
OWN, RATES = range(2)


class Structure(NamedTuple):
    """The study and the priors. A person's occasions lie side by side, from `bounds[person]` on."""

    design: Floats
    bounds: Integers
    # Each person's mean row of the design.
    person_design: Floats
    # People with equally many occasions form a stratum. `grams` holds X'X of each stratum's mean
    # rows, and last that of the deviations from those means.
    strata: Integers
    stratum_sizes: Floats
    grams: Floats
    prior_mean: Floats
    prior_precision: Floats
    # The inverse Wishart prior of each level's covariance: its scale's diagonal, and its degrees.
    wishart_scale: Floats
    wishart_degrees: float


class Chain(NamedTuple):
    theta: Floats
    effects: Floats
    terms: Floats
    precisions: Floats
    # Each answer's chance if given with care, and each occasion's log likelihood.
    careful: Floats
    likelihoods: Floats
    # The same for a proposal.
    new_theta: Floats
    new_careful: Floats
    new_likelihoods: Floats
    # Room to work in.
    matrices: Floats
    vectors: Floats
    sums: Floats


class Tuning(NamedTuple):
    """What the warm-up learns. Only `power` changes the posterior; the rest is for speed."""

    # The likelihood is raised to this power, to allow for dependence between answers.
    power: float
    # Each occasion's likelihood, roughly: exp(slope' theta - theta' curvature theta / 2).
    curvature: Floats
    slope: Floats
    # How many proposals an occasion gets in a sweep, on average.
    efforts: Floats
    # By level, block, and person or occasion.
    strides: Floats
    # For moves of the whole population, by parameter: how often, and their shape and lengths.
    frequencies: Floats
    shift_shapes: Floats
    population_strides: Floats
