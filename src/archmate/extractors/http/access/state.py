"""The values and the state of a simulated request. Values also include those of the route interpreter."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, Literal, NamedTuple

from archmate.extractors.http.values import Closure, External, Scope, Unknown
from archmate.syntax.flow import Flow

Datum = Any


class Symbolic(Enum):
    REQUEST = auto()
    """The request, its response or context, or anything read from them that is not known."""
    INPUT = auto()
    """Its query or body."""
    ABSENT = auto()
    """A credential that it lacks, and whatever is worked out from one."""
    FAILURE = auto()
    """The error that a library gives for such a credential."""
    NEXT = auto()
    """What comes after the guard."""
    OBJECT = auto()
    """Something that is not null."""
    UNKNOWN = auto()


REQUEST, INPUT, ABSENT, FAILURE, NEXT, OBJECT, UNKNOWN = Symbolic


class Enumerated(str):
    """A constant whose value is not written, which equals only itself."""


class Several(list[Datum]):
    """The results of one call."""


class Combination(NamedTuple):
    """`a & b` or `a | b`, as permissions are combined."""

    operator: str
    operands: list[Datum]


@dataclass(eq=False)
class Frame:
    scope: Scope
    """For the names that the simulation has not bound."""
    owner: Closure
    parent: "Frame | None" = None
    names: dict[str, Datum] = field(default_factory=dict)

    def chain(self) -> "list[Frame]":
        return [self, *(self.parent.chain() if self.parent else ())]

    def holder(self, name: str) -> "Frame | None":
        return self if name in self.names else self.parent and self.parent.holder(name)


@dataclass(eq=False)
class Lambda:
    flow: Flow
    frame: Frame


class Given(NamedTuple):
    """What a call is given."""

    arguments: list[Datum]
    keywords: dict[str, Datum]
    is_tested: bool = False
    """Its result is a condition."""

    @property
    def all(self) -> list[Datum]:
        return [*self.arguments, *self.keywords.values()]


class Trace(NamedTuple):
    """What has happened on one way through a guard."""

    asked: bool = False
    """A missing credential decided a branch."""
    blamed: bool = False
    """It decided the last one."""
    suspected: bool = False
    """The last branch was decided by something unknown that is named like a credential."""
    status: int = 0
    halted: bool = False
    """The framework has been told to go no further."""
    doubted: bool = False
    """Code that cannot be read has had the chance to refuse."""
    guessed: bool = False
    """A failure may have another cause: unresolved code was taken to find no caller, or something was not found."""
    delegated: bool = False
    """The request has been handed to an unresolved function, which may be what comes next."""
    branched: bool = False
    """Any condition has been tested."""
    stored: frozenset[tuple[str, Symbolic]] = frozenset()
    """What has been put on the request in a credential's place, such as a guest or an error."""


Ending = Literal["passed", "returned", "threw", "break", "continue"]


class ExitError(Exception):
    def __init__(self, ending: Ending, value: Datum = None) -> None:
        self.ending, self.value = ending, value


class Outcome(NamedTuple):
    ending: Ending
    value: Datum
    trace: Trace


def is_unknown(value: Datum) -> bool:
    return value is UNKNOWN or value is REQUEST or value is INPUT or isinstance(value, Unknown | External)


def is_plain(value: Datum) -> bool:
    return isinstance(value, str | int | float | None)


def among(symbol: Symbolic, values: list[Datum]) -> bool:
    """Also as an item or an entry of one of them."""
    inner = (
        value.values() if isinstance(value, dict) else value if isinstance(value, list) else [value] for value in values
    )
    return any(item is symbol for items in inner for item in items)


def essence(value: Datum) -> object:
    """Like `identity`, but the same for what each run of a function makes anew."""
    if isinstance(value, list | dict):
        return identity(value)
    if isinstance(value, Lambda):
        return id(value.flow)
    return UNKNOWN if isinstance(value, Unknown) and not value.origin else identity(value)


def identity(value: Datum, depth: int = 2) -> object:
    """Values with the same identity lead to the same outcomes."""
    if isinstance(value, list | dict) and depth:
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return type(value), *((key, identity(item, depth - 1)) for key, item in items)
    if isinstance(value, External) and depth:
        return value.name, identity([*value.arguments, *value.keywords.values()], depth)
    return value if is_plain(value) else id(value)
