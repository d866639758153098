"""A tree as one SQL expression over its columns."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from textwrap import fill

from dtviz.dataset.cells import Format
from dtviz.dataset.notices import Notice
from dtviz.dataset.schema import Column
from dtviz.errors import one_of
from dtviz.export.code.decisions import Decisions
from dtviz.export.code.sql_cautions import cautions, dates_in_doubt
from dtviz.export.code.sql_cells import cells_query
from dtviz.export.code.sql_conditions import SqlWriter
from dtviz.export.code.sql_dialects import BREAK, DIALECTS, indented
from dtviz.export.code.sql_fractions import largest_class
from dtviz.render.text_layout import printable
from dtviz.tree.arrays import Tree

_DEEPEST_NESTED = 8  # up to here, a tree of fractional rows has one CASE a split
_CASE_NESTING, _COMPARISON_NESTING = 5, 25  # entries on the parser's stack
_LONG = 1000  # comparisons
_READING = (
    f"/* Reads each cell, typed or text. A row with a cell in an unknown form gets NULL.{BREAK}"
    "   A typed cell is taken as it is, so it is safest to load a new file as text. */"
)
_SWAPPED = (
    "DuckDB may have swapped day and month if no selected row has a day past the 12th, so such "
    "rows get NULL. Load the file with read_csv(path, all_varchar = true) to have every answer. "
    "To filter on this expression, use QUALIFY in place of WHERE."
)


def to_sql(tree: Tree, dialect: str = "sqlite", cleaned: bool = False) -> str:
    """With ``cleaned``, the cells are expected in their plain forms, not in the file's own."""
    one_of("dialect", dialect, DIALECTS)
    with closing(DIALECTS[dialect]()) as writer:
        surrogates = tree.nodes["n_surrogates"][~tree.is_leaf].sum()
        comparisons = len(tree) - 1 if tree.fractional else tree.n_leaves - 1 + surrogates
        writer.require(comparisons <= writer.most_comparisons)
        sql = SqlWriter(decisions := Decisions(tree), writer)
        if len(tree) == 1:
            return sql.answer(0)
        text = BREAK.join(_cases(sql))
        if tree.fractional:
            note = "/* A value is missing: the row goes down every branch as fractional rows. */"
            text = f"COALESCE({indented(BREAK.join([text + ',', note, largest_class(sql)]))})"
        columns = {
            _plain(decisions.columns[f]) if cleaned else decisions.columns[f]: decisions.cuts(f)
            for f in tree.used
        }
        query = indented(_READING + BREAK + cells_query(columns, writer))
        notes = [caution.text("en", _in_comment) for caution in cautions(columns, writer)]
        swapped = "" if cleaned else dates_in_doubt(columns, tree.schema.features, writer)
    if surrogates:
        notes.append("Each COALESCE holds a split, its surrogates, and the largest branch.")
    if comparisons > _LONG and writer.advice:
        notes.append(writer.advice)
    text = f"(SELECT{indented(text)}FROM ({query}) AS cells)"
    if swapped:
        notes.append(_SWAPPED)
        text = f"CASE WHEN{indented(swapped)}THEN NULL ELSE {text} END"
    return "".join(
        f"/* {fill(note, 90, subsequent_indent='   ')} */\n" for note in notes
    ) + text.replace(BREAK, "\n")


def sql_cautions(tree: Tree, dialect: str) -> list[Notice]:
    """Names the columns that need the cleaned table."""
    with closing(DIALECTS[dialect]()) as writer:
        return cautions((tree.schema.features[f] for f in tree.used), writer)


def _plain(column: Column) -> Column:
    form = column.format
    plain = Format(percent=form.percent, clock=form.clock, missing=form.missing)
    return replace(column, format=plain)


def _in_comment(text: str) -> str:
    return printable(text).replace("*", "∗")


def _cases(sql: SqlWriter) -> Iterator[str]:
    """The lines of nested CASEs. With fractional rows, they give NULL for a missing value.

    The branch that would nest deepest carries on in its parent's list of WHENs instead. So the
    nesting grows with the logarithm of the number of leaves, whatever the tree's depth.
    """
    tree, children = sql.decisions.tree, sql.decisions.children
    carries_on = not tree.fractional or tree.depth > _DEEPEST_NESTED
    nesting = _nesting(children)
    sql.dialect.require(
        nesting[0] * _CASE_NESTING + _COMPARISON_NESTING <= sql.dialect.most_nesting
    )

    yield "CASE"
    todo: list[str | tuple[int, str]] = ["END", (0, "  ")]
    while todo:
        if isinstance(item := todo.pop(), str):
            yield item
            continue
        node, indent = item
        if not children[node]:
            yield f"{indent}ELSE {sql.answer(node)}"
            continue
        last = max(reversed(children[node]), key=nesting.__getitem__)
        if tree.fractional and not (carries_on and children[last]):
            last = -1
        lines: list[str | tuple[int, str]] = []
        for branch, child in enumerate(children[node]):
            if child == last:
                continue
            when = f"{indent}WHEN {_condition(sql, node, branch, indent)} THEN"
            if children[child]:
                lines += [when, f"{indent}  CASE", (child, indent + "    "), f"{indent}  END"]
            else:
                lines.append(f"{when} {sql.answer(child)}")
        if last >= 0:
            if tree.fractional:
                condition = _condition(sql, node, children[node].index(last), indent)
                lines.append(f"{indent}WHEN ({condition}) IS NOT TRUE THEN NULL")
            lines.append((last, indent))
        todo += reversed(lines)


def _nesting(children: list[range]) -> list[int]:
    """How many CASEs lie inside one another under each node, its own included."""
    nesting = [0] * len(children)
    for node in reversed(range(len(children))):
        if children[node]:
            *others, deepest = sorted(nesting[child] for child in children[node])
            nesting[node] = max(deepest, max(others, default=0) + 1)
    return nesting


def _condition(sql: SqlWriter, node: int, branch: int, indent: str) -> str:
    tried = sql.decisions.tried_at[node]
    if sql.decisions.tree.fractional:
        return sql.takes(tried[0], branch)
    is_largest = sql.decisions.largest_branch(node) == branch
    if len(tried) == 1 and not (is_largest and tried[0].split.gap_branch is None):
        return sql.takes(tried[0], branch)
    verdicts = [sql.verdict(one, branch) for one in tried]
    joined = f",{BREAK}{indent}{' ' * len('WHEN COALESCE(')}".join(verdicts)
    return f"COALESCE({joined}, {'TRUE' if is_largest else 'FALSE'})"
