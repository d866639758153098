"""The samples load as their catalogue says, and the two languages of the reader agree."""

import string
import subprocess
import sys

import pytest

from dtviz.errors import DataError
from dtviz.i18n import LANGUAGES, catalogue
from dtviz.paths import APP_ROOT
from dtviz.table.samples import SAMPLES, load_sample


@pytest.mark.parametrize("name", SAMPLES)
def test_sample_loads_with_nothing_to_remark(name):
    sample, table = SAMPLES[name], load_sample(name)
    assert (table.sample, table.target, table.task) == (name, sample.target, sample.task)
    assert (table.left_out, table.notices) == (list(sample.left_out), [])
    texts = (sample.title, sample.teaches, sample.source, sample.licence)
    assert all(text.text(language) for text in texts for language in LANGUAGES)
    credits = (APP_ROOT / "data" / "README.md").read_text("utf-8")
    assert sample.file.replace("-en", "") in credits


@pytest.mark.parametrize("name", [name for name in SAMPLES if SAMPLES[name].language == "zh"])
def test_translation_is_the_same_table(name):
    other = SAMPLES[name].translation
    assert SAMPLES[other].translation == name
    pairs = zip(load_sample(name).frame.items(), load_sample(other).frame.items(), strict=True)
    for (_, chinese), (_, english) in pairs:
        if chinese.dtype == "category":
            chinese, english = chinese.cat.codes, english.cat.codes
        assert chinese.tolist() == english.tolist()


def test_row_numbers_are_a_category():
    table = load_sample("watermelon-id")
    assert (table.features[0], len(table.columns["编号"].categories)) == ("编号", 17)


def test_unknown_sample():
    with pytest.raises(DataError, match="iris"):
        load_sample("../pyproject")


def test_sample_needs_no_reader_of_other_formats():
    slow = {"chardet", "narwhals", "python_calamine", "pyreadstat", "pyarrow.parquet"}
    code = f"import sys, dtviz; dtviz.load_sample('loan'); assert not {slow} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], cwd=APP_ROOT, check=True)


def test_both_languages_have_the_same_keys_and_placeholders():
    def placeholders(language):
        return {
            code: {name for _, name, _, _ in string.Formatter().parse(text) if name}
            for code, text in catalogue(language).items()
            if code.startswith(("table.", "samples."))
        }

    assert placeholders("en") == placeholders("zh")
