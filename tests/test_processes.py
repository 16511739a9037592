import os
import time
from functools import partial
from types import SimpleNamespace

import anyio
import psutil
import pytest

from fisherbeads import processes
from fisherbeads.errors import InputError
from fisherbeads.processes import ProcessDiedError, run_apart


def apart(*arguments, **options):
    return anyio.run(partial(run_apart, *arguments, **options))


def count(tell, until):
    for number in range(until):
        tell(number)
    raise InputError("That is all.")


def linger(tell):
    tell(os.getpid())
    time.sleep(600)


def test_messages_and_errors_come_back_and_the_process_serves_again():
    first, heard = apart(os.getpid), []
    with pytest.raises(InputError, match="That is all"):
        apart(count, 3, listener=heard.append)
    assert heard == [0, 1, 2] and apart(os.getpid) == first != os.getpid()


def test_a_slow_machine_does_not_end_a_process_that_has_done_little(monkeypatch):
    first = apart(os.getpid)
    clock = iter(range(int(time.monotonic()), 10**9, 20))
    monkeypatch.setattr(processes, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    assert apart(os.getpid) == apart(os.getpid) == first


def test_a_process_that_dies_gives_a_message_and_is_replaced():
    with pytest.raises(ProcessDiedError):
        apart(os._exit, 1)
    assert apart(abs, -2) == 2


def test_work_that_is_no_longer_wanted_is_ended():
    heard = []

    def watch():
        if heard:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        apart(linger, listener=heard.append, watch=watch)
    assert not psutil.pid_exists(heard[0])
