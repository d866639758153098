"""Reads a column of text as numbers or as dates, settling its decimal mark or day order."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dtviz.table import dates, numbers
from dtviz.table.cells import SPACES, RawColumn, Texts, distinct, trim
from dtviz.table.marks import MISSING_AMONG_NUMBERS
from dtviz.table.notices import Notice, a_few, shorten, undo_by
from dtviz.table.typed import Typed

_MISSING = pa.array(sorted(MISSING_AMONG_NUMBERS))
_WHOLE = re.compile(r"-?\d+")
_PLAIN = re.compile(r"[-+]?(\d++\.?\d*|\.\d+)([eE][-+]?\d+)?")
_COULD_BE_THOUSANDS = r"^\s*[-+]?[1-9]\d{0,2}[.,]\d{3}\s*$"
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T][\d:.]+)?")


@dataclass(frozen=True)
class Attempt:
    """A column read as numbers or dates, and the cells that would not be."""

    typed: Typed
    unreadable: dict[str, int]  # how often each occurs

    @property
    def share(self) -> float:
        """The share of the cells with something in them that were read."""
        if not self.unreadable:
            return 1.0
        read = len(self.typed.known)
        return read / (read + sum(self.unreadable.values()))


def sample_of(cells: Texts) -> list[str]:
    """Some cells from all through the column, trimmed, leaving out the missing ones."""
    size = 48
    if len(cells) <= 4 * size:
        some = cells.to_pylist()
    else:
        starts = np.linspace(0, len(cells) - size // 8, 8).astype(int)
        some = [cell for start in starts for cell in cells.slice(start, size // 8).to_pylist()]
    known = [
        cell for cell in (cell.strip(SPACES) for cell in some) if cell not in MISSING_AMONG_NUMBERS
    ]
    if len(known) < size // 4 and len(some) < len(cells):  # a column that is mostly gaps
        return list(_without_missing(trim(cells)).drop_null().slice(0, size).to_pylist())
    return known


def as_numbers(raw: RawColumn, decimal: str | None, sure: bool = False) -> Attempt:
    """``decimal`` settles cells such as 1,234 when the column itself does not, or if ``sure``."""
    if raw.kind == "numeric" and not raw.is_text:
        return Attempt(Typed(raw.name, "numeric", _tidy(raw.values), proven=True), {})
    sample = sample_of(raw.text)
    if quick := _plain_numbers(raw, sample, decimal, sure):
        return Attempt(quick, {})

    unit = numbers.common_unit(sample)
    found = _read_distinct(
        raw.text,
        lambda cell: numbers.readings(cell.removesuffix(unit).rstrip()),
        decimal == ",",
        sure,
    )
    values = np.array(found.values, np.float64)[found.codes]
    notices = []
    if unit:
        undo = undo_by("as_categories", "with_kind", raw.name, "categorical")
        notices.append(Notice("table.notice.unit", column=raw.name, unit=unit, undo=undo))
    units = numbers.units(found.read)
    if len(set(units) - {""}) > 1 or {"", "%"} <= set(units):
        shown = a_few(filter(None, units))
        notices.append(Notice("table.notice.units", column=raw.name, units=shown))
    if found.against:
        example = shorten(found.against)
        notices.append(Notice("table.notice.mixed_marks", column=raw.name, example=example))
    typed = Typed(
        raw.name,
        "numeric",
        whole_if_possible(values),
        tuple(notices),
        decimal="," if found.second else ".",
        proven=found.proven,
        ambiguous=found.ambiguous,
    )
    return Attempt(typed, found.unreadable)


def as_dates(raw: RawColumn, day_first: bool | None, sure: bool = False) -> Attempt:
    if raw.kind == "date" and not raw.is_text:
        return Attempt(Typed(raw.name, "date", raw.values.to_numpy()), {})
    sample = sample_of(raw.text)
    if all(map(_ISO_DATE.fullmatch, sample)):
        times = _cast(raw.text, pa.timestamp("us"))
        if times is not None:
            return Attempt(Typed(raw.name, "date", times.to_numpy(), day_first=bool(day_first)), {})

    if day_first is None:
        day_first = any(re.match(r"\d\d?\.", cell) for cell in sample)  # no one writes 12.31.2024
    readings = dates.from_number if all(map(str.isdecimal, sample)) else dates.readings
    found = _read_distinct(raw.text, readings, day_first, sure)
    notices = []
    if found.against:
        example = shorten(found.against)
        notices.append(Notice("table.notice.mixed_orders", column=raw.name, example=example))
    values = pa.array(found.values, pa.timestamp("us")).to_numpy(zero_copy_only=False)
    typed = Typed(
        raw.name,
        "date",
        values[found.codes],
        tuple(notices),
        day_first=found.second,
        proven=found.proven,
        ambiguous=found.ambiguous,
    )
    return Attempt(typed, found.unreadable)


def unreadable_notice(attempt: Attempt, can_undo: bool = True) -> Notice:
    name = attempt.typed.name
    return Notice(
        f"table.notice.unreadable_{attempt.typed.kind}",
        column=name,
        count=sum(attempt.unreadable.values()),
        examples=a_few(attempt.unreadable),
        undo=undo_by("as_categories", "with_kind", name, "categorical") if can_undo else None,
    )


@dataclass(frozen=True)
class _Found:
    values: list[Any]  # of each distinct cell
    codes: NDArray[np.int32]
    second: bool  # the second reading was taken: decimal comma, or day first
    proven: bool
    ambiguous: str | None
    against: str | None  # a cell that could only be read the other way
    read: list[str]
    unreadable: dict[str, int]


def _read_distinct(
    cells: Texts, readings: Callable[[str], tuple[Any, Any]], second: bool, sure: bool
) -> _Found:
    """Reads each distinct cell both ways. The cells that allow only one way vote for it."""
    dictionary, codes = distinct(cells)
    words = trim(dictionary).to_pylist()
    pairs = [(None, None) if word in MISSING_AMONG_NUMBERS else readings(word) for word in words]
    only: tuple[list[str], list[str]] = ([], [])
    both, read, unreadable = [], [], dict[str, int]()
    counts = np.bincount(codes, minlength=len(words)).tolist()
    for word, (one, other), count in zip(words, pairs, counts, strict=True):
        if one is None and other is None:
            if word not in MISSING_AMONG_NUMBERS:
                unreadable[word] = unreadable.get(word, 0) + count
            continue
        read.append(word)
        if one is None or other is None:
            only[one is None].append(word)
        elif one != other:
            both.append(word)
    proven = len(only[0]) != len(only[1])
    if proven and not sure:
        second = len(only[1]) > len(only[0])
    values = [pair[not second] if pair[second] is None else pair[second] for pair in pairs]
    ambiguous = both[0] if both and not proven else None
    against = next(iter(only[not second]), None)
    return _Found(values, codes, second, proven, ambiguous, against, read, unreadable)


def _plain_numbers(
    raw: RawColumn, sample: list[str], decimal: str | None, sure: bool
) -> Typed | None:
    """The quick way, for a column that holds only numbers as a program writes them."""
    cells = raw.text
    if all(map(_WHOLE.fullmatch, sample)) and (whole := _cast(cells, pa.int64())) is not None:
        return Typed(raw.name, "numeric", _tidy(whole))
    mark = "," if any("," in cell for cell in sample) else "."
    if (sure and mark != decimal) or not all(
        _PLAIN.fullmatch(c.replace(mark, ".")) for c in sample
    ):
        return None
    if mark == ",":
        if pc.any(pc.match_substring(cells, ".")).as_py():
            return None
        cells = pc.replace_substring(cells, ",", ".")
    values = _cast(cells, pa.float64())
    if values is None:
        return None

    proven, ambiguous = any(None in numbers.readings(cell) for cell in sample), None
    if not proven:
        marked = raw.text.filter(pc.match_substring_regex(cells, r"\.\d"))
        proven = pc.any(pc.invert(pc.match_substring_regex(marked, _COULD_BE_THOUSANDS))).as_py()
        ambiguous = marked[0].as_py().strip() if len(marked) and not proven else None
    if ambiguous and mark != (decimal or "."):
        return None
    return Typed(
        raw.name, "numeric", _tidy(values), decimal=mark, proven=bool(proven), ambiguous=ambiguous
    )


def _cast(cells: Texts, kind: Any) -> Any:
    """Arrow's conversion of every cell, or None if one is too hard for it."""
    # From the cheapest to the most thorough; one that has failed is not tried again.
    preparations = [_without_empty, _without_missing]
    chunks: list[Any] = []
    while preparations and len(chunks) < cells.num_chunks:
        try:
            chunks.append(preparations[0](cells.chunk(len(chunks))).cast(kind))
        except pa.ArrowInvalid:
            del preparations[0]
    return pa.chunked_array(chunks, kind) if preparations else None


def _without_empty(cells: Any) -> Any:
    """Marks the empty cells as null without copying the others."""
    _, offsets, letters = cells.buffers()
    ends = np.frombuffer(offsets, np.int32, cells.offset + len(cells) + 1)
    has_text = ends[1:] > ends[:-1]
    if has_text.all():
        return cells
    valid = pa.py_buffer(np.packbits(has_text, bitorder="little"))
    return pa.StringArray.from_buffers(len(cells), offsets, letters, valid, offset=cells.offset)


def _without_missing(cells: Any) -> Any:
    cells = pc.ascii_trim_whitespace(cells)
    return pc.if_else(pc.is_in(cells, _MISSING), pa.scalar(None, pa.string()), cells)


def _tidy(values: Any) -> NDArray[Any]:
    array = values.to_numpy()
    if array.dtype.kind == "i":
        return np.asarray(array, np.int64)
    return whole_if_possible(np.asarray(array, np.float64))


def whole_if_possible(values: NDArray[np.float64]) -> NDArray[Any]:
    """So that 3 and 3.0, which a workbook cannot tell apart, give the same column."""
    is_exact = are_whole(values) and (np.abs(values) < 2**53).all()
    return values.astype(np.int64) if is_exact else values


def are_whole(values: NDArray[Any]) -> bool:
    parts = values[:100], values  # the first few usually settle it
    return values.dtype.kind in "iu" or all(
        (np.isfinite(part) & (part == np.floor(part))).all() for part in parts
    )
