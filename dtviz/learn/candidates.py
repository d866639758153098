"""A feature's best split at a node, and why it won or lost."""

import math
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from dtviz.kernels import Floats, Record


class Verdict(IntEnum):
    """How a feature fared at a node."""

    CHOSEN = 0
    TIED = 1  # as good as the winner, but later in column order
    ELIGIBLE = 2  # it may compete; if it stays so, another feature scored higher
    BELOW_AVERAGE = 3
    PENALTY = 4  # its penalty is larger than its gain
    TOO_FEW_ROWS = 5
    CONSTANT = 6


class BestSplit(NamedTuple):
    """What the search of one feature returns."""

    choice: int  # the rows below a cut, or the number of a grouping; -1 if there is no split
    allowed: bool  # by the limits on size
    gain: float  # times the weight of the known rows, and before the penalty
    penalty: float
    n_ways: int  # the cuts or categories that the penalty is for
    branch_weights: Floats  # filled in only where the split information is wanted
    gap_branch: int


# The form that the kernels fill in.
CANDIDATE = np.dtype(
    [
        ("verdict", "i8"),
        ("choice", "i8"),
        ("gap_branch", "i8"),
        ("gain", "f8"),
        ("penalty", "f8"),
        ("n_ways", "i8"),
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
    """A feature's best split and its scores. The defaults describe one that cannot split."""

    verdict: Verdict = Verdict.CONSTANT
    gain: float = 0.0  # after the penalty
    penalty: float = 0.0
    n_ways: int = 0  # the cuts or categories that the penalty is for
    known: float = 0.0  # the weight of the rows that the split can place
    impurity_after: float = math.nan  # of the branches: conditional entropy or the Gini index
    split_info: float = 0.0
    gain_ratio: float = 0.0
    threshold: float = math.nan
    below: float = 0.0  # the training values on either side of the threshold
    above: float = 0.0

    @classmethod
    def of(cls, record: Record, node_weight: float) -> Candidate:
        found = dict(zip(record.dtype.names, record.item(), strict=True))
        del found["choice"], found["gap_branch"]
        left_over = found.pop("known_impurity") - (found["gain"] + found["penalty"]) * node_weight
        after = max(left_over / found["known"], 0.0) if found["known"] else math.nan
        return cls(verdict=Verdict(found.pop("verdict")), impurity_after=after, **found)
