"""The worked solution of a small tree, as a model answer: a table of candidates for each split."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from dtviz.analysis.explaining.explanation import Explanation
from dtviz.analysis.explaining.measures import ranking
from dtviz.analysis.explaining.reasons import (
    under_other_measure,
    verdict,
    where_missing_went,
    why_leaf,
)
from dtviz.analysis.explaining.solving import (
    as_grown,
    candidates_at,
    pruning_steps,
    splits_in_order,
)
from dtviz.dataset.encoding import Dataset
from dtviz.errors import DataError
from dtviz.export.sheets import candidate_tables
from dtviz.export.sheets.formats import LINE_BREAK, Html, Markdown, SheetFormat
from dtviz.export.sheets.sheet import (
    Sheet,
    formulas,
    held_out_loss,
    is_printable,
    is_small,
    node_rows,
    refusal,
    rows_table,
    title,
    validation_table,
)
from dtviz.i18n import Message, sentences
from dtviz.learn.fitting import Fit
from dtviz.render.arithmetic.formulas import impurity_step
from dtviz.render.wording import MOST_CATEGORIES, prediction_text, rule_message
from dtviz.tree.node import Node
from dtviz.tree.numbers import amount, score

_MOST_BRANCHES = 20


def worked_solution(fit: Fit, language: str = "en") -> str:
    """As Markdown with LaTeX. The table may be of any size, and is left out if it is large."""
    if not is_small(fit):
        raise DataError("working.too_large")
    return "\n\n".join(_blocks(Markdown(language), Sheet(fit))) + "\n"


def to_solutions(sheet: Sheet, language: str = "en") -> str:
    if error := refusal(sheet.fit):
        raise error
    out = Html(language)
    return out.page(Message("working.title", **sheet.facts), [list(_blocks(out, sheet))])


def to_answer_key(sheets: Sequence[Sheet], language: str = "en") -> str:
    """Every sheet's splits in one table, and then each one's solution."""
    out, name = Html(language), Message("sheet.key.title")
    rows = [[out.say(sheet.label or name), *_short_answer(out, sheet)] for sheet in sheets]
    header = [
        out.say(f"sheet.key.{code}", **sheets[0].facts) for code in ("sheet", "root", "splits")
    ]
    overview = [
        out.heading(out.say(name), 1),
        out.paragraph(out.say("sheet.key.note"), "note"),
        out.table(header, rows, "wide"),
    ]
    return out.page(name, [overview, *(list(_blocks(out, sheet)) for sheet in sheets)])


def _short_answer(out: SheetFormat, sheet: Sheet) -> list[str]:
    fit, lines = as_grown(sheet.fit), []
    pruned = {step.node.path for step in pruning_steps(sheet.fit) if step.is_pruned}
    for node in splits_in_order(fit):
        best = ranking(Explanation(fit, node.path))[str(node.feature)].score
        code = "sheet.key.pruned" if node.path in pruned else "sheet.key.split"
        feature = node.feature if node.threshold is None else node.branches[0].message()
        lines.append(out.say(code, node=_rule(node), feature=feature, score=score(best)))
    return [score(Node(fit.tree, 0).impurity), LINE_BREAK.join(lines)]


def _blocks(out: SheetFormat, sheet: Sheet) -> Iterator[str]:
    fit = as_grown(sheet.fit)
    yield from title(out, sheet, "working.title")
    yield (
        out.beside(rows_table(out, fit.dataset), out.tree(fit))
        if is_printable(fit)
        else out.tree(fit)
    )
    yield formulas(out, sheet)
    splits = splits_in_order(fit)
    step_of = {node.index: number for number, node in enumerate(splits, 1)}
    for node in splits:
        yield from _step(out, sheet, Explanation(fit, node.path), step_of)
    if not splits:
        yield out.bullets([out.say(_outcome(fit, Node(fit.tree, 0), step_of))])
    if sheet.compares_roots:
        yield _other_root(out, sheet, Explanation(fit, ()))
    if sheet.fit.held_out:
        yield from _pruning(out, sheet, sheet.fit.held_out)


def _step(
    out: SheetFormat, sheet: Sheet, why: Explanation, step_of: Mapping[int, int]
) -> Iterator[str]:
    node, group, features = why.node, why.group(), candidates_at(why)
    facts = {"number": step_of[node.index], "rule": _rule(node), "rows": amount(node.weight)}
    impurity = replace(impurity_step(group, why.criterion).lines[0], formula="")
    tables = list(candidate_tables.tables(out, why, features))
    yield out.together(
        out.heading(out.say("working.node", **facts)),
        out.paragraph(out.say(candidate_tables.contents(group, node.tree.schema))),
        out.formulas([impurity.latex]),
        tables[0],
    )
    yield from tables[1:]
    if sheet.measure.name == "gain_ratio":
        yield candidate_tables.ratios(out, features, node.feature)
    reasons = verdict(why), where_missing_went(why)
    children = [_outcome(why.fit, child, step_of) for child in node.children[:_MOST_BRANCHES]]
    if (more := len(node.children) - _MOST_BRANCHES) > 0:
        children.append(Message("tree.more", count=more))
    yield out.together(
        out.paragraph(out.say(sentences(*reasons))),
        out.bullets(list(map(out.say, children))),
    )


def _outcome(fit: Fit, node: Node, step_of: Mapping[int, int]) -> Message:
    """Which rows take a branch, and what becomes of it."""
    branch = node.condition.message(MOST_CATEGORIES) if node.condition else _rule(node)
    facts = {"branch": branch, "rows": node_rows(fit, node)}
    if not node.is_leaf:
        return Message("sheet.branch.split", step=step_of[node.index], **facts)
    leaf = Message("sheet.branch.leaf", prediction=prediction_text(node), **facts)
    needs_reason = node.stop != "pure" or node.record["errors"] > 1e-6
    return sentences(leaf, why_leaf(fit, node)) if needs_reason else leaf


def _other_root(out: SheetFormat, sheet: Sheet, why: Explanation) -> str:
    blocks = [out.heading(out.say("sheet.other_root", **sheet.facts))]
    if sheet.other_measure.name == "gain_ratio":
        leader = next(iter(ranking(why, sheet.other_measure)))
        blocks.append(candidate_tables.ratios(out, candidates_at(why), leader))
    parts = [under_other_measure(why, sheet.other_measure), Message("sheet.why_roots_differ")]
    blocks.append(out.paragraph(out.say(sentences(*parts))))
    return out.together(*blocks)


def _pruning(out: SheetFormat, sheet: Sheet, held_out: Dataset) -> Iterator[str]:
    fit = sheet.fit

    rows = [
        [
            out.say(_rule(step.node)),
            out.text(prediction_text(step.node)),
            out.say(held_out_loss(fit, step.loss_with_split)),
            out.say(held_out_loss(fit, step.loss_as_leaf)),
            out.bold(out.say("sheet.pruning.prune"))
            if step.is_pruned
            else out.say("sheet.pruning.keep"),
        ]
        for step in pruning_steps(fit)
    ]
    codes = ("node", "leaf", "with_split", "as_leaf", "decision")
    yield out.together(
        out.heading(out.say(f"settings.pruning.{fit.options.prune}")),
        out.paragraph(out.say("sheet.pruning.note", **sheet.facts)),
        out.table([out.say(f"sheet.pruning.{code}") for code in codes], rows, "wide"),
    )
    tree = out.together(out.paragraph(out.say("sheet.pruning.result")), out.tree(fit))
    if is_printable(fit):
        tree = out.beside(validation_table(out, held_out), tree)
    yield out.together(tree)


def _rule(node: Node) -> Message:
    return rule_message(node.rule, MOST_CATEGORIES)
