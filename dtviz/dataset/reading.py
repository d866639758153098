"""Reads a column of new rows by its training column's format. Every prediction starts here."""

import math
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from dtviz.dataset import cells, frames
from dtviz.dataset.dates import parse_dates
from dtviz.dataset.notices import Finding
from dtviz.dataset.numbers import EXACT, as_typed, bare_shares, parse_numbers, stored_numbers
from dtviz.dataset.schema import Column
from dtviz.dataset.texts import MISSING_AMONG_NUMBERS, Certainty, Parsed, Texts
from dtviz.errors import DataError
from dtviz.kernels import Floats

UNSEEN = -1.0  # the code of a class that the training rows did not have
_EPOCH, _SECOND = np.datetime64(0, "s"), np.timedelta64(1, "s")


def read_column(
    series: pd.Series[Any],
    column: Column,
    certainty: Certainty = "trained",
    unseen: float = np.nan,
) -> tuple[Floats, list[Finding]]:
    """Numbers, seconds since 1970 or the codes of categories, with NaN for what is missing."""
    if column.kind == "categorical":
        return _codes(series, column, unseen)
    parsed = (_dates if column.kind == "date" else _numbers)(series, column, certainty)
    # The kind of a trained column cannot change, so these findings offer no other reading.
    findings = [finding._replace(undo="") for finding in parsed.findings]
    if parsed.unreadable:
        count = sum(parsed.unreadable.values())
        findings.append(Finding(f"unreadable_{column.kind}", list(parsed.unreadable), count))
    if parsed.format.decimal != column.format.decimal:
        findings.append(Finding("other_mark"))
    if column.kind == "numeric":
        values = as_typed(parsed.values) if column.format.single else parsed.values
        return np.asarray(values, np.float64), findings
    if column.format.day_first not in (None, parsed.format.day_first):
        findings.append(Finding("other_order"))
    elif parsed.ambiguous and column.format.day_first is None:
        findings.append(order_finding(parsed.ambiguous, parsed.format))
    return np.asarray((parsed.values - _EPOCH) / _SECOND), findings


def order_finding(example: str, form: cells.Format) -> Finding:
    day_first = cells.puts_day_first(example, form)
    read_as, other = ("day_first", "month_first") if day_first else ("month_first", "day_first")
    return Finding(read_as, [example], 0, other, {"day_first": not day_first})


def _numbers(series: pd.Series[Any], column: Column, certainty: Certainty) -> Parsed:
    form, held = column.format, frames.holds(series)
    if held == "numbers" and form.no_decimals and (series.dropna() % 1).any():
        example = str(series[series.fillna(0) % 1 != 0].iloc[0])
        raise DataError("fit.lost_thousands", name=column.name, example=example)
    if held in ("numbers", "durations") or series.dtype.kind == "b":
        return bare_shares(
            Parsed(stored_numbers(frames.stored_values(series, held), form), form), False
        )
    if held == "dates" and series.notna().any():
        raise DataError("fit.not_numeric", name=column.name, example=str(series.dropna().iloc[0]))
    texts, stored = _split(series)
    parsed = parse_numbers(texts, form, certainty)
    if stored:
        values = parsed.values.astype(np.float64)
        try:
            values[list(stored)] = [cells.read_number(cell, form) for cell in stored.values()]
        except TypeError, ValueError:
            raise DataError("fit.not_plain_values", name=column.name) from None
        parsed = replace(parsed, values=values)
    has_signs = (
        form.largest_share and pc.any(pc.match_substring_regex(texts.cells, "[%％]")).as_py()
    )
    return bare_shares(parsed, bool(has_signs))


def _dates(series: pd.Series[Any], column: Column, certainty: Certainty) -> Parsed:
    if frames.holds(series) == "dates":
        return Parsed(frames.stored_values(series, "dates"), column.format)
    texts, stored = _split(series)
    if stored:  # a date, or a number such as 20240316, reads the same from its text
        texts = Texts.of(
            [cells.label(stored.get(r, c)) for r, c in enumerate(texts.cells.to_pylist())]
        )
    return parse_dates(texts, column.format, certainty)


def _split(series: pd.Series[Any]) -> tuple[Texts, dict[int, Any]]:
    """The cells that are text, and by their rows those that are something else."""
    if isinstance(series.dtype, pd.StringDtype):
        return Texts.of(series), {}
    values = series.tolist()
    others = {r: c for r, c in enumerate(values) if not (isinstance(c, str) or cells.is_gap(c))}
    return Texts.of([cell if isinstance(cell, str) else "" for cell in values]), others


def _codes(series: pd.Series[Any], column: Column, unseen: float) -> tuple[Floats, list[Finding]]:
    codes, values = frames.factorise(series)
    categories = cells.Categories(column.categories, column.format)
    # pandas makes a gap of NA and None, and rounds long codes.
    is_rounded = series.dtype.kind == "f" and bool((series.abs() >= EXACT).any())
    may_have_lost = column.format.fragile and len(values) < len(categories.values)
    is_changed = is_rounded or (may_have_lost and bool((codes < 0).any()))
    findings = [Finding("changed_on_loading")] * is_changed
    if values == categories.values:
        return np.where(codes < 0, np.nan, codes), findings
    found, new = [], Counter[str]()
    counts = np.bincount(codes + np.intp(1), minlength=len(values) + 1)[1:].tolist()
    gaps = MISSING_AMONG_NUMBERS - _real_words(categories)
    for value, count in zip(values, counts, strict=True):
        code: float | None = categories.find(value)
        is_new = code in (None, categories.other) and value not in categories.codes
        if is_new and count and (word := cells.label(value).strip(cells.SPACES)) not in gaps:
            new[word] += count
            code = unseen if code is None else code
        found.append(math.nan if code is None else code)
    result = np.array([*found, math.nan]).take(codes)
    if new and not math.isnan(unseen):
        findings.append(Finding("unseen_class", list(new), new.total()))
    elif new:
        n_seen = int((result >= 0).sum()) - new.total() * column.format.others
        notice = "mostly_unseen" if new.total() > max(1, n_seen) else "unseen"
        findings.append(Finding(notice + "_other" * column.format.others, list(new), new.total()))
    return result, findings


def _real_words(categories: cells.Categories) -> set[str]:
    """Among words, None and its like are answers, not marks for a gap."""
    are_numbers = all(cells.number_key(cells.label(v)) is not None for v in categories.values[:100])
    return set() if are_numbers else {"None", "none", "NONE", "nil", "无", "無", "空"}
