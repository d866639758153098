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
    if cell is None:
        return False
    if condition.high:
        return cell < condition.high.value if condition.strict else cell <= condition.high.value
    if condition.low:
        return cell >= condition.low.value if condition.strict else cell > condition.low.value
    return cell in [condition.column.categories[code] for code in condition.codes]


def walk(node, row, blends, leaves=()):
    """A row's class shares, or its value. The nodes at the paths in ``leaves`` count as leaves."""
    if node.weight == 0:
        return answer(node.parent)
    if node.is_leaf or (leaves and node.path in leaves):
        return answer(node)
    children = node.children
    for branches in questions_of(node, blends):
        for child, condition in zip(children, branches, strict=True):
            if holds(condition, row):
                return walk(child, row, blends, leaves)
    if blends:
        return sum(c.weight / node.weight * walk(c, row, blends, leaves) for c in children)
    return walk(max(children, key=lambda child: child.weight), row, blends, leaves)


def questions_of(node, blends):
    yield node.branches
    if not blends:
        yield from (surrogate.branches for surrogate in node.surrogates)


def answer(node):
    if not node.class_weights:
        return np.array([node.prediction])
    return np.array(list(node.class_weights.values())) / node.weight


def first_largest(shares):
    return next(code for code, share in enumerate(shares) if share >= max(shares) - 1e-9)
