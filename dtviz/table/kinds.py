"""Decides whether each column holds numbers, dates or categories."""

import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import cast

import pandas as pd
import pyarrow as pa

from dtviz.errors import DataError
from dtviz.table.categories import as_categories
from dtviz.table.cells import RawColumn
from dtviz.table.dates import is_date
from dtviz.table.notices import Notice, a_few, shorten, undo_by
from dtviz.table.numbers import common_unit, is_number
from dtviz.table.quantities import Attempt, as_dates, as_numbers, sample_of, unreadable_notice
from dtviz.table.typed import ColumnRules, Typed

ENOUGH = 0.9  # the share of cells that must be numbers, or dates

_DIGIT = re.compile(r"\d|∞|^[+-]?inf", re.IGNORECASE)
_LEADING_ZERO = re.compile(r"0\d\d+")


def type_columns(
    columns: Sequence[RawColumn], rules: Mapping[str, ColumnRules], continental: bool
) -> list[Typed]:
    """``continental`` is a hint that commas are decimal and days come first."""

    def read(raw: RawColumn) -> Typed:
        return type_column(raw, rules.get(raw.name, ColumnRules()))

    if len(columns[0].values) < 20_000:
        typed = list(map(read, columns))
    else:
        with ThreadPoolExecutor(pa.cpu_count()) as pool:  # Arrow works without Python's lock
            typed = list(pool.map(read, columns))

    # Where a column cannot settle 1,234 or 03/04/2024, the others may.
    marks = {column.decimal for column in typed if column.kind == "numeric" and column.proven}
    orders = {column.day_first for column in typed if column.kind == "date" and column.proven}
    continental = marks == {","} or (continental and not marks)
    for position, (raw, column) in enumerate(zip(columns, typed, strict=True)):
        own = rules.get(raw.name, ColumnRules())
        if column.ambiguous is None:
            if column.kind == "numeric" and not column.proven and marks == {","}:
                typed[position] = replace(column, decimal=",")
        elif column.kind == "numeric" and not (own.decimal or raw.decimal):
            typed[position] = _settle_decimal(raw, own, column.ambiguous, marks, continental)
        elif column.kind == "date" and own.day_first is None and raw.day_first is None:
            day_first = min(orders) if len(orders) == 1 else continental or column.day_first
            typed[position] = _settle_order(raw, own, column.ambiguous, day_first)
    return typed


def _settle_decimal(
    raw: RawColumn, rules: ColumnRules, example: str, marks: set[str], continental: bool
) -> Typed:
    has_comma = "," in example or "，" in example
    decimal = "," if marks == {","} or (continental and has_comma) else "."
    typed = type_column(raw, replace(rules, decimal=decimal))
    if marks == {"."} or (marks == {","} and has_comma):
        return typed
    read_as, other = ("decimal", "thousands")[:: 1 if has_comma == (decimal == ",") else -1]
    undo = undo_by(other, "with_rules", [raw.name], decimal="." if decimal == "," else ",")
    notice = Notice(f"table.notice.{read_as}", column=raw.name, example=shorten(example), undo=undo)
    return replace(typed, notices=(*typed.notices, notice))


def _settle_order(raw: RawColumn, rules: ColumnRules, example: str, day_first: bool) -> Typed:
    typed = type_column(raw, replace(rules, day_first=day_first))
    read_as, other = ("day_first", "month_first")[:: 1 if day_first else -1]
    undo = undo_by(other, "with_rules", [raw.name], day_first=not day_first)
    notice = Notice(f"table.notice.{read_as}", column=raw.name, example=shorten(example), undo=undo)
    return replace(typed, notices=(*typed.notices, notice))


def type_column(raw: RawColumn, rules: ColumnRules) -> Typed:
    """The column as ``rules`` say, remembered so that a change elsewhere does not redo it."""
    if rules not in raw.readings:
        raw.readings[rules] = _read(raw, rules)
    return cast(Typed, raw.readings[rules])


def _read(raw: RawColumn, rules: ColumnRules) -> Typed:
    kind = rules.kind or raw.kind
    if kind is None:
        return _guess(raw, rules)
    if kind == "categorical":
        of_numbers = raw.kind != "categorical" and type_column(raw, ColumnRules()).kind == "numeric"
        return as_categories(raw, rules, of_numbers)
    attempt = _numbers(raw, rules) if kind == "numeric" else _dates(raw, rules)
    if attempt.share == 0:
        examples = a_few(attempt.unreadable, 3)
        raise DataError(f"table.error.not_{kind}", column=raw.name, examples=examples)
    return _accept(attempt)


def _numbers(raw: RawColumn, rules: ColumnRules) -> Attempt:
    decimal = rules.decimal or raw.decimal
    return as_numbers(raw, decimal, sure=decimal is not None)


def _dates(raw: RawColumn, rules: ColumnRules) -> Attempt:
    day_first = raw.day_first if rules.day_first is None else rules.day_first
    return as_dates(raw, day_first, sure=day_first is not None)


def _accept(attempt: Attempt) -> Typed:
    if not attempt.unreadable:
        return attempt.typed
    return replace(attempt.typed, notices=(*attempt.typed.notices, unreadable_notice(attempt)))


def _guess(raw: RawColumn, rules: ColumnRules) -> Typed:
    sample = sample_of(raw.text)
    doubt = _zeros_notice(raw.name, sample)
    attempt = None if doubt else _attempt(raw, rules, sample)
    if attempt and not _is_scale(attempt):
        if attempt.share >= ENOUGH:
            return _accept(attempt)
        if attempt.share >= 0.5:
            doubt = _mixed_notice(attempt)
    typed = as_categories(raw, rules)
    return replace(typed, notices=(*typed.notices, doubt)) if doubt else typed


def _attempt(raw: RawColumn, rules: ColumnRules, sample: list[str]) -> Attempt | None:
    """Reads the whole column as numbers or dates, if a sample of it looks like them."""
    with_digits = list(filter(_DIGIT.search, sample))
    if not sample or len(with_digits) < len(sample) / 2:
        return None
    some = with_digits[:: len(with_digits) // 12 + 1]
    if sum(map(is_number, some)) >= len(some) / 2:
        return _numbers(raw, rules)
    if sum(map(is_date, some)) >= len(some) / 2:
        return _dates(raw, rules)
    # A few values with a unit, such as 36 months and 60 months, do well as categories.
    return _numbers(raw, rules) if len(set(sample)) > 5 and common_unit(sample) else None


def _zeros_notice(name: str, sample: list[str]) -> Notice | None:
    """Values such as 007 are codes. Two digits are more often an hour or a month."""
    example = next(filter(_LEADING_ZERO.fullmatch, sample), None)
    if example is None or not all(map(str.isdecimal, sample)):
        return None
    undo = undo_by("as_numbers", "with_kind", name, "numeric")
    return Notice("table.notice.zeros", column=name, example=shorten(example), undo=undo)


def _is_scale(attempt: Attempt) -> bool:
    """Whether the column is a short scale with an open end, such as 0, 1, 2, 3+."""
    words = attempt.unreadable
    if not words or attempt.typed.kind != "numeric" or len(words) > 2:
        return False
    steps = all(count > 1 and _DIGIT.search(word) for word, count in words.items())
    return steps and len(pd.unique(attempt.typed.known)) <= 10


def _mixed_notice(attempt: Attempt) -> Notice:
    name, kind = attempt.typed.name, attempt.typed.kind
    undo = undo_by("as_numbers" if kind == "numeric" else "as_dates", "with_kind", name, kind)
    examples = a_few(attempt.unreadable)
    return Notice(f"table.notice.partly_{kind}", column=name, examples=examples, undo=undo)
