"""One student's way through an exercise. It knows nothing of Streamlit."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from dtviz.errors import DataError
from dtviz.exercises.exercise import Exercise
from dtviz.exercises.questions import OtherRoot, Pruning, Question, questions_of
from dtviz.exercises.request import Request

_MOST_TRIES, _LONGEST_ANSWER = 8, 40


@dataclass
class Outcome:
    """How one question has gone so far."""

    tries: list[str] = field(default_factory=list)
    slips: list[str | None] = field(default_factory=list)  # one for each wrong try
    helps: int = 0  # asking once gives the hint, and asking after the hint gives the answer
    is_right: bool = False
    is_shown: bool = False

    @property
    def has_hint(self) -> bool:
        return bool(self.helps or self.slips)

    @property
    def is_settled(self) -> bool:
        return self.is_right or self.is_shown

    @property
    def result(self) -> str:
        if self.is_right:
            return "after_hint" if self.has_hint else "right"
        return "shown" if self.is_shown or self.slips else "skipped"


class Practice:
    def __init__(self, exercise: Exercise) -> None:
        self._word(exercise)
        self.outcomes = [Outcome() for _ in self.questions]
        self.has_ended = False
        self._actions: list[str | None] = []  # each answer given, and None for each call for help

    def _word(self, exercise: Exercise) -> None:
        self.exercise, self.questions = exercise, list(questions_of(exercise.sheet()))

    def set_language(self, language: str) -> None:
        if language != self.exercise.language:
            self._word(replace(self.exercise, language=language))

    @property
    def position(self) -> int:
        """How many questions are settled."""
        return sum(outcome.is_settled for outcome in self.outcomes)

    @property
    def question(self) -> Question | None:
        """The one to answer now; None once the practice is over."""
        is_over = self.has_ended or self.position == len(self.questions)
        return None if is_over else self.questions[self.position]

    @property
    def is_split_known(self) -> bool:
        """Whether the student has been told, or has found, the split of the node in question."""
        return isinstance(self.question, OtherRoot | Pruning | None)

    @property
    def n_pruning_decisions(self) -> int:
        """How many are known to the student."""
        known = self.questions[: self.position] if self.question else self.questions
        return sum(isinstance(question, Pruning) for question in known)

    def answer(self, given: str) -> None:
        """What is no answer at all, such as a word for a number, is refused and costs nothing."""
        if (question := self.question) is None:
            return
        given, outcome = given.strip()[:_LONGEST_ANSWER], self.outcomes[self.position]
        outcome.is_right, slip = question.mark(given)
        self._actions.append(given)
        outcome.tries.append(given)
        if not outcome.is_right:
            outcome.slips.append(slip)
            outcome.is_shown = len(outcome.tries) == _MOST_TRIES

    def help(self) -> None:
        if self.question:
            self._actions.append(None)
            outcome = self.outcomes[self.position]
            outcome.is_shown = outcome.has_hint
            outcome.helps += 1

    def end(self) -> None:
        self.has_ended = True

    def pack(self) -> dict[str, Any]:
        """All that the browser needs to keep."""
        return {"code": self.exercise.code, "actions": self._actions, "ended": self.has_ended}

    @classmethod
    def start(cls, code: str, language: str) -> Practice:
        return cls(Exercise.of(Request.from_code(code), language))

    @classmethod
    def unpack(cls, packed: dict[str, Any], language: str) -> Practice:
        practice = cls.start(str(packed["code"]), language)
        practice._replay(packed["actions"][: len(practice.questions) * (_MOST_TRIES + 2)])
        practice.has_ended = bool(packed["ended"])
        return practice

    def _replay(self, actions: Iterable[object]) -> None:
        for action in actions:
            if action is None:
                self.help()
                continue
            with suppress(DataError):
                self.answer(str(action))
