"""The names behind the numbers: what a model knows about its columns."""

from dataclasses import dataclass, field
from typing import Any, Literal

from dtviz.dataset.cells import Format, label

Kind = Literal["numeric", "categorical", "date"]
Task = Literal["classification", "regression"]


@dataclass(frozen=True)
class Column:
    """A feature or the target, and how its cells are written."""

    name: str
    kind: Kind
    categories: tuple[Any, ...] = ()  # in order; a category's code is its position
    format: Format = field(default=Format(), repr=False)
    ordered: bool = False  # the categories are a scale, such as S < M < L

    def with_format(self, form: Format) -> Column:
        return Column(self.name, self.kind, self.categories, form, self.ordered)

    def named(self, codes: tuple[int, ...]) -> tuple[int, ...]:
        """Without the category for unseen words, unless that is the only one."""
        has_others = self.format.others and codes[1:] and codes[-1] == len(self.categories) - 1
        return codes[:-1] if has_others else codes


@dataclass(frozen=True)
class Schema:
    features: tuple[Column, ...]
    target: Column
    positive: int | None = None  # the code of the class of interest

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
