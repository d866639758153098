"""The whole derivation of a small tree, as Markdown with LaTeX: a worked solution."""

import re

from dtviz.analysis.explaining.explanation import Explanation
from dtviz.analysis.explaining.measures import own_measure
from dtviz.analysis.explaining.reasons import verdict, why_leaf
from dtviz.errors import DataError
from dtviz.export.text import to_outline
from dtviz.learn.fitting import Fit
from dtviz.render import markdown
from dtviz.render.arithmetic.formulas import impurity_step
from dtviz.render.arithmetic.working import Writer
from dtviz.render.wording import MOST_CATEGORIES, leaf_support, prediction_text, rule_message
from dtviz.tree.node import Node
from dtviz.tree.numbers import amount

MOST_WORKINGS = 300  # splits times features


def is_small(fit: Fit) -> bool:
    splits = len(fit.tree) - fit.tree.n_leaves
    return splits * len(fit.tree.schema.features) <= MOST_WORKINGS and len(fit.tree) <= 1000


def worked_solution(fit: Fit, language: str = "en") -> str:
    if not is_small(fit):
        raise DataError("working.too_large")
    write, measure, schema = Writer(language), own_measure(fit), fit.tree.schema
    title = write.say(
        "working.title", algorithm=fit.options.recipe.title, target=schema.target.name
    )
    parts, number = [f"# {title}", write.say("working.intro", measure=measure.word)], 0
    for index in fit.tree.preorder():
        node = Node(fit.tree, index)
        rule = rule_message(node.rule, MOST_CATEGORIES)
        if node.is_leaf:
            facts = {"prediction": prediction_text(node), "support": leaf_support(node)}
            parts.append(
                "> " + write.say("working.leaf", rule=rule, reason=why_leaf(fit, node), **facts)
            )
            continue
        why, number = Explanation(fit, node.path), number + 1
        parts.append(
            "## " + write.say("working.node", number=number, rule=rule, rows=amount(node.weight))
        )
        parts.append(write.steps([impurity_step(why.group(), why.criterion)]))
        for feature in (name for name, one in why.scores().items() if one.reason != "constant"):
            parts += [
                f"### {markdown.escape(feature)}",
                write.feature(why, feature, measure, before=False),
            ]
        parts += [
            f"### {write.say('working.choice')}",
            verdict(why).text(language, markdown.escape),
        ]
    outline = to_outline(fit.tree, language)
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", outline)))
    parts += [f"## {write.say('working.result')}", f"{fence}\n{outline}\n{fence}"]
    return "\n\n".join(parts) + "\n"
