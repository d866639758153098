"""Turns message codes into English or Chinese, from the catalogues beside this file.

A catalogue is a folder of TOML files. The key ``empty`` in ``table.toml`` has the code
``table.empty``. Its text is a format string, with one addition: ``{n:#row|rows}`` gives
"1 row" or "1,200 rows".
"""

import re
import string
import tomllib
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

LANGUAGES = {"en": "English", "zh": "中文"}

Escape = Callable[[str], str]

_WIDE_PUNCTUATION = tuple("，。；、（）")


class Message:
    """Something to tell the user, in no language yet. ``str()`` gives it in English."""

    def __init__(self, code: str, /, **values: Any) -> None:
        self.code = code
        self.values = values

    def text(self, language: str = "en", escape: Escape = str) -> str:
        """The sentence. ``escape`` is applied to text values, which may be the user's."""
        if "{" not in (template := catalogue(language)[self.code]):
            return template
        return _Formatter(language, escape).fill(template, self.values)

    def unmarked(self, language: str = "en") -> str:
        """The sentence without the catalogue's marks for bold type."""
        hidden = self.text(language, lambda text: text.replace("*", "*\0"))
        return re.sub(r"\*\*(?!\0)", "", hidden).replace("*\0", "*")

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return f"Message({self.text()!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Message) and (self.code, self.values) == (other.code, other.values)

    def __hash__(self) -> int:
        return hash(self.code)


def as_message(message: str | Message, /, **values: Any) -> Message:
    """From a code with its values, or a message that is made already."""
    return Message(message, **values) if isinstance(message, str) else message


def verbatim(text: str | Message) -> Message:
    """Text that is in no catalogue, such as a column's name. It is escaped like any value."""
    return Message("text.verbatim", text=text)


def sentences(*parts: Message | None) -> Message:
    """Those that are not None, one after another."""
    return Message("text.sentences", parts=[part for part in parts if part])


def translate(language: str, code: str, /, **values: Any) -> str:
    return Message(code, **values).text(language)


def language_of(locale: str | None) -> str:
    """The catalogue for a browser's locale, such as ``zh-CN``."""
    language = (locale or "").replace("_", "-").split("-")[0].lower()
    return language if language in LANGUAGES else "en"


@cache
def catalogue(language: str) -> dict[str, str]:
    if language not in LANGUAGES:
        raise ValueError(f"language must be one of {', '.join(LANGUAGES)}, not {language!r}")
    files = sorted((Path(__file__).parent / language).glob("*.toml"))
    return dict(_flatten({file.stem: tomllib.loads(file.read_text("utf-8")) for file in files}))


def _flatten(section: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, entry in section.items():
        if isinstance(entry, dict):
            yield from _flatten(entry, f"{prefix}{key}.")
        else:
            yield prefix + key, entry


class _Formatter(string.Formatter):
    def __init__(self, language: str, escape: Escape) -> None:
        self.language = language
        self.escape = escape

    def fill(self, template: str, values: dict[str, Any]) -> str:
        """Chinese sets a name off with spaces, but not beside punctuation, which has its own."""
        text = ""
        for literal, name, spec, _ in self.parse(template):
            field = "" if name is None else self.format_field(values[name], spec or "")
            for piece in (literal, field):
                is_spaced = self.language == "zh" and text.endswith(_WIDE_PUNCTUATION)
                text += piece.removeprefix(" ") if is_spaced else piece
        return text

    def format_field(self, value: Any, format_spec: str) -> str:
        """A list is joined with commas, or with the entry of ``join.toml`` that its spec names."""
        if isinstance(value, Message):
            return value.text(self.language, self.escape)
        if isinstance(value, list | tuple):
            joiner = catalogue(self.language)[f"join.{format_spec or 'comma'}"]
            return joiner.join(self.format_field(item, "") for item in value)
        if isinstance(value, str):
            return self.escape(value)
        if format_spec.startswith("#"):
            one, many = format_spec[1:].split("|")
            return f"{value:,} {one if value == 1 else many}"
        return format(value, format_spec)
