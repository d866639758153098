"""Encodes rows as the arrays of numbers that trees are grown from and applied to."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from dtviz.dataset import cells, frames
from dtviz.dataset.notices import Finding, Notice, a_few, notices_of
from dtviz.dataset.numbers import percent_rule
from dtviz.dataset.reading import UNSEEN, read_column
from dtviz.dataset.schema import Column, Schema, Task
from dtviz.dataset.weights import Weighting, read_weights, weighted_sum
from dtviz.errors import DataError
from dtviz.kernels import Floats, Ints, Longs
from dtviz.limits import check_classes, check_shape

_BLOCK = 2048  # rows copied at a time, so that turning rows into columns stays in the cache


@dataclass(frozen=True, eq=False)
class Dataset:
    schema: Schema
    x: Floats  # (features, rows): a number, a category's code or seconds since 1970; NaN if missing
    y: Floats  # (rows,): a class's code, or the target
    positions: Longs  # (rows,): where each row stands in `frame`
    frame: pd.DataFrame
    notices: Sequence[Notice] = ()  # from reading held-out rows
    frame_numbers: Longs | None = None  # of the frame's rows in their file, if some were dropped
    counts: Floats | None = None  # (rows,): how many cases each stands for, unless always one
    weights: Floats | None = None  # (rows,): how much each of its cases matters, unless all alike
    roles: Mapping[Weighting, str] = field(default_factory=dict)  # the columns that hold those two

    @property
    def numbers(self) -> Longs:
        """Each row's number in its file, from 1."""
        return (
            self.positions + 1 if self.frame_numbers is None else self.frame_numbers[self.positions]
        )

    @property
    def n_rows(self) -> int:
        return len(self.y)

    @property
    def n_cases(self) -> int:
        return self.n_rows if self.counts is None else int(self.counts.sum())

    @property
    def row_counts(self) -> Floats:
        return np.ones(self.n_rows) if self.counts is None else self.counts

    @property
    def row_weights(self) -> Floats:
        """Of all of each row's cases together."""
        return self.row_counts if self.weights is None else self.row_counts * self.weights

    def weights_with(self, costs: Floats | None) -> Floats:
        """``row_weights``, each times the cost of missing the row's class."""
        if costs is None:
            return self.row_weights
        with_unseen: Floats = np.append(costs, costs.min())  # whose code is -1
        return np.asarray(self.row_weights * with_unseen[self.y.astype(int)])

    @property
    def class_totals(self) -> Floats:
        totals = np.bincount(self.y.astype(int) + 1, self.row_weights, len(self.schema.classes) + 1)
        return totals[1:].astype(float)

    @property
    def n_categories(self) -> Ints:
        """For each feature; 0 for one that is cut like a number."""
        return np.array([len(column.categories) for column in self.schema.features], np.int32)

    def take(self, rows: Longs) -> Dataset:
        counts, weights = (None if v is None else v[rows] for v in (self.counts, self.weights))
        x, y, positions = self.x.take(rows, axis=1), self.y[rows], self.positions[rows]
        return replace(self, x=x, y=y, positions=positions, counts=counts, weights=weights)

    def with_counts(self, counts: Floats) -> Dataset:
        """These counts take the place of its own. A row whose count is 0 is left out."""
        counted = replace(self, counts=counts if counts.max() > 1 else None)
        return counted if counts.all() else counted.take(np.flatnonzero(counts > 0))

    def with_mean_weight_of_one(self) -> Dataset:
        if self.weights is None or (self.weights == self.weights[0]).all():
            return replace(self, weights=None)
        weights = self.weights / self.weights.max()
        return replace(
            self, weights=weights * (self.n_cases / weighted_sum(self.row_counts, weights))
        )

    def only(self, features: Sequence[int]) -> Dataset:
        columns = tuple(self.schema.features[feature] for feature in features)
        return replace(
            self, schema=replace(self.schema, features=columns), x=self.x[list(features)]
        )


@dataclass(frozen=True, eq=False)
class Rows:
    """Rows to predict or to test on. Their cells may still be text."""

    frame: pd.DataFrame
    # For each column, the parts of its format that the file declares or the user has chosen.
    sure: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    notices: Sequence[Notice] = ()  # from finding the rows in their file

    def names_for(self, schema: Schema, needed: Collection[str]) -> dict[str, str]:
        """The frame's name for each of the schema's columns that it has."""
        given = self.frame.columns.tolist()
        found = cells.match_places(schema.names, schema.target.name, given)
        found = found or cells.match_names([*schema.names, schema.target.name], given)
        if absent := [name for name in needed if name not in found]:
            raise DataError("fit.absent_columns", names=a_few(absent, 12), present=a_few(given, 12))
        return found

    def read(
        self, name: str, column: Column, unseen: float = np.nan
    ) -> tuple[Floats, list[Finding]]:
        sure = dict(self.sure.get(name, {}))
        if sure.pop("stored_as_shares", False) and column.format.percent == "stored":
            sure["percent"] = "shares"
        series, codes = self.frame[name], sure.pop("codes", None)
        if codes and not _knows_any(column, codes):  # it has the numbers, or other labels for them
            series = series.astype(object).replace(codes)
        is_sure = ("day_first" if column.kind == "date" else "decimal") in sure
        column = column.with_format(column.format._replace(**sure))
        return read_column(series, column, "sure" if is_sure else "trained", unseen)


def _knows_any(column: Column, labels: Collection[str]) -> bool:
    categories = cells.Categories(column.categories, column.format)
    return any(categories.find(label) is not None for label in labels)


def encode(
    frame: pd.DataFrame,
    target: str,
    task: Task,
    features: Sequence[str],
    known: Mapping[str, Column] | None = None,
) -> Dataset:
    """Encodes the rows that have a target. ``known`` describes the columns of a table."""
    if not features:
        raise DataError("fit.no_features")
    check_shape(len(frame), len(features))
    known = known or {}
    columns = [known[name] for name in features] if known else frames.describe_all(frame, features)
    outcome = _describe_target(frame[target], task, known.get(target))
    # The training cells are in the column's units already.
    bare = [column.with_format(cells.Format()) for column in (*columns, outcome)]
    x, _ = _encode_features(Rows(frame), bare[:-1], dict(zip(features, features, strict=True)))
    y, findings = read_column(frame[target], bare[-1])
    if examples := [f.examples[0] for f in findings if f.code == "unreadable_numeric"]:
        raise DataError("fit.not_numeric", name=target, example=examples[0])
    if not known:
        columns = list(map(_with_percent_rule, columns, x, strict=True))
    x = x if x.flags.writeable else x.copy()
    dataset = Dataset(Schema(tuple(columns), outcome), x, y, np.arange(len(y)), frame)
    dataset = _with_target(dataset)
    return _checked_target(dataset) if task == "regression" else dataset


def encode_rows(
    rows: Rows, schema: Schema, asked: Collection[int], used: Collection[int]
) -> tuple[Floats, list[Notice]]:
    """(features, rows), perhaps as a read-only view of the frame's own cells.

    The ``asked`` features must be there. Only the ``used`` ones, surrogates too, are read.
    """
    names = rows.names_for(schema, [schema.names[feature] for feature in asked])
    wanted = {schema.features[feature].name for feature in used}
    x, findings = _encode_features(rows, schema.features, names, wanted)
    return x, [*rows.notices, *notices_of(findings)]


def encode_like(rows: Rows, training: Dataset) -> Dataset:
    """Encodes held-out rows. Those without a target are left out, and a class that the training
    rows did not have gets a code that no tree predicts."""
    schema = training.schema
    names = rows.names_for(schema, [*schema.names, schema.target.name])
    x, findings = _encode_features(rows, schema.features, names)
    y, findings[schema.target.name] = rows.read(names[schema.target.name], schema.target, UNSEEN)
    notices = [*rows.notices, *notices_of(findings)]
    if count := int(np.isnan(y).sum()):
        notices.append(Notice("table.notice.not_scored", count=count, column=schema.target.name))
    frame = rows.frame.rename(columns={given: name for name, given in names.items()})
    x = x if x.flags.writeable else x.copy()
    positions = np.arange(len(y))
    dataset = _with_target(Dataset(schema, x, y, positions, frame, notices))
    found = cells.match_names(list(training.roles.values()), frame.columns.tolist())
    return weighted(dataset, {role: found[n] for role, n in training.roles.items() if n in found})


def weighted(dataset: Dataset, roles: Mapping[Weighting, str]) -> Dataset:
    """With the counts and weights in these columns of its frame. Rows of no weight are left out."""
    if not roles:
        return dataset
    values = {
        role: read_weights(dataset.frame[name].iloc[dataset.positions], role, dataset.numbers)
        for role, name in roles.items()
    }
    counts = values.get("count", dataset.row_counts) * (values.get("weight", 1.0) > 0)
    if not counts.any():
        raise DataError("weights.weight.all_zero", name=roles["weight"])
    dataset = replace(dataset, weights=values.get("weight"), roles=roles)
    return dataset.with_counts(counts).with_mean_weight_of_one()


def _encode_features(
    rows: Rows,
    columns: Sequence[Column],
    names: Mapping[str, str],
    wanted: Collection[str] | None = None,
) -> tuple[Floats, dict[str, list[Finding]]]:
    frame = rows.frame
    dtypes = frames.dtypes_of(frame)
    x = np.empty((len(columns), len(frame)))
    if all(_is_ready(column, dtypes.get(names.get(column.name, ""))) for column in columns):
        places = {name: place for place, name in enumerate(dtypes)}
        matrix: Floats = frame.take([places[names[c.name]] for c in columns], axis=1).to_numpy().T
        if matrix.flags.c_contiguous:
            return matrix, {}
        for start in range(0, len(frame), _BLOCK):
            x[:, start : start + _BLOCK] = matrix[:, start : start + _BLOCK]
        return x, {}
    findings = {}
    for feature, column in enumerate(columns):
        if column.name in names and (wanted is None or column.name in wanted):
            x[feature], findings[column.name] = rows.read(names[column.name], column)
        else:
            x[feature] = np.nan
    return x, findings


def _is_ready(column: Column, dtype: Any) -> bool:
    form = column.format
    converts = form.single or form.largest_share or form.no_decimals or form.missing_ranges
    return column.kind == "numeric" and not converts and dtype is not None and dtype == np.float64


def decode_date(seconds: float) -> pd.Timestamp:
    return pd.Timestamp(round(seconds * 1e6), unit="us")


def _with_percent_rule(column: Column, values: Floats) -> Column:
    if column.kind != "numeric":
        return column
    return column.with_format(column.format._replace(percent=percent_rule(values)))


def _describe_target(series: pd.Series[Any], task: Task, known: Column | None) -> Column:
    column = known or Column(str(series.name), "numeric")
    if task == "regression":
        return replace(column, kind="numeric", categories=())
    classes = tuple(frames.factorise(series)[1])
    check_classes(column.name, len(classes))
    return replace(column, kind="categorical", categories=classes)


def _with_target(dataset: Dataset) -> Dataset:
    has_target = ~np.isnan(dataset.y)
    if not has_target.any():
        raise DataError("fit.no_rows", target=dataset.schema.target.name)
    return dataset if has_target.all() else dataset.take(np.flatnonzero(has_target))


def _checked_target(dataset: Dataset) -> Dataset:
    largest = float(np.abs(dataset.y).max())
    if math.isinf(largest):
        row = int(dataset.positions[np.isinf(dataset.y).argmax()]) + 1
        raise DataError("fit.infinite_target", target=dataset.schema.target.name, row=row)
    if largest and not 1e-100 < largest < 1e100:  # its squares would overflow or vanish
        raise DataError(
            "fit.extreme_target", target=dataset.schema.target.name, size=f"{largest:g}"
        )
    return dataset
