"""A preview shows drafts and completion codes, so it ends with its holder's access."""

import pytest

from fisherbeads.db.tables import StudyRow
from tests.support.lab import SHORT_BEADS, Person

HOME, COLLEAGUE = "/dashboard/studies/study", "colleague@lab.example"


@pytest.mark.both_databases
@pytest.mark.parametrize("how", ["removed", "disabled", "disabled administrator"])
def test_a_preview_ends_with_the_membership_or_the_account(lab, client, researcher, person, how):
    study = lab.add_study(steps=[SHORT_BEADS])
    lab.add_user(COLLEAGUE, admin="administrator" in how)
    if "administrator" not in how:
        researcher.post(f"{HOME}/team", email=COLLEAGUE)
    theirs = Person(lab, client, {"preview": study.preview_key}).begin()
    under_way = person(1).begin()
    researcher.post(f"{HOME}/state", state="paused")
    if how == "removed":
        researcher.post(f"{HOME}/team", email=COLLEAGUE, remove=1)
    else:
        researcher.post("/dashboard/lab/disable", email=COLLEAGUE)
    lab.edit_study(title="A later draft")

    assert theirs.post("finish").status_code == 401
    assert theirs.try_enrol().status_code == 403
    under_way.send(under_way.trials())
    assert Person(lab, client, {"preview": lab.all(StudyRow)[0].preview_key}).complete()


def test_in_an_open_study_they_get_a_strangers_preview_without_codes(lab, client, researcher):
    study = lab.add_study(steps=[SHORT_BEADS])
    lab.add_user(COLLEAGUE, admin=False)
    researcher.post(f"{HOME}/team", email=COLLEAGUE)
    theirs = Person(lab, client, {"preview": study.preview_key})
    assert theirs.complete().finish()["code"]
    researcher.post(f"{HOME}/team", email=COLLEAGUE, remove=1)
    assert theirs.complete().finish()["code"] is None
