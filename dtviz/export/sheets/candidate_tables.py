"""The tables of one node's candidate splits: each cut, each grouping, and each feature's score."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from dtviz.analysis.explaining.explanation import Explanation
from dtviz.analysis.explaining.solving import Candidates
from dtviz.analysis.explaining.split_table import Group, SplitTable
from dtviz.dataset.schema import Schema
from dtviz.export.sheets.formats import LINE_BREAK, SheetFormat
from dtviz.i18n import Message
from dtviz.render.arithmetic import formulas
from dtviz.render.arithmetic.terms import result_text
from dtviz.tree.numbers import amount

_MOST_BRANCHES, _MOST_CLASSES, _MOST_CATEGORIES = 12, 8, 8
_CUTS_ACROSS = 64  # letters that fit beside the headings of a table of cuts


def contents(group: Group, schema: Schema) -> Message:
    """A node's rows by class, or their mean."""
    if not schema.classes:
        squares = result_text(group.impurity * group.weight)
        return Message("sheet.contents.numbers", mean=_mean(group), squares=squares)
    counts = [
        Message("sheet.contents.count", name=name, rows=amount(weight))
        for name, weight in zip(schema.class_names, group.class_weights.tolist(), strict=True)
        if weight
    ]
    return Message("sheet.contents.classes", target=schema.target.name, counts=counts)


def tables(out: SheetFormat, why: Explanation, features: Sequence[Candidates]) -> Iterator[str]:
    """First the cuts of each numeric feature, then all the features side by side."""
    schema = why.node.tree.schema
    for feature in features:
        if _is_cut(feature) and len(feature.listed) > 1:
            yield from _cuts(out, feature, schema)
    yield _scores(out, why, features)
    for feature in features:
        name = feature.best.feature
        if feature.best.missing:
            line = formulas.impurity_step(feature.best.known, why.criterion, known_only=True).lines[
                0
            ]
            working = out.math(replace(line, formula="").latex)
            yield out.paragraph(f"{out.say('sheet.known_rows', feature=name)} {working}")
        if not feature.is_complete:
            yield out.paragraph(out.say("sheet.only_best", feature=name), "note")


def ratios(out: SheetFormat, features: Sequence[Candidates], winner: str | None) -> str:
    splits = [feature.best for feature in features]
    rows = [
        [
            _name(out, split, split.feature == winner),
            out.math(formulas.split_info_working(split)),
            out.math(formulas.ratio_working(split)),
        ]
        for split in splits
    ]
    header = map(out.say, ("sheet.feature", "working.split_info", "working.gain_ratio"))
    marked = [place for place, split in enumerate(splits) if split.feature == winner]
    return out.together(out.table(list(header), rows, "scores", marked))


def _scores(out: SheetFormat, why: Explanation, features: Sequence[Candidates]) -> str:
    has_penalty = any(feature.best.penalty for feature in features)
    # Under the gain ratio, this table does not decide.
    winner = why.node.feature if why.ranked_by == "gain" else None
    rows, marked = list[list[str]](), []
    for feature in features:
        for split in [feature.best] if _is_cut(feature) else feature.listed:
            if has_won := split.feature == winner and feature.is_best(split):
                marked.append(len(rows))
            gain = [out.math(formulas.gain_working(split))]
            if split.penalty:
                gain.append(out.math(formulas.penalty_working(split)))
            after = out.math(formulas.after_working(split))
            rows.append(
                [_name(out, split, has_won), _branches(out, split), after, LINE_BREAK.join(gain)]
            )
    gain_title = out.say(f"working.gain.{why.criterion}")
    header = [
        out.say("sheet.feature"),
        out.say("sheet.branches", counts=_count_names(why.node.tree.schema)),
        out.say(f"sheet.after.{why.criterion}"),
        gain_title + (LINE_BREAK + out.say("sheet.less_penalty")) * has_penalty,
    ]
    return out.table(header, rows, "scores", marked)


def _cuts(out: SheetFormat, feature: Candidates, schema: Schema) -> Iterator[str]:
    """A column for each cut, as in Li Hang's example 8.2, in as many tables as the page needs."""
    criterion, name = feature.best.criterion, feature.best.feature
    sides = "<≥" if feature.best.split.strict else "≤>"
    titles = [
        out.say("sheet.cuts_of", feature=name),
        *(out.say("sheet.side", sign=sign, counts=_count_names(schema)) for sign in sides),
        out.say(f"sheet.after.{criterion}"),
        out.say(f"working.gain.{criterion}"),
    ]
    texts = [
        [
            *(bound.text for bound in [split.conditions[0].high] if bound),
            *map(_counts, split.branches),
            result_text(split.impurity_after),
            result_text(split.gain + split.penalty),
        ]
        for split in feature.listed
    ]
    columns = [
        [out.bold(out.text(text)) if feature.is_best(split) else out.text(text) for text in column]
        for split, column in zip(feature.listed, texts, strict=True)
    ]
    for split, column in zip(feature.listed, columns, strict=True):
        column[0] += " ✓" * feature.is_best(split)
    across = max(_CUTS_ACROSS // (1 + max(len(text) for column in texts for text in column)), 1)
    n_tables = -(-len(columns) // across)
    across = -(-len(columns) // n_tables)
    for start in range(0, len(columns), across):
        header, *rows = zip(titles, *columns[start : start + across], strict=True)
        yield out.together(out.table(header, rows, "cuts"))


def _is_cut(feature: Candidates) -> bool:
    return feature.best.conditions[0].column.kind != "categorical"


def _name(out: SheetFormat, split: SplitTable, has_won: bool) -> str:
    name = out.text(split.feature)
    return out.bold(f"{name}\u00a0✓") if has_won else name


def _branches(out: SheetFormat, split: SplitTable) -> str:
    lines = [
        out.say("sheet.counted", branch=condition.edge(_MOST_CATEGORIES), counts=_counts(group))
        for condition, group in zip(split.conditions, split.branches, strict=True)
        if group.weight
    ]
    if (more := len(lines) - _MOST_BRANCHES) > 0:
        lines[_MOST_BRANCHES:] = [out.say("tree.more", count=more)]
    return LINE_BREAK.join(lines)


def _count_names(schema: Schema) -> Message:
    if 0 < len(schema.classes) <= _MOST_CLASSES:
        return Message("sheet.counts.classes", names=" : ".join(schema.class_names))
    return Message("sheet.counts.rows" if schema.classes else "sheet.counts.numbers")


def _counts(group: Group) -> str:
    if not len(group.class_weights):
        return f"{amount(group.weight)};\u00a0{_mean(group)}"
    if len(group.class_weights) > _MOST_CLASSES:
        return amount(group.weight)
    return "\u00a0:\u00a0".join(map(amount, group.class_weights.tolist()))


def _mean(group: Group) -> str:
    text = result_text(group.mean)
    return text.rstrip("0").rstrip(".") if "." in text and "e" not in text else text
