"""Reads a column of text as categories: trimmed, with gaps found and spellings merged."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dtviz.dataset.cells import PLAIN_NUMBER, Categories, Format, label, number_key, spelling_key
from dtviz.dataset.frames import categorical
from dtviz.dataset.notices import Finding
from dtviz.dataset.texts import DOUBTFUL, MISSING, MISSING_AMONG_NUMBERS, Texts
from dtviz.table.columns.raw import ColumnRules, RawColumn, Typed

MOST_MERGED = 20_000  # more distinct values than this are names or remarks, not spellings
_FEW_CATEGORIES = 1_000
_SUSPECTS = pa.array(sorted(MISSING_AMONG_NUMBERS | {"+"}))
_GAPS_TO_PANDAS = {"NA", "N/A", "n/a", "NULL", "null", "None", "NaN", "nan", "#N/A", "<NA>"}


def as_categories(raw: RawColumn, rules: ColumnRules, of_numbers: bool = False) -> Typed:
    """``of_numbers`` is for codes and classes, where 1.0 is 1 and NA is missing."""
    texts, findings = raw.text, []
    if raw.categories is not None:
        return _as_declared(raw)
    words = texts.words
    if of_numbers:
        words = pc.replace_substring_regex(words, r"^(-?\d+)\.0+$", r"\1")
    suspects = set(words.filter(pc.is_in(words, _SUSPECTS)).to_pylist())
    # In a column that has +, a - is a category and not a gap.
    usual = (
        MISSING_AMONG_NUMBERS
        if of_numbers
        else MISSING - ({"-", "--"} if "+" in suspects else {"+"})
    )
    missing = sorted(suspects & usual - {""} if rules.missing is None else set(rules.missing))
    if rules.missing is None and (kept := sorted(suspects & DOUBTFUL - usual)):
        findings.append(Finding("na_kept", kept, 0, "as_missing", {"missing": (*missing, *kept)}))
    if missing and not of_numbers and rules.missing == raw.declared.missing:
        findings.append(Finding("marks", missing, 0, "keep_marks", {"missing": ()}))
    gaps = pc.is_in(words, pa.array(["", *missing]))
    words = pc.if_else(gaps, None, words) if pc.any(gaps).as_py() else words
    if rules.merge_case is not False and len(words) <= MOST_MERGED:
        words, merged = _merge_spellings(words, texts)
        if merged:
            findings.append(Finding("merged", merged, 0, "keep_apart", {"merge_case": False}))
    form, codes = Format(missing=tuple(missing)), texts.codes
    if not words.equals(texts.written):
        if len(words) <= MOST_MERGED:
            pairs = zip(texts.written.to_pylist(), words.to_pylist(), strict=True)
            form = form._replace(
                spellings=tuple(sorted(p for p in pairs if p[1] not in (None, p[0])))
            )
        final = words.dictionary_encode()
        words, codes = final.dictionary, final.indices.fill_null(-1).to_numpy()[codes]
    form = form._replace(fragile=_is_fragile(words, suspects - {"", *missing}))
    values: Any
    if len(words) <= _FEW_CATEGORIES or len(words) <= min(MOST_MERGED, len(codes) / 2):
        values = pd.Categorical.from_codes(codes, pd.Index(pd.array(words, "str")), validate=False)
    else:  # pandas would take more time and memory to check such categories than to read them
        values = pd.array(words.take(pa.array(codes, mask=codes < 0)), "str")
    return Typed(raw.name, "categorical", values, form, findings, codes=codes)


def _is_fragile(words: Any, suspects: set[str]) -> bool:
    """Whether pandas would take a category for a gap, or two of them for one number."""
    could_be_numbers = 0 < len(words) <= MOST_MERGED and number_key(words[0].as_py()) is not None
    numbers = list(map(number_key, words.to_pylist())) if could_be_numbers else [None]
    collide = None not in numbers and len(set(numbers)) < len(numbers)
    return collide or bool(suspects & _GAPS_TO_PANDAS)


def _merge_spellings(words: Any, texts: Texts) -> tuple[Any, list[str]]:
    """Gives every word the commonest spelling of it, and lists the spellings that were merged."""
    letters = pc.ascii_lower(pc.replace_substring_regex(words, "[^0-9A-Za-z]", ""))
    if pc.all(pc.string_is_ascii(words)).as_py() and len(pc.unique(letters)) == len(words):
        return words, []  # quick to see, where a column holds thousands of names
    listed = words.to_pylist()
    keys = [None if word is None else spelling_key(word) for word in listed]
    shared = {key for key, count in Counter(keys).items() if count > 1}
    groups: dict[str, Counter[str]] = {}
    for word, key, count in zip(listed, keys, texts.counts.tolist(), strict=True):
        if key is not None and key in shared:
            groups.setdefault(key, Counter())[word] += count
    merged = [
        group for group in groups.values() if group.keys() - _genotypes(group) and len(group) > 1
    ]
    best = {word: _commonest(group) for group in merged for word in group}
    return pa.array([best.get(w, w) for w in listed], pa.string()), [" / ".join(g) for g in merged]


def _genotypes(spellings: Counter[str]) -> set[str]:
    """Beside Aa, the words AA and aa are no spellings of it."""
    mixed = (word for word in spellings if word == word[:1].upper() + word[:1].lower())
    return {form for word in mixed for form in (word, word.upper(), word.lower())}


def _commonest(spellings: Counter[str]) -> str:
    """A tie must not go by the order of the rows."""
    return min(spellings, key=lambda word: (-spellings[word], len(word), word.isupper(), word))


def _as_declared(raw: RawColumn) -> Typed:
    """The file's own categories in its own order, then any that were typed in since."""
    values = list(raw.categories or ())
    declared, added = Categories(values, raw.format).written, dict[str, int]()

    def code_of(cell: str, word: str) -> int:
        code = declared.get(cell, declared.get(word))
        if code is None and word not in MISSING:
            return added.setdefault(word, len(values) + len(added))
        return -1 if code is None else code

    codes = np.array(
        list(map(code_of, raw.text.written.to_pylist(), raw.text.words.to_pylist(), strict=True))
    )
    cells = categorical(codes[raw.text.codes], [*values, *added])
    return Typed(raw.name, "categorical", cells, raw.format, codes=cells.codes)


def with_typed_classes(target: Typed) -> Typed:
    """Classes as pandas would read them: 0 and 1 as numbers, TRUE and FALSE as truth values."""
    words = list(target.column.categories)
    values: list[Any] = words
    if {word.lower() for word in words} <= {"true", "false"}:
        values = [word.lower() == "true" for word in words]
    elif all(PLAIN_NUMBER.fullmatch(word) and number_key(word) is not None for word in words):
        values = [float(word) for word in words]
        values = list(map(int, values)) if all(map(float.is_integer, values)) else values
    # 007 is a code, and would not come back from the number 7.
    is_code = any(
        len(w) > 2 and w.isdecimal() and w != label(v) for w, v in zip(words, values, strict=True)
    )
    if values is words or is_code or len(set(values)) < len(words):
        return target
    return replace(target, values=target.values.rename_categories(values))
