from pathlib import Path

import pandas as pd
import pytest
import xlsxwriter

from fisherbeads.errors import InputError
from fisherbeads.files.people import read_people

SAVED = Path(__file__).parent / "saved"


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "table").write_text(text, encoding="utf-8")
        return read_people(tmp_path / "table", **options)

    return read


@pytest.mark.parametrize(
    ("name", "first"),
    [
        ("qualtrics-headers.csv", {"Progress": 100, "Q3": 31, "SC0": 17}),
        ("redcap-rows.csv", {"iq": 104, "panss": 61}),
    ],
)
def test_exports_give_a_row_for_each_person(name, first):
    people = read_people(SAVED / name)
    assert (len(people.keys), people.values.iloc[0].to_dict()) == (3, first)


def test_qualtrics_without_import_ids_and_with_a_repeated_name(read):
    people = read("StartDate,Q1,Q2,Q2\n\nStart Date,Your id,Age,Sex\n,a,31,f\n", id_column="Q1")
    assert people.values[["Q2", "Q2_2"]].to_numpy().tolist() == [[31, "f"]]


def test_events_that_disagree_lose_only_that_column(read):
    people = read("Record ID,Event Name,iq,panss\n1,a,104,70\n1,b,,61\n")
    assert people.kinds == {"iq": "number"} and "under “panss”" in people.notes[0]


def test_ids_keep_the_zeros_that_excel_shows(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        book.add_worksheet("Notes")
        sheet = book.add_worksheet("People")
        sheet.write_row("C2", ["id", "iq"])
        for row, shown in enumerate(["000", '"P"00', "0.00"], 2):
            sheet.write(row, 2, row - 1, book.add_format({"num_format": shown}))
            sheet.write(row, 3, 7)
    people = read_people(tmp_path / "book.xlsx")
    assert list(people.keys["participant"]) == ["001", "P02", "3"]
    assert list(people.values["iq"]) == [7] * 3


def test_codes_of_diagnoses_stay_as_typed(read):
    people = read("id,dsm\na,295.90\nb,295.30\nc,V71.09\n")
    assert (list(people.values["dsm"]), people.notes) == (["295.90", "295.30", "V71.09"], [])
    assert list(read("id,dsm\na,295.90\n", kinds={"dsm": "group"}).values["dsm"]) == ["295.90"]


def test_a_word_among_numbers_is_pointed_out_and_refused_only_as_a_number(read):
    text = "id,children,age\na,1,30\nb,4 or more,31\nc,2,32\n"
    people = read(text)
    assert people.kinds == {"children": "group", "age": "number"}
    assert "Row 3: '4 or more'" in people.notes[0]
    with pytest.raises(InputError, match="Row 3: '4 or more'"):
        read(text, kinds={"children": "number"})


def test_a_frame_is_matched_to_visits_by_id_and_wave():
    table = pd.DataFrame({"participant": [7, 7, 8], "Wave": [1, 2, 1], "aq": [10, 20, None]})
    visits = pd.DataFrame({"participant": ["8", "7", "007", "7"], "wave": ["1", "2", "1", "1"]})
    found = read_people(table, keys=visits.columns).beside(visits)
    assert found["aq"].fillna(-1).tolist() == [-1, 20, -1, 10]
    with pytest.raises(InputError, match="comes twice"):
        read_people(table)


@pytest.mark.parametrize(
    "text",
    [
        "Participant id , group , iq\n007 , control , 101.5\n8 , patient ,\n",
        "id,group,iq\n007,control,101.5\n8,patient,\n",
        "\ufeffOur clinic\n\nID;group;iq\n007;control;101,5\n;;\n8;patient;NA\n",
        "group\tParticipant ID\tiq\r\n control\t007\t101.5\r\npatient\t8\t.\r\npatient\t8\t.\r\n",
    ],
)
def test_a_table_reads_alike_however_it_was_saved(read, text):
    people = read(text)
    assert list(people.keys["participant"]) == ["007", "8"]
    assert people.values.fillna(0).to_numpy().tolist() == [["control", 101.5], ["patient", 0]]


def test_groups_ignore_letter_case_and_none_is_a_group(read):
    people = read("id,diagnosis\n1,None\n2,ASD\n3,asd\n4,NA\n")
    assert list(people.values["diagnosis"].fillna("")) == ["None", "ASD", "ASD", ""]
    assert read("id,diagnosis\n1,None\n").kinds == {"diagnosis": "group"}


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("seen", "04.03.2026"),
        ("seen", "2 Jan 2026"),
        ("seen", "2026-03-04"),
        ("Visit_date", "46024"),
    ],
)
def test_a_date_in_any_spelling_is_text(read, name, cell):
    assert read(f"id,{name}\n1,{cell}\n2,\n").kinds == {name: "text"}


def test_words_under_a_dates_name_are_groups(read):
    assert read("id,Born in the UK\n1,Yes\n2,No\n").kinds == {"Born in the UK": "group"}


def test_one_date_among_words_keeps_a_column_of_dates_private(read):
    assert read("id,dob\n1,unknown\n2,unknown\n3,3/4/1990\n").kinds == {"dob": "text"}


def test_dates_are_text_and_id_columns_are_left_out(read):
    people = read(f"id,born,other\n1,3/4/1990,{'a' * 24}\n2,5/6/1991,{'b' * 24}\n")
    assert people.kinds == {"born": "text"} and "holds ids" in people.notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("code,iq\na,1\n", "which column holds the ids.*code, iq"),
        ("id,iq\na,1\nA,2\n", "Row 3.*twice"),
    ],
)
def test_an_unclear_table_gets_a_message(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize("own", ["a" * 24, "CLINIC-007"])
def test_an_id_inside_other_text_is_left_out_too(read, own):
    assert read(f"id,mail,iq\n{own},{own.lower()}@mail.example,100\n").kinds == {"iq": "number"}


def test_a_code_for_missing_values_is_pointed_out(read):
    assert "holds -99" in read("id,panss\na,17\nb,-99\n").notes[0]
