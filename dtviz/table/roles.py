"""Guesses the target, the task, and the columns that a tree should not use."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from dtviz.limits import limits
from dtviz.table.quantities import are_whole
from dtviz.table.schema import Task
from dtviz.table.typed import Typed

Reason = Literal["empty", "constant", "identifier", "counter", "unique", "unique_dates"]

MOST_CODES = 10
NEARLY_ALL = 0.9

# Surest first: in the Titanic table, "class" is a feature and "survived" the target.
_TARGET_NAMES = (
    {"target", "label", "classlabel", "标签", "標籤", "目标", "目标变量"},
    {"survived", "play", "playtennis", "playgolf", "outcome", "churn", "好瓜", "是否好瓜"},
    {"class", "species", "diagnosis", "decision", "类别", "類別"},
)
_ID_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|uuid|no|nr|number|index|idx)\.?|#|№|row ?(id|names?)?|unnamed: \d+|name)"
    r"|(?i:id[\W_].*)|.*[a-z\u4e00-\u9fff](Id|ID)|.*([编編序学學工账帳单單]\s*[号號]|姓名|番号)"
)
_PERSONAL = re.compile(
    r"(?i:((full|first|last|given|family|customer|client|user|patient|student|employee|contact)"
    r"[\W_]?|sur)?name|e?[\W_]?mail([\W_]?address)?|(tele|mobile[\W_]?)?phone([\W_]?number)?)"
    r"|.{0,4}(姓名|名字|邮箱|电话|手机号码?)"
)


def guess_task(series: "pd.Series[Any]") -> Task:
    """Classes are words, two values, or a few whole numbers that repeat."""
    known = series.dropna().infer_objects()
    if known.dtype.kind in "mM":
        return "regression"
    if known.dtype.kind not in "iuf":
        return "classification"
    values = pd.unique(known.to_numpy(np.float64))
    return "classification" if len(values) <= 2 or _are_codes(values, len(known)) else "regression"


def _are_codes(values: Any, rows: int) -> bool:
    if len(values) > MOST_CODES or not are_whole(values):
        return False
    numbered = values.min() in (0, 1) and values.max() - values.min() + 1 == len(values)
    return rows >= 2 * len(values) or (numbered and rows > len(values))


def may_be_codes(column: Typed) -> bool:
    """Whether a numeric column could as well be categories numbered 1, 2, 3."""
    if column.kind != "numeric" or len(pd.unique(column.values[:100])) > MOST_CODES + 1:
        return False
    known = column.known
    values = pd.unique(known)
    return (
        len(values) > 1 and _are_codes(values, len(known)) and 0 <= min(values) < max(values) <= 12
    )


def reason_to_leave_out(column: Typed, is_row_label: bool) -> Reason | None:
    """``is_row_label`` is for a first column with no name, as pandas and R write."""
    known = column.known
    if not len(known):
        return "empty"
    if known.min() == known.max():
        return "constant"
    if column.kind == "numeric" and not are_whole(known):
        return None
    # Many people share a name, and a tree that asked for it would only list them.
    is_personal = column.kind == "categorical" and _PERSONAL.fullmatch(column.name[:100])
    if is_personal and count_distinct(column) > 50:
        return "identifier"
    named = is_row_label or bool(_ID_NAME.fullmatch(column.name[-100:]))
    if column.kind == "numeric" and not named:
        counts_up = len(known) >= 5 and int(known[-1]) - int(known[0]) == len(known) - 1
        return "counter" if counts_up and (np.diff(known) == 1).all() else None

    if (
        column.kind == "categorical"
        and len(column.values.categories) < len(known) / 2
        and not named
    ):
        return None
    values = count_distinct(column)
    share = values / len(known)
    # The same person may have several rows, so an "ID" need not be unique.
    recurring = values > 50 and share > 0.2 and column.name.lower().endswith("id")
    if named and (recurring or (share >= NEARLY_ALL and len(known) > 2)):
        return "identifier"
    if column.kind == "date":
        return "unique_dates" if share >= NEARLY_ALL and len(known) >= 6 else None
    # Ticket numbers are shared by a few rows each, and still tell a tree nothing.
    scattered = (share >= NEARLY_ALL and len(known) >= 6) or (share > 0.6 and values > 50)
    return "unique" if column.kind == "categorical" and scattered else None


def count_distinct(column: Typed) -> int:
    known = column.known
    if column.kind == "categorical":
        return int(np.count_nonzero(np.bincount(known)))
    return len(known) if (known[1:] > known[:-1]).all() else len(pd.unique(known))


def guess_target(columns: Sequence[Typed], reasons: Mapping[str, Reason | None]) -> str:
    """A column with a usual name, or else the last one that could be predicted."""
    possible = [c for c in columns if c.kind != "date" and reasons[c.name] != "empty"]
    for names in _TARGET_NAMES:
        for column in reversed(possible):
            usual = _bare(column.name) in names
            if usual and reasons[column.name] in (None, "constant") and _has_few_classes(column):
                return column.name

    usable = [c for c in possible if reasons[c.name] is None and _has_few_classes(c)]
    # A last column that is mostly empty holds remarks.
    full = (c for c in reversed(usable) if len(c.known) > len(c.values) / 3)
    best = next(full, usable[-1] if usable else None)
    # Do not take the one useful column as the target, leaving nothing to predict it from.
    if best is None or (len(usable) == 1 and reasons[possible[-1].name] in ("constant", "counter")):
        return (possible or columns)[-1].name
    return best.name


def is_target_name(name: str) -> bool:
    return any(_bare(name) in names for names in _TARGET_NAMES)


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


def _has_few_classes(column: Typed) -> bool:
    return column.kind != "categorical" or len(column.values.categories) <= limits().classes
