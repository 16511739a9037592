import numpy as np
import pytest

from benchmarks.responders import CARELESS, genuine
from fisherbeads.tasks.beads.scoring import MODELLED
from fisherbeads.tasks.beads.step import ANALOGUE_SEQUENCES, BeadsStep
from tests.tasks.cohorts import changed, levels, stored_rows

STEP = BeadsStep()


@pytest.mark.parametrize(
    ("count", "rating", "expected"),
    [
        (8, None, {}),
        (9, None, {"too_little_data": "exclude"}),
        (None, 0.5, {"constant": "review"}),
        (None, lambda row: 1 - row["rating"], {"reversed": "review"}),
        (None, lambda row: row["trial"] % 7 / 6, {"unrelated": "review"}),
        (None, lambda row: row["bead"], {"only_ends": "review"}),
    ],
)
def test_each_rule(count, rating, expected):
    assert levels(STEP, changed(stored_rows(STEP), count, rating=rating)) == expected


def test_one_sequence_can_rightly_stay_on_one_side():
    step = BeadsStep(scale="analogue", sequences=ANALOGUE_SEQUENCES)
    assert levels(step, changed(stored_rows(step), rating=lambda row: 0.1 + row["bead"] / 4)) == {}


def test_careless_people_are_flagged_and_patients_are_never_excluded():
    random = np.random.default_rng(1)

    def raised(respond):
        return [list(MODELLED.flags(STEP, respond(STEP, random))) for _ in range(400)]

    for respond in CARELESS.values():
        assert np.mean(list(map(bool, raised(respond)))) >= 0.9
    for group in (0, 1):
        people = raised(genuine(group=group))
        assert np.mean(list(map(bool, people))) <= 0.1
        assert {flag.level for flags in people for flag in flags} == {"review"}
