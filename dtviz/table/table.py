"""The table in use: typed columns with their roles, and the ways to change them."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, get_args

import numpy as np
import pandas as pd

from dtviz.errors import DataError
from dtviz.table import frames
from dtviz.table.assembly import Assembly, Choices, assemble
from dtviz.table.cells import RawColumn, Reading, text_frame
from dtviz.table.notices import Notice
from dtviz.table.schema import Column, Kind, Task
from dtviz.table.typed import ColumnRules


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """A table that never changes: each ``with_`` method returns a new one.

    Get one from ``read_table``, ``load_sample``, ``Table.from_cells`` or ``Table.from_frame``.
    """

    raw: Sequence[RawColumn]
    choices: Choices = field(default_factory=Choices)
    name: str = "table"
    sample: str | None = None  # the sample's name, until its cells are edited
    reading: Reading = field(default_factory=Reading)
    file_notices: Sequence[Notice] = ()
    edits: str = ""  # a digest of edited cells, since an edit may change no typed value
    _parts: Assembly = field(init=False)

    def __post_init__(self) -> None:
        parts = assemble(self.raw, self.choices, continental=self.reading.separator == ";")
        object.__setattr__(self, "_parts", parts)

    @classmethod
    def from_cells(cls, cells: pd.DataFrame, name: str = "table") -> "Table":
        """A table from text typed into an editor. Everything is guessed, as for a file."""
        raw, notices = frames.from_text(cells)
        return cls(raw, name=name, file_notices=notices)

    @classmethod
    def from_frame(
        cls,
        frame: pd.DataFrame,
        target: str,
        task: Task | None = None,
        left_out: Iterable[str] = (),
        name: str = "table",
        columns: Iterable[Column] = (),
    ) -> "Table":
        """A typed frame exactly as it is. ``columns`` adds decimal marks and day orders."""
        known = {column.name: column for column in columns}
        names = [str(label) for label in frame.columns]
        if len(set(names)) < len(names):
            raise DataError("table.error.repeated_names")
        raw = [frames.from_typed(n, frame.iloc[:, p], known.get(n)) for p, n in enumerate(names)]
        used = dict.fromkeys(left_out, False)
        return cls(
            raw, Choices(target, task, used=used, settled_reasons=dict.fromkeys(names)), name
        )

    @property
    def frame(self) -> pd.DataFrame:
        """Every column, cleaned and typed, without the rows that have no target."""
        return self._frame.copy(deep=False)  # pandas copies the data if someone writes to it

    @cached_property
    def _frame(self) -> pd.DataFrame:
        return pd.DataFrame({c.name: c.values for c in self._parts.columns}, copy=False)

    @property
    def cells(self) -> pd.DataFrame:
        """Every row as text, as the file has it."""
        return text_frame(self.raw)

    @property
    def target(self) -> str:
        return self._parts.target

    @property
    def task(self) -> Task:
        return self._parts.task

    @property
    def left_out(self) -> list[str]:
        return list(self._parts.left_out)

    @property
    def features(self) -> list[str]:
        unused = {self.target, *self._parts.left_out}
        return [raw.name for raw in self.raw if raw.name not in unused]

    @property
    def notices(self) -> list[Notice]:
        return [*self.file_notices, *self._parts.notices]

    @cached_property
    def columns(self) -> dict[str, Column]:
        return {typed.name: typed.column for typed in self._parts.columns}

    @cached_property
    def fingerprint(self) -> str:
        """Equal for two tables only if their values, kinds, roles, target and task are."""
        digest = hashlib.sha256(repr((self.target, self.task, self.left_out)).encode())
        for typed in self._parts.columns:
            values = typed.values.codes if typed.kind == "categorical" else typed.values
            digest.update(repr((self.columns[typed.name], values.dtype, len(values))).encode())
            digest.update(np.ascontiguousarray(values).view(np.uint8).data)
        digest.update(self.edits.encode())
        return digest.hexdigest()[:32]

    def with_target(self, name: str, task: Task | None = None) -> "Table":
        return self._choose(target=name, task=task, settled_task=None)

    def with_task(self, task: Task) -> "Table":
        return self._choose(task=task)

    def with_kind(self, column: str, kind: Kind) -> "Table":
        """For the target, this sets the task."""
        if kind not in get_args(Kind):
            raise DataError("table.error.kind", kind=str(kind))
        if column != self.target:
            return self.with_rules([column], kind=kind)
        if kind == "date":
            raise DataError("table.error.date_target", column=column)
        return self.with_task("regression" if kind == "numeric" else "classification")

    def with_use(self, column: str, used: bool, *, kind: Kind | None = None) -> "Table":
        """Leaves a column out or puts it back, as ``kind`` if that is given."""
        if not used and column == self.target:
            raise DataError("table.error.target_left_out", column=column)
        if not used and self.features == [column]:
            raise DataError("table.error.no_features")
        # A feature that was kept for being the only one stays when another joins it.
        reasons = {**self.choices.settled_reasons, **dict.fromkeys(self.features)}
        table = self._choose(used={**self.choices.used, column: used}, settled_reasons=reasons)
        return table.with_kind(column, kind) if kind else table

    def with_rules(self, columns: Iterable[str], **changes: Any) -> "Table":
        """Reads these columns another way. ``changes`` are fields of ``ColumnRules``."""
        rules = self.choices.rules
        changed = {name: replace(rules.get(name, ColumnRules()), **changes) for name in columns}
        return self._choose(rules={**rules, **changed})

    def with_cells(self, cells: pd.DataFrame) -> "Table":
        """The table after an edit of ``cells``. Kinds are guessed again, and roles stay."""
        edited, notices = frames.from_text(cells)
        names = frames.match_names(self.raw, edited)
        typed = {column.name: column for column in self._parts.columns}
        before = {names[raw.name]: raw for raw in self.raw if raw.name in names}
        raw = [
            frames.after_edit(old, typed[old.name], new) if (old := before.get(new.name)) else new
            for new in edited
        ]
        if raw == list(self.raw):
            return self

        def renamed(by_name: Mapping[str, Any]) -> dict[str, Any]:
            return {names[name]: value for name, value in by_name.items() if name in names}

        # An empty or constant column comes into use as soon as it is filled in.
        settled = {n: r for n, r in self._parts.left_out.items() if r not in ("empty", "constant")}
        # The first few rows of a table that is being typed say little about its task.
        growing = len(self._frame) < min(10, len(cells)) and len(cells) != len(self.raw[0].values)
        target = names.get(self.target)
        choices = Choices(
            target,
            self.choices.task if target else None,
            renamed(self.choices.rules),
            renamed(self.choices.used),
            self.task if target and not growing else None,
            renamed(dict.fromkeys(self.features) | settled),
        )
        edits = frames.digest([new for new in raw if new not in self.raw], self.edits)
        return Table(raw, choices, self.name, None, self.reading, notices, edits)

    def _choose(self, **changes: Any) -> "Table":
        """One choice must not move the target, even if that was only a guess."""
        return replace(self, choices=replace(self.choices, **{"target": self.target, **changes}))

    def __repr__(self) -> str:
        rows, columns = self._frame.shape
        return f"<Table {self.name!r}: {rows} rows, {columns} columns, target {self.target!r}>"
