"""The choices that make one grower into ID3, C4.5 or CART, as plain numbers for the kernels."""

from typing import NamedTuple

ENTROPY, GINI, VARIANCE = 0, 1, 2
IMPURITIES = {"entropy": ENTROPY, "gini": GINI, "variance": VARIANCE}

NO_LIMIT = 2**31 - 1


class GrowthConfig(NamedTuple):
    impurity: int = ENTROPY

    # Branching
    subsets: bool = False  # two groups of categories, not one branch for each
    strict: bool = False  # a cut asks x < t, not x <= t
    snap_thresholds: bool = False  # a threshold is a value of the table, not a midpoint

    # Selection
    by_ratio: bool = False  # the highest gain ratio wins, not the highest gain
    average_gain: bool = False  # only features of at least average gain compete
    cut_penalty: bool = False  # C4.5's MDL correction; see penalties.py
    split_penalty: bool = False  # the tuned preset's correction for chance; see penalties.py

    # Missing cells; see missing.py
    fractional: bool = True  # the row goes down every branch in part
    max_surrogates: int = 0
    split_on_gaps: bool = False  # the rows take the branch that gains most

    # Stopping. With fractional rows a node's size is its weight, and otherwise its number of rows.
    max_depth: int = NO_LIMIT
    min_split: float = 0.0
    min_leaf: float = 0.0
    min_gain: float = 0.0
    needs_gain: bool = True  # a split that gains nothing is never taken
    max_leaves: int = NO_LIMIT  # with a limit, the leaf that gains most is split first
    # A node whose cost is no more than the price of a leaf would be pruned anyway.
    leaf_price: float = -1.0  # as a share of the root's cost until growth starts
    cost_is_impurity: bool = False

    # Ties
    tolerance: float = 1e-9
    relative_tolerance: bool = False  # times the node's impurity

    # J48's finer points, without which its trees cannot be matched
    epsilon: float = 0.0  # weights and shares up to this count as nothing
    min_gap: float = 0.0  # numbers this close are not cut apart
    side_share: float = 0.0  # each side of a cut needs this share of an average class
    two_large_enough: bool = False  # only two branches need min_leaf rows, not all
    average_slack: float = 1e-9
    many_valued: float = float("inf")  # with this many categories a row, it is not averaged

    def without_size_limits(self) -> GrowthConfig:
        """The same measures, with every cut allowed."""
        return self._replace(min_leaf=0.0, side_share=0.0, min_gap=0.0)
