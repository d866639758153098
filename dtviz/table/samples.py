"""The tables that come with dtviz, as listed in ``data/samples.toml``."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

from dtviz.dataset.schema import Task
from dtviz.errors import DataError
from dtviz.i18n import Message
from dtviz.paths import APP_ROOT
from dtviz.table.columns.assembly import Choices
from dtviz.table.columns.raw import ColumnRules, RawColumn, texts_of
from dtviz.table.reading import read_table
from dtviz.table.table import Table

_FOLDER = APP_ROOT / "data"


@dataclass(frozen=True)
class Sample:
    name: str
    title: Message
    teaches: Message
    source: Message
    licence: Message
    language: str  # of its cells
    translation: str | None  # the same table in the other language
    algorithm: str
    file: str
    target: str
    task: Task
    left_out: tuple[str, ...] = ()
    amounts: tuple[str, ...] = ()  # small whole numbers that are not codes
    numbered: str | None = None  # the name of a first column that numbers the rows
    count: str | None = None
    orders: Mapping[str, list[str]] = field(default_factory=dict)


def _catalogue() -> dict[str, Sample]:
    samples = {}
    for name, entry in tomllib.loads((_FOLDER / "samples.toml").read_text("utf-8")).items():
        key = name.replace(".", "_").replace("-", "_")
        samples[name] = Sample(
            name=name,
            title=Message(f"samples.title.{key}"),
            teaches=Message(f"samples.teaches.{key}"),
            source=Message(f"samples.source.{entry['source']}"),
            licence=Message(f"samples.licence.{entry['licence']}"),
            language=entry.get("language", "en"),
            translation=entry.get("translation"),
            algorithm=entry["algorithm"],
            file=entry.get("file", f"{name}.csv"),
            target=entry["target"],
            task=entry.get("task", "classification"),
            left_out=tuple(entry.get("left_out", ())),
            amounts=tuple(entry.get("amounts", ())),
            numbered=entry.get("numbered"),
            count=entry.get("count"),
            orders=entry.get("orders", {}),
        )
    return samples


SAMPLES = _catalogue()


@cache
def load_sample(name: str) -> Table:
    """One of the tables in ``SAMPLES``, with its roles set and nothing guessed."""
    if name not in SAMPLES:
        raise DataError("table.error.sample", name=name, names=list(SAMPLES))
    sample = SAMPLES[name]
    table = read_table(_FOLDER / sample.file, encoding="utf-8", header=1, separator=",")
    raw = list(table.raw)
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
