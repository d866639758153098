"""Times reading and typing a 50 MB CSV against a plain ``pandas.read_csv``.

Run from the project's root: ``python -m benchmarks.reading``.
"""

import argparse
import io
import time
from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from dtviz.paths import APP_ROOT
from dtviz.table.reading import read_table

TARGET = 2


def numeric(rows: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    columns = {f"x{i}": random.normal(size=rows).round(4) for i in range(20)}
    return pd.DataFrame(columns).assign(label=random.integers(2, size=rows))


def mixed(rows: int) -> pd.DataFrame:
    """Like an export: row numbers, names, dates, amounts with gaps, counts and categories."""
    random = np.random.default_rng(0)
    days = np.datetime64("2020-01-01") + random.integers(1500, size=rows)
    frame = pd.DataFrame({"id": np.arange(rows), "joined": days.astype(str)})
    frame["customer"] = "Customer " + pd.Series(random.permutation(rows)).astype(str)
    for i in range(4):
        amounts = random.lognormal(4, size=rows).round(2)
        frame[f"amount{i}"] = np.where(random.random(rows) < 0.05, np.nan, amounts)
        frame[f"count{i}"] = random.integers(500, size=rows)
        frame[f"group{i}"] = random.choice([f"group {g}" for g in range(3 * 4**i)], rows)
    return frame.assign(churn=random.choice(["yes", "no"], rows))


def chinese(rows: int) -> pd.DataFrame:
    """The mixed table with Chinese categories, so that the text has to be checked as UTF-8."""
    frame = mixed(rows)
    groups = frame.filter(like="group").items()
    return frame.assign(
        **{str(name): words.str.replace("group ", "组别") for name, words in groups}
    )


def as_csv(frame: pd.DataFrame) -> bytes:
    file = io.BytesIO()
    options = pyarrow.csv.WriteOptions(quoting_style="none")
    pyarrow.csv.write_csv(pa.Table.from_pandas(frame), file, options)
    return file.getvalue()


def best_times(data: bytes, repeats: int) -> tuple[float, float]:
    """Seconds for pandas and for dtviz. They take turns, so a busy machine slows both."""

    def seconds(read: Callable[[], object]) -> float:
        start = time.perf_counter()
        read()
        return time.perf_counter() - start

    pairs = [
        (seconds(lambda: pd.read_csv(io.BytesIO(data))), seconds(lambda: read_table(data).frame))
        for _ in range(repeats)
    ]
    return min(pair[0] for pair in pairs), min(pair[1] for pair in pairs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=50)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()

    print("| Table | MB | pandas | dtviz | Ratio | Target |\n|---|---|---|---|---|---|")
    for make in (numeric, mixed, chinese):
        rows = options.megabytes * 10**6 * 20_000 // len(as_csv(make(20_000)))
        data = as_csv(make(rows))
        plain, ours = best_times(data, options.repeats)
        verdict = "met" if ours <= TARGET * plain else "missed"
        print(
            f"| {make.__name__}, {rows:,} rows | {len(data) / 1e6:.0f} | {plain:.3f} s "
            f"| {ours:.3f} s | {ours / plain:.2f} | {TARGET}: {verdict} |"
        )
    plain, ours = best_times((APP_ROOT / "data" / "watermelon-3.0.csv").read_bytes(), 50)
    print(f"| 17 rows | | {plain * 1e3:.1f} ms | {ours * 1e3:.1f} ms | {ours / plain:.1f} | |")


if __name__ == "__main__":
    main()
