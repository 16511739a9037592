from collections import Counter
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fisherbeads.api.design import choosing, information, search
from fisherbeads.api.design.reliability import reliabilities
from fisherbeads.errors import InputError
from fisherbeads.modeling.parallel import silent
from fisherbeads.studies.presets import from_preset
from fisherbeads.tasks.beads import design as beads
from fisherbeads.tasks.beads.step import BeadsStep
from fisherbeads.tasks.contract.designing import Pool, with_settings
from fisherbeads.tasks.contract.modelled import draw_person, modelled
from fisherbeads.tasks.fisher.models import LOGIT
from fisherbeads.tasks.fisher.step import FisherStep

SWAP = str.maketrans("01", "10")


def assert_mirrored(step):
    cells = Counter((round(100 * t.prior), round(100 * t.likelihood)) for t in step.trials)
    assert all(cells[100 - p, 100 - red] == count <= 2 for (p, red), count in cells.items())


def assert_colours_swapped(step):
    shown = Counter((own.beads, own.majority) for own in step.sequences)
    assert all(shown[own.translate(SWAP), ratio] == n for (own, ratio), n in shown.items())


def test_the_presets_are_balanced_and_as_long_as_they_say():
    (fisher,), (rated,) = (from_preset(name).steps for name in ("fisher-short", "beads-efficient"))
    assert len(fisher.trials) == 66 and rated.length() == 40
    assert_mirrored(fisher)
    assert_colours_swapped(rated)
    assert all(own in beads.believable(10, ratio) for own, ratio in beads.EFFICIENT)


@pytest.mark.parametrize(
    ("sequence", "majority", "expected"),
    [
        ("1101111011", 80, True),
        ("1111111000", 80, True),
        ("1111111000", 85, False),
        ("1010101011", 80, False),
        ("1010101011", 60, True),
        ("1010101010", 60, False),
        ("1111111110", 99, False),
    ],
)
def test_a_sequence_must_be_believable_for_its_jar(sequence, majority, expected):
    assert (sequence in beads.believable(10, majority)) == expected


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(30, 500), st.sets(st.integers(51, 99), min_size=1, max_size=3), st.randoms())
def test_any_choice_of_beads_has_the_length_and_keeps_the_ratios(trials, ratios, random):
    step = BeadsStep(drawn=[{"majority": r} for r in ratios], incentive={"prize": 10})
    blocks = [b for p in beads.pools(step, trials) for b in random.choices(p.blocks, k=p.count)]
    chosen = with_settings(step, beads.settings(step, blocks))
    assert chosen.length() == trials - trials % 2 and set(chosen.majorities()) == ratios
    assert_colours_swapped(chosen)


def regression_information(trials, noise):
    cues = np.array([trials["prior"], trials["likelihood"]])
    columns = np.vstack([np.ones(cues.shape[1]), np.log(cues / (1 - cues))])
    return columns @ columns.T / noise**2


def test_information_is_that_of_a_linear_regression():
    step, task = modelled("fisher")
    shown = choosing.shown(task, step)
    found = information.Candidates(task, LOGIT, [shown]).information(np.array([0, 0.4, 0.4, -0.5]))
    expected = [*regression_information(shown, np.exp(-0.5)).diagonal(), 2 * 130]
    assert found[0].diagonal() == pytest.approx(expected, rel=0.07)


def test_reliability_is_that_of_a_linear_regression():
    cues = [(0.4, 0.3), (0.6, 0.7), (0.4, 0.7), (0.6, 0.3)] * 3
    step = FisherStep(trials=[{"prior": prior, "likelihood": red} for prior, red in cues])
    task, random = modelled(step)[1], np.random.default_rng(1)
    model = LOGIT.variant("STEADY", fixed={"noise": 0.8})
    people = [draw_person(model, random) for _ in range(1_000)]
    gains = 0.3**2 * regression_information(choosing.shown(task, step), 0.8).diagonal()
    found = reliabilities(task, step, model, people, random, silent)
    assert found == pytest.approx(gains / (1 + gains), abs=0.05)


def test_the_search_finds_the_best_of_all_choices():
    random = np.random.default_rng(2)
    gradients = random.normal(size=(12, 20, 3, 1)) * random.uniform(size=(12, 1, 3, 1))
    known = information.Information(gradients * gradients.swapaxes(2, 3), np.eye(3))
    standard = replace(known, blocks=known.blocks[:3])
    goal = search.Goal(known, search.estimation_error(np.ones(3), standard))
    choices = map(list, combinations(range(12), 3))
    best = min(choices, key=lambda own: goal.loss_at(known.prior + known.blocks[own].sum(axis=0)))
    assert search.best_blocks([Pool(range(12), 3)], [goal], silent) == best


@pytest.mark.usefixtures("few_people")
def test_chosen_fisher_trials_beat_the_papers_at_the_same_length():
    found = choosing.design(FisherStep(break_every=7), 131)
    assert len(found.step.trials) == 130 and found.step.break_every == 7
    assert_mirrored(found.step)
    means = found.parameters.groupby("design")["reliability"].mean()
    assert means["chosen"] > means["standard"] > 0.6
    assert len(found.models) == 2 * 5


@pytest.mark.parametrize(
    ("task", "trials", "options", "message"),
    [
        ("draws", 100, {}, "cannot be chosen for this task"),
        ("fisher", 11, {}, "at least 12"),
        ("fisher", 501, {}, "trials: .*500"),
        ("beads", 9, {}, "10 to 500 beads"),
        ("fisher", 60, {"model": "SB"}, "no belief parameter"),
        ("fisher", 60, {"model": "HGF6"}, "no model 'HGF6'"),
        ("beads", 40, {"population": "cats"}, "population"),
    ],
)
def test_what_cannot_be_designed_is_refused(task, trials, options, message):
    with pytest.raises(InputError, match=message):
        choosing.design(task, trials, **options)


def test_the_report_keeps_cues_in_steps_of_a_twentieth_apart():
    step, task = modelled(from_preset("fisher-short").steps[0])
    trials = choosing.shown(task, step)
    assert task.answering(task).cells(trials)[0]["prior"] == pytest.approx(trials["prior"])
