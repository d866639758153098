"""Stores a visitor's work in their browser tab, and restores it when the server has lost it."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode
from uuid import uuid4

import streamlit as st

from dtviz.errors import DataError
from dtviz.export.link import holds_data, to_query
from dtviz.export.saved import documents
from dtviz.i18n import Message, language_of
from dtviz.table.upload import Upload
from dtviz.ui.pages import PRACTICE
from dtviz.ui.session import workspace
from dtviz.ui.state import snapshots, visitors
from dtviz.ui.state.workspace import Workspace
from dtviz.ui.widgets.components import component

_KEY = "browser_tab"


@dataclass
class _Keeping:
    visit: str = field(default_factory=lambda: uuid4().hex)  # new whenever the workspace is
    packer: snapshots.Packer = field(default_factory=snapshots.Packer)
    sent: set[str] = field(default_factory=set)
    restored: bool = False
    awaited: tuple[str, str] | None = None  # the digest of a lost file, and the state it was in
    turn: int = 0
    selections: int = 0  # by which the browser knows the later of the two components' data
    page: str = ""


def _keeping() -> _Keeping:
    keeping: _Keeping = st.session_state.setdefault("keeping", _Keeping())
    return keeping


def mount(work: Workspace, page: str) -> None:
    _keeping().page = page
    component(_KEY)(key=_KEY, data=_for_the_tab(work), on_message_change=_on_message)


def note_selection(work: Workspace) -> None:
    """From a fragment. The component above must stay outside any, since a server that has
    forgotten the visitor ignores what is sent to a fragment."""
    _keeping().selections += 1
    component(_KEY)(key=f"{_KEY}_selection", data=_for_the_tab(work) | {"one_way": True})


def _for_the_tab(work: Workspace) -> dict[str, Any]:
    keeping, snapshot = _keeping(), snapshots.Snapshot("", {}, is_whole=False)
    with suppress(DataError):  # if the work cannot be saved, the browser warns before leaving
        snapshot = keeping.packer.snapshot(work)
    visitors.note_kept(snapshot.is_whole)
    sent, keeping.sent = keeping.sent, set(snapshot.blobs)
    return {
        "visit": keeping.visit,
        "restored": keeping.restored,
        "turn": keeping.turn,
        "selections": keeping.selections,
        "state": snapshot.state,
        "needs": list(snapshot.blobs),
        "blobs": {name: text for name, text in snapshot.blobs.items() if name not in sent},
        "unkept": not snapshot.is_whole,
        "page": keeping.page,
        "query": _address(work, keeping.page),
        "language": work.language,
    }


def _address(work: Workspace, page: str) -> str:
    """The query that brings this view back on a reload. A visitor's own table is never in it."""
    query = {} if work.language == language_of(st.context.locale) else {"lang": work.language}
    if page == PRACTICE and work.practice:
        return urlencode(query | {"exercise": work.practice.exercise.code})
    project = work.project()
    with suppress(DataError):
        query |= {} if work.given or holds_data(project) else to_query(project)
    return urlencode(query)


def _on_message() -> None:
    keeping, message = _keeping(), st.session_state.get(_KEY, {}).get("message")
    action = message.get("action") if isinstance(message, dict) else None
    keeping.turn += 1  # so that the browser gets a reply even if nothing has changed
    if action == "resend":
        keeping.sent = set()
    elif action == "no_room":
        keeping.packer.room = 0
    elif action == "restore" and not keeping.restored:
        keeping.restored = True
        try:
            with documents.reading("project"):
                _restore(workspace(), message["state"], message["blobs"], message["behind"])
        except visitors.FullError as error:
            visitors.turn_away(error)
        except DataError as error:
            workspace().notices.append(Message("keep.failed", cause=error.message))


def _restore(work: Workspace, state: str, blobs: dict[str, str], is_behind_a_link: bool) -> None:
    def fetch(digest: str) -> bytes | None:
        if digest not in blobs:
            return None
        visitors.make_room_for(data := snapshots.decompressed(blobs[digest]))
        return data

    linked, language, practice = work.project(), work.language, work.practice
    if is_behind_a_link and not blobs and not practice:
        return
    digest = snapshots.restore(work, state, fetch)
    _keeping().awaited, _keeping().sent = (digest, state) if digest else None, set(blobs)
    work.earlier.clear()
    if is_behind_a_link and practice:  # a link to an exercise replaces no table
        work.language = language
        if not work.practice or work.practice.exercise.code != practice.exercise.code:
            work.practice = practice
    elif is_behind_a_link:
        work.open_project(linked)
        work.language = language
        work.notices.append(Message("keep.behind"))
    else:
        st.session_state.pop("refusal", None)  # about the address, which the restored work replaces


def resume_with(work: Workspace, upload: Upload) -> bool:
    """If this is the file that was too large to keep, it gets its roles and settings back."""
    awaited, _keeping().awaited = _keeping().awaited, None
    if awaited is None or snapshots.digest_of(upload.data) != awaited[0]:
        return False
    snapshots.restore(work, awaited[1], {awaited[0]: upload.data}.get)
    return True
