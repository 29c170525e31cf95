"""TOML tables as dataclasses, with a message that names each misspelt or mistyped setting."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import MISSING, fields, is_dataclass
from pathlib import Path
from types import UnionType
from typing import Any, Literal, get_args, get_origin

from archmate.errors import ConfigError

_WORDS = {str: "text in quotes", Path: "a path in quotes", bool: "true or false", int: "a whole number"}


def read_table(kind: Any, table: object, place: str = "") -> Any:
    """An instance of the dataclass `kind`. A field with `repr=False` cannot be set from a file."""
    known = {field.name: field for field in fields(kind) if field.repr}
    given = _table(table, place)
    prefix = f"{place}." if place else ""
    for name in given:
        if name not in known:
            raise ConfigError(f"There is no setting {prefix}{name}. {_advice(place, name, given[name], known)}")
    for name, field in known.items():
        if name not in given and field.default is MISSING and field.default_factory is MISSING:
            raise ConfigError(f"{prefix}{name} is needed.")
    return kind(**{name: _value(known[name].type, value, prefix + name) for name, value in given.items()})


def suggestion(name: str, known: Iterable[str]) -> str:
    from difflib import get_close_matches

    choices = {choice.lower(): choice for choice in known}
    if close := get_close_matches(name.lower(), choices, n=1):
        return f"Did you mean {choices[close[0]]}?"
    return f"The choices are: {', '.join(choices.values())}." if choices else "None is defined."


def _advice(place: str, name: str, value: object, known: Iterable[str]) -> str:
    if name == "api_key":
        return "Keep the key in an environment variable, and name that in api_key_env."
    if name in ("default_model", "encoder"):
        return f"{name} must stand above the first table."
    section, _, entry = place.partition(".")
    if entry and isinstance(value, dict) and "." not in entry:
        return f'Is the dot part of a name? Write [{section}."{entry}.{name}"].'
    return suggestion(name, known)


def _table(value: object, place: str) -> dict[str, object]:
    if not isinstance(value, dict):
        raise ConfigError(f"{place} must be a table, headed [{place}].")
    return value


def _value(kind: Any, value: Any, place: str) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is UnionType:
        return _value(arguments[0], value, place)
    if is_dataclass(kind):
        return read_table(kind, value, place)
    if origin is Mapping:
        return {name: _value(arguments[1], item, f"{place}.{name}") for name, item in _table(value, place).items()}
    if origin is Sequence:
        items = value if isinstance(value, list) else [value]
        return tuple(_value(arguments[0], item, f"Each of {place}") for item in items)
    if origin is Literal:
        if str(value).lower() not in arguments:
            raise ConfigError(f"{place} must be one of: {', '.join(arguments)}.")
        return value.lower()
    if kind is object:
        return value
    if type(value) not in {float: (int, float), Path: (str,)}.get(kind, (kind,)):
        raise ConfigError(f"{place} must be {_WORDS.get(kind, 'a number')}.")
    if kind in (int, float) and not 0 <= value < float("inf"):
        raise ConfigError(f"{place} must be a finite number, and not negative.")
    return kind(value)
