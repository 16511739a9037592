import io

import pandas as pd
import pytest
from click.testing import CliRunner

from fisherbeads.api.compare import compare as compare_fits
from fisherbeads.cli import main
from tests.stats.published import EVIDENCE, SPM

HEADER = "participant,model,log_evidence\n"
TWO_PEOPLE = "a,M1,-1.5\na,M2,-4\nb,M1,-2\nb,M2,-3.25\n"


@pytest.fixture
def compare(tmp_path):
    def run(text, *options):
        (tmp_path / "evidence.csv").write_text(text, encoding="utf-8")
        return CliRunner().invoke(main, ["compare", str(tmp_path / "evidence.csv"), *options])

    return run


def test_it_agrees_with_spm(compare):
    evidence, spm = EVIDENCE.query("case == 11"), SPM.query("case == 11")
    found = pd.read_csv(io.StringIO(compare(evidence.to_csv(index=False)).stdout))
    assert list(found["model"]) == list(spm["model"])
    for name in ("expected_frequency", "exceedance", "protected_exceedance"):
        assert list(found[name]) == pytest.approx(list(spm[name]), abs=0.005)


def test_people_without_every_evidence_are_named_and_change_nothing(compare):
    result = compare(HEADER + TWO_PEOPLE + "c,M1,NaN\nc,M2,9\nd,M2,9\n")
    assert result.stdout == compare(HEADER + TWO_PEOPLE).stdout
    assert result.stderr == "Left out for a missing log evidence: c, d\n"


def test_a_spreadsheets_spelling_gives_the_same_result(compare):
    text = "Participant;Model;Log evidence\n" + TWO_PEOPLE.replace(",", ";").replace(".", ",")
    assert compare(text).stdout == compare(HEADER + TWO_PEOPLE).stdout != ""


def test_a_model_that_was_fitted_to_nobody_is_left_out_and_not_the_people(compare):
    result = compare(HEADER + TWO_PEOPLE + "a,M3,\nb,M3,\n")
    assert result.stdout == compare(HEADER + TWO_PEOPLE).stdout
    assert result.stderr == "Left out for being fitted to nobody: M3\n"


def test_a_data_frame_gives_what_its_file_does_among_the_named_models(compare):
    fits = pd.read_csv(io.StringIO(HEADER + TWO_PEOPLE + "a,M3,5\nb,M3,\n")).assign(wave=2)
    found = compare_fits(fits, wave=2, among=["M1", "M2"]).table
    pd.testing.assert_frame_equal(
        found, pd.read_csv(io.StringIO(compare(HEADER + TWO_PEOPLE).stdout))
    )


def test_tasks_are_never_mixed(compare):
    rows = [f"beads,{row}" for row in TWO_PEOPLE.split()] + ["fisher,a,SB,1", "fisher,a,WB,2"]
    text = "task," + HEADER + "\n".join(rows)
    assert "Pick one with --task" in compare(text).stderr
    assert compare(text, "--task", "beads").stdout == compare(HEADER + TWO_PEOPLE).stdout


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("participant,model,bic\na,M1,3\n", "no column 'log_evidence'"),
        (HEADER, "at least two models"),
        (HEADER + "a,M1,1\nb,M2,1\n", "Nobody has the evidence of all"),
        (HEADER + TWO_PEOPLE + "a,M1,0\n", "Row 6: 'a' has a second evidence"),
        (HEADER + TWO_PEOPLE + ",M1,0\n", "Row 6 has no participant"),
        (HEADER + TWO_PEOPLE + "c,M1,-inf\n", "Row 6: '-inf'"),
    ],
)
def test_an_unusable_file_gets_a_message_and_no_numbers(compare, text, message):
    result = compare(text)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr
