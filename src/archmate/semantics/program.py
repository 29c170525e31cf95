"""The meaning of a repository's code. Every answer is worked out on demand, and records the files that it read."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import TypeVar, cast

from archmate.scanning.sources import Sources
from archmate.semantics.evaluator import Evaluator
from archmate.semantics.extensions import Extensions
from archmate.semantics.hierarchy import Hierarchy
from archmate.semantics.members import Members
from archmate.semantics.names import Names
from archmate.semantics.signatures import Signatures
from archmate.semantics.symbols import FunctionSymbol, Module, TypeSymbol, VariableSymbol
from archmate.semantics.types import Type, union
from archmate.syntax import nodes
from archmate.syntax.helpers import walk

Shared = TypeVar("Shared")

_TREES_KEPT = 40
_MAX_ASSIGNERS = 4

_Definitions = dict[tuple[int, int, str], nodes.Function]


class Program:
    def __init__(self, sources: Sources) -> None:
        self.sources, self.inputs = sources, sources.inputs
        self.names = Names(sources)
        self.hierarchy = Hierarchy(self.names, self.inputs, self.type_of_variable)
        self.signatures = Signatures(self.names, self.hierarchy, self.inputs)
        self.members = Members(self.names, self.hierarchy)
        self.extensions = Extensions(self.names, self.hierarchy, self.signatures, self.members, self.inputs)
        self._definitions: dict[Module, _Definitions] = {}
        self._variable_type = self.inputs.memoize(self._infer_variable)
        self._result = self.inputs.memoize(self._infer_result)
        self._assigners = self.inputs.memoize(self._find_assigners, {})
        self._assigned = self.inputs.memoize(self._infer_field)
        self._shared: dict[object, object] = {}

    def shared(self, make: Callable[["Program"], Shared]) -> Shared:
        """What an extractor needs for many files, made once and freed with the program."""
        if make not in self._shared:
            self._shared[make] = make(self)
        return cast(Shared, self._shared[make])

    def module(self, path: str) -> Module:
        """A source file's symbols. They hold its outline, so read its content too before you rely on their lines."""
        return self.names.module(path)

    def definition(self, function: FunctionSymbol) -> nodes.Function:
        """The function with its body."""
        module, node = function.module, function.node
        if not module.path:
            return node
        self.inputs.read_content(module.path)
        if module not in self._definitions:
            if len(self._definitions) >= _TREES_KEPT:
                del self._definitions[next(iter(self._definitions))]
            functions = _functions_in(self.sources.trees.tree(module.path))
            self._definitions[module] = {(found.line, found.end_line, found.name): found for found in functions}
        return self._definitions[module].get((node.line, node.end_line, node.name), node)

    def type_of_variable(self, variable: VariableSymbol) -> Type | None:
        return self._variable_type(variable)

    def result_of(self, function: FunctionSymbol) -> Type | None:
        if function.node.returns:
            return self.signatures.of(function).result
        return self._result(function) if function.module.traits.infers_results else None

    def assigned_field(self, owner: TypeSymbol, name: str) -> Type | None:
        """The type of what the class's own methods assign to this attribute of their receiver."""
        return self._assigned(owner, name) if name in self._assigners(owner) else None

    def _infer_variable(self, variable: VariableSymbol) -> Type | None:
        node, owner = variable.node, variable.owner or variable.module
        value = self.names.resolve(node.type, owner)
        if value is None and node.value:
            self.inputs.read_content(variable.module.path)
            written = nodes.Element([node.value], nodes.DELEGATED) if "delegated" in node.modifiers else node.value
            value = union([Evaluator(self, owner).type_of(written)])
        if value is None and isinstance(owner, TypeSymbol):
            if not owner.module.traits.dynamic:
                return self.names.resolve(owner.name, owner) if owner.node.kind == "enum" else None
            return self.assigned_field(owner, node.name)
        return value

    def _infer_result(self, function: FunctionSymbol) -> Type | None:
        evaluator = Evaluator(self, function)
        evaluator.run_function(self.definition(function), function)
        return union(evaluator.returned)

    def _find_assigners(self, owner: TypeSymbol) -> dict[str, list[tuple[FunctionSymbol, int]]]:
        """For each attribute, the methods that assign to it, with the position of the statement."""
        assigners: dict[str, list[tuple[FunctionSymbol, int]]] = {}
        methods = [method for found in owner.members.values() for method in found if type(method) is FunctionSymbol]
        for method in sorted(methods, key=lambda method: "constructor" not in method.node.modifiers):
            for position, statement in enumerate(self.definition(method).body):
                match statement:
                    case nodes.Assignment(nodes.Attribute(nodes.Name("self" | "this" | "cls"), name)):
                        assigners.setdefault(name, []).append((method, position))
        return assigners

    def _infer_field(self, owner: TypeSymbol, name: str) -> Type | None:
        for method, position in islice(self._assigners(owner)[name], _MAX_ASSIGNERS):
            *before, assignment = self.definition(method).body[: position + 1]
            assert isinstance(assignment, nodes.Assignment)
            evaluator = Evaluator(self, method)
            evaluator.start_function(method)
            if any(isinstance(node, nodes.Name) for node in walk([assignment])):
                evaluator.run(before)
            if value := evaluator.declared(assignment.type) or union([evaluator.type_of(assignment.value)]):
                return value
        return None


def _functions_in(holder: nodes.Declarations | nodes.Type) -> Iterator[nodes.Function]:
    yield from holder.functions
    for nested in holder.types:
        yield from _functions_in(nested)
