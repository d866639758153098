"""The parts of the Gains page: the bars, and a closer look at one feature."""

import streamlit as st

from dtviz.analysis.explaining.explanation import Explanation
from dtviz.analysis.explaining.measures import Measure, measures_for, own_measure, ranking
from dtviz.analysis.explaining.reasons import under_other_measure, weighting_note, why_lost
from dtviz.dataset.schema import Column
from dtviz.render.charts.gains import gain_bars
from dtviz.render.panels import branch_bars
from dtviz.ui.pages import go_to
from dtviz.ui.session import bound, briefly, chart, remembered, say, switch, workspace
from dtviz.ui.widgets.own_split import take_button

_MOST_BARS = 20


def heading(why: Explanation) -> None:
    code, feature = "gains.leaf" if why.node.is_leaf else "gains.title", why.node.feature or ""
    st.title(say(code, feature=feature.rstrip("?？")), anchor=False)


def pick_measure(why: Explanation) -> Measure:
    """The choice is kept for each fit's own measure, so that a new algorithm opens on its own."""
    measures, own = {m.name: m for m in measures_for(why.fit)}, own_measure(why.fit)
    if len(measures) == 1:
        return own
    names = {name: say(f"gains.switch.{name}") for name in measures}
    binding = remembered(f"measure.{own.name}", own.name, list(names))
    return measures[switch(say("gains.measure"), names, label_visibility="collapsed", **binding)]


def bars(why: Explanation, measure: Measure) -> None:
    work, features = workspace(), why.fit.tree.schema.features

    most = None
    if len(features) > _MOST_BARS:
        show_all = st.toggle(
            say("gains.show_all", count=len(features)), **remembered("all_bars", False)
        )
        most = None if show_all else _MOST_BARS
    with st.empty():
        if other := under_other_measure(why, measure):
            st.markdown(say(other))
    chart(
        gain_bars(why, measure, work.language, most),
        "bars",
        lambda index: _look_at(features[index]),
    )
    has_numbers = any(feature.kind != "categorical" for feature in features)
    notes = [say("gains.click_numeric" if has_numbers else "gains.click")]
    if why.fit.config.subsets and any(len(feature.categories) > 2 for feature in features):
        notes.append(say("difference.two_way", name=why.fit.options.recipe.title))
    if weighting := weighting_note(why.fit):
        notes.append(say(weighting))
    st.caption(" ".join(notes))


def feature_card(why: Explanation, measure: Measure) -> str:
    work, names = workspace(), list(ranking(why, measure))
    feature = work.choice("feature", names, why.node.feature or names[0])
    with st.container(border=True):
        st.selectbox(
            say("gains.feature"),
            list(why.scores()),
            format_func=briefly(list(why.scores()), 230),
            **bound("feature", feature, work.setter("feature")),
        )
        st.markdown(say("gains.outcome", feature=feature, outcome=why_lost(why, feature)))
        if split := why.split_table(feature, criterion=measure.criterion):
            st.html(branch_bars(split, why.fit.tree, work.language))
            with st.container(horizontal=True, gap="xsmall"):
                if feature != why.node.feature:
                    take_button(why, feature, say("own.take"), "take_feature")
                if split.conditions[0].high:
                    st.button(
                        say("gains.see_cuts"),
                        icon=":material/show_chart:",
                        size="small",
                        on_click=_look_at,
                        args=(split.conditions[0].column,),
                    )
    return str(feature)


def _look_at(feature: Column) -> None:
    workspace().view |= {"feature": feature.name, "cut": None}
    if feature.kind != "categorical":
        go_to("thresholds")
