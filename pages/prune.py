"""Error against tree size, and the tree at any point of that path."""

import streamlit as st

from dtviz.errors import DataError
from dtviz.ui import session, shell
from dtviz.ui.screens import pruning
from dtviz.ui.session import say

shell.enter("prune")
fitted = session.fitted_or_stop()

with st.container(horizontal=True, vertical_alignment="center"):
    st.title(say("prune.title"), anchor=False)
    method = pruning.pick_method(fitted)
st.markdown(say(f"prune.about.{method}"))
try:
    if method == "holdout":
        pruning.by_holdout(fitted)
    else:
        pruning.along_curve(fitted, method)
except DataError as error:
    session.show_error(error.message)
