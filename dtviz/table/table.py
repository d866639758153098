"""The table in use: typed columns with their roles, and the ways to change them."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, get_args

import numpy as np
import pandas as pd

from dtviz.dataset.encoding import Rows
from dtviz.dataset.frames import as_frame
from dtviz.dataset.notices import Notice
from dtviz.dataset.schema import Column, Kind, Task
from dtviz.dataset.weights import Weighting
from dtviz.errors import DataError
from dtviz.kernels import Floats, Longs
from dtviz.table import editing
from dtviz.table.columns.assembly import Assembly, Choices, assemble
from dtviz.table.columns.order import check_order
from dtviz.table.columns.raw import RawColumn, as_rows, text_frame, text_of
from dtviz.table.formats import Reading
from dtviz.table.upload import Upload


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
    upload: Upload | None = None  # kept, to be read again another way
    parts: Assembly = field(init=False)

    def __post_init__(self) -> None:
        parts = assemble(self.raw, self.choices, self.name, self.reading.separator == ";")
        object.__setattr__(self, "parts", parts)

    @classmethod
    def read(cls, upload: Upload, choices: Choices) -> Table:
        """If the largest sheet of a workbook holds no usable table, the others are tried."""
        contents = upload.open()
        try:
            found = upload.find_columns(contents)
            return cls(
                found.columns, choices, upload.name, None, found.reading, found.notices, "", upload
            )
        except DataError as error:
            if cause := next((n for n in contents.notices if n.code.endswith("formulas")), None):
                raise DataError(cause.code, **cause.values) from error
            for sheet in contents.other_sheets:
                with suppress(DataError):
                    table = cls.read(upload.with_options(sheet=sheet), choices)
                    told = {
                        "sheet": sheet,
                        "largest": contents.reading.sheet,
                        "cause": error.message,
                    }
                    notice = Notice("table.notice.other_sheet", **told)
                    return replace(table, file_notices=[notice, *table.file_notices])
            raise

    @classmethod
    def from_cells(cls, cells: pd.DataFrame, name: str = "table") -> Table:
        """A table from text typed into an editor. Everything is guessed, as for a file."""
        raw, notices = editing.from_text(cells)
        return cls(raw, name=name, reading=Reading("typed"), file_notices=notices)

    @classmethod
    def from_frame(
        cls,
        frame: Any,
        target: str,
        task: Task | None = None,
        left_out: Iterable[str] = (),
        name: str = "table",
        columns: Iterable[Column] = (),
    ) -> Table:
        """A typed frame exactly as it is. ``columns`` adds their formats."""
        known, frame = {column.name: column for column in columns}, as_frame(frame).copy()
        raw = [RawColumn.of(name, frame[name], known.get(name)) for name in frame.columns]
        used = dict.fromkeys(left_out, False)
        return cls(raw, Choices.settled(frame.columns, target=target, task=task, used=used), name)

    @property
    def frame(self) -> pd.DataFrame:
        """Every column, cleaned and typed, without the rows that have no target."""
        return self._frame.copy(deep=False)  # pandas copies the data if someone writes to it

    @cached_property
    def _frame(self) -> pd.DataFrame:
        return pd.DataFrame({c.name: c.values for c in self.parts.columns}, copy=False)

    @property
    def row_numbers(self) -> Longs:
        """Where each row of ``frame`` stands among the file's rows, counted from 1."""
        return self.parts.row_numbers

    @property
    def size(self) -> int:
        """How many cells it has."""
        return len(self.raw) * len(self.raw[0].values)

    @property
    def is_typed(self) -> bool:
        """Whether it was typed from nothing."""
        return self.reading.format == "typed"

    @property
    def cleaned(self) -> pd.DataFrame:
        """As ``frame``, but with every row."""
        return pd.DataFrame({column.name: column.values for column in self.parts.every_row})

    @cached_property
    def rows(self) -> Rows:
        """Every row, for a model to predict or to be tested on."""
        return as_rows(self.raw, self.choices.rules)

    @property
    def cells(self) -> pd.DataFrame:
        """Every row as text, as the file has it."""
        return text_frame(self.raw)

    @property
    def target(self) -> str:
        return self.parts.target

    @property
    def task(self) -> Task:
        return self.parts.task

    @property
    def count(self) -> str | None:
        """The column that says how many identical cases each row stands for."""
        return self.parts.weighting.get("count")

    @property
    def weight(self) -> str | None:
        """The column of survey or importance weights."""
        return self.parts.weighting.get("weight")

    @cached_property
    def cases(self) -> Floats:
        """How many cases each row of ``frame`` stands for. A count that is no count gives 0."""
        if self.count is None:
            return np.ones(len(self.row_numbers))
        counts = self._frame[self.count].to_numpy(np.float64)
        return np.where(np.isfinite(counts) & (counts > 0), counts, 0)

    @property
    def left_out(self) -> list[str]:
        return list(self.parts.left_out)

    @property
    def features(self) -> list[str]:
        unused = {self.target, self.count, self.weight, *self.parts.left_out}
        return [raw.name for raw in self.raw if raw.name not in unused]

    @property
    def notices(self) -> list[Notice]:
        return [*self.file_notices, *self.parts.notices]

    @cached_property
    def columns(self) -> dict[str, Column]:
        """One that is left out does not list its categories if they are mostly unique."""
        return {
            typed.name: Column(typed.name, typed.kind, (), typed.format)
            if typed.is_names and typed.name in self.parts.left_out
            else typed.column
            for typed in self.parts.columns
        }

    @cached_property
    def fingerprint(self) -> str:
        """Equal for two tables only if their values, kinds, roles, target and task are."""
        roles = self.target, self.task, self.left_out, self.count, self.weight
        digest = hashlib.sha256(repr(roles).encode())
        for typed in self.parts.columns:
            values = typed.codes.astype(np.int32) if typed.kind == "categorical" else typed.values
            described = self.columns[typed.name], typed.format, values.dtype, len(values)
            digest.update(repr(described).encode())
            digest.update(repr(typed.values.unique().tolist() if typed.is_names else "").encode())
            digest.update(np.ascontiguousarray(values).view(np.uint8).data)
        digest.update(self.row_numbers.data)
        digest.update(self.edits.encode())
        return digest.hexdigest()[:32]

    def with_target(self, name: str, task: Task | None = None) -> Table:
        return self._choose(
            target=name, task=task, settled_task=None, weighting=self._without(name)
        )

    def with_count(self, column: str | None) -> Table:
        """Each row stands for as many identical cases as the column says. None undoes it."""
        return self._with_weighting("count", column)

    def with_weight(self, column: str | None) -> Table:
        """Each row matters as much as the column says. None undoes it."""
        return self._with_weighting("weight", column)

    def _with_weighting(self, role: Weighting, column: str | None) -> Table:
        # The column that had the role becomes a feature, unless its file declares it a weight.
        former = self.parts.weighting.get(role)
        used = {raw.name: True for raw in self.raw if raw.name == former and not raw.role}
        weighting = {**self._without(column), role: column}
        return self._choose(weighting=weighting, used={**self.choices.used, **used})

    def _without(self, column: str | None) -> dict[Weighting, str | None]:
        """The choice of counts and weights, once this column has another role."""
        lost = [role for role, name in self.parts.weighting.items() if name == column]
        return {**self.choices.weighting, **dict.fromkeys(lost)}

    def with_order(self, column: str, categories: Iterable[Any] | None) -> Table:
        """Makes a column's categories a scale, listed from lowest to highest. None undoes it."""
        if categories is None:
            return self.with_rules({column: {"order": ()}})
        is_ready = column in self.columns and self.columns[column].kind == "categorical"
        table = self if is_ready else self.with_kind(column, "categorical")
        order = tuple(map(text_of, categories))
        unordered = table.with_order(column, None).parts.every_row
        check_order(next(typed for typed in unordered if typed.name == column), order)
        return table.with_rules({column: {"order": order}})

    def with_task(self, task: Task) -> Table:
        return self._choose(task=task)

    def with_kind(self, column: str, kind: Kind) -> Table:
        """For the target, this sets the task."""
        if kind not in get_args(Kind):
            raise DataError("table.error.kind", kind=str(kind))
        if column in self.parts.weighting.values() and kind != "numeric":
            return self.with_use(column, True, kind=kind)
        if column != self.target:
            return self.with_rules({column: {"kind": kind}})
        if kind == "date":
            raise DataError("table.error.date_target", column=column)
        return self.with_task("regression" if kind == "numeric" else "classification")

    def with_use(self, column: str, used: bool, *, kind: Kind | None = None) -> Table:
        """Leaves a column out or puts it back, as ``kind`` if that is given."""
        if not used and column == self.target:
            raise DataError("table.error.target_left_out", column=column)
        if not used and self.features == [column]:
            raise DataError("table.error.no_features")
        # A doubtful feature is kept if it is the only one. It stays when another is added.
        reasons = {**self.choices.settled_reasons, **dict.fromkeys(self.features)}
        table = self._choose(
            used={**self.choices.used, column: used},
            settled_reasons=reasons,
            weighting=self._without(column),
        )
        return table.with_kind(column, kind) if kind else table

    def with_rules(self, changes: Mapping[str, Mapping[str, Any]]) -> Table:
        """Reads columns another way. ``changes`` has fields of ``ColumnRules`` for each."""
        changed = {name: self.choices.rules_of(name)._replace(**changes[name]) for name in changes}
        return self._choose(rules={**self.choices.rules, **changed})

    def with_options(self, **changes: Any) -> Table:
        """Its file read another way. The choices stay for the columns that keep their names."""
        if self.upload is None:
            raise DataError("table.error.no_file_kept")
        table = Table.read(self.upload.with_options(**changes), Choices())
        names = {name: name for name in self.columns if name in table.columns}
        with suppress(DataError):
            return replace(table, choices=self.choices.renamed(names))
        return table

    def with_cells(self, cells: pd.DataFrame) -> Table:
        """The table after an edit of ``cells``. Kinds are guessed again, and roles stay."""
        edited, notices = editing.from_text(cells)
        names = editing.follow_names(self.raw, edited)
        typed = {column.name: column for column in self.parts.columns}
        before = {names[raw.name]: raw for raw in self.raw if raw.name in names}
        raw = [
            editing.after_edit(old, typed[old.name], new) if (old := before.get(new.name)) else new
            for new in edited
        ]
        if raw == list(self.raw):
            return self

        # An empty or constant column comes into use as soon as it is filled in.
        settled = {n: r for n, r in self.parts.left_out.items() if r not in ("empty", "constant")}
        # The first few rows of a table that is being filled in say little about its task.
        growing = len(self._frame) < min(10, len(cells)) and len(cells) != len(self.raw[0].values)
        choices = replace(
            self.choices,
            target=self.target,
            settled_task=None if growing else self.task,
            settled_reasons=dict.fromkeys(self.features) | settled,
            weighting={**self.choices.weighting, **self.parts.weighting},
        ).renamed(names)
        if self.is_typed:  # everything is guessed again, as if the cells had been pasted
            raw, choices = edited, replace(choices, settled_task=None, settled_reasons={})
        edits = editing.digest([new for new in raw if new not in self.raw], self.edits)
        return Table(raw, choices, self.name, None, self.reading, notices, edits, self.upload)

    def _choose(self, **changes: Any) -> Table:
        """The target, the count and the weight stay as they are, even if they were only guessed."""
        choices = replace(self.choices, **{"target": self.target, **changes})
        table = replace(self, choices=choices)
        kept: dict[Weighting, str | None] = {"count": self.count, "weight": self.weight}
        kept |= choices.weighting
        if (table.count, table.weight) == (kept["count"], kept["weight"]):
            return table
        return replace(self, choices=replace(choices, weighting=kept))

    def __repr__(self) -> str:
        rows, columns = self._frame.shape
        target = f"target {self.target!r}" + " (a guess)" * bool(self.parts.guess)
        return f"<Table {self.name!r}: {rows} rows, {columns} columns, {target}>"
