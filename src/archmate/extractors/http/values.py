"""The interpreter's abstract values. Strings, numbers, lists and dicts stand for themselves."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import TypeAlias

from archmate.syntax import nodes as d

MAX_LENGTH = 2000
"""Of a string or a list. Doubling one in a loop would otherwise fill the memory."""
_MAX_LAYERS = 60
UNREAD = "\0"
"""In a dict, the key of the entries whose own keys are unknown."""


@dataclass(eq=False, slots=True)
class Unknown:
    name: str = ""
    """What the code calls it, for messages."""
    wraps: "list[Value]" = field(default_factory=list)
    """The arguments of the call that gave it."""
    origin: "Origin | None" = None


class Unset(Unknown):
    """A variable or a field that is declared with no value, and has not been seen to get one."""


@dataclass(eq=False, slots=True)
class External:
    """Something from a library, or what calling it gave: `django.urls.path`, or `path("a/", view)` with `line` set."""

    name: str
    """Qualified by its module where an import says which. Bare for globals and names from wildcard imports."""
    arguments: "list[Value]" = field(default_factory=list)
    keywords: "dict[str, Value]" = field(default_factory=dict)
    file: str = ""
    line: int = 0
    owner: "External | None" = None
    """The result that this is a member of: `router` in `router.urls`."""
    calls: "list[External]" = field(default_factory=list)
    """The methods called on this result so far, such as `router.register(...)`."""

    @property
    def simple_name(self) -> str:
        return self.name.rpartition(".")[2]


@dataclass(eq=False, slots=True)
class Scope:
    file: str
    parent: "Scope | None" = None
    names: "dict[str, Value]" = field(default_factory=dict)
    receiver: "Value" = None
    """The object or class whose members can be named here with nothing before them."""

    def chain(self) -> "Iterator[Scope]":
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent


@dataclass(eq=False, slots=True)
class Closure:
    function: d.Function
    scope: Scope
    this: "Value" = None
    name: str = ""
    """`Type.method`, the function's name, or the name of the call that made it."""
    wraps: "list[Value]" = field(default_factory=list)
    """The arguments of the call that made it."""
    prototype: "dict[str, Value]" = field(default_factory=dict)
    origin: "Origin | None" = None

    @property
    def file(self) -> str:
        return self.scope.file


@dataclass(eq=False, slots=True)
class Module:
    file: str


@dataclass(eq=False, slots=True)
class Class:
    type: d.Type
    file: str
    outer: "Class | None" = None
    fields: "dict[str, Value]" = field(default_factory=dict)


@dataclass(eq=False, slots=True)
class Instance:
    of: Class
    fields: "dict[str, Value]" = field(default_factory=dict)


@dataclass(eq=False, slots=True)
class Member:
    """A method of a router, string, list or dict, not yet called."""

    owner: "Value"
    name: str


class FrameworkObject:
    """What a framework makes of a call to its library. `router.Router` is the one kind."""


Value: TypeAlias = (
    "str | int | float | bool | list[Value] | dict[str, Value] | Unknown | External | Closure | Module | Class"
    " | Instance | Member | FrameworkObject | None"
)
Origin: TypeAlias = "tuple[Closure, list[Value], dict[str, Value]]"
"""The call of a project's function that gave a value."""


def is_known(value: Value) -> bool:
    return not isinstance(value, Unknown | External)


def flat(*values: Value) -> list[Value]:
    """The values, with lists opened two deep."""
    opened = list(values)
    for _ in range(2):
        items = (item for value in opened for item in (value if isinstance(value, list) else [value]))
        opened = list(islice(items, MAX_LENGTH))
    return opened


def pairs(entries: dict[str, Value]) -> list[tuple[Value, Value]]:
    return [
        (Unknown("a key of a table that cannot be read") if key == UNREAD else key, entries[key]) for key in entries
    ]


def option(options: Value, key: str) -> Value:
    """An entry of an options object. It is empty if there is no such entry, and unknown if the object is."""
    if isinstance(options, dict):
        return options.get(key, "")
    return "" if is_known(options) else Unknown(f"{name_of(options) or 'options'}.{key}")


def wrapped(value: Value) -> list[Value]:
    """What was handed to the call that gave this value."""
    if isinstance(value, External):
        return [*value.arguments, *value.keywords.values()]
    return value.wraps if isinstance(value, Unknown | Closure) else []


def layers(value: Value) -> list[Value]:
    """The value, and all that was handed to the calls that gave it, outermost first."""
    found = [value]
    for layer in found:
        fresh = (inner for inner in wrapped(layer) if not isinstance(inner, Instance | str))
        found += islice(fresh, _MAX_LAYERS - len(found))
    return found


def name_of(value: Value) -> str:
    if isinstance(value, External):
        return re.sub(r"/v\d+\b", "", value.name).rpartition("/")[2]
    if isinstance(value, Unknown | Closure | Member):
        return value.name
    if isinstance(value, Instance):
        return value.of.type.name
    return value.type.name if isinstance(value, Class) else ""


def simple_name(value: Value) -> str:
    return name_of(value).rpartition(".")[2]


def depends_on(noun: str, value: Value) -> str:
    """Why a route is unresolved. A string here is one with a placeholder that nothing fills."""
    return f"its {noun} depends on {value if isinstance(value, str) else name_of(value) or 'a computed value'}"
