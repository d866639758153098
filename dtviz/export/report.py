"""One page for a manager: the tree, its rules, how well it does and what matters to it.

The page asks for nothing from outside and holds no rows of the table.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from string import Template

import numpy as np

from dtviz.analysis.evaluating.comparison import importance
from dtviz.analysis.evaluating.evaluation import Evaluation
from dtviz.errors import DataError
from dtviz.i18n import Message
from dtviz.learn.options import Options
from dtviz.render.palette import ACCENT
from dtviz.render.picture.legend import Legend
from dtviz.render.picture.svg import draw_for_page
from dtviz.render.scoreboard import held_out_sentence, method_sentence, rare_class_sentence
from dtviz.render.text_layout import markup
from dtviz.render.wording import prediction_text, rule_in_words
from dtviz.tree.arrays import Tree
from dtviz.tree.node import Node
from dtviz.tree.numbers import amount, percent

_MOST_LINES, _MOST_FEATURES = 14, 6  # what fits on a page beside the tree


def to_html(
    tree: Tree, options: Options, evaluate: Callable[[], Evaluation], language: str = "en"
) -> str:
    """If ``evaluate`` refuses, the report says that it has no score."""

    def say(message: str | Message, **values: object) -> str:
        message = Message(message, **values) if isinstance(message, str) else message
        return markup(message.text(language))

    quality = f"<p>{say('imported.no_refit' if tree.is_imported else 'report.not_scored')}</p>"
    with suppress(DataError):
        notes = [method_sentence(evaluation := evaluate())]
        if rare := rare_class_sentence(evaluation):
            notes.insert(0, rare)
        if options.overrides:
            notes.append(Message("score.optimistic"))
        quality = f"<p class='lead'>{say(held_out_sentence(evaluation))}</p>"
        quality += f"<p class='note'>{say('why.sentences', parts=notes)}</p>"

    weights, legend = tree.nodes["weight"], Legend.of(tree)
    leaves = np.flatnonzero(tree.is_leaf & (weights > 0))
    largest = leaves[np.argsort(-weights[leaves], kind="stable")][:_MOST_LINES]
    header = [say("report.when"), markup(tree.schema.target.name), say("term.rows")]
    header += [say("report.holds")] if tree.schema.classes else []
    rules: list[str] = []
    length = 0
    for leaf in (Node(tree, int(index)) for index in largest):
        swatch = f"<i style='background:{legend.colour(leaf)}'></i>"
        cells = [say(rule_in_words(leaf.rule)), swatch + markup(prediction_text(leaf))]
        cells += [
            amount(leaf.weight),
            percent(leaf.class_weights.get(leaf.prediction, 0) / leaf.weight),
        ]
        if (length := length + 1 + len(cells[0]) // 70) > _MOST_LINES and len(rules) >= 6:
            break
        rules.append(_row("td", cells[: len(header)]))
    more = say("report.more_rules", shown=len(rules), total=len(leaves))

    shares = importance(tree).sort_values(ascending=False, kind="stable")[:_MOST_FEATURES]
    features = [
        _row("td", [markup(str(name)), f"<b style='width:{share:.1%}'></b>", percent(share)])
        for name, share in shares[shares > 0].items()
    ]
    facts = {
        "rows": amount(weights[0]),
        "leaves": tree.n_leaves,
        "algorithm": options.title_of(tree),
    }
    page = Template((Path(__file__).parent / "report.html").read_text("utf-8"))
    return page.substitute(
        language=language,
        accent=ACCENT,
        title=say("report.title", target=tree.schema.target.name),
        subtitle=say("report.subtitle", **facts),
        quality_title=say("report.quality"),
        quality=quality,
        features_title=say("report.features"),
        features="".join(features),
        features_note=say("report.features_note" if features else "report.no_features"),
        tree_title=say("report.tree"),
        tree=draw_for_page(tree, options.criterion, language),
        rules_title=say("report.rules"),
        rules_header=_row("th", header),
        rules="".join(rules),
        rules_note=more if len(leaves) > len(rules) else "",
    )


def _row(tag: str, cells: Sequence[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{cell}</{tag}>" for cell in cells) + "</tr>"
