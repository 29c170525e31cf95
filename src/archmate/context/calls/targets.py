"""Resolving a call's targets by the declared type of its receiver."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from archmate.context.calls.definitions import TOP_LEVEL, Definition, definitions_in, dotted, nodes_in
from archmate.context.outline import declared_in, plain_type
from archmate.context.search.index import Index
from archmate.context.search.words import parts_of
from archmate.graph.codebase import Codebase
from archmate.syntax.nodes import Assignment, Attribute, Call, Function, Name, Type, Variable

_SELF = ("this", "self", "cls", "super")
_MAX_GUESSES = 2
_MAX_STEPS = 6


class Target(NamedTuple):
    definition: Definition
    by_name: bool = False
    """Only the name says so, since the type of the receiver is not written down."""


class _Foreign:
    """The type of a value that is known to come from outside the repository."""


_Receiver = Definition | _Foreign | None


class Targets:
    def __init__(self, codebase: Codebase, index: Index) -> None:
        self._codebase, self._index = codebase, index
        self.in_file = cache(self._in_file)
        self.named = cache(self._named)
        self._outline = cache(self._outline_of)
        self._type_named = cache(self._find_type)

    def calls_in(self, caller: Definition, name: str = "") -> Iterator[tuple[int, Target]]:
        """The line and the target of each call, or only of those that can lead to `name`."""
        node, imports = caller.node, self._codebase.files[caller.file].imports
        names = {name, *(imported.alias for imported in imports if imported.name in (name, "default"))}
        is_top_level = isinstance(node, Function) and node.name == TOP_LEVEL
        # Top-level code holds the functions that it hands out, and their calls are their own.
        inner = {definition.node.line for definition in self.in_file(caller.file)[:-1]} if is_top_level else set()
        skipped = {
            id(call)
            for function in nodes_in(node.body if isinstance(node, Function) and inner else [], into_functions=False)
            if isinstance(function, Function) and function.line in inner
            for call in nodes_in(function)
        }
        for call in nodes_in(node.body if isinstance(node, Function) else node.fields):
            if isinstance(call, Call) and id(call) not in skipped and (not name or _called(call) in names):
                yield from ((call.line, target) for target in self._of(call, caller))

    def with_body(self, definition: Definition) -> Definition:
        """What `named` and `calls_in` give may have none."""
        return next(
            (candidate for candidate in self.in_file(definition.file) if candidate.key == definition.key), definition
        )

    def overrides(self, method: Definition) -> list[Target]:
        own = self._own_type(method) if isinstance(method.node, Function) and not method.node.body else None
        return (
            [member for member in self._members(own, method.short_name) if member.definition.key != method.key]
            if own
            else []
        )

    def _in_file(self, file: str) -> list[Definition]:
        return definitions_in(file, self._codebase.declarations_of(file, bodies=True))

    def _outline_of(self, file: str) -> list[Definition]:
        """Without bodies, which would have to be parsed first."""
        return [Definition(file, *declared) for declared in declared_in(self._codebase.declarations_of(file))]

    def _named(self, name: str) -> list[Definition]:
        files = self._index.files_with(name, declaring=True)
        return [
            definition
            for file in files
            for definition in self._outline(file)
            if definition.short_name == name and not _constructs(definition)
        ]

    def _defined(self, file: str, name: str) -> list[Definition]:
        """Only a script can bind a function to a name outside its outline."""
        is_script = self._codebase.files[file].language in ("javascript", "typescript")
        return [
            definition for definition in (self.in_file if is_script else self._outline)(file) if definition.name == name
        ]

    def _of(self, call: Call, caller: Definition, steps: int = 0) -> list[Target]:
        name = _called(call)
        if not name:
            return []
        if isinstance(call.callee, Attribute):
            receiver = self._type_of(call.callee.owner, caller, steps)
        else:
            receiver = self._own_type(caller) if self._has_implicit_this(caller) else None
        if isinstance(receiver, Definition) and (members := self._members(receiver, name)):
            return _fitting(members, call)
        if isinstance(receiver, _Foreign):
            return []
        if (written := dotted(call.callee)) and (located := self._located(caller.file, written)) is not None:
            return _fitting(list(map(Target, located)), call)
        if receiver or isinstance(call.callee, Name):
            return []
        guesses = [definition for definition in self.named(name) if isinstance(definition.node, Function)]
        is_telling = len(guesses) <= _MAX_GUESSES and len(parts_of(name)) > 1
        return [Target(guess, by_name=True) for guess in guesses if is_telling or self._is_hinted(call.callee, guess)]

    def _located(self, file: str, written: str) -> list[Definition] | None:
        """What an imported or top-level name stands for: nothing if it is a library's, and None if it is unknown."""
        if own := self._defined(file, written):
            return own
        symbol = self._codebase.locate(file, written)
        if symbol is None or (symbol.file and symbol.file not in self._codebase.files):
            return None
        if not symbol.file:
            return []
        return self._defined(symbol.file, symbol.name.removeprefix("default.")) or None

    def _members(self, type_: Definition, name: str) -> list[Target]:
        """The nearest declaration up the hierarchy, then every override below the type."""
        candidates = [definition for definition in self.named(name) if definition.owner]
        found = []
        for ancestor in self._lineage(type_):
            if found := [Target(candidate) for candidate in candidates if self._is_member(candidate, ancestor)]:
                break
        if self._codebase.files[type_.file].language == "go":
            is_interface = isinstance(type_.node, Type) and type_.node.kind == "interface"
            return found + [
                Target(candidate, True) for candidate in candidates if is_interface and self._fulfils(candidate, type_)
            ]
        below = [(candidate, self._own_type(candidate)) for candidate in candidates]
        return found + [
            Target(candidate) for candidate, own in below if own and type_.key in _keys(self._lineage(own)[1:])
        ]

    def _fulfils(self, method: Definition, interface: Definition) -> bool:
        """Whether a Go method's type has every method that the interface names."""
        owner = self._own_type(method)
        if not (owner and isinstance(owner.node, Type) and isinstance(interface.node, Type)):
            return False
        return owner.node.kind != "interface" and all(
            any(self._is_member(candidate, owner) for candidate in self.named(wanted.name))
            for wanted in interface.node.functions
        )

    def _is_member(self, member: Definition, type_: Definition) -> bool:
        own = self._own_type(member) if member.owner == type_.short_name else None
        return own is not None and own.key == type_.key

    def _lineage(self, type_: Definition) -> list[Definition]:
        lineage = [type_]
        for ancestor in lineage:
            for written in ancestor.node.supertypes if isinstance(ancestor.node, Type) else ():
                parent = self._type_named(ancestor.file, written)
                if isinstance(parent, Definition) and parent.key not in _keys(lineage):
                    lineage.append(parent)
        return lineage

    def _own_type(self, member: Definition) -> Definition | None:
        if isinstance(member.node, Type):
            return member
        own = self._type_named(member.file, member.name.rpartition(".")[0])
        return own if isinstance(own, Definition) else None

    def _find_type(self, file: str, written: str) -> _Receiver:
        if not (name := plain_type(written)):
            return None
        own = [
            definition
            for definition in self._outline(file)
            if f".{definition.name}".endswith(f".{name}") and isinstance(definition.node, Type)
        ]
        found = own or self._located(file, name)
        if found is None:
            return None if name.lower() in ("any", "var") else _Foreign()
        return next(
            (definition for definition in found if isinstance(definition.node, Type)), None if found else _Foreign()
        )

    def _type_of(self, value: object, caller: Definition, steps: int) -> _Receiver:
        if steps > _MAX_STEPS:
            return None
        if isinstance(value, Call):
            for target, _ in self._of(value, caller, steps + 1)[:1]:
                node = target.node
                return target if isinstance(node, Type) else self._type_named(target.file, node.returns)
            return self._own_type(caller) if dotted(value.callee) == "super" else None
        if isinstance(value, Attribute):
            owner = self._type_of(value.owner, caller, steps + 1)
            return self._field_type(owner, value.name, steps) if isinstance(owner, Definition) else owner
        if not isinstance(value, Name):
            return None
        own = self._own_type(caller)
        if value.id in _SELF:
            return own
        if variable := _variable(caller, value.id):
            return self._held(variable, caller, steps)
        if own and self._has_implicit_this(caller) and (held := self._field_type(own, value.id, steps)):
            return held
        return self._global_type(caller.file, value.id, steps)

    def _global_type(self, file: str, name: str, steps: int) -> _Receiver:
        symbol = self._codebase.locate(file, name)
        if symbol and symbol.file in self._codebase.files:
            file, name = symbol.file, symbol.name
        if symbol and not symbol.file:
            return _Foreign()
        if types := [
            definition
            for definition in self._outline(file)
            if definition.name == name and isinstance(definition.node, Type)
        ]:
            return types[0]
        top_level = self.in_file(file)[-1]
        variable = _variable(top_level, name)
        return self._held(variable, top_level, steps) if variable else None

    def _field_type(self, type_: Definition, name: str, steps: int) -> _Receiver:
        for ancestor in self._lineage(type_):
            for field in ancestor.node.fields if isinstance(ancestor.node, Type) else ():
                if field.name == name and (held := self._held(field, ancestor, steps)):
                    return held
            for method in () if self._has_implicit_this(ancestor) else self.in_file(ancestor.file):
                if method.owner == ancestor.short_name and _constructs(method):
                    variable = _variable(method, f"self.{name}") or _variable(method, f"this.{name}")
                    if variable := variable or _variable(method, name):
                        return self._held(variable, method, steps)
        return None

    def _held(self, variable: Variable, scope: Definition, steps: int) -> _Receiver:
        return self._type_named(scope.file, variable.type) or self._type_of(variable.value, scope, steps + 1)

    def _has_implicit_this(self, caller: Definition) -> bool:
        return self._codebase.files[caller.file].language in ("java", "kotlin")

    @staticmethod
    def _is_hinted(callee: object, guess: Definition) -> bool:
        """Whether the receiver is named after the type, as `order_service` is after `OrderService`."""
        receiver = dotted(callee.owner).rpartition(".")[2] if isinstance(callee, Attribute) else ""
        return bool(guess.owner) and parts_of(receiver) == parts_of(guess.owner)


def _called(call: Call) -> str:
    return call.callee.name if isinstance(call.callee, Attribute) else dotted(call.callee)


def _constructs(definition: Definition) -> bool:
    return isinstance(definition.node, Function) and "constructor" in definition.node.modifiers


def _keys(definitions: list[Definition]) -> set[tuple[str, int, str]]:
    return {definition.key for definition in definitions}


def _fitting(targets: list[Target], call: Call) -> list[Target]:
    """Among overloads, those that take as many arguments as the call gives."""
    given = len(call.arguments) + len(call.keywords)
    exact = [
        target
        for target in targets
        if isinstance(node := target.definition.node, Function) and len(node.parameters) == given
    ]
    overloaded = {(target.definition.file, target.definition.name) for target in exact}
    return [
        target
        for target in targets
        if target in exact or (target.definition.file, target.definition.name) not in overloaded
    ]


def _variable(scope: Definition, name: str) -> Variable | None:
    """A parameter or a local, or what is first assigned to a dotted name."""
    for node in nodes_in(scope.node if isinstance(scope.node, Function) else None):
        if isinstance(node, Variable) and node.name == name:
            return node
        if (
            isinstance(node, Assignment)
            and dotted(node.target) == name
            and (node.declares or dotted(node.value) != name)
        ):
            return Variable(name, type=node.type, value=node.value)
    return None
