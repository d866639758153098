"""Terms of a calculation, each with its LaTeX and the value of its numbers as printed.

A reader who types a printed line into a calculator must get the printed result. So a line gets
more and more digits, until its rounded numbers give that result.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from dtviz.tree.numbers import score

MOST_TERMS = 6


@dataclass(frozen=True)
class Term:
    latex: str
    value: float

    def __add__(self, other: Term) -> Term:
        return Term(f"{self.latex} + {other.latex}", self.value + other.value)

    def __sub__(self, other: Term) -> Term:
        return Term(f"{self.latex} - {other.latex}", self.value - other.value)

    def __mul__(self, other: Term) -> Term:
        return Term(rf"{self.latex} \times {other.latex}", self.value * other.value)

    def __truediv__(self, other: Term) -> Term:
        value = self.value / other.value if other.value else math.nan
        return Term(rf"\frac{{{self.latex}}}{{{other.latex}}}", value)

    def __neg__(self) -> Term:
        return Term(f"-{self.bracketed().latex}", -self.value)

    def bracketed(self) -> Term:
        return Term(rf"\left({self.latex}\right)", self.value)

    def squared(self) -> Term:
        return Term(f"{self.bracketed().latex}^2", self.value * self.value)

    def log(self) -> Term:
        value = math.log2(self.value) if self.value > 0 else math.nan
        return Term(rf"\log_2 {self.latex}", value)

    def times_log(self) -> Term:
        return Term(f"{self.latex} {self.log().latex}", self.value * self.log().value)


@dataclass(frozen=True)
class Digits:
    """Writes numbers to a given number of decimals."""

    decimals: int

    def __call__(self, value: float) -> Term:
        huge_or_tiny = abs(value) >= 1e15 or 0 < abs(value) < 1e-9
        text = f"{value:.{self.decimals}{'e' if huge_or_tiny else 'f'}}"
        term = Term(latex_number(text if float(text) else "0"), float(text))
        return term.bracketed() if term.value < 0 or "e" in text else term

    def count(self, weight: float) -> Term:
        """Whole numbers stay whole."""
        term = self(weight)
        if "." in term.latex and term.latex[-1].isdigit():
            return Term(term.latex.rstrip("0").rstrip("."), term.value)
        return term

    def total(self, terms: Sequence[Term], exact: Sequence[float]) -> Term:
        """The sum. Of many terms the first few are written out, and the rest added up."""
        if len(terms) > MOST_TERMS:
            rest = self(math.fsum(exact[MOST_TERMS - 2 :]))
            lumped = rf"\underbrace{{{rest.latex}}}_{{{MOST_TERMS - 1}\ldots {len(terms)}}}"
            terms = [*terms[: MOST_TERMS - 2], Term(lumped, rest.value)]
        return sum(terms[1:], terms[0])


def worked(build: Callable[[Digits], Term], result: float) -> str:
    """``numbers = result``, with the fewest digits that make it true as printed."""
    more = _is_halfway(result)
    for decimals in range(3, 17):
        term = build(Digits(decimals))
        if score(term.value, more) == score(result, more) and _is_halfway(term.value) <= more:
            break
    return f"{term.latex} = {latex_number(result_text(result))}"


def result_text(value: float) -> str:
    """A value such as 0.3125 keeps its last digit, since people round it in different ways."""
    return score(value, _is_halfway(value))


def _is_halfway(value: float) -> bool:
    return abs(value) < 1000 and score(value * (1 - 1e-12)) != score(value * (1 + 1e-12))


def latex_number(text: str) -> str:
    mantissa, _, exponent = text.replace(",", "").partition("e")
    if not mantissa[-1].isdigit():
        return r"\infty"
    return rf"{mantissa} \times 10^{{{int(exponent)}}}" if exponent else mantissa
