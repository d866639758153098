"""Draws the tree as SVG: the same picture for the app, notebooks, files and the report."""

import re
from collections.abc import Mapping, Sequence

from dtviz.analysis.explaining.distribution import CutHistogram
from dtviz.i18n import translate
from dtviz.render.palette import ACCENT, PAPER
from dtviz.render.picture.arrangement import FILE, MARGIN, PAGE, Layout, Room, fold_to_fit, lay_out
from dtviz.render.picture.folding import VisibleNode
from dtviz.render.picture.legend import Legend
from dtviz.render.picture.node_labels import TEXT_SIZE, NodeLabeler
from dtviz.render.picture.shapes import BOLD, END, START, rect, text
from dtviz.render.text_layout import FONTS, markup, shorten, width
from dtviz.tree.arrays import Path, Tree, path_text
from dtviz.tree.numbers import percent

_BUTTONS = ("in", "out", "fit", "down", "right", "expand", "collapse", "undecided", "find")


def draw(
    view: Sequence[VisibleNode],
    criterion: str,
    language: str = "en",
    *,
    room: Room = FILE,
    direction: str | None = None,
    histograms: Mapping[int, CutHistogram] | None = None,
) -> str:
    """A picture that stands alone, with its legend."""
    layout = lay_out(view, NodeLabeler(criterion, language), room, direction, histograms)
    return to_svg(layout, Legend.of(view[0].node.tree).of_classes_in(view))


def draw_within(tree: Tree, criterion: str, language: str = "en", room: Room = PAGE) -> str:
    """As much of the tree as can be read in that room: by default, in a report or a notebook."""
    labeler = NodeLabeler(criterion, language)
    view = fold_to_fit(tree, labeler, room).visible()
    return to_svg(lay_out(view, labeler, room), Legend.of(tree).of_classes_in(view))


def to_svg(layout: Layout, legend: Legend, *, interactive: bool = False) -> str:
    """``interactive`` adds the fold buttons, and leaves the legend to the page."""
    language = layout.labeler.language
    key, key_width, key_height = (
        ("", 0.0, 0.0) if interactive else _key(legend, layout.width, language)
    )
    inner = max(layout.width, key_width)
    wide, high = inner + 2 * MARGIN, layout.height + key_height + 2 * MARGIN
    name = layout.labeler.say("tree.picture", target=legend.target)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {wide:.0f} {high:.0f}"'
        f' width="{wide:.0f}" height="{high:.0f}" font-family="{FONTS}" text-anchor="middle"'
        f' role="group" aria-label="{markup(name)}" data-direction="{layout.direction}">'
        + ("" if interactive else f'<rect width="100%" height="100%" fill="{PAPER}"/>')
        + f'<g transform="translate({MARGIN},{MARGIN})">{key}'
        f'<g transform="translate({(inner - layout.width) / 2:.0f},{key_height:.0f})">'
        f"{layout.draw(legend, interactive)}</g></g></svg>"
    )


def viewer_labels(language: str) -> dict[str, str]:
    """The words that ``tree.js`` needs."""
    return {name: translate(language, f"picture.{name}") for name in _BUTTONS}


def with_path_lit(svg: str, weights: Mapping[Path, float]) -> str:
    """Rings the nodes that a row passes, and fades the rest. A part of a row has a thinner ring."""
    lit = {path_text(path): weight for path, weight in weights.items()}

    def faded(tag: re.Match[str]) -> str:
        is_lit = tag[2] in lit and tag[1] != "more"
        return tag[0] + (' class="lit"' if is_lit else ' class="unlit" style="opacity:.3"')

    def ringed(start: re.Match[str]) -> str:
        if not (weight := lit.get(start[1])):
            return start[0]
        ring = f' stroke="{ACCENT}" stroke-width="{0.7 + 1.8 * weight:.1f}"'
        share = f"{percent(weight)}\n" * (weight < 0.9999)
        return start[0].replace("<title>", f"<title>{share}", 1) + ring

    svg = re.sub(r'<g data-(node|edge|more)="([^"]*)"', faded, svg)
    return re.sub(r'(?s)<g data-node="([^"]*)".*?class="ring"', ringed, svg)


def _key(legend: Legend, room: float, language: str) -> tuple[str, float, float]:
    """The legend in as many lines as it needs, with its width and height."""
    title = shorten(legend.title(language), TEXT_SIZE, 320)
    parts = [text(0, 12, title, extra=START + BOLD)]
    x, y = width(title, TEXT_SIZE) + 16, 0
    entries = [(note, "") for note in legend.notes(language)]
    if legend.is_scale:
        (low, _), (high, _) = legend.entries
        bar = x + width(low, TEXT_SIZE) + 4
        parts += [
            rect(bar + 5 * n, 2, 5.5, 11, f'fill="{legend.colour_at(n / 19)}"') for n in range(20)
        ]
        parts += [text(bar - 6, 12, low, "soft", END), text(bar + 106, 12, high, "soft", START)]
        x = bar + 106 + width(high, TEXT_SIZE)
    else:
        entries[:0] = legend.entries
    widest = x
    for name, colour in entries:
        wide = width(name, TEXT_SIZE) + 28
        if x + wide > max(room, 320):
            x, y = 0, y + 20
        parts += [
            rect(x, y + 2, 11, 11, f'fill="{colour}"', 3) if colour else "",
            text(x + 16, y + 12, name, "soft", START),
        ]
        x += wide
        widest = max(widest, x)
    return "".join(parts), widest, y + 32
