"""Trials in the layouts of jsPsych, PsychoJS, Gorilla and oTree."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from fisherbeads.api.trial_files.reader import read_trials
from fisherbeads.api.trial_files.waves import number_visits, suggested_waves
from fisherbeads.cli import main
from fisherbeads.errors import InputError
from fisherbeads.tasks.beads.step import BeadsStep
from fisherbeads.tasks.draws.columns import CHOICE
from fisherbeads.tasks.draws.step import DrawsStep

SAVED = Path(__file__).parent / "saved"
CLEAN = pd.read_csv(SAVED / "clean.csv")
WIDE = {
    "participant_column": "participant.code",
    "bead_column": "urns.*.player.bead",
    "answer_column": "urns.*.player.rating",
    "sequence_length": 8,
}


def read(source, **options):
    return read_trials(BeadsStep, source, {"scale": "0-100"} | options, with_constants=True)


def assert_clean(found):
    assert list(found.identities["participant"]) == ["s01", "s02"]
    for visit, (_, own) in zip(found.visits, CLEAN.groupby("participant"), strict=True):
        assert visit.finished
        own = own.assign(steps=101)  # as the scale 0-100 says
        for name, values in visit.trials.items():
            np.testing.assert_allclose(values * (100 if name == "rating" else 1), own[name])


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("rows-between-trials.csv", []),
        ("file-per-person", []),
        ("joined-files.csv", []),
        ("bead-labels.csv", ["--blue", '["blue"]']),
        ("wide-rows.csv", [f"--{name.replace('_', '-')}={value}" for name, value in WIDE.items()]),
        ("seconds.csv", ["--rt-column", "slider.rt", "--rt-unit", "s"]),
    ],
)
def test_each_layout_gives_the_fits_of_the_clean_file(tmp_path, name, options):
    command = ["fit", "beads", str(SAVED / name), "--scale", "0-100", "--out", str(tmp_path)]
    result = CliRunner().invoke(main, [*command, *options])
    assert result.exit_code == 0, result.output
    fits = pd.read_csv(tmp_path / "fits.csv").query("model == 'HGF6'")
    assert list(fits["log_evidence"]) == pytest.approx([20.8067, 16.0227], abs=1e-4)
    assert pd.read_csv(tmp_path / "quality.csv").empty
    assert ("Skipped" in result.output) == ("rows" in name)


def test_each_interface_names_an_option_in_its_own_way(tmp_path):
    command = ["fit", "beads", str(SAVED / "seconds.csv"), "--out", str(tmp_path)]
    output = CliRunner().invoke(main, [*command, "--rt-column", "slider.rt"]).output
    assert "with --scale" in output and "set --rt-unit to s" in output
    with pytest.raises(InputError, match="set `rt_unit` to s"):
        read(SAVED / "seconds.csv", rt_column="slider.rt")


def test_lists_of_paths_and_frames_and_a_file_named_twice():
    first = SAVED / "file-per-person" / "s01.csv"
    assert_clean(read([str(first), first, CLEAN[CLEAN["participant"] == "s02"]]))


def test_a_file_without_ids_is_one_person_and_one_without_trials_is_named(tmp_path):
    for name, own in CLEAN.groupby("participant"):
        own.drop(columns="participant").to_csv(tmp_path / f"{name}.csv", index=False)
    (tmp_path / "s03.csv").write_text("participant,date\ns03,today\n")
    (tmp_path / "s04.csv").touch()
    assert_clean(found := read(tmp_path))
    assert "No trials are in s03.csv, s04.csv." in found.notes


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.permutations(list(CLEAN.columns)), st.sets(st.integers(0, 31)), st.booleans())
def test_joined_files_with_any_columns_and_rows_between(tmp_path_factory, order, gaps, extra):
    between = CLEAN.loc[list(gaps), ["participant"]].assign(rating="space")
    first, second = pd.concat([CLEAN, between]).sort_index().groupby("participant")
    second = second[1][order].assign(browser="x") if extra else second[1][order]
    path = tmp_path_factory.mktemp("joined") / "all.csv"
    path.write_bytes(
        b"".join(f.to_csv(index=False).encode("utf-8-sig") for f in (first[1], second))
    )
    assert_clean(read(path))


def test_rows_that_look_like_trials_are_left_out_by_where():
    both = pd.concat([CLEAN.assign(screen="rate"), CLEAN.assign(screen="show", rating=None)])
    with pytest.raises(InputError, match="pick the trials with `where`"):
        read(both)
    for where in ("screen=Rate", {"screen": "rate"}, ["screen!=show"]):
        assert_clean(read(both, where=where))
    assert_clean(read(CLEAN.assign(phase="block1"), where="phase=block1"))


@pytest.mark.parametrize("labels", [("g.png", "y.png"), (0, 1), ("red", "blue"), (2.0, 1.0)])
def test_either_label_is_enough(labels):
    theirs = CLEAN.assign(bead=CLEAN["bead"].map({1: labels[0], 0: labels[1]}))
    assert_clean(read(theirs, blue=labels[0]))
    assert_clean(read(theirs, red=labels[1]))


def test_whole_numbers_as_numpy_writes_them(tmp_path):
    as_floats = CLEAN.astype(dict.fromkeys(CLEAN.columns[1:], float))
    as_floats.to_csv(tmp_path / "t.csv", index=False, float_format="%.18e")
    assert_clean(read(tmp_path / "t.csv"))


def test_someone_who_stopped_early_is_unfinished():
    wide = pd.read_csv(SAVED / "wide-rows.csv")
    wide.iloc[1, 17:] = None
    long = CLEAN.drop(columns=["sequence", "trial"])[:-3]
    for found in (read(wide, **WIDE), read(long, sequence_length=8)):
        assert [visit.finished for visit in found.visits] == [True, False]


@pytest.mark.parametrize(
    ("trials", "options", "message"),
    [
        (CLEAN.assign(rating=CLEAN["rating"] // 15 + 1), {}, "from 2 to 7.*hardly 0-100"),
        (CLEAN.assign(rating=CLEAN["rating"] / 100), {}, "hardly 0-100"),
        (CLEAN, {"rt_unit": "s", "rt_column": "big"}, "no column 'big'"),
        (CLEAN, {"rt_unit": "s"}, "looks like milliseconds"),
        (CLEAN.assign(phase="practice"), {}, "All the trials are practice"),
        (CLEAN.assign(rating=None), {}, "No trial has an answer"),
        (CLEAN.rename(columns={"participant": "Subject"}), {}, "'Subject' looks like ids"),
        (CLEAN, {"where": "sequence=9"}, "No row has sequence=9"),
        (CLEAN, {"blue": "green"}, "Nothing under 'bead' is 'green'"),
        (CLEAN.assign(bead=CLEAN["trial"] % 3), {"blue": 2}, "'1' under 'bead' is neither"),
        (CLEAN.assign(majority=0.8), {}, "0.8 under 'majority' is not from 51 to 99"),
        (CLEAN, {"prior_column": "x"}, "`prior_column` is no option"),
        (CLEAN, {"bead_column": "bead_*"}, r"No column is called 'bead_\*'"),
        ([CLEAN.drop(columns="trial")] * 2, {}, "table 2: Row 0: .* also in table 1"),
        (7, {}, "Give a file"),
        ([], {}, "at least one"),
        ("nowhere.csv", {}, "no file or folder"),
    ],
)
def test_implausible_readings_are_refused_with_their_cause(trials, options, message):
    with pytest.raises(InputError, match=message):
        read(trials, **options)


def test_all_problems_are_told_at_once():
    with pytest.raises(InputError, match=r"(?s)outside the scale.*`blue`.*`rt_unit`"):
        read(CLEAN.assign(bead="x", rt_ms=1.5), scale="0-1")


def test_an_empty_optional_column_counts_as_absent():
    found = read(CLEAN.assign(phase="", jar_change=None, trial=None, majority=""))
    assert_clean(found)
    assert found.visits[0].trials.keys() == {"bead", "rating", "steps", "sequence", "rt_ms"}


def test_named_steps_are_read_apart_and_a_counter_called_step_is_ignored():
    twice = pd.concat([CLEAN.assign(step="easy"), CLEAN.assign(step="hard")])
    assert list(read(twice).identities["step"]) == ["easy", "easy", "hard", "hard"]
    assert_clean(read(CLEAN.assign(step=CLEAN["trial"])))


def test_columns_that_are_constant_for_a_person_are_kept():
    group = CLEAN["participant"].map({"s01": "ASD", "s02": "None"})
    found = read(CLEAN.assign(group=group.mask(CLEAN["trial"] > 1), key=CLEAN["trial"]))
    assert found.constants == {"group": {0: "ASD", 1: "None"}}


def test_draws_with_labels_and_beads_that_were_never_seen():
    theirs = pd.DataFrame(
        {"participant": "a", "sequence": [1, 1, 1, 2], "bead": list("gygy")}
        | {"choice": ["more", "g", None, "y"]}
    )
    options = {"blue": "g", "draw": "more", "majority": 85, "max_draws": 20}
    trials = read_trials(DrawsStep, theirs, options).visits[0].trials
    assert list(trials["choice"]) == [CHOICE.code(name) for name in ("draw", "blue", "red")]
    assert (list(trials["bead"]), *trials["majority"][:1], trials["max_draws"][0]) == (
        [1, 0, 0],
        85,
        20,
    )


@pytest.mark.parametrize(
    ("sessions", "numbers"),
    [
        ("a:10 a:2 b:10", [(2, 1), (1, 1), (2, 1)]),
        ("a:post a:pre b:Post c:follow-up", [(2, 1), (1, 1), (2, 1), (3, 1)]),
        ("a:T10 a:T9", [(2, 1), (1, 1)]),
        ("a:xk3 b:xk3 c:q7w", [(1, 1)] * 3),
    ],
)
def test_one_mapping_numbers_everyones_visits(sessions, numbers):
    rows = [(*pair.split(":"), 1, 1, 50) for pair in sessions.split()]
    columns = ["participant", "session", "sequence", "bead", "rating"]
    visits = read(pd.DataFrame(rows, columns=columns)).visits
    assert number_visits(visits, suggested_waves(visits)) == numbers
