"""A withdrawal is kept whatever the network does, and leaves nothing of the person behind."""

import json
from urllib.parse import urlsplit

from fisherbeads.db.tables import TrialRow
from fisherbeads.studies.wording import TEXTS
from tests.browser.hosted import CODES, beads

PERSON = "abcdef0123456789abcdef01"


def kept(person):
    return person.page.evaluate("() => ({...localStorage, ...sessionStorage, ...history.state})")


def withdraw_offline(study, person):
    """One answer is stored, and a second is unsent."""
    person.proceed_to("bead").act()
    study.rows("beads", count=1)
    person.page.context.set_offline(True)
    person.act()
    person.settle()
    person.press("withdraw")
    person.press("confirm")
    person.wait_for("saving")


def posts_of(context):
    posts = []
    context.on("request", lambda sent: sent.method == "POST" and posts.append(sent.url))
    return posts


def test_an_offline_withdrawal_outlasts_the_tab_and_is_sent_first(host, visit):
    study = host(beads("1011"))
    person = visit(study.link_for(PERSON))
    withdraw_offline(study, person)
    assert PERSON not in str(kept(person)) and "rt_ms" not in str(kept(person))
    context = person.page.context
    person.page.close()
    context.set_offline(False)
    person.page, posts = context.new_page(), posts_of(context)
    person.open(study.link_for(PERSON))

    assert [url.rpartition("/")[2] for url in posts] == ["leave", "enrol"]
    assert TEXTS["withdrawn_erased_text"] in person.text
    assert study.stored(TrialRow) == []
    assert list(kept(person)) == [f"fisherbeads browser /s/{study.slug}"]


def test_answers_that_were_being_retried_are_not_sent_after_a_withdrawal(host, visit):
    study = host(beads("1011"))
    person = visit(study.link)
    withdraw_offline(study, person)
    posts = posts_of(person.page.context)
    person.page.context.set_offline(False)
    person.wait_for("end")

    assert person.code == CODES["withdrawn"]
    assert {url.rpartition("/")[2] for url in posts} == {"leave"}


def test_the_token_and_answers_that_the_first_release_left_are_used(host, visit):
    study = host(beads("10"))
    link = study.link_for(PERSON)
    person = visit()
    with person.page.expect_response("**/enrol") as reply:
        person.open(link).proceed_to("bead")
    token, session = reply.value.json()["token"], study.session.code
    trial = {"step": "beads", "index": 0, "answer": {"rt_ms": 900, "response": 7}}
    left = {
        f"token /s/{study.slug}?{urlsplit(link).query}": token,
        "token /s/another?PROLIFIC_PID=someone": "theirs",
        f"unsent {session} beads 0": {"session": session, "token": token, "trial": trial},
    }
    person.page.evaluate(
        "(left) => { localStorage.clear(); Object.assign(localStorage, left) }",
        {f"fisherbeads {key}": json.dumps(value) for key, value in left.items()},
    )
    with person.page.expect_request("**/enrol") as enrolment:
        person.reload()

    assert enrolment.value.post_data_json["token"] == token
    assert study.column("beads", "response") == [7]
    assert "PROLIFIC_PID" not in str(kept(person)) and "theirs" in str(kept(person))


def at_the_follow_up(host, visit):
    study = host(beads("10"), recruiting={"waves": 2, "redirect": ""})
    person = visit(study.link).finish()
    person.open(f"{study.link}&wave=2").proceed_to("bead").act()
    person.settle()
    person.press("withdraw")
    return study, person


def erased(study):
    return [session.erased for session in sorted(study.sessions(), key=lambda s: s.wave)]


def test_at_a_follow_up_one_can_stop_and_keep_the_earlier_session_and_then_think_again(host, visit):
    study, person = at_the_follow_up(host, visit)
    person.press("keep")
    person.wait_for("end")
    assert TEXTS["stopped_erased_text"] in person.text
    assert erased(study) == [False, True]

    person.press("withdraw")
    assert not person.page.is_visible("[data-action=keep]")
    person.press("confirm")
    person.page.get_by_text(TEXTS["withdrawn_erased_text"], exact=True).wait_for()
    assert erased(study) == [True, True]


def test_withdrawing_at_a_follow_up_erases_every_wave(host, visit):
    study, person = at_the_follow_up(host, visit)
    person.press("confirm")
    person.wait_for("end")

    assert TEXTS["withdrawn_erased_text"] in person.text
    assert erased(study) == [True, True]


def test_the_way_back_still_has_the_ids_after_a_withdrawal(site, host, visit):
    study = host(beads("10"), recruiting={"redirect": site.url + "/healthz?id={participant}"})
    person = visit(study.link_for(PERSON)).proceed_to("bead")
    person.confirm("withdraw")

    assert person.page.get_attribute("main a", "href").endswith(f"id={PERSON}")
    assert PERSON not in str(kept(person))
