"""The arrays that the grower's kernels work with, since a kernel allocates nothing itself."""

from typing import NamedTuple

import numpy as np

from dtviz.kernels import Bytes, Floats, Ints, Longs, Records
from dtviz.learn.config import ENTROPY, GrowthConfig
from dtviz.learn.impurity import log_table
from dtviz.tree.arrays import SURROGATE

FEATURE = np.dtype(
    [
        ("n_categories", "i8"),  # 0 for a number
        ("first_start", "i8"),  # its part of Data.first_rows
        ("first_end", "i8"),
        ("scale", "f8"),  # what J48's fixed tolerances are multiplied by
        ("ordered", "?"),
        ("in_average", "?"),  # it counts towards the average gain
    ],
    align=True,
)

# A node that waits to be split, and where its rows lie.
TURN = np.dtype([(name, "i8") for name in ("node", "side", "start", "length", "top", "searched")])

TALLY = np.dtype(
    [
        *[(name, "i8") for name in ("nodes", "leaves", "entries", "surrogates", "waiting")],
        ("most_entries", "i8"),  # that one node and its surrogates can need
        ("rows_needed", "i8"),  # set when a stack is too short
        ("fractional_cells", "f8"),
        ("average_gain", "f8"),  # at the node last searched
    ]
)

# A category that occurs at the node. Its rows begin at `start` in the sorted list.
CATEGORY = np.dtype(
    [("start", "i8"), ("size", "f8"), ("key", "f8"), ("order", "i8"), ("branch", "i8")]
)
# A cell of the table of categories against classes that is not zero.
CELL = np.dtype([("category", "u4"), ("code", "u4"), ("weight", "f8")])
# Where a child's rows go. `sent` of them came whole, and the others as fractions.
CHILD = np.dtype([(name, "i8") for name in ("sent", "length", "start", "cursor", "waits")])

# The rows of Buffers.sums. Each has an entry for each class.
KNOWN, GAPS, LEFT, AHEAD, TERMS, AXIS, NEXT_AXIS, TRIAL_LEAF = range(8)


class Data(NamedTuple):
    x: Floats
    counts: Floats  # how many cases each row stands for; empty if each is one
    features: Records
    first_rows: Ints  # see sorting.first_rows; needed only to snap thresholds


class NodeRows(NamedTuple):
    """The rows of a node, or a stack of such blocks."""

    ids: Ints  # into the dataset
    weights: Floats
    targets: Floats
    lists: Longs  # for each feature in turn, the rows in sorted order

    @classmethod
    def empty(cls, size: int, n_features: int) -> NodeRows:
        lists = np.empty(size * n_features, np.int64)
        return cls(np.empty(size, np.int32), np.empty(size), np.empty(size), lists)


class Stacks(NamedTuple):
    """The rows of the waiting nodes. A node's children are always written to the other side."""

    sides: tuple[NodeRows, NodeRows]
    tops: Longs


class Output(NamedTuple):
    nodes: Records
    values: Floats
    entries: Records
    surrogates: Records
    turns: Records
    tallies: Records  # one entry: how much of each array is in use
    candidates: Records  # (features,) at the node last searched
    curves: Floats  # (2, rows + 1) the gain of every cut of one feature, or (2, 0)


class Request(NamedTuple):
    """What to do at the first node, other than the usual."""

    one_split: bool = False  # split it and go no further
    explain: bool = False  # split nothing, and score every feature in full
    feature: int = -1  # or only this one


class TwoClasses(NamedTuple):
    """The rows of a node in the forms that are quickest to add up."""

    labels: Bytes  # 0 or 1
    signed_weights: Floats  # negative for the first class; filled in only if some weight is not 1


class Buffers(NamedTuple):
    logs: Floats
    sums: Floats
    two_classes: TwoClasses
    cells: Floats  # (rows,) the values of one feature
    spaced: Longs  # (rows,) a sorted list in which close values share a rank
    gaps_first: Longs  # (rows,) a sorted list that begins with the missing values
    branch_weights: Floats  # (2,)
    two_branches: Floats  # (2, classes)
    table: Floats  # (categories, classes)
    category_weights: Floats  # (categories,)
    categories: Records
    nonzero: Records
    votes: Floats  # (rows,) for the surrogates
    surrogates: Records  # (features,) the best surrogate on each
    branches: Ints  # (rows,)
    places: Ints  # (rows,) twice each row's number within its child, plus its branch's last bit
    shares: Floats  # (branches,)
    children: Records  # (branches,)

    @classmethod
    def sized(
        cls, data: Data, config: GrowthConfig, n_rows: int, n_classes: int, n_branches: int = 2
    ) -> Buffers:
        most_categories = int(data.features["n_categories"].max())
        n_categories = min(most_categories + 1, n_rows)
        n_branches = max(n_branches, 2 if config.subsets else most_categories)
        return cls(
            logs=log_table(data.x.shape[1] + 1) if config.impurity == ENTROPY else np.empty(0),
            sums=np.empty((TRIAL_LEAF + 1, n_classes)),
            two_classes=TwoClasses(np.empty(n_rows, np.uint8), np.empty(n_rows)),
            cells=np.empty(n_rows),
            spaced=np.empty(n_rows if config.min_gap else 0, np.int64),
            gaps_first=np.empty(n_rows if config.split_on_gaps else 0, np.int64),
            branch_weights=np.empty(2),
            two_branches=np.empty((2, n_classes)),
            table=np.empty((n_categories, n_classes)),
            category_weights=np.empty(n_categories),
            categories=np.empty(n_categories, CATEGORY),
            nonzero=np.empty(min(n_categories * n_classes, n_rows), CELL),
            votes=np.empty(n_rows if config.max_surrogates else 0),
            surrogates=np.zeros(len(data.x), SURROGATE),
            branches=np.empty(n_rows, np.int32),
            places=np.empty(n_rows, np.int32),
            shares=np.empty(n_branches),
            children=np.empty(n_branches, CHILD),
        )


class Context(NamedTuple):
    """What every step of growth has at hand."""

    data: Data
    config: GrowthConfig
    request: Request
    buffers: Buffers
