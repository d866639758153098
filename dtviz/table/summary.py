"""Describes each column for the Data page."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtviz.dataset.cells import label
from dtviz.dataset.frames import factorise
from dtviz.table.table import Table

BARS = 12
_TOP = 200  # rows that examples are taken from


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
            values, counts = np.unique(as_numbers(series)[is_known], return_counts=True)
            missing = 1 - is_known.mean()
        else:
            values, places = np.unique(as_numbers(series)[is_known], return_inverse=True)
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


def as_numbers(series: pd.Series[Any]) -> NDArray[Any]:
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
