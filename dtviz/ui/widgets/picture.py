"""The tree picture on a page: it can be panned, zoomed, folded, searched and clicked."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import streamlit as st

from dtviz.analysis.explaining.distribution import cut_histograms
from dtviz.render.panels import legend_html
from dtviz.render.picture import search
from dtviz.render.picture.arrangement import (
    DIRECTIONS,
    SMALLEST_SCALE,
    Room,
    fold_to_fit,
    lay_out,
    with_pruned_branches,
)
from dtviz.render.picture.folding import MOST_NODES, Folding, VisibleNode
from dtviz.render.picture.legend import Legend
from dtviz.render.picture.node_labels import NodeLabeler
from dtviz.render.picture.svg import to_svg, viewer_labels
from dtviz.tree.arrays import Path, Tree, parse_path, path_text
from dtviz.tree.numbers import percent
from dtviz.ui.session import workspace
from dtviz.ui.state.table_cache import Shown
from dtviz.ui.widgets.components import component

MAIN = "tree"
# What a window of 1440 × 900 leaves. The browser reports the real room if that would differ.
WIDE, HALF, THIRD = Room(700, 690), Room(600, 520), Room(340, 500)
_PATH = re.compile(r"(\d{1,9}(\.\d{1,9})*)?")
_OVERVIEW = 0.55


@dataclass
class TreePicture:
    fitted: Shown
    key: str = MAIN
    usual_room: Room = WIDE
    selected: Path | None = None
    on_select: Callable[[Path], None] | None = None
    lit: Mapping[Path, float] | None = None  # the paths of a row, with its weight on each
    step: tuple[Path, bool] | None = None  # the split that growth has reached, and if it is made
    grown: Tree | None = None  # to show what pruning cut
    shared_legend: Legend | None = None  # of pictures side by side, which the page shows
    height: int | None = None  # None fills the window
    detailed: bool = False

    def show(self) -> None:
        # Folding, searching and resizing run only this fragment.
        st.fragment(self._mount)()

    @property
    def view(self) -> list[VisibleNode]:
        folding = self._folding()
        if (grown := self.grown) is None:
            return folding.visible()
        return self.fitted.memo.get(
            ("pruned", folding, self._room, workspace().language),
            lambda: with_pruned_branches(folding, grown, self._labeler(), self._room),
        )

    @property
    def direction(self) -> str | None:
        """The visitor's choice, if there is one."""
        chosen: str | None = workspace().choice(f"direction.{self.key}", DIRECTIONS, None)
        return chosen

    @property
    def _room(self) -> Room:
        room: Room = st.session_state.get(f"room.{self.key}", self.usual_room)
        return room

    @property
    def _tree(self) -> Tree:
        return self.fitted.model.tree

    def _labeler(self) -> NodeLabeler:
        criterion, language = self.fitted.model.options.criterion, workspace().language
        key = "labels", self.key, language
        return self.fitted.memo.get(key, lambda: NodeLabeler(criterion, language))

    def _folding(self) -> Folding:
        """What was opened to reveal a node stays open, so that the picture holds still."""
        tree, paths = self._tree, [self.selected or (), *list(self.lit or ())[: MOST_NODES // 3]]
        wanted = [tree.nearest(path) for path in paths]
        if self.step or self.shared_legend:  # there the selected node's split is the subject
            wanted += tree.children(wanted[0])[:1]
        folding = self.fitted.foldings.get(self.key)
        if folding is None or len(folding.shown) > MOST_NODES + 2 * tree.depth:
            folding = fold_to_fit(tree, self._labeler(), self._room, wanted)
        for place, node in enumerate(wanted):
            if place < 2 or len(folding.shown) < MOST_NODES:
                folding = folding.revealing(node)
        self.fitted.foldings[self.key] = folding
        return folding

    def _draw(self) -> dict[str, Any]:
        fitted, view, language = self.fitted, self.view, workspace().language
        nodes = [box.node.index for box in view if not box.pruned]
        histograms = cut_histograms(fitted.model.fitted, nodes) if self.detailed else None
        layout = lay_out(view, self._labeler(), self._room, self.direction, histograms)
        legend = self.shared_legend or fitted.legend
        is_folded = any(box.folded or box.more for box in view)
        return {
            "svg": to_svg(layout, legend, interactive=True),
            "legend": ""
            if self.shared_legend
            else legend_html(legend.of_classes_in(view), language),
            "searches": [] if self.shared_legend or self.step else search.menu(view, language),
            "folded": is_folded,
            # Top-down at the visitor's wish, a wide tree opens as an overview to zoom into.
            "smallestScale": SMALLEST_SCALE
            if layout.direction == "right" or not (histograms or self.direction)
            else _OVERVIEW,
            # More room would give a better picture.
            "cramped": is_folded or layout.direction == "right" or self.grown is not None,
            "labels": viewer_labels(language),
        }

    def _mount(self) -> None:
        looks = self.key, self._room, self.direction, self.detailed, self.shared_legend
        shares = {
            path_text(p): "" if w > 0.9999 else percent(w) for p, w in (self.lit or {}).items()
        }
        data = self.fitted.memo.get((self._folding(), workspace().language, *looks), self._draw) | {
            "tree": str(id(self.fitted)),
            "selected": None if self.selected is None else path_text(self.selected),
            "selectable": self.on_select is not None and not self.step,
            "lit": shares or None,
            "step": self.step and {"path": path_text(self.step[0]), "made": self.step[1]},
            "height": self.height,
            "room": list(self._room),
        }
        component("tree", "tree_component.js")(
            key=self.key, data=data, on_event_change=self._on_event, on_room_change=self._on_room
        )

    def _on_room(self) -> None:
        match st.session_state.get(self.key, {}).get("room"):
            case [int(wide), int(high), _]:
                room = Room(*(min(max(size, 200), 4000) for size in (wide, high)))
                st.session_state[f"room.{self.key}"] = room
                self.fitted.foldings.pop(self.key, None)

    def _on_event(self) -> None:
        # The key is gone if the page was left at the same moment.
        event = st.session_state.get(self.key, {}).get("event") or {}
        action, value, foldings = event.get("action"), event.get("value"), self.fitted.foldings
        if action == "direction":
            workspace().setter(f"direction.{self.key}")(value)
        elif action == "find":
            wanted = search.nodes_to_open(self._tree, str(value))[: self._room.n_lines]
            foldings[self.key] = fold_to_fit(self._tree, self._labeler(), self._room, wanted)
            if wanted:
                foldings[self.key] = foldings[self.key].revealing(wanted[0])
        elif isinstance(value, str) and _PATH.fullmatch(value):
            node = self._tree.nearest(parse_path(value))
            folding = self._folding().revealing(node)
            if action in ("unfold", "more"):
                foldings[self.key] = folding.opened(node)
            elif action == "fold":
                foldings[self.key] = folding.closed(node)
            if self.on_select and action != "more":
                self.on_select(self._tree.path(node))
                st.rerun()


def png_button(label: str, svg: str, file_name: str) -> None:
    component("png")(
        key="png", data={"label": label, "svg": svg, "name": file_name}, width="content"
    )
