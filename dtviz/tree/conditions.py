"""What a branch asks of a row, and a path's conditions merged into one for each feature."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain

from dtviz.dataset.cells import label
from dtviz.dataset.encoding import decode_date
from dtviz.dataset.numbers import clock_text
from dtviz.dataset.schema import Column
from dtviz.kernels import Record
from dtviz.tree.arrays import Tree
from dtviz.tree.numbers import date_text, number_text


@dataclass(frozen=True)
class Bound:
    value: float
    text: str


@dataclass(frozen=True)
class Condition:
    """Either a set of categories or an interval, one or both of whose ends are given."""

    column: Column
    codes: tuple[int, ...] = ()
    low: Bound | None = None
    high: Bound | None = None
    strict: bool = False  # the interval is low <= x < high, not low < x <= high

    @property
    def labels(self) -> list[str]:
        return [label(self.column.categories[code]) for code in self.codes]

    def answer(self, most: int | None = None) -> str:
        """The condition without its feature, as written on an edge: ``≤ 2.45``, ``red, blue``."""
        if self.high:
            return f"{'<' if self.strict else '≤'} {self.high.text}"
        if self.low:
            return f"{'≥' if self.strict else '>'} {self.low.text}"
        labels = self.labels
        if most and len(labels) > most:
            labels[most - 1 :] = [f"… +{len(labels) - most + 1}"]
        return ", ".join(labels)

    def text(self, most: int | None = None) -> str:
        """``30 < age ≤ 45``, ``sex = female`` or ``colour ∈ {red, blue}``."""
        name, answer = self.column.name, self.answer(most)
        if self.low and self.high:
            return f"{self.low.text} {'≤' if self.strict else '<'} {name} {answer}"
        if not self.codes:
            return f"{name} {answer}"
        return f"{name} = {answer}" if len(self.codes) == 1 else f"{name} ∈ {{{answer}}}"


def branch_condition(tree: Tree, test: Record, branch: int) -> Condition:
    """For one branch of a node's test, or of a surrogate's."""
    column = tree.schema.features[test["feature"]]
    if not math.isnan(threshold := float(test["threshold"])):
        text = threshold_text(column, threshold, test["below"], test["above"], tree.strict)
        side = Condition(column, strict=tree.strict)
        bound = Bound(threshold, text)
        return replace(side, low=bound) if branch else replace(side, high=bound)
    if not test["group_count"]:
        return Condition(column, (branch,))
    groups = tree.groups[test["group_start"] :][: test["group_count"]]
    return Condition(column, tuple((groups[groups & 1 == branch] >> 1).tolist()))


def edge_condition(tree: Tree, node: int) -> Condition:
    """What takes a row from the node's parent to the node."""
    return branch_condition(tree, tree.nodes[tree.nodes["parent"][node]], tree.branch(node))


def path_conditions(tree: Tree, node: int) -> list[Condition]:
    return merge(edge_condition(tree, step) for step in tree.lineage(node)[1:])


def merge(conditions: Iterable[Condition]) -> list[Condition]:
    """One condition for each feature, in the order that the features were first asked."""
    merged: dict[str, Condition] = {}
    for new in conditions:
        if (old := merged.setdefault(new.column.name, new)) is new:
            continue
        lows = [bound for bound in (old.low, new.low) if bound]
        highs = [bound for bound in (old.high, new.high) if bound]
        merged[new.column.name] = replace(
            new,
            codes=tuple(sorted(set(old.codes) & set(new.codes))) or new.codes,
            low=max(lows, key=lambda bound: bound.value, default=None),
            high=min(highs, key=lambda bound: bound.value, default=None),
        )
    return list(merged.values())


def threshold_text(
    column: Column, threshold: float, below: float, above: float, strict: bool
) -> str:
    shown = shown_threshold(column, threshold, below, above, strict)
    if column.kind == "date":
        return date_text(decode_date(shown))
    return clock_text(shown) if column.format.clock and math.isfinite(shown) else number_text(shown)


def shown_threshold(
    column: Column, threshold: float, below: float, above: float, strict: bool
) -> float:
    """The threshold, as short as can be while every training row goes the same way.

    One of up to six digits, such as a textbook's 0.3815, is written in full.
    """
    if below == above and not math.isnan(threshold):  # a saved tree holds only the printed one
        return below
    candidates: Iterable[float] = ()
    if math.isfinite(threshold) and column.kind == "date":
        rounding = math.ceil if strict else math.floor
        candidates = [float(rounding(threshold / unit) * unit) for unit in (86_400, 60, 1)]
    elif math.isfinite(threshold):
        in_full = float(f"{threshold:.6g}")
        whole_digits = len(str(int(abs(threshold)))) if abs(threshold) < 1e9 else 0
        candidates = [in_full] if math.isclose(in_full, threshold, rel_tol=1e-12) else []
        shorter = (float(f"{threshold:.{n}g}") for n in range(max(4, whole_digits), 17))
        candidates = chain(candidates, shorter)
    parts = (c for c in candidates if (below < c <= above if strict else below <= c < above))
    return next(parts, threshold)
