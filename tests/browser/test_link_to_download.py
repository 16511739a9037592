"""The whole path: a Prolific link, both published tasks, and the researcher's files."""

from io import BytesIO

import pandas as pd

from fisherbeads.db.tables import FitRow, FlagRow
from tests.browser.expectations import assert_stored
from tests.browser.hosted import CODES
from tests.support.processes import wait_for

RIVALS = ("LOGIT", "IDEAL", "WEIGHTED", "HAZARD")
MODELS = {*RIVALS, "SB", "WB", "CII", "CINI", *(f"HGF{number}" for number in range(1, 7))}


def test_the_researcher_downloads_what_was_shown_and_clicked(host, visit, site_researcher):
    study = host({"task": "fisher", "fixation_ms": 17, "baskets_ms": 17}, {"task": "beads"})
    screens = []
    person = visit(study.link).proceed_to("end", screens.append)
    assert person.code == CODES["completed"]
    assert [screens.count(name) for name in ("lakes", "break", "bead", "jars")] == [141, 5, 40, 4]

    wait_for(lambda: len(study.stored(FitRow)) == len(MODELS) and study.stored(FlagRow))
    names = ("fisher_trials", "beads_trials", "fits", "quality")
    fisher, beads, fits, quality = (
        pd.read_csv(BytesIO(site_researcher.get(f"{study.dashboard}/files/{name}.csv").content))
        for name in names
    )

    assert_stored(fisher.to_dict("records"), person.fisher)
    assert_stored(beads.to_dict("records"), person.beads)
    assert list(fisher["phase"]) == ["practice"] * 11 + ["main"] * 130
    assert set(fits["model"]) == MODELS
    assert fits["objective"].notna().all()
    # This person trusts the lakes fully and the baskets less, which swapped sides would not show.
    weighted = fits.set_index("model").loc["WB"]
    assert 0.3 < weighted["w_p"] < 0.9 < weighted["w_s"]
    assert any("automated" in flag for flag in quality["flag"])
