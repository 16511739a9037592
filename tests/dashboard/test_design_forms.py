"""Ratios, drawn sequences and bonuses can all be set in a step's form."""

from tests.support.builder import current, submit


def test_costly_draws_at_several_ratios(lab, researcher):
    lab.add_study(state="draft", steps=[{"task": "draws"}])
    page = submit(researcher, "steps/0", action="add drawn").text
    typed = {"sequences": "0 0 1\n110 60:40", "drawn.0.majority": "70", "scale": "likert"}
    prices = {"incentive.endowment": "70", "incentive.price": "1", "incentive.penalty": "50"}
    submit(researcher, "steps/0", page, **typed, **prices)

    [step] = current(lab).steps
    assert (step.lengths(), step.majorities()) == ([3, 3, *[20] * 6], [85, 70, 60])
    assert (step.scale, step.max_bonus()) == ("likert", 8 * 70)
    submit(researcher, "steps/0")
    assert current(lab).steps == [step]


def test_paid_ratings_with_a_ratio_of_their_own(lab, researcher):
    lab.add_study(state="draft", steps=[{"task": "beads"}])
    submit(researcher, "steps/0", **{"sequences.0.majority": "60", "incentive.prize": "50"})

    [step] = current(lab).steps
    assert (step.majorities(), step.max_bonus()) == ([80, 60], 150)
