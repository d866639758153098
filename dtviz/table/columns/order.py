"""Puts a column's categories in order, and recognises scales such as low, medium, high."""

import math
import re
import tomllib
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import pandas as pd

from dtviz.dataset.cells import Categories, label
from dtviz.dataset.notices import Finding, a_few
from dtviz.dataset.schema import Column
from dtviz.errors import DataError
from dtviz.table.columns.raw import Typed

_MOST_STEPS = 12


def in_order(column: Typed, order: Sequence[str]) -> Typed:
    """A step that no row has stays on the scale. A category that is not on it comes last."""
    own = column.column.categories
    codes = list(map(Categories(own, column.format).find, order))
    if all(code is None for code in codes):
        return column
    is_text = all(isinstance(category, str) for category in own)
    steps = dict.fromkeys(
        step if code is None else own[code]
        for step, code in zip(order, codes, strict=True)
        if code is not None or is_text
    )
    others = [category for category in own if category not in steps]
    values = pd.Categorical(column.values).set_categories([*steps, *others], ordered=True)
    column = replace(column, values=values, codes=values.codes)
    return column.with_findings(
        Finding("not_in_order", list(map(label, others))) if others else None
    )


def check_order(column: Typed, order: Sequence[str]) -> None:
    """Every category must be listed, once."""
    own = column.column.categories
    codes = list(map(Categories(own, column.format).find, order))
    if wrong := [label(value) for code, value in enumerate(own) if codes.count(code) != 1]:
        raise DataError("table.error.order", column=column.name, examples=a_few(wrong))


def with_known_scale(column: Typed) -> Typed:
    """In order, if its categories are three or more steps of one scale."""
    order = _on_a_scale(column.column) if 3 <= column.n_distinct <= _MOST_STEPS else None
    if order is None:
        return column
    finding = Finding("scale", [" < ".join(order)], 0, "no_order", {"order": ()})
    return in_order(column, order).with_findings(finding)


def likely_order(column: Column) -> list[str]:
    """By a known scale, or else by the first number in each category, as in 5-9 and 10-14."""

    def number_in(word: str) -> float:
        found = re.search(r"-?\d+(\.\d+)?", word)
        return float(found[0]) if found else math.inf

    return _on_a_scale(column) or sorted(map(label, column.categories), key=number_in)


def _on_a_scale(column: Column) -> list[str] | None:
    words = {word: _plain(word) for word in map(label, column.categories)}
    for ranks in _scales():
        if len({ranks[word] for word in words.values() if word in ranks}) == len(words):
            return sorted(words, key=lambda word: ranks[words[word]])
    return None


def _plain(word: str) -> str:
    return re.sub(r"[\s_.-]+", " ", word).casefold()


@cache
def _scales() -> list[dict[str, int]]:
    listed = tomllib.loads(Path(__file__).with_name("scales.toml").read_text("utf-8"))["scales"]
    return [
        {word: rank for rank, step in enumerate(scale.split(" < ")) for word in step.split("|")}
        for scale in listed
    ]
