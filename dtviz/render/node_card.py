"""What the interactive page says of one node, as finished HTML."""

import re

from dtviz.analysis.explaining.explanation import Explanation
from dtviz.analysis.explaining.measures import own_measure, ranking
from dtviz.analysis.explaining.reasons import verdict
from dtviz.i18n import Message
from dtviz.render.panels import class_bars, rival_bars
from dtviz.render.small_curve import small_curve
from dtviz.render.text_layout import markup
from dtviz.render.wording import (
    MOST_CATEGORIES,
    mean_text,
    prediction_text,
    rows_and_impurity,
    rule_message,
)
from dtviz.tree.node import Node
from dtviz.tree.numbers import quantity


def in_html(message: Message, language: str) -> str:
    """The catalogue's bold type is kept, and users' text stays text."""
    text = message.text(language, lambda words: markup(words).replace("*", "&#42;"))
    return re.sub(r"\*\*(.+?)\*\*", r"<b>\1</b>", text)


def node_card(node: Node, criterion: str, why: Explanation | Message, language: str) -> str:
    """In place of an explanation, ``why`` may say why there is none."""

    def paragraph(message: Message, kind: str = "") -> str:
        return f'<p class="{kind}">{in_html(message, language)}</p>'

    tree, title = node.tree, Message("node.split", feature=node.feature)
    if node.is_leaf:
        title = Message("node.leaf", prediction=prediction_text(node))
    parts = [f"<h2>{in_html(title, language)}</h2>"]
    parts.append(paragraph(rule_message(node.rule, MOST_CATEGORIES), "rule"))
    if node.weight:
        parts.append(paragraph(rows_and_impurity(node.weight, criterion, node.impurity), "note"))
        if tree.schema.classes:
            parts.append(class_bars(tree.schema, tree.values[node.index], language))
        else:
            spread = quantity(node.impurity**0.5, tree.spread)
            parts.append(paragraph(Message("node.mean", mean=mean_text(node), spread=spread)))
    if isinstance(why, Message):
        return "".join([*parts, paragraph(why, "note")])

    parts.append(paragraph(verdict(why), "reason"))
    if why.as_grown.weight and node.stop != "pure":
        parts.append(paragraph(Message("node.rivals", measure=own_measure(why.fit).word), "note"))
        parts.append(rival_bars(why, language))
        if (feature := _curve_feature(why)) and (curve := small_curve(why, feature, language)):
            parts += [paragraph(Message("page.curve", feature=feature), "note"), curve]
    return "".join(parts)


def _curve_feature(why: Explanation) -> str | None:
    """The node's own feature if it has thresholds, and otherwise the best one that has."""
    numeric = {c.name for c in why.fit.tree.schema.features if c.kind != "categorical"}
    return next((name for name in (why.node.feature, *ranking(why)) if name in numeric), None)
