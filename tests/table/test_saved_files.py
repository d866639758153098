"""Each file in files/ reads as files/expected.json says."""

import json
from pathlib import Path

import pytest

import dtviz
from dtviz.dataset.cells import label
from dtviz.errors import DataError
from dtviz.export.scored import scored
from dtviz.i18n import LANGUAGES
from dtviz.table.matching import rows_of
from dtviz.table.reading import read_table

FILES = Path(__file__).parent / "files"
EXPECTED = json.loads((FILES / "expected.json").read_text("utf-8"))["files"]
READABLE = [name for name, case in EXPECTED.items() if "error" not in case]

# The words that must be said about each cause that expected.json lists.
NOTICES = {
    "title_rows.csv": ["1 row of titles"],
    "comment_total.csv": ["2 rows of titles or comments", "“Total”"],
    "no_header_words.txt": ["no header"],
    "uci_question_marks.data": ["no header"],
    "integer_codes.data": ["codes for categories: “column_2”, “column_3”"],
    "na_category.csv": ["“Region”, NA was kept as a category"],
    "case_and_spaces.csv": ["merged: yes / YES / Yes"],
    "duplicate_blank_headers.csv": ["renamed: Reading (2), column_4"],
    "dates.csv": ["a date of its own: “Date”"],
    "dirty_numbers.csv": ["1 cell could not be read", "about 80", "Dropped 1 row"],
    "sheets.xlsx": ["“Data” was chosen"],
}
ERRORS = {
    "empty.csv": "file is empty",
    "header_only.csv": "no data rows",
    "one_column.csv": "only one column",
    "extra_field.csv": "Line 5 has 6 values, not 5",
}


def read(name):
    return read_table(FILES / name, encoding="gb18030" if name == "gbk_labels_only.csv" else None)


@pytest.mark.parametrize("name", READABLE)
def test_file_reads_as_expected(name):
    case, table = EXPECTED[name], read(name)
    frame = table.frame
    dropped = len(table.cells) - len(frame)
    assert len(table.cells) == case["rows"]
    assert list(frame.columns) == case["columns"]
    assert {name: column.kind for name, column in table.columns.items()} == case["kinds"]
    assert frame.isna().sum().sum() + dropped == case["missing"]
    assert (table.target, table.task) == (case["target"], case["task"])
    assert table.left_out == case["left_out"]
    assert (table.reading.header is not False) == case["has_header"]
    assert table.reading.sheet == case.get("sheet")
    if case["classes"]:
        assert sorted(map(label, frame[table.target].cat.categories.tolist())) == case["classes"]
    for column, value in case.get("first_values", {}).items():
        assert frame[column].iloc[0] == value
    for column, categories in case.get("categories", {}).items():
        assert sorted(frame[column].cat.categories) == categories
    if "encoding" in case:
        data = (FILES / name).read_bytes()
        assert data.decode(table.reading.encoding) == data.decode(case["encoding"])


@pytest.mark.parametrize("name", NOTICES)
def test_notice_names_the_cause(name):
    said = " ".join(map(str, read(name).notices))
    assert all(words in said for words in NOTICES[name]), said


def test_every_listed_cause_is_tested():
    listed = {name for name, case in EXPECTED.items() if case.get("notice") or "error" in case}
    assert listed == {*NOTICES, *ERRORS, "gbk_labels_only.csv", "unseen_category.csv"}


@pytest.mark.parametrize("name", ERRORS)
def test_unusable_file_names_the_cause(name):
    with pytest.raises(DataError, match=ERRORS[name]) as raised:
        read(name)
    assert not raised.value.message.text("zh").isascii()


@pytest.mark.parametrize("name", READABLE)
def test_every_notice_is_worded_and_every_undo_gives_another_table(name):
    table = read_table(FILES / name)
    for notice in table.notices:
        messages = [notice, notice.undo.label] if notice.undo else [notice]
        assert all(message.text(language) for message in messages for language in LANGUAGES)
        if notice.undo:
            other = notice.undo.apply(table)
            assert other.fingerprint != table.fingerprint or len(other.cells) != len(table.cells)


def test_clean_file_needs_no_notice():
    assert read("clean.csv").notices == []


def test_guessed_encoding_is_named_and_one_click_from_chinese():
    table = read_table(FILES / "gbk_labels_only.csv")
    (notice,) = table.notices
    assert table.reading.encoding in str(notice)
    if table.reading.encoding != "gb18030":
        table = notice.undo.apply(table)
    assert sorted(table.columns["Play"].categories) == ["否", "是"]


def test_unseen_category_is_named_at_prediction():
    tree = dtviz.fit(read("clean.csv"), algorithm="id3").tree
    _, (notice,) = scored(tree, rows_of(FILES / "unseen_category.csv", tree.schema))
    assert "“Outlook”" in str(notice)
    assert "Snow" in str(notice)
