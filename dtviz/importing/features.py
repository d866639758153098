"""The user's columns as a pipeline's tree sees them.

No transformer's arithmetic is repeated here. Trial values are sent through the pipeline itself and
rounded to 32 bits, as the tree does, so every value takes the branch that it takes there.
"""

import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api import types

from dtviz.dataset.cells import label
from dtviz.dataset.frames import categorical
from dtviz.errors import DataError
from dtviz.importing.inputs import Input
from dtviz.kernels import Floats, Longs

OTHER = "(other)"
_LARGEST = float(np.finfo(np.float32).max)
_TRIAL_CELLS = 4096  # in one pass through the pipeline, whose fixed cost is far larger than theirs


@dataclass(frozen=True)
class Feature:
    cells: pd.Series[Any]  # as they were given
    categories: tuple[Any, ...] = ()  # none for a number
    ordered: bool = False
    encoding: str | None = None
    imputed: bool = False

    @classmethod
    def of(cls, cells: pd.Series[Any], inputs: Sequence[Input]) -> Feature:
        imputed = any(one.imputed for one in inputs)
        if encoded := next((one for one in inputs if one.encoding), None):
            met = cells.dropna().unique().tolist()
            known = [v for v in encoded.categories if v != encoded.invented or v in met]
            categories = tuple(dict.fromkeys([*known, *met]))
            is_scale = encoded.ordered and len(categories) == len(known)
            return cls(cells, categories or (OTHER,), is_scale, encoded.encoding, imputed)
        if types.is_bool_dtype(cells.dtype):
            return cls(cells, (False, True), imputed=imputed)
        if odd := next((one for one in inputs if one.placeholder is not None), None):
            name, value = str(cells.name), label(odd.placeholder)
            raise DataError("imported.placeholder", name=name, value=value)
        return cls(cells, imputed=imputed)

    @property
    def gap(self) -> Any:
        """An empty cell as this column has it. scikit-learn tells None from NaN."""
        gaps = self.cells[self.cells.isna()] if self.cells.dtype == object else ()
        return next(iter(gaps), np.nan)

    @property
    def unseen(self) -> Any:
        """A category that the column does not have."""
        if isinstance(self.categories[0], str):
            return max(map(str, self.categories), key=len) + "~"
        return max(self.categories) + 1

    def typed(self, with_others: bool) -> Any:
        """Its cells for dtviz."""
        if not self.categories:
            return numbers(self.cells)
        codes = pd.Index(self.categories, dtype=object).get_indexer(
            pd.Index(self.cells, dtype=object)
        )
        cells = categorical(codes, self.categories + (OTHER,) * with_others)
        return cells.as_ordered() if self.ordered else cells


def numbers(cells: pd.Series[Any]) -> NDArray[Any]:
    if isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "iuf":
        return cells.to_numpy()
    try:
        if cells.dtype.kind in "mM":
            raise TypeError
        dtype = np.float32 if getattr(cells.dtype, "numpy_dtype", None) == np.float32 else float
        return cells.astype(object).where(cells.notna(), np.nan).to_numpy(dtype)
    except TypeError, ValueError:
        words = cells[pd.to_numeric(cells.astype(str), errors="coerce").isna()].dropna()
        example = label(next(iter(words), cells.iloc[0]))
        raise DataError("fit.not_numeric", name=str(cells.name), example=example) from None


class Trials:
    """Sends values of the user's columns through the steps before the tree, if there are any."""

    def __init__(
        self, steps: Any, given: Any, features: Mapping[int, Feature], inputs: Sequence[Input]
    ) -> None:
        self._steps, self._given, self._features = steps, given, features
        self.sources = np.array([one.source for one in inputs])

    def of_values(self, values: Mapping[int, Sequence[Any]]) -> dict[int, Floats]:
        """For each input made from these columns, what the tree gets for each of the values."""
        inputs = np.flatnonzero(np.isin(self.sources, list(values))).tolist()
        if self._steps is None or not values:
            return {at: _single(values[at]) for at in inputs}
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of unknown categories, which are sent on purpose
            out = self._steps.transform(self._rows(values))
        out = out.toarray() if hasattr(out, "toarray") else np.asarray(out)
        return {at: _single(out[: len(values[self.sources[at]]), at]) for at in inputs}

    def of_odd_cell(self, which: str, columns: Sequence[int]) -> dict[int, float]:
        """The same for each column's "gap" or "unseen", unless the pipeline refuses that."""
        with suppress(ValueError, TypeError):
            cells = {at: [getattr(self._features[at], which)] for at in columns}
            return {at: float(out[0]) for at, out in self.of_values(cells).items()}
        alone = (self.of_odd_cell(which, [at]) for at in columns if len(columns) > 1)
        return {at: out for found in alone for at, out in found.items()}

    def cuts(self, inputs: Longs, thresholds: Floats) -> tuple[Floats, NDArray[np.bool_]]:
        """For each split, the largest number that takes the same branch as the smallest do, and
        whether that is the second branch. The number is infinite if all take one branch."""
        if not len(inputs):
            return np.empty(0), np.empty(0, bool)
        reach = np.full(len(inputs), _LARGEST)
        if self._steps is not None:  # a scaler must not overflow
            for source in np.unique(self.sources[inputs]).tolist():
                sizes = np.abs(numbers(self._features[source].cells).astype(float))
                largest = np.fmax.reduce(sizes, initial=1.0)
                reach[self.sources[inputs] == source] = min(largest * 1e9, _LARGEST)

        def go_right(values: Floats) -> NDArray[np.bool_]:
            return np.asarray(self._of_numbers(inputs, values) > thresholds[:, None])

        first, last = go_right(np.column_stack([-reach, reach])).T
        # A search over all the floats in order, which tries many of them at each step.
        low, high = _rank(-reach), _rank(reach)
        tries = np.arange(1, max(min(_TRIAL_CELLS // len(inputs), 256), 1) + 1, dtype=np.uint64)
        while (high - low > 1).any():
            stride = np.maximum((high - low) // np.uint64(len(tries) + 1), np.uint64(1))
            ranks = np.minimum(low[:, None] + stride[:, None] * tries, high[:, None])
            is_low = go_right(_of_rank(ranks)) == first[:, None]
            low = np.where(is_low, ranks, low[:, None]).max(axis=1)
            high = np.where(is_low, high[:, None], ranks).min(axis=1)
        return np.where(first == last, np.inf, _of_rank(low)), first

    def _of_numbers(self, inputs: Longs, values: Floats) -> Floats:
        """``values`` has a row of numbers for each of the inputs."""
        if self._steps is None:
            return _single(values)
        sources = self.sources[inputs]
        rows = {source: np.flatnonzero(sources == source) for source in np.unique(sources).tolist()}
        trials: dict[int, Any] = {source: values[at].ravel() for source, at in rows.items()}
        outputs, results = self.of_values(trials), np.empty_like(values)
        for place, out in outputs.items():
            at = rows[self.sources[place]]
            results[at[inputs[at] == place]] = out.reshape(len(at), -1)[inputs[at] == place]
        return results

    def _rows(self, values: Mapping[int, Sequence[Any]]) -> Any:
        """Copies of the first row with the values put in, in the types of the given rows."""
        places = np.arange(max(map(len, values.values())))
        if isinstance(self._given, np.ndarray):
            rows = self._given[0 * places]
            kind = rows.dtype.kind
            rows = rows if kind == "f" else rows.astype(float if kind in "iub" else object)
            for at, cells in values.items():
                rows[: len(cells), at] = cells
            return rows
        frame = self._given.iloc[0 * places].reset_index(drop=True)
        for at, cells in values.items():
            feature = self._features[at]
            dtype = getattr(feature.cells.dtype, "numpy_dtype", feature.cells.dtype)
            is_text = feature.categories and isinstance(feature.categories[0], str)
            if is_text or (feature.categories and dtype.kind not in "iufb"):
                dtype = object
            elif dtype != np.float32:
                dtype = None if feature.categories else float
            padded = np.array(cells, dtype)[np.minimum(places, len(cells) - 1)]
            frame.isetitem(at, pd.Series(padded, dtype=padded.dtype))
        return frame


def _single(values: Any) -> Floats:
    with np.errstate(over="ignore"):
        return np.asarray(values, np.float32).astype(float)


def _rank(values: Floats) -> NDArray[np.uint64]:
    """Each float's place among all floats."""
    bits, sign = values.view(np.uint64), np.uint64(1 << 63)
    return np.where(bits & sign, ~bits, bits | sign)


def _of_rank(ranks: NDArray[np.uint64]) -> Floats:
    sign = np.uint64(1 << 63)
    return np.where(ranks & sign, ranks ^ sign, ~ranks).view(np.float64)
