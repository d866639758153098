"""A column once it has a kind, and the rules by which its cells were read."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import pandas as pd

from dtviz.table.notices import Notice
from dtviz.table.schema import Column, Kind


@dataclass(frozen=True)
class ColumnRules:
    """How to read one column. None leaves the matter to a guess."""

    kind: Kind | None = None
    decimal: str | None = None
    day_first: bool | None = None
    merge_case: bool = True
    # Among words: only empty cells, the usual marks such as ?, or NA and null as well.
    missing: Literal["empty", "usual", "all"] = "usual"


@dataclass(frozen=True, eq=False)
class Typed:
    name: str
    kind: Kind
    values: Any  # a NumPy array of numbers or times, or a pandas.Categorical
    notices: tuple[Notice, ...] = ()
    decimal: str = "."
    day_first: bool = False
    proven: bool = False  # its own cells show the decimal mark or the day order
    ambiguous: str | None = None  # a cell that could be read two ways, if nothing shows which
    marks: tuple[str, ...] = ()  # marks among words that were taken as missing
    spellings: tuple[tuple[str, str], ...] = ()  # see Column

    @property
    def column(self) -> Column:
        categories = self.values.categories.tolist() if self.kind == "categorical" else ()
        return Column(
            self.name, self.kind, tuple(categories), self.decimal, self.day_first, self.spellings
        )

    @cached_property
    def known(self) -> Any:
        """The values that are not missing; for categories, their codes."""
        if self.kind == "categorical":
            return self.values.codes[self.values.codes >= 0]
        missing = pd.isna(self.values)
        return self.values[~missing] if missing.any() else self.values
