"""Runs the inner loops: as plain Python on small tables, and compiled by Numba on large ones.

A kernel is an ordinary function over arrays and numbers that allocates nothing. There is one copy
of each, and three ways to run it. A textbook table is interpreted, and gets its tree at once. For
a table of some thousand rows, only the loops over rows are compiled, which takes seconds. The whole
engine takes most of a minute to compile, so that is done in the background if it can wait, and
kept on disk. ``DTVIZ_COMPILE=always`` or ``never`` takes the choice away.
"""

import os
import threading
from collections import defaultdict
from collections.abc import Callable
from functools import partial, wraps
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from dtviz import compiler

Floats = NDArray[np.float64]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Bytes = NDArray[np.uint8]
Flags = NDArray[np.bool_]
Records = NDArray[Any]  # a structured array
Record = Any  # one entry of it; writing to it writes to the array


# A step is one turn of an inner loop. Interpreting takes a few microseconds for each.
_STEPS_TO_LOAD, _SECONDS_TO_LOAD = 50_000, 0.3  # as long as loading, or compiling one loop
_STEPS_TO_COMPILE, _SECONDS_TO_COMPILE = 1_000_000, 30.0  # for the whole engine

_interpreted: defaultdict[Callable[..., Any], float] = defaultdict(float)  # seconds
_local = threading.local()


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Marks a function that compiled code may call."""
    compiler.register(function, function)
    return function


def inline_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that is compiled into its caller, for one called often and with many arrays."""
    compiler.register(function, function, inline=True)
    return function


def loop[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that goes through its first argument. It is compiled on its own, even for an
    interpreted caller, once that is quicker."""

    @wraps(function)
    def run(*arguments: Any) -> Any:
        if function not in compiler.ready and len(arguments[0]) < 50:
            return function(*arguments)
        return runner(function, len(arguments[0]))(*arguments)

    compiler.register(run, function)
    return cast(Function, run)


def runner[Function: Callable[..., Any]](
    function: Function, steps: int, *, is_large: bool = False
) -> Function:
    """The quicker form of ``function`` for at most about ``steps``.

    One that ``is_large`` calls many other kernels, and so is slow to compile.
    """
    if function in compiler.ready and mode() != "never":
        return cast(Function, compiler.ready[function])
    if is_compiled(function, steps, is_large=is_large):
        return cast(Function, partial(compiler.first_call, function, is_large))
    return cast(Function, partial(_interpret, function))


def is_compiled(function: Callable[..., Any], steps: int, *, is_large: bool = False) -> bool:
    """Whether ``runner`` gives the compiled form."""
    if fixed := mode():
        return fixed == "always"
    if function in compiler.ready:
        return True
    seconds = _interpreted[function]
    if steps <= _STEPS_TO_LOAD and seconds <= _SECONDS_TO_LOAD:
        return False
    if not is_large or compiler.is_on_disk(function):
        return True
    if steps > _STEPS_TO_COMPILE or seconds > _SECONDS_TO_COMPILE:
        return True
    compiler.start_in_background()
    return False


def compile_in_this_thread() -> None:
    _local.mode = "always"


def mode() -> str | None:
    """Whether to compile "always" or "never". None if that depends on the work."""
    if not compiler.IS_INSTALLED:
        return "never"
    return getattr(_local, "mode", None) or os.environ.get("DTVIZ_COMPILE")


def _interpret(function: Callable[..., Any], *arguments: Any) -> Any:
    start = compiler.clock()
    with np.errstate(all="ignore"):
        result = function(*arguments)
    _interpreted[function] += compiler.clock() - start
    return result
