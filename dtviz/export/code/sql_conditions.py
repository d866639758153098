"""One tree's splits and answers in one dialect of SQL."""

from collections.abc import Sequence

from dtviz.dataset.notices import a_few
from dtviz.errors import DataError
from dtviz.export.code.decisions import Decisions, TriedSplit, moment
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

    def takes(self, tried: TriedSplit, branch: int, table: str = "") -> str:
        """True if the cell takes the branch. It may be NULL if not."""
        split, cell = tried.split, table + self.cells[tried.split.feature]
        if not (split.cuts or split.groups):
            return f"{cell} IS {'' if branch else 'NOT '}NULL"
        if split.groups and branch == split.gap_branch:
            return f"({self._among(cell, tried, _other_codes(tried, branch))}) IS NOT TRUE"
        if split.groups:
            return self._among(cell, tried, tried.codes(branch))
        comparisons = [
            f"{cell} {sign} {self._bound(tried, cut)}" for sign, cut in tried.bounds(branch)
        ]
        comparison = f"({' AND '.join(comparisons)})" if comparisons[1:] else comparisons[0]
        return f"({comparison} OR {cell} IS NULL)" if branch == split.gap_branch else comparison

    def verdict(self, tried: TriedSplit, branch: int, table: str = "") -> str:
        """Like ``takes``, but NULL only if the split cannot place the cell."""
        split, takes = tried.split, self.takes(tried, branch, table)
        if split.gap_branch is not None:
            return f"COALESCE({takes}, FALSE)"
        if sum(map(len, split.groups)) == len(self.categories[split.feature]):
            return takes
        other = self._among(table + self.cells[split.feature], tried, _other_codes(tried, branch))
        return f"CASE WHEN {takes} THEN TRUE WHEN {other} THEN FALSE END"

    def _among(self, cell: str, tried: TriedSplit, codes: Sequence[int]) -> str:
        values = [self.categories[tried.split.feature][code] for code in codes]
        if len(values) == 1:
            return f"{cell} = {values[0]}"
        return f"{cell} IN ({', '.join(values)})" if values else "FALSE"

    def _bound(self, tried: TriedSplit, cut: float) -> str:
        if self.decisions.columns[tried.split.feature].kind == "date":
            return self.dialect.moment(moment(cut, tried.split.strict))
        return self.dialect.bound(cut)


def _other_codes(tried: TriedSplit, branch: int) -> list[int]:
    others = (other for other in range(tried.split.n_branches) if other != branch)
    return [code for other in others for code in tried.codes(other)]
