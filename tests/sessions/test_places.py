from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import update

from fisherbeads.db.tables import SessionRow, now
from tests.support.lab import SHORT_BEADS

pytestmark = pytest.mark.both_databases
THREE_STEPS = [SHORT_BEADS, {"task": "draws"}, {"task": "fisher"}]


def walk_away(lab, *people):
    with lab.database.write() as db:
        theirs = SessionRow.code.in_([one.code for one in people])
        db.execute(update(SessionRow).where(theirs).values(seen_at=now() - timedelta(minutes=31)))


def try_to_begin(one):
    arrival = one.try_enrol()
    return one.try_consent() if arrival.is_success else arrival


def rush(people):
    with ThreadPoolExecutor(len(people)) as pool:
        replies = list(pool.map(try_to_begin, people))
    assert {reply.json().get("code") for reply in replies} <= {None, "full"}
    return [one for one, reply in zip(people, replies, strict=True) if reply.is_success]


def test_a_rush_keeps_the_cap_and_the_balance(lab, person):
    lab.add_study(
        steps=THREE_STEPS, counterbalance=["beads", "draws", "fisher"], recruiting={"cap": 24}
    )
    previews = [person(n, PROLIFIC_PID=f"preview{n}") for n in range(10)]
    admitted = rush([*previews, *map(person, range(100, 150))])
    real = [one for one in admitted if one.state["kind"] == "real"]
    assert (len(admitted), len(real)) == (34, 24)

    walk_away(lab, *real[:5])
    for one in real[5:8]:
        one.leave()
    assert len(rush([*map(person, range(200, 230))])) == 8
    usable = lab.all(SessionRow, SessionRow.kind == "real", SessionRow.status == "started")
    assert sorted(Counter(session.step_order for session in usable).values()) == [4] * 6


def test_someone_who_walked_away_frees_their_place_and_can_still_finish(lab, person):
    lab.add_study(steps=[SHORT_BEADS], recruiting={"cap": 1})
    slow = person(1).begin()
    assert person(2).try_enrol().json()["code"] == "full"
    walk_away(lab, slow)
    person(2).complete()
    assert lab.session(slow.code).status == "abandoned"
    assert slow.complete().finish()["code"]


def test_arrivals_who_do_not_consent_take_no_place(lab, person):
    lab.add_study(recruiting={"cap": 1})
    hesitant, *_ = [person(number).enrol() for number in range(1, 4)]
    person(4).begin()
    assert hesitant.try_consent().json()["code"] == "full"
    walk_away(lab, hesitant)
    assert person(5).try_enrol().json()["code"] == "full"
    assert hesitant.try_consent().json()["code"] == "full"


@pytest.mark.parametrize("status", ["RETURNED", "SCREENED OUT"])
def test_leaving_on_prolific_frees_the_place_at_once(prolific, lab, person, status):
    lab.add_study(recruiting={"cap": 1})
    person(1).begin()
    submission = prolific.submit(1, "ACTIVE")
    assert person(2).try_enrol().json()["code"] == "full"
    submission["status"] = status
    person(2).begin()
    assert person(3).try_enrol().json()["code"] == "full"
