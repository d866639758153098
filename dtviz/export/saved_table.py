"""A table in a project file or a link: as typed cells, or as a sample's name with its roles."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from dtviz.errors import DataError
from dtviz.export.documents import require
from dtviz.export.values import pack_column, pack_numbers, unpack_column
from dtviz.table.samples import SAMPLES, load_sample
from dtviz.table.schema import Column, Kind, Task
from dtviz.table.sizes import check_shape
from dtviz.table.table import Table

if TYPE_CHECKING:
    from dtviz.export.forms import CategoryCells, DateCells, NumberCells, TableForm


def pack_table(table: Table) -> dict[str, Any]:
    frame = table.frame
    return {
        "name": table.name,
        "target": table.target,
        "task": table.task,
        "left_out": table.left_out,
        "columns": [
            pack_column(column) | _pack_cells(frame[name], column.kind)
            for name, column in table.columns.items()
        ],
    }


def unpack_table(form: "TableForm") -> Table:
    columns = [unpack_column(entry) for entry in form.columns]
    require(len({column.name for column in columns}) == len(columns), "repeated names")
    (rows,) = {len(entry.cells) for entry in form.columns}
    check_shape(rows, len(columns))
    cells = {c.name: _unpack_cells(e, c) for e, c in zip(form.columns, columns, strict=True)}
    frame = pd.DataFrame(cells, copy=False)
    require({form.target, *form.left_out} <= set(cells), "unknown names")
    return Table.from_frame(frame, form.target, form.task, form.left_out, form.name, columns)


def roles_of(table: Table) -> dict[str, Any] | None:
    """The arguments with which ``sample_with`` gives this table, if there are any."""
    if table.sample not in SAMPLES:
        return None
    roles: dict[str, Any] = {"sample": table.sample}
    try:
        sample = sample_with(**roles)
        if (sample.target, sample.task) != (table.target, table.task):
            roles |= {"target": table.target, "task": table.task}
            sample = sample_with(**roles)
        if sample.left_out != table.left_out:
            roles["left_out"] = table.left_out
        kinds = {name: column.kind for name, column in table.columns.items()}
        if changed := {n: kinds[n] for n, c in sample.columns.items() if c.kind != kinds[n]}:
            roles["kinds"] = changed
        return roles if sample_with(**roles).fingerprint == table.fingerprint else None
    except DataError:
        return None


def sample_with(
    sample: str,
    target: str | None = None,
    task: Task | None = None,
    left_out: list[str] | None = None,
    kinds: dict[str, Kind] | None = None,
) -> Table:
    table = load_sample(sample)
    if task or target not in (None, table.target):
        table = table.with_target(target or table.target, task)
    for name, kind in (kinds or {}).items():
        table = table.with_kind(name, kind)
    if left_out is not None:
        # Putting back comes first, so that the table is never without a feature.
        for name in set(table.left_out).difference(left_out):
            table = table.with_use(name, True)
        for name in dict.fromkeys(left_out):
            table = table.with_use(name, False)
    return table


def _pack_cells(cells: "pd.Series[Any]", kind: Kind) -> dict[str, Any]:
    if kind == "categorical":
        order = {"ordered": True} if cells.cat.ordered else {}
        return {**order, "cells": cells.cat.codes.tolist()}
    values = cells.to_numpy()
    if kind == "numeric":
        return {"dtype": values.dtype.name, "cells": pack_numbers(values)}
    texts = np.datetime_as_string(values, "auto").tolist()
    return {"dtype": values.dtype.name, "cells": [None if t == "NaT" else t for t in texts]}


def _unpack_cells(form: "NumberCells | DateCells | CategoryCells", column: Column) -> Any:
    if form.kind == "numeric":
        return np.array(form.cells, form.dtype)
    if form.kind == "date":
        return np.array(form.cells, form.dtype)
    dtype: Any = None if column.categories else "str"
    categories = pd.Index(list(column.categories), dtype, tupleize_cols=False)
    return pd.Categorical.from_codes(np.array(form.cells), categories, form.ordered)
