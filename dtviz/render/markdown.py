"""Writes Markdown in which users' text stays text."""

import re
from collections.abc import Iterable, Sequence

from dtviz.render.text_layout import printable

_PUNCTUATION = re.compile(r"(?!(?<=\d)\.\d)[!-/:-@\[-`{-~]")  # but for the point in 4.5
_PLAIN_NUMBER = re.compile(r"\d[\d,]*(\.\d+)?%?")
# Where Streamlit finds a link, an emoji, an icon or an arrow even in escaped text.
_STILL_ACTIVE = re.compile(r"(?=[:@])|(?<=[wW]{3})(?=\.)|(?<=[-<>=~])(?=[-<>=~])")


def escape(text: str) -> str:
    """For a Markdown file."""
    if _PLAIN_NUMBER.fullmatch(text):
        return text
    return _PUNCTUATION.sub(r"\\\g<0>", printable(text).strip())


def escape_for_page(text: str) -> str:
    """For Streamlit, whose further patterns are broken up by an invisible word joiner."""
    return escape(_STILL_ACTIVE.sub("\u2060", text))


def table(header: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1) -> str:
    """From cells that are Markdown already. The later columns are numbers."""
    rule = [":--"] * text_columns + ["--:"] * (len(header) - text_columns)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, rule, *rows))
