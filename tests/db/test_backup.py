import sqlite3
from collections import Counter
from contextlib import closing

import pytest
from fastapi.testclient import TestClient

from fisherbeads.db.backup import Damaged, back_up, opened_backup, overwrite
from fisherbeads.db.engine import Database, sqlite_url
from fisherbeads.db.in_use import alone, serving
from fisherbeads.db.tables import SessionRow, StudyRow, TrialRow
from fisherbeads.errors import InputError
from fisherbeads.web.app import create_app
from tests.support import contents
from tests.support.crowd import Crowd
from tests.support.file_modes import assert_private
from tests.support.lab import SHORT_BEADS, Lab, Person, prolific_ids
from tests.support.postgres import Postgres
from tests.support.processes import Process, Server, run, wait_for


@pytest.fixture
def new_lab(settings, tmp_path, running):
    def make(name, url=None):
        lab = Lab(settings.model_copy(update={"data_dir": tmp_path / name, "database_url": url}))
        running(closing(lab.database))
        return lab

    return make


def restore(database, backup, scratch):
    with opened_backup(backup, scratch) as source:
        overwrite(database, source)


def everything(lab):
    """Backing up and restoring are themselves logged."""
    return contents.everything(lab, but=["audit"])


@pytest.mark.both_databases
def test_a_backup_made_while_serving_is_whole(lab, new_lab, tmp_path):
    lab.add_study()
    with Server(lab.settings, "--no-worker") as server, Crowd(server.url) as crowd:
        crowd.wait_for_more()
        before = list(crowd.acknowledged)
        run(lab.settings, "backup", tmp_path / "copy.db")
        crowd.wait_for_more()
    assert crowd.statuses == {200}
    assert_private(tmp_path / "copy.db")

    copy = new_lab("copy")
    run(copy.settings, "restore", tmp_path / "copy.db")
    sessions, trials = {s.id: s for s in copy.all(SessionRow)}, copy.all(TrialRow)
    stored = {(sessions[trial.session_id].code, trial.step, trial.index) for trial in trials}
    assert stored >= {(code, trial["step"], trial["index"]) for code, trial in before}
    counted = Counter(trial.session_id for trial in trials)
    assert all(session.answered == counted[session.id] for session in sessions.values())


def test_a_lab_moves_to_postgres_and_back(lab, person, researcher, new_lab, postgres, tmp_path):
    lab.add_study()
    person(1).complete()
    halfway = person(2).begin()
    halfway.send(halfway.trials()[:20])
    lab.work()
    back_up(lab.database, tmp_path / "there.db")
    big = new_lab("big", postgres.new_database())
    restore(big.database, tmp_path / "there.db", tmp_path)
    assert everything(big) == everything(lab)

    with TestClient(create_app(big.settings, big.database)) as client:
        halfway.lab, halfway.client = big, client
        halfway.send(halfway.trials()[20:])
        assert halfway.finish()["outcome"] == "completed"
        Person(big, client, prolific_ids(3)).complete()
    big.add_study("second")
    big.work()

    back_up(big.database, tmp_path / "back.db")
    small = new_lab("small")
    restore(small.database, tmp_path / "back.db", tmp_path)
    assert everything(small) == everything(big)
    assert len(small.all(SessionRow, SessionRow.status == "completed")) == 3


@pytest.mark.both_databases
def test_restore_overwrites_only_when_asked_and_keeps_what_was_there(lab, new_lab, tmp_path):
    lab.add_study("old", steps=[SHORT_BEADS])
    back_up(lab.database, tmp_path / "copy.db")
    lab.add_study("new", steps=[SHORT_BEADS])
    before = everything(lab)

    refused = run(lab.settings, "restore", tmp_path / "copy.db", check=False)
    assert refused.returncode == 1 and "--replace" in refused.stderr
    assert everything(lab) == before

    run(lab.settings, "restore", tmp_path / "copy.db", "--replace")
    assert [study.slug for study in lab.all(StudyRow)] == ["old"]
    (kept,) = lab.settings.data_dir.glob("before-restore-*")
    rescue = new_lab("rescue")
    restore(rescue.database, kept, tmp_path)
    assert everything(rescue) == before


def test_a_backup_never_overwrites_a_file(lab, tmp_path):
    lab.add_study()
    (tmp_path / "thesis.db").write_text("mine")
    with pytest.raises(InputError, match="exists already"):
        back_up(lab.database, tmp_path / "thesis.db")
    assert (tmp_path / "thesis.db").read_text() == "mine"


def test_a_backup_run_from_the_wrong_folder_fails(settings, tmp_path):
    refused = run(settings, "backup", tmp_path / "copy.db", check=False)
    assert refused.returncode == 1 and "FISHERBEADS_DATA_DIR" in refused.stderr
    assert not (tmp_path / "copy.db").exists()


@pytest.mark.both_databases
def test_a_backup_is_one_file_that_a_read_only_drive_can_hold(lab, tmp_path):
    lab.add_study()
    back_up(lab.database, tmp_path / "copy.db")
    with closing(sqlite3.connect(tmp_path / "copy.db")) as copy:
        assert copy.execute("PRAGMA journal_mode").fetchone() == ("delete",)


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: b"",
        lambda whole: b"participant,trial\n" * 100,
        lambda whole: whole[: len(whole) // 2],
        lambda whole: whole[:20_480] + bytes(len(whole) - 20_480),
    ],
    ids=["empty", "text", "cut", "zeroed"],
)
def test_a_damaged_backup_changes_nothing(lab, tmp_path, damage):
    lab.add_study()
    back_up(lab.database, copy := tmp_path / "copy.db")
    copy.write_bytes(damage(copy.read_bytes()))
    before = everything(lab)
    with pytest.raises(InputError, match="not a whole"):
        restore(lab.database, copy, tmp_path)
    assert everything(lab) == before


def test_whichever_page_is_zeroed_a_backup_that_is_written_restores(lab, person, tmp_path):
    lab.add_study()
    person(1).complete()
    back_up(lab.database, tmp_path / "whole.db")
    whole, refused = (tmp_path / "whole.db").read_bytes(), 0
    for start in range(4_096, len(whole), 4_096):
        (file := tmp_path / f"{start}.db").write_bytes(
            whole[:start] + bytes(4_096) + whole[start + 4_096 :]
        )
        with closing(Database(sqlite_url(file))) as damaged:
            try:
                back_up(damaged, copy := tmp_path / f"{start}-copy.db")
            except Damaged:
                refused += 1
                assert not copy.exists()
            else:
                restore(lab.database, copy, tmp_path)
                assert len(lab.all(TrialRow)) == lab.all(SessionRow)[0].answered
    assert refused > 20


@pytest.mark.both_databases
@pytest.mark.parametrize("kind", ["server", "worker"])
def test_restore_is_refused_while_a_server_or_worker_runs(lab, tmp_path, kind):
    lab.add_study("old", steps=[SHORT_BEADS])
    back_up(lab.database, copy := tmp_path / "copy.db")
    lab.add_study("new", steps=[SHORT_BEADS])
    live = Server(lab.settings, "--no-worker") if kind == "server" else Process(lab.settings, kind)
    with live:
        wait_for(lambda: "is running" in live.log.read_text())
        refused = run(lab.settings, "restore", copy, "--replace", check=False)
        assert refused.returncode == 1 and "Stop it first" in refused.stderr
        assert len(lab.all(StudyRow)) == 2 and not list(tmp_path.glob("data/before-restore-*"))
        live.kill()
        assert wait_for(lambda: is_free(lab.database))


def is_free(database):
    try:
        with alone(database):
            return True
    except InputError:
        return False


@pytest.mark.both_databases
def test_servers_share_the_database_but_do_not_start_during_a_restore(lab):
    with alone(lab.database), pytest.raises(InputError, match="restored"), serving(lab.database):
        pass
    wait_for(lambda: is_free(lab.database))
    with serving(lab.database), serving(lab.database):
        assert not is_free(lab.database)


def test_an_idle_server_is_noticed_after_postgres_has_restarted(new_lab, postgres, request):
    own = Postgres(postgres.binaries)
    request.addfinalizer(own.remove)
    database = new_lab("own", own.url()).database
    with serving(database):
        own.crash()
        own.start()
        assert wait_for(lambda: not is_free(database), 10)
