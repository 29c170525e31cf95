"""Everything that one file's code calls and names."""

import os
from functools import cache, cached_property

from archmate.languages.traits import CLASS
from archmate.semantics.calls import CallSite
from archmate.semantics.evaluator import Evaluator
from archmate.semantics.program import Program
from archmate.semantics.symbols import FunctionSymbol, Module, Symbol, TypeSymbol
from archmate.semantics.types import FOREIGN, Type
from archmate.syntax import nodes
from archmate.syntax.helpers import calls_in, last_name, root_name


class Usages(Evaluator):
    is_quiet = False

    def __init__(self, program: Program, path: str) -> None:
        program.inputs.read_content(path)
        super().__init__(program, program.module(path))
        self.program = program
        self.tree = program.sources.trees.tree(path)
        self.calls: list[CallSite] = []
        """Each after those in its receiver and its arguments."""
        self.unresolved: list[CallSite] = []
        """The calls with no target that may have one in the repository."""
        self._handed_over: dict[Symbol, list[TypeSymbol]] = {}
        """The classes that each function has passed to libraries, which may give back their instances."""
        self.references: dict[tuple[Symbol, Symbol], str] = {}
        """The name under which one declaration first uses another."""
        self.failed: dict[Symbol, str] = {}
        """Why the code of a declaration could not be followed."""
        self._walk(self.module, self.tree)

    @cached_property
    def text(self) -> str:
        return self.program.sources.repository.read(self.module.path) or ""

    def note_call(self, site: CallSite) -> None:
        if self.is_quiet:
            return
        self.calls.append(site)
        if site.target is None:
            if site.is_ambiguous or (isinstance(site.call.callee, nodes.Attribute) and self._may_be_own(site.receiver)):
                self.unresolved.append(site)
            for argument in site.arguments:
                if argument and argument.head == CLASS:
                    self._handed_over.setdefault(self.inside, []).extend(_own_types(argument))

    def note_use(self, symbol: Symbol, written: str) -> None:
        if symbol.module.path and not self.is_quiet:
            self.references.setdefault((self.inside, symbol), written)

    def declared(self, written: str) -> Type | None:
        if not written:
            return None
        value = self.names.resolve(written, self.inside)
        for symbol in _own_types(value):
            self.note_use(symbol, symbol.name)
        return value

    def guess(self, site: CallSite) -> list[Symbol]:
        """The one method of that name on a class that a library was given, or else among the imported types."""
        if site.name in self._library_methods or not self._may_be_own(site.receiver):
            return []
        found: list[Symbol] = []
        if (
            site.receiver
            and isinstance(site.call.callee, nodes.Attribute)
            and type(site.call.callee.owner) is nodes.Name
        ):
            start = site.receiver.arguments[0]
            classes = _own_types(start) if start and start.head == CLASS else self._handed_over.get(self.inside, [])
            found = [member for owner in classes for member in self.hierarchy.members(owner, site.name)[:1]]
        methods = [
            symbol for symbol in found or self._imported_methods.get(site.name, []) if type(symbol) is FunctionSymbol
        ]
        if len({method.owner for method in methods}) != 1 or (not found and self._extends_library_method(methods[0])):
            return []
        count = len(site.call.arguments) + len(site.call.keywords)
        return [method for method in dict.fromkeys(methods) if self.signatures.of(method).takes(count)]

    def _extends_library_method(self, method: FunctionSymbol) -> bool:
        """Then every heir of that library's class has a method of the name, as each of Django's models has `save`."""
        if not (self.traits.dynamic and isinstance(method.owner, TypeSymbol) and method.owner.node.supertypes):
            return False
        calls = calls_in(self.program.definition(method).body)
        return any(root_name(call) == "super" and last_name(call) == method.name for call in calls)

    def _may_be_own(self, receiver: Type | None) -> bool:
        """With static types, a library gives a type of the repository only where it was told of one."""
        if receiver is None or receiver.head != FOREIGN:
            return receiver is None
        return self.traits.dynamic or bool(self._handed_over.get(self.inside) or _own_types(receiver))

    @cached_property
    def _imported_methods(self) -> dict[str, list[FunctionSymbol]]:
        sources = self.program.sources
        methods: dict[str, list[FunctionSymbol]] = {}
        for target in sources.targets_of(self.module.path):
            for symbol in self.names.module(target).declared if target in sources.files else ():
                is_method = isinstance(symbol, FunctionSymbol) and isinstance(symbol.owner, TypeSymbol)
                if is_method and {"static", "private", "constructor"}.isdisjoint(symbol.node.modifiers):
                    methods.setdefault(symbol.name, []).append(symbol)  # type: ignore[arg-type]
        return methods

    @cached_property
    def _library_methods(self) -> set[str]:
        return _names_declared_in(self.names.library(self.module))

    def _walk(self, owner: Symbol, holder: nodes.Declarations | nodes.Type) -> None:
        self._follow(owner, holder)
        for function in holder.functions:
            self._follow(self.module.symbol_of(function) or owner, function)
        for nested in holder.types:
            self._walk(self.module.symbol_of(nested) or owner, nested)

    def _follow(self, symbol: Symbol, node: nodes.Declarations | nodes.Type | nodes.Function) -> None:
        try:
            self.enter(symbol)
            if type(node) is nodes.Declarations:
                self.run_body(node.statements)
            elif type(node) is nodes.Type:
                self._initialize(node)
            elif type(node) is nodes.Function and type(symbol) is FunctionSymbol:
                self.annotate(node.annotations)
                self.run_function(node, symbol)
        except (RecursionError, LookupError, ValueError) as error:  # one odd function must not fail the graph
            if os.environ.get("ARCHMATE_DEBUG") and not isinstance(error, RecursionError):
                raise
            self.is_quiet = False
            self.failed[symbol] = "nested too deeply" if isinstance(error, RecursionError) else "not understood"

    def _initialize(self, declared: nodes.Type) -> None:
        self.annotate(declared.annotations)
        for written in declared.supertypes:
            self.declared(written)
        for field in declared.fields:
            self.annotate(field.annotations)
            expected = self.declared(field.type)
            if field.value:
                self.expecting(field.value, expected)
        self.run_body(declared.statements)


@cache
def _names_declared_in(library: Module) -> set[str]:
    return {symbol.name for symbol in library.declared}


def _own_types(value: Type | None) -> list[TypeSymbol]:
    """The repository's types among it and its arguments."""
    parts, found = [value], []
    for part in parts:
        if part:
            parts += part.arguments
            if type(part.head) is TypeSymbol and part.head.module.path:
                found.append(part.head)
    return found
