"""Results as JSON.

A result is made of dataclasses, named tuples and plain values. A trailing underscore is dropped from a field's name,
and a field with `repr=False`, or that a named tuple lists in `for_views`, is left out. A result with an `exit_code`
sets the command's.
"""

from functools import cache
from typing import Any

from archmate.phrase import Lang, translate

_AS_THEY_ARE = frozenset({str, int, float, bool, type(None)})


def plain(value: Any, lang: Lang = "en") -> Any:
    if isinstance(value, str):
        return translate(value, lang)
    if names := _tuple_fields(value.__class__):
        shown = dict(zip(names, value))  # noqa: B905
    elif value is None or isinstance(value, int | float):
        return value
    elif (fields := value if isinstance(value, dict) else fields_of(value)) is None:
        return [plain(item, lang) for item in value]
    else:
        shown = dict(fields)
    for name, item in shown.items():
        if type(item) not in _AS_THEY_ARE:
            shown[name] = plain(item, lang)
    return shown


def fields_of(value: Any) -> dict[str, Any] | None:
    """None unless it is a dataclass or a named tuple."""
    names = _field_names(value.__class__)
    if names and hasattr(value, "for_views"):
        names = [(shown, name) for shown, name in names if name not in value.for_views]
    return None if names is None else {shown: getattr(value, name) for shown, name in names}


@cache
def _field_names(kind: type) -> list[tuple[str, str]] | None:
    if hasattr(kind, "__dataclass_fields__"):
        names = [name for name, field in kind.__dataclass_fields__.items() if field.repr]
    elif hasattr(kind, "_fields"):
        names = list(kind._fields)
    else:
        return None
    return [(name.removesuffix("_"), name) for name in names]


@cache
def _tuple_fields(kind: type) -> list[str]:
    """Of a named tuple that shows them all, as the thousands of items in an answer do."""
    is_whole = issubclass(kind, tuple) and not hasattr(kind, "for_views")
    return [shown for shown, _ in _field_names(kind) or () if is_whole]


def exit_code(result: object) -> int:
    return getattr(result, "exit_code", 0)
