"""Between a parameter's natural scale and the scale of its link, for numbers and arrays."""

from typing import Any

import numpy as np
from scipy.special import expit, logit

from fisherbeads.modeling.parameters import Link


def to_link(value: Any, link: Link) -> Any:
    """The ends of the link's range become infinite."""
    if link == "identity":
        return value
    with np.errstate(divide="ignore"):
        return np.log(value) if link == "log" else logit(value)


def from_link(x: Any, link: Link) -> Any:
    if link == "identity":
        return x
    return np.exp(x) if link == "log" else expit(x)
