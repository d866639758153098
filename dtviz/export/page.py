"""The tree as an interactive page that needs no server, makes no request and holds no rows.

Every picture and number in it is finished here. The app's own viewer (``tree.js``) shows them.
"""

import base64
import json
import math
import re
import zlib
from collections.abc import Iterator, Sequence
from typing import Any

from dtviz.analysis.explaining.explanation import Explanation
from dtviz.export.html_file import html_file
from dtviz.i18n import Message, translate
from dtviz.learn.fitting import Fit
from dtviz.learn.options import Options
from dtviz.paths import asset
from dtviz.render.node_card import in_html, node_card
from dtviz.render.panels import legend_html
from dtviz.render.picture import search
from dtviz.render.picture.arrangement import DIRECTIONS, SMALLEST_SCALE, Room, lay_out
from dtviz.render.picture.folding import MOST_NODES, Folding, VisibleNode
from dtviz.render.picture.legend import Legend
from dtviz.render.picture.node_labels import TEXT_SIZE, NodeLabeler
from dtviz.render.picture.svg import to_svg, viewer_labels
from dtviz.render.text_layout import width
from dtviz.tree.arrays import Tree, path_text

_WINDOW, _CELL, _PHONE = Room(900, 680), Room(620, 560), Room(350, 600)
# A model that merely shows itself in a notebook must not keep its user waiting.
_NODES_IN_A_CELL, _CELLS_SEARCHED = 127, 30_000_000
_HINT = re.compile("<title>[^<]*</title>")


def to_page(
    tree: Tree, options: Options, fit: Fit | None, language: str, most_nodes: int = MOST_NODES
) -> str:
    """A whole HTML file."""
    title = in_html(_title(tree, options), language)
    body = _embedded(tree, options, fit, language, most_nodes, math.inf, _WINDOW)
    return html_file(title, f"<body>{body}</body>", language, has_script=True)


def for_notebook(tree: Tree, options: Options, fit: Fit | None) -> str:
    """The same as one element. Any number of them can stand on a page."""
    return _embedded(tree, options, fit, "en", _NODES_IN_A_CELL, _CELLS_SEARCHED, _CELL)


def _embedded(
    tree: Tree,
    options: Options,
    fit: Fit | None,
    language: str,
    most_nodes: int,
    most_cells: float,
    room: Room,
) -> str:
    view, labeler = (
        Folding.whole(tree, most_nodes).visible(),
        NodeLabeler(options.criterion, language),
    )
    legend, first = Legend.of(tree).of_classes_in(view), lay_out(view, labeler, room)
    layouts = [
        first,
        *(lay_out(view, labeler, room, d) for d in DIRECTIONS if d != first.direction),
    ]
    facts = Message("app.tree_facts", leaves=tree.n_leaves, depth=tree.depth)
    inner = [box for box in view if not box.node.is_leaf]
    data: dict[str, Any] = {
        "pictures": {
            one.direction: _lean(to_svg(one, legend, interactive=True)) for one in layouts
        },
        "direction": first.direction,
        "legend": legend_html(legend, language),
        "searches": search.menu(view, language),
        "labels": viewer_labels(language),
        "smallestScale": SMALLEST_SCALE,
        "height": room.height if room is _CELL else None,
        "cards": dict(_cards(view, options, fit, language, most_cells)),
        "folds": {path_text(box.path): _fold_label(box, language) for box in inner},
        "frame": f"<style>{''.join(_assets('tree.css', 'bars.css', 'standalone.css'))}</style>"
        f'<div class="page" lang="{language}"><h1>{in_html(_title(tree, options), language)}'
        f" <small>{in_html(facts, language)}</small></h1>"
        f'<div class="sides"><div>{asset("tree.html")}'
        f'<p class="note">{in_html(Message("picture.hint"), language)}</p></div>'
        '<section class="card" aria-live="polite"></section></div></div>',
    }
    if room is _WINDOW:
        narrow = lay_out(view, labeler, _PHONE)
        data["onPhone"] = narrow.direction, _lean(to_svg(narrow, legend, interactive=True))
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    packed = base64.b64encode(zlib.compress(text.encode(), 4)).decode()  # to a fifth of its size
    # Where scripts may not run, the plain picture inside the element is what shows.
    return (
        f'<div class="dtviz-page tex2jax_ignore mathjax_ignore" data-tree="{packed}">'
        f"{_HINT.sub('', _lean(to_svg(first, legend)))}</div>\n"
        f"<script>(() => {{\n{''.join(_assets('tree.js', 'standalone.js'))}}})();</script>"
    )


def _fold_label(box: VisibleNode, language: str) -> tuple[str, float]:
    """What the button of a folded node says, and its width."""
    leaves = int(box.node.tree.leaves_below[box.node.index])
    words = translate(language, "tree.folded", leaves=leaves)
    return words, round(width(words, TEXT_SIZE) + 14)


def _cards(
    view: Sequence[VisibleNode], options: Options, fit: Fit | None, language: str, budget: float
) -> Iterator[tuple[str, str]]:
    """The nodes are explained from the root down, until the budget of cells to search is spent."""
    for box in (box for box in view if not box.more):
        why: Explanation | Message = Message("page.not_explained" if fit else "page.no_rows")
        if fit and budget > 0:
            why = Explanation(fit, box.path)
            share = box.node.weight / view[0].node.weight
            budget -= fit.dataset.n_rows * (share * len(fit.dataset.x) + box.node.depth)
        card = node_card(box.node, options.criterion, why, language)
        if box.folded:
            card += f'<p class="note">{in_html(Message("page.cut_off"), language)}</p>'
        yield path_text(box.path), card


def _lean(svg: str) -> str:
    """Without each node's spoken label, which the viewer makes again from its hint."""
    return re.sub(' role="button" aria-label="[^"]*"', ' role="button"', svg)


def _title(tree: Tree, options: Options) -> Message:
    return Message(
        "app.tree_title", algorithm=options.title_of(tree), target=tree.schema.target.name
    )


def _assets(*names: str) -> list[str]:
    return [asset(name) or "" for name in names]
