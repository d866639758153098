"""Measures, shortens and escapes users' text, so that it stays text and fits its box."""

import html
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

FONTS = (
    "'Source Sans', 'Source Sans 3', 'Segoe UI', 'Helvetica Neue', Arial, 'Liberation Sans', "
    "'PingFang SC', 'Microsoft YaHei', sans-serif, 'Noto Sans CJK SC'"
)

_MOST_TOLD_APART = 5000  # more would slow every click
_WORD_START = re.compile(r"[\W_](?=\w|$)|[^\x00-\u2e7f]")  # Chinese may part after any character
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


def markup(text: str) -> str:
    """For SVG or HTML, as content or as an attribute."""
    return html.escape(printable(text))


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
    # Two sets of questions may end alike too. Then a name keeps its first words, or gets a number.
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
        shared = os.path.commonprefix(group)  # noqa: RUF071, letters are what is meant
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
    """Breaks after a space or underscore where there is one; the last line is shortened."""
    lines: list[str] = []
    while text and len(lines) < n_lines:
        fitting = shorten(text, size, most)
        word = re.split("(?<=[ _])", text, maxsplit=1)[0]
        end = max(fitting.rfind(" "), fitting.rfind("_")) + 1
        if fitting == text:
            end = len(text)
        elif not end and word.lstrip("…").isascii() and width(word.strip(), size) <= 1.3 * most:
            end = len(word)  # a word is better a little wide than broken
        elif end <= len(fitting) // 3:
            end = len(fitting) - 1
        is_cut_short = len(lines) == n_lines - 1 and end < len(text)
        lines.append(fitting if is_cut_short else text[:end].rstrip())
        text = text[end:].lstrip()
    return lines or [""]


def _ems(character: str) -> float:
    if character in " .,:;'|!iljtfrI()":
        return 0.33
    if character in "mwMW%…@" or unicodedata.east_asian_width(character) in "WF":
        return 0.9 if character.isascii() else 1.0
    return 0.58 if character.islower() or character.isdigit() else 0.7
