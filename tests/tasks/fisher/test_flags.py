import numpy as np
import pytest

from benchmarks.responders import CARELESS, genuine
from fisherbeads.tasks.fisher.scoring import MODELLED
from fisherbeads.tasks.fisher.step import FisherStep
from tests.tasks.cohorts import assess, changed, levels, stored_rows

STEP = FisherStep()
ROWS = stored_rows(STEP)


@pytest.mark.parametrize(
    ("count", "change", "expected"),
    [
        (0, {}, {}),
        (26, {"interrupted": True}, {}),
        (27, {"interrupted": True}, {"too_little_data": "exclude"}),
        (27, {"confidence": None}, {"too_little_data": "exclude"}),
        (32, {"rt_ms": 249}, {}),
        (33, {"rt_ms": 249}, {"very_fast": "exclude"}),
        (66, {"rt_ms": 10_001}, {"very_slow": "review"}),
        (13, {"focus_lost": True}, {}),
        (14, {"focus_lost": True}, {"away": "review"}),
        (14, {"hidden": True}, {"away": "review"}),
        (14, {"mistimed": True}, {"mistimed": "review"}),
        (None, {"confidence": 0.5}, {"constant": "exclude"}),
        (None, {"confidence": lambda row: 1 - row["confidence"]}, {"reversed": "exclude"}),
        (None, {"confidence": lambda row: row["trial"] % 7 / 6}, {"unrelated": "exclude"}),
        (None, {"confidence": lambda row: 0.51 + row["confidence"] / 3}, {"one_side": "exclude"}),
        (None, {"confidence": lambda row: round(row["confidence"])}, {"only_ends": "review"}),
        (None, {"confidence": lambda row: row["likelihood"]}, {"cue_ignored": "review"}),
        (None, {"confidence": lambda row: row["prior"]}, {"cue_ignored": "review"}),
    ],
)
def test_each_rule(count, change, expected):
    assert levels(STEP, changed(ROWS, count, **change)) == expected


def test_a_flag_gives_its_value_and_the_studys_threshold():
    strict = FisherStep(flags={"fast_ms": 300, "max_fast_share": 0.05})
    [flag] = assess(strict, changed(ROWS, 13, rt_ms=280)).flags
    assert (flag.value, flag.threshold) == (0.1, 0.05)
    assert flag.detail == "10% of the answers took under 300 ms."


def test_careless_people_are_excluded_and_genuine_ones_are_not():
    random = np.random.default_rng(1)

    def share(respond, *counted):
        people = (MODELLED.flags(STEP, respond(STEP, random)) for _ in range(200))
        return np.mean([any(flag.level in counted for flag in flags) for flags in people])

    assert all(share(respond, "exclude") >= 0.95 for respond in CARELESS.values())
    assert share(genuine(), "exclude") <= 0.02
    assert share(genuine(), "exclude", "review") <= 0.1
