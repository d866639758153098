"""The questions of a practice, node by node: the impurity, each feature's score, the winner."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from dtviz.analysis.explaining.answers import Marking, check_answer, quantity_of
from dtviz.analysis.explaining.explanation import Explanation
from dtviz.analysis.explaining.measures import ranking
from dtviz.analysis.explaining.reasons import verdict
from dtviz.analysis.explaining.solving import (
    Candidates,
    PruningStep,
    as_grown,
    candidates_at,
    pruning_steps,
    splits_in_order,
)
from dtviz.analysis.explaining.split_table import Group, SplitTable
from dtviz.errors import DataError
from dtviz.export.sheets.candidate_tables import contents
from dtviz.export.sheets.sheet import Sheet, held_out_loss
from dtviz.i18n import Message
from dtviz.render.arithmetic.formulas import Line, Step, definitions, impurity_step, steps
from dtviz.render.arithmetic.terms import result_text
from dtviz.render.wording import prediction_text
from dtviz.tree.node import Node

_LEAST_DECIMALS = 2


@dataclass(frozen=True)
class Question(ABC):
    sheet: Sheet
    node: Node

    @property
    @abstractmethod
    def name(self) -> Message:
        """A few words for what is asked."""

    @property
    @abstractmethod
    def prompt(self) -> Message: ...

    @property
    @abstractmethod
    def hint(self) -> Message: ...

    @property
    @abstractmethod
    def answer(self) -> str | Message: ...

    @abstractmethod
    def mark(self, given: str) -> tuple[bool, str | None]:
        """Whether it is right, and if not, the code of the slip, where that is known."""

    @property
    def choices(self) -> Sequence[str | Message]:
        """Empty where a number is to be typed. A choice is given by its place in this list."""
        return ()

    def shown(self, given: str) -> str | Message:
        """An answer that was given, as the student saw it."""
        return self.choices[int(given)] if self.choices else given

    @property
    def short_name(self) -> str | Message:
        """For a list of the results at one node."""
        return self.name

    @property
    def formulas(self) -> list[Line]:
        """To go with the hint."""
        return []

    @property
    def reason(self) -> Message | None:
        return None

    @property
    def working(self) -> list[Step]:
        return []


@dataclass(frozen=True)
class Impurity(Question):
    group: Group

    @property
    def name(self) -> Message:
        return Message(f"term.{self._criterion}")

    @property
    def prompt(self) -> Message:
        return Message("practice.ask.impurity", **self.sheet.facts)

    @property
    def hint(self) -> Message:
        return contents(self.group, self.node.tree.schema)

    @property
    def answer(self) -> str:
        return result_text(self.group.impurity)

    @property
    def formulas(self) -> list[Line]:
        return definitions(self._criterion)[:1]

    @property
    def working(self) -> list[Step]:
        return [impurity_step(self.group, self._criterion)]

    def mark(self, given: str) -> tuple[bool, str | None]:
        marking = _check(given, self._criterion, self.group, None)
        return marking.right, marking.slip

    @property
    def _criterion(self) -> str:
        return self.sheet.measure.criterion


@dataclass(frozen=True)
class Score(Question):
    group: Group
    feature: Candidates

    @property
    def name(self) -> Message:
        measure = self.sheet.measure.title
        return Message("practice.name.score", measure=measure, feature=self.feature.best.feature)

    @property
    def prompt(self) -> Message:
        best, code = self.feature.best, "score"
        if len(self.feature.listed) > 1:
            code = "best_grouping" if best.conditions[0].codes else "best_cut"
        return Message(f"practice.ask.{code}", feature=best.feature, **self.sheet.facts)

    @property
    def hint(self) -> Message:
        best, schema = self.feature.best, self.node.tree.schema
        branches = [
            Message(
                "practice.hint.branch", branch=condition.message(), rows=contents(group, schema)
            )
            for condition, group in zip(best.conditions, best.branches, strict=True)
            if group.weight
        ]
        return Message("practice.hint.score", branches=branches)

    @property
    def answer(self) -> str:
        return result_text(getattr(self.feature.best, self.sheet.measure.column))

    @property
    def short_name(self) -> str:
        return self.feature.best.feature

    @property
    def formulas(self) -> list[Line]:
        best = self.feature.best
        return definitions(best.criterion, ratio=self._is_ratio, gaps=bool(best.missing))[1:]

    @property
    def working(self) -> list[Step]:
        return list(steps(self.feature.best, ratio=self._is_ratio, before=False))

    @property
    def _is_ratio(self) -> bool:
        return self.sheet.measure.name == "gain_ratio"

    def mark(self, given: str) -> tuple[bool, str | None]:
        quantity = quantity_of(self.sheet.measure)
        marking = _check(given, quantity, self.group, self.feature.best)
        if marking.right or marking.slip:
            return marking.right, marking.slip
        others = (check_answer(given, quantity, self.group, one) for one in self.feature.listed)
        return False, "other_candidate" if any(other.right for other in others) else None


@dataclass(frozen=True)
class Choice(Question):
    def mark(self, given: str) -> tuple[bool, str | None]:
        if given not in map(str, range(len(self.choices))):
            raise DataError("practice.choose_one")
        return self.choices[int(given)] == self.answer, None


@dataclass(frozen=True)
class Winner(Choice):
    features: Sequence[str]
    verdict: Message

    @property
    def name(self) -> Message:
        return Message("practice.name.winner")

    @property
    def prompt(self) -> Message:
        return Message("practice.ask.winner")

    @property
    def hint(self) -> Message:
        return Message("sheet.rule.choose", **self.sheet.facts)

    @property
    def choices(self) -> Sequence[str]:
        return self.features

    @property
    def answer(self) -> str:
        return str(self.node.feature)

    @property
    def reason(self) -> Message:
        return self.verdict


@dataclass(frozen=True)
class OtherRoot(Choice):
    """Which root ID3 would choose in an exercise on C4.5, or the reverse."""

    features: Sequence[str]
    leader: str

    @property
    def name(self) -> Message:
        return Message("sheet.other_root", **self.sheet.facts)

    @property
    def prompt(self) -> Message:
        return Message("practice.ask.other_root", **self.sheet.facts)

    @property
    def hint(self) -> Message:
        return Message("practice.hint.other_root")

    @property
    def choices(self) -> Sequence[str]:
        return self.features

    @property
    def answer(self) -> str:
        return self.leader

    @property
    def reason(self) -> Message:
        return Message("sheet.why_roots_differ")


@dataclass(frozen=True)
class Pruning(Choice):
    step: PruningStep

    @property
    def name(self) -> Message:
        return Message("practice.name.pruning")

    @property
    def prompt(self) -> Message:
        return Message("practice.ask.pruning", feature=self.node.feature, **self.sheet.facts)

    @property
    def hint(self) -> Message:
        loss = held_out_loss(self.sheet.fit, self.step.loss_with_split)
        return Message("practice.hint.pruning", loss=loss, leaf=prediction_text(self.node))

    @property
    def choices(self) -> Sequence[Message]:
        return Message("sheet.pruning.keep"), Message("sheet.pruning.prune")

    @property
    def answer(self) -> Message:
        return self.choices[self.step.is_pruned]

    @property
    def reason(self) -> Message:
        with_split = held_out_loss(self.sheet.fit, self.step.loss_with_split)
        as_leaf = held_out_loss(self.sheet.fit, self.step.loss_as_leaf)
        return Message("practice.pruning_reason", with_split=with_split, as_leaf=as_leaf)


def questions_of(sheet: Sheet) -> Iterator[Question]:
    fit = as_grown(sheet.fit)
    for node in splits_in_order(fit):
        why = Explanation(fit, node.path)
        group, features = why.group(), candidates_at(why)
        names = [feature.best.feature for feature in features]
        yield Impurity(sheet, node, group)
        yield from (Score(sheet, node, group, feature) for feature in features)
        if len(names) > 1:
            yield Winner(sheet, node, names, verdict(why))
        if sheet.compares_roots and not node.path:
            yield OtherRoot(sheet, node, names, next(iter(ranking(why, sheet.other_measure))))
    for step in pruning_steps(sheet.fit):
        yield Pruning(sheet, step.node, step)


def _check(given: str, quantity: str, group: Group, split: SplitTable | None) -> Marking:
    """0.9 for 0.940 is not wrong, but too rough to tell the features apart."""
    marking = check_answer(given, quantity, group, split, _LEAST_DECIMALS)
    if not marking.right and check_answer(given, quantity, group, split).right:
        raise DataError("practice.more_decimals")
    return marking
