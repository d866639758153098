"""What resampling found, in words and as bars."""

import math

import pandas as pd

from dtviz.analysis.evaluating.evaluation import Evaluation
from dtviz.analysis.stability.trees import Bagging
from dtviz.dataset.schema import Column
from dtviz.i18n import Message, sentences
from dtviz.render.palette import ACCENT, MUTED
from dtviz.render.panels import bars_html
from dtviz.render.text_layout import breakable, shorten_all
from dtviz.tree.conditions import threshold_text
from dtviz.tree.numbers import percent

_MOST_BARS = 8


def share_bars(shares: pd.Series[float], marked: list[str]) -> str:
    """The features with the highest shares, and those ``marked`` as the real tree's own."""
    shown = {*shares.index[shares > 0][:_MOST_BARS], *marked[:_MOST_BARS]}
    names = [str(name) for name in shares.index if name in shown]
    bars = []
    for name, brief in zip(names, shorten_all(names, 14, 260), strict=True):
        text = breakable(brief)
        text = f"<b>{text} ✓</b>" if name in marked else text
        bars.append(
            (text, shares[name], ACCENT if name in marked else MUTED, percent(shares[name]))
        )
    return bars_html(bars)


def band_sentence(column: Column, band: tuple[float, float]) -> Message:
    """The ends are rounded, by at most a two-hundredth of the band's width."""
    slack = (band[1] - band[0]) / 200 or abs(band[0]) * 1e-6
    slack = slack if math.isfinite(slack) else 0.0
    low, high = (threshold_text(column, end, end - slack, end + slack, True) for end in band)
    code = "stability.band" if low != high else "stability.one_threshold"
    return Message(code, name=column.name, low=low, high=high)


def bagging_sentence(bagging: Bagging, single: Evaluation) -> Message | None:
    """What is given up by using one tree, and not the average of many."""
    many, metric = bagging.evaluation, single.headline
    if many is None or metric not in many.scores:
        return None
    scores = Message(
        "stability.bagging",
        count=max(bagging.scores),
        metric=Message(f"score.word.{metric}"),
        many=single.score_text(metric, many.scores[metric]),
        one=single.text,
    )
    if not bagging.is_finished:
        return scores
    if single.is_too_small:
        return sentences(scores, Message("score.proves_little", rows=single.rows.n_cases))
    lead = many.scores[metric] - single.scores[metric]
    lead *= -1 if metric in ("rmse", "cost") else 1
    if abs(lead) <= 2 * max(single.spreads[metric], many.spreads[metric]):
        return sentences(scores, Message("stability.no_price"))
    gap = single.gap_text(many.scores[metric])
    return sentences(scores, Message("stability.price" if lead > 0 else "stability.ahead", gap=gap))
