"""A column as a file or a frame holds it, and the same column once it has been read."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dtviz.dataset import frames
from dtviz.dataset.cells import SPACES, Format, is_gap, label
from dtviz.dataset.encoding import Rows
from dtviz.dataset.notices import Finding, Notice, a_few
from dtviz.dataset.numbers import as_typed, clock_text
from dtviz.dataset.schema import Column, Kind
from dtviz.dataset.texts import Texts

Role = Literal["target", "left_out", "weight"]  # as a file declares it


class ColumnRules(NamedTuple):
    """How to read one column, as its file declares or its user has chosen. None is for a guess."""

    kind: Kind | None = None
    decimal: str | None = None
    percent: str | None = None
    day_first: bool | None = None
    first_year: int | None = None
    merge_case: bool | None = None
    missing: tuple[str, ...] | None = None  # among words, besides an empty cell
    text_classes: bool | None = None  # classes such as 0 and TRUE stay text
    stored_as_shares: bool | None = None  # the workbook holds 0.05 where it shows 5%
    order: tuple[str, ...] | None = None  # of the categories, lowest first; () for no order

    @property
    def given(self) -> dict[str, Any]:
        return {name: value for name, value in self._asdict().items() if value is not None}

    def over(self, other: ColumnRules) -> ColumnRules:
        return other._replace(**self.given)


@dataclass(frozen=True, eq=False)
class RawColumn:
    name: str
    values: Any  # Texts, or what the file stored: a NumPy array or a pandas.Categorical
    declared: ColumnRules = field(default_factory=ColumnRules)
    format: Format = field(default_factory=Format)  # of stored values and declared categories
    categories: tuple[Any, ...] | None = None  # declared ones, for cells that are text
    role: Role | None = None
    unnamed: bool = False  # its cell in the header was empty
    readings: dict[Any, Typed] = field(default_factory=dict, init=False, repr=False)  # a cache

    @classmethod
    def of(cls, name: str, series: pd.Series[Any], column: Column | None = None) -> RawColumn:
        """A frame's column exactly as it is. ``column`` gives its kind and format, if known."""
        held = "categories" if column and column.kind == "categorical" else frames.holds(series)
        if held == "categories":
            is_ordered = frames.is_ordered(series) or bool(column and column.ordered)
            values = frames.categorical(*frames.factorise(series))
            order = tuple(map(label, values.categories.tolist())) if is_ordered else None
            rules = ColumnRules("categorical", order=order)
            return cls(name, values, rules, column.format if column else Format())
        stored = frames.stored_values(series, held)
        if held == "numbers" and series.dtype.kind != "f" and frames.too_long(series, stored):
            return cls(name, texts_of(series.tolist()))
        rules = ColumnRules("date") if held == "dates" else ColumnRules("numeric", ".")
        return cls(
            name, stored, rules, column.format if column else frames.stored_format(stored, held)
        )

    @property
    def is_text(self) -> bool:
        return isinstance(self.values, Texts)

    @cached_property
    def text(self) -> Texts:
        values = self.values
        if isinstance(values, Texts):
            return values
        if isinstance(values, pd.Categorical):
            words = pa.array(map(label, values.categories.tolist()), pa.string())
            return Texts.of(words.take(pa.array(values.codes, mask=values.codes < 0)))
        if values.dtype.kind == "M":
            text = pa.array(values, from_pandas=True).cast(pa.string())
            return Texts.of(pc.replace_substring_regex(text, r"( 00:00:00)?(\.0+)?$", ""))
        if self.format.clock:
            return Texts.of([clock_text(v) if v == v else "" for v in values.tolist()])
        return texts_of((as_typed(values) if values.dtype == np.float32 else values).tolist())

    @property
    def series(self) -> pd.Series[Any]:
        """Its text, or what was stored."""
        return pd.Series(
            pd.array(self.text.cells, "str") if self.is_text else self.values, copy=False
        )


@dataclass(frozen=True, eq=False)
class Typed:
    name: str
    kind: Kind
    values: Any  # a NumPy array of numbers or times, a pandas.Categorical, or names as plain text
    format: Format
    findings: Sequence[Finding] = ()
    proven: bool = False  # its own cells show the decimal mark or the day order
    ambiguous: str | None = None  # a cell that reads two ways, if nothing shows which
    codes: Any = None  # of each row's category, -1 for a gap

    @property
    def is_names(self) -> bool:
        return self.kind == "categorical" and not isinstance(self.values, pd.Categorical)

    @cached_property
    def column(self) -> Column:
        if self.kind != "categorical":
            return Column(self.name, self.kind, (), self.format)
        return replace(frames.describe(pd.Series(self.values, name=self.name)), format=self.format)

    @cached_property
    def known(self) -> Any:
        """The values that are not missing; for categories, their codes."""
        if self.kind == "categorical":
            return self.codes[self.codes >= 0]
        missing = pd.isna(self.values)
        return self.values[~missing] if missing.any() else self.values

    @cached_property
    def n_distinct(self) -> int:
        known = self.known
        if self.kind == "categorical":
            return int(np.count_nonzero(np.bincount(known)))
        return len(known) if (known[1:] > known[:-1]).all() else len(pd.unique(known))

    def with_findings(self, *findings: Finding | None) -> Typed:
        return replace(self, findings=(*self.findings, *filter(None, findings)))


def text_of(value: Any) -> str:
    """A value from a workbook, a JSON file or the cell editor, as a person would type it."""
    if isinstance(value, str):
        return value
    if type(value) is float:
        return label(value) if value == value else ""
    if is_gap(value):
        return ""
    if hasattr(value, "total_seconds"):
        return clock_text(value.total_seconds())
    return label(value.item() if isinstance(value, np.generic) else value)


def texts_of(values: Sequence[Any]) -> Texts:
    return Texts.of(list(map(text_of, values)))


def text_frame(columns: Sequence[RawColumn]) -> pd.DataFrame:
    return pd.DataFrame({raw.name: pd.array(raw.text.cells, "str") for raw in columns})


def as_rows(columns: Sequence[RawColumn], chosen: Mapping[str, ColumnRules]) -> Rows:
    """Rows for a model to read by its own formats, except where the file or the user says how."""
    settled = ("decimal", "day_first", "first_year", "percent", "stored_as_shares")
    rules = {raw.name: chosen.get(raw.name, ColumnRules()).over(raw.declared) for raw in columns}
    sure = {name: {k: v for k, v in rules[name].given.items() if k in settled} for name in rules}
    for raw in columns:
        if raw.format.spellings:
            sure[raw.name]["codes"] = {word: code for code, word in raw.format.spellings}
    return Rows(pd.DataFrame({raw.name: raw.series for raw in columns}, copy=False), sure)


def named(columns: Sequence[RawColumn]) -> tuple[list[RawColumn], list[Notice]]:
    """With names that are trimmed, on one line, not empty and not repeated."""
    given = [re.sub(r" ?[\r\n\t]\s*", " ", raw.name.strip(SPACES)) for raw in columns]
    reserved = set(given)
    result: dict[str, RawColumn] = {}
    for position, (name, raw) in enumerate(zip(given, columns, strict=True), 1):
        stem = unique = name or f"column_{position}"
        copy = 1
        while unique in result or (unique != name and unique in reserved):
            copy += 1
            unique = f"{stem} ({copy})"
        result[unique] = replace(raw, name=unique, unnamed=not name)
    renamed = [new for new, old in zip(result, given, strict=True) if new != old]
    notices = [Notice("table.notice.renamed", names=a_few(renamed))] if renamed else []
    return list(result.values()), notices
