"""A new task is its folder, its screens and an entry in one list. A new model is a record."""

import shutil
from pathlib import Path

from tests.support.lab import read_csv
from tests.support.processes import Server, run, wait_for

ROOT = Path(__file__).parents[1]
STEP = """
from typing import ClassVar, Literal
from pydantic import Field
from fisherbeads.tasks.contract.step import Answer
from fisherbeads.tasks.contract.step import Name
from fisherbeads.tasks.contract.step import Step

class CoinAnswer(Answer):
    heads: bool = Field(description="1 for a guess of heads")

class CoinStep(Step):
    title = "Coin guessing"
    answer_type = CoinAnswer
    columns: ClassVar = {"trial": "Position"}
    task: Literal["coin"] = "coin"
    name: Name = "coin"
    tosses: int = Field(4, title="Tosses")

    def length(self): return self.tosses
    def plan(self, random): return [{"trial": n + 1} for n in range(self.tosses)]
    def minutes(self): return 1
    def describe(self): return f"People guessed {self.tosses} tosses."
    def measures(self): return {"heads": "Guesses of heads"}
"""
SCORING = """
from fisherbeads.tasks.contract.assessment import Assessment

def assess(step, rows): return Assessment(measures={"heads": sum(row["heads"] for row in rows)})
def respond(step, plan, seed, group):
    return {n: {"rt_ms": 500, "heads": n > 0} for n in range(len(plan))}
"""
MODEL = '\nMODELS += (Model("PRIOR", "Weighted prior", CITATION, (W_P,), searches=2),)\n'
STUDY = "title: T\nconsent: C\nrecruiting: {recruiter: open}\nsteps: [{task: coin}, {task: fisher}]"


def test_a_new_task_and_model_reach_the_downloads_and_the_report(settings, tmp_path, monkeypatch):
    copy = tmp_path / "copy"
    for folder in ("server", "static", "templates", "migrations"):
        shutil.copytree(ROOT / folder, copy / folder)
    tasks = copy / "server/fisherbeads/tasks"
    (tasks / "coin").mkdir()
    for name, text in {"__init__": "", "step": STEP, "scoring": SCORING}.items():
        (tasks / f"coin/{name}.py").write_text(text)
    listed = (tasks / "registry.py").read_text().replace("FisherStep,", "FisherStep, CoinStep,")
    (tasks / "registry.py").write_text(
        f"from fisherbeads.tasks.coin.step import CoinStep\n{listed}"
    )
    with (tasks / "fisher/models.py").open("a") as models:
        models.write(MODEL)
    monkeypatch.setenv("PYTHONPATH", str(copy / "server"))
    (tmp_path / "study.yaml").write_text(STUDY)

    def exported(name):
        run(settings, "export", "new", "--out", tmp_path, "--all")
        return read_csv((tmp_path / f"{name}.csv").read_text())

    run(settings, "study", "add", "new", "--file", tmp_path / "study.yaml", "--open")
    with Server(settings) as server:
        run(settings, "bots", f"{server.url}/s/new", "--people", 3)
        wait_for(lambda: [row["model"] for row in exported("fits")].count("PRIOR") == 3, 300)
    assert [row["coin_heads"] for row in exported("participants")] == ["3"] * 3
    assert len(exported("coin_trials")) == 12
    run(settings, "report", "new", "--out", tmp_path, "--all")
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "People guessed 4 tosses." in report and "PRIOR" in report
