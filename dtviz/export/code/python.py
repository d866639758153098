"""A tree as a Python module that needs only the standard library.

A small tree is spelled out in ``if`` statements. Rows that they cannot place, and every row of a
large tree, go by a table of the nodes. That is text, which Python reads at any size or depth,
where its compiler would stop at 100 indents and take gigabytes for a long literal.
"""

import math
from collections.abc import Iterator
from typing import Any

from dtviz.dataset.cells import Format, label, match_places
from dtviz.dataset.schema import Column
from dtviz.export.code import python_parts as parts
from dtviz.export.code.decisions import Decisions, TriedSplit, microseconds, moment
from dtviz.export.saved.values import plain
from dtviz.tree.arrays import TIE, Tree

_MOST_SPELLED, _DEEPEST_SPELLED = 1000, 40
_READERS = {"numeric": parts.NUMBER, "date": parts.DATE, "categorical": parts.CATEGORIES}


def to_python(tree: Tree) -> str:
    decisions = Decisions(tree)
    if len(tree) == 1:
        return f"{parts.OPENING}\n\n{parts.LEAF.replace('ANSWER', _answer(decisions, 0))}"
    columns = [decisions.columns[feature] for feature in decisions.tree.used]
    kinds = {column.kind for column in columns}
    find, schema = "match_names(list(COLUMNS), keys)", tree.schema
    if match_places(schema.names, schema.target.name, range(10_000)):
        find = f"match_places({schema.names!r}, {schema.target.name!r}, keys) or {find}"
    reading = [parts.READ.replace("FIND", find), *[parts.TWO_WAYS] * (kinds != {"categorical"})]
    reading += [_READERS[kind] for kind in _READERS if kind in kinds]
    imports, readers = parts.cell_readers("".join(reading) + " Format")
    sections = [
        f"{parts.OPENING}\n{imports}",
        "".join(f"{line}\n" for line in _predict(decisions)),
        parts.ALL,
        parts.VOTE.replace("TIE", repr(TIE)) if tree.schema.classes else parts.MEAN,
        parts.WALK,
        readers,
        *reading,
        "".join(f"{line}\n" for line in _constants(decisions, columns)),
    ]
    return "\n\n".join(sections)


def _predict(decisions: Decisions) -> Iterator[str]:
    tree = decisions.tree
    yield "def predict(row, readers=None):"
    if len(tree) > _MOST_SPELLED or tree.depth > _DEEPEST_SPELLED:
        yield "    return decide(read(row, readers))"
        return
    yield "    x = read(row, readers)"
    for node in list(tree.preorder())[1:]:
        indent = "    " * int(tree.nodes["depth"][node])
        tried = decisions.tried_at[int(tree.nodes["parent"][node])][0]
        yield f"{indent}if {_condition(decisions, tried, tree.branch(node))}:"
        if tree.is_leaf[node]:
            yield f"{indent}    return {_answer(decisions, node)}"
    if tree.fractional:
        yield "    # A value is missing, so the row goes down every branch as fractional rows."
    else:
        yield "    # A value is missing, so a surrogate split decides, or else the largest branch."
    yield "    return decide(x)"


def _condition(decisions: Decisions, tried: TriedSplit, branch: int) -> str:
    split, column = tried.split, decisions.columns[tried.split.feature]
    cell = f"x[{_literal(column.name)}]"
    if not (split.cuts or split.groups):
        return f"{'' if branch else 'not '}is_missing({cell})"
    if split.groups:
        values = [_literal(column.categories[code]) for code in tried.codes(branch)]
        comparison = (
            f"{cell} == {values[0]}" if len(values) == 1 else f"{cell} in {{{', '.join(values)}}}"
        )
    else:
        bounds = ((sign, _bound(column, cut, split.strict)) for sign, cut in tried.bounds(branch))
        comparison = " and ".join(f"{cell} {sign} {bound}" for sign, bound in bounds)
    return f"{comparison} or is_missing({cell})" if branch == split.gap_branch else comparison


def _bound(column: Column, cut: float, strict: bool) -> str:
    return f"date({_literal(moment(cut, strict))})" if column.kind == "date" else _literal(cut)


def _answer(decisions: Decisions, node: int) -> str:
    answer, classes = decisions.answers[node], decisions.tree.schema.classes
    return _literal(classes[answer] if classes else answer)


def _constants(decisions: Decisions, columns: list[Column]) -> Iterator[str]:
    yield 'MISSING = float("nan")'
    if decisions.tree.schema.classes:
        yield f"CLASSES = [{_listed(decisions.tree.schema.target)}]"
    yield "COLUMNS = {"
    for column in columns:
        opening = {"numeric": "Numbers(", "date": "Dates("}.get(column.kind)
        reader = opening or f"Words([{_listed(column)}], "
        yield f"    {_literal(column.name)}: {reader}Format({_settings(column)})),"
    yield "}\n"
    yield f'{parts.LEGEND}NODES = parse("""'
    yield from _table(decisions)
    yield '""")'


def _table(decisions: Decisions) -> Iterator[str]:
    tree = decisions.tree
    places = {feature: place for place, feature in enumerate(decisions.tree.used)}
    for node, children in enumerate(decisions.children):
        if not children:
            if not tree.schema.classes:
                yield f"0:{decisions.answers[node]!r}"
            elif tree.fractional:
                votes = enumerate(decisions.votes[node].tolist())
                yield " ".join(f"{code}:{share!r}" for code, share in votes if share)
            else:
                yield f"{decisions.answers[node]}:1"
            continue
        if tree.fractional:
            shares = ((child, decisions.shares[child]) for child in children)
            unplaced = " ".join(f"{child}:{share!r}" for child, share in shares if share)
        else:
            unplaced = f"{children[decisions.largest_branch(node)]}:1"
        splits = (
            f"{places[tried.split.feature]} {_split(decisions, tried, children)}"
            for tried in decisions.tried_at[node]
        )
        yield "; ".join([unplaced, *splits])


def _split(decisions: Decisions, tried: TriedSplit, children: range) -> str:
    split, nodes = tried.split, children[::-1] if tried.flipped else children
    words = ["0" if split.gap_branch is None else str(nodes[split.gap_branch])]
    if split.groups:
        pairs = zip(split.groups, nodes, strict=True)
        return " ".join(words + [f"{code}:{node}" for group, node in pairs for code in group])
    is_date, sign = decisions.columns[split.feature].kind == "date", "<" if split.strict else "<="
    for cut, node in zip(split.cuts, nodes, strict=False):
        words += [str(node), sign, repr(microseconds(cut, split.strict) if is_date else cut)]
    return " ".join([*words, str(nodes[len(split.cuts)])])


def _settings(column: Column) -> str:
    """The parts of its format that reading goes by."""
    names = {
        "numeric": (
            "decimal",
            "unit",
            "percent",
            "share_limit",
            "largest_share",
            "fragile",
            "missing_ranges",
            "unusual",
        ),
        "date": ("day_first", "first_year", "patterns", "unusual"),
        "categorical": ("missing", "spellings", "verbatim", "others"),
    }
    values = ((name, getattr(column.format, name)) for name in names[column.kind])
    return ", ".join(f"{name}={v!r}" for name, v in values if v != getattr(Format(), name))


def _listed(column: Column) -> str:
    return ", ".join(map(_literal, column.categories))


def _literal(value: Any) -> str:
    """A value whose type would need an import is written as its text."""
    value = plain(value)
    if isinstance(value, float):
        return repr(value) if math.isfinite(value) else f'float("{value}")'
    if type(value) in (bool, int):
        return repr(value)
    text = str.__repr__(value if isinstance(value, str) else label(value))
    return text if '"' in text else f'"{text[1:-1]}"'
