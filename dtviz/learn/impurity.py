"""Entropy, Gini and variance, each times the weight of the rows measured.

With p the share of each class, entropy = − Σ p log₂ p (Shannon 1948) and Gini = 1 − Σ p²
(Breiman et al. 1984). Times the weight W, the impurities of branches simply add up:
W × entropy = W log W − Σ w log w, and W × Gini = W − Σ w² / W, over the class weights w.
"""

import math
from functools import lru_cache

import numpy as np

from dtviz.kernels import Floats, Record, kernel, loop
from dtviz.learn.config import ENTROPY, VARIANCE, GrowthConfig


@lru_cache(maxsize=2)
def log_table(size: int) -> Floats:
    """n log₂ n for whole n below ``size``, since most weights are whole."""
    counts = np.arange(size, dtype=float)
    return np.asarray(counts * np.log2(np.maximum(counts, 1.0)))


@kernel
def n_log_n(weight: float, logs: Floats, epsilon: float) -> float:
    if weight <= epsilon:
        return 0.0
    whole = int(weight)
    if whole == weight and whole < len(logs):
        return float(logs[whole])
    return weight * math.log2(weight)


@kernel
def class_impurity(totals: Floats, weight: float, config: GrowthConfig, logs: Floats) -> float:
    """Of rows with the class weights ``totals``, which add up to ``weight``."""
    terms = 0.0
    if config.impurity == ENTROPY:
        for index in range(len(totals)):
            terms += n_log_n(totals[index], logs, config.epsilon)
        return n_log_n(weight, logs, config.epsilon) - terms
    for index in range(len(totals)):
        terms += totals[index] * totals[index]
    return weight - terms / weight if weight > 0 else 0.0


@kernel
def errors_of(totals: Floats) -> float:
    """The weight outside the largest class: exactly zero for a pure node."""
    largest, others = 0.0, 0.0
    for index in range(len(totals)):
        others += min(largest, totals[index])
        largest = max(largest, totals[index])
    return others


@kernel
def tie_tolerance(node: Record, config: GrowthConfig) -> float:
    """Gains this close are equal. Without it, the order of the rows would pick the winner."""
    if config.relative_tolerance:
        return float(config.tolerance * node["impurity"] / node["weight"])
    return config.tolerance


@loop
def measure(
    targets: Floats,
    weights: Floats,
    node: Record,
    totals: Floats,
    config: GrowthConfig,
    logs: Floats,
) -> None:
    """Fills in a node's weight, impurity and errors, and its class weights or mean."""
    weight = 0.0
    if config.impurity == VARIANCE:
        # Measured from one of the targets, a large common part costs no precision.
        origin, shift, squares = targets[0] if len(targets) else 0.0, 0.0, 0.0
        for row in range(len(weights)):
            weight += weights[row]
            shift += weights[row] * (targets[row] - origin)
        shift = shift / weight if weight > 0 else 0.0
        for row in range(len(weights)):
            deviation = targets[row] - origin - shift
            squares += weights[row] * deviation * deviation
        totals[0] = origin + shift
        node["impurity"] = node["errors"] = squares
    else:
        weight = _add_up_classes(targets, weights, totals)
        node["errors"] = errors_of(totals)
        node["impurity"] = class_impurity(totals, weight, config, logs) if node["errors"] else 0.0
    node["weight"] = weight


@kernel
def _add_up_classes(targets: Floats, weights: Floats, totals: Floats) -> float:
    """Fills in the class weights, and returns their sum."""
    weight = first = second = 0.0
    if len(totals) == 2:  # two sums are quicker in variables than in an array
        for row in range(len(weights)):
            weight += weights[row]
            first += weights[row] * (1 - targets[row])
            second += weights[row] * targets[row]
        totals[0], totals[1] = first, second
        return weight
    for row in range(len(weights)):
        weight += weights[row]
        totals[np.uint32(targets[row])] += weights[row]
    return weight
