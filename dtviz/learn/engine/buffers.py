"""The arrays that the grower's kernels work in, since a kernel allocates nothing itself."""

from typing import NamedTuple

import numpy as np

from dtviz.kernels import Bytes, Flags, Floats, Ints, Longs, Records
from dtviz.learn.candidates import CANDIDATE
from dtviz.learn.config import ENTROPY, GrowthConfig
from dtviz.learn.impurity import log_table
from dtviz.tree.arrays import SURROGATE

# A node that waits to be split, and where its rows lie.
PENDING = np.dtype([(name, "i8") for name in ("node", "side", "start", "size", "release")])

TALLY = np.dtype(
    [
        *[(name, "i8") for name in ("nodes", "groups", "surrogates", "pending")],
        ("rows_needed", "i8"),  # set when a stack is too short
        ("fractional_cells", "f8"),
        ("average_gain", "f8"),  # at the node last searched
    ]
)


class Data(NamedTuple):
    x: Floats
    n_categories: Ints
    in_average: Flags  # whether a feature counts towards the average gain
    first_rows: Ints  # see sorting.first_rows; needed only to snap thresholds
    first_starts: Longs


class Rows(NamedTuple):
    """The rows of a node, or a stack of such blocks."""

    ids: Ints  # into the dataset
    weights: Floats
    targets: Floats
    lists: Longs  # for each feature in turn, the rows in sorted order

    @classmethod
    def empty(cls, size: int, n_features: int) -> "Rows":
        lists = np.empty(size * n_features, np.int64)
        return cls(np.empty(size, np.int32), np.empty(size), np.empty(size), lists)


class Output(NamedTuple):
    nodes: Records
    values: Floats
    groups: Ints
    surrogates: Records
    pending: Records


class Request(NamedTuple):
    """What to do at the first node, other than the usual."""

    alone: bool = False  # split it and go no further
    explain: bool = False  # score every feature in full, even one that cannot win
    feature: int = -1  # take this feature
    threshold: float = float("nan")  # and this cut


class Scratch(NamedTuple):
    candidates: Records  # (features,)
    surrogates: Records  # (features,) the best surrogate on each
    logs: Floats
    sums: Floats  # (6, classes); the first row is for the rows whose value is known
    spaced: Longs  # (rows,) a list in which close values share a rank
    cells: Floats  # (rows,) of the feature that is tested
    labels: Bytes  # (rows,) two classes in a byte each, which stay in the cache
    branches: Ints  # (rows,)
    places: Ints  # (rows,) each row's number within its child
    table: Floats  # (categories, classes)
    amounts: Floats  # (2, branches or categories)
    counts: Longs  # (4, branches or categories)

    @classmethod
    def sized(cls, data: Data, config: GrowthConfig, n_rows: int, n_classes: int) -> "Scratch":
        n_features, widest = len(data.x), max(2, int(data.n_categories.max()))
        return cls(
            np.zeros(n_features, CANDIDATE),
            np.zeros(n_features, SURROGATE),
            log_table(data.x.shape[1] + 1) if config.impurity == ENTROPY else np.empty(0),
            np.empty((6, n_classes)),
            np.empty(n_rows if config.min_gap or config.cut_penalty else 0, np.int64),
            np.empty(n_rows),
            np.empty(n_rows, np.uint8),
            np.empty(n_rows, np.int32),
            np.empty(n_rows, np.int32),
            np.empty((min(widest, n_rows) if config.subsets else 0, n_classes)),
            np.empty((2, widest)),
            np.empty((4, widest), np.int64),
        )
