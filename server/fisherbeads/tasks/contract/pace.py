"""How quickly simulated people answer."""

from random import Random

from fisherbeads.tasks.contract.step import Row


def paced(answers: list[Row], seed: int) -> dict[int, Row]:
    """The answers by trial index, each with one person's response time and conditions."""
    random = Random(seed)
    usual_ms = 1_600 * random.lognormvariate(0, 0.3)
    return {
        index: {"rt_ms": round(usual_ms * random.lognormvariate(0, 0.4), 1), "refresh_hz": 60.0}
        | answer
        for index, answer in enumerate(answers)
    }
