"""Reads numbers as people write them: 1,234.5 and 1.234,5, $12, 7% and (40)."""

import re
from collections import Counter
from collections.abc import Iterable

_CURRENCY = r"(?:US|HK|NT|[RAC])?\$|[€£¥￥₹₩₽₺₫฿₪元円]|USD|EUR|GBP|CNY|RMB|JPY|CHF|kr\.?|zł|Kč"
_ASCII = str.maketrans("−–－＋．，％＄’\u00a0\u202f\u2009", "---+.,%$'   ")
_ONES = str.maketrans("023456789", "1" * 9)
_INFINITY = re.compile(r"[+-]?(inf|infinity|∞)", re.IGNORECASE)
_NUMBER = re.compile(
    rf"(?P<sign>[+-]?) ?(?P<before>{_CURRENCY})? ?(?P<late_sign>[+-]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*[\d.])?)(?P<exponent>[eE][+-]?\d+)?"
    rf"(?P<last_sign>(?<=[.,]\d\d)-)? ?(?P<after>{_CURRENCY}|%)?"
)
_DIGITS = {
    ".": re.compile(
        r"(\d*|(?!0)\d{1,3}([, '])\d{3}(\2\d{3})*|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?"  # or 1,23,456
    ),
    ",": re.compile(r"(\d*|(?!0)\d{1,3}([. '])\d{3}(\2\d{3})*)(,\d+)?"),
}
_WITH_UNIT = re.compile(r"[-+]?\d[\d.,]* ?((?:[^\W\d]|[°℃℉㎡])[^\d\s]{0,7})")
_TO_PYTHON = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}

Pair = tuple[float | None, float | None]


def readings(text: str) -> Pair:
    """The number if the decimal mark is a point, and if it is a comma; None where it is none."""
    if not text.isascii():
        text = text.translate(_ASCII)
    bracketed = text.startswith("(") and text.endswith(")")  # an accountant's minus
    found = _NUMBER.fullmatch(text[1:-1] if bracketed else text) if len(text) < 400 else None
    if found is None:
        infinity = float(text.replace("∞", "inf")) if _is_infinity(text) else None
        return infinity, infinity
    signs = found["sign"] + found["late_sign"] + (found["last_sign"] or "") + "-" * bracketed
    if len(signs) > 1:
        return None, None
    digits, exponent = found["digits"], found["exponent"] or ""

    def value(mark: str) -> float | None:
        if not _DIGITS[mark].fullmatch(digits):
            return None
        return float(signs + digits.translate(_TO_PYTHON[mark]) + exponent)

    return value("."), value(",")


def _is_infinity(text: str) -> bool:
    return bool(_INFINITY.fullmatch(text)) and text.replace("∞", "").isascii()


def is_number(text: str) -> bool:
    return readings(text) != (None, None)


def common_unit(cells: list[str]) -> str:
    """The word that follows the number in nearly every cell, such as kg; "" if there is none."""
    found = Counter(match[1] for cell in cells if (match := _WITH_UNIT.fullmatch(cell)))
    unit, count = found.most_common(1)[0] if found else ("", 0)
    return unit if count >= 0.9 * len(cells) and not is_number(f"1{unit}") else ""


def units(cells: Iterable[str]) -> list[str]:
    """The currencies and percent signs that these numbers carry; "" for a bare number."""
    shapes = dict.fromkeys(cell.translate(_ONES) for cell in cells)  # far fewer than the cells
    found = (_NUMBER.search(shape.translate(_ASCII)) for shape in shapes)
    return list(dict.fromkeys(match["before"] or match["after"] or "" for match in found if match))
