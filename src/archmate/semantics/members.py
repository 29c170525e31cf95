"""The declarations that `receiver.name` can mean, for any kind of receiver."""

from archmate.languages.traits import CLASS
from archmate.semantics.hierarchy import Hierarchy
from archmate.semantics.names import Names
from archmate.semantics.symbols import FunctionSymbol, Module, Symbol, TypeParameter, TypeSymbol, VariableSymbol
from archmate.semantics.types import Type
from archmate.syntax.type_refs import INTERSECTION, UNION

_NONE: list[Symbol] = []


class Members:
    def __init__(self, names: Names, hierarchy: Hierarchy) -> None:
        self._names, self._hierarchy = names, hierarchy

    def find(self, receiver: Type | None, name: str) -> list[Symbol]:
        """Nearest first. On a class they are its static members, or all where the language makes no difference."""
        if receiver is None:
            return _NONE
        head = receiver.head
        if type(head) is TypeSymbol:
            return self._hierarchy.members(head, name)
        if type(head) is Module:
            return self._exported(head, name)
        if type(head) is TypeParameter:
            return self.find(self._hierarchy.upper_bound(receiver), name)
        if head == CLASS:
            found = self.find(receiver.arguments[0], name)
            if not found or found[0].module.traits.explicit_self:
                return found
            return [symbol for symbol in found if _is_static(symbol)]
        if head in (UNION, INTERSECTION):
            return next(filter(None, (self.find(option, name) for option in receiver.arguments)), _NONE)
        return _NONE

    def universal(self, receiver: Type, name: str, module: Module) -> list[Symbol]:
        """The members that the language's library gives every value, or every class."""
        holder = self._names.library(module).members.get("Class" if receiver.head == CLASS else "Object")
        return holder[0].members.get(name, _NONE) if holder else _NONE

    def accessor(self, receiver: Type, name: str, module: Module) -> Symbol | None:
        """The getter that a property of this name stands for or, in a language without any, the other way round."""
        if module.traits.properties:
            getters = self.find(receiver, f"get{name[:1].upper()}{name[1:]}") or self.find(receiver, name)
            return next((found for found in getters if _is_getter(found)), None)
        plain = name if name.startswith("is") else name[3:4].lower() + name[4:] if name[:3] in ("get", "set") else ""
        fields = (found for found in self.find(receiver, plain) if isinstance(found, VariableSymbol))
        return next((field for field in fields if field.module.traits.properties), None)

    def imported_by_wildcard(self, module: Module, name: str) -> list[Symbol]:
        """As with Java's `import static a.B.*`."""
        for imported in module.file.imports:
            owners = self._names.lookup(module, imported.module) if imported.name == "*" else None
            owner = owners[0] if isinstance(owners, list) else None
            if isinstance(owner, TypeSymbol) and (found := self._hierarchy.members(owner, name)):
                return found
        return _NONE

    def _exported(self, module: Module, name: str) -> list[Symbol]:
        if module.traits.package_scope:
            return self._names.package_members(module.file.package, "production", name) or _NONE
        meaning = self._names.lookup(module, name)
        return meaning if isinstance(meaning, list) and meaning[0].module.path else _NONE


def _is_getter(symbol: Symbol) -> bool:
    return isinstance(symbol, FunctionSymbol) and not (symbol.node.parameters or symbol.module.traits.properties)


def _is_static(symbol: Symbol) -> bool:
    return not isinstance(symbol, FunctionSymbol) or "static" in symbol.node.modifiers
