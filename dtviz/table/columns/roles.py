"""Guesses the target, the task, and the columns that a tree should not use."""

import math
import re
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any, Literal

import numpy as np
import pandas as pd

from dtviz.dataset import frames
from dtviz.dataset.numbers import are_whole
from dtviz.dataset.schema import Task
from dtviz.limits import limits
from dtviz.table.columns.raw import Typed

Reason = Literal["empty", "constant", "identifier", "counter", "unique", "unique_dates", "left_out"]

MOST_CODES = 10
NEARLY_ALL = 0.9
_MOST_NAMED_CLASSES = 100
_MOST_LIKELY = 4  # other targets on offer

# Surest first: in the Titanic table, "class" is a feature and "survived" the target.
_TARGET_NAMES = (
    {"target", "label", "classlabel", "标签", "標籤", "目标", "目标变量"},
    {"survived", "play", "playtennis", "playgolf", "outcome", "好瓜", "是否好瓜"}
    | {"churn", "churned", "attrition", "exited", "fraud", "isfraud", "是否流失", "是否违约"},
    {"class", "species", "diagnosis", "decision", "类别", "類別"},
)
# These are features as often as targets, so a last column called y comes before them.
_PRICES = {"price", "saleprice", "价格", "房价"}
_LIKELY_NAMES = {"default", "defaulted", "admit", "admitted", *_PRICES}
_POSSIBLE_NAMES = {"type", "result", "status", "category", "grade", "quality", "response", "结果"}
_CLASS_NAMES = {"class", "classlabel", "label", "species", "type", "category"}
_CLASS_NAMES |= {"类别", "類別", "标签"}
_ID_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|uuid|no|nr|num|number|index|idx|sku|key|ref|code)\.?|.*[#№]"
    r"|row ?(id|names?)?|unnamed: \d+|name|id[\W_].*|.{3,}(?<!pa|al|ac|qu|lu|ap|br|ip|ro|um)id)"
    r"|.*[a-z\u4e00-\u9fff](Id|ID|No|Nr|Num|Number|Code|Key)|.*([号號]码?|编码|姓名)"
)
_PERSONAL = re.compile(
    r"(?i:((full|first|last|given|family|customer|client|user|patient|student|employee|contact)"
    r"[\W_]?|sur)?name|e?[\W_]?mail([\W_]?address)?|(tele|mobile[\W_]?)?phone([\W_]?number)?)"
    r"|.{0,4}(姓名|名字|邮箱|电话|手机号码?)"
)


def guess_task(series: pd.Series[Any]) -> Task:
    """Classes are words, two values, or a few repeated whole numbers (more if named class)."""
    if (held := frames.holds(series)) != "numbers":
        return "classification" if held == "categories" else "regression"
    known = frames.stored_values(series.dropna(), held)
    values = pd.unique(known)
    most = _MOST_NAMED_CLASSES if bare_name(str(series.name)) in _CLASS_NAMES else MOST_CODES
    is_classes = len(values) <= 2 or _are_codes(values, len(known), most)
    return "classification" if is_classes else "regression"


def _are_codes(values: Any, rows: int, most: int = MOST_CODES) -> bool:
    if len(values) > most or not are_whole(values):
        return False
    numbered = values.min() in (0, 1) and values.max() - values.min() + 1 == len(values)
    return rows >= 2 * len(values) or (numbered and rows > len(values))


def has_unit(column: Typed) -> bool:
    """Money, percentages and times are amounts, however few their values."""
    return column.format.clock or any(affix.strip("#+-() ") for affix in column.format.affixes)


def may_be_codes(column: Typed) -> bool:
    """Whether a numeric column could as well be categories numbered 1, 2, 3."""
    if (
        column.kind != "numeric"
        or has_unit(column)
        or len(pd.unique(column.values[:100])) > MOST_CODES + 1
    ):
        return False
    values = pd.unique(column.known)
    is_small = len(values) > 1 and 0 <= min(values) < max(values) <= 12
    return is_small and _are_codes(values, len(column.known))


def reason_to_leave_out(column: Typed, is_row_label: bool, is_last: bool) -> Reason | None:
    """``is_row_label`` is for a first column with no name, as pandas and R write."""
    known = column.known
    if not len(known):
        return "empty"
    if known.min() == known.max():
        return "constant"
    named = is_row_label or bool(_ID_NAME.fullmatch(column.name[-100:]))
    if column.kind == "numeric":
        if column.format.clock or not are_whole(known):
            return None
        if not named:
            counts_up = len(known) >= 5 and int(known[-1]) - int(known[0]) == len(known) - 1
            if counts_up and (np.diff(known) == 1).all():
                return "counter"
            # Money is an amount, and the last column may be a target that the rows are sorted by.
            is_amount = is_last or has_unit(column) or is_target_name(column.name)
            return "identifier" if not is_amount and _numbers_the_rows(column) else None
    is_words = column.kind == "categorical"
    # People's names repeat, but a split on them would only list the people.
    if is_words and _PERSONAL.fullmatch(column.name[:100]) and column.n_distinct > 50:
        return "identifier"
    values, share = column.n_distinct, column.n_distinct / len(known)
    # The same person may have several rows, so an "ID" need not be unique.
    recurring = values > 50 and share > 0.2 and column.name.lower().endswith("id")
    if named and (recurring or (share >= NEARLY_ALL and len(known) > 2)):
        return "identifier"
    if column.kind == "date":
        return "unique_dates" if share >= NEARLY_ALL and len(known) >= 6 else None
    # Ticket numbers are shared by a few rows each, and still tell a tree nothing.
    scattered = (share >= NEARLY_ALL and len(known) >= 6) or (share > 0.6 and values > 50)
    return "unique" if is_words and scattered else None


def _numbers_the_rows(column: Typed) -> bool:
    """Whether whole numbers are identifiers, one for each row, rather than measurements."""
    known = column.known
    rows, low, high = len(known), float(known.min()), float(known.max())
    if rows < 20 or low < 0 or high - low + 1 < NEARLY_ALL * rows:
        return False
    if (repeats := rows - column.n_distinct) > (1 - NEARLY_ALL) * rows:
        return False
    is_rising = (known[1:] > known[:-1]).mean() >= NEARLY_ALL and high - low <= 20 * rows
    is_long = len(f"{low:.0f}") == len(f"{high:.0f}") >= 9 or (low >= 1e5 and high < 1.1 * low)
    # Measurements spread over this range would have at least this many repeats by chance.
    span = high - low + 1
    by_chance = rows + span * math.expm1(-rows / span)
    return bool(is_rising or is_long or by_chance > 10 * (repeats + 1))


def likely_targets(
    columns: Sequence[Typed], reasons: Mapping[str, Reason | None], file_name: str
) -> tuple[list[str], bool]:
    """The columns that could be the target, likeliest first, and whether its name makes it sure."""
    possible = [c for c in columns if c.kind != "date" and reasons[c.name] != "empty"]
    few = [c for c in possible if c.kind != "categorical" or c.n_distinct <= limits().classes]
    usable = [c for c in few if reasons[c.name] is None]
    last = {bare_name(c.name) for c in possible[-1:]} & {"y"}
    stem = {bare_name(PurePath(file_name).stem)}
    # A price is no likely target if the last column has two classes, or if it is in categories.
    binary = [c.name for c in reversed(usable) if c.kind == "categorical" and c.n_distinct == 2]
    ends_in_answer = bool(usable) and usable[-1].name in binary
    priced = usable[:1] if ends_in_answer else usable
    prices = {bare_name(c.name) for c in priced if c.kind == "numeric"}
    likely = _LIKELY_NAMES - (_PRICES - prices)
    tiers = (_TARGET_NAMES[0], last, stem, *_TARGET_NAMES[1:], likely)
    by_name = [
        column.name
        for names in tiers
        for column in reversed(few)
        if bare_name(column.name) in names and reasons[column.name] in (None, "constant")
    ]
    # A last column that is mostly empty holds remarks.
    full = [c for c in usable if len(c.known) > len(c.values) / 3] or usable
    ends = [full[-1], full[0]] if full else []
    if ends and _gaps(ends[0]) > 0.1 and not _gaps(ends[1]) and all(map(_has_classes, ends)):
        ends.reverse()
    # Do not take the one useful column as the target, leaving nothing to predict it from.
    if not ends or (len(usable) == 1 and reasons[possible[-1].name] in ("constant", "counter")):
        ends = [(possible or columns)[-1]]
    hinted = [c.name for c in usable if bare_name(c.name) in _POSSIBLE_NAMES | _PRICES]
    order = [*by_name, ends[0].name, *hinted, *(c.name for c in ends[1:]), *binary]
    is_sure = bool(by_name) and bare_name(by_name[0]) not in _LIKELY_NAMES - stem
    return list(dict.fromkeys(order))[: _MOST_LIKELY + 1], is_sure


def _gaps(column: Typed) -> float:
    return 1 - len(column.known) / len(column.values)


def _has_classes(column: Typed) -> bool:
    return column.kind == "categorical" and column.n_distinct <= MOST_CODES


def is_target_name(name: str) -> bool:
    return any(bare_name(name) in names for names in _TARGET_NAMES)


def bare_name(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()
