"""A file with the options for reading it, and the columns that are found in it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from dtviz.dataset.notices import Notice, a_few, undo_by
from dtviz.i18n import Message
from dtviz.table.columns.raw import ColumnRules, RawColumn
from dtviz.table.formats import Contents, Options, Reading, Source, load, open_contents
from dtviz.table.grid import Grid
from dtviz.table.layout.body import Expected, find_body

_CHINESE = "gb18030"  # a little of it is easily taken for accented letters


@dataclass(frozen=True)
class Found:
    columns: list[RawColumn]
    reading: Reading
    notices: list[Notice]


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes = field(repr=False)
    options: Options = field(default_factory=Options)

    @classmethod
    def of(cls, source: Source, options: Options, name: str | None = None) -> "Upload":
        data, file_name, was_text = load(source)
        options = replace(options, encoding="utf-8") if was_text else options
        if isinstance(source, str | os.PathLike) and Path(source).suffix == ".sas7bdat":
            beside = (
                Path(source).with_suffix(".sas7bcat"),
                Path(source).with_name("formats.sas7bcat"),
            )
            catalogs = (load(path)[0] for path in beside if path.exists())
            options = replace(options, labels=options.labels or next(catalogs, None))
        return cls(name or file_name or "table", data, options)

    def with_options(self, **changes: Any) -> "Upload":
        """A header's row number means nothing on another sheet."""
        changes = {"header": None} | changes if "sheet" in changes else changes
        return replace(self, options=replace(self.options, **changes))

    def with_rules(self, rules: Mapping[str, Mapping[str, Any]]) -> "Upload":
        """In a file to predict, the other order of day and month holds for all its columns."""
        return self.with_options(day_first=next(iter(rules.values()))["day_first"])

    def open(self) -> Contents:
        return open_contents(self.data, self.options)

    def columns(self, contents: Contents, expected: Expected | None = None) -> Found:
        options, reading, columns = self.options, contents.reading, contents.cells
        notices = [self._with_other_encoding(notice) for notice in contents.notices]
        if options.sheet is None and reading.sheets and len(reading.sheets) > 1:
            buttons = (
                undo_by(Message("table.undo.sheet", sheet=sheet), "with_options", sheet=sheet)
                for sheet in contents.other_sheets[:3]
            )
            sheets = a_few(reading.sheets, 10)
            notices.append(
                Notice("table.notice.sheet", *buttons, sheet=reading.sheet, sheets=sheets)
            )
        if isinstance(columns, Grid):
            body = find_body(columns, options.header, options.keep_rows, expected)
            columns, reading = body.columns, replace(reading, header=body.header)
            notices += body.notices
        if options.day_first is not None:
            chosen = ColumnRules(day_first=options.day_first)
            columns = [replace(raw, declared=chosen.over(raw.declared)) for raw in columns]
        return Found(columns, reading, notices)

    def _with_other_encoding(self, notice: Notice) -> Notice:
        if notice.values.get("encoding", _CHINESE) == _CHINESE:
            return notice
        if "\ufffd" in self.data.decode(_CHINESE, "replace"):
            return notice
        label = Message("table.undo.encoding", encoding=_CHINESE)
        return Notice(
            notice.code, undo_by(label, "with_options", encoding=_CHINESE), **notice.values
        )
