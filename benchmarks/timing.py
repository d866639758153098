"""What the benchmarks share: a clock, and Markdown to print."""

import time
from collections.abc import Callable, Iterable, Sequence

Row = tuple[str, str, str, bool]  # the work, its target, what was measured, and whether it is met


PATIENCE = 1.0  # seconds after which work is not repeated


def best_of[Result](work: Callable[[], Result]) -> tuple[float, Result]:
    """The shortest of up to twenty times, since a busy machine only ever adds to it."""
    times: list[float] = []
    while len(times) < 20 and sum(times) < PATIENCE:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def print_targets(rows: Iterable[Row]) -> None:
    lines = ((*row[:3], "met" if row[3] else "**missed**") for row in rows)
    print_table(("Work", "Target", "Measured", ""), lines)
