"""Results as JSON.

A result is made of dataclasses, named tuples and plain values. A trailing underscore is dropped from a field's name,
and a field with `repr=False`, or that a named tuple lists in `for_views`, is left out. A result with an `exit_code`
sets the command's.
"""

from typing import Any

from archmate.phrase import Lang, translate


def plain(value: Any, lang: Lang = "en") -> Any:
    if isinstance(value, str):
        return translate(value, lang)
    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, dict):
        return {key: plain(item, lang) for key, item in value.items()}
    if (fields := fields_of(value)) is None:
        return [plain(item, lang) for item in value]
    return {name: plain(item, lang) for name, item in fields.items()}


def fields_of(value: Any) -> dict[str, Any] | None:
    """None unless it is a dataclass or a named tuple."""
    if hasattr(value, "__dataclass_fields__"):
        names = [name for name, field in value.__dataclass_fields__.items() if field.repr]
    elif hasattr(value, "_fields"):
        names = [name for name in value._fields if name not in getattr(value, "for_views", ())]
    else:
        return None
    return {name.removesuffix("_"): getattr(value, name) for name in names}


def exit_code(result: object) -> int:
    return getattr(result, "exit_code", 0)
