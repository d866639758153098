"""The algorithm, preset and options that a visitor has picked."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, cast

from dtviz.dataset.encoding import Dataset
from dtviz.errors import DataError
from dtviz.export.saved import documents
from dtviz.export.saved.saved_options import pack_options, unpack_options
from dtviz.learn.options import (
    PRUNING,
    SIZE_LIMITS,
    Options,
    applies,
    criteria,
    preset_for,
    pruning_kinds,
    resolve,
)
from dtviz.learn.overrides import Override
from dtviz.learn.recipes import RECIPES
from dtviz.tree.arrays import Path

# These say what the table means, so they hold whichever algorithm is in use.
SHARED = ("positive", "costs", "drop_copies")


@dataclass(frozen=True)
class Settings:
    """Hashable, so that it can be the key of a fit. Only options set by hand are held."""

    algorithm: str
    preset: str = "auto"
    chosen: tuple[tuple[str, Any], ...] = ()
    overrides: tuple[tuple[Path, Override], ...] = ()

    @classmethod
    def of(cls, algorithm: str, preset: str = "auto", **options: Any) -> Settings:
        """From the keyword arguments of ``fit``."""
        overrides = options.pop("overrides", None) or {}
        return cls(algorithm, preset).with_options(**options).with_overrides(overrides)

    @property
    def options(self) -> dict[str, Any]:
        options = dict(self.chosen)
        if isinstance(options.get("costs"), tuple):
            options["costs"] = dict(options["costs"])
        return options | ({"overrides": dict(self.overrides)} if self.overrides else {})

    @property
    def own_preset(self) -> str:
        return preset_for(RECIPES[self.algorithm], self.preset)

    def resolve(self, dataset: Dataset) -> Options:
        return resolve(dataset, self.algorithm, self.own_preset, self.options)

    def with_options(self, **changes: Any) -> Settings:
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
        if isinstance(changes.get("costs"), Mapping):
            changes["costs"] = tuple(changes["costs"].items())
        return replace(self, chosen=tuple(sorted((chosen | changes).items())))

    def for_pruning(self, kind: str, in_force: Options) -> Settings:
        """The settings whose tree this kind of pruning cuts. Cross-validation belongs to the tuned
        preset, and the other kinds to a tree that is grown in full."""
        if kind == "cross-validation":
            if in_force.prune == kind:
                return self
            return replace(self.with_options(prune=kind), preset="tuned").without("prune")
        settings = self.without("max_leaves")
        if in_force.preset != "tuned":
            return settings
        return replace(settings.without(*PRUNING["cross-validation"], "prune"), preset="practical")

    def without(self, *names: str) -> Settings:
        return replace(self, chosen=tuple(entry for entry in self.chosen if entry[0] not in names))

    def with_overrides(self, overrides: Mapping[Path, Override]) -> Settings:
        return replace(self, overrides=tuple(sorted(overrides.items())))

    def with_interest(self, name: str | None, cost: float = 1.0) -> Settings:
        """The class of interest, and how many false alarms a miss is worth."""
        settings = self.without("positive", "costs")
        if name is None:
            return settings
        return settings.with_options(positive=name, **{"costs": {name: cost}} if cost != 1 else {})

    def with_shared(self, other: Settings) -> Settings:
        shared = {name: value for name, value in other.chosen if name in SHARED}
        return self.without(*SHARED).with_options(**shared)

    def with_renamed(self, names: Mapping[str, str]) -> Settings:
        def renamed(choice: Override) -> Override:
            if isinstance(choice, tuple):
                return cast(Override, (names.get(choice[0], choice[0]), *choice[1:]))
            return choice and names.get(choice, choice)

        return self.with_overrides({path: renamed(choice) for path, choice in self.overrides})

    def with_algorithm(self, algorithm: str) -> Settings:
        """The size limits and the shared options carry over. The rest belong to one algorithm."""
        if algorithm == self.algorithm:
            return self
        limits = tuple(entry for entry in self.chosen if entry[0] in (*SIZE_LIMITS, *SHARED))
        return Settings(algorithm, self.preset, limits, self.overrides)

    def suited_to(self, dataset: Dataset) -> Settings:
        """Without whatever cannot apply to this table."""
        settings, schema = self, dataset.schema
        if schema.task == "regression" and not RECIPES[self.algorithm].regression:
            settings = self.with_algorithm(next(n for n, r in RECIPES.items() if r.regression))
        recipe, chosen = RECIPES[settings.algorithm], dict(settings.chosen)
        unfit = [name for name in chosen if not applies(name, recipe)]
        if chosen.get("criterion") not in criteria(recipe, schema):
            unfit.append("criterion")
        given = settings.options
        unfit += [n for n in SHARED if n in given and not _is_valid(dataset, n, given[n])]
        rows = chosen.get("validation")
        lost_rows = isinstance(rows, tuple) and max(rows) > len(dataset.frame)
        if lost_rows or chosen.get("prune") not in (None, *pruning_kinds(recipe)):
            unfit += ["prune", "validation"]
        kept = {
            path: choice
            for path, choice in self.overrides
            if _is_valid(dataset, "overrides", {path: choice})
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


def _is_valid(dataset: Dataset, name: str, value: Any) -> bool:
    """Whether the table still has the columns, categories or classes that an option names."""
    try:
        resolve(dataset, "cart", "auto", {name: value})
    except DataError:
        return False
    return True
