"""A column of text, and what reading it as numbers and as dates have in common."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dtviz.dataset.cells import SPACES, Format
from dtviz.dataset.notices import Finding

# Whether a column's cells may change its format. A "guess" follows most of the cells. A "trained"
# format changes only if no cell supports it and some contradict it. A "sure" one never changes.
Certainty = Literal["guess", "trained", "sure"]

_ERRORS = "#N/A #DIV/0! #VALUE! #REF! #NAME? #NUM! #NULL! #SPILL! #CALC! #NV #WERT!"
# Missing in any column.
MISSING = frozenset(["", *f"? ？ - -- --- – — —— － NaN nan NAN NaT <NA> \\N {_ERRORS}".split()])
# Missing among numbers and dates, but perhaps a category among words: NA is North America.
DOUBTFUL = frozenset(
    spelling
    for word in ("na", "n/a", "n.a.", "null", "(null)", "missing")
    for spelling in (word, word.upper(), word.title())
)
MISSING_AMONG_NUMBERS = (
    MISSING | DOUBTFUL | {"None", "none", "NONE", "nil", ".", "..", "/", "无", "無", "空", "缺失"}
)
SIGNS_OF_A_VALUE = "0-9０-９$€£¥￥"  # SQL takes no cell with one of these for a gap unless told
_GAPS = pa.array(sorted(MISSING_AMONG_NUMBERS))
_NULL = pa.scalar(None, pa.string())
_MOST_UNUSUAL, _DRAWN = 100, 1000
HEAD = 100  # cells that are tried first, where a few can settle a question about all


@dataclass(frozen=True, eq=False)
class Texts:
    cells: Any  # a pyarrow.ChunkedArray of strings, with "" for an empty cell

    @classmethod
    def of(cls, cells: Any) -> Texts:
        """From a list, an Arrow array or a pandas column of strings."""
        array = cells if isinstance(cells, pa.ChunkedArray) else pa.array(cells, pa.string())
        array = array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])
        return cls(array.cast(pa.string()).fill_null(""))

    def __len__(self) -> int:
        return len(self.cells)

    @cached_property
    def _encoded(self) -> Any:
        return self.cells.dictionary_encode().combine_chunks()

    @property
    def written(self) -> Any:
        """The distinct cells, in order of first appearance."""
        return self._encoded.dictionary

    @property
    def codes(self) -> NDArray[np.int32]:
        """Each row's position in ``written``."""
        return np.asarray(self._encoded.indices.to_numpy())

    @cached_property
    def words(self) -> Any:
        """``written``, trimmed."""
        return pc.utf8_trim(self.written, SPACES)

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.codes, minlength=len(self.written))

    @cached_property
    def filled(self) -> NDArray[np.bool_]:
        """Which of the words are not marks for a missing number or date."""
        return np.asarray(pc.invert(pc.is_in(self.words, _GAPS)))

    @cached_property
    def head(self) -> list[str]:
        """The filled cells among the first few, trimmed."""
        words = (cell.strip(SPACES) for cell in self.cells[:HEAD].to_pylist())
        return [word for word in words if word not in MISSING_AMONG_NUMBERS]

    @cached_property
    def from_zero(self) -> Any:
        """The cells that begin with a zero, as 007 and 0x1F do."""
        early = self.cells.filter(pc.less(self.cells, "1"))  # with a space before it, too
        trimmed = pc.ascii_trim_whitespace(early)
        return trimmed.filter(pc.starts_with(trimmed, "0"))

    def is_mostly(self, pattern: str, share: float) -> bool:
        """Whether a regular expression is found in at least this share of the filled cells."""
        if len(self.written) > 20 * _DRAWN:
            # If none of a thousand cells drawn at random has it, there is no need to try the rest.
            rows = np.random.default_rng(0).integers(len(self), size=_DRAWN)
            drawn = Texts.of(self.written.take(self.codes[rows]))
            if drawn.counts @ drawn.filled > _DRAWN / 10 and not drawn.is_mostly(pattern, 1e-9):
                return False
        found = np.asarray(pc.match_substring_regex(self.words, pattern)) & self.filled
        return bool(self.counts @ found >= share * max(int(self.counts @ self.filled), 1))

    def converted(self, kind: Any, pattern: str) -> Any:
        """Arrow's quick conversion of every cell, or None if one is too hard for it.

        Failing is slow, so the first cells must match ``pattern``.
        """
        if all(re.fullmatch(pattern, word) for word in self.head):
            for prepare in (_without_empty, _without_gaps):
                with suppress(pa.ArrowInvalid):
                    return prepare(self.cells).cast(kind)
        return None


def _without_empty(cells: Any) -> Any:
    lengths = pc.binary_length(cells)
    return cells if pc.min(lengths).as_py() else pc.if_else(lengths.cast(pa.bool_()), cells, _NULL)


def _without_gaps(cells: Any) -> Any:
    cells = pc.ascii_trim_whitespace(cells)
    return pc.if_else(pc.is_in(cells, _GAPS), _NULL, cells)


@dataclass(frozen=True, eq=False)
class Parsed:
    """A column read as numbers or dates."""

    values: NDArray[Any]
    format: Format
    findings: Sequence[Finding] = ()
    unreadable: Mapping[str, int] = field(default_factory=dict)  # how often each cell occurs
    proven: bool = False  # its own cells show the decimal mark or the day order
    ambiguous: str | None = None  # a cell that reads two ways, if nothing shows which

    @property
    def share(self) -> float:
        """The share of the filled cells that were read."""
        if not self.unreadable:
            return 1.0
        read = int(pd.notna(self.values).sum())
        return read / (read + sum(self.unreadable.values()))


class Vote:
    """Each distinct cell read both ways. Those that allow only one way are evidence for it."""

    def __init__(self, texts: Texts, readings: Iterable[tuple[Any, Any]], form: Format) -> None:
        self.words: list[str] = texts.words.to_pylist()
        self.readings = list(readings)
        self.unreadable: Counter[str] = Counter()
        self.only: tuple[set[str], set[str]] = set(), set()
        self.both: set[str] = set()
        listed = set(form.unusual)
        counts = (texts.counts * texts.filled).tolist()
        for word, (one, other), count in zip(self.words, self.readings, counts, strict=True):
            if one is None and other is None:
                if count:
                    self.unreadable[word] += count
            elif one is not None and other is not None:
                if one != other:
                    self.both.add(word)
            elif word not in listed:
                self.only[one is None].add(word)

    def winner(self, certainty: Certainty) -> bool | None:
        """True for the second reading; None if the cells do not decide."""
        first, second = map(len, self.only)
        if certainty == "sure" or first == second or (certainty == "trained" and first and second):
            return None
        return second > first


def with_unusual(form: Format, cells: Iterable[str]) -> Format:
    listed = sorted({cell for cell in cells if re.search(rf"[\d{SIGNS_OF_A_VALUE}]", cell)})
    is_short = len(listed) <= _MOST_UNUSUAL
    return form._replace(unusual=tuple(listed)) if is_short else form._replace(irregular=True)
