"""Counts and weights: checks a column of them, and averages with them.

A count says that a row stands for that many cases. A weight says how much each case matters.
"""

import math
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtviz.dataset.cells import is_gap, label
from dtviz.dataset.reading import read_column
from dtviz.dataset.schema import Column
from dtviz.errors import DataError
from dtviz.kernels import Floats, Longs

Weighting = Literal["count", "weight"]

_MOST_CASES = 1e12


def read_weights(cells: pd.Series[Any], role: Weighting, numbers: Longs) -> Floats:
    """``numbers`` name the rows in a refusal."""
    name = str(cells.name)
    values = read_column(cells, Column(name, "numeric"))[0]
    faults = {"not_number": ~np.isfinite(values), "negative": values < 0}
    if role == "count":
        faults |= {"fraction": values != values.round(), "huge": values > _MOST_CASES}
    for fault, wrong in faults.items():
        if wrong.any():
            row, cell = int(numbers[wrong.argmax()]), cells.iloc[int(wrong.argmax())]
            code = "missing" if is_gap(cell) else fault
            raise DataError(f"weights.{role}.{code}", name=name, row=row, value=label(cell))
    if not values.any():
        raise DataError(f"weights.{role}.all_zero", name=name)
    return values


def weighted_sum(values: NDArray[Any], weights: Floats) -> float:
    """``values @ weights`` would start threads, which then keep the other cores busy."""
    return float(np.einsum("i,i", values, weights))


def mean_and_error(values: Floats, weights: Floats, counts: Floats) -> tuple[float, float]:
    """The weighted mean and its standard error. A row's weight includes its count."""
    shares = weights / weights.sum()
    mean = weighted_sum(values, shares)
    parts = shares * (values - mean) / np.sqrt(counts)
    unit = float(np.abs(parts).max()) or 1.0  # the squares of squared errors could overflow
    return mean, unit * math.sqrt(float(((parts / unit) ** 2).sum()))
