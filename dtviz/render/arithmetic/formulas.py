"""Sets a split's arithmetic as a textbook does: the formula, the counts put in, the result.

Formulas hold symbols and numbers only. Users' names stand beside them, where they stay text.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from dtviz.analysis.explaining.split_table import Group, SplitTable
from dtviz.i18n import Message
from dtviz.render.arithmetic.terms import MOST_TERMS, Digits, Term, worked

_SYMBOLS = {"entropy": r"\mathrm{Ent}", "gini": r"\mathrm{Gini}", "variance": r"\mathrm{Var}"}
_AFTER = {"entropy": r"\mathrm{Ent}(D \mid a)", "gini": r"\mathrm{Gini\_index}(D, a)"}
_GAINS = {"entropy": r"\mathrm{Gain}(D, a)", "gini": r"\Delta\mathrm{Gini}(D, a)"}
_DEFINITIONS = {
    "entropy": r"-\sum_k p_k \log_2 p_k",
    "gini": r"1 - \sum_k p_k^2",
    "variance": r"\frac{1}{\lvert D \rvert} \sum_i (y_i - \bar y)^2",
}
_ONE = Term("1", 1.0)


@dataclass(frozen=True)
class Line:
    symbol: str
    formula: str  # may be empty, where the line above has shown it
    working: str  # "numbers = result"

    @property
    def latex(self) -> str:
        return " = ".join(part for part in (self.symbol, self.formula, self.working) if part)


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


def impurity_step(group: Group, criterion: str, rows: str = "D") -> Step:
    line = Line(
        f"{_SYMBOLS[criterion]}({rows})", _DEFINITIONS[criterion], _impurity(group, criterion)
    )
    return Step(Message(f"working.before.{criterion}"), [line])


def steps(split: SplitTable, *, ratio: bool = False, before: bool = True) -> Iterator[Step]:
    """Without ``before``, the impurity of the node itself is taken as worked out already."""
    criterion, known = split.criterion, split.known
    symbol, rows = _SYMBOLS[criterion], r"\tilde D" if split.missing else "D"
    branches = [(v, group) for v, group in enumerate(split.branches, 1) if group.weight]
    if split.missing:
        share = worked(lambda n: _share(n, known.weight, split.weight), known.weight / split.weight)
        formula = r"\frac{\lvert \tilde D \rvert}{\lvert D \rvert}"
        yield Step(Message("working.known_share"), [Line(r"\rho", formula, share)])
    if before or split.missing:
        yield impurity_step(known, criterion, rows)

    shown = branches if len(branches) <= MOST_TERMS else branches[: MOST_TERMS - 2]
    lines = [Line(f"{symbol}(D^{{{v}}})", "", _impurity(group, criterion)) for v, group in shown]
    code = "working.branches" if shown == branches else "working.first_branches"
    yield Step(Message(code, count=len(shown), total=len(branches)), lines)

    after = _AFTER.get(criterion, r"\mathrm{Var}(D \mid a)")
    formula = rf"\sum_v \frac{{\lvert D^v \rvert}}{{\lvert {rows} \rvert}} {symbol}(D^v)"
    working = worked(_weighted([group for _, group in branches], known), split.impurity_after)
    yield Step(Message(f"working.after.{criterion}"), [Line(after, formula, working)])

    def fall(n: Digits) -> Term:
        difference = n(known.impurity) - n(split.impurity_after)
        if not split.missing:
            return difference
        return _share(n, known.weight, split.weight) * difference.bracketed()

    gain, formula = (
        _GAINS.get(criterion, r"\Delta\mathrm{Var}(D, a)"),
        f"{symbol}({rows}) - {after}",
    )
    formula = rf"\rho \left({formula}\right)" if split.missing else formula
    line = Line(gain, formula, worked(fall, split.gain + split.penalty))
    yield Step(Message(f"working.gain.{criterion}"), [line])
    if split.penalty:
        yield _penalty_step(split, gain)
        gain = r"\mathrm{Gain}'(D, a)"
    if ratio:
        yield from _ratio_steps(split, gain)


def one_against_rest_step(split: SplitTable) -> Step:
    """Li Hang's CART. The split must have one branch for each category."""
    lines = [
        Line(rf"\mathrm{{Gini}}(D, a = a^{{{v}}})", "", worked(_weighted(pair, split.known), after))
        for v, (*pair, after) in enumerate(split.against_the_rest(), 1)
        if pair[0].weight
    ]
    return Step(Message("working.against_rest"), lines[: 2 * MOST_TERMS])


def _share(n: Digits, part: float, whole: float) -> Term:
    return n.count(part) / n.count(whole)


def _entropy(weights: Sequence[float], whole: float) -> Callable[[Digits], Term]:
    present = [weight for weight in weights if weight > 0]

    def build(n: Digits) -> Term:
        exact = [_share(Digits(17), weight, whole).times_log().value for weight in present]
        return -n.total([_share(n, weight, whole).times_log() for weight in present], exact)

    return build


def _impurity(group: Group, criterion: str) -> str:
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


def _weighted(groups: Sequence[Group], whole: Group) -> Callable[[Digits], Term]:
    exact = [group.weight / whole.weight * group.impurity for group in groups]
    return lambda n: n.total(
        [_share(n, group.weight, whole.weight) * n(group.impurity) for group in groups], exact
    )


def _penalty_step(split: SplitTable, gain: str) -> Step:
    def build(n: Digits) -> Term:
        return n(split.gain + split.penalty) - n.count(split.n_cuts).log() / n.count(split.weight)

    formula = rf"{gain} - \frac{{\log_2 T}}{{\lvert D \rvert}}"
    line = Line(r"\mathrm{Gain}'(D, a)", formula, worked(build, split.gain))
    return Step(Message("working.penalty", cuts=split.n_cuts), [line])


def _ratio_steps(split: SplitTable, gain: str) -> Iterator[Step]:
    weights = [*(group.weight for group in split.branches), split.missing]
    share = r"\frac{\lvert D^v \rvert}{\lvert D \rvert}"
    working = worked(_entropy(weights, split.weight), split.split_info)
    line = Line(r"\mathrm{IV}(a)", rf"-\sum_v {share} \log_2 {share}", working)
    yield Step(
        Message("working.split_info_missing" if split.missing else "working.split_info"), [line]
    )
    working = worked(lambda n: n(split.gain) / n(split.split_info), split.gain_ratio)
    line = Line(r"\mathrm{Gain\_ratio}(D, a)", rf"\frac{{{gain}}}{{\mathrm{{IV}}(a)}}", working)
    yield Step(Message("working.gain_ratio"), [line])
