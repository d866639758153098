"""Completes and scores a split that was chosen by hand, with the measures that the search uses."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from dtviz.dataset.weights import weighted_sum
from dtviz.kernels import Floats, Longs
from dtviz.learn.branch_table import gain_of
from dtviz.learn.candidates import CANDIDATE, BestSplit, Candidate, Verdict
from dtviz.learn.config import VARIANCE, GrowthConfig
from dtviz.learn.engine.buffers import NodeRows
from dtviz.learn.engine.training_rows import TrainingRows
from dtviz.learn.impurity import class_impurity, tie_tolerance
from dtviz.learn.search import record_gain, record_ratio
from dtviz.tree.arrays import Path
from dtviz.tree.splits import UNKNOWN, Split

# For each path: a feature, whose best split is taken; a split; or None, to stop there.
HandChoices = Mapping[Path, int | Split | None]

_NO_LOGS = np.empty(0)


@dataclass(frozen=True)
class ScoredSplit:
    split: Split
    candidate: Candidate


def split_by_hand(
    choice: int | Split, rows: NodeRows, training: TrainingRows, config: GrowthConfig
) -> ScoredSplit | None:
    """None if it cannot divide the rows. The limits on size yield to a choice made by hand."""
    feature = choice.feature if isinstance(choice, Split) else choice
    searched = training.search(rows, config, feature)
    if not searched.root_split:
        searched = training.search(rows, config.without_size_limits(), feature)
    weight = float(searched.root["weight"])
    best = Candidate.of(searched.out.candidates[feature], weight)
    if not isinstance(choice, Split):
        return ScoredSplit(split, best) if (split := searched.root_split) else None

    cells = training.dataset.x[feature, rows.ids]
    splits = [_completed(choice, cells)]
    if config.split_on_gaps and choice.gap_branch is None and np.isnan(cells).any():
        splits = [replace(splits[0], gap_branch=b) for b in range(splits[0].n_branches)]
    tolerance, scored = tie_tolerance(searched.root, config) * weight, []
    for split in splits:
        branches = split.branches_of(cells)
        if len(np.unique(branches[branches != UNKNOWN])) > 1:
            candidate = _score(split, branches, rows, training.n_values, best, tolerance, config)
            scored.append(ScoredSplit(split, candidate))
    return max(reversed(scored), key=lambda one: one.candidate.gain, default=None)


def _completed(split: Split, cells: Floats) -> Split:
    """The categories that are in no group make one more. A cut notes the values beside it."""
    values = np.unique(cells[~np.isnan(cells)])
    if split.groups:
        others = np.setdiff1d(values, [code for group in split.groups for code in group])
        rest = (tuple(map(int, others)),) if len(others) else ()
        return replace(split, groups=split.groups + rest)
    if len(split.cuts) == 1:
        at = int(np.searchsorted(values, split.cuts[0], "left" if split.strict else "right"))
        if 0 < at < len(values):
            return replace(split, between=(float(values[at - 1]), float(values[at])))
    return split


def _score(
    split: Split,
    branches: Longs,
    rows: NodeRows,
    n_values: int,
    best: Candidate,
    tolerance: float,
    config: GrowthConfig,
) -> Candidate:
    """It bears the penalty of the feature's ``best`` split, or it could seem to beat that."""
    placed, node_weight = branches != UNKNOWN, float(rows.weights.sum())
    branches, weights, targets = branches[placed], rows.weights[placed], rows.targets[placed]
    branch_weights = np.bincount(branches, weights, split.n_branches).astype(float)
    record = np.zeros(1, CANDIDATE)[0]
    record["known"], record["verdict"] = weights.sum(), Verdict.ELIGIBLE
    if config.impurity == VARIANCE:
        deviations = targets - np.average(targets, weights=weights)
        cells = np.bincount(branches, weights * deviations, split.n_branches)
    else:
        places = branches * n_values + targets.astype(int)
        cells = np.bincount(places, weights, split.n_branches * n_values)
    table = cells.astype(float).reshape(-1, n_values)
    totals = table.sum(axis=0)
    record["known_impurity"] = (
        weighted_sum(deviations**2, weights)
        if config.impurity == VARIANCE
        else class_impurity(totals, float(totals.sum()), config, _NO_LOGS)
    )
    gain = gain_of(table, branch_weights, totals, config, _NO_LOGS)
    penalty = best.penalty * node_weight
    found = BestSplit(0, True, gain, penalty, best.n_ways, branch_weights, UNKNOWN)
    record_gain(record, found, node_weight, tolerance, config)
    record_ratio(record, branch_weights, node_weight, config, _NO_LOGS)
    record["threshold"] = cut = split.cuts[0] if len(split.cuts) == 1 else np.nan
    record["below"], record["above"] = split.between or (cut, cut)
    return Candidate.of(record, node_weight)
