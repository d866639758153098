"""Recognises the column of counts in a frequency table, and offers likely counts and weights."""

import math
import re
from collections.abc import Sequence

import pandas as pd

from dtviz.dataset.notices import Notice, undo_by
from dtviz.dataset.numbers import are_whole
from dtviz.table.columns.raw import Typed
from dtviz.table.columns.roles import bare_name, has_unit

_COUNT_NAME = re.compile(r"freq(uency)?|counts?|cnt|n|[频頻][数數次]|[人例计計][数數]")
_WEIGHT_NAME = re.compile(
    r"(sampl(e|ing)|survey|case|row|person|final|p)?(weights?|wgt)|fnlwgt|(样本|抽样)?[权權][重数數]"
)
_MOST_LEVELS = 12  # of a numeric column that a frequency table is broken down by


def find_count(columns: Sequence[Typed]) -> str | None:
    """In a frequency table, each combination of the other columns' values has one row."""
    named = [column for column in columns if _could_count(column)]
    others = [column for column in columns if column not in named]
    if len(named) != 1 or len(others) < 2:
        return None
    # Freq is the name that R gives to its counts, so it needs less support from the other columns.
    most = math.inf if named[0].name == "Freq" else _MOST_LEVELS
    if not all(_is_factor(column, most) for column in others):
        return None
    rows, possible = len(named[0].values), math.prod(column.n_distinct for column in others)
    # Where there are far more combinations than rows, no two rows are alike in any table.
    if 2 * rows < possible and rows**2 < 6 * possible:
        return None
    repeats = pd.DataFrame({column.name: column.values for column in others}).duplicated()
    return None if repeats.any() else named[0].name


def offers(features: Sequence[Typed]) -> list[Notice]:
    """A column called weight is usually kilograms, so it is never taken for weights unasked."""
    notices = []
    for column in features:
        if _could_count(column) and all(_is_factor(c) for c in features if c is not column):
            role = "count"
        elif _is_amount(column, _WEIGHT_NAME):
            role = "weight"
        else:
            continue
        button = undo_by(f"as_{role}", f"with_{role}", column.name)
        notices.append(Notice(f"table.notice.perhaps_{role}", button, column=column.name))
    return notices if len(features) > 1 else []


def _is_amount(column: Typed, names: re.Pattern[str]) -> bool:
    if column.kind != "numeric" or not names.fullmatch(bare_name(column.name)):
        return False
    return not has_unit(column) and bool((column.values >= 0).all())


def _could_count(column: Typed) -> bool:
    return _is_amount(column, _COUNT_NAME) and are_whole(column.values) and column.values.max() > 1


def _is_factor(column: Typed, most: float = _MOST_LEVELS) -> bool:
    if column.kind == "categorical":
        return column.n_distinct < len(column.values)
    return column.n_distinct <= min(most, len(column.values) / 2)
