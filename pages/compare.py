"""The three trees side by side, where they part ways, and how they score."""

import streamlit as st

from dtviz.ui import session, shell
from dtviz.ui.screens.comparison import Board
from dtviz.ui.screens.comparison_tabs import show_tabs
from dtviz.ui.session import say

shell.enter("compare")

board = Board()
session.tell_notices()
with st.container(horizontal=True, vertical_alignment="center"):
    st.title(say("compare.title"), anchor=False)
    board.pick_pair()
board.where_they_part()
board.trees()
show_tabs(board)
