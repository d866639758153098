"""Checks the option ``overrides``, and turns it into the choices that the grower obeys."""

import math
from collections import Counter
from collections.abc import Hashable, Mapping
from itertools import pairwise
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from dtviz.dataset.cells import Categories, label
from dtviz.dataset.schema import Column, Schema
from dtviz.errors import DataError, require
from dtviz.tree.arrays import Path
from dtviz.tree.splits import Split

Cuts = tuple[float, ...]
Groups = tuple[tuple[str, ...], ...]
# None stops. A feature alone takes its best split. With it may come one cut, several cuts or
# groups of categories, and after those the branch for gaps.
Override = str | tuple[str, float | Cuts | Groups] | tuple[str, Cuts | Groups, int] | None

_LISTS = (list, tuple, set, frozenset, np.ndarray)


def checked_overrides(given: Any, schema: Schema) -> dict[Path, Override]:
    """In a form that can be hashed and saved: dates as seconds, and categories as their text."""
    require("overrides", given, given is None or isinstance(given, Mapping), "overrides")
    return {_path(path): _checked(choice, schema) for path, choice in (given or {}).items()}


def hand_choice(choice: Override, schema: Schema, strict: bool) -> int | Split | None:
    if not isinstance(choice, tuple):
        return None if choice is None else schema.names.index(choice)
    feature, gap_branch = schema.names.index(choice[0]), choice[2] if len(choice) > 2 else None
    parts: Any = choice[1] if isinstance(choice[1], tuple) else (choice[1],)
    if not parts:
        return Split(feature, strict=strict, gap_branch=1)
    if (column := schema.features[feature]).kind != "categorical":
        return Split(feature, parts, strict, gap_branch=gap_branch)
    groups = tuple(tuple(sorted(code_of(name, column) for name in group)) for group in parts)
    return Split(feature, groups=groups, gap_branch=gap_branch)


def code_of(value: Any, column: Column) -> int:
    """The category, or class, that an option names."""
    categories = Categories(column.categories, column.format)
    if (code := categories.find(value) if isinstance(value, Hashable) else None) is None:
        known = [label(category) for category in column.categories[:12]]
        raise DataError(
            "option.no_such_category", name=column.name, value=label(value), known=known
        )
    return code


def is_whole(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _path(path: Any) -> Path:
    is_path = isinstance(path, tuple) and all(is_whole(step) and step >= 0 for step in path)
    require("overrides", path, is_path, "overrides")
    return tuple(map(int, path))


def _checked(choice: Any, schema: Schema) -> Override:
    if choice is None:
        return None
    has_parts = isinstance(choice, tuple | list) and len(choice) in (2, 3)
    name, parts, gap_branch = (*choice, None)[:3] if has_parts else (choice, None, None)
    if (name := str(name)) not in schema.names:
        raise DataError("option.override_feature", feature=name)
    if parts is None:
        return name
    column = schema.features[schema.names.index(name)]
    listed = list(parts) if isinstance(parts, _LISTS) else [parts]
    if not listed:
        return name, ()
    if column.kind == "categorical" and not isinstance(parts, _LISTS):
        raise DataError("option.override_threshold", feature=name)
    checked = _groups(listed, column) if column.kind == "categorical" else _cuts(listed, column)
    if gap_branch is None:
        return name, checked[0] if isinstance(checked[0], float) and not checked[1:] else checked
    last = len(checked) - (column.kind == "categorical")
    if not (is_whole(gap_branch) and 0 <= gap_branch <= last):
        raise DataError("option.override_gaps", feature=name, last=last)
    return name, checked, int(gap_branch)


def _cuts(given: list[Any], column: Column) -> Cuts:
    cuts = []
    for cut in given:
        if column.kind == "date" and not is_number(cut) and not isinstance(cut, _LISTS):
            stamp = pd.to_datetime(cut, errors="coerce")
            cut = math.nan if pd.isna(stamp) else stamp.timestamp()
        if not is_number(cut) or math.isnan(cut) or (given[1:] and math.isinf(cut)):
            raise DataError("option.override_threshold", feature=column.name)
        cuts.append(float(cut))
    for place, (low, high) in enumerate(pairwise(cuts)):
        if low >= high:
            low_text, high_text = label(given[place]), label(given[place + 1])
            raise DataError("option.cuts_order", feature=column.name, cut=high_text, after=low_text)
    return tuple(cuts)


def _groups(given: list[Any], column: Column) -> Groups:
    if not all(isinstance(group, _LISTS) and len(group) for group in given):
        raise DataError("option.override_groups", feature=column.name)
    codes = [sorted({code_of(value, column) for value in group}) for group in given]
    for code, count in Counter(code for group in codes for code in group).items():
        if count > 1:
            category = label(column.categories[code])
            raise DataError("option.in_two_groups", feature=column.name, category=category)
    return tuple(tuple(label(column.categories[code]) for code in group) for group in codes)
