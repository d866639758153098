"""The pieces of SVG that both layouts of the tree are made of.

Colours are plain attributes, which every viewer understands. The app restyles the classes
``paper``, ``ink``, ``soft`` and ``line`` to follow its theme.
"""

from dtviz.render.palette import ACCENT, INK, LINE, MUTED, PAPER, SOFT_INK
from dtviz.render.picture.folding import VisibleNode
from dtviz.render.picture.legend import Legend
from dtviz.render.picture.node_labels import TEXT_SIZE, NodeLabel
from dtviz.render.text_layout import markup, width
from dtviz.tree.arrays import path_text
from dtviz.tree.node import Node

BOLD, START, END = ' font-weight="600"', ' text-anchor="start"', ' text-anchor="end"'
BLANK = f'class="paper" fill="{PAPER}"'
_OUTLINED = f'class="paper line" fill="{PAPER}" stroke="{LINE}" stroke-width="1.2"'


def text(
    x: float, y: float, words: str, style: str = "ink", extra: str = "", size: float = TEXT_SIZE
) -> str:
    fill = {"ink": INK, "soft": SOFT_INK, "on-accent": PAPER}[style]
    return (
        f'<text class="{style}" x="{x:.1f}" y="{y:.1f}" font-size="{size}" fill="{fill}"{extra}>'
        f"{markup(words)}</text>"
    )


def rect(x: float, y: float, wide: float, high: float, style: str, radius: float = 0) -> str:
    rounded = f' rx="{radius}"' if radius else ""
    return (
        f'<rect x="{x:.1f}" y="{y:.1f}" width="{wide:.1f}" height="{high:.1f}"{rounded} {style}/>'
    )


def frame(box: VisibleNode, legend: Legend, x: float, y: float, wide: float, high: float) -> str:
    """A node's outline and shading, and the ring that shows when it is selected."""
    dashes = ' stroke-dasharray="4 3"' if box.is_faint or box.more else ""
    radius, offset = (8, 4) if high > 30 else (5, 2)
    parts = []
    if box.folded:
        parts.append(rect(x + offset, y + offset, wide, high, _OUTLINED + dashes, radius))
    parts.append(rect(x, y, wide, high, _OUTLINED + dashes, radius))
    if not box.more and (shade := legend.shade(box.node)):
        colour = legend.colour(box.node)
        style = f'class="outcome" fill="{colour}" fill-opacity="{shade:.2f}"'
        if box.node.is_leaf:
            style += f' stroke="{colour}" stroke-width="1.3"{dashes}'
        parts.append(rect(x, y, wide, high, style, radius))
    parts.append(rect(x - 2, y - 2, wide + 4, high + 4, 'class="ring" fill="none"', radius + 2))
    return f'<g class="outline">{"".join(parts)}</g>'


def bar(node: Node, x: float, y: float, wide: float, legend: Legend) -> str:
    """The class shares side by side, or how far up its scale the mean stands."""
    parts = [rect(x, y, wide, 6, f'fill="{MUTED}" fill-opacity=".25"')]
    for share, colour in legend.bands(node) if node.weight else ():
        parts.append(rect(x, y, wide * share, 6, f'fill="{colour}"'))
        x += wide * share
    return "".join(parts)


def badge_width(badge: str) -> float:
    return width(badge, TEXT_SIZE) + 10 if badge else 0


def badge(words: str, x: float, y: float) -> str:
    if not words:
        return ""
    wide = badge_width(words)
    back = rect(x, y, wide, 15, f'fill="{ACCENT}"', 7)
    return f'<g class="decided">{back}{text(x + wide / 2, y + 11.5, words, "on-accent")}</g>'


def button(name: str, words: str, hint: str, x: float, y: float) -> str:
    """The one that folds or opens a node, centred on x."""
    wide = width(words, TEXT_SIZE) + 12
    parts = rect(x - wide / 2, y, wide, 16, _OUTLINED, 8) + text(x, y + 12, words, "soft")
    return f'<g class="decided {name}"><title>{hint}</title>{parts}</g>'


def question_mark(x: float, y: float) -> str:
    """Step by step shows it in place of a split that is still to come."""
    return text(x, y, "?", extra=' display="none" data-unknown=""', size=14)


def node_group(box: VisibleNode, label: NodeLabel, x: float, y: float, body: str) -> str:
    name = "data-cut" if box.pruned else "data-more" if box.more else "data-node"
    attributes = f'{name}="{path_text(box.path)}" transform="translate({x:.1f},{y:.1f})"'
    if not box.pruned:
        spoken = markup(label.hint.replace("\n", ". "))
        attributes += f' tabindex="0" role="button" aria-label="{spoken}"'
    if not (box.node.is_leaf or box.more or box.pruned):
        attributes += f' aria-expanded="{str(not box.folded).lower()}"'
    if box.is_faint:
        attributes += ' opacity=".55"'
    hint = "\n".join(map(markup, label.hint.split("\n")))
    return f"<g {attributes}><title>{hint}</title>{body}</g>"


def edge_group(box: VisibleNode, route: str, thickness: float, legend: Legend, body: str) -> str:
    is_dashed = box.is_faint or box.more
    colour = MUTED if box.more or not box.node.weight else legend.colour(box.node)
    dashes = ' stroke-dasharray="4 4"' if is_dashed else ""
    line = (
        f'<path d="{route}" fill="none" stroke="{colour}" stroke-opacity=".62"'
        f' stroke-width="{1.5 if is_dashed else max(1.5, thickness):.1f}"{dashes}/>'
    )
    name = "data-cut-edge" if box.pruned else "data-edge"
    path = path_text((*box.path, -1) if box.more else box.path)
    opacity = ' opacity=".6"' if box.is_faint else ""
    return f'<g {name}="{path}"{opacity}>{line}{body}</g>'
