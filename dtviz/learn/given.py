"""A fit of a tree that another library grew, so that it can be explained on some rows."""

from dataclasses import replace

import numpy as np

from dtviz.dataset.encoding import Dataset
from dtviz.kernels import Floats
from dtviz.learn.config import ENTROPY, GrowthConfig
from dtviz.learn.engine.training_rows import TrainingRows
from dtviz.learn.fitting import Fit, Origin
from dtviz.learn.options import Options
from dtviz.tree.arrays import Tree
from dtviz.tree.routing import visits
from dtviz.tree.splits import ONE_CUT

_CLOSE = 1e-6  # what 32 bits and a scaler can move a threshold by, as a share of its size


def fit_of(tree: Tree, dataset: Dataset, options: Options, origin: Origin) -> Fit:
    """The fit's ``tree`` keeps its own figures, and its ``grown`` has those of the rows."""
    config = options.config(len(dataset.x))._replace(strict=False, split_on_gaps=True)
    training = TrainingRows(dataset, config, tree.costs, 1)
    measured = _measured(tree, training, config)
    nodes = tree.nodes.copy()
    nodes["below"], nodes["above"] = measured.nodes["below"], measured.nodes["above"]
    if "criterion" in origin.causes:  # its own impurity is not the one that is shown
        for name in ("impurity", "errors", "gain"):
            nodes[name] = measured.nodes[name]
    is_same = np.allclose(nodes["weight"], measured.nodes["weight"]) and np.allclose(
        nodes["impurity"], measured.nodes["impurity"], 1e-5, 1e-5 * nodes["impurity"][0]
    )
    if not (is_same or "other_rows" in origin.causes or "constraints" in origin.causes):
        origin = replace(origin, causes=("other_rows", *origin.causes))
    tree = replace(tree, nodes=nodes)
    return Fit(options, config, dataset, training, None, {}, measured, tree, origin=origin)


def _measured(tree: Tree, training: TrainingRows, config: GrowthConfig) -> Tree:
    dataset, size, nodes = training.dataset, len(tree), tree.nodes.copy()
    n_classes, row_weights = len(dataset.schema.classes), dataset.row_weights
    sums = np.zeros((size, n_classes or 3))
    nodes["size"] = 0
    below, above = np.full(size, -np.inf), np.full(size, np.inf)
    for batch in visits(tree, dataset.x):
        at, rows = batch["node"].astype(np.intp), batch["row"]
        weights, targets = row_weights[rows], dataset.y[rows]
        nodes["size"] += np.bincount(at, minlength=size)
        if n_classes:
            places = at * n_classes + targets.astype(int)
            sums += np.bincount(places, weights, sums.size).reshape(sums.shape)
        else:  # about the tree's own answers, so that no digits are lost
            deviations = targets - tree.values[at, 0]
            for power in range(3):
                sums[:, power] += np.bincount(at, weights * deviations**power, size)
        is_cut = (~tree.is_leaf & (nodes["form"] == ONE_CUT))[at]
        at, rows = at[is_cut], rows[is_cut]
        cells, cuts = dataset.x[nodes["feature"][at], rows], nodes["threshold"][at]
        np.maximum.at(below, at, np.where(cells <= cuts, cells, -np.inf))
        np.minimum.at(above, at, np.where(cells > cuts, cells, np.inf))

    with np.errstate(all="ignore"):
        if n_classes:
            values, nodes["weight"] = sums, sums.sum(axis=1)
            costly = sums if tree.costs is None else sums * tree.costs
            nodes["errors"] = costly.sum(axis=1) - costly.max(axis=1)
            nodes["impurity"] = _class_impurities(costly, config)
        else:
            shifts, nodes["weight"] = np.nan_to_num(sums[:, 1] / sums[:, 0]), sums[:, 0]
            values = tree.values + shifts[:, None]
            nodes["errors"] = nodes["impurity"] = np.maximum(sums[:, 2] - shifts * sums[:, 1], 0)
        measured = replace(tree, nodes=nodes, values=values)
        removed = nodes["impurity"] - tree.sum_over_children(nodes["impurity"])
        nodes["gain"] = np.nan_to_num(removed / measured.growth_weights) * ~tree.is_leaf
        nodes["below"], nodes["above"] = _room_for_printing(nodes["threshold"], below, above)
    return measured


def _class_impurities(totals: Floats, config: GrowthConfig) -> Floats:
    shares = totals / totals.sum(axis=1, keepdims=True)
    each = -np.log2(shares) if config.impurity == ENTROPY else 1 - shares
    return np.asarray(np.where(totals > 0, totals * each, 0).sum(axis=1))


def _room_for_printing(cuts: Floats, below: Floats, above: Floats) -> tuple[Floats, Floats]:
    """The values beside each cut. Where a side has no row, the cut is printed to six digits."""
    margin = np.maximum(abs(cuts) * _CLOSE, 1e-300)
    below = np.where(np.isfinite(below), below, cuts - margin)
    above = np.where(np.isfinite(above), above, cuts + margin)
    is_zero = (below <= 0) & (above > 0) & (abs(cuts) < (above - below) * _CLOSE)
    below, above = np.where(is_zero, 0.0, below), np.where(is_zero, 0.0, above)
    # A row on the threshold may fall just above it. Then 3.999 reads better than 3.99999998.
    for node in np.flatnonzero((above - cuts < margin) & (above != 0)).tolist():
        step = min(10 ** (np.floor(np.log10(abs(above[node]))) - 3), 0.1)
        if below[node] <= (shorter := float(f"{above[node] - step:.12g}")) < above[node]:
            below[node] = above[node] = shorter
    return below, above
