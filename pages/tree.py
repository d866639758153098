"""The tree, and beside it the selected node."""

import streamlit as st

from dtviz.ui import session, shell
from dtviz.ui.pages import go_to_data
from dtviz.ui.screens.tree import node_panel, tree_facts
from dtviz.ui.screens.tree.region_panel import region_panel
from dtviz.ui.screens.tree.split_editor import split_editor
from dtviz.ui.screens.tree.stepper import Stepper
from dtviz.ui.session import remembered, say
from dtviz.ui.widgets import own_split
from dtviz.ui.widgets.picture import TreePicture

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

left, right = st.columns([5, 4] if with_regions else [2, 1], gap="small")
with right:  # so that the picture keeps the height of the window
    tree_facts.show_cautions(fitted)
    own_split.banner(fitted)
if stepping:
    steps = Stepper(fitted)
    with left:
        steps.picture(detailed)
    with right:
        steps.panel(fitted.explain(work.node), with_regions)
else:
    why = fitted.explain(work.node)
    with left:
        TreePicture(fitted, selected=work.node, on_select=work.select, detailed=detailed).show()
        st.caption(say("picture.hint"))
    with right:
        if with_regions:
            region_panel(fitted, work.select)
        node_panel.breadcrumb(why.node)
        if own_split.is_editing(why):
            split_editor(fitted, why)
        else:
            node_panel.node_panel(why)
            own_split.node_choices(why)
    node_panel.rows_of(why)

with held_out:  # last, since it takes longest
    tree_facts.held_out_line(fitted)
