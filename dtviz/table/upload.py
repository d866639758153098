"""A file with the options for reading it, and the columns that are found in it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from dtviz.dataset.notices import Notice
from dtviz.errors import DataError
from dtviz.table.columns.raw import ColumnRules, named
from dtviz.table.formats import Source, load, open_contents
from dtviz.table.formats.contents import Contents, FileOptions
from dtviz.table.layout.body import Expected, find_body


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes = field(repr=False)
    options: FileOptions = field(default_factory=FileOptions)

    @classmethod
    def of(cls, source: Source, options: FileOptions, name: str | None = None) -> Upload:
        data, file_name, was_text = load(source)
        options = replace(options, encoding="utf-8") if was_text else options
        if isinstance(source, str | os.PathLike) and (path := Path(source)).suffix == ".sas7bdat":
            beside = path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")
            catalogs = (load(catalog)[0] for catalog in beside if catalog.exists())
            options = replace(options, labels=options.labels or next(catalogs, None))
        return cls(name or file_name or "table", data, options)

    def with_options(self, **changes: Any) -> Upload:
        """A header's row number means nothing on another sheet."""
        changes = {"header": None} | changes if "sheet" in changes else changes
        return replace(self, options=replace(self.options, **changes))

    def with_rules(self, rules: Mapping[str, Mapping[str, Any]]) -> Upload:
        """In a file to predict, a change of the day order holds for all its columns."""
        return self.with_options(day_first=next(iter(rules.values()))["day_first"])

    def open(self) -> Contents:
        return open_contents(self.data, self.options)

    def find_columns(self, contents: Contents, expected: Expected | None = None) -> Contents:
        """The contents with their columns found and named."""
        columns, reading, notices = contents.columns, contents.reading, list[Notice]()
        if contents.grid is not None:
            columns, header = find_body(contents.grid, self.options, notices, expected)
            reading = replace(reading, header=header)
        if not columns or not len(columns[0].values):
            raise DataError("table.error.no_rows")
        if self.options.day_first is not None:
            chosen = ColumnRules(day_first=self.options.day_first)
            columns = [replace(raw, declared=chosen.over(raw.declared)) for raw in columns]
        columns, renamed = named(columns)
        return Contents(reading, columns, None, [*contents.notices, *notices, *renamed])
