import pandas as pd
import pytest

import fisherbeads
from fisherbeads.api.trial_files import collector, reader
from fisherbeads.errors import InputError
from fisherbeads.files import tables

FISHER = fisherbeads.simulate("fisher", 2).trials.replace({"c00001": "007", "c00002": "7"})
BEADS = fisherbeads.simulate("beads", 2).trials


@pytest.fixture
def saved(tmp_path):
    def save(content, **how):
        path = tmp_path / "trials.csv"
        text = content if isinstance(content, str) else content.to_csv(index=False, **how)
        path.write_text(text, encoding="utf-8", newline="")
        return path

    return save


def assert_same(task, source, clean, **options):
    found, expected = fisherbeads.fit(task, source, **options), fisherbeads.fit(task, clean)
    kept = ["participant", "model", "objective"]
    pd.testing.assert_frame_equal(found.fits[kept], expected.fits[kept], atol=1e-6)


def test_ids_stay_as_typed_in_a_european_excel_file_read_in_pieces(saved, monkeypatch):
    monkeypatch.setattr(tables, "CHUNK_CELLS", 70)
    path = saved("\ufeffMy study;;\r\n\r\n" + FISHER.to_csv(index=False, sep=";", decimal=","))
    assert list(fisherbeads.fit("fisher", path).measures["participant"]) == ["007", "7"]
    assert_same("fisher", path, FISHER)


def test_a_workbook_gives_the_same(tmp_path):
    FISHER.to_excel(tmp_path / "trials.xlsx", startrow=2, startcol=1)
    assert_same("fisher", tmp_path / "trials.xlsx", FISHER)


def test_other_columns_and_scales(saved):
    theirs = pd.DataFrame(
        {"Subject ID": FISHER["participant"], "likelihood": 100 * FISHER["prior"]}
        | {"cue": 100 * FISHER["likelihood"], "resp": 100 * FISHER["confidence"] - 50}
    )
    names = {"participant_column": "subject_id", "prior_column": "likelihood"}
    names |= {"likelihood_column": "cue", "answer_column": "resp"}
    assert_same("fisher", saved(theirs), FISHER, scale="-50 to 50", stimulus_scale="0-100", **names)


@pytest.mark.parametrize("scale", ["0-1", "0-100"])
def test_percent_signs_mean_the_same_on_either_scale(saved, scale):
    percent = FISHER.assign(confidence=FISHER["confidence"].map("{:.2%}".format))
    assert_same("fisher", saved(percent), FISHER, scale=scale)


def test_beads_as_words_on_a_scale_for_the_red_jar_without_sequences(saved):
    theirs = BEADS.assign(
        bead=BEADS["bead"].map({0: "Red", 1: "Blue"}), rating=7 - 6 * BEADS["rating"]
    )
    path = saved(theirs[["participant", "bead", "rating"]].round(9))
    assert_same("beads", path, BEADS, scale="7-1", sequence_length=10, majority=80)


def test_sequences_can_have_names(saved):
    assert_same(
        "beads", saved(BEADS.assign(sequence=BEADS["sequence"].map(" DBCA".__getitem__))), BEADS
    )


@pytest.mark.parametrize(
    ("spelling", "code"), [("", ""), ("NA", ""), ("-99", "-99"), ("skip", "SKIP")]
)
def test_missing_answers(saved, spelling, code):
    gappy = BEADS.assign(rating=BEADS["rating"].mask(BEADS["trial"] == 3))
    assert_same("beads", saved(gappy, na_rep=spelling), gappy, missing=code)


def test_a_guarded_id_is_read_without_its_guard(saved):
    path = saved(FISHER.replace({"007": "'=1+1"}))
    assert fisherbeads.fit("fisher", path).fits["participant"][0] == "=1+1"


F, B = "participant,trial,prior,likelihood,confidence\n", "participant,sequence,trial,bead,rating\n"


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("Title\n\n" + F + "a,1,.2,.3,.4\na,2,.2,.3,55", {}, r"Row 5: 55 .* 0-1\. .*`scale`"),
        (F + "a,1,.2,.3,0", {"scale": "1-7"}, "Row 2: 0 .* 1-7"),
        (F + "a,1,20,30,.4", {}, "Row 2: 20 under 'prior'.*`stimulus_scale`"),
        (F + "a,1,,.3,.4", {}, "Row 2: a missing value under 'prior'"),
        (F + "a,1,.2,.3,sure", {}, "Row 2: 'sure' under 'confidence' is no number"),
        (F + " ,1,.2,.3,.4", {}, "Row 2: the participant is missing"),
        (F + "a,1.5,.2,.3,.4", {}, "no whole number"),
        (F + "a,1,.2,.3,.4\nb,1,.2,.3,.4\na,1,.2,.3,.4", {}, "Row 4: .*also in row 2.*two visits"),
        (F.replace("trial", "phase") + "a,warm,.2,.3,.4", {}, "Row 2: the phase 'warm'"),
        (F.replace("trial", "Prior") + "a,.2,.2,.3,.4", {}, "Two columns"),
        (F.replace("confidence", "answer"), {}, "'confidence'.*`answer_column`.*\n.*answer"),
        (F, {"rt_column": "time"}, "no column 'time'"),
        (F, {}, "no rows"),
        (B + "a,1,1,2,.5", {}, "Row 2: '2' .* neither blue nor red"),
        (B + "a,1,1,1,.5\na,1,3,1,.5", {}, "Row 3: the trial before this one is missing"),
        (B + "a,1,1,1,.5", {"sequence_length": 1}, "omit `sequence_length`"),
        ("participant,bead,rating\na,1,.5", {}, "or give `sequence_length`"),
        ("participant,bead,rating\na,1,.5", {"sequence_length": 2}, "sequences of 2"),
        (
            "participant,sequence,bead,rating\na,A,1,.5\na,B,1,.5\na,A,1,.5",
            {},
            "Row 4: .*further up",
        ),
    ],
)
def test_what_cannot_be_used_is_refused_with_its_row_and_the_remedy(saved, text, options, message):
    with pytest.raises(InputError, match=message):
        fisherbeads.fit("beads" if "bead" in text else "fisher", saved(text), **options)


@pytest.mark.parametrize(
    ("module", "limit"), [(collector, "MOST_ROWS"), (reader, "MOST_TRIALS_EACH")]
)
def test_limits(monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 100)
    with pytest.raises(InputError, match="100"):
        fisherbeads.fit("fisher", FISHER)
