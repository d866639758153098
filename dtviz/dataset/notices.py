"""What the reader tells the user about a change or a guess, and how to take it back."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from operator import methodcaller
from typing import Any, NamedTuple

from dtviz.i18n import Message


class Undo(NamedTuple):
    """A button: its label, and the function from a table to the other reading of it."""

    label: Message
    apply: Callable[[Any], Any]


class Notice(Message):
    """A change or a guess made on reading, with the other readings if there are any."""

    def __init__(self, code: str, /, *others: Undo | None, **values: Any) -> None:
        super().__init__(code, **values)
        self.others = [other for other in others if other]

    @property
    def undo(self) -> Undo | None:
        return next(iter(self.others), None)


class Finding(NamedTuple):
    """Something to say about one column. Like findings become one notice."""

    code: str
    examples: Sequence[str] = ()
    cells: int = 0  # how many it concerns
    undo: str = ""  # the label of the other reading, and the rules that give it
    rules: Mapping[str, Any] = {}


def notices_of(findings: Mapping[str, Iterable[Finding]]) -> list[Notice]:
    """``findings`` is by the name of the column."""
    alike: dict[tuple[str, str], dict[str, Finding]] = {}
    for name, found in findings.items():
        for finding in found:
            alike.setdefault((finding.code, finding.undo), {})[name] = finding
    return [
        Notice(
            f"table.notice.{code}",
            undo_by(undo, "with_rules", {n: f.rules for n, f in group.items()}) if undo else None,
            columns=quoted(group),
            examples=a_few(
                dict.fromkeys(e for finding in group.values() for e in finding.examples),
                longest=120 if code == "scale" else 40,
            ),
            count=sum(finding.cells for finding in group.values()),
        )
        for (code, undo), group in alike.items()
    ]


def undo_by(label: str | Message, method: str, *arguments: Any, **options: Any) -> Undo:
    """A button that calls one of the table's ``with_`` methods."""
    text = Message(f"table.undo.{label}") if isinstance(label, str) else label
    return Undo(text, methodcaller(method, *arguments, **options))


def quoted(names: Iterable[str]) -> list[Message | str]:
    return [name if name == "…" else Message("table.name", name=name) for name in a_few(names, 10)]


def a_few(items: Iterable[Any], most: int = 5, longest: int = 40) -> list[str]:
    """The first few items, short enough to quote in a sentence."""
    texts = [shorten(str(item), longest) for item in islice(items, most + 1)]
    return texts if len(texts) <= most else [*texts[:most], "…"]


def shorten(text: str, most: int = 40) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else text[: most - 1] + "…"
