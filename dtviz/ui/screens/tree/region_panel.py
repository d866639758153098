"""The regions of the tree in use, beside its picture."""

from collections.abc import Callable

import streamlit as st

from dtviz.analysis.evaluating.regions import Sample, decision_regions, possible_axes
from dtviz.errors import DataError
from dtviz.render.charts.regions import region_map
from dtviz.tree.arrays import Path
from dtviz.ui.session import briefly, chart, plain, remembered, say, show_error, workspace
from dtviz.ui.state.table_cache import Fitted

_MOST_NAMED = 6  # of the other features


def region_panel(
    fitted: Fitted,
    on_select: Callable[[Path], None],
    is_split: Callable[[int], bool] = lambda _: True,
) -> None:
    work, fit, tree = workspace(), fitted.fit, fitted.fit.tree
    if not (names := fitted.memo.get("axes", lambda: possible_axes(tree))):
        st.info(say("regions.no_axes"))
        return
    above_the_menus = st.container(gap=None)
    across, up = _pick_axes(names, is_line=len(tree.asked) == 1 and not tree.schema.classes)
    sample, selected = fitted.memo.get("sample", lambda: Sample.of(fit)), tree.nearest(work.node)
    try:
        regions = decision_regions(
            fit, across, up, selected=selected, is_split=is_split, sample=sample
        )
    except DataError as error:
        show_error(error.message)
        return
    figure = region_map(regions, work.language, selected)
    with above_the_menus:
        chart(figure, "regions", lambda node: on_select(tree.path(node)))
    notes = []
    if others := regions.other_features:
        named = others[:_MOST_NAMED] + ["…"] * (len(others) > _MOST_NAMED)
        notes.append(say("regions.others", names=named))
    if selected not in regions.areas:
        notes.append(say("regions.off_the_chart"))
    if not regions.is_complete:
        notes.append(say("regions.incomplete"))
    above_the_menus.caption(" ".join(notes) or say("regions.hint"))


def _pick_axes(names: list[str], is_line: bool) -> tuple[str, str | None]:
    """The empty name stands for the target, which leaves one feature."""
    short, target = briefly(names, 170), plain("regions.target")
    with st.container(horizontal=True, wrap=False):
        binding = remembered("across", names[0], names)
        across = st.selectbox(say("regions.across"), names, format_func=short, **binding)
        others = [*(name for name in names if name != across), ""]
        up = st.selectbox(
            say("regions.up"),
            others,
            format_func=lambda name: short(name) if name else target,
            **remembered("up", "" if is_line else others[0], others),
        )
    return across, up or None
