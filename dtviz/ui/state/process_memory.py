"""Measures the server's memory, and returns what has been freed to the operating system."""

import ctypes
import gc
import sys
from abc import ABCMeta
from contextlib import suppress
from functools import _lru_cache_wrapper, cache

import psutil
import pyarrow as pa

from dtviz.limits import MEGABYTE
from dtviz.table.samples import load_sample

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # from glibc's malloc.h
_ARROW_POOL = pa.default_memory_pool()  # Arrow's C++ code goes on using this one


def in_use() -> int:
    return int(psutil.Process().memory_info().rss)


def set_up_allocators() -> None:
    # Every run has a thread of its own, and Arrow's allocator keeps what ended threads have used.
    pa.set_memory_pool(pa.system_memory_pool())
    _glibc("mallopt", _M_ARENA_MAX, 1)  # only the main arena can be trimmed in full
    # Unless these are set, glibc raises them after each large array, and then keeps such arrays.
    _glibc("mallopt", _M_MMAP_THRESHOLD, 4 * MEGABYTE)
    _glibc("mallopt", _M_TRIM_THRESHOLD, 4 * MEGABYTE)


def release(*, no_visitors: bool) -> None:
    """Freed memory stays with the process until each allocator is told to return it.

    What is alive with no visitors belongs to the libraries. It is frozen, so that later garbage
    collections skip it: they would otherwise stop every visitor for a fifth of a second.
    """
    if no_visitors:
        gc.unfreeze()
        _empty_caches()
    gc.collect()
    if no_visitors:
        gc.freeze()
    _ARROW_POOL.release_unused()
    _glibc("malloc_trim", 0)


def _empty_caches() -> None:
    """Python returns the memory of small objects a megabyte at a time, and only when all of it is
    free. A few cached objects, made at different times, can therefore hold a great deal."""
    load_sample.cache_clear()  # pandas notes every view that is taken of a table
    for found in gc.get_objects():
        if type(found) is _lru_cache_wrapper and found.cache_info().maxsize is not None:
            found.cache_clear()
        elif issubclass(type(found), ABCMeta):
            ABCMeta._abc_caches_clear(found)  # type: ignore[attr-defined]
    sys._clear_internal_caches()


@cache
def _c_library() -> ctypes.CDLL:
    return ctypes.CDLL(None)


def _glibc(function: str, *arguments: int) -> None:
    with suppress(OSError, AttributeError, TypeError):  # other systems lack these functions
        getattr(_c_library(), function)(*arguments)
