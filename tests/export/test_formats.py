"""Whatever a table holds, other programs read it back from each format."""

import csv
import sys
import zipfile
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook
from scipy.io import loadmat

from fisherbeads.export import mat_format, matlab
from fisherbeads.export.csv_files import write_csv
from fisherbeads.export.table import ExportTable
from fisherbeads.export.workbook import write_workbook
from fisherbeads.files.csv_text import as_text

TEXTS = st.text() | st.sampled_from(["null", "true", "1", "_x0041_", "_x0041\r", " a ", "=1", "<&"])
NUMBERS = st.floats(allow_nan=False, allow_infinity=False) | st.integers() | st.booleans()
COLUMNS = st.one_of(
    st.lists(values | st.none(), min_size=1) for values in (TEXTS, NUMBERS, TEXTS | NUMBERS)
)
reusing_one_file = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def table_of(column):
    rows = [{"n": n, "value": value} for n, value in enumerate(column)]
    return ExportTable("table", {"n": "", "value": ""}, lambda: rows)


def through_mat(column, path):
    with path.open("wb") as file:
        file.write(mat_format.HEADER)
        matlab.write_table(file, table_of(column))
    return loadmat(path)["table"]["value"][0, 0]


@reusing_one_file
@given(COLUMNS)
@example([1, 1.0, True, -0.0, 1e-5, 1e16, 10**400])
def test_csv_is_what_the_standard_library_writes(tmp_path, column):
    write_csv(table_of(column), tmp_path / "ours.csv")
    with (tmp_path / "theirs.csv").open("w", encoding="utf-8", newline="") as file:
        plain = (as_text(v) if isinstance(v, str) else v and +v for v in column)
        rows = [(n, 0 if value is False else value) for n, value in enumerate(plain)]
        csv.writer(file).writerows([("n", "value"), *rows])
    assert (tmp_path / "ours.csv").read_bytes() == (tmp_path / "theirs.csv").read_bytes()


@reusing_one_file
@given(COLUMNS)
@example([int("9" * 20), 10**400, 0.1234567890123456])
def test_a_workbook_keeps_every_value(tmp_path, column):
    write_workbook([table_of(column)], path := tmp_path / "book.xlsx")
    with zipfile.ZipFile(path) as parts:
        for name in parts.namelist():
            ElementTree.fromstring(parts.read(name))
    read = [row[1] for row in CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()]
    too_long = [isinstance(value, int) and abs(value) >= 10**15 for value in column]
    kept = [str(v) if long else v for v, long in zip(column, too_long, strict=True)]
    assert read == ["value", *("" if value is None else value for value in kept)]


def test_a_wide_table_keeps_its_columns_apart(tmp_path):
    row = {f"c{n}": n for n in range(800)}
    write_workbook([ExportTable("wide", row, lambda: [row])], tmp_path / "book.xlsx")
    sheet = CalamineWorkbook.from_path(tmp_path / "book.xlsx").get_sheet_by_index(0)
    assert dict(zip(*sheet.to_python(), strict=True)) == row


@reusing_one_file
@given(st.lists(NUMBERS | st.none(), min_size=1))
@example([int("9" * 20), None, 0.5])
def test_matlab_gets_every_number(tmp_path, column):
    expected = [np.nan if value is None else float(value) for value in column]
    np.testing.assert_array_equal(through_mat(column, tmp_path / "data.mat")[:, 0], expected)


def test_a_number_beyond_any_double_is_the_largest_one(tmp_path):
    read = through_mat([10**400, 2], tmp_path / "data.mat")
    assert read[:, 0].tolist() == [sys.float_info.max, 2]


@reusing_one_file
@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0")), min_size=1))
def test_matlab_gets_every_text(tmp_path, column):
    assert ["".join(cell) for cell in through_mat(column, tmp_path / "data.mat")[:, 0]] == column


@pytest.mark.parametrize(("comment", "kind"), [("Zürich", "U"), ("x" * 5_000, "O")])
def test_one_long_comment_does_not_widen_every_row(tmp_path, comment, kind):
    read = through_mat([None] * 20_000 + [comment, "no"], tmp_path / "data.mat")
    assert read.dtype.kind == kind
    assert ["".join(np.ravel(row).tolist()[0]).strip() for row in read[-2:]] == [comment, "no"]
