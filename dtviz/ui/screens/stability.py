"""The parts of the Stability page. Each shows a first answer soon, and then refines it."""

from collections.abc import Iterator
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dtviz.analysis.evaluating.evaluation import Evaluation
from dtviz.analysis.stability.bootstrap import Resampling
from dtviz.analysis.stability.splits import SplitStability
from dtviz.analysis.stability.trees import N_TREES, Bagging, ResampledTrees
from dtviz.analysis.stability.verdict import NearCopies, verdict
from dtviz.i18n import Message
from dtviz.render.charts.stability import bagging_curve
from dtviz.render.picture.arrangement import Room
from dtviz.render.picture.svg import draw_within
from dtviz.render.stability import bagging_sentence, band_sentence, share_bars
from dtviz.tree.arrays import Tree
from dtviz.ui.pages import go_to
from dtviz.ui.screens.tree import node_panel
from dtviz.ui.session import chart, say, working, workspace
from dtviz.ui.state.table_cache import Fitted

_SMALL, _IN_A_ROW = Room(320, 230), 3
_MOST_BANDS = 3
_RIVAL = 0.05  # the threshold of a feature that wins less often is of no interest


def _refining(job: Resampling[Any], place: Any) -> Iterator[None]:
    """Each turn of the caller's loop draws the result so far in ``place``. Drawing also lets
    Streamlit end the work when the visitor has changed something."""
    if not job.done:
        place.progress(0.0, say("stability.progress", done=0, total=job.total))
    for _ in job.steps():
        with place.container():
            yield
            with st.empty():
                if not job.is_finished:
                    text = say("stability.progress", done=job.done, total=job.total)
                    st.progress(job.done / job.total, text)


def one_split(fitted: Fitted) -> None:
    why = fitted.explain(workspace().node)
    node_panel.breadcrumb(why.node)
    job = fitted.resamplings.get(why.node.path, lambda: SplitStability(why))
    copies, columns = NearCopies(why), {c.name: c for c in why.fit.tree.schema.features}
    own = [why.node.feature] if why.node.feature else []
    for _ in _refining(job, st.empty()):
        wins = job.table["wins"]
        key = "verdict", why.node.path, job.done
        sentence = (
            fitted.memo.get(key, lambda: verdict(job.table["wins"], copies))
            if job.is_finished
            else verdict(wins, copies)
        )
        st.markdown(f"##### {say(sentence)}", anchors=False)
        if not wins.any():
            continue
        left, right = st.columns([5, 4], gap="large")
        left.markdown(f"**{say('stability.wins')}**")
        left.html(share_bars(wins, own))
        names = list(dict.fromkeys([*own, *wins.index[wins >= _RIVAL]]))[:_MOST_BANDS]
        if bands := {name: band for name in names if (band := job.band(name))}:
            right.markdown(f"**{say('stability.thresholds')}**")
            for name, band in bands.items():
                right.markdown(say(band_sentence(columns[name], band)))
            if job.is_finished:
                label, icon = say("stability.see_band"), ":material/show_chart:"
                right.button(
                    label, type="tertiary", icon=icon, on_click=_see_band, args=[*bands][:1]
                )
        st.caption(say("stability.how", total=job.total))


def _see_band(feature: str) -> None:
    workspace().view |= {"feature": feature, "cut": None, "band": True}
    go_to("thresholds")


def whole_tree(fitted: Fitted) -> None:
    fit = fitted.fit
    trees = fitted.memo.get("resampled", lambda: ResampledTrees(fit, N_TREES))
    if len(fit.tree) == 1 and trees.has_fixed_size:  # each of them would be a single leaf too
        _bagging(fitted, _titled(st.container(), "bagging_title"))
        return
    left, right = st.columns([4, 5], gap="large")
    uses, average = _titled(left, "used"), _titled(right, "bagging_title")
    examples, n_drawn = _titled(st.container(), "examples"), -1
    asked = [fit.tree.schema.names[feature] for feature in fit.tree.asked]
    for _ in _refining(trees, uses):
        st.html(share_bars(trees.used, asked))
        how = "same_size" if trees.has_fixed_size else "same_settings"
        st.caption(say(f"stability.{how}", total=trees.total))
        if len(trees.examples) > n_drawn:
            n_drawn = len(trees.examples)
            with examples.container():
                _small_trees(fitted, [fit.tree, *trees.examples])
    _bagging(fitted, average)


def _titled(area: DeltaGenerator, code: str) -> DeltaGenerator:
    """Returns the place under the title."""
    area.markdown(f"**{say(f'stability.{code}')}**")
    return area.empty()


def _bagging(fitted: Fitted, average: DeltaGenerator) -> None:
    language = workspace().language
    bagging = fitted.memo.get("bagging", lambda: Bagging(fitted.fit, N_TREES))
    with average.container(), working("score.scoring", not fitted.is_scored) as progress:
        single: Evaluation = fitted.evaluation(progress)
    for step, _ in enumerate(_refining(bagging, average)):
        if sentence := bagging_sentence(bagging, single):
            st.markdown(say(sentence))
            chart(bagging_curve(bagging, single, language), f"bagging.{step}")
            st.caption(say("stability.out_of_bag"))


def _small_trees(fitted: Fitted, trees: list[Tree]) -> None:
    criterion, language = fitted.fit.options.criterion, workspace().language

    def pictures() -> list[str]:
        return [draw_within(tree, criterion, language, _SMALL) for tree in trees]

    for number, svg in enumerate(fitted.memo.get(("examples", len(trees), language), pictures)):
        if number % _IN_A_ROW == 0:
            areas = st.columns(_IN_A_ROW, gap="xsmall")
        with areas[number % _IN_A_ROW].container(gap=None):
            name = Message("stability.resample" if number else "stability.real", number=number)
            title = say("stability.example", name=name, leaves=trees[number].n_leaves)
            st.markdown(f":small[{title}]" if number else f":small[:primary[**{title}**]]")
            st.image(svg)
