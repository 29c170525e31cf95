"""Results as JSON.

A result is made of dataclasses, named tuples and plain values. A trailing underscore is dropped from a field's name,
and a field with `repr=False` is there for views alone. A result with an `exit_code` sets the command's.
"""

from dataclasses import fields, is_dataclass
from typing import Any

from archmate.phrase import Lang, translate


def plain(value: Any, lang: Lang = "en") -> Any:
    if isinstance(value, str):
        return translate(value, lang)
    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, dict):
        return {key: plain(item, lang) for key, item in value.items()}
    if is_dataclass(value):
        names = [field.name for field in fields(value) if field.repr]
    elif (names := getattr(value, "_fields", [])) == []:
        return [plain(item, lang) for item in value]
    return {name.removesuffix("_"): plain(getattr(value, name), lang) for name in names}


def exit_code(result: object) -> int:
    return getattr(result, "exit_code", 0)
