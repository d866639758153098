"""Measures, shortens and escapes users' text, so that it stays text and fits its box."""

import html
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import chain, takewhile

FONTS = (
    "'Source Sans', 'Source Sans 3', 'Segoe UI', 'Helvetica Neue', Arial, 'Liberation Sans', "
    "'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', sans-serif"
)

_MOST_TOLD_APART = 5000  # more would slow every click
_WORD_START = re.compile(r"[\W_](?=\w|$)|[^\x00-\u2e7f]")  # Chinese may break after any character
_WORD = re.compile(r"(?:… \+\d+|[^ _\u2e80-\U0010ffff]+|.)[ _，、。？）]*", re.DOTALL)
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


def markup(text: str) -> str:
    """For SVG or HTML, as content or as an attribute."""
    return html.escape(printable(text))


def breakable(name: str) -> str:
    """As HTML content that wraps between the words of total_minutes or TotalMinutes."""
    return re.sub(r"(?<=_)(?=[^_])|(?<=[a-z])(?=[A-Z])", "<wbr>", markup(name))


def width(text: str, size: float) -> float:
    """An estimate on the wide side: the viewer's fonts are not known where the tree is laid out."""
    return size * sum(map(_ems, text))


def columns_of(text: str) -> int:
    """Its width in a terminal."""
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def shorten(text: str, size: float, most: float) -> str:
    if len(text) * size <= most or width(text[:200], size) <= most:
        return text
    room = most / size - 1
    for end, character in enumerate(text):
        if (room := room - _ems(character)) < 0:
            return text[:end].rstrip() + "…"
    return text


def tell_apart(names: Sequence[str], size: float, most: float) -> list[str]:
    """Names that would shorten alike lose their common beginning instead: ``…on paid work``."""
    if len(names) > _MOST_TOLD_APART:
        return list(names)
    told = _without_common_starts(names, size, most)
    # Two groups of names may also end alike. Then a name keeps its first words, or gets a number.
    if alike := list(chain(*_alike(told, size, most))):
        ends = _without_common_starts(names, size, most / 2)
        for place in (place for place in alike if ends[place] != names[place]):
            told[place] = shorten(names[place], size, most / 2).rstrip("…") + ends[place]
    for place in chain(*_alike(told, size, most)):
        told[place] = f"({place + 1}) {told[place]}"
    return told


def _without_common_starts(names: Sequence[str], size: float, most: float) -> list[str]:
    told = list(names)
    for places in _alike(names, size, most):
        group = [names[place] for place in places]
        same = takewhile(lambda letters: len(set(letters)) == 1, zip(*group, strict=False))
        shared = "".join(letters[0] for letters in same)
        starts = [found.end() for found in _WORD_START.finditer(shared)]
        fits = (at for at in starts if all(width("…" + n[at:][:200], size) <= most for n in group))
        start = next(fits, starts[-1] if starts and starts[-1] > 1 else len(shared))
        if start > 1 and len(set(group)) > 1:
            rests = _without_common_starts(["…" + name[start:] for name in group], size, most)
            for place, rest in zip(places, rests, strict=True):
                told[place] = rest
    return told


def _alike(names: Sequence[str], size: float, most: float) -> list[list[int]]:
    """The places of each group of names that shorten to the same text."""
    groups = defaultdict(list)
    for place, name in enumerate(names):
        groups[shorten(name, size, most)].append(place)
    return [places for places in groups.values() if len(places) > 1]


def shorten_all(names: Sequence[str], size: float, most: float) -> list[str]:
    return [shorten(name, size, most) for name in tell_apart(names, size, most)]


def wrap(text: str, size: float, most: float, n_lines: int = 2) -> list[str]:
    """Breaks only between words, so a line of one long word may be wider than ``most``."""
    lines = [""]
    for word in _WORD.findall(text):
        if lines[-1] and width((lines[-1] + word).rstrip(), size) > most and len(lines) < n_lines:
            lines.append("")
        lines[-1] += word
    return [shorten(line.rstrip(), size, 2.5 * most) for line in lines]


@cache
def _ems(character: str) -> float:
    if character in " .,:;'|!iljtfI":
        return 0.28
    if character in "r()-/":
        return 0.35
    if character in "mwMW%…@≈▲" or unicodedata.east_asian_width(character) in "WF":
        return 0.87 if character.isascii() else 1.0
    return 0.56 if character.islower() or character.isdigit() or character in "_<>=≤≥" else 0.69
