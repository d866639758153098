"""Encodes typed columns as the arrays of numbers that trees are grown from and applied to."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from dtviz.errors import DataError
from dtviz.kernels import Floats, Ints, Longs
from dtviz.table.schema import Column, Schema, Task, label
from dtviz.table.sizes import check_classes, check_shape

_EPOCH = pd.Timestamp(0, unit="s")
_BLOCK = 2048  # rows copied at a time, so that turning rows into columns stays in the cache


@dataclass(frozen=True, eq=False)
class Dataset:
    schema: Schema
    x: Floats  # (features, rows): a number, a category's code or seconds since 1970; NaN if missing
    y: Floats  # (rows,): a class's code, or the target divided by `unit`
    positions: Longs  # (rows,): where each row stands in `frame`
    frame: pd.DataFrame
    unit: float = 1.0  # a power of two that keeps the squares of an extreme target finite

    @property
    def n_rows(self) -> int:
        return len(self.y)

    @property
    def n_categories(self) -> Ints:
        """For each feature; 0 for one that is cut like a number."""
        return np.array([len(column.categories) for column in self.schema.features], np.int32)

    def take(self, rows: Longs) -> "Dataset":
        x = self.x.take(rows, axis=1)
        return replace(self, x=x, y=self.y[rows], positions=self.positions[rows])

    def only(self, features: Sequence[int]) -> "Dataset":
        columns = tuple(self.schema.features[feature] for feature in features)
        return replace(self, schema=Schema(columns, self.schema.target), x=self.x[list(features)])


def encode(
    frame: pd.DataFrame,
    target: str,
    task: Task,
    features: Sequence[str],
    known: dict[str, Column] | None = None,
) -> Dataset:
    """Encodes the rows that have a target. ``known`` describes columns that were read from text."""
    frame = with_text_names(frame)
    if not features:
        raise DataError("fit.no_features")
    check_shape(len(frame), len(features))
    known = known or {}
    dtypes = dict(zip(frame.columns, frame.dtypes, strict=True))
    columns = tuple(known.get(name) or _describe(frame, name, dtypes[name]) for name in features)
    outcome = _describe_target(frame[target], task, known.get(target))

    y = encode_column(frame[target], outcome)
    dataset = Dataset(
        Schema(columns, outcome), encode_rows(frame, columns), y, np.arange(len(y)), frame
    )
    if np.isnan(y).any():
        dataset = dataset.take(np.flatnonzero(~np.isnan(y)))
    if dataset.n_rows == 0:
        raise DataError("fit.no_rows", target=target)
    return _rescale(dataset) if task == "regression" else dataset


def encode_like(frame: pd.DataFrame, training: Dataset) -> Dataset:
    """Encodes held-out rows as the training rows were. A class never seen gets the code -1."""
    frame, schema = with_text_names(frame), training.schema
    if schema.target.name not in frame.columns:
        raise DataError("fit.absent_columns", names=[schema.target.name])
    target = frame[schema.target.name]
    y = np.nan_to_num(encode_column(target, schema.target) / training.unit, nan=-1.0)
    x = encode_rows(frame, schema.features)
    held_out = Dataset(schema, x, y, np.arange(len(y)), frame, training.unit)
    if target.isna().all():
        raise DataError("fit.no_rows", target=schema.target.name)
    return held_out.take(np.flatnonzero(target.notna()))


def encode_rows(frame: pd.DataFrame, columns: Sequence[Column], *, borrow: bool = False) -> Floats:
    """(features, rows), with the columns matched by name. An unseen category is missing.

    With ``borrow`` the result may be a read-only view of the frame's own cells.
    """
    if absent := [column.name for column in columns if column.name not in frame.columns]:
        raise DataError("fit.absent_columns", names=absent)
    x = np.empty((len(columns), len(frame)))
    dtypes = dict(zip(frame.columns, frame.dtypes, strict=True))
    if all(c.kind == "numeric" and dtypes[c.name] == np.float64 for c in columns):
        names = [column.name for column in columns]
        matrix: Floats = (frame if names == list(dtypes) else frame[names]).to_numpy().T
        if matrix.flags.c_contiguous:
            return matrix if borrow else matrix.copy()
        for start in range(0, len(frame), _BLOCK):
            x[:, start : start + _BLOCK] = matrix[:, start : start + _BLOCK]
        return x
    for feature, column in enumerate(columns):
        x[feature] = encode_column(frame[column.name], column)
    return x


def encode_column(cells: "pd.Series[Any]", column: Column) -> Floats:
    if column.kind == "categorical":
        return _codes(cells, column)
    if column.kind == "numeric" and isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "iuf":
        return np.array(cells, float)
    try:
        if column.kind == "date":
            if types.is_numeric_dtype(cells) and cells.notna().any():
                raise TypeError
            cells = _dates(cells, column.day_first).dt.tz_localize(None) - _EPOCH
        if types.is_timedelta64_dtype(cells):
            cells = cells.dt.total_seconds()
        if types.is_datetime64_any_dtype(cells) or types.is_complex_dtype(cells):
            raise TypeError
        return pd.to_numeric(cells).to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise DataError(f"fit.not_{column.kind}", name=column.name, cause=str(error)) from None


def _dates(cells: "pd.Series[Any]", day_first: bool) -> "pd.Series[Any]":
    try:  # 2024-03-04 is in March, whatever order the column's other dates were written in
        return pd.to_datetime(cells, format="ISO8601", utc=True)
    except ValueError:
        return pd.to_datetime(cells, dayfirst=day_first, utc=True)


def decode_date(seconds: float) -> pd.Timestamp:
    return pd.Timestamp(round(seconds * 1e6), unit="us")


def with_text_names(frame: pd.DataFrame) -> pd.DataFrame:
    if not isinstance(frame, pd.DataFrame):
        raise DataError("fit.not_a_frame", type=type(frame).__name__)
    names = pd.Index([str(name) for name in frame.columns], dtype=object)
    if names.has_duplicates:
        raise DataError("fit.repeated_columns", names=list(names[names.duplicated()].unique()))
    return frame.set_axis(names, axis="columns")


def _codes(cells: "pd.Series[Any]", column: Column) -> Floats:
    """Matches by value, else by spelling: the number 1 finds the category "1"."""
    codes, values = _factorise(cells)
    exact = {category: code for code, category in enumerate(column.categories)}
    found = [exact.get(value, math.nan) for value in values]
    if any(math.isnan(code) for code in found):
        spelt = {_spelling(category): code for category, code in reversed(exact.items())}
        found = [exact.get(value, spelt.get(_spelling(value), math.nan)) for value in values]
    return np.asarray(np.array([*found, math.nan]).take(codes))


def _spelling(value: Any) -> str:
    text = label(value).strip()
    return text.casefold() if len(text) > 1 else text


def _factorise(cells: "pd.Series[Any]") -> tuple[Any, list[Any]]:
    """Codes (-1 if missing) and values: in the declared order, else as they first appear."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return cells.cat.codes.to_numpy(), cells.cat.categories.tolist()
    try:
        codes, values = pd.factorize(cells)
    except TypeError:
        raise DataError("fit.not_plain_values", name=str(cells.name)) from None
    return codes, values.tolist()


def _describe(frame: pd.DataFrame, name: str, dtype: Any) -> Column:
    if types.is_object_dtype(dtype):
        held = types.infer_dtype(frame[name], skipna=True)
        if held in ("integer", "floating", "mixed-integer-float", "decimal"):
            return Column(name, "numeric")
        if held in ("date", "datetime"):
            return Column(name, "date")
    if types.is_datetime64_any_dtype(dtype):
        return Column(name, "date")
    is_number = types.is_numeric_dtype(dtype) and not types.is_bool_dtype(dtype)
    if is_number or types.is_timedelta64_dtype(dtype):
        return Column(name, "numeric")
    return Column(name, "categorical", tuple(_factorise(frame[name])[1]))


def _describe_target(cells: "pd.Series[Any]", task: Task, known: Column | None) -> Column:
    column = known or Column(str(cells.name), "numeric")
    if task == "regression":
        return replace(column, kind="numeric", categories=())
    classes = tuple(_factorise(cells)[1])
    check_classes(column.name, len(classes))
    return replace(column, kind="categorical", categories=classes)


def _rescale(dataset: Dataset) -> Dataset:
    largest = float(np.abs(dataset.y).max())
    if math.isinf(largest):
        row = int(dataset.positions[np.isinf(dataset.y).argmax()]) + 1
        raise DataError("fit.infinite_target", target=dataset.schema.target.name, row=row)
    if largest == 0 or 1e-100 < largest < 1e100:
        return dataset
    unit = 2.0 ** (math.frexp(largest)[1] - 1)
    return replace(dataset, y=dataset.y / unit, unit=unit)
