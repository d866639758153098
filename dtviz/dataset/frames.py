"""Takes any library's DataFrame, and says what each of its columns holds."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from pandas.api import types
lazy import narwhals

from dtviz.dataset import cells
from dtviz.dataset.cells import Format
from dtviz.dataset.dates import with_century
from dtviz.dataset.notices import Finding, notices_of
from dtviz.dataset.numbers import merged_by_floats
from dtviz.dataset.schema import Column
from dtviz.errors import DataError, warn_of

Frame = Any  # a DataFrame of pandas or Polars, or an Arrow table

_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")
_DURATIONS = ("timedelta", "timedelta64", "time")
_DATES = ("date", "datetime", "datetime64")


def as_cells(rows: Any) -> NDArray[Any] | None:
    """The cells of an array, a sparse matrix or a list of rows; None for anything else."""
    if isinstance(rows, list | tuple):
        cells = np.array(rows, object)
        with suppress(ValueError):  # NumPy would turn the numbers among text into text
            cells = typed if (typed := np.asarray(rows)).dtype.kind in "iufb" else cells
    elif isinstance(rows, np.ndarray) or hasattr(rows, "toarray"):
        cells = np.asarray(rows) if isinstance(rows, np.ndarray) else rows.toarray()
    else:
        return None
    if cells.ndim != 2:
        raise DataError("fit.not_rows", shape=str(cells.shape))
    return cells


def array_names(count: int) -> list[str]:
    return [f"x{place}" for place in range(count)]


def as_frame(frame: Frame) -> pd.DataFrame:
    """A pandas frame with text for names, from one of pandas, Polars or Arrow, or from an array."""
    if (grid := as_cells(frame)) is not None:
        return pd.DataFrame(grid, columns=array_names(grid.shape[1]), copy=False).infer_objects()
    if not isinstance(frame, pd.DataFrame):
        try:
            other = narwhals.from_native(
                pa.table(frame) if isinstance(frame, pa.RecordBatch) else frame
            )
        except TypeError:
            raise DataError("fit.not_a_frame", type=type(frame).__name__) from None
        rows = other.lazy().collect()
        long = [
            name for name, kind in rows.schema.items() if kind == narwhals.Int128
        ]  # not in Arrow
        frame = from_arrow(
            rows.with_columns(narwhals.col(n).cast(narwhals.String) for n in long).to_arrow()
        )
    names = pd.Index([str(name) for name in frame.columns], dtype=object)
    if names.has_duplicates:
        raise DataError("fit.repeated_columns", names=list(names[names.duplicated()].unique()))
    renamed: pd.DataFrame = frame.set_axis(names, axis="columns")
    return renamed


def from_arrow(table: Any) -> pd.DataFrame:
    """Long whole numbers stay exact beside gaps."""
    exact = {"int64": pd.Int64Dtype(), "uint64": pd.UInt64Dtype()}
    frame: pd.DataFrame = table.to_pandas(
        ignore_metadata=True, date_as_object=False, types_mapper=lambda kind: exact.get(str(kind))
    )
    return frame


def holds(series: pd.Series[Any]) -> str:
    """ "numbers", "durations", "dates" or, for all else, "categories"."""
    if isinstance(series.dtype, pd.CategoricalDtype | pd.StringDtype):
        return "categories"
    is_arrow = isinstance(series.dtype, pd.ArrowDtype)
    held = types.infer_dtype(series.dropna()[:1].tolist() if is_arrow else series, skipna=True)
    if held in _NUMBERS:
        return "numbers"
    return "durations" if held in _DURATIONS else "dates" if held in _DATES else "categories"


def stored_values(series: pd.Series[Any], held: str) -> NDArray[Any]:
    """Numbers, durations as seconds, or dates in UTC, with NaN or NaT for a gap."""
    if held == "dates":
        return pd.to_datetime(series, utc=True).dt.tz_localize(None).to_numpy()
    if held == "durations":
        if series.dtype.kind == "m":
            return np.asarray(series.dt.total_seconds().to_numpy(np.float64, na_value=np.nan))
        return np.array([cells.read_number(cell, Format()) for cell in series.tolist()])
    if isinstance(series.dtype, np.dtype) and series.dtype.kind in "iuf":
        return series.to_numpy()
    exact = getattr(series.dtype, "numpy_dtype", np.dtype(object))
    if exact.kind == "f" or (exact.kind in "iu" and not series.hasnans):
        return series.to_numpy(exact, na_value=np.nan) if series.hasnans else series.to_numpy(exact)
    return series.astype(object).where(series.notna(), np.nan).to_numpy(np.float64)


def stored_format(values: NDArray[Any], held: str) -> Format:
    if held == "dates":
        return with_century(Format(first_year=0), values)
    return Format(clock=held == "durations", single=values.dtype == np.float32)


def factorise(series: pd.Series[Any]) -> tuple[Any, list[Any]]:
    """Codes (-1 if missing) and values: in the declared order, else as they first appear."""
    if isinstance(series.dtype, pd.CategoricalDtype):
        return series.cat.codes.to_numpy(), series.cat.categories.tolist()
    try:
        codes, values = pd.factorize(series)
    except TypeError, NotImplementedError:
        raise DataError("fit.not_plain_values", name=str(series.name)) from None
    return codes, values.tolist()


def is_ordered(series: pd.Series[Any]) -> bool:
    return isinstance(series.dtype, pd.CategoricalDtype) and bool(series.dtype.ordered)


def categorical(codes: Any, categories: Sequence[Any]) -> pd.Categorical[Any]:
    index = (
        pd.Index(list(categories), tupleize_cols=False) if categories else pd.Index([], dtype="str")
    )
    return pd.Categorical.from_codes(codes, index)


def dtypes_of(frame: pd.DataFrame) -> dict[Any, Any]:
    return dict(zip(frame.columns.tolist(), frame.dtypes.tolist(), strict=True))


def describe_all(frame: pd.DataFrame, names: Sequence[str]) -> list[Column]:
    """Plain numbers are not taken out of the frame, which on a small table costs most of a fit."""
    dtypes = dtypes_of(frame)
    return [Column(n, "numeric") if dtypes[n] == np.float64 else describe(frame[n]) for n in names]


def describe(series: pd.Series[Any]) -> Column:
    """A frame's column as it is: nothing is guessed from text."""
    name, held = str(series.name), holds(series)
    if held == "categories":
        return Column(name, "categorical", tuple(factorise(series)[1]), ordered=is_ordered(series))
    values = stored_values(series, held)
    if series.dtype.kind != "f" and held == "numbers" and (merged := too_long(series, values)):
        warn_of(notices_of({name: [Finding("rounded", merged)]}))
    return Column(name, "date" if held == "dates" else "numeric", (), stored_format(values, held))


def too_long(series: pd.Series[Any], values: NDArray[Any]) -> list[str]:
    return merged_by_floats(values, lambda rows: map(str, series.iloc[rows].tolist()))
