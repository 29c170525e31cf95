"""The body of a handler, or of a function that it calls."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property, partial

from archmate.semantics.calls import CallSite
from archmate.semantics.program import Program
from archmate.semantics.symbols import FunctionSymbol
from archmate.semantics.usages import Usages
from archmate.syntax import nodes
from archmate.syntax.helpers import dotted, walk

_AMBIENT = ("request", "call")
"""How Flask and Ktor name the request, which is no parameter there."""


class Code:
    def __init__(self, function: nodes.Function, file: "_File") -> None:
        self.function, self.module, self._file = function, file.usages.module, file
        self.nodes = list(walk(function.body))
        self.calls = [node for node in self.nodes if isinstance(node, nodes.Call)]
        made = (node for node in walk(self.returned()) if isinstance(node, nodes.Function))  # by a factory of handlers
        parameters = {parameter.name for found in (function, *made) for parameter in found.parameters}
        self._given = {*parameters, *_AMBIENT} - {"self", "cls", *self._assigned}

    def site(self, call: nodes.Call) -> CallSite | None:
        return self._file.sites.get(id(call))

    def assignment(self, node: nodes.Statement) -> nodes.Assignment | None:
        """The one that gives a local name its value."""
        found = self._assigned.get(node.id, []) if isinstance(node, nodes.Name) else []
        return found[0] if len(found) == 1 else None

    @property
    def lines(self) -> list[str]:
        return self._file.usages.text.split("\n")[self.function.line - 1 : self.function.end_line]

    def is_given(self, node: nodes.Statement) -> bool:
        """Whether it is one of the things that the function is handed, such as the request."""
        return dotted(node).removeprefix("self.") in self._given

    def returned(self) -> Iterator[nodes.Expression]:
        return (step.value for step in self.function.body if isinstance(step, nodes.Return))

    def inner(self, function: nodes.Function) -> "Code":
        return Code(function, self._file)

    @cached_property
    def _assigned(self) -> dict[str, list[nodes.Assignment]]:
        assigned = defaultdict(list)
        for node in self.nodes:
            if isinstance(node, nodes.Assignment) and isinstance(node.target, nodes.Name):
                assigned[node.target.id].append(node)
        return dict(assigned)


class _File:
    def __init__(self, program: Program, path: str) -> None:
        self.usages = Usages(program, path)
        self.sites = {id(site.call): site for site in self.usages.calls}
        self.functions = [node for node in walk(_top(self.usages.tree)) if isinstance(node, nodes.Function)]


class Bodies:
    def __init__(self, program: Program) -> None:
        self._file = cache(partial(_File, program))
        self.between = cache(self._between)

    def _between(self, path: str, first: int, last: int) -> Code | None:
        """The longest function that lies within these lines, or the innermost of those that fill them."""
        file = self._file(path)
        inside = (found for found in reversed(file.functions) if first <= found.line and found.end_line <= last)
        function = max(inside, key=lambda found: found.end_line - found.line, default=None)
        return Code(function, file) if function else None

    def of(self, target: object) -> Code | None:
        if not (isinstance(target, FunctionSymbol) and target.module.path):
            return None
        return self.between(target.module.path, target.node.line, target.node.end_line)

    def calls_on(self, path: str, line: int) -> list[CallSite]:
        return [site for site in self._file(path).usages.calls if site.call.line == line]


def _top(holder: nodes.Declarations | nodes.Type) -> Iterator[nodes.Statement]:
    yield from (*holder.functions, *holder.statements)
    if isinstance(holder, nodes.Type):
        yield from (field.value for field in holder.fields if field.value)
    for nested in holder.types:
        yield from _top(nested)
