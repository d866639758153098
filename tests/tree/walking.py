"""Reads a fitted tree through its public nodes alone."""

import numpy as np


def all_nodes(model):
    nodes = [model.root]
    for node in nodes:
        nodes += node.children
    return nodes


def splits(model):
    """Two trees that are the same have the same list."""
    return [(n.path, n.feature, n.threshold, n.categories) for n in all_nodes(model)]


def holds(condition, row):
    cell = row[condition.column.name]
    if cell is None or not condition.values:
        return cell is None and condition.gaps
    if condition.codes:
        return cell in [condition.column.categories[code] for code in condition.codes]
    low, high = condition.low, condition.high
    is_above = not low or cell > low.value or (low.closed and cell == low.value)
    return is_above and (not high or cell < high.value or (high.closed and cell == high.value))


def walk(node, row, fractional, leaves=()):
    """A row's class shares, or its value. The nodes at the paths in ``leaves`` count as leaves."""
    if node.weight == 0:
        return answer(node.parent)
    if node.is_leaf or (leaves and node.path in leaves):
        return answer(node)
    children = node.children
    for branches in splits_tried(node, fractional):
        for child, condition in zip(children, branches, strict=True):
            if holds(condition, row):
                return walk(child, row, fractional, leaves)
    if fractional:
        return sum(c.weight / node.weight * walk(c, row, fractional, leaves) for c in children)
    return walk(max(children, key=lambda child: child.weight), row, fractional, leaves)


def splits_tried(node, fractional):
    yield node.branches
    if not fractional:
        yield from (surrogate.branches for surrogate in node.surrogates)


def answer(node):
    if not node.class_weights:
        return np.array([node.prediction])
    return np.array(list(node.class_weights.values())) / node.weight


def first_largest(shares):
    return next(code for code, share in enumerate(shares) if share >= max(shares) - 1e-9)
