"""Runs the visitors' clicks one after another.

Python runs one thread at a time. Many runs at once only interrupt each other, and keep the server's
own thread from sending the answers that are ready.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_LONGEST_TURN = 0.2  # seconds; after that a run goes on, but the next no longer waits for it


class Turns:
    def __init__(self, longest: float = _LONGEST_TURN) -> None:
        self._longest = longest
        self._lock = threading.Lock()
        self._last: _Turn | None = None

    @contextmanager
    def take(self) -> Iterator[None]:
        own = _Turn()
        with self._lock:
            before, self._last = self._last, own
        if before:
            before.started.wait()
            before.ended.wait(before.start + self._longest - time.monotonic())
        own.start = time.monotonic()
        own.started.set()
        try:
            yield
        finally:
            own.ended.set()


class _Turn:
    def __init__(self) -> None:
        self.started, self.ended, self.start = threading.Event(), threading.Event(), 0.0


TURNS = Turns()
