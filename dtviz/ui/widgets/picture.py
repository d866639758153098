"""The tree picture on a page: it can be panned, zoomed, folded and clicked."""

from collections.abc import Callable, Mapping, Sequence

import streamlit as st

from dtviz.analysis.explaining.distribution import cut_histograms
from dtviz.render.panels import legend_html
from dtviz.render.picture.arrangement import Room, readable
from dtviz.render.picture.folding import VisibleNode, cards
from dtviz.render.picture.legend import Legend
from dtviz.render.picture.svg import draw
from dtviz.tree.arrays import Path, Tree, path_text
from dtviz.tree.numbers import percent
from dtviz.ui.session import plain, workspace
from dtviz.ui.state.table_cache import Fitted
from dtviz.ui.widgets.components import component

MAIN = "tree"
# In a window 1280 pixels wide, or on a phone, these leave the text at seven tenths of its size.
_WIDE, _PHONE = Room(780), Room(490, narrow=True)
HALF, THIRD = Room(670), Room(390, 530, narrow=True)


def view_of(
    fitted: Fitted,
    key: str = MAIN,
    reveal: Path = (),
    *,
    room: Room = _WIDE,
    grown: Tree | None = None,
) -> list[VisibleNode]:
    """The boxes that the picture with this key shows."""
    tree, room = fitted.fit.tree, _PHONE if _is_narrow(key) else room
    folding = fitted.foldings.get(key) or readable(tree, workspace().language, room, reveal, grown)
    view = cards(tree, folding, reveal, grown)
    # What was opened to reveal a node stays open, so that the picture holds still.
    fitted.foldings[key] = folding.keeping_open(view)
    return view


def picture(
    fitted: Fitted,
    view: Sequence[VisibleNode],
    key: str = MAIN,
    *,
    selected: Path | None = None,
    on_select: Callable[[Path], None] | None = None,
    lit: Mapping[Path, float] | None = None,
    grown: Sequence[Path] | None = None,
    legend: Legend | None = None,
    detailed: bool = False,
    headroom: int = 275,
) -> None:
    """``lit`` marks the paths of a row, and ``grown`` the only splits that have been made.

    Given a ``legend``, the picture is one of several and the page shows it for them all.
    ``headroom`` is how much of the window's height the rest of the page needs.
    """
    fit, language = fitted.fit, workspace().language

    narrow = legend is not None or _is_narrow(key)

    def drawn() -> str:
        nodes = [card.node.index for card in view if not card.faint]
        histograms = cut_histograms(fit, nodes) if detailed else None
        colours = legend or fitted.legend
        return draw(
            view,
            fit.options.criterion,
            language,
            legend=colours,
            histograms=histograms,
            interactive=True,
            narrow=narrow,
        )

    def on_event() -> None:
        # The key is gone if the page was left in the same breath.
        event = st.session_state.get(key, {}).get("event") or {}
        path = next((c.path for c in view if path_text(c.path) == event.get("path")), None)
        if path is None or key not in fitted.foldings:
            return
        folding, action = fitted.foldings[key], event.get("action")
        if action in ("narrow", "wide"):
            st.session_state[f"narrow.{key}"] = action == "narrow"
            del fitted.foldings[key]
            return
        if action == "more":
            fitted.foldings[key] = folding.with_more_branches(path)
            return
        if action in ("fold", "unfold"):
            fitted.foldings[key] = folding.set(path, action == "unfold")
        if on_select:
            on_select(path)

    shape = tuple((card.node.index, card.folded, card.more, card.faint) for card in view)
    shares = {path_text(p): "" if w > 0.9999 else percent(w) for p, w in (lit or {}).items()}
    data = {
        "svg": fitted.memo.get((shape, language, detailed, legend, narrow), drawn),
        "tree": str(id(fitted)),
        "legend": "" if legend else legend_html(fitted.legend.of_classes_in(view), language),
        "selected": None if selected is None else path_text(selected),
        "selectable": on_select is not None and grown is None,
        "lit": shares or None,
        "grown": None if grown is None else [path_text(path) for path in grown],
        "height": 390 if legend else None,
        "narrow": narrow,
        "headroom": headroom,
        "labels": {
            name: plain(f"app.picture.{name}") for name in ("in", "out", "fit", "undecided")
        },
    }
    component("tree")(key=key, data=data, on_event_change=on_event)


def _is_narrow(key: str) -> bool:
    """Whether the browser has found this picture to be as narrow as a phone."""
    return bool(st.session_state.get(f"narrow.{key}"))


def png_button(label: str, svg: str, file_name: str) -> None:
    component("png")(
        key="png", data={"label": label, "svg": svg, "name": file_name}, width="content"
    )
