"""One round of all the sampler's moves."""

import numpy as np

from fisherbeads.modeling.group.algebra import kernel
from fisherbeads.modeling.group.likelihood import Chances, Data, Predict
from fisherbeads.modeling.group.people_moves import move_people
from fisherbeads.modeling.group.population_moves import (
    draw_effects,
    draw_precision,
    draw_terms,
    reshape,
    shift,
)
from fisherbeads.modeling.group.state import RATES, Chain, Structure, Tuning


@kernel()
def sweep(
    predict: Predict,
    chances: Chances,
    data: Data,
    structure: Structure,
    tuning: Tuning,
    chain: Chain,
    times: int,
    whole: bool,
    learning: float,
    random: np.random.Generator,
) -> None:
    """Unless `whole`, the population stays as it is. `learning` is how fast strides adapt."""
    draw_terms(structure, chain, random)
    for _ in range(times):
        for level in range(len(chain.terms)):
            for block in range(RATES + 1):
                move_people(
                    predict, chances, data, structure, tuning, chain, level, block, learning, random
                )
        if whole:
            draw_effects(structure, chain, random)
        draw_terms(structure, chain, random)
        if not whole:
            continue
        for level in range(len(chain.terms)):
            draw_precision(structure, chain, level, random)
        for j in range(len(tuning.frequencies)):
            for _ in range(int(tuning.frequencies[j] + random.random())):
                shift(predict, chances, data, structure, tuning, chain, j, learning, random)
                level, shear = int(len(chain.terms) * random.random()), random.random() < 0.5
                reshape(
                    predict, chances, data, structure, tuning, chain,
                    j, level, shear, learning, random,
                )  # fmt: skip
