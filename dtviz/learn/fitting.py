"""One fit from start to end: set rows aside, grow the tree, prune it."""

import math
import os
from dataclasses import dataclass, replace

import numpy as np

from dtviz.dataset.encoding import Dataset, Rows, encode_like
from dtviz.errors import DataError
from dtviz.kernels import Flags, Records
from dtviz.learn.config import GrowthConfig
from dtviz.learn.engine.threads import Forced, Grower
from dtviz.learn.folds import random_share
from dtviz.learn.options import Options
from dtviz.learn.progress import Progress
from dtviz.learn.pruning import holdout
from dtviz.learn.pruning.cost_complexity import PruningPath
from dtviz.learn.pruning.error_based import collapse, prune_by_errors
from dtviz.tree.arrays import Path, Tree

_USUAL_THREADS, _MOST_THREADS = 4, 64


@dataclass(frozen=True, eq=False)
class Fit:
    options: Options
    source: Dataset  # every row that was given
    grower: Grower  # for `learn` alone; others use NodeSearch
    held_out: Dataset | None
    grown: Tree  # before any pruning
    tree: Tree
    decisions: Records | None = None  # of holdout pruning; their `node` is one of `grown`

    @property
    def dataset(self) -> Dataset:
        """The rows that the tree was grown from."""
        return self.grower.dataset

    @property
    def config(self) -> GrowthConfig:
        return self.grower.config

    @property
    def threads(self) -> int:
        return self.grower.threads

    @property
    def unfit_overrides(self) -> list[Path]:
        """Those that name no node, or a feature that cannot split its rows."""
        nodes = {
            path: self.grown.nodes[self.grown.nearest(path)] for path in self.options.overrides
        }
        return [p for p, node in nodes.items() if node["depth"] != len(p) or not node["forced"]]


def learn(dataset: Dataset, options: Options, progress: Progress | None = None) -> Fit:
    training, held_out = _set_aside(dataset, options)
    config = options.config(len(dataset.x))
    if not config.fractional:
        training = _without_blank_rows(training)
    threads = min(options.threads or min(os.cpu_count() or 1, _USUAL_THREADS), _MOST_THREADS)
    grower = Grower(training, config, _forced(dataset, options), threads)
    grown = grower.grow(progress)
    return prune(Fit(options, dataset, grower, held_out, grown, grown), options)


def learn_as_told(dataset: Dataset, options: Options) -> Fit:
    """Refuses an override that cannot be obeyed, which a fold or the app would pass over."""
    fit = learn(dataset, options)
    if unfit := fit.unfit_overrides:
        raise DataError("fit.override_unfit", path=str(unfit[0]))
    return fit


def prune(fit: Fit, options: Options) -> Fit:
    """Prunes a fit's grown tree by these options, without growing it again."""
    tree, decisions = fit.grown, None
    if options.collapse:
        tree = collapse(tree, _protected(tree))
    if options.prune == "error":
        raising = options.subtree_raising
        tree = prune_by_errors(tree, fit.grower, _protected(tree), options.confidence, raising)
    elif options.prune == "cost-complexity":
        path = pruning_path(tree, options)
        tree = path.at(options.cp * path.root_cost)
    elif options.prune and fit.held_out:
        before = options.prune == "holdout-pre"
        decisions = holdout.decide(tree, fit.held_out, _protected(tree), before=before)
        pruned = holdout.apply_decisions(tree, decisions)
        decisions["node"], tree = tree.nodes["origin"][decisions["node"]], pruned
    if options.max_leaves is not None:
        tree = pruning_path(tree, options).within(options.max_leaves)
    return replace(fit, options=options, tree=tree, decisions=decisions)


def pruning_path(tree: Tree, options: Options) -> PruningPath:
    return PruningPath(tree, tree.nodes[options.cost].copy(), _protected(tree))


def _protected(tree: Tree) -> Flags:
    """Pruning leaves alone the nodes chosen by hand, and so the nodes above them too."""
    protected = np.zeros(len(tree), bool)
    for node in np.flatnonzero(tree.nodes["forced"]):
        protected[tree.lineage(int(node))] = True
    return protected


def _set_aside(dataset: Dataset, options: Options) -> tuple[Dataset, Dataset | None]:
    validation = options.validation
    if validation is None:
        return dataset, None
    if isinstance(validation, Rows):
        return dataset, encode_like(validation, dataset)
    if isinstance(validation, float):
        aside = random_share(dataset, validation)
    elif max(validation) > len(dataset.frame):
        raise DataError("fit.no_such_row", row=max(validation), rows=len(dataset.frame))
    else:
        aside = np.isin(dataset.positions + 1, validation)
    if aside.all():
        raise DataError("fit.nothing_to_train_on")
    held_out = dataset.take(np.flatnonzero(aside)) if aside.any() else None
    return dataset.take(np.flatnonzero(~aside)), held_out


def _without_blank_rows(dataset: Dataset) -> Dataset:
    """No test or surrogate can place a row without any feature, so CART leaves it out."""
    blank = np.flatnonzero(np.isnan(dataset.x[0]))
    for cells in dataset.x[1:]:
        blank = blank[np.isnan(cells[blank])]
    if len(blank) in (0, dataset.n_rows):
        return dataset
    return dataset.take(np.setdiff1d(np.arange(dataset.n_rows), blank))


def _forced(dataset: Dataset, options: Options) -> Forced:
    forced: dict[Path, tuple[int, float] | None] = {}
    for path, choice in options.overrides.items():
        name, threshold = choice if isinstance(choice, tuple) else (choice, math.nan)
        forced[path] = None if name is None else (dataset.schema.names.index(name), threshold)
    return forced
