"""Import and upload in a real browser, where the files must stay chosen."""

from pathlib import Path

from playwright.sync_api import expect

from tests.browser.researcher import Researcher

SAVED = Path(__file__).parents[1] / "files" / "saved"


def test_from_saved_files_to_groups(lab, server, new_page, violations, tmp_path):
    page = new_page()
    lead = Researcher(page, server).join()
    page.goto(f"{server.url}/dashboard/import")
    lead.fill({"Task": "Beads task"})
    page.get_by_label("Files", exact=True).set_input_files(sorted(SAVED.glob("file-per-person/*")))
    lead.sees("outside the scale 0-1")
    assert not violations(page)
    lead.fill({"Answer scale": "0-100"})
    page.keyboard.press("Enter")
    lead.sees("as they will be fitted")
    assert not violations(page)
    lead.fill({"Short name for the study": "no spaces"})
    page.get_by_role("button", name="Import", exact=True).click()
    lead.sees("up to 60 letters").fill({"Short name for the study": "mine"})
    with page.expect_navigation():
        page.get_by_role("button", name="Import", exact=True).dblclick()
    lead.sees("Imported.").sees("s02").follow("Groups")

    (tmp_path / "people.csv").write_text("code,site\ns01,1\ns02,2\n")
    page.get_by_label("Table", exact=True).set_input_files(tmp_path / "people.csv")
    lead.sees("which column holds the ids").fill({"Column of ids": "code"}).sees("2 of 2 rows")
    lead.fill({"Kind of site": "Groups"}).sees("1 (1), 2 (1)").fill({"Share site": True})
    assert not violations(page)
    lead.press("Save").sees("Saved, with 2 matched.")
    expect(page.get_by_label("Share site")).to_be_checked()
    assert not violations(page)
