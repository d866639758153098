"""Orders the categories at a node, so that only the cuts of that order need be tried as groups.

For a numeric target or two classes, the best grouping is a cut of the order by mean (Breiman et
al. 1984). For more classes, the order along the first principal component of the class shares
is a good guess (Coppersmith, Hong and Hosking 1999).
"""

import math

from dtviz.kernels import Floats, Records, inline_kernel, kernel, loop
from dtviz.learn.engine.buffers import AXIS, NEXT_AXIS, Buffers


@inline_kernel
def order_categories(count: int, buffers: Buffers) -> None:
    categories, weights = buffers.categories[:count], buffers.category_weights
    if buffers.table.shape[1] > 2:
        cells = buffers.nonzero[: _list_nonzero(buffers.table[:count], buffers.nonzero)]
        _principal_scores(cells, weights, categories, buffers.sums[AXIS], buffers.sums[NEXT_AXIS])
    else:
        for category in range(count):
            categories[category]["key"] = buffers.table[category, 0] / weights[category]
    _sort_by_key(categories)


@kernel
def _sort_by_key(categories: Records) -> None:
    """Shell's sort of the field ``order``. Equal keys stay in the order of the categories."""
    for category in range(len(categories)):
        categories[category]["order"] = category
    gap = len(categories)
    while gap > 1:
        gap = max(gap * 5 // 11, 1)
        for place in range(gap, len(categories)):
            moving, at = categories[place]["order"], place
            key = categories[moving]["key"]
            while at >= gap:
                other = categories[at - gap]["order"]
                other_key = categories[other]["key"]
                if other_key < key or (other_key == key and other < moving):
                    break
                categories[at]["order"] = other
                at -= gap
            categories[at]["order"] = moving


@kernel
def _list_nonzero(table: Floats, cells: Records) -> int:
    count = 0
    for category in range(table.shape[0]):
        for code in range(table.shape[1]):
            if table[category, code]:
                cell = cells[count]
                cell["category"], cell["code"], cell["weight"] = (
                    category,
                    code,
                    table[category, code],
                )
                count += 1
    return count


@loop
def _principal_scores(
    cells: Records, weights: Floats, categories: Records, axis: Floats, following: Floats
) -> None:
    """Sets each category's key to its place along the component, found by power iteration."""
    total = 0.0
    for category in range(len(categories)):
        total += weights[category]
    for code in range(len(axis)):
        axis[code] = math.sqrt(code + 2.0) % 1.0  # any start without a pattern will do
    for _ in range(200):
        centre, at = 0.0, 0
        for category in range(len(categories)):
            score = 0.0
            while at < len(cells) and cells[at]["category"] == category:
                score += axis[cells[at]["code"]] * (cells[at]["weight"] / weights[category])
                at += 1
            categories[category]["key"] = score
            centre += score * weights[category] / total
        for code in range(len(axis)):
            following[code] = 0.0
        for at in range(len(cells)):
            cell = cells[at]
            following[cell["code"]] += (categories[cell["category"]]["key"] - centre) * cell[
                "weight"
            ]
        length, change = 0.0, 0.0
        for code in range(len(axis)):
            length += following[code] * following[code]
        if length < 1e-20:
            return
        length = math.sqrt(length)
        for code in range(len(axis)):
            change += abs(following[code] / length - axis[code])
            axis[code] = following[code] / length
        if change < 1e-9:
            return
