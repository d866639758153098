"""SQL for a fractional row: a sum for each class, then the largest.

A node's share of a class is the sum, over its branches, of the child's share times the part of
the row that takes the branch: 1 or 0, or the branch's own share if the cell is missing.
"""

from typing import NamedTuple

import numpy as np

from dtviz.export.code.sql_conditions import SqlWriter
from dtviz.export.code.sql_dialects import BREAK, indented
from dtviz.tree.arrays import TIE

_GROUP = 16  # operands in a row; more are put in brackets, since each makes the expression higher
_SUBQUERY_NESTING = 50  # on the parser's stack, for the subqueries and for a query around them


class _Term(NamedTuple):
    text: str
    comparisons: int = 0
    nesting: int = 0  # entries on the parser's stack
    height: int = 0  # operators above one another
    operator: str = ""
    width: int = 1  # operands in a row


class _Link(NamedTuple):
    """A stretch of one path. Its value is ``aside + product(parts) * whatever lies below``."""

    aside: _Term | None
    parts: list[_Term]


_ONE = _Term("1")


def largest_class(sql: SqlWriter) -> str:
    """A scalar subquery over ``cells``, where an unseen category is NULL already."""
    fence, shares = sql.dialect.fence, _shares(sql)
    sums = f",{BREAK}".join(f"{term.text} AS class_{code}" for code, term in shares.items())
    query = f"SELECT{indented(sums)}{fence}"
    names = [f"class_{code}" for code in shares]
    while len(names) > 1:
        groups = (names[at : at + 100] for at in range(0, len(names), 100))
        names = [f"{sql.dialect.greatest}({', '.join(g)})" if g[1:] else g[0] for g in groups]
    tie = sql.dialect.real(TIE)
    query = f"SELECT *, {names[0]} - {tie} AS best FROM ({indented(query)}) AS shares {fence}"
    whens = BREAK.join(f"WHEN class_{code} >= best THEN {sql.classes[code]}" for code in shares)
    return f"(SELECT CASE{indented(whens)}END FROM ({indented(query)}) AS ranked)"


def _shares(sql: SqlWriter) -> dict[int, _Term]:
    """For each class that some leaf holds."""
    tree, dialect = sql.decisions.tree, sql.dialect
    holds = (sql.decisions.votes > 0) & tree.is_leaf[:, None]
    for level in reversed(tree.levels[1:]):
        np.logical_or.at(holds, tree.nodes["parent"][level], holds[level])
    dialect.require(holds.sum() <= dialect.most_fractional)

    parts = {}
    for node, (tried, *_) in sql.decisions.tried_at.items():
        for branch, child in enumerate(sql.decisions.children[node]):
            takes = sql.verdict(tried, branch, "cells.")
            share = dialect.real(sql.decisions.shares[child])
            parts[child] = _Term(f"COALESCE(CAST({takes} AS INTEGER), {share})", 1)

    shares = {}
    for code in np.flatnonzero(holds[0]).tolist():
        shares[code] = term = _share(sql, code, np.flatnonzero(holds[:, code]).tolist(), parts)
        dialect.require(
            sum(share.comparisons for share in shares.values()) <= dialect.most_fractional
        )
        nesting = term.nesting + _SUBQUERY_NESTING
        dialect.require(nesting <= dialect.most_nesting and term.height <= dialect.most_height)
    return shares


def _share(sql: SqlWriter, code: int, nodes: list[int], parts: dict[int, _Term]) -> _Term:
    """Works upwards over the nodes that hold the class, each extending its largest child's path."""
    tree = sql.decisions.tree
    paths: dict[int, list[_Link]] = {}
    for node in reversed(nodes):
        if not (children := [child for child in sql.decisions.children[node] if child in paths]):
            share = float(sql.decisions.votes[node, code])
            paths[node] = [_Link(_ONE if share == 1 else _Term(sql.dialect.real(share)), [])]
            continue
        largest = max(children, key=tree.leaves_below.__getitem__)
        others = [_times(_total(paths.pop(c)), [parts[c]]) for c in children if c != largest]
        paths[node] = paths.pop(largest)
        paths[node].append(_Link(_joined("+", others) if others else None, [parts[largest]]))
    return _total(paths[0])


def _total(links: list[_Link]) -> _Term:
    """Joins a path's links, lowest first, in pairs: thousands of levels nest only a dozen deep."""
    while len(links) > 1:
        pairs = zip(links[::2], links[1::2], strict=False)
        links = [_link(lower, upper) for lower, upper in pairs] + links[len(links) // 2 * 2 :]
    return links[0].aside or _ONE


def _link(lower: _Link, upper: _Link) -> _Link:
    terms = [upper.aside] if upper.aside else []
    if lower.aside:
        terms.append(_times(lower.aside, upper.parts))
    return _Link(_joined("+", terms) if terms else None, upper.parts + lower.parts)


def _times(term: _Term, parts: list[_Term]) -> _Term:
    return _joined("*", parts if term is _ONE else [term, *parts])


def _joined(operator: str, terms: list[_Term]) -> _Term:
    while len(terms) > 1:
        terms = [_row(operator, terms[at : at + _GROUP]) for at in range(0, len(terms), _GROUP)]
    return terms[0]


def _row(operator: str, terms: list[_Term]) -> _Term:
    """The most nested operand goes first, where the parser holds nothing else meanwhile."""
    if len(terms) == 1:
        return terms[0]
    terms = [
        _bracketed(term)
        if term.width >= _GROUP or (term.operator, operator) == ("+", "*")
        else term
        for term in terms
    ]
    terms.sort(key=lambda term: -term.nesting)
    widths = [term.width if term.operator == operator else 1 for term in terms]
    tallest = max(term.height - width for term, width in zip(terms, widths, strict=True))
    return _Term(
        (f"{BREAK}+ " if operator == "+" else " * ").join(term.text for term in terms),
        sum(term.comparisons for term in terms),
        max(terms[0].nesting, terms[1].nesting + 2),
        tallest + sum(widths),
        operator,
        sum(widths),
    )


def _bracketed(term: _Term) -> _Term:
    return _Term(f"({indented(term.text)})", term.comparisons, term.nesting + 1, term.height)
