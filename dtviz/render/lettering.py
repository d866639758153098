"""Measures, shortens and escapes users' text, so that it stays text and fits its box."""

import html
import re
import unicodedata

FONTS = (
    "'Source Sans', 'Source Sans 3', 'Segoe UI', 'Helvetica Neue', Arial, "
    "'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', sans-serif"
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
    while len(lines) < n_lines - 1 and (fitting := shorten(text, size, most)) != text:
        end = max(fitting.rfind(" "), fitting.rfind("_")) + 1
        end = end if end > len(fitting) // 3 else len(fitting) - 1
        lines.append(text[:end].rstrip())
        text = text[end:].lstrip()
    return [*lines, shorten(text, size, most)]


def _ems(character: str) -> float:
    if character in " .,:;'|!iljtfrI()":
        return 0.33
    if character in "mwMW%…@" or unicodedata.east_asian_width(character) in "WF":
        return 0.9 if character.isascii() else 1.0
    return 0.58 if character.islower() or character.isdigit() else 0.7
