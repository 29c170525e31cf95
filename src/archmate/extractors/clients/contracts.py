"""The gRPC and Dubbo interfaces that a file provides and calls."""

import re
from collections.abc import Iterator

from archmate.extractors.library_calls import LibraryCalls
from archmate.semantics.calls import CallSite
from archmate.semantics.symbols import TypeSymbol
from archmate.semantics.types import FOREIGN, Type, name_of, origin
from archmate.semantics.usages import Usages
from archmate.syntax import nodes
from archmate.syntax.helpers import dotted, last_name

Contract = tuple[str, bool, str, str, int, str]
"""The protocol, whether the file provides it, the interface's name, the id and line of the code, and the method called.

A call on a value of unknown type has no interface's name.
"""
_DUBBO = ("org.apache.dubbo.config.annotation", "com.alibaba.dubbo.config.annotation")
_GRPC_WORDS = ("grpc", "proto", "pb")
_STUB = re.compile(r"(?:New)?(\w+?)(?:(?:Blocking|Future|Coroutine)?Stub|Client)$")
_JAVA_STUB = re.compile(r"(\w+?)Grpc(?:Kt)?\.\w*Stub$")
_SERVER = re.compile(r"Register(\w+)Server|add_(\w+)Servicer_to_server")
_SERVER_BASE = re.compile(r"(\w+?)(?:Coroutine)?ImplBase$")


def facts_in(usages: Usages) -> list[Contract]:
    if usages.module.file.role != "production":
        return []
    calls = LibraryCalls.of(usages)
    found = list(_dubbo(calls, usages)) if calls.imports(_DUBBO) else []
    imported = " ".join(calls.imported).lower()
    if any(word in imported for word in _GRPC_WORDS):
        found += _grpc(usages)
    return list(dict.fromkeys(found))


def _dubbo(calls: LibraryCalls, usages: Usages) -> Iterator[Contract]:
    def is_marked(annotations: list[nodes.Call], name: str) -> bool:
        named = (found for found in annotations if last_name(found) in (name, f"Dubbo{name}"))
        return any(calls.annotation_is_from(found, _DUBBO) for found in named)

    for symbol in calls.module.types:
        for parent in (
            calls.program.hierarchy.supertypes(symbol) if is_marked(symbol.node.annotations, "Service") else ()
        ):
            yield "dubbo", True, name_of(parent).rpartition(".")[2], symbol.id, symbol.node.line, ""
        for field in symbol.node.fields:
            if is_marked(field.annotations, "Reference"):
                name = field.type.rpartition(".")[2]
                yield "dubbo", False, name, symbol.id, field.line, ""
                for site in usages.calls:  # an interface of the repository leads to its implementations already
                    if site.target is None and dotted(site.call.callee).endswith(f"{field.name}.{site.name}"):
                        yield "dubbo", False, name, site.caller.id, site.call.line, site.name


def _grpc(usages: Usages) -> Iterator[Contract]:
    """By the names that the generators give. The linker keeps those that a `.proto` file or a server bears out."""
    for symbol in usages.module.types:
        for base in filter(None, map(_SERVER_BASE.search, symbol.node.supertypes)):
            yield "grpc", True, base[1], symbol.id, symbol.node.line, ""
    for site in usages.calls:
        callee, place = dotted(site.call.callee), (site.caller.id, site.call.line)
        if found := _SERVER.fullmatch(site.name):
            given = (source.head for source in map(origin, site.arguments) if source)
            server = next((head.id for head in given if isinstance(head, TypeSymbol) and head.module.path), place[0])
            yield "grpc", True, found[1] or found[2], server, site.call.line, ""
        elif site.name == "addService" and site.call.arguments:
            parts = dotted(site.call.arguments[0]).removesuffix(".service").split(".")
            yield "grpc", True, parts[-1].replace("ServiceService", "Service"), *place, ""
        elif found := _JAVA_STUB.search(callee) or _STUB.fullmatch(site.name):
            yield "grpc", False, found[1], *place, ""
        elif found := _stub_of(site.receiver):
            yield "grpc", False, found[1], *place, site.name
        elif _may_be_on_a_stub(site):
            yield "grpc", False, "", *place, site.name


def _may_be_on_a_stub(site: CallSite) -> bool:
    is_untyped = site.receiver is None or site.receiver.head == FOREIGN
    return (
        is_untyped and isinstance(site.call.callee, nodes.Attribute) and bool(site.call.arguments) and not site.target
    )


def _stub_of(receiver: Type | None) -> re.Match[str] | None:
    name = name_of(receiver)
    return _JAVA_STUB.search(name) or _STUB.fullmatch(name.rpartition(".")[2])
