"""One fit from start to end: set rows aside, grow the tree, prune it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from dtviz.dataset.copies import EqualRows
from dtviz.dataset.encoding import Dataset, Rows, encode_like
from dtviz.errors import DataError
from dtviz.kernels import Floats, Records
from dtviz.learn.config import GrowthConfig
from dtviz.learn.engine.threads import Grower
from dtviz.learn.engine.training_rows import SortedTable, TrainingRows
from dtviz.learn.folds import random_share
from dtviz.learn.hand_splits import HandChoices
from dtviz.learn.options import Options
from dtviz.learn.overrides import hand_choice
from dtviz.learn.progress import Progress, part_of
from dtviz.learn.pruning import holdout
from dtviz.learn.pruning.cost_complexity import PruningPath, protected_nodes
from dtviz.learn.pruning.cross_validated import N_FOLDS, Tuning, tune
from dtviz.learn.pruning.error_based import collapse, prune_by_errors
from dtviz.tree.arrays import Path, Tree
from dtviz.tree.splits import Chooser, Split

_USUAL_THREADS, _MOST_THREADS = 4, 64


@dataclass(frozen=True)
class Origin:
    """Why a tree from another library may have passed over the best split of the given rows."""

    causes: tuple[str, ...]  # at any node
    of_features: Mapping[str, str]  # where the best split is on that feature


@dataclass(frozen=True, eq=False)
class Fit:
    options: Options
    config: GrowthConfig
    source: Dataset  # every row that was given
    training: TrainingRows  # for `learn` alone; others use NodeSearch
    held_out: Dataset | None
    by_hand: HandChoices
    grown: Tree  # before any pruning
    tree: Tree
    decisions: Records | None = None  # of holdout pruning; their `node` is one of `grown`
    tuning: Tuning | None = None  # of a size chosen by cross-validation
    origin: Origin | None = None  # of a tree from another library; see given.py

    def require_own(self) -> None:
        """For whatever grows or prunes the tree again."""
        if self.origin:
            raise DataError("imported.no_refit")

    @property
    def dataset(self) -> Dataset:
        """The rows that the tree was grown from."""
        return self.training.dataset

    @property
    def threads(self) -> int:
        return self.training.threads

    @property
    def unfit_overrides(self) -> list[Path]:
        """Those that name no node, or a split that cannot divide its rows."""
        nodes = {path: self.grown.nodes[self.grown.nearest(path)] for path in self.by_hand}
        return [
            path
            for path, node in nodes.items()
            if node["depth"] != len(path) or node["chosen_by"] != Chooser.HAND
        ]

    @property
    def fixed_choices(self) -> HandChoices:
        """The choices made by hand, with the splits above them. A fit of other rows must keep
        those splits, or a path would lead to another node."""
        fixed: dict[Path, Split] = {}
        for path in self.by_hand.keys() - set(self.unfit_overrides):
            *above, node = self.grown.lineage(self.grown.find(path))
            is_feature = isinstance(self.by_hand[path], int)
            nodes = above if self.grown.is_leaf[node] or is_feature else [*above, node]
            fixed |= {self.grown.path(one): self.grown.split(one) for one in nodes}
        return {**self.by_hand, **fixed}


def learn(dataset: Dataset, options: Options, progress: Progress | None = None) -> Fit:
    dataset = options.with_positive(dataset)
    if options.drop_copies:
        dataset = replace(dataset.take(EqualRows(dataset).firsts), counts=None)
    strict = options.config(len(dataset.x)).strict
    by_hand = {p: hand_choice(c, dataset.schema, strict) for p, c in options.overrides.items()}
    return _learn(dataset, options, by_hand, None, progress)


def learn_as_told(dataset: Dataset, options: Options) -> Fit:
    """Refuses an override that cannot be obeyed, which a fold or the app would pass over."""
    fit = learn(dataset, options)
    if unfit := fit.unfit_overrides:
        raise DataError("fit.override_unfit", path=str(unfit[0]))
    return fit


class Refitter:
    """Repeats a fit on parts of its rows, such as folds or resamples. It sorts them only once."""

    def __init__(self, fit: Fit) -> None:
        fit.require_own()
        self._options, self._by_hand = fit.options, fit.fixed_choices
        self._table = SortedTable(fit.source, fit.threads)

    def fit(
        self,
        part: Dataset,
        progress: Progress | None = None,
        options: Options | None = None,
        by_hand: HandChoices | None = None,
    ) -> Fit:
        """``part`` is ``fit.source.with_counts(…)``. The last two replace the fit's own."""
        by_hand = self._by_hand if by_hand is None else by_hand
        return _learn(part, options or self._options, by_hand, self._table, progress)


def prune(fit: Fit, options: Options) -> Fit:
    """Prunes a fit's grown tree by these options, without growing it again."""
    fit.require_own()
    tree, decisions = fit.grown, None
    if options.collapse:
        tree = collapse(tree, protected_nodes(tree))
    if options.prune == "error":
        tree = prune_by_errors(
            tree, fit.training, fit.config, options.confidence, options.subtree_raising
        )
    elif options.prune == "cost-complexity":
        path = pruning_path(tree, options)
        tree = path.at(options.cp * path.root_cost)
    elif options.prune == "cross-validation" and fit.tuning:
        tree = fit.tuning.tree(options)
    elif options.prune and fit.held_out:
        before = options.prune == "holdout-pre"
        decisions = holdout.decide(tree, fit.held_out, protected_nodes(tree), before=before)
        pruned = holdout.apply_decisions(tree, decisions)
        decisions["node"], tree = tree.nodes["origin"][decisions["node"]], pruned
    if options.max_leaves is not None and options.prune != "cross-validation":
        tree = pruning_path(tree, options).within(options.max_leaves)
    return replace(fit, options=options, tree=tree, decisions=decisions)


def pruning_path(tree: Tree, options: Options) -> PruningPath:
    if options.preset == "tuned" and options.prune != "cost-complexity":
        return PruningPath.by_gain(tree)
    return PruningPath.by_cost(tree, options.cost)


def _learn(
    dataset: Dataset,
    options: Options,
    by_hand: HandChoices,
    table: SortedTable | None,
    progress: Progress | None,
) -> Fit:
    rows, held_out = _set_aside(dataset, options)
    config, is_tuned = options.config(len(dataset.x)), options.prune == "cross-validation"
    if not (config.fractional or config.split_on_gaps):
        rows = _without_blank_rows(rows)
    cores = os.process_cpu_count() or 1
    threads = min(options.threads or min(cores, _USUAL_THREADS), _MOST_THREADS)
    training = _training_rows(rows, options, config, threads)
    if is_tuned and table is None:
        table = SortedTable(rows, training.threads)
    steps = 1 + N_FOLDS * is_tuned
    grown = Grower(training, config, by_hand).grow(part_of(progress, 0, steps), table)
    fit = Fit(options, config, dataset, training, held_out, by_hand, grown, grown)
    if is_tuned:
        fixed = fit.fixed_choices

        def grow(part: Dataset) -> Tree:
            return Grower(_training_rows(part, options, config, 1), config, fixed).grow(None, table)

        rest = part_of(progress, 1, steps, N_FOLDS)
        fit = replace(fit, tuning=tune(grown, training.dataset, grow, training.threads, rest))
    return prune(fit, options)


def _training_rows(
    dataset: Dataset, options: Options, config: GrowthConfig, threads: int
) -> TrainingRows:
    dataset = dataset.with_mean_weight_of_one()
    return TrainingRows(dataset, config, _class_weights(dataset, options), threads)


def _class_weights(dataset: Dataset, options: Options) -> Floats | None:
    """The costs, scaled so that the rows weigh as much with them as without."""
    if options.costs is None:
        return None
    totals = dataset.class_totals
    if isinstance(options.costs, str):
        costs = 1 / np.where(totals > 0, totals, totals.max())
    else:
        costs = np.array([options.costs.get(value, 1.0) for value in dataset.schema.classes])
    return None if (costs == costs[0]).all() else costs * (totals.sum() / (totals @ costs))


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
        aside = np.isin(dataset.positions + 1, validation) * dataset.row_counts
    if not (kept := dataset.row_counts - aside).any():
        raise DataError("fit.nothing_to_train_on")
    return dataset.with_counts(kept), dataset.with_counts(aside) if aside.any() else None


def _without_blank_rows(dataset: Dataset) -> Dataset:
    """No split or surrogate can place a row without any feature, so CART leaves it out."""
    blank = np.flatnonzero(np.isnan(dataset.x[0]))
    for cells in dataset.x[1:]:
        blank = blank[np.isnan(cells[blank])]
    if len(blank) in (0, dataset.n_rows):
        return dataset
    return dataset.take(np.setdiff1d(np.arange(dataset.n_rows), blank))
