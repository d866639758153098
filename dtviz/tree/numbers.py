"""How numbers are written for people to read."""

import math
import re
from collections.abc import Callable, Sequence
from decimal import Decimal

import pandas as pd

from dtviz.dataset.cells import CURRENCY, SCALES, Format
from dtviz.dataset.numbers import clock_text


def number_text(value: float) -> str:
    """Every digit, without a needless ``.0`` or exponent."""
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if value == 0 or 1e-7 <= abs(value) < 1e16:
        return format(Decimal(repr(float(value) + 0.0)).normalize(), "f")
    return repr(float(value))


def date_text(stamp: pd.Timestamp) -> str:
    return stamp.isoformat(sep=" ").removesuffix(":00").removesuffix(" 00:00")


def amount(weight: float) -> str:
    """A number of rows, which missing cells can make fractional."""
    if 0 < weight < 0.05:
        return f"{weight:.2g}"
    return f"{weight:,.{2 if weight < 100 else 1}f}".rstrip("0").rstrip(".")


def percent(share: float, decimals: int = 0) -> str:
    """Never 100% or 0% for what is only nearly so."""
    step = 10.0 ** -(decimals + 2)
    if 1e-9 < abs(share) < 1 - 1e-9:
        share = math.copysign(min(max(abs(share), step), 1 - step), share)
    return f"{share:z.{decimals}%}"


def score(value: float, more: int = 0) -> str:
    """A gain or an impurity, to three decimals as the textbooks print them, or ``more``.

    A small one gets two digits that are not zeros.
    """
    if not math.isfinite(value):
        return "–" if math.isnan(value) else number_text(value)
    size = abs(value) if abs(value) > 1e-12 else 0.0
    if 0 < size < 1e-5 or size >= 1e12:
        return f"{value:.{2 + more}e}"
    if 0 < size < 0.005:
        return f"{value:.{1 + more - math.floor(math.log10(size))}f}"
    return f"{value if size else 0.0:,.{(3 if size < 10_000 else 0) + more}f}"


def told_apart(values: Sequence[float], write: Callable[[float, int], str] = score) -> list[str]:
    """Scores, with more digits for those that differ and would be printed alike."""
    texts = [write(value, 0) for value in values]
    for more in range(1, 4):
        if len(set(texts)) == len(set(values)):
            break
        alike: dict[str, set[str]] = {}
        for text, value in zip(texts, values, strict=True):
            alike.setdefault(text, set()).add(write(value, 4))
        texts = [
            write(v, more) if len(alike[t]) > 1 else t for t, v in zip(texts, values, strict=True)
        ]
    return texts


def quantity(value: float, spread: float) -> str:
    """A value of a numeric target, to about a hundredth of the target's standard deviation."""
    if not math.isfinite(value):
        return score(value)
    scale = spread if 0 < spread < math.inf else abs(value) / 1000 or 1.0
    decimals = max(2 - math.floor(math.log10(scale)), 0)
    if abs(value) >= 1e15 or decimals > 12:
        return f"{value:.4g}"
    text = f"{round(value, decimals) + 0.0:,.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def in_unit(value: float, spread: float, form: Format) -> str:
    """A ``quantity`` in its column's unit: ``$3,693``, ``72.5 kg``, ``8:30``."""
    if form.clock and math.isfinite(value):
        return clock_text(round(value))
    # With several affixes, such as two currencies, no one of them is the unit.
    affixes = {_without_sign_and_scale(affix) for affix in form.affixes} - {"#"}
    affix = affixes.pop() if len(affixes) == 1 else "#"
    factor = 100 if "%" in affix and form.percent != "points" else 1
    digits = quantity(value * factor, spread * factor)
    text = "-" * digits.startswith("-") + affix.replace("#", digits.removeprefix("-"))
    return f"{text} {form.unit}" if form.unit and form.unit not in affix else text


def _without_sign_and_scale(affix: str) -> str:
    """The value has both already."""
    unscaled = re.sub(f"# ?[{''.join(SCALES)}](?=({CURRENCY})?$)", "#", affix.strip("+-−() "))
    return re.sub("[()]", "", unscaled)
