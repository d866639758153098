"""Checks a student's figure, and recognises the slips that students commonly make."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

from dtviz.analysis.explaining.explanation import Explanation
from dtviz.analysis.explaining.measures import Measure
from dtviz.analysis.explaining.split_table import Group, SplitTable
from dtviz.errors import DataError

# Each quantity with its impurity, and whether it belongs to a feature rather than to the node.
QUANTITIES = {
    "entropy": ("entropy", False),
    "conditional_entropy": ("entropy", True),
    "gain": ("entropy", True),
    "split_info": ("entropy", True),
    "gain_ratio": ("entropy", True),
    "gini": ("gini", False),
    "gini_index": ("gini", True),
    "gini_decrease": ("gini", True),
    "variance": ("variance", False),
    "variance_after": ("variance", True),
    "variance_decrease": ("variance", True),
}
_AFTER = ("conditional_entropy", "gini_index", "variance_after")
_DECREASES = ("gain", "gain_ratio", "gini_decrease", "variance_decrease")


@dataclass(frozen=True)
class Marking:
    right: bool
    expected: float
    slip: str | None = None
    by_rounding: bool = False  # right, but off in the last digit through rounded steps
    other_branching: str | None = None  # "subsets" or "each", if not the fit's own way


@dataclass(frozen=True)
class _Working:
    """One way to calculate a quantity: correctly, or with one slip."""

    slip: str | None = None
    # For each step, whether its results are kept exact (`float`) or rounded.
    impurities: Callable[[float], float] = float
    sums: Callable[[float], float] = float
    gains: Callable[[float], float] = float


def mark(
    typed: str, quantity: str, why: Explanation, feature: str
) -> tuple[Marking, SplitTable | None]:
    """The marking, and the split that it refers to.

    Textbooks score a category with a branch for each value, or in two groups, whatever the
    algorithm. So the way that the fit does not use is accepted too.
    """
    criterion, of_feature = QUANTITIES[quantity]
    node = why.group(criterion)
    if not of_feature:
        return check_answer(typed, quantity, node, None), None
    if (split := why.split_table(feature, criterion=criterion)) is None:
        raise DataError("working.cannot_split", feature=feature)
    marking, subsets = check_answer(typed, quantity, node, split), not why.fit.config.subsets
    is_taught = criterion == "gini" or (criterion == "entropy" and not subsets)
    if not (marking.right or marking.slip) and is_taught and split.conditions[0].codes:
        other = why.split_table(feature, criterion=criterion, subsets=subsets)
        second = check_answer(typed, quantity, node, other)
        if other and (second.right or second.slip):
            return replace(second, other_branching="subsets" if subsets else "each"), other
    return marking, split


def quantity_of(measure: Measure) -> str:
    """The quantity that a measure ranks features by."""
    return {"gini": "gini_decrease", "variance": "variance_decrease"}.get(
        measure.name, measure.name
    )


def check_answer(
    typed: str, quantity: str, node: Group, split: SplitTable | None, least_decimals: int = 0
) -> Marking:
    expected = _work_out(quantity, node, split, _Working())
    value, decimals = _parse(typed, large=expected >= 1000)
    decimals = max(decimals, least_decimals)
    if _agrees(value, decimals, expected):
        return Marking(True, expected)
    # With one decimal, some slip or other would match by chance.
    for slip in (None, *_slips(quantity)) if decimals > 1 or value >= 10 else ():
        for working in _roundings(_Working(slip), decimals):
            if _agrees(value, decimals, _work_out(quantity, node, split, working)):
                return Marking(slip is None, expected, slip, by_rounding=slip is None)
    return Marking(False, expected)


def _parse(typed: str, large: bool) -> tuple[float, int]:
    """The number, and how many decimals of it count. In a ``large`` one, commas group digits."""
    text = unicodedata.normalize("NFKC", typed).replace(" ", "").replace("。", ".")
    text = text.replace("−", "-")
    if large and re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", text):
        text = text.replace(",", "")
    if fraction := re.fullmatch(r"(\d{1,15})/([1-9]\d{0,14})", text):
        return int(fraction[1]) / int(fraction[2]), 9
    if quotient := re.fullmatch(r"(\d{0,15}\.\d{1,15})/(\d{0,15}\.?\d{0,15}[1-9]0*)", text):
        return round(float(quotient[1]) / float(quotient[2]), 3), 3
    number = re.fullmatch(r"([+-]?\d{0,300}(?:[.,](\d{0,30}))?)(%?)", text)
    if not number or not re.search(r"\d", text):
        raise DataError("check.not_a_number", typed=typed[:40])
    value, decimals = float(number[1].replace(",", ".")), len(number[2] or "")
    if number[3]:
        return value / 100, decimals + 2
    # "1" or "0.0" is meant exactly, not as anything that rounds to it.
    if not value or (decimals == 1 and abs(value) < 0.25):
        return value, max(decimals, 3 if not value else 2)
    return value, decimals or (3 if abs(value) < 10 else 0)


def _agrees(value: float, decimals: int, worked: float) -> bool:
    return abs(value - worked) <= 0.5 * 10.0**-decimals + 1e-12 * max(1, abs(value))


def _roundings(working: _Working, decimals: int) -> Iterator[_Working]:
    """A student may round at any of the steps, to the digits typed or to the usual three."""
    for digits in sorted({max(decimals, 2), max(decimals, 3)}):
        ways: list[Callable[[float], float]] = [float, partial(round, ndigits=digits)]
        for impurities, sums, gains in product(ways, repeat=3):
            yield replace(working, impurities=impurities, sums=sums, gains=gains)


def _slips(quantity: str) -> Iterator[str]:
    criterion, of_feature = QUANTITIES[quantity]
    if quantity == "gain_ratio":
        yield from ("target_entropy", "gain_for_ratio")
    if quantity in _DECREASES:
        yield from ("known_share", "penalty")
    if quantity in (*_AFTER, *_DECREASES) and quantity != "gain_ratio":
        yield f"swapped_{quantity}"
    if criterion == "entropy" and quantity != "gain_ratio":  # in a ratio the base cancels
        yield from ("natural_log", "log_ten")
    if criterion == "variance":
        yield from ("n_minus_one", "sum_of_squares")
    if of_feature and quantity != "split_info":
        yield from ("unweighted", "summed")


def _work_out(quantity: str, node: Group, split: SplitTable | None, working: _Working) -> float:
    slip = working.slip
    if slip == "sum_of_squares":
        return node.weight * _work_out(quantity, node, split, replace(working, slip=None))
    base = {"natural_log": math.log(2), "log_ten": math.log10(2)}.get(slip or "", 1.0)

    def impurity(group: Group) -> float:
        corrected = group.weight / (group.weight - 1) if group.weight > 1 else 1.0
        factor = corrected if slip == "n_minus_one" else base
        return working.impurities(group.impurity * factor)

    if split is None or not QUANTITIES[quantity][1]:
        return impurity(node)
    if quantity == "split_info":
        return split.split_info * base
    branches = [branch for branch in split.branches if branch.weight]
    after = sum(branch.weight / split.known.weight * impurity(branch) for branch in branches)
    if slip in ("unweighted", "summed"):
        after = sum(map(impurity, branches)) / (len(branches) if slip == "unweighted" else 1)
    after = working.sums(after)
    share = 1.0 if slip == "known_share" else split.known.weight / split.weight
    gain = share * (impurity(split.known) - after) - (0 if slip == "penalty" else split.penalty)
    if quantity != "gain_ratio":
        return after if (quantity in _AFTER) != (slip == f"swapped_{quantity}") else gain
    divisor = {"target_entropy": node.impurity, "gain_for_ratio": 1.0}.get(slip or "")
    divisor = working.gains(split.split_info if divisor is None else divisor)
    return working.gains(gain) / divisor if divisor else 0.0
