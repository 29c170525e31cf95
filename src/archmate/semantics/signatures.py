"""Function signatures: the choice among overloads, and what a call's arguments say of its type parameters."""

from collections.abc import Sequence
from typing import NamedTuple

from archmate.languages.traits import CLASS, NULL
from archmate.semantics.hierarchy import Hierarchy
from archmate.semantics.names import Names
from archmate.semantics.symbols import FunctionSymbol, TypeParameter, TypeSymbol
from archmate.semantics.types import FOREIGN, Bindings, Type, is_generic, substitute
from archmate.store.tracking import Tracker
from archmate.syntax import nodes
from archmate.syntax.type_refs import FUNCTION, RECEIVER_FUNCTION, UNION

MAX_OVERLOADS = 100
_VARIADIC = frozenset({"vararg", "rest", "*"})
_MISMATCH, _VARIADIC_LAST, _DOUBTFUL, _POSSIBLE, _INHERITED, _EXACT = -100, -20, 0, 1, 3, 5


class Signature(NamedTuple):
    names: tuple[str, ...]
    parameters: tuple[Type | None, ...]
    """That of a variadic parameter is the type of each argument."""
    result: Type | None
    receiver: Type | None
    """Of an extension function."""
    required: int
    is_variadic: bool
    is_generic: bool

    def parameter(self, position: int) -> Type | None:
        if position < len(self.parameters):
            return self.parameters[position]
        return self.parameters[-1] if self.is_variadic else None

    def parameter_for(self, position: int, argument: nodes.Expression) -> Type | None:
        is_trailing = isinstance(argument, nodes.Function) and "trailing" in argument.modifiers
        return self.parameters[-1] if is_trailing and self.parameters else self.parameter(position)

    def takes(self, count: int) -> bool:
        return self.required <= count and (self.is_variadic or count <= len(self.parameters))


_UNKNOWN = Signature((), (), None, None, 0, False, False)


class Signatures:
    def __init__(self, names: Names, hierarchy: Hierarchy, tracker: Tracker) -> None:
        self._names, self._hierarchy = names, hierarchy
        self.of = tracker.memoize(self._of, _UNKNOWN)
        self._only_method = tracker.memoize(self._find_only_method)

    def choose(
        self, overloads: Sequence[FunctionSymbol], call: nodes.Call, arguments: Sequence[Type | None]
    ) -> FunctionSymbol | None:
        """The one that fits best, and the nearest among equals. None if none takes that many arguments."""
        count = len(arguments) + len(call.keywords)
        fitting = [function for function in overloads[:MAX_OVERLOADS] if self.of(function).takes(count)]
        if len(fitting) < 2:
            return fitting[0] if fitting else None
        return max(fitting, key=lambda function: self._fit(self.of(function), call, arguments))

    def as_function(self, value: Type | None) -> Type | None:
        """The function type that a value of this type can be called as, or that a lambda must have to be one."""
        value = self._hierarchy.upper_bound(value)
        if value is None or value.head in (FUNCTION, RECEIVER_FUNCTION):
            return value if value and value.arguments else None
        if value.head == UNION:
            return next(filter(None, map(self.as_function, value.arguments)), None)
        if not isinstance(value.head, TypeSymbol):
            return None
        if method := self._only_method(value.head):
            signature = self.of(method)
            bindings = self._hierarchy.bindings(value, self._names.receiver_of(method))
            return substitute(Type(FUNCTION, (*signature.parameters, signature.result)), bindings)
        return self.as_function(self._hierarchy.as_ancestor(value, FUNCTION))

    def unify(self, declared: Type | None, actual: Type | None, bindings: Bindings) -> None:
        """Bind each type parameter in `declared` that is still free to its counterpart in `actual`."""
        if declared is None or actual is None or actual.head in (NULL, FOREIGN):
            return
        if isinstance(declared.head, TypeParameter):
            if not bindings.get(declared.head) and actual.head is not declared.head:
                bindings[declared.head] = actual
        elif declared.head == UNION:
            for option in sorted(filter(None, declared.arguments), key=lambda part: not part.arguments):
                self.unify(option, actual, bindings)
        elif declared.arguments:
            if actual.head in (FUNCTION, RECEIVER_FUNCTION):
                wanted = self.as_function(declared)
                seen: Type | None = actual
                if wanted and len(wanted.arguments) != len(actual.arguments):
                    self.unify(wanted.arguments[-1], actual.arguments[-1], bindings)
                    return
            else:
                wanted, seen = declared, self._hierarchy.as_ancestor(actual, declared.head)
            for inner, counterpart in zip(
                wanted.arguments if wanted else (), seen.arguments if seen else (), strict=False
            ):
                self.unify(inner, counterpart, bindings)

    def match(self, declared: Type | None, actual: Type | None) -> int:
        """How well a value fits a parameter. Below zero, it cannot."""
        if declared is None or actual is None or actual.head in (NULL, FOREIGN):
            return _POSSIBLE
        if declared.head == actual.head:
            return _EXACT
        if isinstance(declared.head, TypeParameter):
            bound = self._hierarchy.upper_bound(declared)
            return min(self.match(bound, actual), _INHERITED)
        if self._hierarchy.as_ancestor(actual, declared.head):
            return _INHERITED
        actual = self._hierarchy.upper_bound(actual)
        if actual is None or UNION in (actual.head, declared.head):
            return _POSSIBLE
        if isinstance(declared.head, TypeSymbol) and declared.head.module.path:
            return _MISMATCH
        heads = self._hierarchy.ancestors(actual.head) if isinstance(actual.head, TypeSymbol) else [actual.head]
        inherits_unknown = any(isinstance(head, str) and head != CLASS for head in heads)
        return _DOUBTFUL if inherits_unknown else _MISMATCH

    def method_set(self, symbol: TypeSymbol) -> dict[str, FunctionSymbol]:
        """All its methods, by a text that is the same for those with the same name, parameters and result."""
        methods: dict[str, FunctionSymbol] = {}
        for owner in self._hierarchy.lineage(symbol):
            for name, (member, *_) in self._hierarchy.own_members(owner).items():
                if isinstance(member, FunctionSymbol):
                    methods.setdefault(name, member)
        return {
            f"{name}{_spelt(Type('', (*self.of(method).parameters, self.of(method).result)))}": method
            for name, method in methods.items()
        }

    def _fit(self, signature: Signature, call: nodes.Call, arguments: Sequence[Type | None]) -> int:
        score = _VARIADIC_LAST * signature.is_variadic + _MISMATCH * sum(
            name not in signature.names for name in call.keywords
        )
        for position, (written, actual) in enumerate(zip(call.arguments, arguments, strict=True)):
            declared = signature.parameter(position)
            if isinstance(written, nodes.Function | nodes.Reference):
                wanted = self.as_function(declared)
                count = len(written.parameters) if isinstance(written, nodes.Function) else None
                fits = wanted and count in (None, len(wanted.arguments) - 1 - (wanted.head == RECEIVER_FUNCTION))
                score += _EXACT if fits else _POSSIBLE if wanted else _DOUBTFUL
            else:
                score += self.match(declared, actual)
        return score

    def _of(self, function: FunctionSymbol) -> Signature:
        node, traits, resolve = function.node, function.module.traits, self._names.resolve
        listed = [parameter for parameter in node.parameters if "**" not in parameter.modifiers]
        if traits.explicit_self and isinstance(function.owner, TypeSymbol) and "static" not in node.modifiers:
            listed = listed[1:]
        types = [resolve(parameter.type, function) for parameter in listed]
        variadic = [is_variadic(parameter) for parameter in listed]
        if variadic[-1:] == [True] and types[-1] and ("..." in listed[-1].type or "rest" in listed[-1].modifiers):
            types[-1] = next(iter(types[-1].arguments), None)
        required = sum(
            not (spread or parameter.value or "optional" in parameter.modifiers)
            for parameter, spread in zip(listed, variadic, strict=True)
        )
        result = resolve(node.returns, function)
        receiver = resolve(node.receiver.type, function) if node.receiver and traits.extension_functions else None
        names = tuple(parameter.name for parameter in listed)
        generic = any(map(is_generic, (*types, result)))
        return Signature(names, tuple(types), result, receiver, required, any(variadic), generic)

    def _find_only_method(self, symbol: TypeSymbol) -> FunctionSymbol | None:
        if symbol.node.kind != "interface" or not symbol.module.traits.single_method_interfaces:
            return None
        abstract = {
            member.name: member
            for ancestor in reversed(self._hierarchy.ancestors(symbol))
            if isinstance(ancestor, TypeSymbol)
            for members in ancestor.members.values()
            for member in members
            if isinstance(member, FunctionSymbol) and not {"default", "static"}.intersection(member.node.modifiers)
        }
        return abstract.popitem()[1] if len(abstract) == 1 else None


def _spelt(value: Type | None) -> str:
    if value is None or isinstance(value.head, TypeParameter):
        return "?"
    head = value.head if isinstance(value.head, str) else value.head.id
    return f"{head}({','.join(map(_spelt, value.arguments))})" if value.arguments else head


def is_variadic(parameter: nodes.Variable) -> bool:
    written = parameter.type
    return written.startswith("...") or written.endswith("...") or not _VARIADIC.isdisjoint(parameter.modifiers)
