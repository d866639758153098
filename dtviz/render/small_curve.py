"""A feature's gain curve as a small SVG, for a page that has no charting library."""

from collections.abc import Iterator

import numpy as np

from dtviz.analysis.explaining.explanation import Explanation
from dtviz.i18n import Message
from dtviz.kernels import Floats, Longs
from dtviz.render.charts.style import thinned
from dtviz.render.palette import ACCENT, LINE, MUTED
from dtviz.render.picture.shapes import END, START, text
from dtviz.render.text_layout import markup
from dtviz.tree.conditions import threshold_text
from dtviz.tree.numbers import score

_WIDTH, _HEIGHT, _LEFT, _TOP, _BOTTOM = 300, 124, 6, 24, 104
_SEGMENTS = 40


def small_curve(why: Explanation, feature: str, language: str) -> str:
    """A dot marks the best threshold, and a dashed line the node's own. "" if there are none."""
    cuts = why.cuts(feature)
    if not len(finite := np.flatnonzero(np.isfinite(cuts.threshold))):
        return ""
    column = why.column(feature)
    low, high = cuts.threshold[finite[[0, -1]]] / 2  # halves, so that the range cannot overflow
    highest = float(cuts.gain.max()) or 1.0

    def across(thresholds: Floats) -> list[float]:
        shares = (
            (thresholds / 2 - low) / (high - low) if high > low else np.full(len(thresholds), 0.5)
        )
        return list((_LEFT + shares.clip(0, 1) * (_WIDTH - 2 * _LEFT)).tolist())

    def points(places: Longs) -> Iterator[tuple[float, float]]:
        heights = _BOTTOM - cuts.gain[places] / highest * (_BOTTOM - _TOP)
        return zip(across(cuts.threshold[places]), heights.tolist(), strict=True)

    def line(places: Longs, style: str) -> str:
        route = " ".join(f"{x:.1f},{y:.0f}" for x, y in points(places))
        return f'<polyline points="{route}" fill="none" stroke-linejoin="round" {style}/>'

    def cut_text(at: int) -> str:
        ends = float(cuts.threshold[at]), float(cuts.below[at]), float(cuts.above[at])
        return threshold_text(column, *ends, why.fit.config.strict)

    best = np.flatnonzero(cuts.best)
    drawn = np.union1d(finite[thinned(cuts.threshold[finite], cuts.gain[finite], _SEGMENTS)], best)
    parts = [f'<path class="line" d="M0,{_BOTTOM}H{_WIDTH}" stroke="{LINE}"/>']
    if not cuts.allowed.all():
        parts.append(line(drawn, f'stroke="{MUTED}" stroke-dasharray="2 3"'))
    parts.append(line(drawn[cuts.allowed[drawn]], f'stroke="{ACCENT}" stroke-width="2"'))
    if why.node.feature == feature and (split := why.node.split):
        dashed = f'stroke="{MUTED}" stroke-dasharray="4 3"'
        parts += [
            f'<path d="M{x:.1f},{_TOP - 4}V{_BOTTOM}" {dashed}/>'
            for x in across(np.array(split.cuts))
        ]
    for at, (x, y) in zip(best.tolist(), points(best), strict=True):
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
