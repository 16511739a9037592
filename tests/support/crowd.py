"""People who keep taking part over HTTP while a test breaks things, and who note each receipt."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from random import Random

import httpx2

from fisherbeads.bots import Bot, simulated_trials
from fisherbeads.db.tables import FitRow, JobRow, TrialRow
from tests.support.processes import wait_for

AT_ONCE = 8
MOST_PEOPLE_EACH = 40
PAUSE_S = 0.01


class Crowd:
    """Nobody sends an acknowledged trial again, so one that the server loses stays lost."""

    def __init__(self, url, **client_options):
        self.client = httpx2.Client(base_url=url, timeout=60, **client_options)
        self.acknowledged, self.finished, self.statuses = [], [], set()
        self.client.event_hooks["response"] = [lambda reply: self.statuses.add(reply.status_code)]
        self._enough = threading.Event()

    def __enter__(self):
        self._pool = ThreadPoolExecutor(AT_ONCE)
        self._queues = [self._pool.submit(self._one_after_another, n) for n in range(AT_ONCE)]
        return self

    def __exit__(self, failure, *_):
        """Those under way finish. After a failure, they give up at their next request."""
        self._enough.set()
        if failure:
            self.client.close()
        self._pool.shutdown()
        self.client.close()
        if not failure:
            for queue in self._queues:
                queue.result()

    def _one_after_another(self, seed):
        random = Random(seed)
        for _ in range(MOST_PEOPLE_EACH):
            bot = Bot(self.client)
            admission = bot.begin("/s/study", {"simulated": "1"})
            for trial in simulated_trials(admission["steps"], random):
                assert bot.post("/api/trials", {"trials": [trial]})["rejected"] == []
                self.acknowledged.append((admission["session"], trial))
                time.sleep(PAUSE_S)
            assert bot.post("/api/finish")["ending"]["outcome"] == "completed"
            self.finished.append(admission["session"])
            if self._enough.is_set():
                return

    def wait_for_more(self, trials=150):
        goal = len(self.acknowledged) + trials
        wait_for(lambda: len(self.acknowledged) >= goal, what="more trials")

    def check_trials(self, lab):
        """The stored trials are exactly the acknowledged ones."""
        courses = {code: lab.course(code) for code in self.finished}
        for code, trial in self.acknowledged:
            part = courses[code].parts[trial["step"]]
            assert part.answers[trial["index"]] == part.step.accept(trial["index"], trial["answer"])
        assert len(lab.all(TrialRow)) == len(self.acknowledged)

    def check_results(self, lab):
        """Everyone who finished gets one real fit of each model."""
        open_jobs = JobRow.kind == "assess", JobRow.state != "done"
        wait_for(lambda: not lab.all(JobRow, *open_jobs), what="the results")
        for code in self.finished:
            session = lab.session(code)
            fits = lab.all(FitRow, FitRow.session_id == session.id)
            models = [m.name for p in lab.course(code).parts.values() for m in p.step.models()]
            assert session.status == "completed" and session.answered > 0
            assert sorted(fit.model for fit in fits) == sorted(models)
            assert all(fit.objective is not None for fit in fits)
