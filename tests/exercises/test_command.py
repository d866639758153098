"""``dtviz exercise``, and the sheets of a teacher's own table from ``dtviz fit``."""

import re

import pytest

import dtviz
from dtviz.cli import main


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_sheet_for_each_student_and_one_key(tmp_path):
    assert main(["exercise", "--students", "10", "--seed", "3"]) == 0
    key, *sheets = (
        file.read_text("utf-8") for file in sorted(tmp_path.glob("exercise-id3-12-3/*"))
    )
    assert len({re.search("<tbody>.*?</tbody>", sheet, re.DOTALL)[0] for sheet in sheets}) == 10
    for number, sheet in enumerate(sheets, 1):
        label, seed = re.search(rf"Sheet {number} · id3-12-(\d+)", sheet).group(0, 1)
        root = dtviz.exercise("id3", int(seed)).model.root.feature
        assert "<svg" not in sheet
        assert re.search(f"<td>{label}</td><td>[.\\d]+</td><td>All rows → <b>{root}</b>", key)
    assert key.count("<svg") == 10
    assert len({solution.count("<h2>Step") for solution in key.split("<article>")[2:]}) == 1


def test_one_file_holds_a_page_for_each(tmp_path):
    assert main(["exercise", "--students", "3", "--one-file", "--regression", "-o", "out"]) == 0
    assert (tmp_path / "out" / "questions.html").read_text("utf-8").count("<article>") == 3


def test_an_answer_key_is_never_replaced_by_another(tmp_path, capsys):
    command = ["exercise", "--language", "zh", "-o", "week", "--seed"]
    assert [main([*command, seed]) for seed in "112"] == [0, 0, 1]
    assert "-o" in capsys.readouterr().err
    kept = (tmp_path / "week" / "solutions.html").read_text("utf-8")
    assert kept == dtviz.exercise(seed=1).solutions("zh")


@pytest.mark.parametrize("students", ["0", "100000"])
def test_an_impossible_class_writes_nothing(students, tmp_path, capsys):
    assert main(["exercise", "--students", students]) == 1
    assert "from 1 to 500" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("sheet", ["questions", "solutions"])
def test_sheets_for_a_table_of_ones_own(sheet, tmp_path):
    assert main(["fit", "tennis", "--algorithm", "id3", "--format", sheet, "-o", "a.html"]) == 0
    model = dtviz.fit(dtviz.load_sample("tennis"), algorithm="id3")
    assert (tmp_path / "a.html").read_text("utf-8") == getattr(model, sheet)()
