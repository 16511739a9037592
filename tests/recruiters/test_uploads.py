import pytest

from fisherbeads.errors import InputError
from fisherbeads.recruiters.upload_reader import read_upload
from tests.support.lab import prolific_ids, upload_table

CLEAN = {"007": {"group": "control", "iq": 101.5}, "8": {"group": "patient", "iq": None}}


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "table").write_text(text, encoding="utf-8")
        return read_upload(tmp_path / "table", **options)

    return read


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
    upload = read(text)
    assert (upload.people, upload.kinds) == (CLEAN, {"group": "group", "iq": "number"})


def test_groups_ignore_letter_case_and_none_is_a_group(read):
    people = read("id,diagnosis\n1,None\n2,ASD\n3,asd\n4,NA\n").people
    assert [row["diagnosis"] for row in people.values()] == ["None", "ASD", "ASD", None]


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
    upload = read(f"id,born,other\n1,3/4/1990,{'a' * 24}\n2,5/6/1991,{'b' * 24}\n")
    assert upload.kinds == {"born": "text"} and "holds ids" in upload.notes[0]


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


@pytest.mark.both_databases
def test_what_does_not_match_shows_before_anything_is_saved(lab, person, researcher):
    lab.add_study(steps=[{"task": "draws"}], recruiting={"waves": 2})
    person(1).complete(), person(1, wave="2").complete(), person(2).complete()
    pid, absent = (
        prolific_ids(1)["PROLIFIC_PID"],
        researcher.table("participants")[2]["participant"],
    )
    table = f"id,status,iq\n{pid},control,110\nnobody,patient,90\n"
    preview = upload_table(researcher, table, save=False)
    assert "not in the study: 1.</strong> nobody" in preview and absent in preview
    assert "iq" not in researcher.table("participants")[0]

    upload_table(researcher, table)
    upload_table(researcher, f"id,iq\n{pid},120\n", wave=2)
    rows = researcher.table("participants")
    assert [row["iq"] for row in rows] == ["110.0", "120.0", ""]
    assert (rows[0]["status"], rows[0]["status_2"]) == ("completed", "control")


@pytest.mark.parametrize("own", ["a" * 24, "CLINIC-007"])
def test_an_id_inside_other_text_is_left_out_too(read, own):
    assert read(f"id,mail,iq\n{own},{own.lower()}@mail.example,100\n").kinds == {"iq": "number"}


def test_a_code_for_missing_values_is_pointed_out(read):
    assert "holds -99" in read("id,panss\na,17\nb,-99\n").notes[0]


def test_an_empty_column_never_blocks_a_later_upload(lab, person, researcher):
    lab.add_study(steps=[{"task": "draws"}])
    person(1).complete()
    for cell in ("", "Yes", ""):
        upload_table(researcher, f"id,student\n{prolific_ids(1)['PROLIFIC_PID']},{cell}\n")
        assert researcher.table("participants")[0].get("student", "") == cell
