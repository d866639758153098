"""The server's memory under the heaviest visits that a 1 GB host allows, made in Chromium."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd
import psutil

from benchmarks.timing import print_table
from tests import driving
from tests.made_up import csv_bytes, customers

SMALL_HOST = {
    f"DTVIZ_MAX_{name}": str(value)
    for name, value in {
        "UPLOAD_MB": 20,
        "UNPACKED_MB": 60,
        "ROWS": 200_000,
        "COLUMNS": 500,
        "CELLS": 2_000_000,
        "CLASSES": 100,
        "TREE_MB": 40,
        "MEMORY_MB": 800,
        "FRACTIONAL_CELLS": 200_000_000,
    }.items()
}
_PAGES = ("Tree", "Gains", "Thresholds", "Compare", "Prune", "Predict", "Share")


def megabytes(server: psutil.Process) -> float:
    return server.memory_info().rss / 1e6


def settled(server: psutil.Process, seconds: int = 45) -> float:
    """Once the server has had time to forget those who have left."""
    time.sleep(seconds)
    while server.children():  # a new installation compiles its kernels first
        time.sleep(seconds)
    return megabytes(server)


@contextmanager
def _watched(server: psutil.Process, name: str, rows: list[tuple[str, str]]) -> Iterator[None]:
    readings, done = [megabytes(server)], threading.Event()

    def watch() -> None:
        while not done.wait(0.02):
            readings.append(megabytes(server))

    threading.Thread(target=watch, daemon=True).start()
    yield
    done.set()
    rows.append((name, f"{max(readings):.0f}"))
    print(*rows[-1], file=sys.stderr, flush=True)


def _largest(seed: int) -> bytes:
    """200,000 rows by 10 columns. A third of the classes are random, so the full tree is large."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(200_000, 9)).round(5)).add_prefix("x")
    signal = np.where(rng.random(len(frame)) < 1 / 3, rng.normal(size=len(frame)), frame["x0"])
    return csv_bytes(frame.assign(y=np.where(signal > 0, "yes", "no")))


def main() -> None:
    port, rows = driving.free_port(), []
    url = f"http://localhost:{port}"
    command = [sys.executable, "-m", "dtviz", "--headless", f"--port={port}"]
    with (
        driving.serving(command, url, env=os.environ | SMALL_HOST) as process,
        driving.chromium() as browser,
    ):
        server = psutil.Process(process.pid)

        def arrive(data: bytes, pages: tuple[str, ...]) -> driving.Visitor:
            visitor = driving.Visitor(browser, f"{url}/data")
            visitor.page.set_default_timeout(300_000)
            if not visitor.is_turned_away:
                visitor.upload("table.csv", data)
            for page in () if visitor.is_turned_away else pages:
                visitor.go(page)
            return visitor

        arrive(csv_bytes(customers(3000)), _PAGES).context.close()
        rows.append(("Idle, after one small visit", f"{settled(server):.0f}"))
        with _watched(server, "One visitor uploads the largest table 30 times", rows):
            tables = [_largest(seed) for seed in range(3)]
            visitor = arrive(tables[0], ())
            for number in range(1, 30):
                visitor.upload("table.csv", tables[number % 3])
        with _watched(server, "…opens every page", rows):
            for page in _PAGES:
                visitor.go(page)
        with _watched(server, "…grows the full tree and downloads its rules", rows):
            visitor.press("Textbook", visitor.sidebar)
            visitor.press("Text")
            visitor.download("rules.txt")
        with _watched(server, "…scores a file of that size with it, and downloads that", rows):
            visitor.go("Predict")
            visitor.press("A file")
            visitor.upload("new.csv", tables[1])
            visitor.download("Download")
        visitor.context.close()
        refused = 0
        with _watched(server, "Three waves of three visitors, each with the largest table", rows):
            for _ in range(3):
                wave = [arrive(table, _PAGES[:5]) for table in tables]
                refused += sum(one.is_turned_away for one in wave)
                for visitor in wave:
                    visitor.context.close()
        rows.append(("…of whom were told that the server is full", str(refused)))
        # These tables are too large for a browser to keep, so the server waits two minutes.
        rows.append(("Once the last has been gone 140 seconds", f"{settled(server, 140):.0f}"))
    print_table(("With the values for a 1 GB host", "Peak, MB"), rows)


if __name__ == "__main__":
    main()
