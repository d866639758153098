"""The one error that dtviz raises for input it cannot use."""

from functools import partial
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
