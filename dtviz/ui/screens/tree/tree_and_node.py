"""The picture of the tree, and beside it the selected node."""

import streamlit as st

from dtviz.ui.screens.tree import node_panel, tree_facts
from dtviz.ui.screens.tree.region_panel import region_panel
from dtviz.ui.screens.tree.split_editor import split_editor
from dtviz.ui.screens.tree.stepper import Stepper
from dtviz.ui.selection import select
from dtviz.ui.session import say, workspace
from dtviz.ui.state.table_cache import Fitted
from dtviz.ui.widgets import own_split
from dtviz.ui.widgets.picture import TreePicture


def tree_and_node(fitted: Fitted, stepping: bool, with_regions: bool, detailed: bool) -> None:
    work = workspace()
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
        return
    why = fitted.explain(work.node)
    with left:
        TreePicture(fitted, selected=work.node, on_select=select, detailed=detailed).show()
        st.caption(say("picture.hint"))
    with right:
        if with_regions:
            region_panel(fitted, select)
        node_panel.breadcrumb(why.node)
        if own_split.is_editing(why):
            split_editor(fitted, why)
        else:
            node_panel.node_panel(why)
            own_split.node_choices(why)
    node_panel.rows_of(why)
