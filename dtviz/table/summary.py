"""Describes each column for the Data page, and points out what may spoil a tree."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtviz.dataset.cells import label
from dtviz.dataset.frames import factorise
from dtviz.dataset.notices import Notice, a_few, undo_by
from dtviz.table.table import Table

BARS = 12
_TOP = 200  # rows that examples are taken from
FEWEST_ROWS = 10  # in fewer, a column matches the target by chance
RARE_ROWS = 5  # fewer than one for each fold of a cross-validation
RARE_SHARE = 0.01
MANY_CATEGORIES = 50


def summarise(table: Table) -> pd.DataFrame:
    """One row a column, indexed by name.

    ``role`` is "target", "feature", "count", "weight" or "left_out", and ``missing`` a share
    from 0 to 1.
    ``distribution`` counts the commonest categories, or the values from lowest to highest.
    Where the table has a column of counts, these are of cases and not of rows.
    """
    roles = dict.fromkeys(table.left_out, "left_out") | {table.target: "target"}
    roles |= {name: role for role, name in table.parts.weighting.items()}
    frame, rows = table.frame, []
    for name, column in table.columns.items():
        series = frame[name]
        is_known = series.notna().to_numpy()
        if table.count in (None, name):
            values, counts = np.unique(_numbers(series)[is_known], return_counts=True)
            missing = 1 - is_known.mean()
        else:
            values, places = np.unique(_numbers(series)[is_known], return_inverse=True)
            counts = np.bincount(places, table.cases[is_known]).astype(np.intp)
            missing = table.cases[~is_known].sum() / max(table.cases.sum(), 1)
        is_unordered = column.kind == "categorical" and not column.ordered
        bars = _commonest(counts) if is_unordered else _histogram(values, counts)
        rows.append((column.kind, roles.get(name, "feature"), missing, len(values), bars))
    return pd.DataFrame(
        rows,
        index=pd.Index(list(table.columns), name="column"),
        columns=["kind", "role", "missing", "distinct", "distribution"],
    )


def conversions(table: Table, name: str, most: int) -> list[tuple[str, Any]]:
    """Some cells from the top of a column, each with its value. The most changed come first."""
    position = list(table.columns).index(name)
    raw, typed = table.raw[position], table.parts.every_row[position]
    top = raw if raw.is_text else replace(raw, values=raw.values[:_TOP])
    cells = top.text.cells[:_TOP].to_pylist()
    pairs = dict(zip(cells, pd.Series(typed.values[:_TOP]).tolist(), strict=True))

    def changes(cell: str) -> int:
        if (value := pairs[cell]) != value:  # NaN or NaT
            return 1
        if typed.kind == "date":
            return 2 if value.day == value.month else 3
        return 2 * len(set(cell.strip()) - set(label(value)) - {"0", "."})

    filled = [cell for cell in pairs if cell.strip()]
    return [(cell, pairs[cell]) for cell in sorted(filled, key=changes, reverse=True)[:most]]


def remarks(table: Table) -> list[Notice]:
    frame = table.frame
    target = _numbers(frame[table.target])
    notices = []
    if len(target) >= FEWEST_ROWS and target.min() < target.max():
        for name in table.features:
            if _gives_away(frame[name], target, table.task == "classification"):
                undo = undo_by("leave_out", "with_use", name, False) if table.features[1:] else None
                notices.append(
                    Notice("table.remark.perfect", undo, column=name, target=table.target)
                )
    notices += thinly_spread(table, table.features)
    if table.task == "classification":
        counts = pd.Series(table.cases).groupby(frame[table.target]).sum().astype(int)
        counts = counts[counts > 0]
        few = (counts < RARE_ROWS) & (counts * 5 <= counts.max())
        rare = counts[few | ((counts < RARE_SHARE * counts.sum()) & (counts * 20 <= counts.max()))]
        if len(rare):
            listed = a_few(f"{name} ({count})" for name, count in rare.items())
            notices.append(Notice("table.remark.rare", target=table.target, classes=listed))
        if len(counts) == 1:
            notices.append(Notice("table.remark.one_class", target=table.target))
    return notices


def thinly_spread(table: Table, features: Iterable[str]) -> list[Notice]:
    """For those of the features that have many categories of few rows."""
    notices = []
    for name in features:
        count = len(table.columns[name].categories)
        if count > MANY_CATEGORIES and count * 20 > table.cases.sum() and table.features[1:]:
            undo = undo_by("leave_out", "with_use", name, False)
            notices.append(Notice("table.remark.many", undo, column=name, count=count))
    return notices


def _numbers(series: "pd.Series[Any]") -> NDArray[Any]:
    """Numbers as they are, times as whole numbers, categories as their codes."""
    if series.dtype.kind == "O":
        return np.asarray(factorise(series)[0], np.int64)
    values = series.to_numpy()
    return values.view(np.int64) if values.dtype.kind == "M" else values


def _commonest(counts: NDArray[np.intp]) -> list[int]:
    """With too many categories, the last bar holds all the rest."""
    ordered = np.sort(counts)[::-1].tolist()
    return (
        list(ordered) if len(ordered) <= BARS else [*ordered[: BARS - 1], sum(ordered[BARS - 1 :])]
    )


def _histogram(values: NDArray[Any], counts: NDArray[np.intp]) -> list[int]:
    if len(values) <= BARS:
        return list(counts.tolist())
    finite = values[np.isfinite(values)]
    low, high = float(finite[0]), float(finite[-1])
    steps = np.arange(1, BARS) / BARS
    edges = low * (1 - steps) + high * steps  # high - low could overflow
    return [int(part.sum()) for part in np.split(counts, np.searchsorted(values, edges))]


def _gives_away(series: "pd.Series[Any]", target: NDArray[Any], classes: bool) -> bool:
    """Whether this column alone tells the target of every row in which it has a value."""
    known = series.notna().to_numpy()
    if np.count_nonzero(known) < 0.9 * len(known):
        return False
    values, target = (
        (_numbers(series), target) if known.all() else (_numbers(series)[known], target[known])
    )
    if target.min() == target.max():
        return False
    # The first rows usually settle it, which spares sorting the rest.
    for rows in (slice(1000), slice(None)):
        order = np.argsort(values[rows], kind="stable")
        x, y = values[rows][order], target[rows][order]
        changes = y[1:] != y[:-1]
        if (changes & (x[1:] == x[:-1])).any():
            return False
        if series.dtype.kind == "O":
            continue
        if classes and changes.sum() >= len(np.unique(y)):  # some class is in two stretches
            return False
        if not classes and not ((y[1:] >= y[:-1]).all() or (y[1:] <= y[:-1]).all()):
            return False
    # A short series often just rises, as in a textbook's regression.
    return classes or len(target) >= 3 * FEWEST_ROWS
