"""Runs the inner loops: as plain Python on small tables, compiled by Numba on large ones.

A kernel is an ordinary function over arrays and numbers that allocates nothing. There is one
copy of each, so a textbook table gets its tree at once, without waiting for the compiler, and
from the same code. ``DTVIZ_COMPILE=always`` or ``never`` takes the choice away.
"""

import hashlib
import os
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Bytes = NDArray[np.uint8]
Flags = NDArray[np.bool_]
Records = NDArray[Any]  # a structured array
Record = Any  # one entry of it; writing to it writes to the array

Function = TypeVar("Function", bound=Callable[..., Any])

# Interpreting this many steps takes about as long as loading compiled code, or as compiling it.
_STEPS_TO_LOAD, _STEPS_TO_COMPILE = 50_000, 1_500_000
# No reference counts and no checks for division by zero: kernels need neither.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}
_INLINE = {"forceinline": True}

_unregistered: list[tuple[Callable[..., Any], dict[str, Any]]] = []
_compiled: dict[Callable[..., Any], Any] = {}
_steps: Counter[Callable[..., Any]] = Counter()
_local = threading.local()
_lock, _loading_lock = threading.Lock(), threading.Lock()
_seconds_loading = 0.0


def kernel(function: Function) -> Function:
    """Marks a function that compiled code may call."""
    _unregistered.append((function, {}))
    return function


def inline_kernel(function: Function) -> Function:
    """A kernel that is compiled into its caller, for one called often and with many arrays."""
    _unregistered.append((function, _INLINE))
    return function


def runner(function: Function, steps: int) -> Function:
    """The quicker form of ``function`` for about ``steps`` turns of its inner loop."""
    mode = getattr(_local, "mode", None) or os.environ.get("DTVIZ_COMPILE")
    _steps[function] += steps
    if mode == "always" or (mode != "never" and _worth_compiled(function)):
        return cast(Function, partial(_call, _compile(function)))
    return np.errstate(all="ignore")(function)


def _call(compiled: Any, *arguments: Any) -> Any:
    """The first call loads or compiles the kernel, and survives a damaged cache or a full disk."""
    if not compiled.signatures:
        types = tuple(map(compiled.typeof_pyval, arguments))
        with _loading_lock, _not_timed():
            try:
                compiled.compile(types)
            except Exception:
                for file in _cache_files(compiled):
                    with suppress(OSError):
                        file.unlink()
    return compiled(*arguments)


def clock() -> float:
    """Seconds on a clock that stops while kernels are loaded or compiled, for timing a fit."""
    return time.perf_counter() - _seconds_loading


@contextmanager
def _not_timed() -> Iterator[None]:
    global _seconds_loading
    start = time.perf_counter()
    try:
        yield
    finally:
        _seconds_loading += time.perf_counter() - start


def _cache_files(compiled: Any) -> list[Path]:
    folder = compiled.stats.cache_path
    return list(Path(folder).glob(f"*.{compiled.py_func.__qualname__}-*.nb[ci]")) if folder else []


def _worth_compiled(function: Callable[..., Any]) -> bool:
    if function in _compiled and _compiled[function].signatures:
        return True
    if not _STEPS_TO_LOAD < _steps[function] <= _STEPS_TO_COMPILE:
        return _steps[function] > _STEPS_TO_COMPILE
    return any(file.suffix == ".nbc" for file in _cache_files(_compile(function)))


def compile_in_this_thread() -> None:
    _local.mode = "always"


def _compile(function: Callable[..., Any]) -> Any:
    """Numba's version of the function, which compiles or loads when it is first called."""
    with _lock:
        with _not_timed():
            import numba
            from numba.extending import register_jitable

        while _unregistered:
            callee, options = _unregistered.pop()
            register_jitable(**_OPTIONS, **options)(callee)
        if function not in _compiled:
            # Numba's cache watches only the file of the function called, not those of its
            # callees. The name is part of its key, so the name stands for them all.
            function.__qualname__ += _source_digest()
            try:
                _compiled[function] = numba.njit(cache=True, nogil=True, **_OPTIONS)(function)
            except RuntimeError:  # no folder can be written to
                _compiled[function] = numba.njit(nogil=True, **_OPTIONS)(function)
        return _compiled[function]


@cache
def _source_digest() -> str:
    """Stands for every kernel, and for every constant that is compiled into one."""
    package = Path(__file__).parent
    patterns = (
        "kernels.py",
        "tree/arrays.py",
        "tree/splits.py",
        "tree/routing.py",
        "learn/**/*.py",
    )
    sources = [file.read_bytes() for pattern in patterns for file in sorted(package.glob(pattern))]
    return "_" + hashlib.sha256(b"".join(sources)).hexdigest()[:8]
