"""What the benchmarks share: a clock, a table to work on, and Markdown to print."""

import time
from collections.abc import Callable, Iterable, Sequence

import pandas as pd

Row = tuple[str, str, str, bool]  # the work, its target, what was measured, and whether it is met


def best_time(work: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def synthetic(rows: int = 100_000) -> pd.DataFrame:
    """20 numeric features, half of them informative, and a noisy class ``y``."""
    from sklearn.datasets import make_classification

    x, y = make_classification(rows, 20, n_informative=10, flip_y=0.05, random_state=0)
    return pd.DataFrame(x.round(5), columns=[f"x{i}" for i in range(20)]).assign(y=y)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def print_targets(rows: Iterable[Row]) -> None:
    lines = ((*row[:3], "met" if row[3] else "**missed**") for row in rows)
    print_table(("Work", "Target", "Measured", ""), lines)
