"""Takes a file from the visitor, and says truthfully where it goes."""

import os
from collections.abc import Callable
from urllib.parse import urlsplit

import streamlit as st

from dtviz.errors import DataError
from dtviz.limits import limits
from dtviz.table.formats import FileOptions
from dtviz.table.upload import Upload
from dtviz.ui.launcher import LOCAL_FLAG, LOOPBACK
from dtviz.ui.session import say, show_error
from dtviz.ui.state import visitors
from dtviz.ui.state.turns import TURNS


def uploader(name: str, label: str, on_file: Callable[[Upload], object]) -> None:
    """Hands each file over once, and is then empty again. A refusal stands right below it."""
    count = st.session_state.get(f"{name}.count", 0)
    key = f"{name}.{count}"

    def received() -> None:
        if file := st.session_state[key]:
            st.session_state[f"{name}.count"] = count + 1
            data = file.getvalue()
            visitors.free_upload(file.file_id)
            TURNS.let_clicks_go_first()
            try:
                visitors.make_room_for(data)
                with TURNS.take():
                    on_file(Upload.of(data, FileOptions(), file.name))
            except DataError as error:
                st.session_state[f"{name}.refusal"] = error.message

    most = min(limits().upload_mb, st.get_option("server.maxUploadSize"))
    st.file_uploader(label, key=key, on_change=received, max_upload_size=most, help=privacy())
    with st.empty():
        if refusal := st.session_state.pop(f"{name}.refusal", None):
            show_error(refusal)


def is_local() -> bool:
    return LOCAL_FLAG in os.environ and urlsplit(st.context.url or "").hostname in LOOPBACK


def privacy() -> str:
    text = say("data.privacy.local" if is_local() else "data.privacy.hosted")
    if st.get_option("browser.gatherUsageStats"):
        text += " " + say("data.privacy.statistics")
    return text
