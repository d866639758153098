"""The few things about a fit that its user must know, each with its remedy."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from dtviz.dataset.copies import EqualRows
from dtviz.dataset.encoding import Dataset
from dtviz.i18n import Message
from dtviz.kernels import Floats
from dtviz.learn.candidates import Verdict
from dtviz.learn.fitting import Fit
from dtviz.learn.node_search import NodeSearch
from dtviz.learn.options import Options, applies
from dtviz.learn.recipes import PRACTICAL_FROM
from dtviz.tree.arrays import Tree
from dtviz.tree.node import Node
from dtviz.tree.numbers import percent

# The share of the impurity that one feature removes, if it leaks the target.
_NEARLY_ALL = {"classification": 0.95, "regression": 0.99}
_COMES_NEAR = 0.8  # of that feature's gain at the root
_LEAST_ROWS = 10  # in its average branch, and outside the largest class
_SOME_REPEAT, _MOST_REPEAT, _NEARLY_UNIQUE = 0.15, 0.5, 0.8  # of the different rows
_NO_PATTERN = {
    "cross_validated": "not_held_up",
    "holdout_pruned": "not_held_up",
    "chance": "chance",
    **dict.fromkeys(("cannot_pay", "cost_pruned", "error_pruned", "collapsed"), "pruned"),
}


class Caution(Message):
    """Its remedy is to leave a column out, or to fit with other options."""

    def __init__(
        self, kind: str, /, *, leave_out: str = "", options: Mapping[str, Any] = {}, **values: Any
    ) -> None:
        super().__init__(f"caution.{kind}", **values)
        self.kind, self.leave_out, self.options = kind.partition(".")[0], leave_out, options

    @property
    def remedy(self) -> Message:
        return Message(f"caution.remedy.{self.kind}")


def cautions(fit: Fit) -> list[Caution]:
    if fit.origin:  # another library fitted it, so no remedy here applies
        return []
    return [found for check in (_single_leaf, _leak, _copies) if (found := check(fit))]


def best_splits_anyway(options: Options) -> dict[str, Any]:
    """The options that show a few splits where the usual ones leave none."""
    if options.prune == "cross-validation":
        return {"split_penalty": False, "leaves": 4}
    checks = ("split_penalty", "cut_penalty", "collapse")
    turned_off = {name: False for name in checks if applies(name, options.recipe)}
    return turned_off | {"prune": None, "max_depth": 2}


def _single_leaf(fit: Fit) -> Caution | None:
    """Not for a leaf that was asked for, or that has nothing to separate."""
    stop = Node(fit.tree, 0).stop or ""
    if stop == "no_valid_split":  # as C4.5 records it, when its MDL correction leaves no gain
        found = NodeSearch(fit, 0).scores(fit.config).candidates
        stop = "chance" if any(one.verdict == Verdict.PENALTY for one in found) else stop
    reason = _NO_PATTERN.get(stop)
    if reason is None or fit.options.max_leaves == 1:
        return None
    options, target = best_splits_anyway(fit.options), fit.tree.schema.target.name
    return Caution(f"single_leaf.{reason}", options=options, target=target)


def _leak(fit: Fit) -> Caution | None:
    """A column that was filled in after the target, or computed from it, looks like this."""
    tree, root = fit.tree, Node(fit.tree, 0)
    if root.feature is None or root.by_hand or len(tree.schema.features) < 2:
        return None
    removed, n_branches = _removed_by_first_feature(tree)
    is_large = fit.dataset.n_cases >= max(PRACTICAL_FROM, _LEAST_ROWS * n_branches)
    has_others = not tree.schema.classes or root.weight - tree.values[0].max() >= _LEAST_ROWS
    if not (removed >= _NEARLY_ALL[tree.schema.task] and is_large and has_others):
        return None
    if tree.schema.classes:  # classes that really lie far apart do so in several features
        gains = np.array([one.gain for one in NodeSearch(fit, 0).scores(fit.config).candidates])
        x, first = fit.dataset.x, root.record["feature"]
        rivals = np.flatnonzero(gains > _COMES_NEAR * gains[first])
        if not all(_is_recoding(x[first], x[rival]) for rival in rivals if rival != first):
            return None
    name, target = root.feature, tree.schema.target.name
    return Caution("leak", leave_out=name, feature=name, target=target, share=percent(removed))


def _is_recoding(one: Floats, other: Floats) -> bool:
    """Whether a few values of one column decide the other, as a code decides its label."""
    pairs = pd.DataFrame({"one": one, "other": other}).drop_duplicates()
    return len(pairs) == pairs.nunique(dropna=False).max() and len(pairs) * _LEAST_ROWS <= len(one)


def _removed_by_first_feature(tree: Tree) -> tuple[float, int]:
    """The share of the impurity that is gone before the tree splits on any other feature than
    the root's, and the number of branches by then."""
    nodes = tree.nodes
    on_first = ~tree.is_leaf & (nodes["feature"] == nodes["feature"][0])
    for level in tree.levels[1:]:
        on_first[level] &= on_first[nodes["parent"][level]]
    ends = np.append(False, on_first[nodes["parent"][1:]]) & ~on_first
    left = nodes["impurity"][ends].sum() / (nodes["impurity"][0] or 1.0)
    return float(1 - left), int(ends.sum())


def _copies(fit: Fit) -> Caution | None:
    if not (equal := copied_rows(fit.source)):
        return None
    count, rows = equal.n_repeats, fit.source.n_rows
    return Caution("copies", options={"drop_copies": True}, count=count, rows=rows)


def copied_rows(rows: Dataset) -> EqualRows | None:
    """The equal rows, if they are surely copies. A count column says that they are not."""
    if rows.roles or rows.n_rows < PRACTICAL_FROM or not (equal := EqualRows(rows)).are_copies:
        return None
    # Separate cases often agree on a few common rows, such as all zeros. So most of the different
    # rows must repeat, or else many that a measurement would tell apart.
    repeated, firsts = float((np.bincount(equal.groups) > 1).mean()), equal.firsts
    if len(firsts) < 2 * _LEAST_ROWS or repeated < _SOME_REPEAT:
        return None
    n_values = (len(np.unique(cells[firsts])) for cells in (*rows.x, rows.y))
    if repeated < _MOST_REPEAT and not any(n >= _NEARLY_UNIQUE * len(firsts) for n in n_values):
        return None
    return equal
