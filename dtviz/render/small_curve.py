"""A feature's gain curve as a small SVG, for a page that has no charting library."""

import numpy as np

from dtviz.analysis.explaining.explanation import Explanation
from dtviz.i18n import Message
from dtviz.render.charts.style import thinned
from dtviz.render.palette import ACCENT, LINE, MUTED
from dtviz.render.picture.shapes import END, START, text
from dtviz.render.text_layout import markup
from dtviz.tree.conditions import threshold_text
from dtviz.tree.numbers import score

_WIDTH, _HEIGHT, _LEFT, _TOP, _BOTTOM = 300, 124, 6, 24, 104
_SEGMENTS = 30


def small_curve(why: Explanation, feature: str, language: str) -> str:
    """A dot marks the best threshold, and a dashed line the node's own. "" if there are none."""
    cuts = why.cuts(feature)
    if not len(finite := np.flatnonzero(np.isfinite(cuts.threshold))):
        return ""
    column = why.fit.tree.schema.features[why.fit.tree.schema.names.index(feature)]
    low, high = cuts.threshold[finite[[0, -1]]] / 2  # halves, so that the range cannot overflow
    highest = float(cuts.gain.max()) or 1.0

    def across(threshold: float) -> float:
        share = (threshold / 2 - low) / (high - low) if high > low else 0.5
        return _LEFT + min(max(share, 0.0), 1.0) * (_WIDTH - 2 * _LEFT)

    def point(at: int) -> tuple[float, float]:
        return across(cuts.threshold[at]), _BOTTOM - cuts.gain[at] / highest * (_BOTTOM - _TOP)

    def line(places: list[int], style: str) -> str:
        points = " ".join("{:.1f},{:.1f}".format(*point(at)) for at in places)
        return f'<polyline points="{points}" fill="none" stroke-linejoin="round" {style}/>'

    def cut_text(at: int) -> str:
        ends = float(cuts.threshold[at]), float(cuts.below[at]), float(cuts.above[at])
        return threshold_text(column, *ends, why.fit.config.strict)

    best = np.flatnonzero(cuts.best)
    drawn = np.union1d(finite[thinned(cuts.threshold[finite], cuts.gain[finite], _SEGMENTS)], best)
    parts = [f'<path class="line" d="M0,{_BOTTOM}H{_WIDTH}" stroke="{LINE}"/>']
    if not cuts.allowed.all():
        parts.append(line(drawn.tolist(), f'stroke="{MUTED}" stroke-dasharray="2 3"'))
    parts.append(line(drawn[cuts.allowed[drawn]].tolist(), f'stroke="{ACCENT}" stroke-width="2"'))
    if why.node.feature == feature and (split := why.node.split):
        dashed = f'stroke="{MUTED}" stroke-dasharray="4 3"'
        parts += [f'<path d="M{across(c):.1f},{_TOP - 4}V{_BOTTOM}" {dashed}/>' for c in split.cuts]
    for at in best.tolist():
        x, y = point(at)
        words = Message("thresholds.best_at", gain=score(float(cuts.gain[at])), cut=cut_text(at))
        parts.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="4" fill="{ACCENT}"/>')
        label = words.text(language).replace("<b>", "").replace("</b>", "")
        parts.append(text(x, y - 9, label, extra=START if x < _WIDTH / 2 else END))
    if high > low:
        parts.append(text(0, _HEIGHT - 4, cut_text(finite[0]), "soft", START))
        parts.append(text(_WIDTH, _HEIGHT - 4, cut_text(finite[-1]), "soft", END))
    name = markup(Message("page.curve", feature=feature).text(language))
    return (
        f'<svg class="curve" viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{name}">'
        f"{''.join(parts)}</svg>"
    )
