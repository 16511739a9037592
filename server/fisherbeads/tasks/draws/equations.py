"""Draws to decision with a cost for each bead, written once for fitting, simulation and plots.

With q = majority / 100, after n beads of which k are blue:

    p       = s((2k - n) logit q)
    Q(blue) = -100 (1 - p)      Q(red) = -100 p
    Q(draw) = -cost + b V(n + 1, k + 1) + (1 - b) V(n + 1, k),    b = p q + (1 - p)(1 - q)
    choice  ~ softmax(Q / temperature), with no draw at n = max_draws
    V(n, k) = the mean of Q under that softmax
"""

from math import exp, inf, log

from fisherbeads.modeling.maths import logistic, logit

# The cost of choosing the wrong jar, which sets the unit of the other costs.
PENALTY = 100.0
# The codes of a choice.
RED, BLUE, DRAW = 0, 1, 2


def soft_value(first: float, second: float, third: float, temperature: float) -> float:
    """The mean of three values under their softmax. Only the third may be -inf."""
    top = max(first, second, third)
    one, two = exp((first - top) / temperature), exp((second - top) / temperature)
    three = exp((third - top) / temperature)
    return (one * first + two * second + (three * third if three else 0.0)) / (one + two + three)


def draw_values(majority: float, max_draws: float, cost: float, temperature: float) -> list[float]:
    """Q(draw) at index n (max_draws + 1) + lead, where one colour leads by so many beads."""
    last, q = int(max_draws), majority / 100
    chances = [logistic(lead * logit(q)) for lead in range(last + 1)]
    draws = [-inf] * (last + 1) ** 2
    # V by lead. One list serves all n, as n and n + 1 have leads of unlike parity.
    values = [0.0] * (last + 1)
    for seen in range(last, 0, -1):
        for lead in range(seen % 2, seen + 1, 2):
            p, draw = chances[lead], -inf
            if seen < last:
                grows = p * q + (1 - p) * (1 - q)
                draw = grows * values[lead + 1] + (1 - grows) * values[abs(lead - 1)] - cost
            draws[seen * (last + 1) + lead] = draw
            values[lead] = soft_value(-PENALTY * (1 - p), -PENALTY * p, draw, temperature)
    return draws


def action_values(
    majority: float, max_draws: float, seen: float, blue: float, draw_values: list[float]
) -> tuple[float, float, float]:
    """Q(red), Q(blue) and Q(draw)."""
    lead = 2 * blue - seen
    p = logistic(lead * logit(majority / 100))
    return -PENALTY * p, -PENALTY * (1 - p), draw_values[int(seen * (max_draws + 1) + abs(lead))]


def softmax_choices(
    choice: float, q_red: float, q_blue: float, q_draw: float, temperature: float
) -> float:
    top = max(q_red, q_blue, q_draw)
    red, blue = (q_red - top) / temperature, (q_blue - top) / temperature
    draw = (q_draw - top) / temperature
    chosen = red if choice == RED else blue if choice == BLUE else draw
    return chosen - log(exp(red) + exp(blue) + exp(draw))
