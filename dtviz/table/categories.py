"""Reads a column of text as categories: trimmed, with gaps found and spellings merged."""

import unicodedata
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dtviz.table.cells import RawColumn, distinct, trim
from dtviz.table.marks import DOUBTFUL, MISSING, MISSING_AMONG_NUMBERS
from dtviz.table.notices import Notice, a_few, undo_by
from dtviz.table.typed import ColumnRules, Typed

MOST_MERGED = 20_000  # more distinct values than this are names or remarks, not spellings

_SUSPECTS = pa.array(sorted(MISSING_AMONG_NUMBERS | {"+"}))
_TEXT = pd.StringDtype(na_value=np.nan)
_POINT_ZERO = r"^(-?\d+)\.0+$"


def as_categories(raw: RawColumn, rules: ColumnRules, of_numbers: bool = False) -> Typed:
    """``of_numbers`` is for codes and classes, where 1.0 is 1 and NA is missing."""
    written, codes = distinct(raw.text)
    if raw.categories is not None:
        return _as_declared(raw, written.to_pylist(), codes)
    words = trim(written)
    if of_numbers:
        words = pc.replace_substring_regex(words, _POINT_ZERO, r"\1")

    suspects = set(words.filter(pc.is_in(words, _SUSPECTS)).to_pylist())
    missing = _missing_marks(suspects, rules, of_numbers)
    notices = []
    if kept := sorted((suspects - missing) & DOUBTFUL):
        undo = undo_by("as_missing", "with_rules", [raw.name], missing="all")
        notices.append(Notice("table.notice.na_kept", column=raw.name, words=kept, undo=undo))
    if missing:
        gaps = pc.is_in(words, pa.array(sorted(missing)))
        words = pc.if_else(gaps, pa.scalar(None, pa.string()), words)
    if rules.merge_case and len(words) <= MOST_MERGED:
        words, merged = _merge_spellings(words, codes)
        if merged:
            undo = undo_by("keep_apart", "with_rules", [raw.name], merge_case=False)
            groups = a_few(merged)
            notices.append(Notice("table.notice.merged", column=raw.name, groups=groups, undo=undo))

    spellings: tuple[tuple[str, str], ...] = ()
    if not words.equals(written):
        if len(words) <= MOST_MERGED and not of_numbers:
            pairs = zip(written.to_pylist(), words.to_pylist(), strict=True)
            spellings = tuple((cell, word) for cell, word in pairs if word not in (None, cell))
        final = words.dictionary_encode()
        words, codes = final.dictionary, final.indices.fill_null(-1).to_numpy()[codes]
    values = categorical(codes, words)
    marks = () if of_numbers or rules.missing != "usual" else tuple(sorted(missing - {""}))
    return Typed(raw.name, "categorical", values, tuple(notices), marks=marks, spellings=spellings)


def categorical(codes: NDArray[Any], categories: Any) -> "pd.Categorical[Any]":
    """``categories`` is an Arrow array of distinct words."""
    index = pd.Index(_TEXT.__from_arrow__(categories), copy=False)  # type: ignore[attr-defined]
    # The public constructor would check again that they are distinct, which for a column of
    # names takes longer than reading the file.
    dtype = pd.CategoricalDtype._from_fastpath(index, ordered=False)  # type: ignore[attr-defined]
    return pd.Categorical.from_codes(codes, dtype=dtype, validate=False)


def spelling_key(word: str) -> str:
    """What the spellings of one category share. A single letter keeps its case: a is not A."""
    word = " ".join(unicodedata.normalize("NFKC", word).split())
    if word[-2:-1].isalpha():  # some files end a row with a full stop
        word = word.removesuffix(".").removesuffix("。")
    return word if len(word) == 1 else word.casefold()


def _missing_marks(found: set[str], rules: ColumnRules, of_numbers: bool) -> set[str]:
    if rules.missing == "empty":
        return found & {""}
    if of_numbers:
        return found & MISSING_AMONG_NUMBERS
    marks = MISSING | DOUBTFUL if rules.missing == "all" else MISSING
    # Beside a plus, a minus is an answer.
    return found & (marks - {"-", "--"} if "+" in found else marks)


def _merge_spellings(words: Any, codes: NDArray[np.int32]) -> tuple[Any, list[str]]:
    """Gives every word the commonest spelling of it, and lists the spellings that were merged."""
    listed = words.to_pylist()
    known = set(listed) - {None}
    if len(set(map(spelling_key, known))) == len(known):
        return words, []
    groups: dict[str, dict[str, int]] = {}
    for word, count in zip(listed, np.bincount(codes).tolist(), strict=True):
        if word is not None:
            group = groups.setdefault(spelling_key(word), {})
            group[word] = group.get(word, 0) + count
    best = {word: max(group, key=group.__getitem__) for group in groups.values() for word in group}
    merged = [" / ".join(group) for group in groups.values() if len(group) > 1]
    return pa.array(map(best.get, listed), pa.string()), merged


def _as_declared(raw: RawColumn, words: list[str], codes: NDArray[np.int32]) -> Typed:
    """The file's own categories in its own order, then any that were typed in since."""
    position = {category: code for code, category in enumerate(raw.categories or ())}
    recoded = []
    for word in words:
        if word not in position:
            word = word.strip()
            if word not in MISSING:
                position.setdefault(word, len(position))
        recoded.append(position.get(word, -1))
    values = categorical(np.array(recoded, np.int32)[codes], pa.array(position, pa.string()))
    return Typed(raw.name, "categorical", values)
