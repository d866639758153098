"""The two lines under an Orange file's header, which declare each column's kind and role."""

import re
from dataclasses import replace

from dtviz.dataset.schema import Kind
from dtviz.table.columns.raw import RawColumn, Role

_KINDS: dict[str, Kind | None] = {"": None, "t": None, "time": None}
_KINDS |= dict.fromkeys(("c", "continuous", "numeric"), "numeric")
_KINDS |= dict.fromkeys(("d", "discrete", "categorical", "s", "string", "text"), "categorical")
_ROLES: dict[str, Role] = {"c": "target", "class": "target", "w": "weight", "weight": "weight"}
_ROLES |= dict.fromkeys(("m", "meta", "i", "ignore"), "left_out")


def are_declarations(kinds: list[str], roles: list[str]) -> bool:
    """In place of a kind there may be a list of categories, and beside a role, key=value."""
    flags = [flag for cell in roles for flag in _words(cell) if "=" not in flag]
    is_kinds = all(kind in _KINDS or " " in kind for kind in kinds)
    is_named = any(kind and kind in _KINDS for kind in kinds) or "class" in flags
    is_thin = "" in roles or any(len(flag) > 1 for flag in flags)
    return is_kinds and is_named and is_thin and all(flag in _ROLES for flag in flags)


def declared(raw: RawColumn, kind: str, role: str) -> RawColumn:
    listed = None if kind in _KINDS else tuple(dict.fromkeys(_words(kind)))
    rules = raw.declared._replace(kind=_KINDS.get(kind, "categorical"))
    roles = (_ROLES[flag] for flag in _words(role) if flag in _ROLES)
    is_remark = kind in ("s", "string", "text")
    return replace(
        raw, declared=rules, categories=listed, role=next(roles, "left_out" if is_remark else None)
    )


def _words(cell: str) -> list[str]:
    return [word.replace("\\ ", " ") for word in re.findall(r"(?:\\ |\S)+", cell)]
