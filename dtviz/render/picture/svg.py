"""Draws the tree as SVG: the same picture for the app, notebooks, files and the report.

Colours are plain attributes, which every viewer understands. The app restyles the classes
``paper``, ``ink``, ``soft`` and ``line`` to follow its theme.
"""

from collections.abc import Mapping, Sequence

from dtviz.analysis.explaining.distribution import CutHistogram
from dtviz.i18n import translate
from dtviz.render.palette import (
    ACCENT,
    INK,
    LINE,
    MUTED,
    PAPER,
    SOFT_INK,
    class_colour,
    scale_colour,
)
from dtviz.render.picture import node_labels
from dtviz.render.picture.arrangement import arrange
from dtviz.render.picture.folding import VisibleNode
from dtviz.render.picture.legend import Legend
from dtviz.render.picture.node_labels import (
    ANSWER_HEIGHT,
    ANSWER_SIZE,
    LINE_HEIGHT,
    NOTE_SIZE,
    TITLE_SIZE,
    NodeLabel,
)
from dtviz.render.text_layout import FONTS, markup, shorten, width
from dtviz.tree.arrays import path_text
from dtviz.tree.node import Node

_MARGIN = 14


def draw(
    cards: Sequence[VisibleNode],
    criterion: str,
    language: str = "en",
    *,
    legend: Legend | None = None,
    histograms: Mapping[int, CutHistogram] | None = None,
    interactive: bool = False,
    narrow: bool = False,
) -> str:
    """``interactive`` adds the fold buttons, and leaves the legend to the page."""
    root = cards[0].node
    legend, histograms = legend or Legend.of(root.tree), histograms or {}
    charts = [None if c.more or c.faint else histograms.get(c.node.index) for c in cards]
    written = node_labels.NodeLabeler(criterion, language, narrow).faces(cards, charts)
    places, tops, right, bottom = arrange(cards, written)

    edges, nodes = [], []
    for card, face, chart, (x, y), top in zip(cards, written, charts, places, tops, strict=True):
        colour = MUTED if card.more or not card.node.weight else legend.colour(card.node)
        if card.parent >= 0:
            start = places[card.parent][0], tops[card.parent] + written[card.parent].height
            edges.append(_edge(card, face, start, (x, y, top), colour, root.weight))
        body = _box(card, face, colour, legend, chart) + _corner(card, face, language, interactive)
        nodes.append(_group(card, face, x, top, body))

    key, key_width, key_height = ("", 0.0, 0.0) if interactive else _key(legend, right)
    total_width, total_height = (
        max(right, key_width) + 2 * _MARGIN,
        bottom + key_height + 2 * _MARGIN,
    )
    name = translate(language, "tree.picture", target=legend.title)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg"'
        f' viewBox="0 0 {total_width:.0f} {total_height:.0f}"'
        f' width="{total_width:.0f}" height="{total_height:.0f}" font-family="{FONTS}"'
        f' text-anchor="middle" role="group" aria-label="{markup(name)}">'
        + ("" if interactive else f'<rect width="100%" height="100%" fill="{PAPER}"/>')
        + f'<g transform="translate({_MARGIN},{_MARGIN})">{key}'
        f'<g transform="translate({(total_width - right) / 2 - _MARGIN:.0f},{key_height:.0f})">'
        f"{''.join(edges)}{''.join(nodes)}</g></g></svg>"
    )


def _text(x: float, y: float, text: str, size: float, style: str = "ink", extra: str = "") -> str:
    fill = {"ink": INK, "soft": SOFT_INK, "on-accent": PAPER}[style]
    return (
        f'<text class="{style}" x="{x:.1f}" y="{y:.1f}" font-size="{size}" fill="{fill}"{extra}>'
        f"{markup(text)}</text>"
    )


def _rect(x: float, y: float, wide: float, high: float, style: str, radius: float = 0) -> str:
    rounded = f' rx="{radius}"' if radius else ""
    return (
        f'<rect x="{x:.1f}" y="{y:.1f}" width="{wide:.1f}" height="{high:.1f}"{rounded} {style}/>'
    )


def _is_faint(card: VisibleNode) -> bool:
    return card.faint or not card.node.weight


def _edge(
    card: VisibleNode,
    face: NodeLabel,
    start: tuple[float, float],
    end: tuple[float, float, float],
    colour: str,
    all_rows: float,
) -> str:
    (x0, y0), (x, band, top) = start, end
    thickness = 1.5 if card.more else max(1.5, 14 * card.node.weight / all_rows)
    middle = (y0 + band) / 2
    dashes = ' stroke-dasharray="4 4"' if _is_faint(card) or card.more else ""
    parts = [
        f'<path d="M{x0:.1f},{y0:.1f}C{x0:.1f},{middle:.1f} {x:.1f},{middle:.1f} {x:.1f},{band:.1f}'
        f'V{top:.1f}" fill="none" stroke="{colour}" stroke-opacity=".62"'
        f' stroke-width="{1.5 if dashes else thickness:.1f}"{dashes}/>'
    ]
    if face.answer:
        high = ANSWER_HEIGHT * len(face.answer) + 4
        y = top - high - 5
        paper = f'class="paper" fill="{PAPER}"'
        parts.append(_rect(x - face.answer_width / 2, y, face.answer_width, high, paper, 6))
        for number, line in enumerate(face.answer):
            parts.append(_text(x, y + 14 + number * ANSWER_HEIGHT, line, ANSWER_SIZE))
    name = "data-cut-edge" if card.faint else "data-edge"
    path = path_text((*card.path, -1) if card.more else card.path)
    opacity = ' opacity=".6"' if _is_faint(card) else ""
    return f'<g {name}="{path}"{opacity}>{"".join(parts)}</g>'


def _group(card: VisibleNode, face: NodeLabel, x: float, top: float, body: str) -> str:
    name = "data-cut" if card.faint else "data-more" if card.more else "data-node"
    attributes = f'{name}="{path_text(card.path)}" transform="translate({x:.1f},{top:.1f})"'
    if not card.faint:
        spoken = markup(face.hint.replace("\n", ". "))
        attributes += f' tabindex="0" role="button" aria-label="{spoken}"'
    if not (card.node.is_leaf or card.more or card.faint):
        attributes += f' aria-expanded="{str(not card.folded).lower()}"'
    if _is_faint(card):
        attributes += ' opacity=".55"'
    hint = "\n".join(map(markup, face.hint.split("\n")))
    return f"<g {attributes}><title>{hint}</title>{body}</g>"


def _box(
    card: VisibleNode, face: NodeLabel, colour: str, legend: Legend, chart: CutHistogram | None
) -> str:
    wide, high, left = face.width, face.height, -face.width / 2
    dashes = ' stroke-dasharray="4 3"' if _is_faint(card) or card.more else ""
    plain = f'class="paper line" fill="{PAPER}" stroke="{LINE}" stroke-width="1.2"{dashes}'
    parts = [_rect(left + 4, 4, wide, high, plain, 8)] if card.folded else []
    parts.append(_rect(left, 0, wide, high, plain, 8))
    if card.node.is_leaf:
        tint = f'fill="{colour}" fill-opacity=".16" stroke="{colour}" stroke-width="1.5"{dashes}'
        parts.append(_rect(left, 0, wide, high, f'class="outcome" {tint}', 8))
    parts.append(_rect(left - 3, -3, wide + 6, high + 6, 'class="ring" fill="none"', 11))
    parts.append('<g class="title">')
    for number, line in enumerate(face.title):
        parts.append(
            _text(0, 20 + number * LINE_HEIGHT, line, TITLE_SIZE, extra=' font-weight="600"')
        )
    parts.append("</g>" + _text(0, 20, "?", TITLE_SIZE, extra=' display="none" data-unknown=""'))
    y = 9 + LINE_HEIGHT * len(face.title)
    if chart:
        parts.append(_histogram(chart, left + 9, y, wide - 18, legend))
        y += node_labels.HISTOGRAM_HEIGHT
    if not card.more:
        parts.append(_bar(card.node, left + 9, y, wide - 18, legend))
    parts.append(_text(0, y + 20, face.note, NOTE_SIZE, "soft"))
    return "".join(parts)


def _bar(node: Node, x: float, y: float, wide: float, legend: Legend) -> str:
    """The class shares side by side, or how far up its scale the mean stands."""
    parts = [_rect(x, y, wide, 6, f'fill="{MUTED}" fill-opacity=".25"')]
    if not node.weight:
        return parts[0]
    output = node.tree.outputs[node.index]
    if node.tree.schema.task == "regression":
        filled = max(3.0, wide * legend.position(float(output[0])))
        return parts[0] + _rect(x, y, filled, 6, f'fill="{legend.colour(node)}"')
    for index in output.nonzero()[0]:
        parts.append(_rect(x, y, wide * output[index], 6, f'fill="{class_colour(index)}"'))
        x += wide * output[index]
    return "".join(parts)


def _histogram(chart: CutHistogram, x: float, y: float, wide: float, legend: Legend) -> str:
    high, step = 32, wide / len(chart.counts)
    tallest, parts = chart.counts.sum(axis=1).max(), []
    for number, counts in enumerate(chart.counts):
        base = y + high
        for index in counts.nonzero()[0]:
            size = high * counts[index] / tallest
            base -= size
            colour = MUTED if legend.is_scale else class_colour(index)
            parts.append(_rect(x + number * step, base, step - 0.6, size, f'fill="{colour}"'))
    at = x + wide * chart.cut
    parts.append(_rect(at - 0.75, y - 1, 1.5, high + 4, f'class="ink" fill="{INK}"'))
    parts.append(
        _text(x, y + high + 12, chart.low, node_labels.END_SIZE, "soft", ' text-anchor="start"')
    )
    parts.append(
        _text(
            x + wide, y + high + 12, chart.high, node_labels.END_SIZE, "soft", ' text-anchor="end"'
        )
    )
    return f'<g class="decided">{"".join(parts)}</g>'


def _corner(card: VisibleNode, face: NodeLabel, language: str, interactive: bool) -> str:
    """The badge above a box, and the fold button below it."""
    parts = []
    if face.badge:
        wide = width(face.badge, 10) + 10
        left = face.width / 2 - wide + 6
        parts += ['<g class="decided">', _rect(left, -9, wide, 14, f'fill="{ACCENT}"', 7)]
        parts += [_text(left + wide / 2, 1.5, face.badge, 10, "on-accent"), "</g>"]
    can_fold = interactive and not (card.node.is_leaf or card.more or card.faint)
    if face.fold or can_fold:
        wide = face.fold_width if face.fold else 20
        style = f'class="paper line" fill="{PAPER}" stroke="{LINE}"'
        hint = translate(language, "tree.unfold" if card.folded else "tree.fold")
        parts.append(
            f'<g class="decided {"unfold" if face.fold else "fold"}"><title>{hint}</title>'
        )
        parts.append(_rect(-wide / 2, face.height - 2, wide, 15, style, 8))
        parts.append(_text(0, face.height + 9.5, face.fold or "−", NOTE_SIZE, "soft") + "</g>")
    return "".join(parts)


def _key(legend: Legend, room: float) -> tuple[str, float, float]:
    """The legend in as many lines as it needs, with its width and height."""
    start = ' text-anchor="start"'
    title = shorten(legend.title, ANSWER_SIZE, 200)
    parts = [_text(0, 12, title, ANSWER_SIZE, extra=start + ' font-weight="600"')]
    x, y = width(title, ANSWER_SIZE) + 16, 0
    if legend.is_scale:
        (low, _), (high, _) = legend.entries
        bar = x + width(low, ANSWER_SIZE) + 4
        parts += [
            _rect(bar + 5 * n, 2, 5.5, 11, f'fill="{scale_colour(n / 19)}"') for n in range(20)
        ]
        parts.append(_text(bar - 6, 12, low, ANSWER_SIZE, "soft", ' text-anchor="end"'))
        parts.append(_text(bar + 106, 12, high, ANSWER_SIZE, "soft", start))
        return "".join(parts), bar + 106 + width(high, ANSWER_SIZE), 32
    widest = x
    for text, colour in legend.entries:
        wide = width(text, ANSWER_SIZE) + 28
        if x + wide > max(room, 320):
            x, y = 0, y + 20
        parts.append(_rect(x, y + 2, 11, 11, f'fill="{colour}"', 3))
        parts.append(_text(x + 16, y + 12, text, ANSWER_SIZE, "soft", start))
        x += wide
        widest = max(widest, x)
    return "".join(parts), widest, y + 32
