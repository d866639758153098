"""How a long fit reports its progress."""

from collections.abc import Callable

Progress = Callable[[float], None]  # told the share of the work done; it may raise to give up
