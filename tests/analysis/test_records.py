import csv
import subprocess
import sys

import pytest
from pydantic import ValidationError

from fisherbeads.document.family import Family
from fisherbeads.document.records import Axis, Column, Panel, Plot, Sentence, Series, Table
from fisherbeads.stats.normality import ShapiroWilk
from fisherbeads.stats.testable import Untestable


def parsed(text):
    return list(csv.reader(text.removeprefix("\ufeff").splitlines()))


@pytest.mark.parametrize(
    ("style", "cell", "shown"),
    [
        ("number", 0.5, "0.500"),
        ("number", -12.345, "−12.3"),
        ("number", 99.96, "100"),
        ("number", 12345.6, "12,346"),
        ("number", 2e-7, "2.00e−07"),
        ("number", None, "–"),
        ("effect", -0.0002, "0.000"),
        ("exact", 1234.5, "1,234.5"),
        ("p", 0.0009, "< .001"),
        ("p", 0.0312, ".031"),
        ("p", 0.9999, "> .999"),
        ("probability", 1.0, "> .999"),
        ("factor", 1e-40, "< 0.001"),
    ],
)
def test_cells_are_shown_as_a_journal_prints_them(style, cell, shown):
    assert Column(label="", style=style).show(cell) == shown


@pytest.mark.parametrize("number", [float("nan"), float("inf")])
def test_no_record_holds_a_number_that_is_not_finite(number):
    with pytest.raises(ValidationError):
        Series(kind="line", x=[0], y=[number])
    with pytest.raises(ValidationError):
        Table(id="t", title="", columns=[Column(label="x")], rows=[[number]])


def test_csv_has_full_numbers_and_keeps_text_from_being_a_formula():
    table = Table(id="t", title="", columns=[Column(label="@x")] * 2, rows=[["=1+1", -1 / 3]])
    assert parsed(table.csv()) == [["'@x", "'@x"], ["'=1+1", str(-1 / 3)]]
    bars = Series(kind="bars", x=[1], y=[2], low=[1.5], high=[None])
    panel = Panel(x=Axis(categories=["a", "+b"]), series=[bars])
    _, row = parsed(Plot(id="p", title="", caption="", panels=[panel]).csv())
    assert row[4:] == ["'+b", "", "2.0", "1.5", "", ""]


def refuse():
    raise Untestable("it rains")


def test_a_table_adjusts_only_the_tests_that_ran_and_says_why_others_did_not():
    family = Family("t", "Tests", ["Name"], "")
    for name, p in zip("abcd", [0.01, 0.04, 0.03, float("nan")], strict=True):
        family.add([name], ShapiroWilk, 10, 0.9, p)
    family.add(["e"], refuse)
    (table,) = family.items()
    assert [row[-1] for row in table.rows] == pytest.approx([0.03, 0.04, 0.04])
    assert table.notes[-2].endswith("no finite result for these values: d.")
    assert table.notes[-1] == "Not tested, because it rains: e."


def test_a_table_without_rows_is_a_sentence():
    family = Family("t", "Tests", [], "")
    family.add([], refuse)
    assert family.items() == [Sentence(text="Tests. Not tested, because it rains.", notice=True)]


def test_the_web_process_can_show_a_report_without_the_numerical_libraries():
    script = "import sys, fisherbeads.web.app; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "fisherbeads.document.records" in loaded
    assert not {"numpy", "pandas", "numba", "matplotlib"} & set(loaded)
