"""Compiles the kernels in the background, so that they are ready when a large table comes."""

import atexit
import subprocess
import threading
from dataclasses import replace
from functools import cache

from dtviz import compiler, kernels
from dtviz.learn.fitting import learn, prune
from dtviz.learn.node_search import NodeSearch
from dtviz.learn.options import resolve
from dtviz.table.samples import load_sample
from dtviz.table.training import dataset_of
from dtviz.tree.routing import predict

_DELAY = 3  # seconds, in which the first page has the processor to itself


@cache
def start() -> None:
    if kernels.mode() is None:
        timer = threading.Timer(_DELAY, _prepare)
        timer.daemon = True
        timer.start()


def _prepare() -> None:
    # The compiler would hold this process's interpreter lock, so another fills the cache.
    process = compiler.start_compiler(stdin=subprocess.DEVNULL)
    atexit.register(process.terminate)
    if process.wait() == 0:
        run_every_kernel()


def run_every_kernel() -> None:
    kernels.compile_in_this_thread()
    compiler.announce.set(lambda _: None)  # nobody is waiting
    dataset = dataset_of(load_sample("watermelon-3.0"))
    fit = learn(dataset, resolve(dataset, "c45", "practical", {"prune": None, "max_leaves": 2}))
    predict(fit.tree, dataset.x)
    NodeSearch(fit, 0).cuts(len(dataset.x) - 1, fit.config)
    prune(fit, replace(fit.options, prune="error"))
    learn(dataset, replace(fit.options, prune="holdout", validation=0.3))
    learn(dataset, resolve(dataset, "cart", "tuned", {"min_samples_leaf": 1}))
    fit.grown.split(0).branches_of(dataset.x[fit.grown.asked[0]])


if __name__ == "__main__" and compiler.IS_INSTALLED:
    compiler.take_the_turn()
    run_every_kernel()
