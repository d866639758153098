"""A feature's best split at a node, and why it won or lost."""

import math
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from dtviz.kernels import Record


class Verdict(IntEnum):
    """How a feature fared at a node."""

    CHOSEN = 0
    TIED = 1  # as good as the winner, but later in column order
    LOWER = 2
    BELOW_AVERAGE = 3
    PENALTY = 4  # the MDL correction is larger than its gain
    TOO_FEW_ROWS = 5
    CONSTANT = 6


# The form that the kernels fill in.
CANDIDATE = np.dtype(
    [
        ("verdict", "i8"),
        ("cut", "i8"),  # rows below a numeric cut, or the number of a grouping; -1 if none
        ("gain", "f8"),
        ("penalty", "f8"),
        ("n_cuts", "i8"),
        ("known", "f8"),
        ("known_impurity", "f8"),  # of the known rows, times their weight; measured only to explain
        ("split_info", "f8"),
        ("gain_ratio", "f8"),
        ("threshold", "f8"),
        ("below", "f8"),
        ("above", "f8"),
    ]
)


@dataclass(frozen=True)
class Candidate:
    """As it stands, that of a feature which cannot split the rows."""

    verdict: Verdict = Verdict.CONSTANT
    gain: float = 0.0  # after the penalty
    penalty: float = 0.0  # the MDL correction, log2(n_cuts) / the node's weight
    n_cuts: int = 0  # counted only for the penalty
    known: float = 0.0  # the weight of the rows that have a value
    impurity_after: float = math.nan  # of the branches: conditional entropy or the Gini index
    split_info: float = 0.0
    gain_ratio: float = 0.0
    threshold: float = math.nan
    below: float = 0.0  # the training values on either side of the threshold
    above: float = 0.0

    @classmethod
    def of(cls, record: Record, node_weight: float) -> "Candidate":
        found = dict(zip(record.dtype.names, record.item(), strict=True))
        del found["cut"]
        left_over = found.pop("known_impurity") - (found["gain"] + found["penalty"]) * node_weight
        after = max(left_over / found["known"], 0.0) if found["known"] else math.nan
        return cls(verdict=Verdict(found.pop("verdict")), impurity_after=after, **found)

    def with_penalty_of(self, best: "Candidate") -> "Candidate":
        """Any cut bears its feature's penalty, or it could seem to beat the best cut."""
        gain = self.gain + self.penalty - best.penalty
        ratio = gain / self.split_info if self.split_info else 0.0
        return replace(self, gain=gain, gain_ratio=ratio, penalty=best.penalty, n_cuts=best.n_cuts)
