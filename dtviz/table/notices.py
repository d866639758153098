"""What the reader tells the user about a change or a guess, and how to take it back."""

from collections.abc import Callable, Iterable
from itertools import islice
from operator import methodcaller
from typing import Any, NamedTuple

from dtviz.i18n import Message


class Undo(NamedTuple):
    """A button: its label, and the function from a table to the other reading of it."""

    label: Message
    apply: Callable[[Any], Any]


class Notice(Message):
    """A change or a guess made on reading. ``undo`` is set where another reading exists."""

    def __init__(self, code: str, /, *, undo: Undo | None = None, **values: Any) -> None:
        super().__init__(code, **values)
        self.undo = undo


def undo_by(label: str, method: str, *arguments: Any, **options: Any) -> Undo:
    """A button that calls one of the table's ``with_`` methods."""
    return Undo(Message(f"table.undo.{label}"), methodcaller(method, *arguments, **options))


def a_few(items: Iterable[Any], most: int = 5) -> list[str]:
    """The first few items, short enough to quote in a sentence."""
    texts = [shorten(str(item)) for item in islice(items, most + 1)]
    return texts if len(texts) <= most else [*texts[:most], "…"]


def shorten(text: str, most: int = 40) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else text[: most - 1] + "…"
