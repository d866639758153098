"""Bring a table, and see what was understood of it."""

import streamlit as st

from dtviz.ui import cell_editor, session, shell, sources, table_view
from dtviz.ui.session import say

shell.enter("data")

tab, place = session.tabs("data.tab", list(sources.SOURCES))
with place:
    sources.SOURCES[tab]()

table_view.heading()
session.tell_notices()
table_view.columns()
table_view.notices()
sources.reading_options()

if not cell_editor.is_typing():
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(say("data.rows"), anchor=False)
        editing = cell_editor.edit_toggle()
    if editing:
        cell_editor.editor()
    else:
        table_view.preview()
