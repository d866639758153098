"""The error for input that dtviz cannot use, the warning for doubtful input, and two checks."""

import os
import warnings
from collections.abc import Collection, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from dtviz.i18n import Message


class DataError(ValueError):
    """Unusable input. ``str()`` names the cause in English; ``message`` can be translated."""

    def __init__(self, code: str, /, **values: Any) -> None:
        self.message = Message(code, **values)
        super().__init__(str(self.message))

    def __reduce__(self) -> tuple[Any, ...]:
        # Lets the error cross from a worker process, as in a parallel grid search.
        return partial(DataError, self.message.code, **self.message.values), ()


class DataWarning(UserWarning):
    """Rows were read in a way that could be wrong. Its argument is a notice that says how."""


def warn_of(notices: Iterable[Message]) -> None:
    """The warnings name the caller's own line, not one in dtviz."""
    package = f"{Path(__file__).parent}{os.sep}"
    for notice in notices:
        warnings.warn(DataWarning(notice), skip_file_prefixes=(package,))


def require(name: str, value: Any, holds: bool, wanted: str, **details: Any) -> None:
    """Refuses an option's value. ``wanted`` is the code of the words for what it should be."""
    if not holds:
        expected = Message(f"option.wanted.{wanted}", **details)
        raise DataError("option.out_of_range", name=name, value=repr(value)[:60], wanted=expected)


def one_of(name: str, value: Any, allowed: Collection[str | None]) -> Any:
    is_allowed = isinstance(value, str | None) and value in allowed
    require(name, value, is_allowed, "one_of", allowed=[repr(choice) for choice in allowed])
    return value
