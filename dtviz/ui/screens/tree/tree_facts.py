"""The line above the tree: its size, how it does on unseen rows, and any cautions."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dtviz.analysis.explaining.cautions import Caution, best_splits_anyway, cautions
from dtviz.analysis.explaining.reasons import pruning_score
from dtviz.errors import DataError
from dtviz.render.scoreboard import held_out_sentence, method_sentence, rare_class_sentence
from dtviz.table.remarks import many_categories
from dtviz.ui.screens.data.table_view import take
from dtviz.ui.session import fitted as fitted_by
from dtviz.ui.session import guarded, say, working, workspace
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
    is_split = len(fitted.fit.tree) > 1
    if is_split or evaluation.headline != "auc":  # a single leaf ranks no row above another
        st.markdown(say(held_out_sentence(evaluation)), help=say(method_sentence(evaluation)))
    if is_split and (rare := rare_class_sentence(evaluation)):
        st.caption(say(rare))
    if judged := pruning_score(fitted.fit):
        st.caption(say("score.on_pruning_rows", score=judged))


def show_cautions(fitted: Fitted) -> None:
    """Each with its remedy. One that the visitor has dismissed stays hidden."""
    work = workspace()
    found = fitted.memo.get("cautions", lambda: cautions(fitted.fit))
    shown = [one for one in found if not work.view.get(_dismissal(one))]
    forced = _forced_options(fitted)
    tree = fitted.fit.tree
    asked = [tree.schema.names[feature] for feature in sorted(tree.asked)]
    remarks = many_categories(work.table, asked)[:1]
    is_overgrown = tree.fractional and tree.n_leaves > max(200, fitted.fit.dataset.n_rows / 2)
    if not (shown or forced or remarks or is_overgrown):
        st.empty()  # so that what follows keeps its place
        return
    with st.container(key="first_cautions", gap="xsmall"):  # above the picture on a phone
        for one in shown:
            with _caution_box(say(one), one.kind):
                remedy = guarded(partial(_remedy, one))
                st.button(say(one.remedy), size="small", on_click=remedy)
                if one.kind != "single_leaf":
                    dismiss = partial(work.setter(_dismissal(one)), True)
                    label, key = say("caution.dismiss"), f"dismiss.{one.kind}"
                    st.button(label, key, type="tertiary", size="small", on_click=dismiss)
        if forced:
            with _caution_box(say("caution.anyway"), "anyway"):
                back = partial(work.configure, work.settings.without(*forced))
                st.button(say("caution.back"), size="small", on_click=back)
        if remarks:
            show_notices(remarks, "many_categories", take)
        elif is_overgrown:
            st.warning(say("app.overgrown", leaves=tree.n_leaves), icon=":material/warning:")


def _caution_box(text: str, kind: str) -> DeltaGenerator:
    """Returns the place for its buttons."""
    box = st.container(gap="xsmall", key=f"caution_{kind}")
    box.markdown(f":material/warning: {text}")
    return box.container(horizontal=True, vertical_alignment="center")


def _dismissal(caution: Caution) -> str:
    return f"dismissed.{caution.kind}.{caution.leave_out}"


def _remedy(caution: Caution) -> None:
    work = workspace()
    if caution.leave_out:
        take(lambda table: table.with_use(caution.leave_out, False))
    else:
        work.configure(work.settings.with_options(**caution.options))


def _forced_options(fitted: Fitted) -> list[str]:
    """The options that show the best splits anyway, if the tree is a single leaf without them."""
    settings, forced = workspace().settings, best_splits_anyway(fitted.fit.options)
    if fitted.fit.origin or any(entry not in settings.chosen for entry in forced.items()):
        return []
    return list(forced) if len(fitted_by(settings.without(*forced)).fit.tree) == 1 else []
