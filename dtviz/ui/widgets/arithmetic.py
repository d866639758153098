"""The working of a split on a page, and the check of a student's own answer."""

import streamlit as st

from dtviz.analysis.explaining.answers import QUANTITIES, mark, quantity_of
from dtviz.analysis.explaining.explanation import Explanation
from dtviz.analysis.explaining.measures import Measure, measures_for
from dtviz.errors import DataError
from dtviz.export.sheets.sheet import is_small
from dtviz.export.sheets.solution import worked_solution
from dtviz.render.arithmetic.formulas import impurity_step
from dtviz.render.arithmetic.working import Writer
from dtviz.render.markdown import escape_for_page
from dtviz.tree.numbers import score
from dtviz.ui.session import bound, plain, remembered, say, show_error, switch, workspace
from dtviz.ui.widgets.downloads import download

_GINI_FORMS = ("subsets", "each", "against_rest")


def writer() -> Writer:
    return Writer(workspace().language, escape_for_page)


def show_working(why: Explanation, feature: str, measure: Measure) -> None:
    split = why.split_table(feature, criterion=measure.criterion)
    is_own = why.node.by_hand and feature == why.node.feature
    if not split or is_own or measure.name != "gini" or len(why.column(feature).categories) < 3:
        st.markdown(writer().feature(why, feature, measure))
        return
    usual = "subsets" if why.fit.config.subsets else "each"
    names = {form: say(f"working.form.{form}") for form in _GINI_FORMS}
    form = switch(say("working.form.title"), names, **remembered("gini_form", usual, _GINI_FORMS))
    if split := why.split_table(feature, criterion="gini", subsets=form == "subsets"):
        write = writer().against_the_rest if form == "against_rest" else writer().split
        st.markdown(write(split))


def solution_button(why: Explanation) -> None:
    fit, language = why.fit, workspace().language
    download(
        say("working.download"),
        lambda: worked_solution(fit, language),
        "worked-solution.md",
        help=None if is_small(fit) else say("working.too_large"),
        disabled=not is_small(fit),
    )


def check_my_answer(why: Explanation, feature: str, measure: Measure) -> None:
    work, criteria = workspace(), {other.criterion for other in measures_for(why.fit)}
    names = {
        quantity: plain(f"check.quantity.{quantity}", feature=feature)
        for quantity, (criterion, _) in QUANTITIES.items()
        if criterion in criteria
    }
    usual = "gini_index" if measure.name == "gini" else quantity_of(measure)  # as the books print
    with st.container(horizontal=True):
        binding = bound(
            f"quantity.{feature}", work.choice("quantity", names, usual), work.setter("quantity")
        )
        quantity = st.selectbox(say("check.what"), names, format_func=names.__getitem__, **binding)
        key = f"answer.{id(why.fit)}.{why.node.index}.{feature}.{quantity}"
        typed = st.text_input(say("check.value"), key=key, placeholder=plain("check.hint"))
    if not typed.strip():
        return
    criterion = QUANTITIES[quantity][0]
    try:
        marking, split = mark(typed, quantity, why, feature)
    except DataError as error:
        show_error(error.message)
        return
    if marking.right:
        code = "check.right_rounded" if marking.by_rounding else "check.right"
        st.success(say(code, value=score(marking.expected)), icon=":material/check:")
    else:
        slip = say(f"check.slip.{marking.slip or 'unknown'}")
        st.warning(
            f"{say('check.wrong', value=score(marking.expected))} {slip}", icon=":material/close:"
        )
    if marking.other_branching:
        st.caption(say(f"check.branching.{marking.other_branching}"))
    if split:
        st.markdown(writer().split(split, ratio=quantity in ("split_info", "gain_ratio")))
    else:
        st.markdown(writer().steps([impurity_step(why.group(criterion), criterion)]))
