"""One tree's tests and answers in one dialect of SQL."""

from dtviz.dataset.notices import a_few
from dtviz.errors import DataError
from dtviz.export.code.decisions import Decisions, Question, is_cut
from dtviz.export.code.sql_dialects import Dialect


class SqlWriter:
    def __init__(self, decisions: Decisions, dialect: Dialect) -> None:
        self.decisions, self.dialect = decisions, dialect
        columns = {feature: decisions.columns[feature] for feature in decisions.tree.used}
        self.classes = dialect.literals(decisions.tree.schema.target)
        self.categories = {feature: dialect.literals(c) for feature, c in columns.items()}
        self.cells = {feature: dialect.name(column.name) for feature, column in columns.items()}
        seen: dict[bytes, str] = {}
        for column in columns.values():
            if (twin := seen.setdefault(dialect.name_key(column.name), column.name)) != column.name:
                names = a_few([twin, column.name])
                raise DataError("export.sql.same_names", dialect=dialect.title, names=names)
        dialect.require(len(self.classes) <= dialect.most_columns)

    def answer(self, node: int) -> str:
        answer = self.decisions.answers[node]
        return self.classes[answer] if self.classes else self.dialect.real(answer)

    def takes(self, question: Question, branch: int, table: str = "") -> str:
        """True if the cell takes the branch. It is NULL if the cell is missing."""
        decisions, dialect = self.decisions, self.dialect
        cell = table + self.cells[question.feature]
        if not is_cut(question):
            literals = self.categories[question.feature]
            values = [literals[code] for code in decisions.codes(question, branch)]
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
