"""Scores a split from its table of branches against classes, as a textbook does.

gain = impurity of the node − Σ (branch's share × impurity of the branch)       (Quinlan 1986)
split information = − Σ share × log₂ share, over the branches                   (Quinlan 1993)
gain ratio = gain / split information

Both are returned times the node's weight, like the impurities in ``impurity.py``.
"""

from dtviz.kernels import Floats, kernel
from dtviz.learn.config import VARIANCE, GrowthConfig
from dtviz.learn.impurity import class_impurity, n_log_n


@kernel
def gain_of(
    table: Floats, weights: Floats, totals: Floats, config: GrowthConfig, logs: Floats
) -> float:
    """``table`` is (branches, classes); ``weights`` and ``totals`` are its row and column sums.

    For a numeric target its one column holds each branch's sum of deviations from the mean.
    """
    weight = gain = 0.0
    for branch in range(len(table)):
        weight += weights[branch]
        if config.impurity != VARIANCE:
            gain -= class_impurity(table[branch], weights[branch], config, logs)
        elif weights[branch] > 0:
            gain += table[branch, 0] * table[branch, 0] / weights[branch]
    if config.impurity == VARIANCE:
        return float(gain - totals[0] * totals[0] / weight)
    return gain + class_impurity(totals, weight, config, logs)


@kernel
def split_information(weights: Floats, node_weight: float, epsilon: float, logs: Floats) -> float:
    """The entropy of the branch weights. Rows with a missing value count as one more branch."""
    information, missing = n_log_n(node_weight, logs, epsilon), node_weight
    for branch in range(len(weights)):
        information -= n_log_n(weights[branch], logs, epsilon)
        missing -= weights[branch]
    return information - n_log_n(missing, logs, max(epsilon, 1e-12 * node_weight))
