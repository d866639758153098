"""Compiles kernels with Numba, and keeps them on disk. ``kernels.py`` decides when."""

import hashlib
import os
import re
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

lazy import numba
lazy from numba.extending import overload

from dtviz.i18n import Message

Kernel = Callable[..., Any]

IS_INSTALLED = find_spec("numba") is not None  # it has no wheels for Intel Macs

# No reference counts and no checks for division by zero: kernels need neither.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_HAS_KERNELS = re.compile(rb"^@(inline_)?kernel|^@loop|runner\(|NamedTuple|np\.dtype", re.MULTILINE)
WARM_UP = [sys.executable, "-m", "dtviz.warmup"]
_PATIENCE = 300  # seconds after which a compiler in the background is taken to have died

ready: dict[Kernel, Any] = {}  # the kernels that are compiled or loaded, with that form of them
# Told before the user has to wait for the compiler.
announce: ContextVar[Callable[[Message], object]] = ContextVar("announce")

_unregistered: list[tuple[Kernel, Kernel, bool]] = []
_dispatchers: dict[Kernel, Any] = {}
_lock = threading.RLock()
_seconds_loading = 0.0


def register(name: Kernel, function: Kernel, *, inline: bool = False) -> None:
    """Where compiled code calls ``name``, it runs ``function``."""
    _unregistered.append((name, function, inline))


def first_call(function: Kernel, is_large: bool, *arguments: Any) -> Any:
    """Loads or compiles the kernel, and survives a damaged cache or a full disk."""
    with _lock, _not_timed():
        dispatcher = _dispatcher(function)
        if function not in ready and not is_on_disk(function):
            announce.get(print_once)(
                Message("app.compiling" if is_large else "app.compiling_loops")
            )
        try:
            dispatcher.compile(tuple(map(dispatcher.typeof_pyval, arguments)))
        except Exception:
            for file in _cache_files(function):
                with suppress(OSError):
                    file.unlink()
    ready[function] = dispatcher
    return dispatcher(*arguments)


def is_on_disk(function: Kernel) -> bool:
    return any(file.suffix == ".nbc" for file in _cache_files(function))


@cache
def start_in_background() -> None:
    """Another process fills the cache, since the compiler would hold this one's interpreter lock.

    It ends by itself within about a minute, and only one runs at a time.
    """
    if take_the_turn():
        silent: Any = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        with suppress(OSError):
            start_compiler(**silent)


def start_compiler(**streams: Any) -> subprocess.Popen[bytes]:
    """At a low priority from its first moment, so that it does not slow the fit that is waiting."""
    process = subprocess.Popen(WARM_UP, cwd=Path(__file__).parents[1], **streams)
    with suppress(AttributeError, OSError):  # Windows has no such call
        os.setpriority(os.PRIO_PROCESS, process.pid, 15)
    return process


def take_the_turn() -> bool:
    """Leaves a sign that the cache is being filled. False if there is one, or no cache."""
    with suppress(OSError):
        if folder := _dispatcher(_nothing).stats.cache_path:
            sign = Path(folder, f"compiling{_source_digest()}")
            if not sign.exists() or time.time() - sign.stat().st_mtime > _PATIENCE:
                sign.touch()
                return True
    return False


def clock() -> float:
    """Seconds on a clock that stops while kernels are loaded or compiled, for timing a fit."""
    return time.perf_counter() - _seconds_loading


@contextmanager
def _not_timed() -> Iterator[None]:
    global _seconds_loading
    start = clock()
    try:
        yield
    finally:
        _seconds_loading += clock() - start


@cache
def print_once(message: Message, language: str = "en") -> None:
    print(f"dtviz: {message.text(language)}", file=sys.stderr)


def _nothing() -> None:
    """Its cache shows which folder Numba can write to."""


def _cache_files(function: Kernel) -> list[Path]:
    folder = _dispatcher(function).stats.cache_path
    return list(Path(folder).glob(f"*.{function.__qualname__}-*.nb[ci]")) if folder else []


def _dispatcher(function: Kernel) -> Any:
    """Numba's version of the function, which compiles or loads when it is first called."""
    if function in _dispatchers and not _unregistered:
        return _dispatchers[function]
    with _lock, _not_timed():
        while _unregistered:
            name, callee, inline = _unregistered.pop()
            options = _OPTIONS | {"forceinline": inline}
            overload(name, options, strict=False)(_always(callee))
        if function not in _dispatchers:
            # Numba's cache watches only the file of the function called, not those of its
            # callees. The name is part of its key, so the name stands for them all.
            function.__qualname__ += _source_digest()
            try:
                _dispatchers[function] = numba.njit(cache=True, nogil=True, **_OPTIONS)(function)
            except RuntimeError:  # no folder can be written to
                _dispatchers[function] = numba.njit(nogil=True, **_OPTIONS)(function)
        return _dispatchers[function]


def _always(function: Kernel) -> Callable[..., Kernel]:
    return lambda *_, **__: function


@cache
def _source_digest() -> str:
    """Stands for every kernel, and for every constant that is compiled into one."""
    package = Path(__file__).parent
    files = [*sorted(package.glob("tree/*.py")), *sorted(package.glob("learn/**/*.py"))]
    sources = [source for file in files if _HAS_KERNELS.search(source := file.read_bytes())]
    return "_" + hashlib.sha256(b"".join([repr(_OPTIONS).encode(), *sources])).hexdigest()[:8]
