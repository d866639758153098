"""A tree as named lists, and back, with every check that routing its rows relies on.

The lists hold counts and never positions, so a file has no way to point outside an array.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from dtviz.dataset.schema import Schema
from dtviz.export.saved.documents import require
from dtviz.export.saved.values import pack_numbers
from dtviz.kernels import Floats, Ints, Longs, Records
from dtviz.learn.config import GrowthConfig
from dtviz.tree.arrays import NODE, SURROGATE, Stop, Tree
from dtviz.tree.conditions import shown_threshold

if TYPE_CHECKING:
    from dtviz.export.saved.forms import Form, ModelForm, QuestionsForm

_OF_NODES = (
    "n_children",
    "weight",
    "share",
    "impurity",
    "errors",
    "forced",
)
_OF_TESTS = ("feature", "threshold")
_OF_SPLITS = (*_OF_TESTS, "gain", "ties")
_OF_SURROGATES = (*_OF_TESTS, "flipped", "agreement")

_FARTHEST_DATE = 9e12  # seconds from 1970; a timestamp holds no more


def pack_tree(tree: Tree) -> dict[str, Any]:
    tree = tree.with_surrogates
    splits = tree.nodes[~tree.is_leaf]
    counts = np.maximum(splits["surrogate_count"], 0)
    surrogates = tree.surrogates[_runs(splits["surrogate_start"], counts)]
    stops = {stop.value: stop.name.lower() for stop in Stop}
    return {
        "nodes": _lists(tree.nodes, _OF_NODES)
        | {
            "stop": [stops[stop] for stop in tree.nodes["stop"][tree.is_leaf].tolist()],
            "values": tree.values.ravel().tolist(),
        },
        "splits": _lists(splits, _OF_SPLITS)
        | _pack_tests(splits, tree)
        | {"n_surrogates": counts.tolist()},
        "surrogates": _lists(surrogates, _OF_SURROGATES) | _pack_tests(surrogates, tree),
    }


def unpack_tree(form: "ModelForm", schema: Schema, config: GrowthConfig) -> Tree:
    nodes = np.zeros(len(form.nodes.n_children), NODE)
    _fill(nodes, form.nodes, _OF_NODES)
    sizes = nodes["n_children"].astype(np.int64)
    inner, first = sizes > 0, 1 + _starts(sizes)
    require(sizes.sum() == len(nodes) - 1, "every node but the root is a child")
    require((first > np.arange(len(nodes)))[inner].all(), "children follow their parent")
    nodes["first_child"], nodes["origin"], nodes["threshold"] = first, np.arange(len(nodes)), np.nan
    nodes["as_leaf"] = nodes["as_subtree"] = np.nan
    stops = {stop.name.lower(): stop.value for stop in Stop}
    nodes["stop"][~inner] = _sized([stops[name] for name in form.nodes.stop], (~inner).sum())

    splits = nodes[inner]
    _fill(splits, form.splits, _OF_SPLITS)
    counts = np.array(_sized(form.splits.n_surrogates, len(splits)), np.int64)
    require(counts.sum() == len(form.surrogates.feature), "number of surrogates")
    require(not (config.fractional and counts.any()), "surrogates beside blending")
    splits["surrogate_start"], splits["surrogate_count"] = _starts(counts), counts
    surrogates = np.zeros(counts.sum(), SURROGATE)
    _fill(surrogates, form.surrogates, _OF_SURROGATES)

    groups = _unpack_tests(splits, form.splits, splits["n_children"], schema, config, 0)
    more = _unpack_tests(surrogates, form.surrogates, 2, schema, config, len(groups))
    nodes[inner] = splits
    values = np.array(form.nodes.values).reshape(len(nodes), max(len(schema.classes), 1))
    tree = Tree(
        *(schema, nodes, values, np.concatenate([groups, more]), surrogates),
        *(config.strict, config.fractional),
    ).in_level_order()
    _check_weights(tree)
    return tree


def _lists(records: Records, names: Iterable[str]) -> dict[str, Any]:
    return {name: pack_numbers(records[name]) for name in names}


def _fill(records: Records, form: "Form", names: Iterable[str]) -> None:
    for name in names:
        records[name] = np.array(_sized(getattr(form, name), len(records)), records.dtype[name])


def _sized(entries: list[Any], size: int) -> list[Any]:
    """NumPy would spread a single entry over them all."""
    require(len(entries) == size, "lists of unequal length")
    return entries


def _starts(counts: Longs) -> Longs:
    return np.asarray(counts.cumsum() - counts)


def _runs(starts: Ints, counts: Longs) -> Longs:
    """The positions in each run, one run after another."""
    return np.repeat(starts - _starts(counts), counts) + np.arange(counts.sum())


def _pack_tests(tests: Records, tree: Tree) -> dict[str, Any]:
    shown = [
        shown_threshold(tree.schema.features[feature], cut, below, above, tree.strict)
        for feature, cut, below, above in tests[["feature", "threshold", "below", "above"]].tolist()
    ]
    counts = np.where(np.isnan(tests["threshold"]), tests["group_count"], 0)
    entries = tree.groups[_runs(tests["group_start"], counts)]
    return {
        "shown": pack_numbers(np.array(shown)),
        "n_categories": counts.tolist(),
        "categories": (entries >> 1).tolist(),
        "branches": (entries & 1).tolist(),
    }


def _unpack_tests(
    tests: Records,
    form: "QuestionsForm",
    n_branches: Any,
    schema: Schema,
    config: GrowthConfig,
    at: int,
) -> Ints:
    """Checks each test against its feature. Returns their groups, which will be stored ``at``."""
    require((tests["feature"] < len(schema.features)).all(), "no such feature")
    kinds = np.array([column.kind for column in schema.features])[tests["feature"]]
    sizes = np.array([len(column.categories) for column in schema.features])[tests["feature"]]
    counts = np.array(_sized(form.n_categories, len(tests)), np.int64)
    by_category = kinds == "categorical"
    require((np.isnan(tests["threshold"]) == by_category).all(), "threshold against kind")
    tests["below"] = tests["above"] = np.array(_sized(form.shown, len(tests)), float)
    require((np.isnan(tests["below"]) == by_category).all(), "printed threshold against kind")
    for name in ("threshold", "below"):
        require((abs(tests[name][kinds == "date"]) < _FARTHEST_DATE).all(), "no such date")
    require(((counts > 0) == (by_category & config.subsets)).all(), "groups against kind")
    require((n_branches == np.where(by_category & (counts == 0), sizes, 2)).all(), "branches")

    categories = np.array(_sized(form.categories, counts.sum()), np.int64)
    branches = np.array(_sized(form.branches, counts.sum()), np.int64)
    owners = np.repeat(np.arange(len(tests)), counts)
    require((categories < sizes[owners]).all(), "no such category")
    require(((np.diff(categories) > 0) | (np.diff(owners) > 0)).all(), "categories out of order")
    tests["group_start"], tests["group_count"] = at + _starts(counts), counts
    return (2 * categories + branches).astype(np.int32)


def _check_weights(tree: Tree) -> None:
    nodes, inner = tree.nodes, ~tree.is_leaf
    weight, share = nodes["weight"], nodes["share"][1:]
    require(weight[0] > 0 and (weight[inner] > 0).all() and (weight >= 0).all(), "weights")
    require((share >= 0).all(), "shares")
    totals = np.bincount(nodes["parent"][1:], share, len(tree))[inner]
    require(not tree.blends or (abs(totals - 1) < 0.5).all(), "shares")
    with np.errstate(all="ignore"):
        require(np.isfinite(tree.outputs).all(), "outputs")
        if tree.schema.task == "regression":
            require(nodes["errors"][0] >= 0, "errors")
            return
        require((tree.values >= 0).all() and _close(tree.values.sum(axis=1), weight), "classes")
        require((abs(nodes["errors"]) <= weight + 1e-6).all(), "errors")


def _close(one: Floats, other: Floats) -> bool:
    return bool(np.allclose(one, other, rtol=1e-6, atol=1e-6))
