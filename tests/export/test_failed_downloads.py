import gc

import pytest
from sqlalchemy.exc import OperationalError

from fisherbeads.web.dashboard.access import StudyVisit

FILES = "/dashboard/studies/study/files"


@pytest.fixture(autouse=True)
def nothing_is_left(lab, researcher):
    lab.add_study()
    gc.disable()  # so that no folder is removed by luck
    yield
    gc.enable()
    assert not list(lab.settings.data_dir.glob("scratch-*"))


def test_an_unknown_download_leaves_no_file(client):
    assert client.get(f"{FILES}/nothing.csv").status_code == 400


def test_a_resumed_download_that_cannot_go_on_leaves_no_file(client):
    assert client.get(f"{FILES}/fits.csv", headers={"range": "bytes=999999-"}).status_code == 416


def test_a_failure_after_writing_leaves_no_file(client, monkeypatch):
    def fail(*_):
        raise OperationalError("", None, OSError("database or disk is full"))

    monkeypatch.setattr(StudyVisit, "log", fail)
    assert client.get(f"{FILES}/fits.csv").status_code == 503
