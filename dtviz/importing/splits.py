"""Translates a scikit-learn tree's splits into the user's own columns, categories and units."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dtviz.importing.features import Feature, Trials
from dtviz.tree.splits import Split

Splits = dict[int, tuple[Split, tuple[int, int]]]  # with the children, by scikit-learn's numbers


@dataclass(frozen=True)
class Translation:
    splits: Splits
    root: int
    with_unseen: set[int]  # the features in which the pipeline takes an unseen category
    with_others: set[int]  # those in which it does not go as a gap does


def translate(fitted: Any, features: Mapping[int, Feature], trials: Trials) -> Translation:
    """``fitted`` is an estimator's ``tree_``, and ``features`` are by their places in the rows."""
    inner = np.flatnonzero(fitted.children_left >= 0)
    inputs, thresholds = fitted.feature[inner], fitted.threshold[inner]
    sources, gaps_go_left = trials.sources[inputs], fitted.missing_go_to_left[inner]
    asked = np.unique(sources).tolist()
    categories = {at: features[at].categories for at in asked if features[at].categories}
    of_categories = trials.of_values(categories)
    of_gaps = trials.of_odd_cell("gap", asked)
    of_unseen = trials.of_odd_cell("unseen", [at for at in categories if features[at].encoding])
    cuts, swapped = np.full(len(inner), np.inf), np.zeros(len(inner), bool)
    numeric = ~np.isin(sources, list(categories))
    cuts[numeric], swapped[numeric] = trials.cuts(inputs[numeric], thresholds[numeric])

    def branch(split: int, value: float | None) -> int | None:
        if value is None:
            return None
        return int(value > thresholds[split] if value == value else not gaps_go_left[split])

    gaps = [branch(split, of_gaps.get(at)) for split, at in enumerate(inputs.tolist())]
    unseen = [branch(split, of_unseen.get(at)) for split, at in enumerate(inputs.tolist())]
    with_others = {
        at for at, *both in zip(sources.tolist(), gaps, unseen, strict=True) if {*both} == {0, 1}
    }

    places = {source: place for place, source in enumerate(features)}
    families = np.column_stack([fitted.children_left, fitted.children_right])[inner].tolist()
    splits, passed_on = {}, {}
    # For each node, the categories that can reach it. A parent comes before its children.
    possible: dict[int, dict[int, tuple[int, ...]]] = {0: {}}
    for at, (node, source) in enumerate(zip(inner.tolist(), sources.tolist(), strict=True)):
        (left, right), known = families[at], possible.pop(node)
        gap = unseen[at] if gaps[at] is None else gaps[at]
        split, swap = Split(places[source], strict=False, gap_branch=gap), bool(swapped[at])
        possible[left] = possible[right] = known
        if source in categories:
            sides = [branch(at, value) for value in of_categories[inputs[at]].tolist()]
            sides += [unseen[at]] * (source in with_others)
            codes = known.get(source, range(len(sides)))
            groups = tuple(tuple(c for c in codes if sides[c] == side) for side in (0, 1))
            possible[left], possible[right] = (known | {source: group} for group in groups)
            split, swap = (replace(split, groups=groups) if all(groups) else split), not groups[0]
        elif np.isfinite(cuts[at]):
            split = replace(split, cuts=(float(cuts[at]),))
        if not (split.cuts or split.groups):
            split = replace(split, gap_branch=1)
            if gap in (None, int(swap)):  # every row takes one branch
                passed_on[node] = right if swap else left
        elif swap and gap is not None:
            split = replace(split, gap_branch=1 - gap)
        splits[node] = split, (right, left) if swap else (left, right)
    with_unseen = set(trials.sources[list(of_unseen)].tolist())
    return Translation(*_without_idle_splits(splits, passed_on), with_unseen, with_others)


def _without_idle_splits(splits: Splits, passed_on: Mapping[int, int]) -> tuple[Splits, int]:
    """Also returns the root. In training, a TargetEncoder gives one category other numbers in each
    fold. A split between those sends all new rows to one child, which takes its place."""

    def kept(node: int) -> int:
        while node in passed_on:
            node = passed_on[node]
        return node

    return {
        node: (split, (kept(left), kept(right))) for node, (split, (left, right)) in splits.items()
    }, kept(0)
