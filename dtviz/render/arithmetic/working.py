"""A feature's working as Markdown with LaTeX: the table of branches, then the arithmetic."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from dtviz.analysis.explaining.explanation import Explanation
from dtviz.analysis.explaining.measures import Measure
from dtviz.analysis.explaining.split_table import Group, SplitTable
from dtviz.dataset.cells import label
from dtviz.i18n import Escape, Message
from dtviz.render import markdown
from dtviz.render.arithmetic.formulas import Step, one_against_rest_step, steps
from dtviz.render.text_layout import tell_apart
from dtviz.tree.numbers import amount, quantity, score

_MOST_BRANCHES, _MOST_CLASSES = 12, 8


@dataclass(frozen=True)
class Writer:
    language: str
    escape: Escape = markdown.escape

    def say(self, code: str, **values: object) -> str:
        return Message(code, **values).text(self.language, self.escape)

    def feature(
        self, why: Explanation, feature: str, measure: Measure, *, before: bool = True
    ) -> str:
        split = why.split_table(feature, criterion=measure.criterion)
        if split is None:
            return self.say("working.cannot_split", feature=feature)
        return self.split(split, ratio=measure.column == "gain_ratio", before=before)

    def split(self, split: SplitTable, *, ratio: bool = False, before: bool = True) -> str:
        working = self.steps(steps(split, ratio=ratio, before=before))
        return f"{self.branch_table(split)}\n\n{working}"

    def against_the_rest(self, split: SplitTable) -> str:
        return f"{self.branch_table(split)}\n\n{self.steps([one_against_rest_step(split)])}"

    def steps(self, parts: Iterable[Step]) -> str:
        return "\n\n".join(
            f"**{step.title.text(self.language, self.escape)}**\n\n$$\n{step.latex}\n$$"
            for step in parts
        )

    def branch_table(self, split: SplitTable) -> str:
        """Branches against classes. Of very many classes, the commonest are named."""
        totals = split.known.class_weights
        named = np.sort(np.argsort(-totals, kind="stable")[:_MOST_CLASSES])
        others = len(totals) > len(named)

        spread = split.known.impurity**0.5 / 10

        def cells(group: Group) -> list[str]:
            counts = group.class_weights[named].tolist()
            counts += [group.weight - sum(counts)] * others
            middle = [amount(count) for count in counts] or [quantity(group.mean, spread)]
            return [*middle, amount(group.weight), score(group.impurity) if group.weight else "–"]

        names = tell_apart([label(value) for value in split.classes], 14, 130)
        classes = [self.escape(names[index]) for index in named]
        classes += [self.say("working.other_classes")] * others
        header = [self.say("working.branch"), *(classes or [self.say("term.mean")])]
        header += [self.say("term.rows"), self.say(f"term.{split.criterion}")]
        branches = list(enumerate(zip(split.conditions, split.branches, strict=True), 1))
        if len(branches) > _MOST_BRANCHES:
            branches = [branch for branch in branches if branch[1][1].weight]
        rows = [
            [
                f"$D^{{{number}}}$ &nbsp;{self.escape(condition.answer(8, self.language))}",
                *cells(group),
            ]
            for number, (condition, group) in branches[:_MOST_BRANCHES]
        ]
        blanks = [""] * (len(header) - 1)
        if len(branches) > _MOST_BRANCHES:
            rows.append([self.say("tree.more", count=len(branches) - _MOST_BRANCHES), *blanks])
        if split.missing:
            rows.append([rf"$\tilde D$ &nbsp;{self.say('working.known')}", *cells(split.known)])
            rows.append([self.say("working.missing"), *blanks[2:], amount(split.missing), ""])
        else:
            rows.append([f"$D$ &nbsp;{self.say('working.all')}", *cells(split.known)])
        table = markdown.table(header, rows)
        if split.costs is None:
            return table
        factors = [
            Message("working.cost_factor", name=names[code], factor=f"{split.costs[code]:.4g}")
            for code in named
        ]
        return f"{self.say('working.costs', factors=factors)}\n\n{table}"
