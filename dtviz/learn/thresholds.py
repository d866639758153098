"""Turns a cut between two neighbouring values into the threshold that the tree keeps."""

import math

from dtviz.kernels import Floats, Ints, kernel


@kernel
def midpoint(below: float, above: float, strict: bool) -> float:
    """A threshold that parts the two, even if they are huge, infinite or adjacent floats."""
    middle = below / 2 + above / 2
    if middle != middle:
        return 0.0
    if strict:
        return middle if middle > below else above
    return middle if middle < above else below


def midpoints(below: Floats, above: Floats, strict: bool, out: Floats) -> None:
    for place in range(len(out)):
        out[place] = midpoint(below[place], above[place], strict)


@kernel
def snap(middle: float, cells: Floats, firsts: Ints, epsilon: float) -> tuple[float, float]:
    """C4.5's threshold, the table's largest value up to the midpoint, and the value after it.

    ``firsts`` has the first row of each distinct value, in ascending order of value.

    J48 reads the table in row order and moves on only to a value more than epsilon higher.
    So among values that close together, it matters which row comes first. It also lets values
    less than epsilon above its threshold go left, so the last of those is the threshold here.
    """
    top, high = 0, len(firsts) - 1
    while top < high:
        trial = (top + high + 1) >> 1
        if cells[firsts[trial]] <= middle or cells[firsts[trial]] - middle < epsilon:
            top = trial
        else:
            high = trial - 1
    low = top
    while low > 0 and cells[firsts[low]] - cells[firsts[low - 1]] <= epsilon:
        low -= 1
    held = top
    while low <= top:
        held = low
        for place in range(low, top + 1):
            if firsts[place] < firsts[held]:
                held = place
        low = held + 1
        while low <= top and cells[firsts[low]] - cells[firsts[held]] <= epsilon:
            low += 1
    last = held
    while last + 1 < len(firsts) and cells[firsts[last + 1]] - cells[firsts[held]] < epsilon:
        last += 1
    following = cells[firsts[last + 1]] if last + 1 < len(firsts) else math.inf
    return cells[firsts[last]], following
