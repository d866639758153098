"""Which of three trees does best, and where they differ."""

import streamlit as st

from dtviz.ui import session, shell
from dtviz.ui.screens.comparison import Board
from dtviz.ui.screens.comparison_tabs import show_tabs, which_is_best
from dtviz.ui.session import say

shell.enter("compare")

st.title(say("compare.title"), anchor=False)
board = Board()
session.tell_notices()
best = st.container(gap="xsmall", key="best")
with st.container(horizontal=True, vertical_alignment="center"):
    st.subheader(say("compare.where"), anchor=False)
    board.pick_pair()
board.where_they_differ()
board.trees()
with best:  # scoring takes longest, so the trees are drawn first
    which_is_best(board)
show_tabs(board)
