"""What a running server leaves on the disk and in its log."""

import httpx2
import pytest
from sqlalchemy.exc import IntegrityError

from fisherbeads.db.tables import FitRow, IdentityRow
from tests.support.contents import everything
from tests.support.file_modes import assert_private
from tests.support.lab import SHORT_BEADS, Person, Researcher, prolific_ids
from tests.support.processes import Process, wait_for

IDS = prolific_ids(0xC0FFEE)
WORDS = {
    "task": "questionnaire",
    "name": "words",
    "items": [{"name": "said", "text": "Anything else?", "kind": "text"}],
}


def on_disk(lab):
    # SQLite's locks go when any handle of the file closes, so the lab lets go first.
    lab.database.close()
    return b"".join(path.read_bytes() for path in lab.settings.data_dir.glob("fisherbeads.db*"))


@pytest.mark.both_databases
def test_files_are_private_and_ids_and_addresses_stay_out_of_the_log(lab, server, running):
    lab.add_study(steps=[SHORT_BEADS])
    lab.add_user()
    forwarded = {"x-forwarded-for": "203.0.113.77"}
    client = running(httpx2.Client(base_url=server.url, headers=forwarded, timeout=120))
    client.follow_redirects = True
    for path in ("/s/study", "/s/mistyped", "/dashboard"):
        client.get(path, params=IDS)
    Person(lab, client, IDS).complete()
    client.post("/s/study/enrol", json={"parameters": IDS})
    Researcher(client).table("participants")
    wait_for(lambda: lab.all(FitRow), what="the results")

    folder = lab.settings.data_dir
    wait_for(lambda: not list(folder.glob("scratch-*")), what="the download's removal")
    assert_private(folder, *folder.iterdir())
    server.stop()
    log = server.log.read_text()
    assert not any(secret in log for secret in [*IDS.values(), "203.0.113.77"])
    elsewhere = repr(everything(lab, but=["identities"]))
    # The id of the study on Prolific is the researcher's own, and must outlive any erasure.
    personal = [IDS["PROLIFIC_PID"], IDS["SESSION_ID"], "203.0.113.77"]
    assert not any(secret in elsewhere for secret in personal)


def test_a_database_error_quotes_no_values(lab):
    with pytest.raises(IntegrityError) as error, lab.database.write() as db:
        db.add(IdentityRow(study_id=1, lookup="x", value=IDS["PROLIFIC_PID"]))
    assert IDS["PROLIFIC_PID"] not in str(error.value)


def test_erased_words_leave_the_sqlite_files_while_the_server_runs(lab, server, running):
    lab.add_study(steps=[WORDS])
    ada = Person(lab, running(httpx2.Client(base_url=server.url, timeout=60)), IDS).begin()
    answer = {"rt_ms": 900, "values": {"said": "a private matter"}}
    ada.send([{"step": "words", "index": 0, "answer": answer}])
    traces = (b"a private matter", IDS["PROLIFIC_PID"].encode())
    assert all(trace in on_disk(lab) for trace in traces)
    ada.post("leave", outcome="withdrawn")
    running(Process(lab.settings, "worker"))  # a new worker empties the log at once
    wait_for(lambda: not any(trace in on_disk(lab) for trace in traces), what="the erasure")
