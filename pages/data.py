"""Bring a table, and see what was understood of it."""

import streamlit as st

from dtviz.ui import session, shell
from dtviz.ui.screens.data import category_order, cell_editor, column_format, sources, table_view
from dtviz.ui.session import say

shell.enter("data")

sources.tabs()
table_view.heading()
session.tell_notices()
table_view.columns()
table_view.notices()
category_order.order_controls()
column_format.format_controls()
sources.file_in_use()

if not cell_editor.is_typing():
    with st.container(horizontal=True, vertical_alignment="center"):
        # On the left, since the grid's toolbar appears at the right.
        st.subheader(say("data.rows"), anchor=False, width="content")
        editing = cell_editor.edit_toggle()
    if editing:
        cell_editor.editor()
    else:
        table_view.preview()
