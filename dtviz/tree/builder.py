"""Makes a valid tree from any source: the grower, a split by hand, a file or another library."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from dtviz.dataset.schema import Schema
from dtviz.kernels import Floats, Records
from dtviz.tree.arrays import NODE, SURROGATE, Stop, Tree, runs
from dtviz.tree.splits import (
    BANDS,
    EACH_CATEGORY,
    ENTRY,
    GROUPS,
    ONE_CUT,
    UNKNOWN,
    Chooser,
    Split,
    write_split,
)

_FARTHEST_DATE = 9e12  # seconds from 1970; a timestamp holds no more


class TreeBuilder:
    """Builds a tree node by node."""

    def __init__(self, schema: Schema, *, fractional: bool = False) -> None:
        self._schema, self._fractional = schema, fractional
        self._nodes: list[dict[str, Any]] = []
        self._values: list[Sequence[float]] = []
        self._splits: dict[int, tuple[Split, Sequence[int]]] = {}

    def add_node(self, values: Sequence[float], weight: float, **fields: Any) -> int:
        """``values`` are its class weights or its mean, and ``fields`` are those of ``NODE``."""
        errors = weight - max(values) if self._schema.classes else fields.get("impurity", 0.0)
        usual = {"size": weight, "errors": errors, "stop": Stop.BY_HAND, "chosen_by": Chooser.HAND}
        self._nodes.append(usual | {"weight": weight} | fields)
        self._values.append(values)
        return len(self._nodes) - 1

    def split(self, node: int, split: Split, children: Sequence[int]) -> None:
        self._splits[node] = split, children

    def build(self, root: int = 0) -> Tree:
        order = [root]
        for node in order:
            order += self._splits[node][1] if node in self._splits else ()
            _require(len(order) <= len(self._nodes), "a node has two parents")
        nodes, entries = np.zeros(len(order), NODE), [np.empty(0, ENTRY)]
        n_nodes, n_entries = 1, 0
        for record, node in zip(nodes, order, strict=True):
            for name, value in self._nodes[node].items():
                record[name] = value
            if node in self._splits:
                split, children = self._splits[node]
                entries.append(write_split(split, record, n_entries))
                record["first_child"], record["n_children"] = n_nodes, len(children)
                record["stop"] = Stop.NONE
                n_nodes, n_entries = n_nodes + len(children), n_entries + len(entries[-1])
        values = np.array([self._values[node] for node in order], float)
        none = np.empty(0, SURROGATE)
        all_entries = np.concatenate(entries, dtype=ENTRY)
        tree = assemble(Tree(self._schema, nodes, values, all_entries, none, self._fractional))
        _measure_splits(tree)
        return checked(tree)


def assemble(draft: Tree) -> Tree:
    """Numbers the nodes of a draft, in which each knows only where its children are."""
    tree = draft.in_level_order()
    tree.nodes["origin"] = np.arange(len(tree))
    return tree


def without_cost_weights(tree: Tree, costs: Floats | None) -> Tree:
    """Growth takes costs as weights on the classes, but a tree holds the real class weights."""
    if costs is None:
        return tree
    values = tree.values / costs
    values = np.where(np.isclose(values, values.round(), 1e-11, 0), values.round(), values)
    nodes = tree.nodes.copy()
    nodes["weight"] = values.sum(axis=1)
    return replace(tree, nodes=nodes, values=values, costs=costs)


def checked(tree: Tree) -> Tree:
    """Raises a ValueError unless any row can be sent down the tree and be given an answer."""
    splits = tree.nodes[~tree.is_leaf]
    _check_splits(tree, splits, splits["n_children"])
    _check_splits(tree, tree.surrogates, np.full(len(tree.surrogates), 2))
    has_surrogates = splits["n_surrogates"] > 0
    _require(not (tree.fractional and has_surrogates.any()), "surrogates beside fractional rows")
    _require((splits["n_children"][has_surrogates] == 2).all(), "surrogates need two branches")
    _check_weights(tree)
    return tree


def _measure_splits(tree: Tree) -> None:
    nodes, parents = tree.nodes, tree.nodes["parent"][1:]
    weights, impurities = (tree.sum_over_children(nodes[name]) for name in ("weight", "impurity"))
    with np.errstate(all="ignore"):
        nodes["share"] = np.append(1.0, nodes["weight"][1:] / weights[parents])
        nodes["gain"] = np.where(tree.is_leaf, 0, (nodes["impurity"] - impurities) / weights)


def _check_splits(tree: Tree, splits: Records, n_branches: Any) -> None:
    features, form, counts = tree.schema.features, splits["form"], splits["n_entries"]
    _require(np.isin(splits["feature"], range(len(features))).all(), "no such feature")
    kinds = np.array([column.kind for column in features])[splits["feature"]]
    sizes = np.array([len(column.categories) for column in features])[splits["feature"]]
    gaps_only = (form == BANDS) & (counts == 1)
    by_category = (form == EACH_CATEGORY) | (form == GROUPS)
    _require(((by_category == (kinds == "categorical")) | gaps_only).all(), "split against kind")
    _require(((counts > 0) == ((form == BANDS) | (form == GROUPS))).all(), "entries")
    expected = np.select(
        [(form == ONE_CUT) | gaps_only, form == EACH_CATEGORY, form == BANDS],
        [2, sizes, counts],
        np.maximum(n_branches, 2),
    )
    _require((n_branches == expected).all(), "number of branches")
    gap = splits["gap_branch"]
    _require(((gap >= UNKNOWN) & (gap < n_branches) & ((gap == 1) | ~gaps_only)).all(), "gaps")
    for name in ("threshold", "below", "above"):
        _require(not np.isnan(splits[name][form == ONE_CUT]).any(), "a cut is missing")
        dates = splits[name][(form == ONE_CUT) & (kinds == "date")]
        _require((abs(dates) < _FARTHEST_DATE).all(), "no such date")

    entries = tree.entries[runs(splits["first_entry"], counts)]
    keys, branches = entries["key"], entries["branch"]
    owners = np.repeat(np.arange(len(splits)), counts)
    places = np.arange(len(owners)) - np.searchsorted(owners, owners)
    _require(((keys[1:] > keys[:-1]) | (places[1:] == 0)).all(), "cuts or categories out of order")
    is_category = (keys >= 0) & (keys < sizes[owners]) & (keys == keys.round())
    is_group = is_category & (branches >= 0) & (branches < n_branches[owners])
    is_cut = abs(keys) < np.where(kinds == "date", _FARTHEST_DATE, np.inf)[owners]
    is_band = (branches == places) & (is_cut | (places == counts[owners] - 1))
    _require(np.where(form[owners] == GROUPS, is_group, is_band).all(), "no such category or band")


def _check_weights(tree: Tree) -> None:
    nodes, inner = tree.nodes, ~tree.is_leaf
    weight, share = nodes["weight"], nodes["share"][1:]
    _require(weight[0] > 0 and (weight[inner] > 0).all() and (weight >= 0).all(), "weights")
    _require((share >= 0).all() and (nodes["size"] >= 0).all(), "shares")
    totals = tree.sum_over_children(nodes["share"])[inner]
    _require(not tree.fractional or (abs(totals - 1) < 0.5).all(), "shares")
    costs = np.ones(len(tree.schema.classes)) if tree.costs is None else tree.costs
    _require(len(costs) == len(tree.schema.classes) and (costs > 0).all(), "costs")
    with np.errstate(all="ignore"):
        _require(tree.shrinkage >= 0 and np.isfinite(tree.outputs).all(), "outputs")
        if tree.schema.task == "regression":
            _require(nodes["errors"][0] >= 0, "errors")
            return
        adds_up = np.allclose(tree.values.sum(axis=1), weight, 1e-6, 1e-6)
        _require((tree.values >= 0).all() and adds_up, "classes")
        _require((abs(nodes["errors"]) <= tree.growth_weights + 1e-6).all(), "errors")


def _require(holds: Any, what: str) -> None:
    if not holds:
        raise ValueError(f"not a valid tree: {what}")
