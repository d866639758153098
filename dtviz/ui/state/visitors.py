"""Keeps all the visitors of one server within one budget of memory.

Their browsers hold their work, so the server may drop a visitor who has left or is idle.
"""

import threading
import time
import uuid
import weakref
from dataclasses import dataclass
from functools import cache
from typing import Any

import streamlit as st
from streamlit import runtime
from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.media_file_storage import MediaFileKind
from streamlit.runtime.scriptrunner import get_script_run_ctx

from dtviz.errors import DataError
from dtviz.limits import MEGABYTE, limits
from dtviz.ui.state import connections, process_memory

# In seconds. After 45 idle seconds the browser checks that its work is still on the server.
_IDLE_WHEN_FULL, _IDLE, _GONE, _ROUND, _DOWNLOAD = 60, 3600, 10, 5, 20
# Estimates, checked by benchmarks/memory.py: the memory for each cell of a table with its fits,
# for each byte of a file while it is read, and for a visitor with a small table.
_BYTES_A_CELL, _BYTES_A_BYTE, _BYTES_A_VISITOR = 100, 12, 2 * MEGABYTE


class FullError(DataError):
    pass


@dataclass
class _Visitor:
    session: weakref.ref[Any]
    thread: weakref.ref[threading.Thread]  # of their latest run
    seen: float
    reserved: int = _BYTES_A_VISITOR  # the memory that their work may come to need
    is_kept: bool = True  # their browser has all their work
    left: float | None = None


_visitors: dict[str, _Visitor] = {}
_lock = threading.RLock()
_memory = {"idle": 0, "released": 0}  # in use with no visitors, and after the last release


def check_in() -> None:
    """At the start of every run. Refuses a newcomer for whom there is no room."""
    limits()  # a setting that cannot be read is reported here, once for all pages
    if refusal := st.session_state.pop("turned_away", None):
        st.session_state.clear()
        raise refusal
    if not (found := _session()):
        return
    _start_watching()
    work = st.session_state.get("workspace")
    with _lock:
        if work is None:
            _make_room(_BYTES_A_VISITOR, found.id)
        thread, earlier = weakref.ref(threading.current_thread()), _visitors.get(found.id)
        visitor = _visitors[found.id] = _Visitor(weakref.ref(found), thread, time.monotonic())
        visitor.is_kept = earlier is None or earlier.is_kept
        if work:
            files = sum(len(file.data) for file in (work.test_file, work.new_rows) if file)
            visitor.reserved += _BYTES_A_CELL * work.table.size + _BYTES_A_BYTE * files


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
                visitor.reserved += needed
                visitor.seen, visitor.thread = (
                    time.monotonic(),
                    weakref.ref(threading.current_thread()),
                )


def free_upload(file_id: str) -> None:
    """Streamlit would keep it until the session ends."""
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_file(context.session_id, file_id)  # type: ignore[attr-defined]


def keep_download(data: bytes, mime: str, name: str) -> None:
    """Holds a file that was made on a click until the browser has had time to ask for it.

    Streamlit would delete it as soon as two runs have ended, even those of other visitors.
    """
    if not runtime.exists():
        return
    files, key = runtime.get_instance().media_file_mgr, uuid.uuid4().hex
    with files._lock:
        file_id = files._storage.load_and_get_id(data, mime, MediaFileKind.DOWNLOADABLE, name)
        files._files_by_session_and_coord[key][name] = file_id
    timer = threading.Timer(_DOWNLOAD, _free_downloads, [files, key])
    timer.daemon = True
    timer.start()


def _free_downloads(files: MediaFileManager, key: str) -> None:
    files.clear_session_refs(key)
    for _ in range(2):  # the first call only marks a download, and the second removes it
        files.remove_orphaned_files()


def _session() -> Any:
    """None where no server runs."""
    context = get_script_run_ctx()
    found = (
        context and runtime.exists() and runtime.get_instance().get_app_session(context.session_id)
    )
    return found if found and isinstance(found.id, str) else None


def _is_over(needed: int) -> bool:
    reserved = _memory["idle"] + sum(visitor.reserved for visitor in _visitors.values())
    return max(reserved, process_memory.in_use()) + needed > limits().memory_mb * MEGABYTE


def _make_room(needed: int, own: str) -> None:
    """A visitor who is alone is never refused: the limits on a table bound their memory."""
    if _is_over(needed):
        _drop_absent_and_idle(is_full=True, protected=own)
        if _is_over(needed) and _visitors.keys() - {own}:
            raise FullError("app.full")


def _drop_absent_and_idle(is_full: bool, protected: str = "") -> None:
    now, dropped = time.monotonic(), False
    for key, visitor in list(_visitors.items()):
        thread, session = visitor.thread(), visitor.session()
        if key == protected or (thread and thread.is_alive()):
            visitor.seen = now
            continue
        is_there = runtime.get_instance().is_active_session(key)
        visitor.left = None if is_there else visitor.left or now
        # If their work is only on the server, it stays for as long as Streamlit keeps the session.
        wait = _GONE if visitor.is_kept else st.get_option("server.disconnectedSessionTTL")
        has_left = visitor.left is not None and (is_full or now - visitor.left >= wait)
        is_idle = now - visitor.seen >= (_IDLE_WHEN_FULL if is_full else _IDLE)
        if session is None or has_left or (is_idle and visitor.is_kept):
            _drop(key, session)
            dropped = True
    # Releasing memory stops every visitor for a moment, so it waits until there is enough to gain.
    growth = process_memory.in_use() - _memory["released"]
    if (dropped and is_full) or growth > (10 if is_full else 40) * MEGABYTE:
        _release_memory()


def _drop(key: str, session: Any) -> None:
    del _visitors[key]
    server = runtime.get_instance()

    def close_if_gone() -> None:
        if not server.is_active_session(key):
            server.close_session(key)

    if session is not None:
        # Made anew, since clearing it would leave the widgets' callbacks, which hold the fits.
        type(session.session_state).__init__(session.session_state)
        session._fragment_storage.clear()  # fragments hold fits too
        # Even an empty session holds small objects, and each keeps a megabyte from being released.
        session._call_soon_on_event_loop(close_if_gone)
    server.uploaded_file_mgr.remove_session_files(key)
    _free_downloads(server.media_file_mgr, key)


def _release_memory() -> None:
    process_memory.release(no_visitors=not _visitors)
    _memory["released"] = process_memory.in_use()
    if not _visitors:
        _memory["idle"] = _memory["released"]


@cache
def _start_watching() -> None:
    def rounds() -> None:
        had_visitors = False
        while True:
            time.sleep(_ROUND)
            with _lock:
                if had_visitors and not _visitors:  # by now their sessions have been closed
                    _release_memory()
                had_visitors = bool(_visitors)
                _drop_absent_and_idle(_is_over(0))

    connections.send_at_once()
    process_memory.set_up_allocators()
    _release_memory()
    threading.Thread(target=rounds, name="dtviz memory", daemon=True).start()
