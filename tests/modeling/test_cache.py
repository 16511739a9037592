"""Whatever happens to compiled code, people keep their flags, and fits come back."""

import subprocess
import sys

import pytest

from fisherbeads.modeling import engine
from fisherbeads.tasks.fisher.step import FisherStep
from tests.tasks.cohorts import assess, changed, stored_rows

PROGRAM = """
from fisherbeads.modeling.compiled import compiled

@compiled("float64(float64)")
def double(x):
    return 2 * x

print(double(21), sum(double.stats.cache_hits.values()))
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "program.py").write_text(PROGRAM)
    return lambda: subprocess.check_output([sys.executable, tmp_path / "program.py"], text=True)


def test_a_damaged_cache_is_compiled_again_and_then_works(run, tmp_path):
    assert run().split() == ["42.0", "0"]
    for ending in ("nbi", "nbc"):
        file = max(tmp_path.glob(f"cache/**/*.{ending}"))
        content = file.read_bytes()
        # Zeros within the machine code would still unpickle.
        file.write_bytes(content[:200] + bytes(500) + content[700:])
        assert run().split() == ["42.0", "0"]
    assert run().split() == ["42.0", "1"]


def test_a_cache_that_cannot_be_written_only_costs_time(run, tmp_path, monkeypatch):
    run()
    for file in list(tmp_path.glob("cache/**/*.nb?")):
        file.unlink()
        file.mkdir()
    assert run().split() == ["42.0", "0"]
    (tmp_path / "__pycache__").write_text("A file, where Numba would make a folder")
    for name in ("NUMBA_CACHE_DIR", "HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "program.py/below"))
    assert run().split() == ["42.0", "0"]


def test_flags_do_not_depend_on_any_fit(monkeypatch):
    step = FisherStep()
    rows = changed(stored_rows(step), confidence=0.5)
    monkeypatch.setattr(engine, "search", lambda *_: 1 / 0)
    found = assess(step, rows)
    assert {fit.status for fit in found.fits} == {"failed: ZeroDivisionError: division by zero"}
    assert [(flag.flag, flag.level) for flag in found.flags] == [("constant", "exclude")]
