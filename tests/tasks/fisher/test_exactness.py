from random import Random

import pytest

from fisherbeads.tasks.fisher.step import FisherStep

STEP = FisherStep()
PLAN = STEP.plan(Random(1))
BY_MOUSE = {"input": "mouse", "counts": {"clicks": 1}}


def flags(answer, how=BY_MOUSE):
    answers = {
        index: how | {"confidence": answer(shown["prior"], shown["likelihood"])}
        for index, shown in enumerate(PLAN)
    }
    return [flag.flag for flag in STEP.software_flags(PLAN, answers)]


def bayes(prior, likelihood):
    return prior * likelihood / (prior * likelihood + (1 - prior) * (1 - likelihood))


@pytest.mark.parametrize("rule", [bayes, lambda prior, likelihood: (prior + likelihood) / 2])
def test_any_formula_is_too_exact(rule):
    assert flags(rule) == ["too_exact"]


@pytest.mark.parametrize("how", [{"input": "keyboard"}, {"input": "touch"}, {"input": "mouse"}])
def test_keys_touches_and_a_screen_readers_clicks_are_never_too_exact(how):
    assert flags(bayes, how) == []


@pytest.mark.parametrize(
    "rule", [bayes, lambda *cues: round(4 * bayes(*cues)) / 4], ids=["Bayes", "five spots"]
)
def test_a_faultless_judge_whose_hand_errs_by_four_pixels_is_not(rule):
    random = Random(1)
    assert not any(flags(lambda *cues: rule(*cues) + random.gauss(0, 0.005)) for _ in range(200))
