"""A table in a project file or a link: as its cells, or as a sample's name with its roles."""

import base64
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from dtviz.dataset.cells import label
from dtviz.dataset.frames import categorical
from dtviz.dataset.schema import Column, Kind, Task
from dtviz.dataset.texts import Texts
from dtviz.dataset.weights import Weighting
from dtviz.errors import DataError
from dtviz.export.saved.documents import require
from dtviz.export.saved.values import (
    pack,
    pack_format,
    pack_numbers,
    unpack_categories,
    unpack_format,
)
from dtviz.limits import check_shape, check_unpacked
from dtviz.table.columns.assembly import Choices
from dtviz.table.columns.raw import ColumnRules, RawColumn, Typed
from dtviz.table.formats import FileOptions, Reading
from dtviz.table.samples import SAMPLES, load_sample
from dtviz.table.table import Table
from dtviz.table.upload import Upload
lazy from dtviz.export.saved.forms import AnyCells, ChoicesForm, RulesForm, TableForm, UploadForm


def pack_table(table: Table) -> dict[str, Any]:
    """Every cell as the file held it, the user's choices, and what came of reading it."""
    columns = []
    for raw, typed in zip(table.raw, table.parts.columns, strict=True):
        notes = {
            "declared": raw.declared.given,
            "format": pack_format(raw.format),
            "categories": list(map(pack, raw.categories or ())),
            "role": raw.role,
            "unnamed": raw.unnamed,
        }
        entry = {"name": raw.name, "read_as": _read_as(typed).given}
        columns.append(
            entry | {name: v for name, v in notes.items() if v} | _pack_cells(raw.values)
        )
    return {
        "name": table.name,
        "target": table.target,
        "task": table.task,
        "left_out": table.left_out,
        **{str(role): name for role, name in table.parts.weighting.items()},
        "choices": pack_choices(table.choices),
        "separator": table.reading.separator,
        **({"typed": True} if table.is_typed else {}),
        "columns": columns,
    }


def unpack_table(form: TableForm) -> Table:
    """Each column is read as it was when it was saved, even if the guess would now differ."""
    names = {entry.name for entry in form.columns}
    require(len(names) == len(form.columns) and {form.target, *form.left_out} <= names, "names")
    (rows,) = {len(entry.cells) for entry in form.columns}
    check_shape(rows, len(names))
    reading = Reading("typed" if form.typed else None, separator=form.separator)
    raw = list(map(_unpack_column, form.columns))
    table = Table(raw, unpack_choices(form.choices), form.name, reading=reading)
    table = _with_roles(
        table,
        form.target,
        form.task,
        form.left_out,
        {},
        {"count": form.count, "weight": form.weight},
    )
    wanted = {entry.name: _rules(entry.read_as).given for entry in form.columns}
    read = {typed.name: _read_as(typed).given for typed in table.parts.columns}
    changed = {
        name: wanted[name] for name in read if not wanted[name].items() <= read[name].items()
    }
    return table.with_rules(changed) if changed else table


def pack_choices(choices: Choices) -> dict[str, Any]:
    rules = {name: rules.given for name, rules in choices.rules.items()}
    return {name: value for name, value in (vars(choices) | {"rules": rules}).items() if value}


def unpack_choices(form: ChoicesForm) -> Choices:
    rules = {name: _rules(rules) for name, rules in form.rules.items()}
    return Choices(rules=rules, **form.model_dump(exclude={"rules"}))


def pack_upload(upload: Upload) -> dict[str, Any]:
    """But for its data."""
    labels = upload.options.labels and base64.b64encode(upload.options.labels).decode()
    return {"name": upload.name, "options": vars(upload.options) | {"labels": labels}}


def unpack_upload(form: UploadForm, data: bytes) -> Upload:
    labels = base64.b64decode(form.options.labels) if form.options.labels else None
    return Upload(
        form.name, data, FileOptions(labels=labels, **form.options.model_dump(exclude={"labels"}))
    )


def _read_as(typed: Typed) -> ColumnRules:
    form = typed.format
    if typed.kind == "numeric":
        return ColumnRules("numeric", form.decimal, form.percent)
    if typed.kind == "date":
        return ColumnRules("date", day_first=form.day_first, first_year=form.first_year)
    return ColumnRules("categorical", order=_order(typed.column))


def _order(column: Column) -> tuple[str, ...]:
    return tuple(map(label, column.categories)) if column.ordered else ()


def _rules(form: RulesForm) -> ColumnRules:
    given: dict[str, Any] = {n: tuple(v) if isinstance(v, list) else v for n, v in form}
    return ColumnRules(**given)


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
        if sample.parts.weighting != table.parts.weighting:
            roles["weighting"] = {"count": table.count, "weight": table.weight}
            sample = sample_with(**roles)
        orders = {name: _order(column) for name, column in table.columns.items()}
        if ordered := {
            n: list(orders[n]) for n, c in sample.columns.items() if _order(c) != orders[n]
        }:
            roles["orders"] = ordered
        if sample.left_out != table.left_out:
            roles["left_out"] = table.left_out
        kinds = {name: column.kind for name, column in table.columns.items()}
        if changed := {n: kinds[n] for n, c in sample.columns.items() if c.kind != kinds[n]}:
            roles["kinds"] = changed
        if table.choices.rules_of(table.target).text_classes:
            roles["text_classes"] = True
        return roles if sample_with(**roles).fingerprint == table.fingerprint else None
    except DataError:
        return None


def sample_with(
    sample: str,
    target: str | None = None,
    task: Task | None = None,
    left_out: list[str] | None = None,
    kinds: dict[str, Kind] | None = None,
    text_classes: bool = False,
    weighting: dict[Weighting, str | None] | None = None,
    orders: dict[str, list[str]] | None = None,
) -> Table:
    table = _with_roles(load_sample(sample), target, task, left_out, kinds or {}, weighting or {})
    for name, order in (orders or {}).items():
        table = table.with_rules({name: {"order": tuple(order)}})
    if text_classes and not all(isinstance(c, str) for c in table.columns[table.target].categories):
        return table.with_rules({table.target: {"text_classes": True}})
    return table


def _with_roles(
    table: Table,
    target: str | None,
    task: Task | None,
    left_out: list[str] | None,
    kinds: Mapping[str, Kind],
    weighting: Mapping[Weighting, str | None],
) -> Table:
    if target not in (None, table.target) or task not in (None, table.task):
        table = table.with_target(target or table.target, task)
    if weighting.get("count", table.count) != table.count:
        table = table.with_count(weighting["count"])
    if weighting.get("weight", table.weight) != table.weight:
        table = table.with_weight(weighting["weight"])
    for name, kind in kinds.items():
        table = table.with_kind(name, kind)
    if left_out is not None:
        # Putting back comes first, so that the table is never without a feature.
        for name in set(table.left_out).difference(left_out):
            table = table.with_use(name, True)
        for name in [name for name in dict.fromkeys(left_out) if name not in table.left_out]:
            table = table.with_use(name, False)
    return table


def _pack_cells(values: Any) -> dict[str, Any]:
    if isinstance(values, Texts):
        if 2 * len(values.written) > len(values):
            return {"holds": "text", "cells": values.cells.to_pylist()}
        return {
            "holds": "words",
            "words": values.written.to_pylist(),
            "cells": values.codes.tolist(),
        }
    if isinstance(values, pd.Categorical):
        listed = {"categories": list(map(pack, values.categories.tolist()))}
        return {"holds": "categories", **listed, "cells": values.codes.tolist()}
    if values.dtype.kind != "M":
        return {"holds": "numbers", "dtype": values.dtype.name, "cells": pack_numbers(values)}
    texts = [None if t == "NaT" else t for t in np.datetime_as_string(values, "auto").tolist()]
    return {"holds": "dates", "dtype": values.dtype.name, "cells": texts}


def _unpack_column(form: AnyCells) -> RawColumn:
    categories = None if form.categories is None else unpack_categories(form.categories)
    declared = _rules(form.declared)
    values: Any
    if form.holds == "text":
        values = Texts.of(form.cells)
    elif form.holds == "words":
        check_unpacked(int(np.array(list(map(len, form.words)), np.int64)[form.cells].sum()))
        values = Texts.of(pa.array(form.words, pa.string()).take(pa.array(form.cells, pa.int32())))
    elif form.holds == "categories":
        values = categorical(np.array(form.cells), categories or ())
        categories, declared = None, declared._replace(kind="categorical")
    else:
        values = np.array(form.cells, form.dtype)
        declared = declared._replace(kind="date" if form.holds == "dates" else "numeric")
    return RawColumn(
        form.name, values, declared, unpack_format(form.format), categories, form.role, form.unnamed
    )
