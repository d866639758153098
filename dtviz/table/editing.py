"""Follows a table's columns through an edit of its cells."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

import pandas as pd

from dtviz.dataset.notices import Notice
from dtviz.dataset.texts import Texts
from dtviz.table.columns.raw import RawColumn, Typed, named, text_of, texts_of


def from_text(frame: pd.DataFrame) -> tuple[list[RawColumn], list[Notice]]:
    def texts(cells: pd.Series[str]) -> Texts:
        is_text = isinstance(cells.dtype, pd.StringDtype)
        return Texts.of(cells) if is_text else texts_of(cells.tolist())

    return named([RawColumn(text_of(name), texts(cells)) for name, cells in frame.items()])


def follow_names(old: Sequence[RawColumn], new: Sequence[RawColumn]) -> dict[str, str]:
    """Each old column's name after an edit. It was renamed if a new name has its cells, or
    failing that its place; otherwise it was deleted, and is not listed."""
    old_names, new_names = {raw.name for raw in old}, {raw.name for raw in new}
    names = {name: name for name in old_names & new_names}
    fresh = [raw for raw in new if raw.name not in old_names]
    for raw in old:
        if raw.name not in names and (same := [f for f in fresh if _has_cells_of(f, raw)]):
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


def _has_cells_of(one: RawColumn, other: RawColumn) -> bool:
    return bool(one.text.cells.equals(other.text.cells))


def after_edit(old: RawColumn, read_as: Typed, new: RawColumn) -> RawColumn:
    """The edited column, still knowing what its file declared and how its cells were written."""
    if _has_cells_of(old, new):
        return old if old.name == new.name else replace(old, name=new.name, unnamed=False)
    # One new cell must not turn every 1.234 or 03/04/2024 in the column into something else.
    declared, form = old.declared, read_as.format
    if read_as.proven or read_as.ambiguous is not None:
        is_date = read_as.kind == "date"
        declared = declared._replace(
            **{"day_first": form.day_first} if is_date else {"decimal": form.decimal}
        )
    is_declared = isinstance(old.values, pd.Categorical)
    return replace(
        old,
        name=new.name,
        values=new.values,
        declared=declared._replace(kind=declared.kind if declared.kind == "categorical" else None),
        categories=tuple(old.values.categories.tolist()) if is_declared else old.categories,
        unnamed=old.unnamed and old.name == new.name,
    )


def digest(columns: Sequence[RawColumn], earlier: str) -> str:
    cells = [raw.text.cells.to_pylist() for raw in columns]
    return hashlib.sha256(repr((earlier, cells)).encode()).hexdigest()
