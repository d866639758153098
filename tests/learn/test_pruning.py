"""Each kind of pruning against trying everything."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import dtviz
from dtviz.learn.fitting import prune, pruning_path
from dtviz.learn.folds import deal
from dtviz.table.training import dataset_of
from tests.learn.slow import records
from tests.random_tables import random_table
from tests.tree.walking import all_nodes, first_largest, splits, walk

KINDS = [
    ("id3", "classification"),
    ("c45", "classification"),
    ("cart", "classification"),
    ("cart", "regression"),
]


def fit(frame, algorithm, task, **options):
    return dtviz.fit(frame, "y", algorithm=algorithm, preset="textbook", task=task, **options)


def cost_of(node, cost):
    if cost == "impurity" or not node.class_weights:
        return node.impurity * node.weight
    return node.weight - max(node.class_weights.values())


def subtrees(node, cost):
    """For each number of leaves, the least cost of a subtree, and that subtree's leaves."""
    best = {1: (cost_of(node, cost), {node.path})}
    joined = {0: (0.0, set())} if node.children else {}
    for child in node.children:
        pairs, joined = product(joined.values(), subtrees(child, cost).values()), {}
        for (one, its_leaves), (other, more_leaves) in pairs:
            leaves = its_leaves | more_leaves
            if len(leaves) not in joined or one + other < joined[len(leaves)][0]:
                joined[len(leaves)] = one + other, leaves
    return best | joined


def cheapest(options, alpha):
    totals = {size: cost + alpha * size for size, (cost, _) in options.items()}
    return min(size for size, total in totals.items() if total <= min(totals.values()) + 1e-9)


def corners(options):
    """The sizes that are best for some α, with the least such α: the lower convex hull."""
    size, found = 1, {}
    while True:
        larger = [other for other in options if other > size]
        slopes = {n: (options[size][0] - options[n][0]) / (n - size) for n in larger}
        found[size] = alpha = max([0, *slopes.values()])
        if alpha < 1e-9:
            return found
        size = max(other for other in larger if slopes[other] > alpha - 1e-9)


def leaves_of(model):
    return {node.path for node in all_nodes(model) if node.is_leaf}


@pytest.mark.parametrize("cost", ["errors", "impurity"])
@pytest.mark.parametrize(("algorithm", "task"), KINDS)
def test_the_weakest_link_path(algorithm, task, cost):
    for seed in range(12):
        frame = random_table(seed, rows=60, task=task)
        full = fit(frame, algorithm, task, max_depth=6)
        options = subtrees(full.root, cost)
        expected = corners(options)
        steps = pruning_path(full.tree, replace(full.options, cost=cost)).steps
        assert list(steps["leaves"]) == list(expected)
        assert list(steps["alpha"]) == pytest.approx(list(expected.values()), abs=1e-9)
        assert list(steps["cost"]) == pytest.approx([options[n][0] for n in expected], abs=1e-9)

        root_cost = options[1][0]
        for cp in (0, 0.01, 0.05, 0.3, expected[1] / root_cost):
            pruning = {"prune": "cost-complexity", "cp": cp, "cost": cost}
            pruned = fit(frame, algorithm, task, max_depth=6, **pruning)
            assert leaves_of(pruned) == options[cheapest(options, cp * root_cost)][1]
            later = prune(full.training, replace(full.options, **pruning))
            assert splits(dtviz.Model.of(later)) == splits(pruned)


@pytest.mark.parametrize(("algorithm", "task"), KINDS)
def test_max_leaves_takes_the_largest_tree_of_the_path_that_fits(algorithm, task):
    for seed in range(12):
        frame = random_table(seed, rows=60, task=task)
        full = fit(frame, algorithm, task, max_depth=6)
        options = subtrees(full.root, "errors")
        for most in (1, 2, 4, 7, 1000):
            size = max(size for size in corners(options) if size <= most)
            expected = leaves_of(full) if full.n_leaves <= most else options[size][1]
            assert leaves_of(fit(frame, algorithm, task, max_depth=6, max_leaves=most)) == expected


def holdout_leaves(model, rows, before):
    """Tries each node both ways, predicting every held-out row afresh."""

    def loss(leaves):
        answers = [walk(model.root, row, model.algorithm != "cart", leaves) for row in rows]
        pairs = zip(answers, (row["y"] for row in rows), strict=True)
        if model.classes:
            return sum(model.classes[first_largest(shares)] != y for shares, y in pairs)
        return sum((value[0] - y) ** 2 for value, y in pairs)

    inner = [node for node in all_nodes(model) if not node.is_leaf]
    leaves = {()} if before else set()
    for node in inner if before else sorted(inner, key=lambda node: -node.depth):
        if before and node.path not in leaves:
            continue
        other = leaves ^ {node.path} | {child.path for child in node.children if before}
        if loss(other) < loss(leaves) - 1e-9:
            leaves = other
    leaves |= leaves_of(model)
    return {path for path in leaves if not any(path[:n] in leaves for n in range(len(path)))}


@pytest.mark.parametrize("kind", ["holdout", "holdout-pre"])
@pytest.mark.parametrize(("algorithm", "task"), KINDS)
def test_holdout_pruning(algorithm, task, kind):
    for seed in range(10):
        frame = random_table(seed, rows=65, task=task)
        training, held_out = frame[:45], frame[45:]
        full = fit(training, algorithm, task, max_depth=4)
        pruned = fit(training, algorithm, task, max_depth=4, prune=kind, validation=held_out)
        assert leaves_of(pruned) == holdout_leaves(full, records(held_out), kind == "holdout-pre")


def test_a_held_out_share_keeps_the_classes_in_proportion():
    frame = random_table(0, rows=400, gaps=0)
    result = dtviz.fit(frame, "y", prune="holdout", validation=0.25).training
    assert sorted([*result.dataset.positions, *result.held_out.positions]) == list(range(400))
    held_out = frame["y"].iloc[result.held_out.positions].value_counts()
    assert (held_out - frame["y"].value_counts() / 4).abs().max() <= 1


def test_folds_are_even_in_every_class():
    dataset = dataset_of(random_table(1, rows=203), "y")
    folds = deal(dataset, 5).numbers
    for rows in (folds, *(folds[dataset.y == code] for code in np.unique(dataset.y))):
        assert np.ptp(np.bincount(rows, minlength=5)) <= 1
