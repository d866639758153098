"""Cells as a file holds them: a grid of text, and columns that have a name but no kind yet."""

import datetime as dt
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dtviz.table.notices import Notice, a_few
from dtviz.table.schema import Kind, label

Texts = Any  # a pyarrow.ChunkedArray of strings, with "" for an empty cell
Indices = NDArray[np.int64]

TOP_ROWS = 200  # titles and the header are looked for among these
# Every kind of space, and the invisible marks that come along with copied text.
SPACES = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\u200b\u200e\u200f\u2060\ufeff"


@dataclass(frozen=True)
class Reading:
    """How a file was read. All but ``format`` and ``sheets`` are options of ``read_table``."""

    format: str | None = None  # text, markdown, xlsx, xls, ods, arff, parquet or json
    encoding: str | None = None
    separator: str | None = None  # " " stands for any run of spaces
    header: int | bool | None = None  # its row number from 1, or False if there is none
    sheet: str | None = None
    sheets: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Grid:
    """Every row of a text file or a sheet, with titles, header and totals still among them."""

    columns: list[Texts]
    lines: Indices  # each row's number in the file, from 1
    widths: Indices  # how many values each row had before it was padded
    exact: frozenset[int] = frozenset()  # columns whose decimals were stored as numbers

    def rows(self, indices: Indices) -> list[list[str]]:
        """A few neighbouring rows, trimmed."""
        if not len(indices):
            return []
        first, length = int(indices[0]), int(indices[-1] - indices[0]) + 1
        near = [column.slice(first, length) for column in self.columns]
        if length > len(indices):
            near = [column.take(indices - first) for column in near]
        rows = zip(*(column.to_pylist() for column in near), strict=True)
        return [[cell.strip(SPACES) for cell in row] for row in rows]


@dataclass(frozen=True, eq=False)
class RawColumn:
    """A column's cells, and what the file itself declares about them."""

    name: str
    values: Any  # Texts, or an Arrow array of the numbers or times that the file stored
    kind: Kind | None = None
    categories: tuple[str, ...] | None = None
    decimal: str | None = None
    day_first: bool | None = None
    unnamed: bool = False  # its cell in the header was empty
    readings: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)  # a cache

    @property
    def is_text(self) -> bool:
        return bool(self.values.type == pa.string())

    @cached_property
    def text(self) -> Texts:
        if self.is_text:
            return self.values
        text = self.values.cast(pa.string())
        if pa.types.is_timestamp(self.values.type):
            text = pc.replace_substring_regex(text, r"( 00:00:00)?(\.0+)?$", "")
        return text.fill_null("")


def texts(cells: Iterable[str]) -> Texts:
    return pa.chunked_array([pa.array(cells, pa.string())])


def text_of(value: Any) -> str:
    """A value from a workbook, a JSON file or the cell editor, as a person would type it."""
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return "" if value != value else label(float(value))
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, dt.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return label(value.item() if isinstance(value, np.generic) else value)


def distinct(cells: Texts) -> tuple[Any, NDArray[np.int32]]:
    """The distinct cells in order of first appearance, and each row's position among them."""
    if len(cells) > 50_000 and pc.count_distinct(cells.slice(0, 2000)).as_py() == 2000:
        whole = cells.combine_chunks()
        if _ends_differ(whole):
            return whole, np.arange(len(whole), dtype=np.int32)
    encoded = cells.dictionary_encode().combine_chunks()
    return encoded.dictionary, encoded.indices.to_numpy()


def _ends_differ(cells: Any) -> bool:
    """Whether no two cells share both their first and their last eight bytes. For identifiers,
    this shows that all are distinct several times faster than a hash table does."""
    _, offsets, letters = cells.buffers()
    ends = np.frombuffer(offsets, np.int32, len(cells) + 1, 4 * cells.offset)
    lengths = np.minimum(np.diff(ends), 8)
    padded = np.concatenate([np.frombuffer(letters, np.uint8), np.zeros(8, np.uint8)])
    eights = np.ndarray(len(padded) - 7, "<u8", padded, strides=(1,))  # from every byte on
    inside = np.array([256**length - 1 for length in range(9)], np.uint64)[lengths]
    first, last = eights[ends[:-1]] & inside, eights[ends[1:] - lengths] & inside
    keys = np.sort(first * np.uint64(1_000_003) + last)
    return bool((keys[1:] != keys[:-1]).all())


def select(cells: Texts, rows: Indices) -> Texts:
    """``rows`` are in order, and there is at least one."""
    unbroken = rows[-1] - rows[0] + 1 == len(rows)
    return cells.slice(rows[0], len(rows)) if unbroken else cells.take(rows)


def trim(cells: Any) -> Any:
    return pc.utf8_trim(cells, SPACES)


def text_frame(columns: Sequence[RawColumn]) -> pd.DataFrame:
    return pd.DataFrame({raw.name: pd.array(raw.text, dtype="str") for raw in columns})


def name_columns(header: Sequence[str]) -> tuple[list[str], list[Notice]]:
    """Names that are trimmed, on one line, not empty and not repeated."""
    given = [re.sub(r" ?[\r\n\t]\s*", " ", name.strip(SPACES)) for name in header]
    reserved = set(given)
    names: dict[str, None] = {}
    for position, name in enumerate(given, 1):
        stem = unique = name or f"column_{position}"
        copy = 1
        while unique in names or (unique != name and unique in reserved):
            copy += 1
            unique = f"{stem} ({copy})"
        names[unique] = None
    renamed = [new for new, old in zip(names, given, strict=True) if new != old]
    return list(names), [Notice("table.notice.renamed", names=a_few(renamed))] if renamed else []
