"""The parts of the Thresholds page: the gain curve, and a threshold to move along it."""

import numpy as np
import streamlit as st

from dtviz.analysis.explaining.explanation import Explanation
from dtviz.analysis.explaining.measures import gain_text, gain_under, ranking
from dtviz.analysis.explaining.reasons import weighting_note
from dtviz.analysis.explaining.split_table import SplitTable
from dtviz.analysis.stability.splits import SplitStability
from dtviz.i18n import Message, sentences
from dtviz.learn.recipes import PRACTICAL_FROM
from dtviz.render.charts.thresholds import cut_texts, drawn_cuts, gain_curve
from dtviz.render.markdown import escape_for_page
from dtviz.render.panels import class_bars
from dtviz.render.wording import mean_and_spread, row_count, rows_and_impurity
from dtviz.ui.pages import page
from dtviz.ui.session import bound, briefly, chart, remembered, say, working, workspace
from dtviz.ui.state.table_cache import Fitted
from dtviz.ui.widgets.own_split import take_button

_QUICK_BAND = 10_000  # rows


def heading(why: Explanation) -> str | None:
    """Lets the visitor pick a numeric feature, and returns it if it has thresholds here."""
    work, columns = workspace(), why.fit.tree.schema.features
    names = [column.name for column in columns if column.kind != "categorical"]
    if not names:
        st.title(say("app.page.thresholds"), anchor=False)
        st.info(say("thresholds.no_numbers"))
        st.page_link(page("data"), label=say("app.change_table"), icon=":material/table:")
        return None
    usual = why.node.feature
    if usual not in names:
        usual = next(name for name in ranking(why) if name in names)
    feature = str(work.choice("feature", names, usual))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(say("thresholds.title", feature=feature.rstrip("?？")), anchor=False)
        binding = bound(
            "cut_feature", feature, lambda name: work.view.update(feature=name, cut=None)
        )
        st.selectbox(
            say("gains.feature"),
            names,
            format_func=briefly(names, 190),
            label_visibility="collapsed",
            width=240,
            **binding,
        )
    if why.curve(feature).empty:
        st.info(say("thresholds.no_cuts", feature=feature))
        return None
    st.markdown(say(_summary(why, feature)))
    return feature


def _summary(why: Explanation, feature: str) -> Message:
    cuts = why.curve(feature)
    if (best_split := why.try_out(feature)) and not best_split.split.cuts:
        return Message(
            "thresholds.gaps_alone",
            feature=feature,
            gain=gain_text(why, best_split.gain + best_split.penalty),
        )
    if not cuts["best"].any():
        return Message("thresholds.none_allowed", count=len(cuts))
    best, scores = cuts[cuts["best"]], why.usual_scores()[feature]
    cut, measure = (
        cut_texts(why, feature, best)[0],
        gain_under(why.criterion),
    )
    facts = {"count": len(cuts), "cut": cut, "measure": measure.word}
    gain, after_penalty = gain_text(why, best["gain"].iloc[0]), gain_text(why, scores.gain)
    parts = [Message("thresholds.best", gain=gain, **facts)]
    name = Message("thresholds.chance" if why.fit.config.split_penalty else "thresholds.mdl")
    if scores.reason in ("penalty", "chance"):
        parts.append(
            Message("thresholds.used_up", name=name, penalty=gain_text(why, scores.penalty))
        )
    elif scores.penalty and after_penalty != gain:
        parts.append(Message("thresholds.penalty", name=name, gain=after_penalty))
    if scores.chosen and why.node.by_hand:
        own = [one.high.text for one in why.node.branches if one.high]
        parts += [Message("thresholds.by_hand", cuts=own)] if own else []
    elif scores.chosen and scores.cut != cut and not why.fit.origin:
        parts.append(Message("thresholds.snapped", cut=scores.cut))
    return sentences(*parts, weighting_note(why.fit))


def cut_card(why: Explanation, feature: str) -> SplitTable | None:
    """The slider, and both branches at its threshold."""
    work, cuts, at = workspace(), why.curve(feature), _position(why, feature)
    options = np.union1d(drawn_cuts(cuts), [at]).tolist()
    texts = dict(zip(options, cut_texts(why, feature, cuts.iloc[options]), strict=True))
    if why.node.by_hand and (own := _position_in_tree(why, feature)) in texts:
        texts[own] = why.scores()[feature].cut
    if len(options) > 1:
        name = f"cut.{id(why.fit)}.{why.node.index}.{feature}"
        binding = bound(name, at, lambda row: _move_to(why, feature, row))
        st.select_slider(say("thresholds.move"), options, format_func=texts.__getitem__, **binding)
    threshold = float(cuts["threshold"].iloc[at])
    is_own = why.node.by_hand and at == _position_in_tree(why, feature)
    split = why.split_table(feature, None if is_own else threshold)
    if split is None:
        return None
    tree = why.fit.tree
    for condition, side in zip(split.conditions, map(split.counted, split.branches), strict=True):
        with st.container(gap=None):
            st.markdown(f"**{escape_for_page(condition.text(language=work.language))}**")
            st.caption(say(rows_and_impurity(side.weight, why.criterion, side.impurity)))
            if tree.schema.classes:
                st.html(class_bars(tree.schema, side.class_weights, work.language, most=4))
            else:
                st.markdown(say(mean_and_spread(tree, side.mean, side.impurity)))
    if split.missing:
        st.caption(say("thresholds.missing", rows=row_count(split.missing_rows)))
    elif why.has_gaps(feature) and not is_own:
        st.caption(say("thresholds.gaps_follow"))
    measure = gain_under(why.criterion)
    remark = "best" if cuts["best"].iloc[at] else "other" if cuts["allowed"].iloc[at] else "barred"
    st.markdown(
        say(
            f"thresholds.here.{remark}",
            measure=measure.title,
            gain=gain_text(why, split.gain + split.penalty),
        )
    )
    if at != _position_in_tree(why, feature):
        take_button(why, (feature, threshold), say("own.cut_here"), "take_cut")
    return split


def curve(fitted: Fitted, why: Explanation, feature: str, split: SplitTable | None) -> None:
    """Unless it is asked for, the band is left out where it would be slow or say little."""
    place, rows = st.container(), why.as_grown.weight
    is_usual = rows >= PRACTICAL_FROM and min(rows, why.fit.dataset.n_rows) <= _QUICK_BAND
    band = None
    if st.toggle(say("stability.show_band"), **remembered("band", is_usual)):
        job = fitted.resamplings.get(
            (why.node.path, feature), lambda: SplitStability(why, feature=feature)
        )
        with working("stability.resampling", not job.is_finished) as progress:
            band = job.finish(progress).band(feature)
    with place:
        figure = gain_curve(why, feature, workspace().language, split, band)
        chart(figure, "curve", lambda row: _move_to(why, feature, row))


def _move_to(why: Explanation, feature: str, row: int) -> None:
    workspace().view |= {
        "feature": feature,
        "cut": float(why.curve(feature)["threshold"].iloc[row]),
    }


def _position(why: Explanation, feature: str) -> int:
    """The row of the curve: the visitor's, else the tree's own, else the best."""
    cuts, view = why.curve(feature), workspace().view
    if view.get("feature") == feature and isinstance(view.get("cut"), float | int):
        return min(int(cuts["threshold"].searchsorted(view["cut"])), len(cuts) - 1)
    own = _position_in_tree(why, feature)
    return own if own is not None else int(cuts["best" if cuts["best"].any() else "gain"].argmax())


def _position_in_tree(why: Explanation, feature: str) -> int | None:
    if why.node.feature != feature or why.node.threshold is None:
        return None
    side = "left" if why.fit.config.strict else "right"
    above = why.curve(feature)["above"].to_numpy()
    return min(int(np.searchsorted(above, why.node.record["threshold"], side)), len(above) - 1)  # type: ignore[call-overload]
