"""The worker as a child of the server."""

import logging
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

from fisherbeads.processes import start as start

log = logging.getLogger(__name__)

_RESTART_PAUSE_S = 1


class Supervisor:
    """While in use, keeps one child process running."""

    def __init__(self, target: Callable[..., None], *arguments: Any) -> None:
        self._start = partial(start, target, *arguments)
        self._stopping = threading.Event()
        self._watcher = threading.Thread(target=self._watch)

    def __enter__(self) -> None:
        self._watcher.start()

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._watcher.join()

    def _watch(self) -> None:
        child = self._start()
        while not self._stopping.wait(_RESTART_PAUSE_S):
            if not child.is_alive():
                log.warning("The worker stopped (exit code %s). Starting it again.", child.exitcode)
                child = self._start()
        child.terminate()
        child.join(5)
        child.kill()
