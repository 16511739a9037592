"""The search for a model's best parameters: a scan, descents from several points, then hops."""

import math

import numpy as np
from numba import types

from fisherbeads.modeling.compiled import (
    ANY_ORDER,
    BY_NOISE,
    BY_PREDICTION,
    BY_PREDICTION_TWICE,
    MATRIX,
    Floats,
    Loss,
    Predict,
    compiled,
)
from fisherbeads.modeling.problem import (
    LOGIT,
    PROBLEM,
    Axes,
    Problem,
    cholesky,
    inverse_link,
    loss_at,
)

DIFFERENCE = 1e-8
# Far out on the logit scale, a smaller step would not change the value at all.
LOGIT_DIFFERENCE = 1e-4
HESSIAN_DIFFERENCE = 1e-3
# A descent ends when a step gains less than this share of the cost.
ROUGH, FINE = 1e-6, 1e-12
ROUGH_STEPS, FINE_STEPS = 40, 200
# The curvature is corrected only after so many steps, since the first are long.
PLAIN_STEPS = 2
# The curvature that holds a parameter in place.
STIFF = 2.0**300
HOP_LENGTHS = (0.1, 0.3, 0.6, 0.2, 1.0)
MOST_HOPS_PER_REGION = 6
SAME_COST = 1e-4


@compiled()
def _cost(problem: Problem, x: Floats) -> float:
    axes = problem.axes
    cost = loss_at(problem, x)
    for j in range(len(x)):
        cost += axes[j].precision * (x[j] - axes[j].mean) ** 2 / 2
    return cost


@compiled()
def _fill_jacobian(problem: Problem, x: Floats, scratch: Floats, jacobian: Floats) -> None:
    """How the predictions, or else the noise, change with each parameter; by finite differences.

    `_cost` must just have visited x.
    """
    values, axes, outputs = problem.values, problem.axes, problem.outputs
    for i in range(len(x)):
        index = axes[i].index
        value = values[index]
        step = LOGIT_DIFFERENCE if axes[i].link == LOGIT else DIFFERENCE
        step = step if x[i] + step <= axes[i].high else -step
        moved = inverse_link(x[i] + step, axes[i].link)
        if index == problem.noise_index:
            for k in range(jacobian.shape[1]):
                jacobian[i, k] = (moved - value) / step
        else:
            values[index] = moved
            problem.predict(values, problem.table, scratch)
            values[index] = value
            for k in range(jacobian.shape[1]):
                jacobian[i, k] = (scratch[0, k] - outputs[0, k]) * (1 / step)


@compiled(fastmath=ANY_ORDER)
def _fill_gradient(problem: Problem, x: Floats, jacobian: Floats, gradient: Floats) -> None:
    axes, derivatives = problem.axes, problem.derivatives
    for i in range(len(x)):
        row = BY_NOISE if axes[i].index == problem.noise_index else BY_PREDICTION
        total = axes[i].precision * (x[i] - axes[i].mean)
        for k in range(jacobian.shape[1]):
            total += derivatives[row, k] * jacobian[i, k]
        gradient[i] = total


@compiled(fastmath=ANY_ORDER)
def _fill_curvature(problem: Problem, jacobian: Floats, curvature: Floats) -> None:
    """The Gauss-Newton approximation of the Hessian."""
    axes, derivatives, noise = problem.axes, problem.derivatives, problem.noise_index
    for i in range(len(axes)):
        for j in range(i + 1):
            row = BY_PREDICTION_TWICE + (axes[i].index == noise) + (axes[j].index == noise)
            total = axes[i].precision if i == j else 0.0
            for k in range(jacobian.shape[1]):
                total += derivatives[row, k] * jacobian[i, k] * jacobian[j, k]
            curvature[i, j] = curvature[j, i] = total


@compiled()
def _correct(curvature: Floats, step: Floats, change: Floats, expected: Floats) -> None:
    """Make the curvature agree with the gradient's last change (the BFGS update).

    Gauss-Newton alone crawls where a model fits badly, as it does for noisy people.
    """
    found = predicted = 0.0
    for i in range(len(step)):
        expected[i] = 0
        for j in range(len(step)):
            expected[i] += curvature[i, j] * step[j]
        found += change[i] * step[i]
        predicted += expected[i] * step[i]
    if found > 0 and predicted > 0:
        for i in range(len(step)):
            for j in range(len(step)):
                curvature[i, j] += change[i] * change[j] / found
                curvature[i, j] -= expected[i] * expected[j] / predicted


@compiled()
def _solve(factor: Floats, vector: Floats) -> None:
    """Divide in place by the matrix that has this Cholesky factor."""
    for i in range(len(vector)):
        for j in range(i):
            vector[i] -= factor[i, j] * vector[j]
        vector[i] /= factor[i, i]
    for i in range(len(vector) - 1, -1, -1):
        for j in range(i + 1, len(vector)):
            vector[i] -= factor[j, i] * vector[j]
        vector[i] /= factor[i, i]


@compiled()
def _to_limit(axes: Axes, x: Floats, i: int) -> float:
    down, up = float(axes[i].low - x[i]), float(axes[i].high - x[i])
    return down if -down < up else up


@compiled()
def _propose(
    axes: Axes,
    x: Floats,
    gradient: Floats,
    curvature: Floats,
    damping: float,
    factor: Floats,
    step: Floats,
) -> bool:
    """A damped Newton step. A parameter that would cross a limit is held at it.

    The others are then solved for again: merely cutting the step short stalls in narrow valleys.
    """
    size = len(x)
    held = 0  # one bit for each parameter
    for i in range(size):
        if x[i] <= axes[i].low if gradient[i] > 0 else x[i] >= axes[i].high:
            held |= 1 << i
    for _ in range(size + 1):
        for i in range(size):
            for j in range(i):
                factor[i, j] = curvature[i, j]
            if held >> i & 1:
                factor[i, i], step[i] = STIFF, STIFF * _to_limit(axes, x, i)
            else:
                factor[i, i] = curvature[i, i] + damping / axes[i].max_step ** 2
                step[i] = -gradient[i]
        if not cholesky(factor):
            return False
        _solve(factor, step)
        longest = 1.0
        for i in range(size):
            if held >> i & 1:
                step[i] = _to_limit(axes, x, i)
            longest = max(longest, abs(step[i]) / axes[i].max_step)
        first, overshoot = -1, 1.0
        for i in range(size):
            step[i] /= longest
            room = x[i] - axes[i].low if step[i] < 0 else axes[i].high - x[i]
            if not held >> i & 1 and abs(step[i]) > overshoot * room:
                first, overshoot = i, abs(step[i]) / room
        if first < 0:
            break
        held |= 1 << first
    return True


@compiled()
def _descend(problem: Problem, x: Floats, tolerance: float, quasi_newton: bool) -> float:
    """Move x to the nearest optimum (Levenberg-Marquardt within limits), and give its cost."""
    axes, size = problem.axes, len(x)
    scratch, jacobian = np.empty_like(problem.outputs), np.empty((size, problem.table.shape[1]))
    curvature, factor = np.empty((size, size)), np.empty((size, size))
    gradient, change, step, trial = np.zeros(size), np.zeros(size), np.zeros(size), np.zeros(size)
    cost = _cost(problem, x)
    if cost == math.inf:
        return cost
    damping = 0.1 * (1 + abs(cost)) if tolerance == ROUGH else 1e-6
    for taken in range(ROUGH_STEPS if tolerance == ROUGH else FINE_STEPS):
        for i in range(size):
            change[i] = gradient[i]
        _fill_jacobian(problem, x, scratch, jacobian)
        _fill_gradient(problem, x, jacobian, gradient)
        if taken <= PLAIN_STEPS or not quasi_newton:
            _fill_curvature(problem, jacobian, curvature)
        if taken > PLAIN_STEPS:
            for i in range(size):
                change[i] = gradient[i] - change[i]
            _correct(curvature, step, change, trial)
        gain = 0.0
        for _ in range(12):
            if _propose(axes, x, gradient, curvature, damping, factor, step):
                for i in range(size):
                    trial[i] = min(max(x[i] + step[i], axes[i].low), axes[i].high)
                gain = cost - _cost(problem, trial)
                if gain >= 0:
                    break
            damping = max(damping * 8, 1e-5)
        if not gain > 0:
            break
        for i in range(size):
            step[i] = trial[i] - x[i]
            x[i] = trial[i]
        cost -= gain
        damping /= 5
        if gain < tolerance * (1e-3 + abs(cost)):
            break
    return _cost(problem, x)


@compiled()
def _log_determinant(problem: Problem, x: Floats) -> float:
    """Of the Hessian at x, by central differences. NaN unless it is positive definite."""
    size = len(x)
    hessian, moved, steps = np.zeros((size, size)), x.copy(), np.empty(size)
    for i in range(size):
        # A narrow prior is the sign of a parameter in small units.
        steps[i] = HESSIAN_DIFFERENCE / math.sqrt(max(problem.axes[i].precision, 1))
    for i in range(size):
        for j in range(i + 1):
            for corner in range(4):
                along_i, along_j = 1 - 2 * (corner % 2), 1 - 2 * (corner // 2)
                moved[i] += along_i * steps[i]
                moved[j] += along_j * steps[j]
                weight = along_i * along_j / (4 * steps[i] * steps[j])
                hessian[i, j] += weight * _cost(problem, moved)
                moved[i], moved[j] = x[i], x[j]
    if not cholesky(hessian):
        return math.nan
    total = 0.0
    for i in range(size):
        total += 2 * math.log(hessian[i, i])
    return total


@compiled()
def _hop(axes: Axes, best: Floats, points: Floats, hop: int) -> Floats:
    """A start near the best point. Clipped predictions leave many optima close together."""
    x, length = best.copy(), HOP_LENGTHS[hop % len(HOP_LENGTHS)]
    for i in range(len(x)):
        # The difference of two scattered points is a direction on each parameter's own scale.
        direction = points[7 * hop % len(points), i] - points[(31 * hop + 17) % len(points), i]
        x[i] = min(max(x[i] + length * direction, axes[i].low), axes[i].high)
    return x


@compiled(
    types.UniTuple(types.float64, 3)(*PROBLEM, MATRIX, types.int64, types.boolean, types.boolean)
)
def search(
    noise_index: int,
    predict: Predict,
    loss: Loss,
    values: Floats,
    axes: Axes,
    table: Floats,
    answers: Floats,
    outputs: Floats,
    points: Floats,
    regions: int,
    quasi_newton: bool,
    with_hessian: bool,
) -> tuple[float, float, float]:
    """Leave the best parameters in `values`. Give their cost, their loss and ln |Hessian|.

    `points` lists equally many for each of the `regions`, and one descent starts from the best
    point of each: the best points overall would all lead into the same valley. With
    `quasi_newton`, the loss's own curvature is only a first guess, which the steps then improve.
    """
    given = (noise_index, predict, loss, values, axes, table, answers, outputs)
    plain = Problem(*given, np.empty((0, 0)))
    differentiated = Problem(*given, np.zeros((5, table.shape[1])))
    best, lowest = points[0].copy(), math.inf
    each = len(points) // regions
    for region in range(regions):
        start, least = region * each, math.inf
        for point in range(region * each, (region + 1) * each):
            cost = _cost(plain, points[point])
            if cost < least:
                start, least = point, cost
        x = points[start].copy()
        cost = _descend(differentiated, x, ROUGH, quasi_newton)
        if cost < lowest:
            best, lowest = x, cost
    # Hop until enough descents in a row come back, so that only rough surfaces take long.
    hop = returns = 0
    while returns < regions // 2 and hop < MOST_HOPS_PER_REGION * regions:
        x = _hop(axes, best, points, hop)
        cost = _descend(differentiated, x, ROUGH, quasi_newton)
        hop += 1
        returns = returns + 1 if abs(cost - lowest) < SAME_COST * (1 + abs(lowest)) else 0
        if cost < lowest:
            best, lowest = x, cost
    lowest = _descend(differentiated, best, FINE, quasi_newton)
    log_determinant = _log_determinant(plain, best) if with_hessian else math.nan
    return lowest, loss_at(plain, best), log_determinant
