"""The condition on each branch, and a path's conditions merged into one for each feature."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain, pairwise

from dtviz.dataset.cells import label
from dtviz.dataset.encoding import decode_date
from dtviz.dataset.numbers import clock_text
from dtviz.dataset.schema import Column, Schema
from dtviz.i18n import Message
from dtviz.tree.arrays import Tree
from dtviz.tree.numbers import date_text, number_text
from dtviz.tree.splits import Split


@dataclass(frozen=True)
class Bound:
    value: float
    text: str
    closed: bool  # the interval includes the value


@dataclass(frozen=True)
class Condition:
    """A set of categories, or an interval with one end or two. With neither, any value will do."""

    column: Column
    codes: tuple[int, ...] = ()
    low: Bound | None = None
    high: Bound | None = None
    gaps: bool = False  # an empty cell meets the condition too
    values: bool = True  # false if only an empty cell does

    @property
    def labels(self) -> list[str]:
        return [label(self.column.categories[code]) for code in self.codes]

    @property
    def scale_ends(self) -> tuple[str | None, str | None] | None:
        """The ends of a run of ordered categories, with None for the end of the whole scale."""
        codes = self.codes
        if not self.column.ordered or len(codes) < 2 or codes[-1] - codes[0] >= len(codes):
            return None
        first, *_, last = self.labels
        is_top = codes[-1] == len(self.column.categories) - 1
        return first if codes[0] else None, None if is_top else last

    def answer(self, most: int | None = None, language: str = "en") -> str:
        """The condition without its feature, as written on an edge: ``≤ 2.45``, ``red, blue``."""
        return self._values(most) if self._is_plain else self.edge(most).text(language)

    def text(self, most: int | None = None, language: str = "en") -> str:
        """``30 < age ≤ 45``, ``sex = female`` or ``colour ∈ {red, blue}``."""
        return self._named(most) if self._is_plain else self.message(most).text(language)

    def edge(self, most: int | None = None) -> Message:
        """``answer``, in no language yet."""
        return Message(f"condition.edge.{self._wording}", values=self._values(most))

    def message(self, most: int | None = None) -> Message:
        """``text``, in no language yet."""
        name = self.column.name
        return Message(f"condition.named.{self._wording}", name=name, values=self._named(most))

    @property
    def _is_plain(self) -> bool:
        return self._wording == "plain"

    @property
    def _wording(self) -> str:
        if not self.values:
            return "empty"
        if not (self.codes or self.low or self.high):
            return "not_empty"
        return "or_empty" if self.gaps else "plain"

    @property
    def _ends(self) -> tuple[Bound | None, Bound | None]:
        if not (ends := self.scale_ends):
            return self.low, self.high
        low, high = (None if end is None else Bound(math.nan, end, True) for end in ends)
        return low, high

    def _values(self, most: int | None, name: str = "…") -> str:
        low, high = self._ends
        if high:
            start = f"{low.text} {'≤' if low.closed else '<'} {name} " if low else ""
            return f"{start}{'≤' if high.closed else '<'} {high.text}"
        if low:
            return f"{'≥' if low.closed else '>'} {low.text}"
        labels = self.labels
        if most and len(labels) > most:
            labels[most - 1 :] = [f"… +{len(labels) - most + 1}"]
        return ", ".join(labels)

    def _named(self, most: int | None) -> str:
        name, (low, high) = self.column.name, self._ends
        values = self._values(most, name)
        if low or high:
            return values if low and high else f"{name} {values}"
        return f"{name} = {values}" if len(self.codes) == 1 else f"{name} ∈ {{{values}}}"


def branch_condition(schema: Schema, split: Split, branch: int) -> Condition:
    column, gaps = schema.features[split.feature], branch == split.gap_branch
    if column.format.complete and (split.cuts or split.groups):
        gaps = False
    if split.groups:
        codes = column.named(split.groups[branch])
        return Condition(column, codes, gaps=gaps, values=bool(codes))
    if not split.cuts:
        return Condition(column, gaps=gaps, values=not gaps)

    def bound(place: int, closed: bool) -> Bound | None:
        if not 0 <= place < len(split.cuts):
            return None
        cut = split.cuts[place]
        text = threshold_text(column, cut, *(split.between or (cut, cut)), split.strict)
        return Bound(cut, text, closed)

    return Condition(
        column, (), bound(branch - 1, split.strict), bound(branch, not split.strict), gaps
    )


def split_conditions(schema: Schema, split: Split) -> list[Condition]:
    return [branch_condition(schema, split, branch) for branch in range(split.n_branches)]


def edge_condition(tree: Tree, node: int) -> Condition:
    """What takes a row from the node's parent to the node."""
    condition = _plain_edge(tree, node)
    if not condition.scale_ends:
        return condition
    # Under "≥ Medium", the branch "≤ Medium" is plainer as "Medium".
    left, feature = set(condition.codes), tree.nodes["feature"][tree.nodes["parent"][node]]
    for above, step in pairwise(tree.lineage(node)[:-1]):
        if tree.nodes["feature"][above] == feature:
            groups = enumerate(tree.split(above).groups)
            left -= {code for b, codes in groups if b != tree.branch(step) for code in codes}
    return replace(condition, codes=tuple(left)) if len(left) == 1 else condition


def _plain_edge(tree: Tree, node: int) -> Condition:
    return branch_condition(tree.schema, tree.split(tree.nodes["parent"][node]), tree.branch(node))


def path_conditions(tree: Tree, node: int) -> list[Condition]:
    return merge(_plain_edge(tree, step) for step in tree.lineage(node)[1:])


def merge(conditions: Iterable[Condition]) -> list[Condition]:
    """One condition for each feature, in the order of the first split on each."""
    merged: dict[str, Condition] = {}
    for new in conditions:
        if (old := merged.setdefault(new.column.name, new)) is new:
            continue
        if not (old.values and new.values):
            merged[new.column.name] = Condition(new.column, gaps=True, values=False)
            continue
        lows = [bound for bound in (old.low, new.low) if bound]
        highs = [bound for bound in (old.high, new.high) if bound]
        merged[new.column.name] = Condition(
            new.column,
            tuple(sorted(set(old.codes) & set(new.codes))) or new.codes or old.codes,
            max(lows, key=lambda bound: (bound.value, not bound.closed), default=None),
            min(highs, key=lambda bound: (bound.value, bound.closed), default=None),
            old.gaps and new.gaps,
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
    if below == above and not math.isnan(threshold):  # no training values are known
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
    dividing = (c for c in candidates if (below < c <= above if strict else below <= c < above))
    return next(dividing, threshold)
