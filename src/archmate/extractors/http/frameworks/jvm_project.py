"""Questions that Spring and JAX-RS both ask of the semantic layer: methods, inherited annotations and their values."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from archmate.extractors.http.endpoint import Endpoint, UnresolvedRoute
from archmate.extractors.http.openapi import documented_api
from archmate.extractors.http.search import Search
from archmate.extractors.http.values import Class, Closure, Scope, Value, flat
from archmate.semantics.symbols import FunctionSymbol, Symbol, TypeSymbol
from archmate.syntax import nodes as d
from archmate.syntax.helpers import dotted, last_name

if TYPE_CHECKING:
    from archmate.extractors.http.access.code import Code
    from archmate.extractors.http.engine import Engine

FAMILY = "jvm"
_MAX_META_DEPTH = 3

Method = list[FunctionSymbol]
"""A method, and then those that it overrides."""


class Annotation(NamedTuple):
    name: str
    attributes: dict[str, list[Value]]
    """Folded. Arguments with no name are under `value`."""
    file: str
    line: int

    def values(self, *names: str) -> list[Value]:
        return next(filter(None, map(self.attributes.get, names)), [])


class Project:
    """One for each stored result, since what it keeps is not tracked."""

    def __init__(self, search: Search, libraries: tuple[str, ...] = ()) -> None:
        """Only the annotations of these libraries count."""
        self.search, self.codebase, self.program = search, search.codebase, search.program
        self.names, self.hierarchy = self.program.names, self.program.hierarchy
        self.unresolved: list[UnresolvedRoute] = []
        self._libraries = libraries
        self._meanings: dict[tuple[str, str], TypeSymbol | str] = {}

    @cached_property
    def engine(self) -> "Engine":
        from archmate.extractors.http.interpreter import Interpreter

        return Interpreter(self.search, []).engine

    @cached_property
    def code(self) -> "Code":
        from archmate.extractors.http.access.code import Code

        return Code(self.engine)

    @cached_property
    def documented(self) -> list[Endpoint]:
        return documented_api(self.codebase).documented

    def report(self, file: str, line: int, reason: str) -> None:
        self.unresolved.append(UnresolvedRoute(file, line, reason))

    def files_naming(self, *names: str) -> list[str]:
        return self.search.naming(FAMILY, names)

    def classes_in(self, paths: Iterable[str]) -> list[TypeSymbol]:
        paths = list(paths)
        self.codebase.trees.parse(paths)
        for path in paths:
            self.codebase.inputs.read_content(path)
        return [symbol for path in paths for symbol in self.program.module(path).types]

    def class_named(self, written: str, scope: Symbol) -> TypeSymbol | None:
        """The repository's own type behind a written one."""
        found = self.names.resolve(written, scope)
        return found.head if found and isinstance(found.head, TypeSymbol) and found.head.module.path else None

    def symbol_of(self, value: Value) -> Symbol | None:
        """For a folded `Order.class`."""
        return self.program.module(value.file).symbol_of(value.type) if isinstance(value, Class) else None

    def library_bases(self, of: TypeSymbol) -> list[str]:
        """Its ancestors from outside the repository, named as they are imported."""
        heads = self.hierarchy.ancestors(of)
        outside = (head for head in heads if not (isinstance(head, TypeSymbol) and head.module.path))
        return [head.name if isinstance(head, Symbol) else str(head) for head in outside]

    def descendants(self, ancestors: list[TypeSymbol]) -> list[TypeSymbol]:
        """The concrete classes among these and beneath them."""
        found = dict.fromkeys(ancestors)
        parents = list(filter(is_extensible, found))
        while parents:
            paths = {*(parent.module.path for parent in parents), *self.files_naming(*(of.name for of in parents))}
            classes = (of for of in self.classes_in(sorted(paths)) if of not in found)
            heirs = [of for of in classes if not found.keys().isdisjoint(self.hierarchy.lineage(of))]
            found |= dict.fromkeys(heirs)
            parents = list(filter(is_extensible, heirs))
        return list(filter(is_concrete, found))

    def methods(self, of: TypeSymbol) -> list[Method]:
        by_name: dict[str, list[Method]] = defaultdict(list)
        for owner in self.hierarchy.lineage(of):
            self.codebase.inputs.read_content(owner.module.path)
            for function in _functions_of(owner):
                namesakes = by_name[function.name]
                nearer = (method for method in namesakes if method[-1].owner is not owner)
                if same := next((m for m in nearer if self.hierarchy.has_same_parameters(m[0], function)), None):
                    same.append(function)
                else:
                    namesakes.append([function])
        return [method for namesakes in by_name.values() for method in namesakes]

    def functions_in(self, paths: Iterable[str]) -> Iterator[tuple[d.Function, TypeSymbol, Scope]]:
        """Each method of the classes in these files, with the scope in which its expressions can be folded."""
        engine = self.engine
        for of in self.classes_in(paths):
            folded = engine.class_of(of.node, of.module.path)
            scope = engine.interpreter.names.scope_of(folded.file)
            for function in folded.type.functions:
                yield function, of, engine.scope_inside(Closure(function, scope, engine.instance_of(folded)))

    def fold(self, expression: d.Expression, inside: Symbol) -> Value:
        match expression:
            case d.Constant(value):
                return value
            case d.Items(items) if not any(isinstance(item, d.Spread) for item in items):
                return [self.fold(item, inside) for item in items]
        owner = inside if isinstance(inside, TypeSymbol) else inside.owner
        return self.engine.fold(expression, inside.module.path, owner.node if isinstance(owner, TypeSymbol) else None)

    def owners(self, values: Iterable[Value]) -> list[str]:
        """Packages as they are, and types by their ids."""
        return [value if isinstance(value, str) else getattr(self.symbol_of(value), "id", "?") for value in values]

    def on_class(self, of: TypeSymbol, *names: str) -> Annotation | None:
        """The nearest annotation of one of these names, on the class or an ancestor."""
        return self._nearest(self.hierarchy.lineage(of), names)

    def on_method(self, method: Method, *names: str) -> Annotation | None:
        return self._nearest(method, names)

    def among(self, calls: list[d.Call], on: Symbol, names: Collection[str], depth: int = 0) -> Annotation | None:
        """Also through the project's own annotations, whose attributes override those of the one that they carry."""
        for call in calls:
            meaning = self._meaning(call, on)
            if isinstance(meaning, str):
                if meaning in names:
                    return Annotation(meaning, self._attributes(call, on), on.module.path, call.line)
            elif depth < _MAX_META_DEPTH and (
                carried := self.among(meaning.node.annotations, meaning, names, depth + 1)
            ):
                attributes = carried.attributes | self._attributes(call, on)
                return Annotation(carried.name, attributes, on.module.path, call.line)
        return None

    def annotation_names(self, of: TypeSymbol) -> set[str]:
        """Those on the class and its ancestors, and those that they carry."""
        holders, names = self.hierarchy.lineage(of), set[str]()
        for holder in holders:
            names.update(map(last_name, holder.node.annotations))
            meanings = (self._meaning(call, holder) for call in holder.node.annotations)
            holders += [meaning for meaning in meanings if isinstance(meaning, TypeSymbol) and meaning not in holders]
        return names

    def _nearest(self, symbols: Iterable[TypeSymbol | FunctionSymbol], names: Collection[str]) -> Annotation | None:
        return next(filter(None, (self.among(symbol.node.annotations, symbol, names) for symbol in symbols)), None)

    def _meaning(self, call: d.Call, on: Symbol) -> TypeSymbol | str:
        """The project's own annotation, or the plain name of one of the libraries', or else nothing."""
        key = on.module.path, dotted(call.callee)
        if key not in self._meanings:
            meaning = self.names.lookup(on.module, key[1])
            if isinstance(meaning, list):
                own = (symbol for symbol in meaning if isinstance(symbol, TypeSymbol) and symbol.module.path)
                self._meanings[key] = next(own, meaning[0].name)
            else:
                is_ours = not meaning or meaning.startswith(self._libraries)
                self._meanings[key] = (meaning or key[1]).rpartition(".")[2] if is_ours else ""
        return self._meanings[key]

    def _attributes(self, call: d.Call, on: Symbol) -> dict[str, list[Value]]:
        written = call.keywords | ({"value": d.Items(call.arguments)} if call.arguments else {})
        return {name: flat(self.fold(value, on)) for name, value in written.items()}


def is_concrete(of: TypeSymbol) -> bool:
    return of.node.kind in ("class", "record", "object") and "abstract" not in of.node.modifiers


def is_extensible(of: TypeSymbol) -> bool:
    return of.node.kind == "interface" or not {"abstract", "open"}.isdisjoint(of.node.modifiers)


def _functions_of(owner: TypeSymbol) -> Iterator[FunctionSymbol]:
    """Those that are written in it, and a getter for each annotated property, as in Kotlin's `@get:GetMapping`."""
    for function in owner.node.functions:
        symbol = owner.module.symbol_of(function)
        if isinstance(symbol, FunctionSymbol) and {"constructor", "generated"}.isdisjoint(function.modifiers):
            yield symbol
    for field in owner.node.fields:
        if field.annotations:
            name = f"get{field.name[:1].upper()}{field.name[1:]}"
            node = d.Function(name, field.line, field.line, [], field.type, field.annotations, ["private"])
            getter = FunctionSymbol(node, owner, name, owner.qualified)
            getter.id = owner.id
            yield getter
