"""Points out, before any tree is grown, what in a table may spoil one."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtviz.dataset.notices import Notice, a_few, undo_by
from dtviz.table.summary import as_numbers
from dtviz.table.table import Table

FEWEST_ROWS = 10  # in fewer, a column matches the target by chance
RARE_ROWS = 5  # fewer than one for each fold of a cross-validation
RARE_SHARE = 0.01
MANY_CATEGORIES = 50


def remarks(table: Table) -> list[Notice]:
    frame = table.frame
    target = as_numbers(frame[table.target])
    notices = []
    if len(target) >= FEWEST_ROWS and target.min() < target.max():
        for name in table.features:
            if _predicts_perfectly(frame[name], target, table.task == "classification"):
                undo = undo_by("leave_out", "with_use", name, False) if table.features[1:] else None
                notices.append(
                    Notice("table.remark.perfect", undo, column=name, target=table.target)
                )
    notices += many_categories(table, table.features)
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


def many_categories(table: Table, features: Iterable[str]) -> list[Notice]:
    """For those of the features that have many categories of few rows."""
    notices = []
    for name in features:
        count = len(table.columns[name].categories)
        if count > MANY_CATEGORIES and count * 20 > table.cases.sum() and table.features[1:]:
            undo = undo_by("leave_out", "with_use", name, False)
            notices.append(Notice("table.remark.many", undo, column=name, count=count))
    return notices


def _predicts_perfectly(series: pd.Series[Any], target: NDArray[Any], classes: bool) -> bool:
    """Whether this column alone tells the target of every row in which it has a value."""
    known = series.notna().to_numpy()
    if np.count_nonzero(known) < 0.9 * len(known):
        return False
    values, target = (
        (as_numbers(series), target) if known.all() else (as_numbers(series)[known], target[known])
    )
    if target.min() == target.max():
        return False
    # The first rows usually settle it, so the rest need not be sorted.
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
