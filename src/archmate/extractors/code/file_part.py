"""One source file's part of the graph."""

import re
from bisect import bisect
from collections.abc import Iterator
from itertools import accumulate

from archmate.extractors.parts import Certainty, Edge, EdgeKind, Gap, Node, Part
from archmate.semantics.symbols import FunctionSymbol, Module, Symbol, TypeSymbol
from archmate.semantics.types import name_of
from archmate.semantics.usages import Usages
from archmate.syntax import nodes
from archmate.syntax.helpers import last_name

_LOADERS = ("import_module", "__import__", "require", "import")
_NOT_INSTANTIATED = ("annotation", "interface", "alias", "struct")


def part_of(usages: Usages) -> Part:
    module = usages.module
    edges = [*_hierarchy(usages), *_calls(usages)]
    linked = {edge[:2] for edge in edges}
    edges += _references(usages, linked)
    return Part([_node(symbol) for symbol in module.declared], list(dict.fromkeys(edges)), list(_gaps(usages)))


def _node(symbol: TypeSymbol | FunctionSymbol) -> Node:
    declared, file = symbol.node, symbol.module.file
    tags = [*declared.modifiers, *[f"@{last_name(annotation)}" for annotation in declared.annotations]]
    role = "generated" if file.role == "production" and "generated" in tags else file.role
    place = file.path, declared.line, declared.end_line, (symbol.owner or symbol.module).id, role
    if type(declared) is nodes.Type:
        return Node(symbol.id, "type", symbol.name, *place, (declared.kind, *tags))
    return Node(symbol.id, "function", symbol.name, *place, tuple(tags))


def _hierarchy(usages: Usages) -> Iterator[Edge]:
    hierarchy, path = usages.hierarchy, usages.module.path
    for symbol in usages.module.types:
        line = symbol.node.line
        for constructor in symbol.constructors:  # a call to a type is its instantiation
            yield Edge(symbol.id, constructor.id, "calls", path, constructor.node.line)
        heads = (parent.head for parent in hierarchy.supertypes(symbol))
        parents = [head for head in heads if isinstance(head, TypeSymbol) and head.module.path]
        yield from (Edge(symbol.id, parent.id, "extends", path, line) for parent in parents)
        if not parents or usages.traits.structural_interfaces:
            continue
        for method, overridden in hierarchy.overrides_in(symbol):
            yield Edge(
                method.id, overridden.id, "overrides", path, method.node.line if method.owner is symbol else line
            )


def _calls(usages: Usages) -> Iterator[Edge]:
    path = usages.module.path
    for site in usages.calls:
        target = site.target
        if target is not None and target.module.path:
            is_named = isinstance(target, TypeSymbol) and target.node.kind in _NOT_INSTANTIATED
            kind: EdgeKind = "references" if is_named else "calls"
            certainty: Certainty = "guessed" if site.is_guessed else "resolved"
            yield Edge(site.caller.id, target.id, kind, path, site.call.line, certainty)


def _references(usages: Usages, linked: set[tuple[str, str]]) -> Iterator[Edge]:
    path, finder = usages.module.path, None
    for (user, used), written in usages.references.items():
        is_own = used.id in (user.id, (user.owner or user).id, usages.module.id)
        if not (is_own or isinstance(used, Module) or (user.id, used.id) in linked):
            linked.add((user.id, used.id))
            finder = finder or _Finder(usages.text)
            yield Edge(user.id, used.id, "references", path, finder.line_of(written, user))


class _Finder:
    """Names have no lines in the neutral syntax, so the first use of one is looked for in the text."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._starts = list(accumulate([len(line) + 1 for line in text.split("\n")], initial=0))

    def line_of(self, name: str, inside: Symbol) -> int:
        first, last, own = 1, len(self._starts), 1
        if type(inside) is FunctionSymbol or type(inside) is TypeSymbol:
            own, last = inside.node.line, inside.node.end_line
            first = min([own, *[annotation.line for annotation in inside.node.annotations]])
        text, starts = self._text, self._starts
        at, end = starts[min(first, len(starts)) - 1], starts[min(last, len(starts) - 1)]
        while (at := text.find(name, at, end)) >= 0:
            if (word := _WORD.match(text, at)) and word[0] == name:
                return bisect(starts, at)
            at += 1
        return own


_WORD = re.compile(r"(?<![\w$])[\w$]+")


def _gaps(usages: Usages) -> Iterator[Gap]:
    path = usages.module.path
    unresolved = {(site.caller.id, site.name): site.call.line for site in usages.unresolved[::-1]}
    yield from (Gap("call", path, line, name, caller) for (caller, name), line in unresolved.items())
    for site in usages.unresolved:
        if name_of(site.receiver).rpartition(".")[2] in _LOADERS:
            yield Gap("import", path, site.call.line, f"(a module loaded by name).{site.name}", site.caller.id)
    for symbol, reason in usages.failed.items():
        line = symbol.node.line if isinstance(symbol, TypeSymbol | FunctionSymbol) else 1
        yield Gap("file", path, line, reason, symbol.id)
    for symbol in usages.module.types:
        if symbol.node.supertypes and not usages.hierarchy.is_complete(symbol):
            yield Gap("type", path, symbol.node.line, "it inherits from itself, or from too many types", symbol.id)
