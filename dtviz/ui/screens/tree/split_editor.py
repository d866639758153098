"""The editor for the selected node's split. While it is open, it takes the node panel's place."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from dtviz.analysis.explaining.drafts import Category, Draft, categories_at, rated_class, round_cuts
from dtviz.analysis.explaining.explanation import Explanation
from dtviz.analysis.explaining.measures import gain_text, own_measure, ranking
from dtviz.analysis.explaining.split_table import SplitTable
from dtviz.errors import DataError
from dtviz.i18n import Message
from dtviz.render.markdown import escape_for_page
from dtviz.render.panels import against_best, branch_bars
from dtviz.render.text_layout import shorten, shorten_all
from dtviz.render.wording import row_count, target_text
from dtviz.tree.numbers import percent
from dtviz.ui.session import bound, briefly, guarded, plain, say, workspace
from dtviz.ui.state.table_cache import Fitted
from dtviz.ui.widgets.own_split import take_button

_MOST_CATEGORIES, _WITHOUT_SCROLLING, _MOST_BUTTONS = 20, 6, 4


def split_editor(fitted: Fitted, why: Explanation) -> None:
    work = workspace()
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        st.subheader(say("editor.title"), anchor=False)
        st.button(
            say("editor.close"), type="tertiary", on_click=work.setter("editing"), args=(None,)
        )
    if not why.as_grown.weight:
        st.caption(say("why.leaf.empty"))
        return
    work.draft = draft = work.draft or Draft.of(why, why.node.feature or next(iter(ranking(why))))
    try:
        split, refusal = draft.tried(why), None
    except DataError as error:
        split, refusal = None, error.message

    with st.container(gap="xsmall"):
        _feature(why, draft)
        if draft.gaps != "alone":
            is_number = why.column(draft.feature).kind != "categorical"
            (_cuts if is_number else _groups)(why, draft)
        with st.empty():
            _gaps(why, draft, split)
    with st.container(border=True, gap="xsmall", key="split_editor"):
        with st.container(gap="xsmall"):
            if split:
                _gain(why, split)
            elif refusal:
                st.markdown(f":gray[:material/error:] {say(refusal)}")
        _split_buttons(why)
        if split:
            st.html(branch_bars(split, why.fit.tree, work.language))
    _other_choices(fitted, why)


def _bound(name: str, value: Any, changed: Callable[[Draft, Any], Draft]) -> dict[str, Any]:
    """Several widgets may change in one run, so each changes the draft as it is by then."""
    work = workspace()

    def change(new: Any) -> None:
        work.draft = work.draft and changed(work.draft, new)

    return bound(f"editor.{name}", value, change)


def _feature(why: Explanation, draft: Draft) -> None:
    names = list(ranking(why, usual=True))
    binding = _bound("feature", draft.feature, lambda _, name: Draft.of(why, name))
    st.selectbox(say("gains.feature"), names, format_func=briefly(names, 280), **binding)


def _cuts(why: Explanation, draft: Draft) -> None:
    def typed(draft: Draft, text: str | None) -> Draft:
        return draft if text is None else replace(draft, cuts=text)

    st.text_input(say("editor.cuts"), max_chars=500, **_bound("cuts", draft.cuts, typed))
    best = why.usual_scores()[draft.feature].cut
    offers = {cut: escape_for_page(cut) for cut in round_cuts(why, draft.feature)}
    if best:
        offers = {best: "", **offers} | {best: say("editor.best_cut", cut=best)}
    picked = draft.cuts.strip() if draft.cuts.strip() in offers else None
    st.pills(
        say("editor.round"),
        list(offers),
        format_func=offers.__getitem__,
        label_visibility="collapsed",
        **_bound(f"round.{why.node.index}.{draft.feature}", picked, typed),
    )


def _groups(why: Explanation, draft: Draft) -> None:
    categories = categories_at(why, draft.feature)
    if len(categories) > 2:
        with st.container(horizontal=True, gap="xsmall"):
            for form, make in (
                ("subsets", Draft.in_two_groups),
                ("each", Draft.with_a_branch_each),
            ):
                st.button(
                    say(f"working.form.{form}"),
                    size="small",
                    on_click=_regroup,
                    args=(partial(make, why, draft.feature),),
                )
    if len(categories) > _MOST_CATEGORIES:
        categories = _found(categories, draft.feature)
    is_long = len(categories) > _WITHOUT_SCROLLING
    names = shorten_all([one.name for one in categories], 14, 190)
    st.caption(say("editor.groups"))
    with st.container(height=230 if is_long else "content", gap="xsmall", key="categories"):
        for name, one in zip(names, categories, strict=True):
            _category(why, draft, one._replace(name=name))


def _regroup(make: Callable[[], Draft]) -> None:
    workspace().draft = make()


def _found(categories: list[Category], feature: str) -> list[Category]:
    """The largest of those that match a search."""
    title = plain("editor.find", count=len(categories), most=_MOST_CATEGORIES)
    typed = st.text_input(
        title, key=f"editor.find.{feature}", placeholder=title, label_visibility="collapsed"
    )
    matches = [one for one in categories if typed.strip().casefold() in one.name.casefold()]
    largest = set(sorted(matches, key=lambda one: -one.rows)[:_MOST_CATEGORIES])
    return [one for one in matches if one in largest]


def _category(why: Explanation, draft: Draft, one: Category) -> None:
    tree, code = why.fit.tree, rated_class(why)
    if code is None:
        rate = Message("thresholds.mean", mean=target_text(tree, one.rate))
    else:
        name = shorten(tree.schema.class_names[code], 14, 110)
        rate = Message("tree.rate", share=percent(one.rate), name=name)
    facts = say("tree.mean_of", mean=rate, rows=row_count(one.rows))
    groups = range(len(draft.groups) + 1)
    looks: dict[str, Any] = {"format_func": lambda n: str(n + 1), "label_visibility": "collapsed"}
    looks |= _bound(
        f"group.{draft.feature}.{one.code}.{len(groups) > _MOST_BUTTONS}",
        draft.group_of(one.code),
        lambda draft, group: draft.with_category(one.code, min(group, len(draft.groups))),
    )
    with st.container(horizontal=True, wrap=False, vertical_alignment="center", gap="xsmall"):
        name = escape_for_page(one.name)
        st.markdown(f"{name}  \n:gray[:small[{facts}]]", width="stretch")
        if len(groups) > _MOST_BUTTONS:
            st.selectbox(name, groups, width=90, **looks)
        else:
            st.segmented_control(name, groups, required=True, **looks)


def _gaps(why: Explanation, draft: Draft, split: SplitTable | None) -> None:
    if not why.has_gaps(draft.feature):
        return
    config, language = why.fit.config, workspace().language
    usual = "gain" if config.split_on_gaps else "fractions" if config.fractional else "surrogates"
    sides: dict[int | str, str] = {"usual": plain(f"editor.gaps.{usual}")}
    for branch, condition in enumerate(split.conditions if split and draft.gaps != "alone" else ()):
        answer = replace(condition, gaps=False).answer(3, language)
        sides[branch] = plain("editor.gaps.branch", branch=shorten(answer, 14, 220))
    sides["alone"] = plain("editor.gaps.alone")
    binding = _bound(
        "gaps." + "|".join(sides.values()),  # the browser identifies an option by its label
        draft.gaps if draft.gaps in sides else "usual",
        lambda draft, side: replace(draft, gaps=None if side == "usual" else side),
    )
    st.selectbox(say("editor.gaps.title"), sides, format_func=sides.__getitem__, **binding)


def _gain(why: Explanation, split: SplitTable) -> None:
    language, title = workspace().language, own_measure(why.fit).title
    penalised = Message(
        "editor.after_penalty", measure=title, penalty=gain_text(why, split.penalty)
    )
    st.caption(say(penalised if split.penalty else title))
    st.html(against_best(why, split, language))


def _split_buttons(why: Explanation) -> None:
    work = workspace()

    def split(once: bool) -> None:
        if draft := work.draft:  # as it is at the click, which may also have ended the typing
            draft.tried(why)
            work.override(why, draft.choice(why), once=once)

    with st.container(horizontal=True, gap="xsmall"):
        for code, once in (("once", True), ("grow_on", False)):
            action = guarded(partial(split, once), toast=True)
            kind: Any = "primary" if once else "secondary"
            st.button(say(f"editor.{code}"), type=kind, on_click=action)


def _other_choices(fitted: Fitted, why: Explanation) -> None:
    work, path = workspace(), why.as_grown.path

    def from_the_root() -> None:
        work.override(fitted.explain(()), None)
        work.select(())

    with st.container(horizontal=True, gap="xsmall"):
        if path and not why.node.is_leaf:
            take_button(why, None, say("own.stop"), "stop_here")
        if why.node.by_hand:
            label = say("own.grow" if why.node.is_leaf else "own.remove")
            st.button(label, size="small", on_click=work.remove_override, args=(path,))
        if len(fitted.fit.tree) > 1:
            st.button(say("editor.bare_root"), size="small", on_click=from_the_root)
