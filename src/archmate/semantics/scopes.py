"""Names and members inside a function body, and the types of their values."""

from typing import Protocol

from archmate.languages.traits import CLASS, RESULT, SELF
from archmate.semantics.extensions import Candidates, Extensions
from archmate.semantics.hierarchy import Hierarchy
from archmate.semantics.members import Members
from archmate.semantics.names import Meaning, Names
from archmate.semantics.signatures import Signatures
from archmate.semantics.symbols import FunctionSymbol, Symbol, TypeSymbol, VariableSymbol
from archmate.semantics.types import Bindings, Type, class_of, foreign, is_generic, name_of, substitute
from archmate.syntax import nodes
from archmate.syntax.helpers import dotted
from archmate.syntax.type_refs import FUNCTION, INTERSECTION, MEMBER, RECORD, TUPLE, TYPE_OF, UNION

_MAX_NARROWINGS = 4
_MAX_INDIRECTIONS = 4
_INDIRECT = frozenset({MEMBER, RESULT, TYPE_OF})


class Semantics(Protocol):
    names: Names
    hierarchy: Hierarchy
    signatures: Signatures
    members: Members
    extensions: Extensions

    def type_of_variable(self, variable: VariableSymbol) -> Type | None: ...

    def result_of(self, function: FunctionSymbol) -> Type | None: ...

    def assigned_field(self, owner: TypeSymbol, name: str) -> Type | None: ...


class Scope:
    """The state of a walk through code. Control flow is flattened, so a local lasts to the end of its function."""

    def __init__(self, semantics: Semantics, inside: Symbol) -> None:
        self.semantics, self.module, self.traits = semantics, inside.module, inside.module.traits
        self.names, self.hierarchy = semantics.names, semantics.hierarchy
        self.signatures, self.members = semantics.signatures, semantics.members
        self.line = 0
        self._free: dict[tuple[tuple[Type, ...], str], tuple[Type | None, Meaning]] = {}
        self._library_values: dict[str, Type] = {}
        self.enter(inside)

    def enter(self, inside: Symbol) -> None:
        self.inside = inside
        """The declaration whose code this is."""
        self.locals: dict[str, Type | None] = {}
        self.narrowed: dict[str, list[tuple[Type, int]]] = {}
        """The types that tests have shown a dotted name to have, each with the last line on which that is sure."""
        receivers, enclosing = [], inside
        while enclosing.owner:
            if isinstance(enclosing, TypeSymbol):
                receivers.append(self.hierarchy.instance_of(enclosing))
            enclosing = enclosing.owner
        self.receivers = tuple(receivers)
        """The values of `this`, innermost first."""
        if (
            isinstance(inside, TypeSymbol)
            and inside.constructors
            and "primary" in inside.constructors[0].node.modifiers
        ):
            signature = self.signatures.of(inside.constructors[0])
            self.locals.update(zip(signature.names, signature.parameters, strict=True))

    def note_use(self, symbol: Symbol, written: str) -> None:
        """The code names this declaration, other than to call it."""

    def declared(self, written: str) -> Type | None:
        return self.names.resolve(written, self.inside)

    def narrow(self, tested: nodes.Expression, to: Type | None, until: int = 0) -> None:
        if to and (name := dotted(tested)):
            self.narrowed[name] = [*self.narrowed.get(name, ())[-_MAX_NARROWINGS:], (to, until)]

    def free_name(self, name: str) -> tuple[Type | None, Meaning]:
        """What a name that is no local means, and the implicit receiver that has it."""
        key = self.receivers, name
        return self._free.get(key) or self._free.setdefault(key, self._find_free(name))

    def value_of_name(self, name: str) -> Type | None:
        if name in self.locals:
            return self.locals[name]
        if name == "this":
            return self.receivers[0] if self.receivers else None
        if name == "super":
            head = self.receivers[0].head if self.receivers else None
            if head == INTERSECTION:  # an anonymous class
                return self.receivers[0]
            return Type(INTERSECTION, self.hierarchy.supertypes(head)) if isinstance(head, TypeSymbol) else None
        receiver, meaning = self.free_name(name)
        if self.traits.extension_functions:
            receiver, meaning = self.property_named(name, []) or (receiver, meaning)
        if isinstance(meaning, list):
            return self.value_of(meaning, receiver, name)
        return self.library_value(meaning or name) if meaning or name[:1].isupper() else None

    def types_of_name(self, name: str, declared: Type | None) -> list[Type | None]:
        """Those that tests have made sure of, the declared one, then those that tests have shown elsewhere."""
        tested = self.narrowed.get(name, [])[::-1]
        sure = [value for value, end in tested if self.line <= end][:1]
        return [*sure, declared, *(value for value, _ in tested if value not in sure)]

    def candidates(self, name: str, written: list[Type | None]) -> Candidates:
        implicit = self.receivers
        if "this" in self.narrowed:
            implicit = (*filter(None, self.types_of_name("this", next(iter(implicit), None))), *implicit[1:])
        return self.semantics.extensions.candidates(name, self.module, written, implicit)

    def property_named(self, name: str, written: list[Type | None]) -> tuple[Type | None, list[Symbol]] | None:
        """With its receiver. It may be an extension, or another language's getter."""
        doubtful = None
        for symbol, candidate in self.candidates(name, written).items():
            if not isinstance(symbol, FunctionSymbol) or "get" in symbol.node.modifiers:
                if candidate.is_sure:
                    return candidate.receiver, [symbol]
                doubtful = doubtful or ((candidate.receiver, [symbol]) if written and symbol.module.path else None)
        for receiver in written or self.receivers:
            if receiver and (getter := self.members.accessor(receiver, name, self.module)):
                return receiver, [getter]
        return doubtful

    def library_value(self, name: str) -> Type:
        if name not in self._library_values:
            builtin = self.names.builtin(self.module, name)
            self._library_values[name] = class_of(Type(name) if isinstance(builtin.head, str) else builtin)
        return self._library_values[name]

    def value_of(self, symbols: list[Symbol], receiver: Type | None, written: str) -> Type | None:
        symbol = symbols[0]
        if len(symbols) > 1:  # a value goes before a method, a setter or a type of its name
            symbol = next(filter(_holds_a_value, symbols), symbol)
        self.note_use(symbol, written)
        if isinstance(symbol, VariableSymbol):
            value = self.semantics.type_of_variable(symbol)
        elif isinstance(symbol, TypeSymbol):
            return Type(symbol) if symbol.node.kind == "object" else class_of(self._aliased(symbol))
        elif isinstance(symbol, FunctionSymbol) and self._is_read_as_field(symbol):
            value = self.semantics.result_of(symbol)
        else:
            return Type(symbol)
        return substitute(value, self.bindings(receiver, symbol)) if receiver and is_generic(value) else value

    def bindings(self, receiver: Type | None, member: Symbol) -> Bindings:
        """What the receiver's type says of the type parameters in a member's declaration."""
        if receiver is None:
            return {}
        owner = self.names.receiver_of(member) if isinstance(member, FunctionSymbol) else member.owner
        bindings = self.hierarchy.bindings(receiver, owner if isinstance(owner, TypeSymbol) else None)
        if isinstance(member, FunctionSymbol) and "property" in member.node.modifiers:
            self.signatures.unify(self.signatures.of(member).receiver, receiver, bindings)
        bindings[SELF] = receiver.arguments[0] if receiver.head == CLASS else receiver
        if receiver.head == INTERSECTION and self.receivers:  # through `super`
            bindings[SELF] = self.receivers[0]
        return bindings

    def value_of_member(self, receiver: Type | None, name: str) -> Type | None:
        if (receiver := self.settled(receiver)) is None:
            return None
        if found := self.members.find(receiver, name):
            return self.value_of(found, receiver, name)
        return self.undeclared_member(receiver, name)

    def undeclared_member(self, receiver: Type, name: str) -> Type | None:
        head, arguments = receiver.head, receiver.arguments
        if head == RECORD:
            return next((field.arguments[0] for field in arguments if field and field.head == name), None)
        if head in (UNION, INTERSECTION):
            return next(filter(None, (self.undeclared_member(part, name) for part in arguments if part)), None)
        if name.isdecimal():
            return self.item(receiver, int(name))
        owner = arguments[0].head if head == CLASS and arguments[0] else head
        if isinstance(owner, TypeSymbol) and owner.module.traits.properties:
            if name in owner.module.traits.self_members:
                return receiver
            if not self.traits.properties and (field := self.members.accessor(receiver, name, self.module)):
                return Type(FUNCTION, (self.value_of([field], receiver, name),))
        if head == CLASS and (instance := arguments[0]):
            if name in ("this", "prototype"):
                return instance
            return class_of(Type(f"{instance.head}.{name}")) if isinstance(instance.head, str) else foreign(receiver)
        if isinstance(head, TypeSymbol):
            if head.module.traits.dynamic:
                assigned = (self.semantics.assigned_field(holder, name) for holder in self.hierarchy.lineage(head))
                if value := next(filter(None, assigned), None):
                    return substitute(value, self.hierarchy.bindings(receiver, head))
            if record := self.hierarchy.as_ancestor(receiver, RECORD):
                return self.undeclared_member(record, name)
        return foreign(receiver) if type(head) in (str, TypeSymbol) else None

    def item(self, container: Type | None, position: int | None = None, protocol: str = "Indexable") -> Type | None:
        container = self.settled(container)
        if container and container.head == TUPLE and position is not None:
            return container.arguments[position] if position < len(container.arguments) else None
        return self.hierarchy.element(container, self.names.builtin(self.module, protocol))

    def settled(self, value: Type | None, depth: int = _MAX_INDIRECTIONS) -> Type | None:
        """A type that is written in terms of a value, such as `typeof x` or `ReturnType<typeof f>`, as that type."""
        if value is None or value.head not in _INDIRECT:
            return value
        inner = self.settled(value.arguments[0], depth - 1) if value.arguments and depth else None
        if inner is None:
            return None
        if value.head == MEMBER:
            meant = self.value_of_member(inner, name_of(value.arguments[1]))
        elif value.head == TYPE_OF:
            meant = self.value_of([inner.head], None, "") if isinstance(inner.head, Symbol) else None
        elif isinstance(inner.head, FunctionSymbol):
            meant = self.semantics.result_of(inner.head)
        else:
            called = inner if inner.head == CLASS else self.signatures.as_function(inner)
            meant = called.arguments[-1] if called else None
        return self.settled(meant, depth - 1)

    def _is_read_as_field(self, function: FunctionSymbol) -> bool:
        return "get" in function.node.modifiers or (self.traits.properties and not function.module.traits.properties)

    def _aliased(self, symbol: TypeSymbol) -> Type | None:
        return self.names.resolve(symbol.qualified, symbol.module) if symbol.node.kind == "alias" else Type(symbol)

    def _find_free(self, name: str) -> tuple[Type | None, Meaning]:
        is_implicit = self.traits.implicit_receiver
        for receiver in self.receivers:
            is_namespace = isinstance(receiver.head, TypeSymbol) and receiver.head.node.kind == "object"
            if (is_implicit or is_namespace) and (found := self.members.find(receiver, name)):
                return receiver, found
        meaning = self.names.in_scope(self.module, name)
        if is_implicit and not isinstance(meaning, list):
            return None, self.members.imported_by_wildcard(self.module, name) or meaning
        return None, meaning


def _holds_a_value(symbol: Symbol) -> bool:
    return isinstance(symbol, VariableSymbol) or (isinstance(symbol, FunctionSymbol) and "get" in symbol.node.modifiers)
