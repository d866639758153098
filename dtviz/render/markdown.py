"""Writes Markdown in which users' text stays text."""

import re
from collections.abc import Iterable, Sequence

from dtviz.render.lettering import printable

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
_PLAIN_NUMBER = re.compile(r"\d[\d,]*(\.\d+)?%?")


def escape(text: str) -> str:
    """For a Markdown file."""
    return _escaped(text, "\\\\\\g<0>")


def escape_for_page(text: str) -> str:
    """For Streamlit, which finds links, arrows and emoji even in escaped text.

    An invisible word joiner keeps it from doing so.
    """
    return _escaped(text, "\u2060\\\\\\g<0>")


def _escaped(text: str, replacement: str) -> str:
    if _PLAIN_NUMBER.fullmatch(text):
        return text
    return _PUNCTUATION.sub(replacement, printable(text).strip())


def table(header: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1) -> str:
    """From cells that are Markdown already. The later columns are numbers."""
    rule = [":--"] * text_columns + ["--:"] * (len(header) - text_columns)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, rule, *rows))
