"""The names behind the numbers: what a model knows about its columns."""

from dataclasses import dataclass, field
from typing import Any, Literal

Kind = Literal["numeric", "categorical", "date"]
Task = Literal["classification", "regression"]


@dataclass(frozen=True)
class Column:
    """A feature or the target, and how its cells are written."""

    name: str
    kind: Kind
    categories: tuple[Any, ...] = ()  # in order; a category's code is its position
    decimal: str = "."  # the decimal mark of numbers
    day_first: bool = False  # whether 03/04/2024 is the third of April
    # Pairs of another way that the file wrote a category, and that category.
    spellings: tuple[tuple[str, str], ...] = field(default=(), compare=False, repr=False)


@dataclass(frozen=True)
class Schema:
    features: tuple[Column, ...]
    target: Column

    @property
    def task(self) -> Task:
        return "classification" if self.target.kind == "categorical" else "regression"

    @property
    def classes(self) -> tuple[Any, ...]:
        return self.target.categories

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @property
    def class_names(self) -> list[str]:
        return [label(value) for value in self.classes]


def label(value: Any) -> str:
    """A category or class as people write it: ``1``, never ``1.0``."""
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    return str(value)
