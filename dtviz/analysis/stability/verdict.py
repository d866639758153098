"""Says whether a split is firm or a toss-up, counting near copies of a feature as one."""

from functools import cached_property

import numpy as np
import pandas as pd

from dtviz.analysis.explaining.explanation import Explanation
from dtviz.analysis.explaining.measures import ranking
from dtviz.analysis.stability.shuffles import SHUFFLES, n_as_good
from dtviz.i18n import Message, sentences, verbatim
from dtviz.kernels import Floats, Longs
from dtviz.tree.numbers import amount, percent

_FIRM, _WORTH_NAMING = 0.75, 0.1  # shares of the resamples
_ALIKE = 0.9  # a rank correlation, or an agreement of two splits
_FEW_ROWS = 20  # fewer can look alike by chance
_MOST_COMPARED, _MOST_ROWS = 8, 5000


class NearCopies:
    """Two features are near copies at a node if they put its rows in nearly the same order, or if
    their best splits divide them in nearly the same way."""

    def __init__(self, why: Explanation) -> None:
        self.why = why
        self._cells: dict[str, tuple[Floats | None, Longs | None]] = {}

    def groups(self, names: list[str]) -> list[list[str]]:
        """Each feature joins the first earlier one that it is a near copy of."""
        groups: list[list[str]] = []
        for name in names:
            if group := next((g for g in groups if self._are_alike(g[0], name)), None):
                group.append(name)
            else:
                groups.append([name])
        return groups

    @cached_property
    def _rows(self) -> Longs:
        ids = self.why.searched_rows[0]
        return np.random.RandomState(0).permutation(ids)[:_MOST_ROWS]

    def _are_alike(self, one: str, other: str) -> bool:
        (values, branches), (other_values, other_branches) = self._of(one), self._of(other)
        if self.why.as_grown.weight < _FEW_ROWS:
            return False
        weights = self.why.fit.dataset.row_weights[self._rows]
        if values is not None and other_values is not None:
            pairs = pd.DataFrame({"one": values, "other": other_values}).dropna()
            is_enough = len(pairs) >= max(_FEW_ROWS, _ALIKE * len(values))
            if is_enough and abs(pairs.rank().corr().to_numpy()[0, 1]) >= _ALIKE:
                return True
        if branches is None or other_branches is None:
            return False
        return _agreement(branches, other_branches, weights) >= _ALIKE

    def _of(self, name: str) -> tuple[Floats | None, Longs | None]:
        """The feature's values if they have an order, and each row's branch if it has a split."""
        if name not in self._cells:
            dataset = self.why.fit.dataset
            column = dataset.schema.features[index := dataset.schema.names.index(name)]
            cells, best = dataset.x[index, self._rows], self.why.split_table(name)
            has_order = column.kind != "categorical" or column.ordered
            branches = best.split.branches_of(cells) + 1 if best else None
            self._cells[name] = cells if has_order else None, branches
        return self._cells[name]


def _agreement(one: Longs, other: Longs, weights: Floats) -> float:
    """Goodman and Kruskal's lambda: the share of wrong guesses of one branch that knowing the other
    avoids. It is taken both ways, and the lower one counts."""
    table = np.zeros((one.max() + 1, other.max() + 1))
    np.add.at(table, (one, other), weights)
    shares = []
    for counts in (table, table.T):
        wrong = counts.sum() - counts.sum(axis=0).max()
        still_wrong = counts.sum() - counts.max(axis=1).sum()
        shares.append(1 - still_wrong / wrong if wrong > 1e-9 * counts.sum() else 0.0)
    return float(min(shares))


def verdict(wins: pd.Series[float], copies: NearCopies) -> Message:
    """``wins`` has the most frequent winner first."""
    node = copies.why.node
    if not wins.any():
        return Message("stability.never_split")
    own = node.feature or str(wins.index[0])
    winners = wins.index[wins > 0][:_MOST_COMPARED]
    # An exact copy never wins, since a tie goes to the first column.
    runners_up = list(ranking(copies.why))[:3]
    first, *others = copies.groups(list(dict.fromkeys([own, *winners, *runners_up])))

    def named(group: list[str]) -> Message:
        name, *others = group
        return (
            Message("stability.with_copies", name=name, copies=others) if others else verbatim(name)
        )

    share = float(wins[first].sum())
    rivals = [(float(wins[group].sum()), named(group)) for group in others]
    rivals.append((1 - float(wins.sum()), Message("stability.no_split")))
    rivals.sort(key=lambda rival: -rival[0])
    listed = [
        Message("stability.rival", name=name, share=percent(won))
        for place, (won, name) in enumerate(rivals[:2])
        if not place or won >= _WORTH_NAMING
    ]
    kind = "firm" if share >= _FIRM - 1e-9 else "toss_up"
    if node.is_leaf:
        kind = "leaf"
    elif node.by_hand and kind != "firm":
        kind = "by_hand"
    main = Message(f"stability.{kind}", name=named(first), share=percent(share), rivals=listed)
    is_small = copies.why.as_grown.weight < _FEW_ROWS
    if kind == "firm" and not is_small and (count := n_as_good(copies.why)):
        return Message("stability.by_chance", **main.values, count=count, total=SHUFFLES)
    few = Message("stability.few_rows", rows=amount(copies.why.as_grown.weight))
    return sentences(main, few if is_small else None)
