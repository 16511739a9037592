import pandas as pd
import pytest

import fisherbeads
from fisherbeads.errors import InputError
from fisherbeads.files.missing_codes import refuse_missing_codes


@pytest.mark.parametrize("role", ["traits", "covariates"])
@pytest.mark.parametrize("analysis", ["report", "effects"])
def test_a_code_for_a_missing_score_is_refused_in_the_column_that_is_used(analysis, role):
    cohort = fisherbeads.simulate("beads", 6)
    people = cohort.parameters[["participant"]].assign(
        unused=[1, 2, 3, 4, 5, 999], pdi=[3, 9, -99, 4, 12, 7]
    )
    with pytest.raises(InputError, match=r"“pdi” holds -99.*Empty those cells"):
        getattr(fisherbeads, analysis)("beads", cohort.trials, people=people, **{role: ["pdi"]})


@pytest.mark.parametrize("scores", [[18, 60, -9], [18, 60, None, 999], [-3, 3, -99], [-88, -99]])
def test_a_code_stands_out_by_its_sign_or_its_distance(scores):
    with pytest.raises(InputError, match=f"holds {scores[-1]},"):
        refuse_missing_codes("score", pd.Series(scores))


@pytest.mark.parametrize("scores", [[400, 900, 999], [-6, 8, -9], [18.5, 60.5, 999.5], [None]])
def test_a_number_that_could_be_a_score_passes(scores):
    assert refuse_missing_codes("score", pd.Series(scores)) is None
