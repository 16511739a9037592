"""An installed package's task and models, from the link to the report, and after it is gone."""

import subprocess
import sys
from pathlib import Path

import httpx2
import pandas as pd

from tests.support.lab import Researcher
from tests.support.processes import Server, run

PACKAGE = Path(__file__).parents[1] / "outside_package"
STUDY = """
title: Weather
consent: You will see forecasts.
fullscreen: false
recruiting: {recruiter: open}
steps:
- {task: umbrella, days: 12}
- {task: beads, questions: [], sequences: [{beads: "1101"}]}
"""


def exported(settings, folder):
    run(settings, "export", "weather", "--out", folder, "--all")
    names = ("participants", "fits", "umbrella_trials")
    return [pd.read_csv(folder / f"{name}.csv") for name in names]


def test_a_packages_task_and_models_run_and_their_results_outlast_it(
    lab, settings, visit, tmp_path, monkeypatch
):
    options = "--quiet", "--no-index", "--no-deps", "--no-build-isolation"
    pip = sys.executable, "-m", "pip", "install", *options
    subprocess.run([*pip, "--target", tmp_path / "site", PACKAGE], check=True)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    (tmp_path / "study.yaml").write_text(STUDY)
    run(settings, "study", "add", "weather", "--file", tmp_path / "study.yaml", "--open")

    with Server(settings) as server:
        person = visit(f"{server.url}/s/weather").proceed_to("forecast")
        size = person.page.evaluate(
            "getComputedStyle(document.querySelector('.forecast')).fontSize"
        )
        assert size == "48px"
        for day in range(1, 13):
            person.page.get_by_role("heading", name=f"Day {day}:").wait_for()
            person.page.get_by_role("button", name="Take the umbrella").press("Enter")
        person.finish()
        run(settings, "bots", f"{server.url}/s/weather", "--people", 6)
        people, fits, trials = before = exported(settings, tmp_path / "before")
    assert list(trials["decision"][:12]) == ["take"] * 12
    assert people["umbrella_taken"][0] == 1
    theirs = fits[fits["model"].isin(["Cautious", "LastBead"])]
    assert list(theirs["status"]) == ["ok"] * 14
    assert set(zip(theirs["model"], theirs["model_version"], strict=True)) == {
        ("Cautious", 2.1),
        ("LastBead", 0.3),
    }
    assert theirs["caution"].dropna().iloc[0] > 1
    run(settings, "report", "weather", "--out", tmp_path / "report", "--all")
    report = (tmp_path / "report/report.html").read_text(encoding="utf-8")
    assert all(text in report for text in ("People saw 12 forecasts", "Caution", "LastBead"))

    monkeypatch.delenv("PYTHONPATH")
    with Server(settings) as server:
        after = exported(settings, tmp_path / "after")
        lab.add_user()
        with httpx2.Client(base_url=server.url, follow_redirects=True, timeout=120) as client:
            researcher, home = Researcher(client), "/dashboard/studies/weather"
            for page in ("/dashboard", home, f"{home}/people", f"{home}/results"):
                assert researcher.get(page).status_code == 200
            assert "Cautious" in researcher.get(f"{home}/people/{people['session'][0]}").text
    for old, new in zip(before, after, strict=True):
        pd.testing.assert_frame_equal(old, new, check_like=True)
    run(settings, "report", "weather", "--out", tmp_path / "report", "--all")
