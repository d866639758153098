"""Takes what ``fit`` was given, a table or a plain DataFrame, to the dataset it learns from."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, get_args

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from dtviz.dataset.encoding import Dataset, encode, weighted
from dtviz.dataset.frames import as_frame
from dtviz.dataset.schema import Task
from dtviz.dataset.weights import Weighting, read_weights
from dtviz.errors import DataError, one_of
from dtviz.table.columns.roles import guess_task
from dtviz.table.table import Table


def dataset_of(
    data: Any, target: Any = None, task: Task | None = None, count: Any = None, weight: Any = None
) -> Dataset:
    """``target``, ``count`` and ``weight`` are each a column's name, or a value for each row."""
    one_of("task", task, (None, *get_args(Task)))
    given = {"y": target, "count": count, "weight": weight}
    for role, values in given.items():
        if is_list_like(values):
            if isinstance(data, Table):
                raise DataError("fit.table_and_values", name=role)
            data, given[role] = with_column(as_frame(data), values, role)
    target, count, weight = given.values()
    if isinstance(data, Table):
        dataset = _of_table(data, target, task, count, weight)
    else:
        dataset = _of_frame(as_frame(data), target, task, _roles(count, weight))
    if len(dataset.schema.classes) != 2:
        return dataset
    first, second = dataset.class_totals
    return replace(dataset, schema=replace(dataset.schema, positive=int(second <= first)))


def with_column(frame: pd.DataFrame, values: Any, role: str) -> tuple[pd.DataFrame, str]:
    """Adds a value for each row, in order as in scikit-learn. Returns the new column's name too."""
    if not is_list_like(values):
        values = np.full(len(frame), values)
    elif len(getattr(values, "shape", ())) == 2 or (
        isinstance(values, list) and values and is_list_like(values[0])
    ):
        if (columns := as_frame(values)).shape[1] != 1:
            raise DataError("fit.not_one_column", name=role, count=columns.shape[1])
        values = columns.iloc[:, 0].rename(
            None if columns.columns[0] == "x0" else columns.columns[0]
        )
    own = getattr(values, "name", None)
    name = role if own is None or own == "" else str(own)
    cells = values if isinstance(values, pd.Series) else pd.Series(_listed(values))
    if len(cells) != len(frame):
        raise DataError("fit.other_length", name=role, given=len(cells), rows=len(frame))
    cells = cells.set_axis(frame.index)
    if role == "y" and own is not None and name in frame.columns and frame[name].equals(cells):
        raise DataError("fit.target_among_features", name=name)
    while name in frame.columns:
        name += "_"
    added = frame.copy(deep=False)
    added[name] = cells
    return added, name


def _listed(values: Any) -> Any:
    if isinstance(values, pd.Index | pd.api.extensions.ExtensionArray):
        return values
    return np.asarray(values) if hasattr(values, "__array__") else list(values)


def _of_table(
    table: Table, target: str | None, task: Task | None, count: str | None, weight: str | None
) -> Dataset:
    if target not in (None, table.target):
        table = table.with_target(str(target), task)
    elif task and task != table.task:
        table = table.with_task(task)
    table = table if count is None else table.with_count(str(count))
    table = table if weight is None else table.with_weight(str(weight))
    dataset = encode(table.frame, table.target, table.task, table.features, table.columns)
    dataset = replace(dataset, frame_numbers=table.row_numbers)
    return weighted(dataset, _roles(table.count, table.weight))


def _of_frame(
    frame: pd.DataFrame, target: str | None, task: Task | None, roles: Mapping[Weighting, str]
) -> Dataset:
    if target is None:
        raise DataError("fit.no_target")
    if (target := str(target)) not in frame.columns:
        raise DataError("fit.no_such_target", target=target)
    taken, rows = [target, *roles.values()], np.arange(len(frame))
    for role, name in roles.items():
        if name not in frame.columns:
            raise DataError("weights.column.absent", name=name)
        if taken.count(name) > 1:
            raise DataError("weights.column.taken", name=name)
        # A row that stands for no case must not add a category or a class.
        rows = rows[frame[target].iloc[rows].notna().to_numpy()]
        rows = rows[read_weights(frame[name].iloc[rows], role, rows + 1) > 0]
    used = frame if len(rows) == len(frame) else frame.iloc[rows]
    features = [name for name in frame.columns if name not in taken]
    dataset = encode(used, target, task or guess_task(used[target]), features)
    return weighted(replace(dataset, frame=frame, positions=rows[dataset.positions]), roles)


def _roles(count: str | None, weight: str | None) -> dict[Weighting, str]:
    given: dict[Weighting, str | None] = {"count": count, "weight": weight}
    return {role: str(name) for role, name in given.items() if name is not None}
