"""Categories, columns and numbers in the forms that JSON can hold, and back with their types."""

import datetime as dt
import math
from collections.abc import Callable
from decimal import Decimal
from typing import Any
from uuid import UUID

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtviz.dataset.cells import Format
from dtviz.dataset.schema import Column
from dtviz.errors import DataError
lazy from dtviz.export.saved.forms import ColumnForm, FormatForm

# What JSON lacks is written {tag: form}. A subclass stands before its parent.
_TAGGED: dict[str, tuple[type, Callable[[Any], Any], Callable[[Any], Any]]] = {
    "float": (float, str, float),
    "decimal": (Decimal, str, Decimal),
    "bytes": (bytes, bytes.hex, bytes.fromhex),
    "uuid": (UUID, str, lambda form: UUID(str(form))),
    "timestamp": (pd.Timestamp, pd.Timestamp.isoformat, pd.Timestamp),
    "datetime": (dt.datetime, dt.datetime.isoformat, dt.datetime.fromisoformat),
    "date": (dt.date, dt.date.isoformat, dt.date.fromisoformat),
    "time": (dt.time, dt.time.isoformat, dt.time.fromisoformat),
    "duration": (pd.Timedelta, str, pd.Timedelta),
    "timedelta": (
        dt.timedelta,
        lambda span: [span.days, span.seconds, span.microseconds],
        lambda form: dt.timedelta(*form),
    ),
    "period": (
        pd.Period,
        lambda period: [period.ordinal, period.freqstr],
        lambda form: pd.Period(ordinal=form[0], freq=form[1]),
    ),
    "interval": (
        pd.Interval,
        lambda interval: [pack(interval.left), pack(interval.right), interval.closed],
        lambda form: pd.Interval(*map(unpack, form)),
    ),
    "tuple": (tuple, lambda items: list(map(pack, items)), lambda form: tuple(map(unpack, form))),
}


def plain(value: Any) -> Any:
    """Python's own form of a NumPy scalar."""
    if isinstance(value, np.datetime64):
        return pd.Timestamp(value)
    if isinstance(value, np.timedelta64):
        return pd.Timedelta(value)
    return value.item() if isinstance(value, np.generic) else value


def pack(value: Any) -> Any:
    value = plain(value)
    if isinstance(value, str | int | None) or (isinstance(value, float) and math.isfinite(value)):
        return value
    for tag, (kind, write, _) in _TAGGED.items():
        if isinstance(value, kind):
            return {tag: write(value)}
    raise DataError("export.unsaved_type", type=type(value).__name__)


def unpack(form: Any) -> Any:
    if isinstance(form, list):
        raise ValueError("a list is not a value")
    if not isinstance(form, dict):
        return form
    ((tag, content),) = form.items()
    return _TAGGED[tag][2](content)


def pack_numbers(numbers: NDArray[Any]) -> list[Any]:
    """NaN becomes null, and the infinities "inf" and "-inf". ``np.array`` reads them back."""
    if (finite := np.isfinite(numbers)).all():
        return list(numbers.tolist())
    forms = np.full(len(numbers), None)
    forms[finite] = numbers[finite]
    forms[numbers == math.inf], forms[numbers == -math.inf] = "inf", "-inf"
    return list(forms.tolist())


def pack_format(form: Format) -> dict[str, Any]:
    """Only what differs from the plain format."""
    changed = {name: v for name, v in form._asdict().items() if v != getattr(Format(), name)}
    return changed | ({"spellings": dict(form.spellings)} if form.spellings else {})


def unpack_format(form: FormatForm) -> Format:
    given = form.model_dump(exclude_unset=True) | {"spellings": list(form.spellings.items())}
    given["missing_ranges"] = list(map(tuple, form.missing_ranges))
    frozen: Any = {name: tuple(v) if isinstance(v, list) else v for name, v in given.items()}
    return Format(**frozen)


def pack_column(column: Column) -> dict[str, Any]:
    form: dict[str, Any] = {
        "categories": list(map(pack, column.categories)),
        "format": pack_format(column.format),
    }
    form |= {"ordered": column.ordered}
    return {"name": column.name, "kind": column.kind} | {name: v for name, v in form.items() if v}


def unpack_column(form: ColumnForm) -> Column:
    categories = unpack_categories(form.categories)
    if categories and form.kind != "categorical":
        raise ValueError("categories out of place")
    return Column(form.name, form.kind, categories, unpack_format(form.format), form.ordered)


def unpack_categories(forms: list[Any]) -> tuple[Any, ...]:
    categories = tuple(map(unpack, forms))
    if pd.isna(pd.Series(categories, dtype=object)).any() or len(set(categories)) < len(categories):
        raise ValueError("a category is missing or repeated")
    return categories
