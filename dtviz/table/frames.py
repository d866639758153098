"""Makes raw columns from a DataFrame: one that is typed already, or text from the cell editor."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from dtviz.table.cells import RawColumn, Texts, name_columns, text_of, texts
from dtviz.table.notices import Notice
from dtviz.table.schema import Column
from dtviz.table.typed import ColumnRules, Typed


def from_typed(name: str, series: "pd.Series[Any]", column: Column | None) -> RawColumn:
    """A raw column whose reading is known beforehand, so that nothing is guessed."""
    values: Any
    if series.dtype.kind in "iuf" and not (column and column.kind == "categorical"):
        values = (
            series.to_numpy(np.float64, na_value=np.nan) if series.hasnans else series.to_numpy()
        )
        stored = pa.chunked_array([pa.array(values, from_pandas=True)])
        raw = RawColumn(name, stored, "numeric", decimal=".")
        typed = Typed(name, "numeric", values.copy(), decimal=column.decimal if column else ".")
    elif series.dtype.kind == "M":
        values = (series.dt.tz_convert(None) if series.dt.tz else series).to_numpy(copy=True)
        raw = RawColumn(name, pa.chunked_array([pa.array(values, from_pandas=True)]), "date")
        typed = Typed(name, "date", values, day_first=bool(column and column.day_first))
    else:
        if isinstance(series.dtype, pd.CategoricalDtype):
            values = series.array.copy()
        else:
            codes, found = pd.factorize(series)
            values = pd.Categorical.from_codes(codes, found)
            if column and column.categories:
                values = values.set_categories(list(dict.fromkeys([*column.categories, *found])))
        labels = [text_of(category) for category in values.categories.tolist()]
        cells = texts([*labels, ""]).take(np.where(values.codes < 0, len(labels), values.codes))
        raw = RawColumn(name, cells, "categorical", tuple(dict.fromkeys(labels)))
        typed = Typed(name, "categorical", values, spellings=column.spellings if column else ())
    raw.readings[ColumnRules()] = raw.readings[ColumnRules(raw.kind)] = typed
    return raw


def from_text(frame: pd.DataFrame) -> tuple[list[RawColumn], list[Notice]]:
    names, notices = name_columns([text_of(name) for name in frame.columns])
    return [RawColumn(name, _texts(frame.iloc[:, p])) for p, name in enumerate(names)], notices


def _texts(series: "pd.Series[Any]") -> Texts:
    if isinstance(series.dtype, pd.StringDtype):
        cells = pa.array(series).cast(pa.string()).fill_null("")
        return cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])
    return texts([text_of(value) for value in series.tolist()])


def match_names(old: Sequence[RawColumn], new: Sequence[RawColumn]) -> dict[str, str]:
    """Each old column's name after an edit. It was renamed if a new name has its cells, or
    failing that its place; otherwise it was deleted, and is not listed."""
    old_names, new_names = {raw.name for raw in old}, {raw.name for raw in new}
    names = {name: name for name in old_names & new_names}
    fresh = [raw for raw in new if raw.name not in old_names]
    for raw in old:
        if raw.name not in names and (same := [f for f in fresh if f.text.equals(raw.text)]):
            names[raw.name] = same[0].name
            fresh.remove(same[0])

    before, after = [names.get(raw.name, raw.name) for raw in old], [raw.name for raw in new]
    unclaimed = {raw.name for raw in fresh}
    for change, i, i_end, j, j_end in SequenceMatcher(None, before, after).get_opcodes():
        if change == "replace":
            for raw, name in zip(old[i:i_end], after[j:j_end], strict=False):
                if raw.name not in names and name in unclaimed:
                    names[raw.name] = name
    return names


def after_edit(old: RawColumn, read_as: Typed, new: RawColumn) -> RawColumn:
    """The edited column, still knowing what its file declared and how its cells were written."""
    if old.name == new.name and old.text.equals(new.text):
        return old
    # One new cell must not turn every 1.234 or 03/04/2024 in the column into something else.
    settled = read_as.proven or read_as.ambiguous is not None
    decimal = read_as.decimal if settled and read_as.kind == "numeric" else None
    day_first = read_as.day_first if settled and read_as.kind == "date" else None
    return replace(
        new,
        kind=old.kind if old.kind == "categorical" else None,
        categories=old.categories,
        decimal=old.decimal or decimal,
        day_first=day_first if old.day_first is None else old.day_first,
        unnamed=old.unnamed and old.name == new.name,
    )


def digest(columns: Sequence[RawColumn], earlier: str) -> str:
    cells = [raw.text.to_pylist() for raw in columns]
    return hashlib.sha256(repr((earlier, cells)).encode()).hexdigest()
