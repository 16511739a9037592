import io

import pytest
from python_calamine import CalamineWorkbook

from fisherbeads.db.tables import PersonRow, TrialRow, VariablesRow
from tests.support.forms import form_values
from tests.support.lab import SHORT_BEADS, Person, read_csv, upload_table

PAGE = "/dashboard/studies/study/links"


@pytest.fixture(autouse=True)
def invited(lab, researcher):
    lab.add_study(steps=[SHORT_BEADS], recruiting={"recruiter": "personal", "waves": 2})
    researcher.post(PAGE, labels="007\n=B_1\nBx1")


def links(researcher, **query):
    rows = read_csv(researcher.get(f"{PAGE}/file", format="csv", **query).text)
    return {row["label"]: row for row in rows}


def key_of(researcher, label):
    return links(researcher)[label]["link_wave1"].partition("key=")[2]


def test_all_links_are_downloaded_at_once(lab, client, researcher):
    made = researcher.post(PAGE, labels="\n".join(["007", *map("N{}".format, range(300))]))
    assert "New: 300. Labels that had one already: 1." in made.text
    Person(lab, client, {"key": key_of(researcher, "007")}).enrol()
    listed = links(researcher)
    assert len(listed) == 303 and "'=B_1" in listed
    assert [label for label, row in listed.items() if row["opened"] == "1"] == ["007"]
    assert listed["007"]["link_wave2"].endswith(f"?wave=2&key={key_of(researcher, '007')}")
    book = CalamineWorkbook.from_filelike(io.BytesIO(researcher.get(f"{PAGE}/file").content))
    assert {"007", "=B_1"} <= {row[0] for row in book.get_sheet_by_index(0).to_python()}


@pytest.mark.both_databases
def test_search_finds_any_part_of_a_label_or_pseudonym(researcher):
    assert list(links(researcher, search="b_")) == ["'=B_1"]
    page = researcher.get(PAGE, search=links(researcher)["007"]["participant"][3:]).text
    assert "1 found" in page and "<td>007</td>" in page


def test_a_replaced_link_leads_to_the_same_session_and_the_old_one_nowhere(lab, client, researcher):
    old = key_of(researcher, "007")
    ada = Person(lab, client, {"key": old}).begin()
    researcher.post(f"{PAGE}/change", key=old)
    new = key_of(researcher, "007")
    assert "already replaced" in researcher.post(f"{PAGE}/change", key=old).text
    assert key_of(researcher, "007") == new != old
    assert ada.try_enrol().status_code == 400
    assert Person(lab, client, {"key": new}).enrol().code == ada.code


@pytest.mark.both_databases
def test_removal_erases_an_invitee_but_keeps_the_data_of_one_who_came(lab, client, researcher):
    keys = [key_of(researcher, label) for label in ("007", "Bx1")]
    upload_table(researcher, "id,iq\n007,99\nBx1,98")
    Person(lab, client, {"key": keys[0]}).complete()
    for key in keys:
        researcher.post(f"{PAGE}/change", key=key, remove=1)
        assert Person(lab, client, {"key": key}).try_enrol().status_code == 400
    assert list(links(researcher)) == ["'=B_1"] and lab.stored_ids() == {"007", "=B_1"}
    assert [row.content for row in lab.all(VariablesRow)] == [{"iq": 99}] and lab.all(TrialRow)


def test_a_link_cannot_be_changed_through_another_study(lab, researcher):
    lab.add_study("other")
    researcher.post(
        "/dashboard/studies/other/links/change", key=key_of(researcher, "007"), remove=1
    )
    assert not lab.all(PersonRow, PersonRow.link_key.is_(None))


def test_refused_labels_stay_on_the_form(researcher):
    form = form_values(researcher.get(PAGE).text) | {"labels": f"kept\n{'x' * 201}"}
    reply = researcher.post(PAGE, **form)
    assert reply.status_code == 400 and "kept" in reply.text and "Make links" in reply.text
