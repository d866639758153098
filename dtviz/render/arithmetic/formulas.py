"""Sets a split's arithmetic as a textbook does: the formula, the counts put in, the result.

Formulas hold symbols and numbers only. Users' names stand beside them, where they stay text.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from dtviz.analysis.explaining.split_table import Group, SplitTable
from dtviz.i18n import Message
from dtviz.render.arithmetic.terms import MOST_TERMS, Digits, Term, worked

_SYMBOLS = {"entropy": r"\mathrm{Ent}", "gini": r"\mathrm{Gini}", "variance": r"\mathrm{Var}"}
_AFTER = {
    "entropy": r"\mathrm{Ent}(D \mid a)",
    "gini": r"\mathrm{Gini\_index}(D, a)",
    "variance": r"\mathrm{Var}(D \mid a)",
}
_GAINS = {
    "entropy": r"\mathrm{Gain}(D, a)",
    "gini": r"\Delta\mathrm{Gini}(D, a)",
    "variance": r"\Delta\mathrm{Var}(D, a)",
}
_DEFINITIONS = {
    "entropy": r"-\sum_k p_k \log_2 p_k",
    "gini": r"1 - \sum_k p_k^2",
    "variance": r"\frac{1}{\lvert D \rvert} \sum_i (y_i - \bar y)^2",
}
_KNOWN_ROWS = r"\tilde D"
_BRANCH_SHARE = r"\frac{\lvert D^v \rvert}{\lvert D \rvert}"
_ONE = Term("1", 1.0)


@dataclass(frozen=True)
class Line:
    symbol: str
    formula: str = ""  # may be empty, where the line above has shown it
    working: str = ""  # "numbers = result"; empty in a definition

    @property
    def latex(self) -> str:
        return " = ".join(part for part in (self.symbol, self.formula, self.working) if part)

    def with_working(self, working: str) -> Line:
        return Line(self.symbol, self.formula, working)


@dataclass(frozen=True)
class Step:
    title: Message
    lines: list[Line]

    @property
    def latex(self) -> str:
        rows = [
            rf"{line.symbol} &= {line.formula} \\[4pt] &= {line.working}"
            if line.formula
            else f"{line.symbol} &= {line.working}"
            for line in self.lines
        ]
        return "\\begin{aligned}\n" + " \\\\[6pt]\n".join(rows) + "\n\\end{aligned}"


_KNOWN_SHARE = Line(r"\rho", r"\frac{\lvert \tilde D \rvert}{\lvert D \rvert}")
_SPLIT_INFO = Line(r"\mathrm{IV}(a)", rf"-\sum_v {_BRANCH_SHARE} \log_2 {_BRANCH_SHARE}")
_PENALISED_GAIN = r"\mathrm{Gain}'(D, a)"


def definitions(criterion: str, *, ratio: bool = False, gaps: bool = False) -> list[Line]:
    """The formulas alone, in the order in which they are used."""
    lines = [_impurity_formula(criterion, "D"), _after_formula(criterion, gaps)]
    lines += [_KNOWN_SHARE] * gaps + [_gain_formula(criterion, gaps)]
    return lines + [_SPLIT_INFO, _ratio_formula(_GAINS[criterion])] * ratio


def _impurity_formula(criterion: str, rows: str) -> Line:
    return Line(f"{_SYMBOLS[criterion]}({rows})", _DEFINITIONS[criterion])


def _after_formula(criterion: str, gaps: bool) -> Line:
    share = rf"\frac{{\lvert D^v \rvert}}{{\lvert {_KNOWN_ROWS if gaps else 'D'} \rvert}}"
    return Line(_AFTER[criterion], rf"\sum_v {share} {_SYMBOLS[criterion]}(D^v)")


def _gain_formula(criterion: str, gaps: bool) -> Line:
    formula = f"{_SYMBOLS[criterion]}({_KNOWN_ROWS if gaps else 'D'}) - {_AFTER[criterion]}"
    return Line(_GAINS[criterion], rf"\rho \left({formula}\right)" if gaps else formula)


def _ratio_formula(gain: str) -> Line:
    return Line(r"\mathrm{Gain\_ratio}(D, a)", rf"\frac{{{gain}}}{{{_SPLIT_INFO.symbol}}}")


def impurity_step(group: Group, criterion: str, *, known_only: bool = False) -> Step:
    formula = _impurity_formula(criterion, _KNOWN_ROWS if known_only else "D")
    line = formula.with_working(impurity_working(group, criterion))
    return Step(Message(f"working.before.{criterion}"), [line])


def steps(split: SplitTable, *, ratio: bool = False, before: bool = True) -> Iterator[Step]:
    """Without ``before``, the impurity of the node itself is taken as worked out already."""
    criterion, known, gaps = split.criterion, split.known, bool(split.missing)
    if gaps:
        share = worked(lambda n: _share(n, known.weight, split.weight), known.weight / split.weight)
        yield Step(Message("working.known_share"), [_KNOWN_SHARE.with_working(share)])
    if before or gaps:
        yield impurity_step(known, criterion, known_only=gaps)

    branches = [(v, group) for v, group in enumerate(split.branches, 1) if group.weight]
    shown = branches if len(branches) <= MOST_TERMS else branches[: MOST_TERMS - 2]
    lines = [
        Line(f"{_SYMBOLS[criterion]}(D^{{{v}}})", "", impurity_working(group, criterion))
        for v, group in shown
    ]
    code = "working.branches" if shown == branches else "working.first_branches"
    yield Step(Message(code, count=len(shown), total=len(branches)), lines)

    after = _after_formula(criterion, gaps).with_working(after_working(split))
    yield Step(Message(f"working.after.{criterion}"), [after])
    gain = _gain_formula(criterion, gaps).with_working(gain_working(split))
    yield Step(Message(f"working.gain.{criterion}"), [gain])
    if split.penalty:
        yield _penalty_step(split, gain.symbol)
    if ratio:
        code = "working.split_info_missing" if gaps else "working.split_info"
        yield Step(Message(code), [_SPLIT_INFO.with_working(split_info_working(split))])
        formula = _ratio_formula(_PENALISED_GAIN if split.penalty else gain.symbol)
        yield Step(Message("working.gain_ratio"), [formula.with_working(ratio_working(split))])


def one_against_rest_step(split: SplitTable) -> Step:
    """Li Hang's CART. The split must have one branch for each category."""
    lines = [
        Line(rf"\mathrm{{Gini}}(D, a = a^{{{v}}})", "", worked(_weighted(pair, split.known), after))
        for v, (*pair, after) in enumerate(split.against_the_rest(), 1)
        if pair[0].weight
    ]
    return Step(Message("working.against_rest"), lines[: 2 * MOST_TERMS])


def impurity_working(group: Group, criterion: str) -> str:
    weights = [weight for weight in group.class_weights.tolist() if weight > 0]

    def gini(n: Digits) -> Term:
        squares = [_share(n, weight, group.weight).squared() for weight in weights]
        exact = [(weight / group.weight) ** 2 for weight in weights]
        return _ONE - n.total(squares, exact).bracketed()

    def variance(n: Digits) -> Term:
        if not 0 < len(group.targets) <= MOST_TERMS - 1:
            return n(group.impurity * group.weight) / n.count(group.weight)
        squares = [(n.count(y) - n.count(group.mean)).squared() for y in group.targets]
        return sum(squares[1:], squares[0]) / n.count(group.weight)

    builders = {"entropy": _entropy(weights, group.weight), "gini": gini, "variance": variance}
    return worked(builders[criterion], group.impurity)


def after_working(split: SplitTable) -> str:
    """The impurities of the branches, weighted by their rows."""
    branches = [group for group in split.branches if group.weight]
    return worked(_weighted(branches, split.known), split.impurity_after)


def gain_working(split: SplitTable) -> str:
    """Before any penalty."""

    def build(n: Digits) -> Term:
        difference = n(split.known.impurity) - n(split.impurity_after)
        if not split.missing:
            return difference
        return _share(n, split.known.weight, split.weight) * difference.bracketed()

    return worked(build, split.gain + split.penalty)


def penalty_working(split: SplitTable) -> str:
    return worked(lambda n: n(split.gain + split.penalty) - n(split.penalty), split.gain)


def split_info_working(split: SplitTable) -> str:
    weights = [*(group.weight for group in split.branches), split.missing]
    return worked(_entropy(weights, split.weight), split.split_info)


def ratio_working(split: SplitTable) -> str:
    return worked(lambda n: n(split.gain) / n(split.split_info), split.gain_ratio)


def _share(n: Digits, part: float, whole: float) -> Term:
    return n.count(part) / n.count(whole)


def _entropy(weights: Sequence[float], whole: float) -> Callable[[Digits], Term]:
    present = [weight for weight in weights if weight > 0]

    def build(n: Digits) -> Term:
        exact = [_share(Digits(17), weight, whole).times_log().value for weight in present]
        return -n.total([_share(n, weight, whole).times_log() for weight in present], exact)

    return build


def _weighted(groups: Sequence[Group], whole: Group) -> Callable[[Digits], Term]:
    exact = [group.weight / whole.weight * group.impurity for group in groups]
    return lambda n: n.total(
        [_share(n, group.weight, whole.weight) * n(group.impurity) for group in groups], exact
    )


def _penalty_step(split: SplitTable, gain: str) -> Step:
    return (_chance_step if split.chance_factor else _mdl_step)(split, gain)


def _chance_step(split: SplitTable, gain: str) -> Step:
    """With unequal weights, n is the smaller number of rows that would hold as much information."""
    factor, impurity = split.chance_factor, split.node_impurity
    rows = 2 * factor * impurity / split.penalty

    def build(n: Digits) -> Term:
        return n(split.gain + split.penalty) - n.count(2) * n(factor) * n(impurity) / n.count(rows)

    column = split.conditions[0].column
    kind = "categories" if column.kind == "categorical" and not column.ordered else "cuts"
    line = Line(
        _PENALISED_GAIN, rf"{gain} - \frac{{2 \, c \, I(D)}}{{n}}", worked(build, split.gain)
    )
    title = Message(f"working.chance_{kind}", count=split.n_cuts)
    is_plain = math.isclose(rows, split.weight, rel_tol=1e-6)
    return Step(title if is_plain else Message("working.effective_rows", title=title), [line])


def _mdl_step(split: SplitTable, gain: str) -> Step:
    def build(n: Digits) -> Term:
        return n(split.gain + split.penalty) - n.count(split.n_cuts).log() / n.count(split.weight)

    formula = rf"{gain} - \frac{{\log_2 T}}{{\lvert D \rvert}}"
    line = Line(_PENALISED_GAIN, formula, worked(build, split.gain))
    return Step(Message("working.penalty", cuts=split.n_cuts), [line])
