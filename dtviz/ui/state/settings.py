"""The algorithm, preset and options that a visitor has picked."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from dtviz.dataset.encoding import Dataset
from dtviz.export.saved import documents
from dtviz.export.saved.saved_options import pack_options, unpack_options
from dtviz.learn.options import (
    PRUNING,
    SIZE_LIMITS,
    Options,
    Override,
    applies,
    criteria,
    pruning_kinds,
    resolve,
)
from dtviz.learn.recipes import RECIPES
from dtviz.tree.arrays import Path


@dataclass(frozen=True)
class Settings:
    """Hashable, so that it can be the key of a fit. Only options set by hand are held."""

    algorithm: str
    preset: str = "auto"
    chosen: tuple[tuple[str, Any], ...] = ()
    overrides: tuple[tuple[Path, Override], ...] = ()

    @classmethod
    def of(cls, algorithm: str, preset: str = "auto", **options: Any) -> "Settings":
        """From the keyword arguments of ``fit``."""
        overrides = options.pop("overrides", None) or {}
        return cls(algorithm, preset).with_options(**options).with_overrides(overrides)

    @property
    def options(self) -> dict[str, Any]:
        return dict(self.chosen) | ({"overrides": dict(self.overrides)} if self.overrides else {})

    def resolve(self, dataset: Dataset) -> Options:
        return resolve(dataset, self.algorithm, self.preset, self.options)

    def with_options(self, **changes: Any) -> "Settings":
        """A change of pruning takes away the options of the earlier kind."""
        chosen = dict(self.chosen)
        if "prune" in changes:
            kept = PRUNING.get(changes["prune"], ())
            others = {name for names in PRUNING.values() for name in names if name not in kept}
            chosen = {name: value for name, value in chosen.items() if name not in others}
            if "validation" in kept:
                chosen.setdefault("validation", 0.3)
        if isinstance(changes.get("validation"), list):
            changes["validation"] = tuple(changes["validation"])
        return replace(self, chosen=tuple(sorted((chosen | changes).items())))

    def without(self, *names: str) -> "Settings":
        return replace(self, chosen=tuple(entry for entry in self.chosen if entry[0] not in names))

    def with_overrides(self, overrides: Mapping[Path, Override]) -> "Settings":
        return replace(self, overrides=tuple(sorted(overrides.items())))

    def with_renamed(self, names: Mapping[str, str]) -> "Settings":
        def renamed(choice: Override) -> Override:
            if isinstance(choice, tuple):
                return names.get(choice[0], choice[0]), choice[1]
            return choice and names.get(choice, choice)

        return self.with_overrides({path: renamed(choice) for path, choice in self.overrides})

    def with_algorithm(self, algorithm: str) -> "Settings":
        """The size limits carry over. The rest would make it a mixture of the two."""
        if algorithm == self.algorithm:
            return self
        limits = tuple(entry for entry in self.chosen if entry[0] in SIZE_LIMITS)
        return Settings(algorithm, self.preset, limits, self.overrides)

    def suited_to(self, dataset: Dataset) -> "Settings":
        """Without whatever cannot apply to this table."""
        settings, schema = self, dataset.schema
        if schema.task == "regression" and not RECIPES[self.algorithm].regression:
            settings = self.with_algorithm(next(n for n, r in RECIPES.items() if r.regression))
        recipe, chosen = RECIPES[settings.algorithm], dict(settings.chosen)
        unfit = [name for name in chosen if not applies(name, recipe)]
        if chosen.get("criterion") not in criteria(recipe, schema):
            unfit.append("criterion")
        rows = chosen.get("validation")
        lost_rows = isinstance(rows, tuple) and max(rows) > len(dataset.frame)
        if lost_rows or chosen.get("prune") not in (None, *pruning_kinds(recipe)):
            unfit += ["prune", "validation"]
        kept = {
            path: choice
            for path, choice in self.overrides
            if choice is None or _can_ask(dataset, choice)
        }
        return settings.without(*unfit).with_overrides(kept)


def pack_columns(columns: Mapping[int, Settings]) -> str:
    """The Compare page's columns as one text, which a link can carry among the page choices."""
    listed = map(columns.get, range(max(columns, default=-1) + 1))
    return documents.dumps([c and [c.algorithm, c.preset, pack_options(c.options)] for c in listed])


def unpack_columns(text: object, dataset: Dataset) -> dict[int, Settings]:
    with documents.reading("link"):
        columns = {
            place: Settings.of(entry[0], entry[1], **unpack_options(entry[2]))
            for place, entry in enumerate(documents.loads(str(text or "[]"))[: len(RECIPES)])
            if entry is not None
        }
        for column in columns.values():
            column.resolve(dataset)  # refuses what a fit would
    return {place: column.suited_to(dataset) for place, column in columns.items()}


def _can_ask(dataset: Dataset, choice: str | tuple[str, float]) -> bool:
    name = choice if isinstance(choice, str) else choice[0]
    column = next((column for column in dataset.schema.features if column.name == name), None)
    return column is not None and (isinstance(choice, str) or column.kind != "categorical")
