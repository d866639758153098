"""A tree as named lists, and back.

The lists hold counts and never positions, so a file has no way to point outside an array.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from dtviz.dataset.schema import Schema
from dtviz.export.saved.documents import require
from dtviz.export.saved.values import pack_numbers
from dtviz.kernels import Longs, Records
from dtviz.tree.arrays import NODE, SURROGATE, Stop, Tree, runs
from dtviz.tree.builder import assemble, checked
from dtviz.tree.conditions import shown_threshold
from dtviz.tree.splits import ENTRY
lazy from dtviz.export.saved.forms import AnySplitsForm, Form, ModelForm

_OF_NODES = ("n_children", "weight", "size", "share", "impurity", "errors", "chosen_by")
_OF_ANY_SPLIT = ("feature", "form", "threshold", "strict", "gap_branch", "n_entries")
_OF_SPLITS = (*_OF_ANY_SPLIT, "gain", "ties", "n_surrogates")
_OF_SURROGATES = (*_OF_ANY_SPLIT, "flipped", "agreement")


def pack_tree(tree: Tree) -> dict[str, Any]:
    splits = tree.nodes[~tree.is_leaf]
    surrogates = tree.surrogates[runs(splits["first_surrogate"], splits["n_surrogates"])]
    stops = {stop.value: stop.name.lower() for stop in Stop}
    return {
        "class_costs": None if tree.costs is None else tree.costs.tolist(),
        "shrinkage": tree.shrinkage,
        "nodes": _lists(tree.nodes, _OF_NODES)
        | {
            "stop": [stops[stop] for stop in tree.nodes["stop"][tree.is_leaf].tolist()],
            "values": tree.values.ravel().tolist(),
        },
        "splits": _lists(splits, _OF_SPLITS) | _pack_splits(splits, tree),
        "surrogates": _lists(surrogates, _OF_SURROGATES) | _pack_splits(surrogates, tree),
    }


def unpack_tree(form: ModelForm, schema: Schema, fractional: bool) -> Tree:
    nodes = np.zeros(len(form.nodes.n_children), NODE)
    _fill(nodes, form.nodes, _OF_NODES)
    inner, first = nodes["n_children"] > 0, 1 + _starts(nodes["n_children"])
    require(nodes["n_children"].sum() == len(nodes) - 1, "every node but the root is a child")
    require((first > np.arange(len(nodes)))[inner].all(), "children follow their parent")
    nodes["first_child"] = first
    nodes["threshold"] = nodes["as_leaf"] = nodes["as_subtree"] = np.nan
    stops = {stop.name.lower(): stop.value for stop in Stop}
    nodes["stop"][~inner] = _sized([stops[name] for name in form.nodes.stop], int((~inner).sum()))

    splits = nodes[inner]
    _fill(splits, form.splits, _OF_SPLITS)
    require(splits["n_surrogates"].sum() == len(form.surrogates.feature), "number of surrogates")
    splits["first_surrogate"] = _starts(splits["n_surrogates"])
    surrogates = np.zeros(len(form.surrogates.feature), SURROGATE)
    _fill(surrogates, form.surrogates, _OF_SURROGATES)

    entries = _unpack_splits(splits, form.splits, 0)
    more = _unpack_splits(surrogates, form.surrogates, len(entries))
    nodes[inner], entries = splits, np.concatenate([entries, more], dtype=ENTRY)
    values = np.array(form.nodes.values).reshape(len(nodes), max(len(schema.classes), 1))
    costs = None if form.class_costs is None else np.array(form.class_costs)
    draft = Tree(schema, nodes, values, entries, surrogates, fractional, costs, form.shrinkage)
    return checked(assemble(draft))


def _lists(records: Records, names: Iterable[str]) -> dict[str, Any]:
    return {name: pack_numbers(records[name]) for name in names}


def _fill(records: Records, form: Form, names: Iterable[str]) -> None:
    for name in names:
        records[name] = np.array(_sized(getattr(form, name), len(records)), records.dtype[name])


def _sized(entries: list[Any], size: int) -> list[Any]:
    """NumPy would spread a single entry over them all."""
    require(len(entries) == size, "lists of unequal length")
    return entries


def _starts(counts: Longs) -> Longs:
    return np.asarray(counts.cumsum(dtype=np.int64) - counts)


def _pack_splits(splits: Records, tree: Tree) -> dict[str, Any]:
    cuts = splits[["feature", "threshold", "below", "above", "strict"]].tolist()
    shown = [shown_threshold(tree.schema.features[feature], *cut) for feature, *cut in cuts]
    entries = tree.entries[runs(splits["first_entry"], splits["n_entries"])]
    return {
        "shown": pack_numbers(np.array(shown)),
        "keys": pack_numbers(entries["key"]),
        "branches": entries["branch"].tolist(),
    }


def _unpack_splits(splits: Records, form: AnySplitsForm, first_entry: int) -> Records:
    """Returns their entries, which will be stored from ``first_entry`` on."""
    splits["below"] = splits["above"] = np.array(_sized(form.shown, len(splits)), float)
    splits["first_entry"] = first_entry + _starts(splits["n_entries"])
    entries = np.zeros(len(_sized(form.keys, splits["n_entries"].sum())), ENTRY)
    entries["key"] = np.array(form.keys, float)
    entries["branch"] = _sized(form.branches, len(entries))
    return entries
