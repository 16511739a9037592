import hashlib
import json

import pytest

from fisherbeads.errors import InputError
from fisherbeads.files.output_folder import dataset_folder, output_folder

DATASET = {"dataset_description.json": '"Fisherbeads 1.0.0"', "data/study-a_data.csv": "a"}


def write(opened, files):
    with opened as draft:
        for name, text in files.items():
            (draft / name).parent.mkdir(exist_ok=True)
            (draft / name).write_text(text)


def seen(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_text()
        for path in folder.rglob("*")
        if path.is_file() and not path.name.startswith(".")
    }


def test_a_command_clears_its_own_older_files_and_no_others(tmp_path):
    write(output_folder(tmp_path, "fit"), {"fits.csv": "1", "pooled.csv": "1", "figures/a": "1"})
    write(output_folder(tmp_path, "power"), {"figures/b": "power"})
    (tmp_path / "notes.txt").write_text("mine")
    write(output_folder(tmp_path, "fit"), {"fits.csv": "2"})
    assert seen(tmp_path) == {"fits.csv": "2", "figures/b": "power", "notes.txt": "mine"}


def test_a_file_that_someone_wrote_or_edited_is_never_lost(tmp_path, caplog):
    (tmp_path / "study.yaml").write_text("mine")
    write(output_folder(tmp_path, "export"), {"study.yaml": "1", "fits.csv": "1"})
    for name in ("study.yaml", "fits.csv"):
        (tmp_path / name).write_text("edited")
    write(output_folder(tmp_path, "export"), {"study.yaml": "2"})
    assert seen(tmp_path) == {
        "study.yaml": "2",
        "study-kept1.yaml": "mine",
        "study-kept2.yaml": "edited",
        "fits.csv": "edited",
    }
    assert "kept as study-kept1.yaml" in caplog.text


def test_an_input_is_neither_cleared_nor_replaced(tmp_path):
    write(output_folder(tmp_path, "design"), {"a.csv": "1"})
    with pytest.raises(InputError, match="would replace"):
        write(output_folder(tmp_path, "design", [tmp_path / "a.csv"]), {"a.csv": "2"})
    write(output_folder(tmp_path, "design", [None, tmp_path / "a.csv"]), {"b.csv": "2"})
    assert seen(tmp_path) == {"a.csv": "1", "b.csv": "2"}


def test_a_failed_run_changes_nothing(tmp_path):
    write(output_folder(tmp_path, "fit"), {"fits.csv": "1"})
    with pytest.raises(KeyboardInterrupt), output_folder(tmp_path, "fit") as draft:
        (draft / "fits.csv").write_text("half")
        raise KeyboardInterrupt
    assert seen(tmp_path) == {"fits.csv": "1"}


@pytest.mark.parametrize(
    "record", ["{", "[]", json.dumps({"../thesis": hashlib.sha256(b"mine").hexdigest()})]
)
def test_a_damaged_record_removes_nothing(tmp_path, record):
    (tmp_path / "thesis").write_text("mine")
    (out := tmp_path / "out").mkdir()
    (out / ".fisherbeads-fit.json").write_text(record)
    write(output_folder(out, "fit"), {"fits.csv": "1"})
    assert seen(tmp_path) == {"thesis": "mine", "out/fits.csv": "1"}


def test_a_dataset_is_renewed_and_stays_alone(tmp_path):
    write(dataset_folder(tmp_path), DATASET | {"data/study-b_data.csv": "b"})
    write(dataset_folder(tmp_path), DATASET)
    with pytest.raises(InputError, match="holds a Psych-DS dataset"):
        write(output_folder(tmp_path, "export-ids"), {"ids.csv": "secret"})
    assert seen(tmp_path) == DATASET and not list(tmp_path.glob(".*"))


@pytest.mark.parametrize("other", ["ids.csv", "README.md", ".env"])
def test_a_dataset_refuses_a_folder_that_holds_anything_else(tmp_path, other):
    (tmp_path / other).write_text("mine")
    with pytest.raises(InputError, match=f"holds {other}"):
        write(dataset_folder(tmp_path), DATASET)
    assert [path.name for path in tmp_path.iterdir()] == [other]
