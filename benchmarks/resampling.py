"""Bagging beside scikit-learn's, its memory, and the Stability page's first answer."""

import statistics
import time
import tracemalloc
from collections.abc import Iterator

from sklearn.ensemble import BaggingClassifier

import dtviz
from benchmarks.fitting import ROUNDS
from benchmarks.tables import clusters
from benchmarks.timing import Row, best_of, print_targets
from dtviz.analysis.stability.splits import SplitStability
from dtviz.analysis.stability.trees import Bagging, ResampledTrees
from dtviz.analysis.stability.verdict import NearCopies, verdict
from dtviz.warmup import run_every_kernel


def _peak_megabytes(fit, n_trees: int) -> float:
    tracemalloc.start()
    Bagging(fit, n_trees).finish()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def _first_answers(model: dtviz.Model) -> float:
    """The longer of the two tabs' waits."""
    start, why = time.perf_counter(), model.explain()
    next((split := SplitStability(why)).steps())
    verdict(split.table["wins"], NearCopies(why))
    middle = time.perf_counter()
    next(ResampledTrees(model.fitted).steps())
    return max(middle - start, time.perf_counter() - middle)


def rows() -> Iterator[Row]:
    run_every_kernel()
    frame = clusters(10_000)
    fit = dtviz.fit(frame, "y", task="classification", threads=1).fitted
    threaded = dtviz.fit(frame, "y", task="classification").fitted
    Bagging(fit, 2).finish()
    peer = BaggingClassifier(n_estimators=100, oob_score=True, random_state=0)
    rounds = []
    for _ in range(ROUNDS):
        theirs, _ = best_of(lambda: peer.fit(frame.drop(columns="y"), frame["y"]))
        ours, bagging = best_of(lambda: Bagging(fit, 100).finish())
        rounds.append((ours, theirs, best_of(lambda: Bagging(threaded, 100).finish())[0]))
    on_one, theirs, on_all = map(statistics.median, zip(*rounds, strict=True))
    for work, ours in (
        ("Bag 100 full trees on 10,000 × 20, on one thread", on_one),
        (f"The same on {threaded.threads} threads, as the page does here", on_all),
    ):
        measured = f"{theirs / ours:.1f}× ({ours:.2f} s against {theirs:.1f} s)"
        yield work, "20× scikit-learn", measured, theirs >= 20 * ours
    accuracy = bagging.scores[100]["accuracy"]
    yield (
        "Their out-of-bag accuracy",
        "within 1 point of scikit-learn",
        f"{accuracy:.1%} against {peer.oob_score_:.1%}",
        abs(accuracy - peer.oob_score_) < 0.01,
    )
    few, many = (_peak_megabytes(fit, n_trees) for n_trees in (20, 200))
    yield (
        "Peak memory of 200 trees",
        "as of 20",
        f"{many:.1f} MB against {few:.1f} MB",
        many < 1.1 * few,
    )
    first = _first_answers(dtviz.fit(frame, "y", task="classification"))
    yield (
        "First answer for the Stability page, 10,000 × 20, without drawing",
        "1 s",
        f"{first:.2f} s",
        first < 1,
    )


if __name__ == "__main__":
    print_targets(rows())
