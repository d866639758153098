"""The tables that come with dtviz, as listed in ``data/samples.toml``."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from dtviz.dataset.schema import Task
from dtviz.errors import DataError
from dtviz.i18n import Message
from dtviz.paths import APP_ROOT
from dtviz.table.columns.assembly import Choices
from dtviz.table.columns.raw import ColumnRules, RawColumn, texts_of
from dtviz.table.formats import FileOptions
from dtviz.table.table import Table
from dtviz.table.upload import Upload

_FOLDER = APP_ROOT / "data"


@dataclass(frozen=True)
class Sample:
    """The fields from ``target`` on are the keys of an entry in ``samples.toml``."""

    name: str
    file: str
    title: Message
    teaches: Message
    source: Message
    licence: Message
    target: str
    algorithm: str
    task: Task = "classification"
    language: str = "en"  # of its cells
    translation: str | None = None  # the same table in the other language
    left_out: Sequence[str] = ()
    amounts: Sequence[str] = ()  # small whole numbers that are not codes
    numbered: str | None = None  # the name of a first column that numbers the rows
    count: str | None = None
    orders: Mapping[str, list[str]] = field(default_factory=dict)


def _sample(name: str, source: str, licence: str, file: str = "", **entry: Any) -> Sample:
    key = name.replace(".", "_").replace("-", "_")
    codes = f"title.{key}", f"teaches.{key}", f"source.{source}", f"licence.{licence}"
    title, teaches, credit, terms = (Message(f"samples.{code}") for code in codes)
    return Sample(name, file or f"{name}.csv", title, teaches, credit, terms, **entry)


_ENTRIES = tomllib.loads((_FOLDER / "samples.toml").read_text("utf-8"))
SAMPLES = {name: _sample(name, **entry) for name, entry in _ENTRIES.items()}


@cache
def load_sample(name: str) -> Table:
    """One of the tables in ``SAMPLES``, with its roles set and nothing guessed."""
    if name not in SAMPLES:
        raise DataError("table.error.sample", name=name, names=list(SAMPLES))
    sample = SAMPLES[name]
    upload = Upload.of(
        _FOLDER / sample.file, FileOptions(encoding="utf-8", header=1, separator=",")
    )
    raw = list(upload.find_columns(upload.open()).columns)
    rules = {column: ColumnRules("numeric") for column in sample.amounts}
    rules |= {column: ColumnRules(order=tuple(order)) for column, order in sample.orders.items()}
    if sample.numbered:
        raw.insert(0, RawColumn(sample.numbered, texts_of(range(1, len(raw[0].values) + 1))))
        rules[sample.numbered] = ColumnRules("categorical")
    choices = Choices.settled(
        (column.name for column in raw),
        target=sample.target,
        rules=rules,
        used=dict.fromkeys(sample.left_out, False),
        settled_task=sample.task,
        weighting={"count": sample.count},
    )
    return Table(raw, choices, name, name)
