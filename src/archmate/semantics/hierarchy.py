"""The type hierarchy: ancestors with their type arguments, inherited members, and what overrides what."""

from collections.abc import Callable, Iterator
from typing import TypeGuard

from archmate.languages.traits import CLASS
from archmate.semantics.names import Names
from archmate.semantics.symbols import FunctionSymbol, Symbol, TypeParameter, TypeSymbol, VariableSymbol
from archmate.semantics.types import Bindings, Type, substitute
from archmate.store.tracking import Tracker
from archmate.syntax.type_refs import INTERSECTION, TUPLE, UNION, parse_type

MAX_ANCESTORS = 100
_MAX_BOUNDS = 4
_MAX_OVERLOADS = 40
_NOT_VIRTUAL = frozenset({"static", "private", "constructor"})


class Hierarchy:
    def __init__(self, names: Names, tracker: Tracker, type_of: Callable[[VariableSymbol], Type | None]) -> None:
        self._names, self._type_of = names, type_of
        self.supertypes = tracker.memoize(self._supertypes, ())
        self.ancestors = tracker.memoize(self._ancestors, {})
        self.members = tracker.memoize(self._members, [])
        self.constructors = tracker.memoize(self._constructors, [])
        self.own_members = tracker.memoize(self._own_members, {})

    def instance_of(self, symbol: TypeSymbol) -> Type:
        """The type as its own methods see it."""
        return Type(symbol, tuple(map(Type, self._names.type_parameters(symbol))))

    def lineage(self, symbol: TypeSymbol) -> list[TypeSymbol]:
        """The type, then its ancestors in the repository, nearest first."""
        return [head for head in self.ancestors(symbol) if isinstance(head, TypeSymbol) and head.module.path]

    def is_complete(self, symbol: TypeSymbol) -> bool:
        """False if it inherits from itself, or has more ancestors than are followed."""
        ancestors = self.ancestors(symbol)
        parents = (parent for head in ancestors if isinstance(head, TypeSymbol) for parent in self.supertypes(head))
        return all(parent.head is not symbol and parent.head in ancestors for parent in parents)

    def as_ancestor(self, value: Type | None, wanted: object) -> Type | None:
        """`Iterable<Order>` for a `List<Order>` and the head of `Iterable`."""
        if value is None or value.head == wanted:
            return value
        value = self.upper_bound(value)
        if value and value.head in (UNION, INTERSECTION):
            return next(filter(None, (self.as_ancestor(part, wanted) for part in value.arguments)), None)
        if not (value and isinstance(value.head, TypeSymbol)):
            return None
        found = self.ancestors(value.head).get(wanted)
        return substitute(found, self._own_bindings(value)) if found and found.arguments else found

    def bindings(self, receiver: Type | None, owner: TypeSymbol | None) -> Bindings:
        """What the parameters of `owner`, which declares a member, stand for on this receiver."""
        if receiver and receiver.head == CLASS:
            receiver = (
                receiver.arguments[0] if owner and owner.name != "Class" else Type(owner or "", receiver.arguments)
            )
        seen = self.as_ancestor(receiver, owner) if owner else None
        return self._own_bindings(seen) if seen else {}

    def upper_bound(self, value: Type | None) -> Type | None:
        for _ in range(_MAX_BOUNDS):
            if value is None or not isinstance(value.head, TypeParameter):
                return value
            value = self._names.resolve(value.head.bound, value.head.scope)
        return None

    def element(self, value: Type | None, protocol: Type) -> Type | None:
        """What a loop or a subscript gives. A library's unknown container is taken to hold its last type argument."""
        value = self.upper_bound(value)
        if value is None:
            return None
        if found := self.as_ancestor(value, protocol.head):
            return found.arguments[0] if found.arguments else None
        if value.head == TUPLE:
            return value.arguments[0] if value.arguments else None
        heads = self.ancestors(value.head) if isinstance(value.head, TypeSymbol) else [value.head]
        libraries = (self.as_ancestor(value, head) for head in heads if isinstance(head, str) and "." in head)
        return next((found.arguments[-1] for found in libraries if found and found.arguments), None)

    def overrides_in(self, symbol: TypeSymbol) -> Iterator[tuple[FunctionSymbol, FunctionSymbol]]:
        """Each method with the nearest declaration of it along each supertype.

        An inherited method counts too, where this type is the one that makes it implement an interface.
        """
        parents = [parent.head for parent in self.supertypes(symbol) if isinstance(parent.head, TypeSymbol)]
        names = [*symbol.members]
        for parent in parents[1:]:
            names += [name for ancestor in self.lineage(parent) for name in ancestor.members]
        for name in dict.fromkeys(names):
            visible = [member for member in self.members(symbol, name)[:_MAX_OVERLOADS] if _can_override(member)]
            for at, method in enumerate(visible):
                if any(self.has_same_parameters(nearer, method) for nearer in visible[:at]):
                    continue
                for parent in parents:
                    inherited = filter(_can_override, self.members(parent, name)[:_MAX_OVERLOADS])
                    other = next((other for other in inherited if self.has_same_parameters(method, other)), method)
                    if other is not method:
                        yield method, other

    def has_same_parameters(self, first: FunctionSymbol, second: FunctionSymbol) -> bool:
        """A type parameter, or a type that is not known, matches any."""
        if not first.module.traits.overloads:
            return True
        if len(first.node.parameters) != len(second.node.parameters):
            return False
        for mine, theirs in zip(first.node.parameters, second.node.parameters, strict=True):
            left, right = self._names.resolve(mine.type, first), self._names.resolve(theirs.type, second)
            if left and right and TypeParameter not in (type(left.head), type(right.head)):
                is_comparable = first.module.traits is second.module.traits or _is_own(left) or _is_own(right)
                if is_comparable and _erased(left) != _erased(right):
                    return False
        return True

    def _own_bindings(self, value: Type) -> Bindings:
        if not (value.arguments and isinstance(value.head, TypeSymbol)):
            return {}
        return dict(zip(self._names.type_parameters(value.head), value.arguments, strict=False))

    def _supertypes(self, symbol: TypeSymbol) -> tuple[Type, ...]:
        found = (self._base(written, symbol) for written in symbol.node.supertypes)
        parts = (
            part for whole in found if whole for part in (whole.arguments if whole.head == INTERSECTION else [whole])
        )
        return tuple(part for part in parts if part and not isinstance(part.head, TypeParameter))

    def _base(self, written: str, symbol: TypeSymbol) -> Type | None:
        """In a dynamic language it is a value, so a variable may hold it, or an import that the class replaces."""
        base = self._names.resolve(written, symbol)
        if not (base and symbol.module.traits.dynamic):
            return base
        if base.head is symbol:
            meaning = self._names.shadowed(symbol)
        else:
            meaning = self._names.in_scope(symbol.module, parse_type(written).name) if type(base.head) is str else None
        match meaning:
            case str() if base.head is symbol:
                return Type(meaning, base.arguments)
            case [TypeSymbol() as imported, *_] if base.head is symbol:
                return Type(imported, base.arguments)
            case [VariableSymbol() as variable, *_] if (held := self._type_of(variable)) and held.head == CLASS:
                return held.arguments[0] or base
        return base

    def _ancestors(self, symbol: TypeSymbol) -> dict[object, Type]:
        """By head, with the type itself first and every type before its own supertypes, in its own parameters."""
        found: dict[object, Type] = {symbol: self.instance_of(symbol)}
        finished: list[object] = []

        def visit(current: Type) -> None:
            bindings = self._own_bindings(current)
            for parent in self.supertypes(current.head)[::-1] if isinstance(current.head, TypeSymbol) else ():
                if parent.head not in found and len(found) < MAX_ANCESTORS:
                    found[parent.head] = substitute(parent, bindings) or parent
                    visit(found[parent.head])
            finished.append(current.head)

        visit(found[symbol])
        order = finished[::-1]
        if symbol.module.traits.overloads:  # a class's method wins over an interface's
            order[1:] = sorted(order[1:], key=lambda head: isinstance(head, TypeSymbol) and head.node.kind != "class")
        elif symbol.module.traits.structural_interfaces:  # the shallowest embedding wins
            order = [symbol]
            for head in order:
                parents = self.supertypes(head) if isinstance(head, TypeSymbol) else ()
                order += [parent.head for parent in parents if parent.head in found and parent.head not in order]
        return {head: found[head] for head in order}

    def _members(self, symbol: TypeSymbol, name: str) -> list[Symbol]:
        """Nearest first. Where there are overloads, those of every ancestor."""
        found: list[Symbol] = []
        for head in self.ancestors(symbol):
            if isinstance(head, TypeSymbol):
                members = self.own_members(head) if head.module.traits.package_scope else head.members
                found += members.get(name, ())
                if found and not symbol.module.traits.overloads:
                    break
        return found

    def _constructors(self, symbol: TypeSymbol) -> list[FunctionSymbol]:
        for owner in self.ancestors(symbol):
            if isinstance(owner, TypeSymbol) and (owner.constructors or owner.module.traits.overloads):
                return owner.constructors
        return []

    def _own_members(self, symbol: TypeSymbol) -> dict[str, list[Symbol]]:
        module = symbol.module
        if not module.traits.package_scope:
            return symbol.members
        members = {name: list(symbols) for name, symbols in symbol.members.items()}
        methods = module.methods.get(symbol.name, [])
        if module.path:
            methods = self._names.package_methods(module.file.package, module.file.role, symbol.name)
        for method in methods:
            members.setdefault(method.name, []).append(method)
        return members


def _can_override(member: Symbol) -> TypeGuard[FunctionSymbol]:
    is_method = isinstance(member, FunctionSymbol) and _NOT_VIRTUAL.isdisjoint(member.node.modifiers)
    return is_method and bool(member.module.path)


def _is_own(value: Type) -> bool:
    return isinstance(value.head, TypeSymbol) and bool(value.head.module.path)


def _erased(value: Type) -> object:
    return value.head.rpartition(".")[2] if isinstance(value.head, str) else value.head
