"""Each bonus is paid once, or is shown as unknown."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import update

from fisherbeads.db.tables import SessionRow
from fisherbeads.recruiters import bonus_payments, prolific_api
from fisherbeads.recruiters.after_restore import doubt_bonuses
from tests.support.prolific import TOP_UP_ID

pytestmark = pytest.mark.usefixtures("study")
ONE, TWO = f"{1:024x}", f"{2:024x}"
BOTH_PAID = {ONE: [150], TWO: [5]}


@pytest.fixture
def earn(lab, person):
    def finish_with(number, pence, **parameters):
        one = person(number, **parameters).complete()
        with lab.database.write() as db:
            db.execute(update(SessionRow).where(SessionRow.code == one.code).values(bonus=pence))
        return one

    return finish_with


@pytest.fixture
def earners(reviewer, prolific, earn):
    for number, pence in ((1, 150), (2, 5), (3, 0)):
        earn(number, pence), prolific.submit(number)


def restore(lab):
    with lab.database.write() as db:
        doubt_bonuses(db)


@pytest.mark.both_databases
def test_bonuses_are_paid_once_after_a_confirmation(earners, reviewer, prolific):
    assert "They come to £1.55" in reviewer.page()
    quote = reviewer.quote()
    assert "Yes, pay £2.16" in quote.text and not prolific.bonuses_paid()
    prolific.approves_at_once = False
    with ThreadPoolExecutor(2) as pool:
        assert all(reply.is_success for reply in pool.map(reviewer.pay, [quote] * 2))
    assert reviewer.quote().status_code == reviewer.copy_bonuses(1).status_code == 400
    prolific.catch_up()
    assert prolific.bonuses_paid() == BOTH_PAID and reviewer.bonuses() == {"closed": [1, 2]}


def test_each_prolific_study_and_each_part_has_its_batch(
    earners, reviewer, prolific, earn, monkeypatch
):
    monkeypatch.setattr(bonus_payments, "MAX_BONUSES", 1)
    earn(4, 70, STUDY_ID=TOP_UP_ID), prolific.submit(4, study=TOP_UP_ID)
    prolific.submit(1, "RETURNED", study=TOP_UP_ID, id="c" * 24)
    reviewer.pay(reviewer.quote())
    assert prolific.bonuses_paid() == BOTH_PAID | {f"{4:024x}": [70]}
    assert sum(path.endswith("/pay/") for path in prolific.requests) == 3


@pytest.mark.parametrize("meanwhile", ["quote", "quote one", "copy", "restore", "wait"])
def test_a_confirmation_that_was_overtaken_pays_nothing(
    earners, reviewer, prolific, lab, meanwhile
):
    quote = reviewer.quote()
    {
        "quote": reviewer.quote,
        "quote one": lambda: reviewer.quote(1),
        "copy": lambda: reviewer.copy_bonuses(2),
        "restore": lambda: restore(lab),
        "wait": lambda: reviewer.wait(minutes=16),
    }[meanwhile]()
    assert "out of date" in reviewer.pay(quote).text and not prolific.bonuses_paid()


def test_a_sum_that_differs_from_ours_is_not_paid(earners, reviewer, prolific):
    prolific.refuse("bonus-payments/", (201, {"id": "x", "amount": 15_500, "total_amount": 2e4}))
    assert "sum is £155.00, but ours is £1.55" in reviewer.quote().text
    assert reviewer.post("bonuses/pay", batch="x").status_code == 400
    assert not any(path.endswith("/pay/") for path in prolific.requests)


def test_pounds_are_not_paid_as_dollars(earners, reviewer, prolific):
    prolific.currency = "USD"
    assert "promised in GBP" in reviewer.quote().text


def test_a_later_change_of_currency_does_not_change_what_was_promised(earners, reviewer, lab):
    lab.edit_study(currency="USD")
    assert "promised in GBP" in reviewer.page() and reviewer.quote(1).status_code == 400


@pytest.mark.parametrize("step", ["bonus-payments/", "/pay/"])
def test_a_refusal_leaves_the_bonuses_owed(earners, reviewer, prolific, step):
    prolific.refuse(step)
    quote = reviewer.quote()
    assert "Not now" in (reviewer.pay(quote) if quote.is_success else quote).text
    assert reviewer.bonuses() == {"ready": [1, 2]}
    reviewer.pay(reviewer.quote())
    assert prolific.bonuses_paid() == BOTH_PAID


@pytest.mark.parametrize("reply", [(504, "Gateway timeout"), None, 1.5])
def test_a_lost_reply_stays_unknown_until_the_record_shows_the_bonus(
    earners, reviewer, prolific, monkeypatch, reply
):
    quote = reviewer.quote()
    prolific.approves_at_once = False
    prolific.lose_reply("/pay/", reply)
    with monkeypatch.context() as patch:
        patch.setattr(prolific_api, "TIMEOUT_S", 1)
        assert "It is unknown whether 2 bonuses were paid" in reviewer.pay(quote).text
    reviewer.pay(quote)
    check = reviewer.check_bonuses()
    assert "Too early to tell" in check.text
    checked_at = "2100-01-01T00:00"
    reviewer.post("bonuses/confirm", verdict=f"unpaid {reviewer.lookup(1)}", checked_at=checked_at)
    assert reviewer.bonuses() == {"unknown": [1, 2]}
    prolific.catch_up()
    reviewer.confirm(reviewer.check_bonuses())
    assert reviewer.bonuses() == {"closed": [1, 2]} and prolific.bonuses_paid() == BOTH_PAID


def test_a_payment_that_never_arrived_is_owed_again_once_confirmed(earners, reviewer, prolific):
    prolific.refuse("/pay/", (502, "Bad gateway"))
    reviewer.pay(reviewer.quote())
    reviewer.wait(minutes=16)
    check = reviewer.check_bonuses()
    assert reviewer.bonuses() == {"unknown": [1, 2]}
    prolific.submissions[0]["bonus_payments"].append(150)  # after the page was drawn
    assert "Confirmed as paid: 1. Still to pay: 1." in reviewer.confirm(check).text
    reviewer.pay(reviewer.quote())
    assert prolific.bonuses_paid() == BOTH_PAID


def test_a_bonus_that_was_paid_on_prolific_is_not_paid_again(earners, reviewer, prolific):
    prolific.submissions[0]["bonus_payments"].append(150)
    prolific.submissions[1]["bonus_payments"].append(99)
    assert "shows bonuses for them already" in reviewer.quote().text
    assert reviewer.bonuses() == {"unknown": [1, 2]}
    unpaid = [f"unpaid {reviewer.lookup(number)}" for number in (1, 2)]
    reviewer.post("bonuses/confirm", verdict=unpaid, checked_at="2100-01-01T00:00")
    quote = reviewer.quote()
    assert "a bonus of another amount" in quote.text
    reviewer.pay(quote)
    assert prolific.bonuses_paid() == {ONE: [150], TWO: [99, 5]}


@pytest.mark.parametrize(
    ("first", "paid_between", "due"), [(1, False, 200), (900, False, 900), (1, True, 1)]
)
def test_a_second_attempt_is_told_the_bonus_that_is_paid(
    reviewer, prolific, lab, person, earn, researcher, first, paid_between, due
):
    # With one bead and no penalty, the second attempt always earns the endowment.
    draws = {"task": "draws", "sequences": ["0"], "incentive": {"endowment": 200, "price": 1}}
    lab.edit_study(steps=[draws])
    code = earn(1, first).code
    prolific.submit(1)
    if paid_between:
        reviewer.pay(reviewer.quote())
    researcher.post(f"/dashboard/studies/study/people/{code}/retake")
    ending = person(1).complete().finish()
    assert (ending["bonus"], ending["bonus_is_earlier"]) == (f"£{due / 100:.2f}", due != 200)
    reviewer.pay(reviewer.quote())
    assert prolific.bonuses_paid() == {ONE: [due]}


def test_a_copied_list_is_unknown_until_the_researcher_confirms(reviewer_without_token, earn):
    reviewer = reviewer_without_token
    earn(1, 150), earn(2, 5)
    assert f"{ONE},1.50" not in reviewer.page()
    assert f">{ONE},1.50\n{TWO},0.05</textarea>" in reviewer.copy_bonuses().text
    earn(4, 70)
    assert f">{4:024x},0.70</textarea>" in reviewer.copy_bonuses().text
    assert reviewer.bonuses() == {"unknown": [1, 2, 4]}
    old_check = reviewer.check_bonuses()
    assert reviewer.confirm(old_check).status_code == 400
    reviewer.confirm(old_check, others="unpaid")
    assert reviewer.bonuses() == {"ready": [1, 2, 4]}

    reviewer.copy_bonuses()
    reviewer.confirm(old_check, others="unpaid")
    assert reviewer.bonuses() == {"unknown": [1, 2, 4]}
    reviewer.confirm(reviewer.check_bonuses(), others="paid")
    reviewer.post("bonuses/reopen", person=reviewer.lookup(2))
    assert reviewer.bonuses() == {"closed": [1, 4], "unknown": [2]}


@pytest.mark.both_databases
def test_after_a_restore_unpaid_bonuses_are_unknown(earners, reviewer, prolific, lab, person, earn):
    reviewer.pay(reviewer.quote(1))
    person(4).begin()
    restore(lab)
    earn(4, 70), earn(5, 20), prolific.submit(4), prolific.submit(5), reviewer.fetch()
    assert reviewer.bonuses() == {"closed": [1], "unknown": [2, 4], "ready": [5]}
    prolific.submissions[1]["bonus_payments"].append(5)
    reviewer.wait(minutes=16)
    reviewer.confirm(reviewer.check_bonuses())
    assert reviewer.bonuses() == {"closed": [1, 2], "ready": [4, 5]}


def test_a_doubtful_submissions_bonus_waits_for_a_decision(earners, reviewer, prolific, earn):
    prolific.submissions[1]["status"] = "REJECTED"
    earn(4, 70)
    reviewer.pay(reviewer.quote())
    assert prolific.bonuses_paid() == {ONE: [150]}
    assert reviewer.bonuses() == {"closed": [1], "held": [2, 4]}
    reviewer.pay(reviewer.quote(2, 4))
    reviewer.post("bonuses/settle", person=reviewer.lookup(4))
    assert prolific.bonuses_paid() == BOTH_PAID and reviewer.bonuses() == {"closed": [1, 2, 4]}


def test_a_second_attempt_earns_no_second_bonus(reviewer, prolific, earn, researcher):
    first = earn(1, 150)
    prolific.submit(1)
    reviewer.pay(reviewer.quote())
    researcher.post(f"/dashboard/studies/study/people/{first.code}/retake")
    assert earn(1, 90, SESSION_ID="c" * 24).code != first.code
    prolific.submit(1, id="c" * 24)
    assert reviewer.quote().status_code == 400 and prolific.bonuses_paid() == {ONE: [150]}


def test_an_erased_persons_id_is_kept_until_the_bonus_is_paid_too(reviewer, prolific, lab, earn):
    earn(1, 150).leave()
    prolific.submit(1, "APPROVED")
    reviewer.fetch()
    assert ONE in lab.stored_ids()
    reviewer.pay(reviewer.quote())
    assert prolific.bonuses_paid() == {ONE: [150]} and lab.stored_ids() == set()
    assert "£1.50 in all" in reviewer.page()
