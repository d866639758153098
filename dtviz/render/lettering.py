"""Measures, shortens and escapes users' text, so that it stays text and fits its box."""

import html
import re
import unicodedata

FONTS = (
    "'Source Sans', 'Source Sans 3', 'Segoe UI', 'Helvetica Neue', Arial, 'Liberation Sans', "
    "'PingFang SC', 'Microsoft YaHei', sans-serif, 'Noto Sans CJK SC'"
)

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
    if width(text[:200], size) <= most:
        return text
    room = most / size - 1
    for end, character in enumerate(text):
        if (room := room - _ems(character)) < 0:
            return text[:end].rstrip() + "…"
    return text


def wrap(text: str, size: float, most: float, n_lines: int = 2) -> list[str]:
    """Breaks after a space or underscore where there is one; the last line is shortened."""
    lines: list[str] = []
    while text and len(lines) < n_lines:
        fitting = shorten(text, size, most)
        word = re.split("(?<=[ _])", text, maxsplit=1)[0]
        end = max(fitting.rfind(" "), fitting.rfind("_")) + 1
        if fitting == text:
            end = len(text)
        elif not end and word.isascii() and width(word.strip(), size) <= 1.3 * most:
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
