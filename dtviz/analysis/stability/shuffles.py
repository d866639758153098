"""A permutation test: how much would a node's best split gain if there were no pattern?

Resampling cannot say. A feature that fits the rows by luck fits their resamples too.
"""

import numpy as np

from dtviz.analysis.explaining.explanation import Explanation
from dtviz.learn.node_resampling import NodeResampler
from dtviz.tree.routing import rows_at

SHUFFLES = 20
_FIRST, _FAR_BELOW = 3, 0.3  # so many shuffles that reach only this share of the gain settle it


def n_as_good(why: Explanation) -> int:
    """In how many shuffles of the node's targets the best split gains as much as the real one.

    It is 0 for rows with counts, whose cases could not be shuffled one by one.
    """
    fit = why.fit
    if fit.dataset.counts is not None:
        return 0
    ids, fractions = rows_at(fit.grown, fit.dataset.x, why.as_grown.index)
    rows = fit.dataset.take(ids) if len(ids) < fit.dataset.n_rows else fit.dataset
    node, random = NodeResampler(fit, rows, fractions), np.random.RandomState(0)
    real, gains = node.best_gain(rows.y), list[float]()
    while len(gains) < SHUFFLES and (len(gains) < _FIRST or max(gains) >= _FAR_BELOW * real):
        gains.append(node.best_gain(random.permutation(rows.y)))
    return sum(gain >= real for gain in gains)
