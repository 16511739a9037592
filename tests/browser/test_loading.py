"""How the page's files arrive, and what happens when one does not."""

import pytest

from fisherbeads.studies.wording import TEXTS
from fisherbeads.web.joined_modules import modules_from
from fisherbeads.web.static_files import static_url
from tests.browser.hosted import beads, draws, fisher, questionnaire


def test_an_arrival_takes_seven_requests_at_most_whatever_its_tasks(host, visit):
    study = host(fisher(), beads("1"), draws("1"), questionnaire(wording=["I like maps."]))
    person, requests = visit(), []
    person.page.on("request", lambda request: requests.append(request.url))
    person.open(study.link).proceed_to("instructions")

    assert len(requests) <= 7, requests


def test_another_tasks_screens_share_the_pages_own_modules(host, visit):
    person = visit(host(beads("1")).link)
    replaced = person.page.evaluate(
        """async ([stage, own]) => (await import(stage)).Stage
            === (await import(own)).loadModule("participant/stage.js").Stage""",
        [static_url("participant/stage.js"), static_url("participant/joined.js")],
    )
    assert replaced


def test_a_module_that_cannot_be_joined_is_named():
    with pytest.raises(ValueError, match=r"a\.js cannot be joined.*export default"):
        modules_from("a.js", lambda path: "export default 1;\n")


@pytest.mark.parametrize("file", ["main.js", "joined.js", "joined.css"])
def test_a_file_that_fails_is_fetched_again_and_the_browser_is_not_blamed(host, visit, file):
    person = visit()
    person.page.route(f"**/{file}", lambda route: route.abort())
    person.page.goto(host(beads("1")).link)
    if file.endswith(".js"):
        person.page.get_by_text(TEXTS["loading_help"]).wait_for()
        assert not person.page.is_visible("#unsupported")
    with person.page.expect_navigation():
        person.page.unroute(f"**/{file}")

    person.page.wait_for_selector("[data-screen=consent]")
    assert person.page.evaluate("() => document.styleSheets[0].cssRules.length") > 0


def test_a_browser_that_cannot_run_the_scripts_is_told_so(host, visit, page_errors):
    person = visit()
    too_new = {"content_type": "text/javascript", "body": "syntax of the future"}
    person.page.route("**/main.js", lambda route: route.fulfill(**too_new))
    person.page.goto(host(beads("1")).link)

    person.page.wait_for_selector("#unsupported")
    assert TEXTS["browser_unsupported"] in person.text
    page_errors.clear()
