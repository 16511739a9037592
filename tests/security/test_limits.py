import io
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from fastapi.testclient import TestClient

from fisherbeads.db.tables import BrowserErrorRow, SessionRow
from fisherbeads.files.workbooks import MOST_UNPACKED_BYTES
from fisherbeads.sessions.lifecycle import MAX_ERRORS
from fisherbeads.web import guards, rates
from fisherbeads.web.participant.messages import MAX_TRIALS
from tests.support.lab import SHORT_BEADS, Person, prolific_ids

JSON = {"content-type": "application/json"}
FORM = {"content-type": "application/x-www-form-urlencoded"}


@pytest.fixture(autouse=True)
def study(lab):
    return lab.add_study(steps=[SHORT_BEADS])


@pytest.mark.parametrize(
    ("path", "headers"), [("/api/trials", JSON), ("/s/study/enrol", JSON), ("/login", FORM)]
)
def test_a_large_body_is_refused_without_a_stated_length(client, path, headers):
    chunks = (b" " * 1_000 for _ in range(guards.MAX_BODY // 1_000 + 1))
    assert client.post(path, content=chunks, headers=headers).status_code == 413


def test_an_upload_is_limited_and_a_strangers_is_not_read(client, researcher, monkeypatch):
    monkeypatch.setattr(guards, "MAX_UPLOAD", 2_000_000)
    path, files = "/dashboard/studies/study/groups/check", {"file": ("t.csv", bytes(2_000_001))}
    assert researcher.post(path, files).status_code == 413
    assert TestClient(client.app).post(path, files=files, follow_redirects=False).status_code == 303


def test_a_workbook_that_unpacks_to_too_much_is_refused(researcher):
    packed = io.BytesIO()
    with (
        zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as workbook,
        workbook.open("xl/worksheets/sheet1.xml", "w") as sheet,
    ):
        for _ in range(MOST_UNPACKED_BYTES // 10**6 + 1):
            sheet.write(bytes(10**6))
    files = {"file": ("t.xlsx", packed.getvalue())}
    reply = researcher.post("/dashboard/studies/study/groups/check", files, wave=0)
    assert reply.status_code == 400 and "unpack" in reply.text


@pytest.mark.parametrize("body", [b"[" * 100_000, b'{"trials": [], "n": 1' + b"0" * 9_000, b"\xff"])
def test_unreadable_json_is_refused(client, body):
    assert client.post("/api/trials", content=body, headers=JSON).status_code == 400


def test_one_person_cannot_store_without_end(lab, person):
    eve = person().begin()
    assert eve.post("trials", trials=eve.trials()[:1] * (MAX_TRIALS + 1)).status_code == 422
    for _ in range(MAX_ERRORS + 5):
        eve.post("errors", message="again")
    assert len(lab.all(BrowserErrorRow)) == MAX_ERRORS


def test_a_classroom_behind_one_address_gets_in(lab, person):
    with ThreadPoolExecutor(8) as pool:
        assert len(list(pool.map(lambda number: person(number).begin(), range(300)))) == 300
    assert len(lab.all(SessionRow, SessionRow.status == "started")) == 300


def test_a_flood_slows_only_its_own_tab_or_address(lab, client, person):
    participants = client.app.state.participants
    participants.calls.per_minute, participants.arrivals.per_minute = 3, 2
    ada, eve = person(1).begin(), person(2).begin()
    assert [eve.post("trials", trials=[]).status_code for _ in range(3)] == [200, 200, 429]
    assert ada.post("trials", trials=[]).status_code == 200
    assert person(3).try_enrol().status_code == 429
    Person(lab, TestClient(client.app, client=("127.0.0.2", 1)), prolific_ids(3)).enrol()


def test_a_rate_limit_ends_with_its_minute(monkeypatch):
    limit = rates.RateLimit(1)
    assert [limit.allows("key"), limit.allows("key")] == [True, False]
    later = rates.time.monotonic() + 60
    monkeypatch.setattr(rates.time, "monotonic", lambda: later)
    assert limit.allows("key")
