import pytest
from pydantic import ValidationError

from fisherbeads.studies.definition import Study


def study(conditions, fisher_for=(), beads_for=(), **settings):
    steps = [{"task": "fisher", "only_for": fisher_for}, {"task": "beads", "only_for": beads_for}]
    return Study(title="T", conditions=conditions, steps=steps, **settings)


def test_a_condition_has_its_own_steps_and_orders():
    content = study(["a", "b"], fisher_for=["a"], counterbalance=["fisher", "beads"])
    assert content.orders("a") == content.orders() == [["fisher", "beads"], ["beads", "fisher"]]
    assert content.orders("b") == [["beads"]]
    assert "only_for" not in content.steps[0].for_browser()


def test_a_study_takes_as_long_as_its_longest_condition():
    fisher_alone = Study(title="T", steps=[{"task": "fisher"}])
    assert study(["a", "b"], ["a"], ["b"]).minutes() == fisher_alone.minutes() < study([]).minutes()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ((["a", "b"], ["c"]), "only for c, which is no condition"),
        ((["a", "b"], ["a"], ["a"]), "The condition b has no step"),
        ((["a", "A"],), "a name of its own"),
    ],
)
def test_conditions_that_cannot_work_are_refused(settings, message):
    with pytest.raises(ValidationError, match=message):
        study(*settings)
