"""Decides whether each column holds numbers, dates or categories, from all of its cells."""

import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dtviz.dataset import cells, numbers
from dtviz.dataset.cells import Format
from dtviz.dataset.dates import iso_dates, parse_dates
from dtviz.dataset.notices import Finding, a_few
from dtviz.dataset.reading import order_finding
from dtviz.dataset.schema import Kind
from dtviz.dataset.texts import HEAD, Certainty, Parsed, Texts
from dtviz.errors import DataError
from dtviz.table.columns.categories import as_categories
from dtviz.table.columns.raw import ColumnRules, RawColumn, Typed

ENOUGH = 0.9  # the share of cells that must be numbers, or dates
# Quick checks, so that a column of names need not be read cell by cell.
_COULD_BE_NUMBER = (
    rf"^(\W*({cells.CURRENCY}))?\W*[\d０-９][\W\deE]*(days?[\W\d]+)?\D*$|^\W?(?i:inf|infinity|∞)$"
)
_MONTHS, _WEEKDAYS = (
    re.sub(r"(\w{3})\w+", r"\1", names) for names in (cells.MONTHS, cells.WEEKDAYS)
)
_COULD_BE_DATE = (
    r"^(?i:\d{1,4} ?([-/年년]|\. ?\d+\.)|\d{8}t"
    rf"|(\d+\w{{0,2}}\W{{0,2}})?({_MONTHS}|{_WEEKDAYS})\D*\d)"
)
_AS_CATEGORIES = "as_categories", {"kind": "categorical"}


def type_columns(
    columns: Sequence[RawColumn], rules: Mapping[str, ColumnRules], continental: bool
) -> list[Typed]:
    """``continental`` is a hint that commas are decimal and days come first."""
    own = [rules.get(raw.name, ColumnRules()).over(raw.declared) for raw in columns]
    if len(columns[0].values) < 20_000:
        typed = list(map(type_column, columns, own, strict=True))
    else:
        with ThreadPoolExecutor(pa.cpu_count()) as pool:  # Arrow works without Python's lock
            typed = list(pool.map(type_column, columns, own))
    # If a column does not show how to read 1,234 or 03/04/2024, the other columns may.
    marks = {c.format.decimal for c in typed if c.kind == "numeric" and c.proven}
    orders = {c.format.day_first for c in typed if c.kind == "date" and c.proven}
    continental = marks == {","} or (continental and not marks)

    def settled(raw: RawColumn, rules: ColumnRules, column: Typed) -> Typed:
        example = column.ambiguous
        if column.kind == "numeric" and not (column.proven or rules.decimal):
            if re.match(r"\W*[$£¥]\W*\d+,", example or ""):  # in $1,234 it marks thousands
                return column
            has_comma = "," in cells.in_ascii(example or "")
            decimal = "," if marks == {","} or (continental and has_comma) else "."
            if decimal != column.format.decimal:
                column = type_column(raw, rules._replace(decimal=decimal))
            if example and marks != {"."} and not (marks == {","} and has_comma):
                is_decimal = has_comma == (decimal == ",")
                read_as, other = (
                    ("decimal", "thousands") if is_decimal else ("thousands", "decimal")
                )
                change = {"decimal": "." if decimal == "," else ","}
                return column.with_findings(Finding(read_as, [example], 0, other, change))
        elif column.kind == "date" and example and rules.day_first is None:
            usual = continental or cells.puts_day_first(example, column.format)
            day_first = next(iter(orders)) if len(orders) == 1 else usual
            column = type_column(raw, rules._replace(day_first=day_first))
            return column.with_findings(order_finding(example, column.format))
        return column

    return list(map(settled, columns, own, typed, strict=True))


def type_column(raw: RawColumn, rules: ColumnRules) -> Typed:
    """The column as ``rules`` say, remembered so that a change elsewhere does not redo it."""
    rules = rules.over(raw.declared)._replace(order=None)
    if rules not in raw.readings:
        raw.readings[rules] = _read(raw, rules)
    return raw.readings[rules]


def _read(raw: RawColumn, rules: ColumnRules) -> Typed:
    if not raw.is_text and rules.kind == raw.declared.kind:
        return _stored(raw, rules)
    if rules.kind is None:
        return _guess(raw, rules)
    if rules.kind == "categorical":
        is_declared = raw.declared.kind == "categorical"
        of_numbers = not is_declared and type_column(raw, ColumnRules()).kind == "numeric"
        return as_categories(raw, rules, of_numbers)
    parsed = _parse(raw.text, rules.kind, rules)
    if parsed.share == 0:
        examples = a_few(parsed.unreadable, 3)
        raise DataError(f"table.error.not_{rules.kind}", column=raw.name, examples=examples)
    merged = _merged(raw.text, parsed)
    return _accept(raw, rules, parsed).with_findings(Finding("rounded", merged) if merged else None)


def _stored(raw: RawColumn, rules: ColumnRules) -> Typed:
    values, form = raw.values, raw.format
    if rules.kind == "numeric":
        values = numbers.as_typed(values) if values.dtype == np.float32 else values
        keeps = form.percent == "stored" or form.affixes  # as a saved file or a table had it
        form = form._replace(
            percent=rules.percent or (form.percent if keeps else numbers.percent_rule(values))
        )
    codes = getattr(values, "codes", None)
    return Typed(raw.name, rules.kind or "categorical", values, form, codes=codes)


def _expected(kind: Kind, rules: ColumnRules) -> tuple[Format, Certainty]:
    if kind == "numeric":
        form = Format(rules.decimal or ".", percent=rules.percent or "")
        return form, "sure" if rules.decimal else "guess"
    form = Format(day_first=rules.day_first, first_year=rules.first_year or 0)
    return form, "guess" if rules.day_first is None else "sure"


def _parse(texts: Texts, kind: Kind, rules: ColumnRules) -> Parsed:
    if kind == "numeric":
        return numbers.parse_numbers(texts, *_expected(kind, rules), is_training=True)
    return parse_dates(texts, *_expected(kind, rules))


def _accept(raw: RawColumn, rules: ColumnRules, parsed: Parsed) -> Typed:
    values, form, findings = parsed.values, parsed.format, list(parsed.findings)
    kind: Kind = "date" if values.dtype.kind == "M" else "numeric"
    if kind == "numeric":
        values = numbers.whole_if_possible(values)
        form = form._replace(percent=form.percent or numbers.percent_rule(values))
        if form.affixes and all("%" in cells.in_ascii(affix) for affix in form.affixes):
            form = numbers.with_shares(form, values, bool(rules.stored_as_shares))
    if parsed.unreadable:
        count = sum(parsed.unreadable.values())
        findings.append(
            Finding(f"unreadable_{kind}", list(parsed.unreadable), count, *_AS_CATEGORIES)
        )
    return Typed(raw.name, kind, values, form, findings, parsed.proven, parsed.ambiguous)


def _guess(raw: RawColumn, rules: ColumnRules) -> Typed:
    texts, doubt = raw.text, None
    if parsed := _attempt(texts, rules):
        kind = "date" if parsed.values.dtype.kind == "M" else "numeric"
        undo = "as_dates" if kind == "date" else "as_numbers"
        if parsed.share < ENOUGH:
            if parsed.share >= 0.5 and not _is_scale(parsed):
                doubt = Finding(f"partly_{kind}", list(parsed.unreadable), 0, undo, {"kind": kind})
        elif found := _reason_for_categories(texts, parsed):
            doubt = Finding(*found, 0, undo, {"kind": kind})
        elif not _is_scale(parsed):
            return _accept(raw, rules, parsed)
    return as_categories(raw, rules).with_findings(doubt)


def _attempt(texts: Texts, rules: ColumnRules) -> Parsed | None:
    """The column as numbers or as dates, whichever more of its cells are."""
    if len(texts) <= HEAD and not re.search(r"(?i)\d|inf|∞", " ".join(texts.head)):
        return None
    if plain := numbers.plain_numbers(texts, *_expected("numeric", rules)):
        return plain if not pd.isna(plain.values).all() else None
    if dates := iso_dates(texts, _expected("date", rules)[0]):
        return dates
    if not texts.is_mostly(f"{_COULD_BE_NUMBER}|{_COULD_BE_DATE}", 0.5):
        return None
    dates = _parse(texts, "date", rules) if texts.is_mostly(_COULD_BE_DATE, 0.5) else None
    if dates and dates.share >= 0.5:
        return dates
    parsed = _parse(texts, "numeric", rules)
    # A few values with a unit, such as 36 months and 60 months, stay categories.
    return None if parsed.format.unit and texts.filled.sum() <= 5 else parsed


def _reason_for_categories(texts: Texts, parsed: Parsed) -> tuple[str, list[str]] | None:
    """Cells that read as numbers or dates, and yet are names: 007, 2009-10, or too many digits."""
    if parsed.values.dtype.kind == "M":
        words = texts.words.filter(texts.filled).to_pylist() if parsed.format.patterns else []
        return ("seasons", [min(words)]) if words and all(map(_is_season, words)) else None
    if merged := _merged(texts, parsed):
        return "too_long", merged
    if not all(numbers.are_whole(np.nan_to_num(parsed.values[:end])) for end in (HEAD, None)):
        return None
    # A code has three digits or more, since 07 is more often an hour or a month.
    codes = texts.from_zero.filter(pc.match_substring_regex(texts.from_zero, r"^0\d\d+$"))
    is_code = len(codes) and texts.is_mostly(r"^\d+$", ENOUGH)
    return ("zeros", [pc.min(codes).as_py()]) if is_code else None


def _is_season(word: str) -> bool:
    return word[:4].isdecimal() and word[5:] == f"{(int(word[:4]) + 1) % 100:02}"


def _merged(texts: Texts, parsed: Parsed) -> list[str]:
    if parsed.values.dtype.kind == "M":
        return []
    return numbers.merged_by_floats(parsed.values, lambda rows: texts.cells.take(rows).to_pylist())


def _is_scale(parsed: Parsed) -> bool:
    """Whether the column is a short scale with an open end, such as 0, 1, 2, 3+."""
    words = parsed.unreadable
    if not words or parsed.values.dtype.kind == "M" or len(words) > 2:
        return False
    steps = all(count > 1 and any(map(str.isdigit, word)) for word, count in words.items())
    return steps and pd.Series(parsed.values).nunique() <= 10
