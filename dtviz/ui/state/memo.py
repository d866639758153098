"""A small cache that belongs to one visitor, so that no table is ever shared between two."""

from collections.abc import Callable, Hashable
from typing import Any, cast

from dtviz.errors import DataError


class Memo:
    """Keeps the results last used. A ``DataError`` is kept too, since it may have taken long."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._entries: dict[Hashable, Any] = {}

    def __contains__(self, key: Hashable) -> bool:
        return key in self._entries

    def get[Value](self, key: Hashable, compute: Callable[[], Value]) -> Value:
        # The entry never leaves the dictionary: an interrupted run may still be reading it.
        entries = self._entries
        if key in entries:
            value = entries[key]
        else:
            try:
                value = compute()
            except DataError as error:
                value = _Refusal(error)
        others = [entry for entry in self._entries.items() if entry[0] != key]
        self._entries = dict([*others, (key, value)][-self.size :])
        if isinstance(value, _Refusal):
            raise DataError(value.message.code, **value.message.values)
        return cast(Value, value)


class _Refusal:
    """Only the message: the error's traceback would keep all the failed work in memory."""

    def __init__(self, error: DataError) -> None:
        self.message = error.message
