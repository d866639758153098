"""What is taken off the gain of a feature that can be split in many ways.

The best of many splits gains something by chance alone. Without a penalty, a column of names or
of noise would beat a real pattern in a column of yes and no. Each is times the node's weight.
"""

import math

from dtviz.kernels import kernel
from dtviz.learn.config import GrowthConfig


@kernel
def penalty_of(n_ways: int, is_cut: bool, chance_gain: float, config: GrowthConfig) -> float:
    """``n_ways`` is the number of cuts that were tried or, if not ``is_cut``, of categories.

    ``chance_gain`` is what one split gains on average where there is no pattern.
    """
    if config.split_penalty:
        return 2 * chance_factor(n_ways, is_cut) * chance_gain
    if config.cut_penalty and is_cut:
        return mdl_correction(n_ways)
    return 0.0


@kernel
def mdl_correction(n_cuts: int) -> float:
    """C4.5 (Quinlan 1996): the bits needed to say which of the cuts was taken."""
    return math.log2(max(n_cuts, 1))


@kernel
def chance_factor(n_ways: int, is_cut: bool) -> float:
    """Where there is no pattern, the best split gains about this many times as much as any one."""
    if is_cut:
        return 1 + 0.6 * math.log(max(n_ways, 1))
    return 1 + 0.64 * max(n_ways - 2, 0)
