"""Where the fields of a date stand in its text, for SQL, which has no strptime."""

import math
import re
from collections.abc import Sequence
from itertools import product

from dtviz.dataset import cells

DIGIT, _LETTER = "[0-9]", "[a-z]"
_WIDTHS: dict[str, Sequence[int]] = {
    "Y": (4,),
    "y": (2,),
    "m": (2, 1),
    "d": (2, 1),
    "H": (2, 1),
    "I": (2, 1),
    "M": (2,),
}
_WIDTHS |= {"S": (2,), "p": (2,), "b": (3,), "a": (3,), "B": range(4, 10), "A": range(6, 10)}
_MOST_LAYOUTS = 100


def date_layouts(pattern: str) -> list[tuple[str, dict[str, tuple[int, int]]]]:
    """Each way that a date can fill a pattern: a glob, and every field's start and width."""
    parts = re.findall("%.|[^%]", pattern)
    names = [part[1] for part in parts if part[1:]]
    if not {"Y", "y"} & {*names} or not {*names} <= _WIDTHS.keys() or re.search(r"[][*?]", pattern):
        return []
    is_packed = "%m%d" in pattern
    choices = [_WIDTHS[name][:1] if is_packed else _WIDTHS[name] for name in names]
    if math.prod(map(len, choices)) > _MOST_LAYOUTS:
        return []
    layouts = []
    for widths in product(*choices):
        glob, start, fields, remaining = "", 1, {}, iter(widths)
        for part in parts:
            width = next(remaining) if part[1:] else 1
            fields[part[1:]] = start, width
            letters = (
                "[ap]m" if part == "%p" else (_LETTER if part[1:] in "aAbB" else DIGIT) * width
            )
            glob, start = glob + (letters if part[1:] else part), start + width
        layouts.append((glob, fields))
    if pattern == cells.EIGHT_DIGITS:  # a column of numbers with gaps holds 20240316.0
        layouts.append((layouts[0][0] + ".0", layouts[0][1]))
    return layouts
