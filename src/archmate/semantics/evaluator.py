"""The types of expressions, found by walking a body's statements in order. Nothing is run."""

from collections.abc import Callable, Iterable

from archmate.languages.traits import CLASS, NULL
from archmate.semantics.calls import CallResolver
from archmate.semantics.scopes import Semantics
from archmate.semantics.signatures import is_variadic
from archmate.semantics.symbols import FunctionSymbol, Symbol, TypeSymbol
from archmate.semantics.types import FOREIGN, MAX_SIZE, Type, bounded, class_of, substitute, union
from archmate.syntax import nodes
from archmate.syntax.helpers import dotted
from archmate.syntax.type_refs import (
    ARRAY,
    FUNCTION,
    INTERSECTION,
    MAP,
    RECEIVER_FUNCTION,
    RECORD,
    TUPLE,
    TypeRef,
    parse_type,
)

_MAX_TUPLE = 4
_SHAPED_BY_PLACE = frozenset({nodes.Call, nodes.Function, nodes.Reference, nodes.Record})


class Evaluator(CallResolver):
    def __init__(self, semantics: Semantics, inside: Symbol) -> None:
        super().__init__(semantics, inside)
        self.returned: list[Type | None] = []
        self._result: Type | None = None
        self._unpacked: Type | None = None
        self._local_functions: list[nodes.Function] = []
        self._literals = self.names.literals(self.module)

    def type_of(self, node: nodes.Expression) -> Type | None:
        return _READERS[type(node)](self, node)

    def expecting(self, node: nodes.Expression, expected: Type | None) -> Type | None:
        """For a place whose own type can tell those of a lambda's parameters."""
        if expected and type(node) in _SHAPED_BY_PLACE:
            return _READERS[type(node)](self, node, expected)
        return _READERS[type(node)](self, node)

    def run_function(self, node: nodes.Function, symbol: FunctionSymbol) -> None:
        """`node` is from the whole tree, and so has its body."""
        self.start_function(symbol)
        self.run_body(node.body)

    def start_function(self, symbol: FunctionSymbol) -> None:
        self.enter(symbol)
        node, parameters = symbol.node, symbol.node.parameters
        self.line, self.returned, self._result = node.line, [], self.declared(node.returns)
        if node.receiver:
            receiver = self.declared(node.receiver.type)
            if self.traits.extension_functions and receiver:
                self.receivers = receiver, *self.receivers
            self.locals[node.receiver.name] = receiver
        elif self.traits.explicit_self and self.receivers and parameters and "static" not in node.modifiers:
            own, *parameters = parameters
            self.locals[own.name] = class_of(self.receivers[0]) if "class" in node.modifiers else self.receivers[0]
        stated = self.signatures.as_function(self.declared(node.type)) if node.type else None
        self._bind_parameters(parameters, stated.arguments[:-1] if stated else ())

    def run_body(self, statements: Iterable[nodes.Statement]) -> None:
        outer, self._local_functions = self._local_functions, []
        self.run(statements)
        for function in self._local_functions:  # last, since they can use what is declared after them
            self._closure(function)
        self._local_functions = outer

    def run(self, statements: Iterable[nodes.Statement]) -> None:
        for statement in statements:
            if type(statement) is nodes.Assignment:
                self._assign(statement)
            elif type(statement) is nodes.Return:
                self.returned.append(self.expecting(statement.value, self._result))
            elif type(statement) is nodes.Loop:
                self._loop(statement)
            elif type(statement) is nodes.Function and statement.name:
                self._define(statement)
            elif not self.is_quiet or isinstance(statement, nodes.Opaque):
                _READERS[type(statement)](self, statement)

    def annotate(self, annotations: list[nodes.Call]) -> None:
        for annotation in () if self.is_quiet else annotations:
            self.call(annotation)

    def _bind_parameters(self, parameters: list[nodes.Variable], given: tuple[Type | None, ...]) -> None:
        for position, parameter in enumerate(parameters):
            value = self.declared(parameter.type) or (given[position] if position < len(given) else None)
            if value and is_variadic(parameter) and "..." not in parameter.type and "rest" not in parameter.modifiers:
                value = self.names.builtin(self.module, ARRAY, value)
            if parameter.value:
                default = self.expecting(parameter.value, value)
                value = value or (default if _is_informative(default) else None)
            if parameter.annotations:
                self.annotate(parameter.annotations)
            self.locals[parameter.name] = value

    def _assign(self, node: nodes.Assignment) -> None:
        target = node.target
        if type(target) is not nodes.Name:
            if not self.is_quiet:
                self._unpacked = self.expecting(node.value, self.type_of(target))
            return
        declared = self.declared(node.type) if node.type else None
        value = None if declared and self.is_quiet else self.expecting(node.value, declared)
        if node.through and (methods := self.members.find(value, node.through)) and type(methods[0]) is FunctionSymbol:
            value = substitute(self.semantics.result_of(methods[0]), self.bindings(value, methods[0])) or value
        if self.traits.multiple_results and type(node.value) is not nodes.Element:
            self._unpacked = value
            value = self.item(value, 0) if value and value.head == TUPLE else value
        name = target.id
        if self.narrowed:
            self.narrowed.pop(name, None)
        if declared or node.declares or (self.traits.explicit_self and name not in self.locals):
            self.locals[name] = declared or value
        elif name not in self.locals:
            self.value_of_name(name)
        elif self.traits.dynamic and _is_informative(value):
            if self.traits.explicit_self or not _is_informative(self.locals[name]):
                self.locals[name] = value
        elif self.locals[name] is None:
            self.locals[name] = value

    def _loop(self, loop: nodes.Loop) -> None:
        over = self.type_of(loop.over)
        if loop.key:
            keyed = self.hierarchy.as_ancestor(over, self.names.builtin(self.module, MAP).head)
            self.locals[loop.key] = keyed.arguments[0] if keyed and keyed.arguments else self.item(over, None, "Keys")
        element = self.declared(loop.type) or self.item(over, protocol="Iterable")
        if element is None and self.traits.operator_methods:
            element = self.implied_call(self.implied_call(over, "iterator"), "next")
        self.locals[loop.variable] = element
        if "," in loop.variable:
            self._bind_pattern(parse_type(f"({loop.variable})"), element)
        self.run(loop.body)

    def _bind_pattern(self, pattern: TypeRef, value: Type | None) -> None:
        """`a, (b, c)` has the shape of a tuple type."""
        if pattern.name != TUPLE:
            self.locals[pattern.name] = value
        for position, part in enumerate(pattern.arguments):
            self._bind_pattern(part, self.item(value, position, "Iterable"))

    def _define(self, function: nodes.Function) -> None:
        if self.module.symbol_of(function):
            return
        result = self.declared(function.returns)
        self.locals[function.name] = Type(FUNCTION, (result,))
        if not function.returns and self.traits.infers_results:
            was_quiet, self.is_quiet = self.is_quiet, True
            self.locals[function.name] = self._closure(function)
            self.is_quiet = was_quiet
        if not self.is_quiet:
            self._local_functions.append(function)

    def _closure(self, node: nodes.Function, expected: Type | None = None) -> Type | None:
        symbol = self.module.symbol_of(node) if self.inside.owner is None or type(self.inside) is TypeSymbol else None
        if isinstance(symbol, FunctionSymbol) and self.is_quiet:
            return Type(symbol)
        expected = self.settled(self.declared(node.type) if node.type else expected)
        wanted = self.signatures.as_function(expected) if expected else None
        given = wanted.arguments[:-1] if wanted else ()
        saved = self.inside, self.locals, self.receivers, self.returned, self._result
        self.annotate(node.annotations)
        self.inside, self.locals, self.returned = symbol or self.inside, self.locals.copy(), []
        self._result = declared = self.declared(node.returns)
        if wanted and not declared:
            self._result = wanted.arguments[-1]
        if wanted and wanted.head == RECEIVER_FUNCTION:
            self.locals["this"], *rest = given
            self.receivers, given = (*filter(None, given[:1]), *self.receivers), tuple(rest)
        elif node.receiver and self.traits.extension_functions:
            self.locals["this"] = receiver = self.declared(node.receiver.type)
            self.receivers = *filter(None, [receiver]), *self.receivers
        if self.traits.implicit_parameter and not (node.parameters or node.name) and (given or not wanted):
            self.locals[self.traits.implicit_parameter] = given[0] if given else None
        self._bind_parameters(node.parameters, given)
        parameters = given if wanted else [self.locals[parameter.name] for parameter in node.parameters]
        self.run_body(node.body)
        value = Type(symbol) if symbol else bounded(Type(FUNCTION, (*parameters, declared or union(self.returned))))
        self.inside, self.locals, self.receivers, self.returned, self._result = saved
        return value

    def _attribute(self, node: nodes.Attribute) -> Type | None:
        receiver, found = self.select(node, self.line)
        if found:
            return self.value_of(found, receiver, node.name)
        return self.undeclared_member(receiver, node.name) if receiver else None

    def _concatenation(self, node: nodes.Concatenation) -> Type | None:
        parts = list(map(self.type_of, node.parts))
        return self._literals[str] if self._literals[str] in parts else next(filter(_is_informative, parts), None)

    def _items(self, node: nodes.Items) -> Type | None:
        items = list(map(self.type_of, node.items))
        if node.type == TUPLE and len(items) <= _MAX_TUPLE:
            return bounded(Type(TUPLE, tuple(items)))
        if node.type and node.type != TUPLE:
            return self.declared(node.type)
        return bounded(self.names.builtin(self.module, ARRAY, union(items[:_MAX_TUPLE])))

    def _record(self, node: nodes.Record, expected: Type | None = None) -> Type | None:
        fields: list[Type | None] = []
        for key, written in node.entries.items():
            if type(written) is nodes.Spread:
                more = self.type_of(written.value)
                fields += more.arguments[:MAX_SIZE] if more and more.head == RECORD else ()
            else:
                is_told = expected and type(written) in (nodes.Function, nodes.Record)
                value = self.expecting(written, self.value_of_member(expected, key) if is_told else None)
                fields.append(Type(key, (value,)))
        if node.type == MAP:
            values = (field.arguments[0] for field in fields[:_MAX_TUPLE] if field)
            return bounded(self.names.builtin(self.module, MAP, None, union(values)))
        return self.declared(node.type) or Type(RECORD, tuple(fields))

    def _choice(self, node: nodes.Choice) -> Type | None:
        self._opaque(nodes.Opaque(node.conditions))
        options = list(map(self.type_of, node.options))
        if self.traits.extension_functions and (known := list(filter(_is_informative, options))):
            return self.semantics.extensions.common(union(known))
        return next(filter(_is_informative, options), None) or union(options)

    def _required(self, node: nodes.Required) -> Type | None:
        meaning = self.names.imported(self.module, node.module)
        if isinstance(meaning, list):
            return self.value_of(meaning, None, "")
        return self.library_value(meaning) if meaning else None

    def _opaque(self, node: nodes.Opaque) -> None:
        for inner in node.inner:
            if not self.is_quiet or isinstance(inner, nodes.Opaque):
                self.type_of(inner)

    def _index(self, node: nodes.Index) -> Type | None:
        owner, *keys = [*map(self.type_of, node.inner), None]
        if self.traits.operator_methods:
            return self.implied_call(owner, "get", *keys[:-1]) or self.item(owner)
        key = node.inner[-1].value if node.inner and isinstance(node.inner[-1], nodes.Constant) else None
        if owner and owner.head == CLASS and (instance := owner.arguments[0]):  # a generic class with its arguments
            arguments = tuple(part.arguments[0] if part and part.head == CLASS else None for part in keys[:-1])
            return class_of(Type(instance.head, arguments))
        if owner and type(owner.head) is FunctionSymbol:
            return owner
        if owner and owner.head == RECORD:
            values = (field.arguments[0] for field in owner.arguments if field and key in (None, field.head))
            return next(filter(None, values), None)
        return self.item(owner, key if isinstance(key, int) and key >= 0 else None)

    def _element(self, node: nodes.Element) -> Type | None:
        if node.inner:
            self._unpacked = self.type_of(node.inner[0])
        value = self._unpacked
        if node.position == nodes.DELEGATED:
            return self.implied_call(value, "getValue") or self.implied_call(value, "getValue", None, None)
        part = self._component(value, node.position) if self.traits.operator_methods else None
        self._unpacked = value
        return part or self.item(value, node.position, "Iterable")

    def _component(self, value: Type | None, position: int) -> Type | None:
        """Unless a method says otherwise, the parts of an object are the parameters of its primary constructor."""
        if part := self.implied_call(value, f"component{position + 1}"):
            return part
        constructors = value.head.constructors if value and isinstance(value.head, TypeSymbol) else []
        names = self.signatures.of(constructors[0]).names if constructors else ()
        return self.value_of_member(value, names[position]) if position < len(names) else None

    def _binding(self, node: nodes.Binding) -> Type | None:
        self.locals[node.name] = value = self.type_of(node.inner[0])
        return value

    def _cast(self, node: nodes.Cast) -> Type | None:
        value = self.type_of(node.value)
        return self.declared(node.type) or value

    def _type_test(self, node: nodes.TypeTest) -> Type | None:
        self._opaque(node)
        tested = self.declared(node.type)
        if node.name:
            self.locals[node.name] = tested
        elif node.inner:
            self.narrow(node.inner[0], tested, node.end_line)
        return self._literals[bool]

    def _comprehension(self, node: nodes.Comprehension) -> Type | None:
        outer, self.locals = self.locals, self.locals.copy()
        for clause in node.inner[1:]:
            match clause:
                case nodes.Opaque([target, source]):
                    self._bind_pattern(_pattern(target), self.item(self.type_of(source), protocol="Iterable"))
                case _:
                    self.type_of(clause)
        element = self.type_of(node.inner[0]) if node.inner else None
        self.locals = outer
        return bounded(self.names.builtin(self.module, ARRAY, element))

    def _local_class(self, node: nodes.LocalClass) -> Type | None:
        """Its methods count as lambdas of the code around it, with its supertype as one more receiver."""
        base = self.declared(node.supertype)
        saved = self.locals, self.receivers
        self.locals = self.locals.copy()
        for member in () if self.is_quiet else node.inner:
            if isinstance(member, nodes.Function) and base:
                self.receivers = Type(INTERSECTION, (base,)), *saved[1]
            self.type_of(member)
        self.locals, self.receivers = saved
        return base


_NULL = Type(NULL)
_READERS: dict[type, Callable[..., Type | None]] = {
    nodes.Name: lambda walk, node: walk.value_of_name(node.id),
    nodes.Constant: lambda walk, node: walk._literals.get(type(node.value), _NULL),
    nodes.Call: Evaluator.call,
    nodes.Attribute: Evaluator._attribute,
    nodes.Reference: Evaluator.reference,
    nodes.Function: Evaluator._closure,
    nodes.Concatenation: Evaluator._concatenation,
    nodes.Items: Evaluator._items,
    nodes.Record: Evaluator._record,
    nodes.Choice: Evaluator._choice,
    nodes.Spread: lambda walk, node: walk.item(walk.type_of(node.value), protocol="Iterable"),
    nodes.Required: Evaluator._required,
    nodes.Opaque: Evaluator._opaque,
    nodes.Index: Evaluator._index,
    nodes.Slice: lambda walk, node: next(iter(list(map(walk.type_of, node.inner))), None),
    nodes.Binding: Evaluator._binding,
    nodes.Element: Evaluator._element,
    nodes.Cast: Evaluator._cast,
    nodes.TypeTest: Evaluator._type_test,
    nodes.Comprehension: Evaluator._comprehension,
    nodes.LocalClass: Evaluator._local_class,
}
"""Not bound to an instance, since that would be a reference cycle, and keep each file's tree in memory."""


def _is_informative(value: Type | None) -> bool:
    """Not null, an empty collection, or some result of a library."""
    return value is not None and value.head not in (NULL, FOREIGN) and (not value.arguments or any(value.arguments))


def _pattern(target: nodes.Expression) -> TypeRef:
    return (
        TypeRef(TUPLE, tuple(map(_pattern, target.items)))
        if isinstance(target, nodes.Items)
        else TypeRef(dotted(target))
    )
