"""Overload resolution where a function may be a member or an extension, of a written or an implicit receiver."""

import re
from collections.abc import Sequence
from os.path import commonpath
from typing import NamedTuple

from archmate.languages.traits import CLASS
from archmate.scanning.inputs import Inputs
from archmate.semantics.hierarchy import Hierarchy
from archmate.semantics.members import Members
from archmate.semantics.names import Names
from archmate.semantics.signatures import MAX_OVERLOADS, Signature, Signatures
from archmate.semantics.symbols import FunctionSymbol, Module, Symbol, TypeParameter, TypeSymbol
from archmate.semantics.types import FOREIGN, Type
from archmate.syntax import nodes
from archmate.syntax.type_refs import RECEIVER_FUNCTION, UNION

_MIN_SURE_FIT = 3
"""Of `Signatures.match`: the value is known to be of the declared type."""
_DECLARED_NAME = re.compile(r"\w*")


class Candidate(NamedTuple):
    receiver: Type | None
    level: int
    """The nearest scope has the lowest, and hides the others if one of its functions fits."""
    is_sure: bool
    """The receiver is known to fit."""
    fit: int = 0


Candidates = dict[Symbol, Candidate]


class Extensions:
    def __init__(
        self, names: Names, hierarchy: Hierarchy, signatures: Signatures, members: Members, inputs: Inputs
    ) -> None:
        self._names, self._hierarchy, self._signatures, self._members = names, hierarchy, signatures, members
        self._inputs = inputs
        self._top_level = inputs.memoize(self._find_top_level, [])
        self._declaring = inputs.memoize(self._index_package, {})

    def candidates(
        self, name: str, module: Module, written: Sequence[Type | None], implicit: Sequence[Type]
    ) -> Candidates:
        """Nearest first. `written` has the types of what stands before the dot, and is empty if nothing does."""
        scopes = [holder for receiver in implicit for holder in self._with_companion(receiver)]
        in_scope = [members for scope in scopes if (members := self._members.find(scope, name))]
        top_level = self._top_level(module, name)
        levels: list[Candidates] = []
        for group in [list(map(self.common, written))] if written else [[scope] for scope in scopes]:
            for receiver in group:
                for holder in self._with_companion(receiver) if receiver and written else [receiver]:
                    levels.append(_plain(self._members.find(holder, name), holder))
            for symbols in (*in_scope, *top_level):
                levels += [self._extending(symbols, receiver) for receiver in group]
        if not written:
            levels += [_plain(symbols, None) for symbols in top_level]
        found: Candidates = {}
        for level, candidates in enumerate(levels):
            for symbol, candidate in candidates.items():
                if len(found) < MAX_OVERLOADS and (symbol not in found or found[symbol].is_sure < candidate.is_sure):
                    found[symbol] = candidate._replace(level=level)
        return found

    def choose(
        self, candidates: Candidates, module: Module, call: nodes.Call, arguments: Sequence[Type | None]
    ) -> list[FunctionSymbol]:
        """None if it is a library's, and several if only the receiver's unknown type could choose between files."""
        ranks: dict[FunctionSymbol, tuple[int, ...]] = {}
        for function, (_, level, is_sure, fit) in candidates.items():
            if isinstance(function, FunctionSymbol):
                fits = self._fits(self._signatures.of(function), call, arguments)
                if fits is not None:
                    ranks[function] = min(fits, default=0) >= 0, is_sure, -level, sum(fits) + fit
        if not ranks:
            return []
        best = max(ranks, key=ranks.__getitem__)
        by_name = self._top_level(module, best.name)[0]
        imported = [function for function in ranks if function in by_name and ranks[function][0]]
        if imported and best.node.receiver and not best.module.path:  # whose receivers are written loosely
            best = max(imported, key=ranks.__getitem__)
        elif not (candidates[best].is_sure or best in imported):
            best = next((function for function in ranks if not function.module.path), best)
        if best.node.receiver and best.module.path and is_unknown(candidates[best].receiver):
            equals = [other for other in ranks if ranks[other] == ranks[best] and other.module.path]
            if any(other.module is not best.module for other in equals):
                return equals
        # An override takes the default values of what it overrides.
        return [
            function
            for function, candidate in candidates.items()
            if function is best
            or (
                isinstance(function, FunctionSymbol)
                and candidate.level == candidates[best].level
                and function.owner is not best.owner
                and "override" in function.node.modifiers
                and self._overrides(function, best)
            )
        ][:1]

    def _overrides(self, function: FunctionSymbol, other: FunctionSymbol) -> bool:
        receivers = [self._signatures.of(symbol).receiver for symbol in (function, other)]
        is_alike = len({receiver.head if receiver else None for receiver in receivers}) == 1
        return is_alike and self._hierarchy.has_same_parameters(function, other)

    def _fits(self, signature: Signature, call: nodes.Call, arguments: Sequence[Type | None]) -> list[int] | None:
        count = len(arguments) + len(call.keywords)
        if not signature.takes(count) or any(name not in signature.names for name in call.keywords):
            return None
        fits = [int(not signature.is_variadic and count == len(signature.parameters))]
        for position, (written, actual) in enumerate(zip(call.arguments, arguments, strict=True)):
            declared = signature.parameter_for(position, written)
            if isinstance(written, nodes.Function | nodes.Reference):
                fits.append(self._fit_of_lambda(declared, written))
            else:
                fits.append(2 * self._match(declared, actual))
        return fits

    def _fit_of_lambda(self, declared: Type | None, written: nodes.Function | nodes.Reference) -> int:
        wanted = self._signatures.as_function(declared)
        if wanted is None:
            return -1 if declared and isinstance(declared.head, TypeSymbol) else 0
        count = len(wanted.arguments) - 1 - (wanted.head == RECEIVER_FUNCTION)
        if isinstance(written, nodes.Function) and max(len(written.parameters), 1) != max(count, 1):
            return -1
        return 2 * _MIN_SURE_FIT

    def _match(self, declared: Type | None, actual: Type | None) -> int:
        """As `Signatures.match`, but the type arguments count too."""
        fit = self._signatures.match(declared, actual)
        if declared and actual and fit < 0 and self._is_collection(declared) and self._is_collection(actual):
            return 0  # every literal is taken for a list
        seen = self._hierarchy.as_ancestor(actual, declared.head) if declared and declared.arguments else None
        if declared and seen and (seen.head == CLASS or not isinstance(seen.head, str)):
            inner = [self._match(*pair) for pair in zip(declared.arguments, seen.arguments, strict=False)]
            return -1 if min(inner, default=0) < 0 else fit + (min(inner, default=0) >= _MIN_SURE_FIT)
        return fit

    def _is_collection(self, value: Type) -> bool:
        head = value.head
        if not isinstance(head, TypeSymbol) or head.module.path:
            return False
        return bool(self._hierarchy.as_ancestor(value, self._names.builtin(head.module, "Iterable").head))

    def _extending(self, symbols: list[Symbol], receiver: Type | None) -> Candidates:
        found: Candidates = {}
        for symbol in symbols[:MAX_OVERLOADS]:
            if isinstance(symbol, FunctionSymbol) and symbol.node.receiver:
                declared = self._signatures.of(symbol).receiver
                bound = self._hierarchy.upper_bound(declared)
                if (fit := self._match(declared, receiver)) >= 0:
                    depth = (
                        len(self._hierarchy.ancestors(bound.head)) if bound and type(bound.head) is TypeSymbol else 0
                    )
                    is_sure = fit >= _MIN_SURE_FIT or (bound is None and not is_unknown(receiver))
                    found[symbol] = Candidate(receiver, 0, is_sure, 2 * fit + min(depth, _MIN_SURE_FIT))
        return found

    def common(self, receiver: Type | None) -> Type | None:
        """Of several types, their nearest common ancestor."""
        if receiver is None or receiver.head != UNION:
            return receiver
        first, *others = receiver.arguments
        heads = self._hierarchy.ancestors(first.head) if first and isinstance(first.head, TypeSymbol) else ()
        shared = (head for head in heads if all(self._hierarchy.as_ancestor(other, head) for other in others))
        return self._hierarchy.as_ancestor(first, next(shared, None)) or first

    def _with_companion(self, receiver: Type) -> list[Type]:
        instance = receiver.arguments[0] if receiver.head == CLASS else receiver
        nested = instance.head.node.types if instance and isinstance(instance.head, TypeSymbol) else []
        if not (instance and isinstance(instance.head, TypeSymbol) and nested and "companion" in nested[-1].modifiers):
            return [receiver]
        return [receiver, Type(instance.head.members[nested[-1].name][-1])]

    def _find_top_level(self, module: Module, name: str) -> list[list[Symbol]]:
        """By level: what is imported by name, what the package declares, what wildcards import, and the library."""
        by_name: list[Symbol] = []
        by_wildcard: list[Symbol] = []
        for imported in module.file.imports:
            holder, _, last = imported.module.rpartition(".")
            if imported.name == "*":
                by_wildcard += self._inside(module, imported.module, name)
            elif (imported.alias or last) == name:
                by_name += self._inside(module, holder, last)
        own = [*module.members.get(name, ()), *self._in_package(module, module.file.package, name)]
        return [by_name, own, by_wildcard, self._names.library(module).members.get(name, [])]

    def _inside(self, module: Module, holder: str, name: str) -> list[Symbol]:
        """A package, or a type."""
        if found := self._in_package(module, holder, name):
            return found
        if not holder.rpartition(".")[2][:1].isupper():
            return []
        owners = self._names.lookup(module, holder) or self._names.lookup(module, holder.rpartition(".")[0])
        if not (isinstance(owners, list) and isinstance(owners[0], TypeSymbol) and owners[0].module.path):
            return []
        return [symbol for owner in self._with_companion(Type(owners[0])) for symbol in self._members.find(owner, name)]

    def _in_package(self, module: Module, package: str, name: str) -> list[Symbol]:
        paths = self._declaring(package, module.file.role == "test").get(name, [])
        nearest = sorted(paths, key=lambda path: -len(commonpath((path, module.path))))[:MAX_OVERLOADS]
        return [
            symbol
            for other in map(self._names.module, nearest)
            for symbol in other.members.get(name, ())
            if other is module or not (isinstance(symbol, FunctionSymbol) and "private" in symbol.node.modifiers)
        ]

    def _index_package(self, package: str, with_tests: bool) -> dict[str, list[str]]:
        declaring: dict[str, list[str]] = {}
        for file in self._inputs.read_package(package):
            names = (found[0] for name in file.declared if (found := _DECLARED_NAME.match(name)))
            for name in dict.fromkeys(names) if with_tests or file.role != "test" else ():
                declaring.setdefault(name, []).append(file.path)
        return declaring


def is_unknown(value: Type | None) -> bool:
    if value and isinstance(value.head, TypeParameter):
        return not value.head.scope.module.path  # a library's, which nothing has bound
    return value is None or value.head == FOREIGN


def _plain(symbols: list[Symbol], receiver: Type | None) -> Candidates:
    return {
        symbol: Candidate(receiver, 0, True)
        for symbol in symbols
        if not (isinstance(symbol, FunctionSymbol) and symbol.node.receiver)
    }
