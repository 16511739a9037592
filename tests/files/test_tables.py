import csv
import zipfile

import pandas as pd
import pytest
import xlsxwriter
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fisherbeads.errors import InputError
from fisherbeads.files import tables, workbooks
from fisherbeads.files.tables import read_table

CLEAN = {"id": ["007", "Zoë B"], "score": ["1", "NA"]}
HINT = ["ID", "score"]


def read(tmp_path, content, *arguments, **options):
    path = tmp_path / "upload"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(path, *arguments, **options)


def workbook(tmp_path, **sheets):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        for name, cells in sheets.items():
            sheet = book.add_worksheet(name)
            for address, row in cells.items():
                sheet.write_row(address, row)
    return tmp_path / "book.xlsx"


@pytest.mark.parametrize("hint", [(), HINT])
@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("id,score\n007,1\nZoë B,NA", [2, 3]),
        ("\ufeffid;score\r\n007;1\r\nZoë B;NA\r\n;\r\n", [2, 3]),
        ("id\tscore\r007\t1\r\rZoë\xa0B \tNA\r", [2, 4]),
        ("sep=|\nid|score\n007|1\nZoë B|NA", [3, 4]),
        ("My study,,\n,,\nid, score,\n007, 1,\nid, score,\nZoë B,NA", [4, 6]),
        ('"","id","score"\n"1","007",1\n"2","Zoë B",NA\n', [2, 3]),
        ('"id"\t"score"\n"1"\t"007"\t1\n"2"\t"Zoë B"\tNA\n', [2, 3]),
    ],
)
def test_saved_forms_give_the_clean_table_with_the_users_row_numbers(tmp_path, text, rows, hint):
    table = read(tmp_path, text, hint)
    assert table.to_dict("list") == CLEAN
    assert list(table.index) == rows


def test_r_writes_spaces_and_row_names_by_default(tmp_path):
    text = '"id" "score"\n"1" "007" 1\n"2" "Zoë B" NA\n'
    assert read(tmp_path, text, HINT).to_dict("list") == CLEAN


def test_a_single_column_keeps_its_spaces(tmp_path):
    assert read(tmp_path, "Participant id\na b\n", ["id"]).to_dict("list") == {
        "Participant id": ["a b"]
    }


def test_another_encoding_is_refused_until_it_is_named(tmp_path):
    content = "id,score\n007,1\nZoë B,NA".encode("cp1252")
    with pytest.raises(InputError, match="not utf-8"):
        read(tmp_path, content)
    assert read(tmp_path, content, encoding="cp1252").to_dict("list") == CLEAN


cells = st.text(st.sampled_from('a0,;"\n=é |'), min_size=1).filter(
    lambda cell: cell == cell.strip()
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.lists(cells, min_size=2, max_size=2), max_size=8), st.sampled_from(",;\t"))
def test_any_text_comes_back(tmp_path, rows, separator):
    with (tmp_path / "t").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([HINT, *rows])
    assert read_table(tmp_path / "t", HINT).to_numpy().tolist() == rows


def test_a_workbooks_table_is_found_on_any_sheet_and_at_any_place(tmp_path):
    data = {"B3": ["Title"], "B5": ["id", "score"], "B6": ["007", 0.1], "B8": [7, 2]}
    table = read_table(workbook(tmp_path, Empty={}, Notes={"A1": ["Read me"]}, Data=data), HINT)
    expected = pd.DataFrame({"id": ["007", "7"], "score": ["0.1", "2"]}, [6, 8])
    pd.testing.assert_frame_equal(table, expected)


def test_of_two_like_sheets_one_must_be_named(tmp_path):
    path = workbook(tmp_path, A={"A1": HINT, "A2": [1, 2]}, B={"A1": HINT, "A2": [3, 4]})
    with pytest.raises(InputError, match="'A' and 'B'"):
        read_table(path, HINT)
    with pytest.raises(InputError, match="only A, B"):
        read_table(path, HINT, "C")
    assert read_table(path, HINT, "B")["ID"].item() == "3"


def test_a_small_workbook_that_would_fill_the_memory_is_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="stray cells"):
        read_table(workbook(tmp_path, A={"A1": HINT, "ZZ20000": [1]}))
    monkeypatch.setattr(workbooks, "MOST_UNPACKED_BYTES", 10**6)
    with zipfile.ZipFile(tmp_path / "big.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 10**7)
    with pytest.raises(InputError, match="unpacks to over 1 MB"):
        read_table(tmp_path / "big.xlsx")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("\n,,\n", "empty"),
        ("id,score\n1,0,5", "Row 2 has more cells"),
        ("id,id\n1,2", "Two columns"),
        ('id,score\n"a,1\nb,2', "quote mark"),
        (b"PK\3\4 cut short", "not an xlsx"),
        (b"$FL2 SPSS", "Save it as CSV"),
        ("a," * 21_000, "20,000 columns"),
    ],
)
def test_unusable_files_say_why(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content, HINT)


@pytest.mark.parametrize("limit", ["MOST_BYTES", "MOST_TABLE_CELLS"])
def test_limits(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(tables, limit, 5)
    with pytest.raises(InputError, match="over"):
        read(tmp_path, "a,b\n" + "1,2\n" * 3)
