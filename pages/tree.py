"""The tree, and beside it the selected node."""

from functools import partial

import streamlit as st

from dtviz.ui import selection, session, shell
from dtviz.ui.pages import go_to_data
from dtviz.ui.screens.tree import tree_facts
from dtviz.ui.screens.tree.tree_and_node import tree_and_node
from dtviz.ui.session import remembered, say

work = shell.enter("tree")
fitted = session.fitted_or_stop()

with st.container(gap=None):
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(key="headline"):
            tree_facts.size_line(fitted)
        with st.container(horizontal=True, width="content", vertical_alignment="center"):
            stepping = st.toggle(say("steps.title"), **remembered("stepping", False))
            with_regions = st.toggle(say("regions.title"), **remembered("regions", False))
            detailed = st.toggle(say("app.histograms"), **remembered("detailed", False))
            if work.table.sample:
                own = say("picture.own_table")
                st.button(
                    own,
                    icon=":material/upload:",
                    type="primary",
                    on_click=go_to_data,
                    args=("upload",),
                )
    held_out = st.container(key="held_out", gap=None)

selection.follow(partial(tree_and_node, fitted, stepping, with_regions, detailed))

with held_out:  # last, since it takes longest
    tree_facts.held_out_line(fitted)
