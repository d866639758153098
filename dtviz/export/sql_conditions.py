"""One tree's tests and answers in one dialect of SQL."""

from itertools import chain

import numpy as np

from dtviz.errors import DataError
from dtviz.export.decisions import Decisions, Question, is_cut
from dtviz.export.sql_dialects import Dialect
from dtviz.table.notices import a_few
from dtviz.table.schema import Column

# Stands for a line break while lines are being indented, since a name may hold a real one.
BREAK = "\0"


def indented(text: str) -> str:
    """On lines of its own, one step further in."""
    return (BREAK + text).replace(BREAK, BREAK + "  ") + BREAK


class SqlWriter:
    def __init__(self, decisions: Decisions, dialect: Dialect) -> None:
        self.decisions, self.dialect = decisions, dialect
        columns = {feature: decisions.columns[feature] for feature in decisions.used}
        self.classes = dialect.literals(decisions.tree.schema.target)
        self.categories = {feature: self._spellings(c) for feature, c in columns.items()}
        self.cells = {feature: self._cell(feature) for feature in columns}

        seen: dict[bytes, str] = {}
        for column in columns.values():
            if (twin := seen.setdefault(dialect.name_key(column.name), column.name)) != column.name:
                names = a_few([twin, column.name])
                raise DataError("export.sql.same_names", dialect=dialect.title, names=names)
        dialect.require(max(len(columns), len(self.classes)) <= dialect.most_columns)

    def answer(self, node: int) -> str:
        answer = self.decisions.answers[node]
        return self.classes[answer] if self.classes else self.dialect.real(answer)

    def takes(self, question: Question, branch: int, cell: str | None = None) -> str:
        """True if the cell takes the branch. It is NULL if the cell is missing."""
        decisions, dialect = self.decisions, self.dialect
        cell = cell or self.cells[question.feature]
        if not is_cut(question):
            literals = self.categories[question.feature]
            values = [text for code in decisions.codes(question, branch) for text in literals[code]]
            if len(values) == 1:
                return f"{cell} = {values[0]}"
            return f"{cell} IN ({', '.join(values)})" if values else "FALSE"
        if decisions.columns[question.feature].kind == "date":
            bound = dialect.moment(decisions.moment(question.threshold))
        else:
            bound = dialect.bound(question.threshold)
        return f"{cell} {decisions.sign(question, branch)} {bound}"

    def verdict(self, question: Question, branch: int) -> str:
        """For a test of two branches: NULL also if it does not know the category."""
        takes = self.takes(question, branch)
        if is_cut(question):
            return takes
        other = self.takes(question, 1 - branch)
        return f"CASE WHEN {takes} THEN TRUE WHEN {other} THEN FALSE END"

    def known(self, feature: int) -> str:
        """The cell, or NULL if it is missing or a category that the tree has not seen."""
        cell, categories = self.cells[feature], list(chain(*self.categories[feature]))
        return (
            f"CASE WHEN {cell} IN ({', '.join(categories)}) THEN {cell} END" if categories else cell
        )

    def _spellings(self, column: Column) -> list[list[str]]:
        """Each category's literal, and the other ways that the training file wrote it."""
        literals = [[literal] for literal in self.dialect.literals(column)]
        codes = {category: code for code, category in enumerate(column.categories)}
        for written, category in column.spellings:
            if category in codes and written not in codes and "\0" not in written:
                literals[codes[category]].append(self.dialect.text(written))
        return literals

    def _cell(self, feature: int) -> str:
        tree, name = self.decisions.tree, self.dialect.name(self.decisions.columns[feature].name)
        if (kind := tree.schema.features[feature].kind) != "numeric":
            return self.dialect.date_cell(name) if kind == "date" else name
        huge = any(
            np.any(abs(tests["threshold"][tests["feature"] == feature]) >= 2**53)
            for tests in (tree.nodes, tree.surrogates)
        )
        return self.dialect.number_cell(name, huge)
