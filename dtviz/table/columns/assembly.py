"""Puts raw columns and the user's choices together, guessing whatever was not chosen."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtviz.dataset.notices import Finding, Notice, a_few, notices_of, quoted, shorten, undo_by
from dtviz.dataset.numbers import are_whole, whole_if_possible
from dtviz.dataset.schema import Task
from dtviz.dataset.weights import Weighting
from dtviz.errors import DataError, one_of
from dtviz.i18n import Message
from dtviz.limits import check_classes, check_shape
from dtviz.table.columns import roles, weighting
from dtviz.table.columns.categories import with_typed_classes
from dtviz.table.columns.kinds import type_column, type_columns
from dtviz.table.columns.order import in_order, with_known_scale
from dtviz.table.columns.raw import ColumnRules, RawColumn, Typed
from dtviz.table.columns.roles import Reason

_MOST_BUTTONS = 4
_FEWEST_FOR_SCALES = 25  # rows; a smaller table is homework, and a textbook knows no order


@dataclass(frozen=True)
class Choices:
    """What the user has decided, and what is settled and so is not guessed again."""

    target: str | None = None
    task: Task | None = None
    rules: Mapping[str, ColumnRules] = field(default_factory=dict)
    used: Mapping[str, bool] = field(default_factory=dict)
    settled_task: Task | None = None
    settled_reasons: Mapping[str, Reason | None] = field(default_factory=dict)
    weighting: Mapping[Weighting, str | None] = field(default_factory=dict)  # None for no column
    settled_orders: bool = False  # no scales are looked for

    @classmethod
    def settled(cls, names: Iterable[str], **chosen: Any) -> Choices:
        """For a table that is taken as it is: no role and no order is guessed."""
        weighting = dict.fromkeys(get_args(Weighting)) | chosen.pop("weighting", {})
        reasons = dict.fromkeys(names)
        return cls(settled_reasons=reasons, weighting=weighting, settled_orders=True, **chosen)

    def rules_of(self, name: str) -> ColumnRules:
        return self.rules.get(name, ColumnRules())

    def renamed(self, names: Mapping[str, str]) -> Choices:
        """For the columns in ``names``, under their new names."""

        def kept(by_name: Mapping[str, Any]) -> dict[str, Any]:
            return {names[name]: value for name, value in by_name.items() if name in names}

        choices = replace(
            self,
            target=names.get(self.target or ""),
            rules=kept(self.rules),
            used=kept(self.used),
            settled_reasons=kept(self.settled_reasons),
            weighting={role: names.get(name or "") for role, name in self.weighting.items()},
        )
        return choices if choices.target else replace(choices, task=None, settled_task=None)


@dataclass(frozen=True)
class Assembly:
    every_row: list[Typed]
    columns: list[Typed]  # without the rows that have no target
    row_numbers: NDArray[np.int64]  # of those rows, from 1
    target: str
    task: Task
    left_out: dict[str, Reason | None]  # None where the user left it out
    weighting: dict[Weighting, str]
    guess: Notice | None  # of the target, unless it was chosen
    notices: list[Notice]


def assemble(raws: Sequence[RawColumn], choices: Choices, name: str, continental: bool) -> Assembly:
    _check(raws, choices)
    raw = {column.name: column for column in raws}
    typed = {column.name: column for column in type_columns(raws, choices.rules, continental)}
    reasons = {column.name: _reason(column, raws, choices) for column in raws}
    target = choices.target or next((c.name for c in raws if c.role == "target"), None)
    weights, notices = _weighting(raws, typed, reasons, target, choices)
    for held in weights.values():
        if typed[held].kind != "numeric":
            typed[held] = type_column(raw[held], choices.rules_of(held)._replace(kind="numeric"))
    rest, guess = [column for column in raw if column not in weights.values()], None
    if target is None:
        target, guess, is_obvious = _guess_target([typed[c] for c in rest], reasons, name)
        notices += [] if is_obvious else [guess]
    task, typed[target] = _read_target(raw[target], typed[target], choices, notices)

    left_out = _left_out([name for name in rest if name != target], reasons, choices.used)
    features = [typed[name] for name in rest if name != target and name not in left_out]
    rules = {name: choices.rules_of(name).over(raw[name].declared) for name in raw}
    is_homework = len(raws[0].values) < _FEWEST_FOR_SCALES and "count" not in weights
    for column in [column for column in typed.values() if column.kind == "categorical"]:
        if order := rules[column.name].order:
            typed[column.name] = in_order(column, order)
        elif order is None and column in features and not (is_homework or choices.settled_orders):
            typed[column.name] = with_known_scale(column)
    guessed = [column for column in features if rules[column.name].kind is None]
    # How an identifier's cells were read is of no interest while it is left out.
    findings = {n: c.findings for n, c in typed.items() if left_out.get(n) != "identifier"}
    notices += [*_left_out_notices(left_out), *notices_of(findings), *_codes_notice(guessed)]
    notices += [] if weights or choices.weighting else weighting.offers(features)

    columns = every_row = list(typed.values())
    has_target = ~pd.isna(typed[target].values)
    if not has_target.any():
        raise DataError("table.error.empty_target", column=target)
    if count := int((~has_target).sum()):
        columns = [_keep_rows(column, has_target, raw[column.name]) for column in columns]
        notices.append(Notice("table.notice.no_target", count=count, column=target))
    numbers = np.flatnonzero(has_target) + 1
    return Assembly(every_row, columns, numbers, target, task, left_out, weights, guess, notices)


def _weighting(
    raws: Sequence[RawColumn],
    typed: Mapping[str, Typed],
    reasons: Mapping[str, Reason | None],
    target: str | None,
    choices: Choices,
) -> tuple[dict[Weighting, str], list[Notice]]:
    """The columns of counts and of weights: as chosen, else as declared or recognised."""
    found = {role: name for role, name in choices.weighting.items() if name is not None}
    for name in found.values():
        if name == target or found.get("count") == found.get("weight"):
            raise DataError("table.error.two_roles", column=name)
    if len(raws) - len(found) < 2:
        raise DataError("table.error.no_features")
    free = [r for r in raws if r.name not in (target, *found.values(), *choices.used)]
    declared = next((raw.name for raw in free if raw.role == "weight"), None)
    if declared and "weight" not in choices.weighting:
        undo = undo_by("no_weight", "with_weight", None)
        return found | {"weight": declared}, [Notice("table.notice.weight", undo, column=declared)]
    if found or "count" in choices.weighting or (choices.task == "regression" and not target):
        return found, []
    count = weighting.find_count([c for c in typed.values() if reasons[c.name] is None])
    if count is None or count not in [raw.name for raw in free]:
        return {}, []
    undo, cases = undo_by("no_count", "with_count", None), int(typed[count].values.sum())
    return {"count": count}, [Notice("table.notice.count", undo, column=count, cases=cases)]


def _guess_target(
    columns: list[Typed], reasons: Mapping[str, Reason | None], file_name: str
) -> tuple[str, Notice, bool]:
    """Its name, the notice of it, and whether it is a last column with a usual name."""
    (target, *others), is_sure = roles.likely_targets(columns, reasons, file_name)
    buttons = (undo_by(_about("predict", other), "with_target", other) for other in others)
    code = "table.notice.target" if others and not is_sure else "table.notice.named_target"
    notice = Notice(code, *buttons, column=target, others=quoted(others))
    return target, notice, is_sure and target == columns[-1].name


def _about(label: str, column: str) -> Message:
    return Message(f"table.undo.{label}", column=shorten(column, 24))


def _check(raws: Sequence[RawColumn], choices: Choices) -> None:
    if not raws or not len(raws[0].values):
        raise DataError("table.error.no_rows")
    if len(raws) == 1:
        raise DataError("table.error.one_column", column=a_few([raws[0].name]))
    check_shape(len(raws[0].values), len(raws))
    one_of("task", choices.task, (None, *get_args(Task)))
    names = dict.fromkeys(raw.name for raw in raws)
    for name in (choices.target, *choices.rules, *choices.used, *choices.weighting.values()):
        if name is not None and name not in names:
            raise DataError("table.error.no_column", column=str(name), columns=a_few(names, 12))


def _reason(raw: RawColumn, raws: Sequence[RawColumn], choices: Choices) -> Reason | None:
    if raw.name in choices.settled_reasons:
        return choices.settled_reasons[raw.name]
    if raw.role:
        return None if raw.role == "target" else "left_out"
    # The role goes by the guessed kind, so that choosing another kind does not change it.
    column = type_column(raw, ColumnRules())
    reason = roles.reason_to_leave_out(column, raw.unnamed and raw is raws[0], raw is raws[-1])
    # But words that were left out as unique are useful once they are read as numbers or dates.
    is_quantity = choices.rules_of(raw.name).kind in ("numeric", "date")
    return None if reason == "unique" and is_quantity else reason


def _read_target(
    raw: RawColumn, typed: Typed, choices: Choices, notices: list[Notice]
) -> tuple[Task, Typed]:
    rules, task = choices.rules_of(raw.name).over(raw.declared), choices.task
    if task is None and typed.kind == "date":
        raise DataError("table.error.date_target", column=raw.name)
    if task is None and (kind := choices.rules_of(raw.name).kind):
        task = "regression" if kind == "numeric" else "classification"
    if task is None and choices.settled_task is not None:
        with suppress(DataError):  # if an edit has changed the column too much, guess afresh
            return _read_target(raw, typed, replace(choices, task=choices.settled_task), notices)
    if task is None:
        task = roles.guess_task(pd.Series(typed.values, name=raw.name, copy=False))
        if roles.has_unit(typed) and typed.n_distinct > 2:
            task = "regression"
        notices += _task_notice(typed, task)
    kind = "numeric" if task == "regression" else "categorical"
    if typed.kind != kind:
        typed = type_column(raw, rules._replace(kind=kind))
    if task == "classification" and (choices.target or choices.task):
        check_classes(raw.name, typed.n_distinct)
    is_text = task == "regression" or rules.text_classes or raw.declared.kind == "categorical"
    is_text = is_text or not isinstance(typed.values, pd.Categorical)
    return task, typed if is_text else with_typed_classes(typed)


def _task_notice(target: Typed, task: Task) -> list[Notice]:
    """Whole numbers can be classes or amounts, so say which they were taken for."""
    if target.kind != "numeric" or not are_whole(target.known):
        return []
    count = target.n_distinct
    if count <= 2 or (task == "regression" and count > min(30, len(target.known) / 2)):
        return []
    other = "regression" if task == "classification" else "classification"
    undo = undo_by(other, "with_task", other)
    return [Notice(f"table.notice.{task}", undo, column=target.name, count=count)]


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
    for reason in dict.fromkeys(filter(None, left_out.values())):
        names = [name for name in left_out if left_out[name] == reason]
        kind = "categorical" if reason == "identifier" else None
        alone = "use_as_categories" if kind else "use"
        buttons = [
            undo_by(
                _about("use_one", name) if names[1:] else alone, "with_use", name, True, kind=kind
            )
            for name in names[:_MOST_BUTTONS]
            if reason not in ("constant", "empty")
        ]
        notices.append(Notice(f"table.left_out.{reason}", *buttons, columns=quoted(names)))
    return notices


def _codes_notice(features: list[Typed]) -> list[Notice]:
    coded = [column for column in features if roles.may_be_codes(column)]
    if all(column.n_distinct == 2 for column in coded):  # a cut and a category give the same tree
        return []
    finding = Finding("codes", (), 0, "as_categories", {"kind": "categorical"})
    return notices_of({column.name: [finding] for column in coded})


def _keep_rows(column: Typed, rows: NDArray[np.bool_], raw: RawColumn) -> Typed:
    values: Any = column.values[rows]
    is_declared = raw.categories is not None or isinstance(raw.values, pd.Categorical)
    if isinstance(values, pd.Categorical) and not (is_declared or values.ordered):
        # Categories are those of the rows that remain, in the order in which they appear there.
        order = pd.unique(values.codes[values.codes >= 0])
        values = values.set_categories(values.categories[order])
    elif column.kind == "numeric" and raw.is_text:
        values = whole_if_possible(values)
    codes = None if column.codes is None else getattr(values, "codes", column.codes[rows])
    return replace(column, values=values, codes=codes)
