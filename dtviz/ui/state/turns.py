"""Runs the visitors' clicks one after another.

Python runs one thread at a time. Many runs at once only interrupt each other, and keep the server's
own thread from sending the answers that are ready.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_LONGEST_TURN = 0.4  # seconds; after that a run goes on, but the next no longer waits for it
_PATIENCE = 8.0  # seconds


class Turns:
    def __init__(self, longest: float = _LONGEST_TURN, patience: float = _PATIENCE) -> None:
        self._longest, self._patience = longest, patience
        self._changed, self._own = threading.Condition(), threading.local()
        self._waiting: list[float] = []  # when each run is due
        self._ends = 0.0  # of the present turn

    def let_clicks_go_first(self) -> None:
        """For a few seconds, in a run that opens the app or a file. When a whole class does that
        at once, those who are already at work must not wait for all of it."""
        self._own.due = time.monotonic() + self._patience

    @contextmanager
    def take(self) -> Iterator[None]:
        due = max(time.monotonic(), getattr(self._own, "due", 0.0))
        with self._changed:
            self._waiting.append(due)
            while (left := self._ends - time.monotonic()) > 0 or due > min(self._waiting):
                self._changed.wait(left if left > 0 else self._longest)
            self._waiting.remove(due)
            ends = self._ends = time.monotonic() + self._longest
        try:
            yield
        finally:
            with self._changed:
                if self._ends == ends:
                    self._ends = 0.0
                    self._changed.notify_all()


TURNS = Turns()
