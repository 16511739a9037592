"""axe-core on every page of the dashboard, and nothing wider than a small screen."""

from fisherbeads.db.tables import InvitationRow
from fisherbeads.sessions import demo
from tests.browser.researcher import Researcher
from tests.support.lab import prolific_ids
from tests.support.processes import Server

OVERFLOWS = "() => document.documentElement.scrollWidth > innerWidth"
STUDY_PAGES = (
    *("", "/people", "/people?search=nobody", "/links", "/groups", "/review", "/download"),
    *("/team", "/planning", "/planning?kind=power", "/setup/text/basics", "/setup/text/wording"),
    *("/setup/steps", "/setup/steps/0", "/setup/steps/1", "/setup/steps/2", "/setup/recruiting"),
    *("/setup/file", "/planning?kind=design"),
)


def test_every_page(prolific, lab, server, new_page, person, violations, tmp_path):
    with lab.database.write() as db:
        demo.add_demo(db, people=12, slug="study")
    real = person(1).complete()
    real.post("errors", message="An error", screen="lakes")
    person(2).complete(), prolific.submit(1), prolific.submit(3)
    page, found = new_page(viewport={"width": 390, "height": 800}), {}
    lead, home = Researcher(page, server), f"{server.url}/dashboard/studies/study"

    def audit(*addresses):
        for address in addresses or [None]:
            if address:
                page.goto(address)
            if problems := violations(page) + ["too wide"] * page.evaluate(OVERFLOWS):
                found[page.url] = problems

    audit(f"{server.url}/login", f"{server.url}/nowhere")
    lead.join()
    audit(
        *(f"{server.url}/dashboard{path}" for path in ("", "/new", "/import", "/account", "/lab"))
    )
    lead.press("Invite a colleague")
    audit()
    audit(page.get_by_label("One-time link", exact=True).input_value())
    audit(*(home + path for path in STUDY_PAGES))

    page.goto(f"{home}/links")
    lead.fill({"Labels, one per line": "A1"}).press("Make links")
    audit()
    lead.follow("Set up").fill({"Title": ""}).press("Save").sees("This must be filled in")
    audit()
    lead.follow("Results").sees("Reliability:").page.get_by_text("What to compare.").click()
    page.get_by_role("heading", name="Model comparison").first.click()
    audit()
    audit(f"{home}/people/{real.code}")
    (tmp_path / "t.csv").write_text(f"id,iq\n{prolific_ids(1)['PROLIFIC_PID']},99\nother,98")
    lead.follow("Groups").page.get_by_label("Table", exact=True).set_input_files(tmp_path / "t.csv")
    lead.sees("1 of 2 rows match")
    audit()
    lead.follow("Review and pay").press("Fetch from Prolific")
    audit()
    lead.press("Approve all 1 on Prolific…")
    audit()
    assert found == {}


def test_a_live_table_says_when_it_has_stopped(lab, running, new_page):
    lab.add_study()
    server, page = running(Server(lab.settings, "--no-worker")), new_page()
    lead = Researcher(page, server).join()
    page.goto(f"{server.url}/dashboard/studies/study/people")
    page.context.clear_cookies()
    lead.sees("not being kept up to date: you are logged out")


def test_a_reload_keeps_a_new_token_and_makes_no_second_invitation(lab, running, new_page):
    server, page = running(Server(lab.settings, "--no-worker")), new_page()
    lead = Researcher(page, server).join()
    for place, button, label in [
        ("Account", "Make a token", "Your API token"),
        ("Lab", "Invite a colleague", "One-time link"),
    ]:
        lead.follow(place).press(button)
        shown = page.get_by_label(label, exact=True).input_value()
        page.reload()
        assert page.get_by_label(label, exact=True).input_value() == shown
    assert len(lab.all(InvitationRow)) == 1
