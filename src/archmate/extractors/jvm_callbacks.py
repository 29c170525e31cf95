"""Calls that no source shows: those of MapStruct's generated code, and Spring Security's when it checks a login."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

from archmate.extractors.jvm_hooks import in_one_program
from archmate.extractors.linking import Linking
from archmate.extractors.parts import Edge, Part

if TYPE_CHECKING:
    from archmate.semantics.usages import Usages

_SECURITY = "org.springframework.security."
_CHECKS_LOGIN = {"UserDetailsService": "loadUserByUsername", "AuthenticationProvider": "authenticate"}

_Fact = tuple[Literal["calls", "logs in", "checks login"], str, str, int]
"""What a function does, its id, the id of what it calls if that is known, and the line."""


def facts_in(usages: "Usages") -> list[_Fact]:
    imported = [found.module for found in usages.module.file.imports]
    readers = {"org.mapstruct": _mapper_calls, _SECURITY: _logins}
    used = (read for library, read in readers.items() if any(name.startswith(library) for name in imported))
    return [fact for read in used for fact in read(usages)]


def link(linking: Linking) -> Part:
    from archmate.extractors.storage.relations import shared
    from archmate.languages.jvm import module_of

    facts = [(path, fact) for path, own in linking.code.facts("jvm callbacks").items() for fact in own]
    checks = {id: path for path, (kind, id, _, _) in facts if kind == "checks login"}
    edges = []
    for path, (kind, caller, called, line) in facts:
        if kind == "calls":
            edges.append(Edge(caller, called, "calls", path, line))
        elif kind == "logs in" and checks:  # which of them is wired in is not read, so those of its module stand
            nearness = {
                id: shared(module_of(path).split("/"), module_of(file).split("/")) for id, file in checks.items()
            }
            nearest = (id for id in checks if nearness[id] == max(nearness.values()) and id != caller)
            edges += [Edge(caller, id, "calls", path, line, "guessed") for id in nearest]
    return Part([], in_one_program(linking, list(dict.fromkeys(edges))), [])


def _logins(usages: "Usages") -> Iterator[_Fact]:
    from archmate.semantics.types import name_of

    for site in usages.calls:
        if site.name in _CHECKS_LOGIN.values() and site.target is None and name_of(site.receiver).startswith(_SECURITY):
            yield "logs in", site.caller.id, "", site.call.line
    for symbol in usages.module.types:
        beans = (method for method in symbol.node.functions if method.returns == "UserDetailsService")  # as lambdas
        yield from (("checks login", own.id, "", 0) for own in map(usages.module.symbol_of, beans) if own)
        for base in usages.hierarchy.ancestors(symbol):
            name = _CHECKS_LOGIN.get(base.rpartition(".")[2], "") if isinstance(base, str) else ""
            yield from (("checks login", method.id, "", 0) for method in symbol.members.get(name, ()))


def _mapper_calls(usages: "Usages") -> Iterator[_Fact]:
    """A mapper's own methods that an `expression` or a `qualifiedByName` names."""
    from archmate.extractors.storage.expressions import annotation, argument, option, text, texts
    from archmate.semantics.symbols import FunctionSymbol
    from archmate.syntax.helpers import calls_in

    for mapper in usages.module.types:
        members = (
            member for base in usages.hierarchy.lineage(mapper) for own in base.members.values() for member in own
        )
        methods = [member for member in members if isinstance(member, FunctionSymbol) and member.module.path]
        for method in (method for method in methods if method.owner is mapper):
            for mapping in calls_in(method.node.annotations):
                called = re.findall(
                    r"(?:this\.|(?<![.\w]))(\w+)\(", text(option(mapping, "expression")).removeprefix("java")
                )
                qualifiers = texts(option(mapping, "qualifiedByName"))
                for other in methods if called or qualifiers else ():
                    if other.name in called or text(argument(annotation(other.node, "Named"), "value")) in qualifiers:
                        yield "calls", method.id, other.id, mapping.line
