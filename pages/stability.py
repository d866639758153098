"""Whether other rows would have given another split, or another tree."""

import streamlit as st

from dtviz.errors import DataError
from dtviz.ui import session, shell
from dtviz.ui.screens import stability
from dtviz.ui.session import say

shell.enter("stability")
fitted = session.fitted_or_stop()

st.title(say("stability.title"), anchor=False)
parts = {"split": stability.one_split, "tree": stability.whole_tree}
tab, place = session.tabs("stability.tab", list(parts))
with place:
    try:
        parts[tab](fitted)
    except DataError as error:
        session.show_error(error.message)
