"""Draws resamples of a table's cases, the same on every run, and works through them in steps."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Self

import numpy as np

from dtviz.dataset.copies import EqualRows
from dtviz.dataset.encoding import Dataset
from dtviz.kernels import Flags, Floats
from dtviz.learn.progress import Progress

_MOST_FOLLOWED = 100_000  # counted cases
_FIRST_ANSWER, _BETWEEN_ANSWERS = 0.25, 0.8  # seconds


class Bootstrap:
    """Draws as many cases as there are, with replacement.

    A row with a count stands for that many cases, which are drawn one by one. With
    ``copies_together``, equal rows are drawn as one: a copy is no new evidence.
    """

    def __init__(self, dataset: Dataset, *, copies_together: bool = False) -> None:
        counts, self._groups = dataset.row_counts, None
        if copies_together and len((equal := EqualRows(dataset)).firsts) > 1:
            self._groups = equal.groups
        self._counts = counts
        # To know which cases were left out, each is followed. Of very many, only some are.
        share = min(_MOST_FOLLOWED / dataset.n_cases, 1) if self._groups is None else 0
        followed = np.maximum(np.ceil(counts * share), 1)
        self._others = counts - followed
        self._has_others = bool(self._others.any())
        self.rows = np.repeat(np.arange(dataset.n_rows), followed.astype(np.int64))  # of each
        self.counts: Floats = (counts / followed)[self.rows]  # the cases that each stands for

    def draw(self, number: int) -> tuple[Floats, Flags]:
        """How often each row is in this resample, and which of the followed cases are not."""
        n_followed = len(self.rows)
        if self._groups is not None:
            times = _times_drawn(number, int(self._groups.max()) + 1)[self._groups]
            return times * self._counts, times == 0
        if self._has_others:
            sizes, n_cases = np.append(np.ones(n_followed), self._others), self._counts.sum()
            drawn = np.random.default_rng(number).multinomial(int(n_cases), sizes / n_cases)
            times, others = np.split(drawn.astype(float), [n_followed])
        else:
            times, others = _times_drawn(number, n_followed), self._others
        of_rows = times if n_followed == len(others) else np.bincount(self.rows, times)
        return of_rows + others, times == 0


def _times_drawn(seed: int, count: int) -> Floats:
    """The generator's own bits are the same in every version of NumPy, unlike its methods."""
    drawn = (np.random.PCG64(seed).random_raw(count) >> 32) * count >> 32
    return np.bincount(drawn.view(np.int64), minlength=count).astype(float)


class Resampling[Result](ABC):
    """Work on one resample after another. It can be looked at, left and taken up again, and its
    result does not depend on when that happened."""

    def __init__(self, total: int, threads: int = 1) -> None:
        self.total, self.done = total, 0
        self._threads, self._lock = threads, threading.Lock()

    @property
    def is_finished(self) -> bool:
        return self.done == self.total

    def steps(self) -> Iterator[None]:
        """Pauses now and then for the caller to show the result so far, and once at the end."""
        if not self.is_finished:
            pause, work = time.monotonic() + _FIRST_ANSWER, self._prepare()
            with ThreadPoolExecutor(self._threads) as pool:
                while numbers := range(self.done, self.total)[: 2 * self._threads]:
                    results = pool.map(work, numbers) if self._threads > 1 else map(work, numbers)
                    for number, result in zip(numbers, results, strict=True):
                        self._add_in_turn(number, result)
                        if time.monotonic() > pause and not self.is_finished:
                            yield
                            pause = time.monotonic() + _BETWEEN_ANSWERS
        yield

    def finish(self, progress: Progress | None = None) -> Self:
        for _ in self.steps():
            if progress:
                progress(self.done / self.total)
        return self

    def _add_in_turn(self, number: int, result: Result) -> None:
        with self._lock:  # an interrupted run of a page may still be at work
            if number == self.done:
                self._add(result)
                self.done += 1

    @abstractmethod
    def _prepare(self) -> Callable[[int], Result]:
        """The work on a resample, by its number. What it holds is freed when the steps stop."""

    @abstractmethod
    def _add(self, result: Result) -> None: ...
