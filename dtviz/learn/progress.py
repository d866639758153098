"""How a long fit reports its progress."""

from collections.abc import Callable

Progress = Callable[[float], None]  # told the share of the work done; it may raise to give up


def part_of(progress: Progress | None, first: int, parts: int, length: int = 1) -> Progress | None:
    """Reports some of several equal pieces of work as progress of the whole."""
    return progress and (lambda done: progress((first + done * length) / parts))
