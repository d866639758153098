"""The line above the tree: its size, and how it does on rows that it has not seen."""

import streamlit as st

from dtviz.analysis.explaining.reasons import pruning_score
from dtviz.errors import DataError
from dtviz.render.scoreboard import held_out_sentence, method_sentence, rare_class_sentence
from dtviz.table.summary import thinly_spread
from dtviz.ui.screens.data.table_view import take
from dtviz.ui.session import say, working, workspace
from dtviz.ui.state.table_cache import Fitted, Shown
from dtviz.ui.widgets.reading_options import show_notices

_QUICK_FIT = 5_000_000  # cells; a larger table is cross-validated only when asked


def size_line(shown: Shown) -> None:
    tree, title = shown.model.tree, shown.model.options.title_of(shown.model.tree)
    facts = say("app.tree_facts", leaves=tree.n_leaves, depth=tree.depth)
    heading = say("app.tree_title", algorithm=title, target=tree.schema.target.name)
    st.title(f"{heading} :gray[:small[{facts}]]", anchor=False)


def held_out_line(fitted: Fitted) -> None:
    if fitted.fit.source.x.size > _QUICK_FIT and not fitted.is_scored:
        place = st.empty()
        if not place.button(say("score.measure"), type="tertiary", icon=":material/speed:"):
            return
        place.empty()
    try:
        with working("score.scoring", not fitted.is_scored) as progress:
            evaluation = fitted.evaluation(progress)
    except DataError as error:
        st.caption(say(error.message))
        return
    st.markdown(say(held_out_sentence(evaluation)), help=say(method_sentence(evaluation)))
    if rare := rare_class_sentence(evaluation):
        st.caption(say(rare))
    if judged := pruning_score(fitted.fit):
        st.caption(say("score.on_pruning_rows", score=judged))


def overfitting_warning(fitted: Fitted) -> None:
    tree = fitted.fit.tree
    asked = [tree.schema.features[feature].name for feature in sorted(tree.asked)]
    with st.empty():
        if remarks := thinly_spread(workspace().table, asked):
            show_notices(remarks[:1], "thinly_spread", take)
        elif tree.n_leaves > max(200, fitted.fit.dataset.n_rows / 2) and tree.fractional:
            st.warning(say("app.overgrown", leaves=tree.n_leaves), icon=":material/warning:")
