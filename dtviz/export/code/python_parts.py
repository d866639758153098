"""The fixed parts of an exported Python module."""

import ast
import inspect
import re
from functools import cache
from typing import NamedTuple

from dtviz.dataset import cells

OPENING = '''\
"""A decision tree from dtviz. Call predict with a dictionary from column names to cells.

A cell may be a value, or text as the training table wrote it, so a row of csv.DictReader will do.
For a whole file, call predict_all with all its rows.
A cell is missing if it is absent, empty, None, NaN, unreadable or an unseen category.
"""
'''

LEAF = """\
def predict(row):
    return ANSWER


def predict_all(rows):
    return [predict(row) for row in rows]
"""

READ = '''\
def read(row, readers=None):
    """The values that the tree splits on. One that is missing fails every comparison."""
    return {name: reader(cell_of(row, name)) for name, reader in (readers or COLUMNS).items()}


def cell_of(row, name):
    keys = find_columns(tuple(row))
    return row[keys[name]] if name in keys else None


@lru_cache(maxsize=100)
def find_columns(keys):
    return FIND
'''

TWO_WAYS = '''\
class TwoWays:
    """Reads numbers or dates. A file may have another decimal mark or day order than the
    training table, which shows only in the cells that can be read in no other way."""

    def __init__(self, form, is_settled=False):
        self.form, self.is_settled = form, is_settled

    def __call__(self, cell):
        if not self.is_settled and self.only_way(cell) == (not self.usual_way(cell)):
            raise ValueError(
                f"{cell!r} has another decimal mark or day order than the training table, so "
                "other rows could be misread: give all the rows to predict_all"
            )
        return self.value(cell)

    def for_file(self, cells):
        ways = set(map(self.only_way, cells)) - {None}
        return type(self)(self.in_way(*ways) if len(ways) == 1 else self.form, is_settled=True)

    def only_way(self, cell):
        """True for a decimal comma or the day first; None if the cell does not show it."""
        if not isinstance(cell, str) or (text := cell.strip(SPACES)) in self.form.unusual:
            return None
        first, second = (reading is not None for reading in self.readings(text))
        return None if first == second else second
'''

NUMBER = """\
class Numbers(TwoWays):
    def value(self, cell):
        form, value = self.form, read_number(cell, self.form)
        if form.fragile and 0 < abs(value) <= form.largest_share and "%" not in str(cell):
            raise ValueError(f"{cell!r} could be a percentage or a share: write it with %")
        return value

    def readings(self, text):
        return number_readings(text, self.form.unit)

    def usual_way(self, cell):
        return self.form.decimal == ","

    def in_way(self, has_comma):
        return self.form._replace(decimal="," if has_comma else ".")
"""

DATE = '''\
class Dates(TwoWays):
    def value(self, cell):
        """In microseconds since 1970."""
        moment = None if is_gap(cell) else read_date(cell, self.form)
        return MISSING if moment is None else (moment - EPOCH) // dt.timedelta(microseconds=1)

    def readings(self, text):
        return date_readings(text, self.form)

    def usual_way(self, cell):
        return puts_day_first(str(cell).strip(SPACES), self.form)

    def in_way(self, day_first):
        return self.form._replace(day_first=day_first)


def date(text):
    return Dates(Format()).value(text)
'''

ALL = '''\
def predict_all(rows):
    """A whole file's predictions. Its cells may show another decimal mark or day order."""
    rows = list(rows)
    readers = {n: r.for_file(cell_of(row, n) for row in rows) for n, r in COLUMNS.items()}
    return [predict(row, readers) for row in rows]
'''

CATEGORIES = """\
class Words(Categories):
    def __call__(self, cell):
        code = self.find(cell)
        return MISSING if code is None else self.values[code]

    def for_file(self, cells):
        return self
"""

WALK = '''\
def is_missing(value):
    return value != value


def leaves(x):
    """The leaves that the row reaches, each with the part of the row that ends there."""
    visits = [(0, 1.0)]
    for node, weight in visits:
        shares, splits = NODES[node]
        if not splits:
            yield shares, weight
            continue
        for name, for_gaps, cuts, children in splits:
            if child := place(x[name], cuts, children) or for_gaps:
                shares = {child: 1.0}
                break
        visits += [(child, weight * share) for child, share in shares.items()]


def place(value, cuts, children):
    """The child that a value goes to, or 0 if the split cannot place it."""
    if is_missing(value):
        return 0
    if cuts is None:
        return children.get(value, 0)
    return children[sum(value >= cut if sign == "<" else value > cut for sign, cut in cuts)]


def parse(table):
    names, nodes = list(COLUMNS), []
    for line in table.strip().splitlines():
        first, *rest = (part.split() for part in line.split(";"))
        pairs = (word.split(":") for word in first)
        shares, splits = {int(key): float(share) for key, share in pairs}, []
        for column, for_gaps, *words in rest:
            name = names[int(column)]
            if ":" in words[0]:
                values, pairs = COLUMNS[name].values, (word.split(":") for word in words)
                cuts, children = None, {values[int(k)]: int(node) for k, node in pairs}
            else:
                ends = [int(w) if w.lstrip("-").isdigit() else float(w) for w in words[2::3]]
                cuts, children = list(zip(words[1::3], ends)), list(map(int, words[::3]))
            splits.append((name, int(for_gaps), cuts, children))
        nodes.append((shares, splits))
    return nodes
'''

VOTE = '''\
def decide(x):
    """Adds up the leaves' class shares. A tie goes to the first class."""
    totals = [0.0] * len(CLASSES)
    for shares, weight in leaves(x):
        for code, share in shares.items():
            totals[code] += weight * share
    least = max(totals) - TIE
    return next(name for name, total in zip(CLASSES, totals) if total >= least)
'''

MEAN = """\
def decide(x):
    return sum(weight * values[0] for values, weight in leaves(x))
"""

LEGEND = """\
# One line a node. Nodes, columns, categories and classes are numbered from 0.
# A leaf lists class:share, or 0:value for a numeric target.
# Any other node lists node:share for a row that nothing can place, then the splits to try in turn.
# Each has its column, the node for a missing value (0 if none), and then either
# "node < threshold node ..." or "category:node ...".
"""


def cell_readers(code: str) -> tuple[str, str]:
    """The imports of ``dataset/cells.py``, and those of its definitions that ``code`` needs."""
    imports, definitions = _definitions()
    needed, words = set[int](), _words(code)
    while more := {n for n, one in enumerate(definitions) if one.names & words} - needed:
        needed |= more
        words = set().union(*(definitions[n].words for n in more))
    return imports, "\n\n".join(definitions[n].source for n in sorted(needed))


class _Definition(NamedTuple):
    names: set[str]  # that it defines
    words: set[str]  # in its source, and so every name that it uses
    source: str


def _words(code: str) -> set[str]:
    return set(re.findall(r"[A-Za-z_]\w*", code))


@cache
def _definitions() -> tuple[str, list[_Definition]]:
    lines, imports, definitions = inspect.getsource(cells).splitlines(keepends=True), "", []
    for statement in ast.parse("".join(lines)).body[1:]:
        first = min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
        source = "".join(lines[first - 1 : statement.end_lineno])
        if isinstance(statement, ast.Import | ast.ImportFrom):
            imports += source
        elif isinstance(statement, ast.FunctionDef | ast.ClassDef):
            definitions.append(_Definition({statement.name}, _words(source), source))
        else:
            definitions.append(_Definition(_words(source.split("=")[0]), _words(source), source))
    return imports, definitions
