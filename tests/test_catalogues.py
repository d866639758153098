"""The catalogues agree with each other and with the code."""

import re
import string

import pytest

from dtviz.i18n import LANGUAGES, Message, catalogue, language_of
from tests.driving import ROOT

ENGLISH = catalogue("en")
SOURCE = "\n".join(
    file.read_text("utf-8")
    for folder in ("dtviz", "pages")
    for file in (ROOT / folder).rglob("*.py")
)


def _fields(text):
    return {name for _, name, _, _ in string.Formatter().parse(text) if name}


@pytest.mark.parametrize("language", list(LANGUAGES)[1:])
def test_every_text_is_translated_with_the_same_values(language):
    translated = catalogue(language)
    assert translated.keys() == ENGLISH.keys()
    assert [code for code in ENGLISH if _fields(translated[code]) != _fields(ENGLISH[code])] == []
    wordy = (code for code in ENGLISH if re.search("[a-z]{3} [a-z]{3}", ENGLISH[code]))
    assert [code for code in wordy if translated[code].isascii()] == []


def test_every_code_in_the_source_has_a_text():
    used = re.findall(
        r'(?:Message|DataError|Notice|say|plain|working|folded)\(\s*"([\w.-]+)"', SOURCE
    )
    assert len(used) > 300
    assert {code for code in used if "." in code} - ENGLISH.keys() == set()


def test_chinese_uses_the_textbooks_terms():
    chinese = catalogue("zh")
    terms = [chinese[f"gains.switch.{name}"] for name in ("gain", "gain_ratio", "gini")]
    assert terms == ["信息增益", "增益率", "基尼指数"]


def test_counts_lists_and_nested_messages():
    assert str(Message("tree.folded", leaves=1)) == "1 leaf"
    assert str(Message("tree.folded", leaves=1200)) == "1,200 leaves"
    nested = Message("tree.all_of", conditions=["a*", Message("tree.all_rows")])
    assert nested.text("zh", str.upper) == "A* 且 全部样本"


def test_chinese_has_no_space_after_its_own_punctuation():
    variant = Message("compare.variant", name="CART", traits=["甲） 乙"])
    assert Message("compare.pair", a=variant, b="ID3").text("zh") == "CART（甲） 乙）与 ID3"


def test_the_browsers_language_is_the_default():
    assert [language_of(locale) for locale in ("zh-TW", "en-GB", "fr", None)] == ["zh", *["en"] * 3]
