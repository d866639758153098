"""Keeps all the visitors of one server within one budget of memory.

Their browsers hold their work, so the server may drop a visitor who has left or is idle.
"""

import ctypes
import gc
import threading
import time
import weakref
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

import psutil
import pyarrow as pa
import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from dtviz.errors import DataError
from dtviz.limits import MEGABYTE, limits

# Seconds. The browser checks in on its own after 45 idle ones, before the next click.
_IDLE_WHEN_FULL, _IDLE, _GONE, _ROUND = 60, 3600, 30, 5
# Estimates, checked by benchmarks/memory.py:
# what a table may come to take with its fits, and what opening a file takes at once.
_BYTES_A_CELL, _BYTES_A_BYTE, _BYTES_A_VISITOR = 100, 12, 2 * MEGABYTE
_M_ARENA_MAX = -8


class FullError(DataError):
    pass


@dataclass
class _Visitor:
    session: "weakref.ref[Any]"
    thread: "weakref.ref[threading.Thread]"  # of their latest run
    seen: float
    claim: int = _BYTES_A_VISITOR
    is_kept: bool = True  # their browser has all their work
    left: float | None = None


_visitors: dict[str, _Visitor] = {}
_lock = threading.RLock()
_ARROWS_POOL = pa.default_memory_pool()  # its C++ code goes on using this one
_memory = {"idle": 0, "tidy": 0}  # in use with no visitor, and after the last clean-up


def check_in() -> None:
    """At the start of every run. Refuses a newcomer for whom there is no room."""
    limits()  # a setting that cannot be read is reported here, once for all pages
    if refusal := st.session_state.pop("turned_away", None):
        st.session_state.clear()
        raise refusal
    if not (found := _session()):
        return
    _watch()
    work = st.session_state.get("workspace")
    with _lock:
        if work is None:
            _make_room(_BYTES_A_VISITOR, found.id)
        thread, earlier = weakref.ref(threading.current_thread()), _visitors.get(found.id)
        visitor = _visitors[found.id] = _Visitor(weakref.ref(found), thread, time.monotonic())
        visitor.is_kept = earlier is None or earlier.is_kept
        if work:
            files = sum(len(file.data) for file in (work.test_file, work.new_rows) if file)
            visitor.claim += _BYTES_A_CELL * work.table.size + _BYTES_A_BYTE * files


def turn_away(error: FullError) -> None:
    """From a callback: the run that follows shows only the refusal."""
    st.session_state["turned_away"] = FullError(error.message.code)


def note_kept(is_kept: bool) -> None:
    if (found := _session()) and (visitor := _visitors.get(found.id)):
        visitor.is_kept = is_kept


def make_room_for(data: bytes) -> None:
    """Before a file is opened."""
    if found := _session():
        with _lock:
            _make_room(needed := _BYTES_A_BYTE * len(data), found.id)
            if visitor := _visitors.get(found.id):
                visitor.claim += needed
                visitor.seen, visitor.thread = (
                    time.monotonic(),
                    weakref.ref(threading.current_thread()),
                )


def free_upload(file_id: str) -> None:
    """Streamlit would keep it until the session ends."""
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_file(context.session_id, file_id)  # type: ignore[attr-defined]


def _session() -> Any:
    """None where no server runs."""
    context = get_script_run_ctx()
    found = (
        context and runtime.exists() and runtime.get_instance().get_app_session(context.session_id)
    )
    return found if found and isinstance(found.id, str) else None


def _used() -> int:
    return int(psutil.Process().memory_info().rss)


def _is_over(needed: int) -> bool:
    claimed = _memory["idle"] + sum(visitor.claim for visitor in _visitors.values())
    return max(claimed, _used()) + needed > limits().memory_mb * MEGABYTE


def _make_room(needed: int, own: str) -> None:
    """Someone who is alone on the server is bounded by the limits on a table instead."""
    if _is_over(needed):
        _sweep(is_full=True, spared=own)
        if _is_over(needed) and _visitors.keys() - {own}:
            raise FullError("app.full")


def _sweep(is_full: bool, spared: str = "") -> None:
    now, dropped = time.monotonic(), False
    for key, visitor in list(_visitors.items()):
        thread, session = visitor.thread(), visitor.session()
        if key == spared or (thread and thread.is_alive()):
            visitor.seen = now
            continue
        is_there = runtime.get_instance().is_active_session(key)
        visitor.left = None if is_there else visitor.left or now
        # Someone whose browser lacks their work is waited for as long as Streamlit waits.
        patience = _GONE if visitor.is_kept else st.get_option("server.disconnectedSessionTTL")
        has_left = visitor.left is not None and (is_full or now - visitor.left >= patience)
        is_idle = now - visitor.seen >= (_IDLE_WHEN_FULL if is_full else _IDLE)
        if session is None or has_left or (is_idle and visitor.is_kept):
            _drop(key, session)
            dropped = True
    # Cleaning up halts every visitor for a moment, so it waits until there is something to gain.
    if (dropped and (is_full or not _visitors)) or _used() > _memory["tidy"] + (
        10 if is_full else 40
    ) * MEGABYTE:
        _give_back()


def _drop(key: str, session: Any) -> None:
    del _visitors[key]
    if session is not None:
        # Made anew, since clearing it would leave the widgets' callbacks, which hold the fits.
        type(session.session_state).__init__(session.session_state)
    server = runtime.get_instance()
    server.uploaded_file_mgr.remove_session_files(key)
    server.media_file_mgr.clear_session_refs(key)
    for _ in range(2):  # a download goes only at the second asking
        server.media_file_mgr.remove_orphaned_files()


def _give_back() -> None:
    """Freed memory stays with the process until each allocator is told to return it."""
    gc.collect()
    _ARROWS_POOL.release_unused()
    with suppress(OSError, AttributeError, TypeError):  # only glibc has it
        ctypes.CDLL(None).malloc_trim(0)
    _memory["tidy"] = _used()
    if not _visitors:
        _memory["idle"] = _memory["tidy"]


@cache
def _watch() -> None:
    def rounds() -> None:
        while True:
            time.sleep(_ROUND)
            with _lock:
                _sweep(_is_over(0))

    # Every run has a thread of its own, and Arrow's allocator keeps what ended threads have used.
    pa.set_memory_pool(pa.system_memory_pool())
    with suppress(OSError, AttributeError, TypeError):
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)  # glibc can trim only its main arena in full
    _memory["idle"] = _memory["tidy"] = _used()
    threading.Thread(target=rounds, name="dtviz memory", daemon=True).start()
