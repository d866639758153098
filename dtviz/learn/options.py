"""Checks the options of a fit, fills in the preset's, and turns them into a ``GrowthConfig``."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

import numpy as np

from dtviz.dataset.cells import label
from dtviz.dataset.encoding import Dataset, Rows
from dtviz.dataset.frames import as_frame
from dtviz.dataset.schema import Schema
from dtviz.errors import DataError, one_of, require
from dtviz.learn.config import IMPURITIES, NO_LIMIT, GrowthConfig
from dtviz.learn.overrides import Override, checked_overrides, code_of, is_number, is_whole
from dtviz.learn.recipes import PRACTICAL_FROM, PRESETS, RECIPES, TUNED_LEAVES, Preset, Recipe
from dtviz.table.table import Table
from dtviz.tree.arrays import Path, Tree

PRUNING_KINDS = ("cross-validation", "error", "cost-complexity", "holdout", "holdout-pre")
_TUNING, _ERROR, _COST = ((kind,) for kind in PRUNING_KINDS[:3])
_HOLDOUT = PRUNING_KINDS[3:]
MOST_COST = 1e6  # and its inverse is the least


@dataclass(frozen=True)
class Spec:
    """The values that an option takes."""

    kind: Literal[
        "whole", "number", "switch", "choice", "validation", "overrides", "class", "costs"
    ]
    least: float = 0.0
    most: float | None = None
    step: float | None = None  # of its field in the app
    pruning: tuple[str, ...] = ()  # the kinds of pruning that it belongs to
    in_app: bool = True


def _option(default: Any, *spec: Any, **more: Any) -> Any:
    return field(default=default, metadata={"spec": Spec(*spec, **more)})


@dataclass(frozen=True, eq=False)
class Options:
    """Everything that decides a fit. A limit that is None does not bind.

    This is the one list of options. The checks, the app's form, the command, links and the
    scikit-learn estimators are all made from it.
    """

    algorithm: str
    preset: str
    criterion: str = _option("", "choice")
    max_depth: int | None = _option(None, "whole", 0)
    max_leaves: int | None = _option(None, "whole", 1)
    min_samples_split: int | None = _option(None, "whole", 2)
    min_samples_leaf: int | None = _option(None, "whole", 1)
    # None asks only for some gain; 0 takes a split without any.
    min_gain: float | None = _option(None, "number", step=0.01)
    max_surrogates: int | None = _option(0, "whole", 0)
    average_gain: bool = _option(False, "switch")
    cut_penalty: bool = _option(False, "switch")
    split_penalty: bool = _option(False, "switch")
    snap_thresholds: bool = _option(False, "switch")
    collapse: bool = _option(False, "switch")
    prune: str | None = _option(None, "choice")
    # Cross-validation chooses either of these two that is None.
    leaves: int | None = _option(None, "whole", 1, pruning=_TUNING)
    shrinkage: float | None = _option(None, "number", step=10.0, pruning=_TUNING)
    confidence: float = _option(0.25, "number", 1e-9, 0.5, step=0.05, pruning=_ERROR)
    subtree_raising: bool = _option(True, "switch", pruning=_ERROR)
    cp: float = _option(0.01, "number", step=0.005, pruning=_COST)
    cost: str = _option("errors", "choice", pruning=_COST)
    validation: Rows | float | tuple[int, ...] | None = field(
        default=None, metadata={"spec": Spec("validation", 1e-9, 1 - 1e-9, 0.05, _HOLDOUT)}
    )
    # The class of interest. None is the rarer of two.
    positive: Any = field(default=None, metadata={"spec": Spec("class", in_app=False)})
    costs: Mapping[Any, float] | str | None = field(
        default=None, metadata={"spec": Spec("costs", in_app=False)}
    )
    drop_copies: bool = _option(False, "switch")
    overrides: Mapping[Path, Override] = field(
        default_factory=dict, metadata={"spec": Spec("overrides", in_app=False)}
    )
    threads: int | None = _option(None, "whole", 1, in_app=False)

    @property
    def recipe(self) -> Recipe:
        return RECIPES[self.algorithm]

    def title_of(self, tree: Tree) -> str:
        """What grew the tree."""
        return "scikit-learn" if tree.is_imported else self.recipe.title

    def with_positive(self, dataset: Dataset) -> Dataset:
        """With the class of interest that these options name."""
        if self.positive is None:
            return dataset
        positive = dataset.schema.classes.index(self.positive)
        return replace(dataset, schema=replace(dataset.schema, positive=positive))

    def config(self, n_features: int) -> GrowthConfig:
        preset: Preset = getattr(self.recipe, self.preset)
        surrogates = n_features if self.max_surrogates is None else self.max_surrogates
        most_leaves = NO_LIMIT
        if self.preset == "tuned" and self.max_leaves is not None:
            most_leaves = min(max(self.max_leaves, TUNED_LEAVES), NO_LIMIT)
        return preset.config._replace(
            impurity=IMPURITIES[self.criterion],
            snap_thresholds=self.snap_thresholds,
            average_gain=self.average_gain,
            cut_penalty=self.cut_penalty,
            split_penalty=self.split_penalty,
            max_leaves=most_leaves,
            max_surrogates=min(surrogates, n_features - 1),
            max_depth=NO_LIMIT if self.max_depth is None else min(self.max_depth, NO_LIMIT),
            min_split=float(min(self.min_samples_split or 0, NO_LIMIT)),
            min_leaf=float(min(self.min_samples_leaf or 0, NO_LIMIT)),
            min_gain=self.min_gain or 0.0,
            needs_gain=self.min_gain is None,
            leaf_price=self.cp if self.prune == "cost-complexity" else -1.0,
            cost_is_impurity=self.cost == "impurity",
        )


SPECS: dict[str, Spec] = {f.name: f.metadata["spec"] for f in fields(Options) if f.metadata}
OPTION_NAMES = tuple(SPECS)
SIZE_LIMITS = ("max_depth", "max_leaves")
# Each kind of pruning, with the options that belong to it.
PRUNING = {kind: tuple(n for n in SPECS if kind in SPECS[n].pruning) for kind in PRUNING_KINDS}


def resolve(dataset: Dataset, algorithm: str, preset: str, given: Mapping[str, Any]) -> Options:
    """The options in full. One that is unknown, out of range or out of place is refused."""
    one_of("algorithm", algorithm, RECIPES)
    one_of("preset", preset, PRESETS)
    recipe, schema = RECIPES[algorithm], dataset.schema
    if schema.task == "regression" and not recipe.regression:
        raise DataError("fit.needs_classes", algorithm=recipe.title, target=schema.target.name)
    if preset == "auto":
        preset = _automatic(dataset.n_cases, recipe, given)
    if getattr(recipe, preset) is None:
        raise DataError("option.not_tuned", algorithm=recipe.title)

    values = {"criterion": criteria(recipe, schema)[0], **getattr(recipe, preset).options}
    if recipe.pruning and any(name in given for name in PRUNING[recipe.pruning]):
        values["prune"] = recipe.pruning
    values |= {name: _checked(name, value, recipe, schema) for name, value in given.items()}

    prune = values.get("prune")
    for name in given:
        if (kinds := SPECS[name].pruning) and prune not in kinds:
            raise DataError("option.needs_pruning", name=name, kind=kinds[0])
    if prune in _HOLDOUT and values.get("validation") is None:
        raise DataError("option.needs_validation", kind=prune)
    return Options(algorithm, preset, **values)


def _automatic(n_cases: int, recipe: Recipe, given: Mapping[str, Any]) -> str:
    """CART is tuned, unless it is given an option that belongs to rpart's way of working."""
    if n_cases < PRACTICAL_FROM:
        return "textbook"
    own_pruning = "prune" not in given or given["prune"] in _TUNING
    of_rpart = any(name in given for name in (*PRUNING["cost-complexity"], "max_surrogates"))
    return "tuned" if recipe.tuned and own_pruning and not of_rpart else "practical"


def preset_for(recipe: Recipe, preset: str) -> str:
    """Where algorithms share a preset, one that cannot be tuned is practical."""
    return "practical" if preset == "tuned" and not recipe.tuned else preset


def criteria(recipe: Recipe, schema: Schema) -> tuple[str, ...]:
    return ("variance",) if schema.task == "regression" else recipe.criteria


def pruning_kinds(recipe: Recipe) -> tuple[str, ...]:
    """Error-based pruning moves subtrees about, which surrogates could not follow."""
    barred = _TUNING if recipe.textbook.config.fractional else _ERROR
    return tuple(kind for kind in PRUNING if kind not in barred)


def choices(name: str, recipe: Recipe, schema: Schema) -> tuple[str | None, ...]:
    """Of an option whose kind is "choice"."""
    return {
        "criterion": criteria(recipe, schema),
        "prune": (None, *pruning_kinds(recipe)),
        "cost": ("errors", "impurity"),
    }[name]


def applies(name: str, recipe: Recipe) -> bool:
    if kinds := SPECS[name].pruning:
        return kinds[0] in pruning_kinds(recipe)
    return name in recipe.extras or not any(name in other.extras for other in RECIPES.values())


def _checked(name: str, value: Any, recipe: Recipe, schema: Schema) -> Any:
    if name not in OPTION_NAMES:
        raise DataError("option.unknown", name=name, names=OPTION_NAMES)
    if not applies(name, recipe):
        raise DataError("option.other_algorithm", name=name, algorithm=recipe.title)
    spec = SPECS[name]
    match spec.kind:
        case "choice":
            return one_of(name, value, choices(name, recipe, schema))
        case "switch":
            require(name, value, isinstance(value, bool | np.bool_), "switch")
            return bool(value)
        case "overrides":
            return checked_overrides(value, schema)
        case "class" | "costs" if value is not None:
            if not schema.classes:
                raise DataError("option.needs_classes", name=name, target=schema.target.name)
            if spec.kind == "costs":
                return _costs(value, schema)
            return schema.classes[code_of(value, schema.target)]
        case "validation":
            return _validation(value)
    if value is None and spec.pruning in ((), _TUNING):
        return None
    if spec.kind == "whole":
        require(name, value, is_whole(value) and value >= spec.least, "whole", least=spec.least)
        return int(value)
    is_in_range = is_number(value) and spec.least <= value <= (spec.most or sys.float_info.max)
    require(name, value, is_in_range, name if spec.most else "not_negative")
    return float(value)


def _costs(value: Any, schema: Schema) -> dict[Any, float] | str:
    if isinstance(value, str) and value == "balanced":
        return value
    require("costs", value, isinstance(value, Mapping), "costs")
    costs = {}
    for name, cost in value.items():
        if not (is_number(cost) and 1 / MOST_COST <= cost <= MOST_COST):
            raise DataError("option.bad_cost", name=label(name), value=repr(cost)[:60])
        costs[schema.classes[code_of(name, schema.target)]] = float(cost)
    return costs


def _validation(value: Any) -> Rows | float | tuple[int, ...] | None:
    if isinstance(value, Table):
        return value.rows
    if value is None or isinstance(value, Rows):
        return value
    if hasattr(value, "columns"):
        return Rows(as_frame(value))
    if is_number(value):
        require("validation", value, 0 < value < 1, "validation")
        return float(value)
    value = value.tolist() if isinstance(value, np.ndarray) else value
    is_list = isinstance(value, list | tuple | range) and len(value) > 0
    is_rows = is_list and all(is_whole(row) and row > 0 for row in value)
    require("validation", value, is_rows, "validation")
    return tuple(sorted({int(row) for row in value}))
