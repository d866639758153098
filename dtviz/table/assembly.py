"""Puts raw columns and the user's choices together, guessing whatever was not chosen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtviz.errors import DataError, one_of
from dtviz.table import roles
from dtviz.table.cells import RawColumn
from dtviz.table.kinds import type_column, type_columns
from dtviz.table.notices import Notice, a_few, undo_by
from dtviz.table.quantities import are_whole, whole_if_possible
from dtviz.table.roles import Reason
from dtviz.table.schema import Task
from dtviz.table.sizes import check_classes, check_shape
from dtviz.table.typed import ColumnRules, Typed


@dataclass(frozen=True)
class Choices:
    """What the user has decided, and what is settled and so is not guessed again."""

    target: str | None = None
    task: Task | None = None
    rules: Mapping[str, ColumnRules] = field(default_factory=dict)
    used: Mapping[str, bool] = field(default_factory=dict)
    settled_task: Task | None = None
    settled_reasons: Mapping[str, Reason | None] = field(default_factory=dict)


@dataclass(frozen=True)
class Assembly:
    columns: list[Typed]  # without the rows that have no target
    target: str
    task: Task
    left_out: dict[str, Reason | None]  # None where the user left it out
    notices: list[Notice]


def assemble(raws: Sequence[RawColumn], choices: Choices, continental: bool) -> Assembly:
    _check(raws, choices)
    raw = {column.name: column for column in raws}
    typed = {column.name: column for column in type_columns(raws, choices.rules, continental)}
    reasons = {name: _reason(raw[name], raws[0], choices) for name in raw}

    notices = []
    target = choices.target or roles.guess_target(list(typed.values()), reasons)
    if choices.target is None and target != raws[-1].name:
        last = raws[-1].name
        possible = reasons[last] in (None, "constant") and typed[last].kind != "date"
        undo = undo_by("last_column", "with_target", last) if possible else None
        notices.append(Notice("table.notice.target", column=target, undo=undo))
    task, typed[target] = _read_target(raw[target], typed[target], choices, notices)

    left_out = _left_out([name for name in raw if name != target], reasons, choices.used)
    notices += _left_out_notices(left_out)
    notices += [notice for column in typed.values() for notice in _said(column, left_out)]
    notices += _marks_notice(list(typed.values()))
    features = [typed[name] for name in raw if name != target and name not in left_out]
    notices += _codes_notice([c for c in features if _is_guessed(raw[c.name], choices)])

    columns = list(typed.values())
    has_target = ~pd.isna(typed[target].values)
    if not has_target.any():
        raise DataError("table.error.empty_target", column=target)
    if not has_target.all():
        columns = [_keep_rows(column, has_target, raw[column.name]) for column in columns]
        notices.append(
            Notice("table.notice.no_target", count=int((~has_target).sum()), column=target)
        )
    return Assembly(columns, target, task, left_out, notices)


def _check(raws: Sequence[RawColumn], choices: Choices) -> None:
    if not raws or not len(raws[0].values):
        raise DataError("table.error.no_rows")
    if len(raws) == 1:
        raise DataError("table.error.one_column", column=a_few([raws[0].name]))
    check_shape(len(raws[0].values), len(raws))
    one_of("task", choices.task, (None, *get_args(Task)))
    names = dict.fromkeys(raw.name for raw in raws)
    for name in (choices.target, *choices.rules, *choices.used):
        if name is not None and name not in names:
            raise DataError("table.error.no_column", column=str(name), columns=a_few(names, 12))


def _is_guessed(raw: RawColumn, choices: Choices) -> bool:
    return raw.kind is None and choices.rules.get(raw.name, ColumnRules()).kind is None


def _reason(raw: RawColumn, first: RawColumn, choices: Choices) -> Reason | None:
    if raw.name in choices.settled_reasons:
        return choices.settled_reasons[raw.name]
    # Judged as first read, so that changing a column's kind never changes its role.
    reason = roles.reason_to_leave_out(
        type_column(raw, ColumnRules()), raw.unnamed and raw is first
    )
    if reason == "unique" and choices.rules.get(raw.name, ColumnRules()).kind in (
        "numeric",
        "date",
    ):
        return None  # unless what looked like scattered words turns out to be quantities
    return reason


def _read_target(
    raw: RawColumn, typed: Typed, choices: Choices, notices: list[Notice]
) -> tuple[Task, Typed]:
    rules = choices.rules.get(raw.name, ColumnRules())
    task = choices.task
    if task is None and typed.kind == "date":
        raise DataError("table.error.date_target", column=raw.name)
    if task is None and rules.kind is not None:
        task = "regression" if rules.kind == "numeric" else "classification"
    if task is None and choices.settled_task is not None:
        try:
            return _read_target(raw, typed, replace(choices, task=choices.settled_task), notices)
        except DataError:
            pass  # the edit changed the column too much, so guess afresh
    if task is None:
        task = roles.guess_task(pd.Series(typed.values, copy=False))
        notices += _task_notice(typed, task)

    if task == "regression":
        if typed.kind != "numeric":
            typed = type_column(raw, replace(rules, kind="numeric"))
        return task, typed
    if typed.kind != "categorical":
        typed = type_column(raw, replace(rules, kind="categorical"))
    if choices.target or choices.task:
        check_classes(raw.name, len(typed.values.categories))
    return task, typed


def _task_notice(target: Typed, task: Task) -> list[Notice]:
    """Whole numbers can be classes or amounts, so say which they were taken for."""
    if target.kind != "numeric" or not are_whole(target.known):
        return []
    count = roles.count_distinct(target)
    if count <= 2 or (task == "regression" and count > min(30, len(target.known) / 2)):
        return []
    other = "regression" if task == "classification" else "classification"
    undo = undo_by(other, "with_task", other)
    return [Notice(f"table.notice.{task}", column=target.name, count=count, undo=undo)]


def _left_out(
    names: list[str], reasons: Mapping[str, Reason | None], used: Mapping[str, bool]
) -> dict[str, Reason | None]:
    left_out = {
        name: None if name in used else reasons[name]
        for name in names
        if not used.get(name, reasons[name] is None)
    }
    if len(left_out) < len(names):
        return left_out
    # A tree needs a feature, so the least suspect kind of column comes back.
    for reason in ("counter", "unique_dates", "unique", "identifier", "constant", "empty"):
        if reason in left_out.values():
            return {name: why for name, why in left_out.items() if why != reason}
    raise DataError("table.error.no_features")


def _left_out_notices(left_out: Mapping[str, Reason | None]) -> list[Notice]:
    notices = []
    for name, reason in left_out.items():
        if reason in ("identifier", "counter", "unique", "unique_dates"):
            if reason == "identifier":
                undo = undo_by("use_as_categories", "with_use", name, True, kind="categorical")
            else:
                undo = undo_by("use", "with_use", name, True)
            notices.append(Notice(f"table.left_out.{reason}", column=name, undo=undo))
    for reason in ("constant", "empty"):
        if names := [name for name in left_out if left_out[name] == reason]:
            notices.append(Notice(f"table.left_out.{reason}", columns=a_few(names, 10)))
    return notices


def _said(column: Typed, left_out: Mapping[str, Reason | None]) -> Sequence[Notice]:
    """How an identifier's cells were read is of no interest while it is left out."""
    return () if left_out.get(column.name) == "identifier" else column.notices


def _marks_notice(columns: list[Typed]) -> list[Notice]:
    names = [column.name for column in columns if column.marks]
    if not names:
        return []
    marks = sorted({mark for column in columns for mark in column.marks})
    undo = undo_by("keep_marks", "with_rules", names, missing="empty")
    return [Notice("table.notice.marks", marks=marks, columns=a_few(names), undo=undo)]


def _codes_notice(features: list[Typed]) -> list[Notice]:
    coded = [column for column in features if roles.may_be_codes(column)]
    # With two values, a cut and a category give the same tree.
    if all(roles.count_distinct(column) == 2 for column in coded):
        return []
    names = [column.name for column in coded]
    undo = undo_by("as_categories", "with_rules", names, kind="categorical")
    return [Notice("table.notice.codes", columns=a_few(names, 10), undo=undo)]


def _keep_rows(column: Typed, rows: NDArray[np.bool_], raw: RawColumn) -> Typed:
    values: Any = column.values[rows]
    if column.kind == "categorical" and raw.categories is None:
        # Categories are those of the rows that remain, in the order in which they appear there.
        order = pd.unique(values.codes[values.codes >= 0])
        recoded = np.full(len(values.categories) + 1, -1)
        recoded[order] = np.arange(len(order))
        values = pd.Categorical.from_codes(recoded[values.codes], values.categories[order])
    elif values.dtype == np.float64 and raw.is_text:
        values = whole_if_possible(values)
    return replace(column, values=values)
