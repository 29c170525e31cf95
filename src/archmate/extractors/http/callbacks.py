"""What a web framework calls for a handler: FastAPI's dependencies, and the hooks of Django's generic views."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from archmate.extractors.linking import Linking
from archmate.extractors.parts import Edge, Part

if TYPE_CHECKING:
    from archmate.semantics.symbols import FunctionSymbol, TypeSymbol
    from archmate.semantics.usages import Usages

_LIBRARIES = ("rest_framework.", "django.views.", "django.forms.", "django.contrib.auth.views.")
_LOADS = "dispatch get_queryset get_object filter_queryset get_serializer_context"
_SAVES = "get_serializer_context get_form_kwargs form_valid *save"
_HOOKS = {
    "GET": f"{_LOADS} get_context_data get_initial",
    "POST": f"dispatch perform_create get_object {_SAVES} *create",
    "PUT": f"{_LOADS} perform_update {_SAVES} *update",
    "PATCH": f"{_LOADS} perform_update {_SAVES} *update",
    "DELETE": f"{_LOADS} perform_destroy",
    "get_object": "get_queryset",
    "save": "create update",
    "is_valid": "clean validate",
}
"""By HTTP method or by the library's method. `*` marks a method of the view's serializer or form."""
_ACTIONS = {
    "list": "GET",
    "retrieve": "GET",
    "create": "POST",
    "update": "PUT",
    "partial_update": "PATCH",
    "destroy": "DELETE",
}

_Fact = tuple[str, str, str, int]
"""The id of a caller or of a view, the HTTP method if it is a view, the id of the function, and the line."""


def facts_in(usages: "Usages") -> list[_Fact]:
    from archmate.semantics.symbols import FunctionSymbol, TypeSymbol

    if not usages.traits.explicit_self:
        return []
    found: list[_Fact] = []
    for symbol in usages.module.declared:
        line = symbol.node.line
        if isinstance(symbol, FunctionSymbol):
            found += [(symbol.id, "", called, line) for called in _dependencies(usages, symbol)]
        elif _extends_library(usages, symbol):
            methods = filter(str.isupper, _HOOKS)
            found += [(symbol.id, method, hook, line) for method in methods for hook in _hooks(usages, symbol, method)]
    for site in usages.calls:
        name = _ACTIONS.get(site.name, site.name)
        if site.target is None and name in _HOOKS and site.receiver:
            head = site.caller.owner if site.receiver.head == "&" else site.receiver.head
            if isinstance(head, TypeSymbol) and _extends_library(usages, head):
                found += [(site.caller.id, "", hook, site.call.line) for hook in _hooks(usages, head, name)]
    return found


def link(linking: Linking) -> Part:
    edges = []
    views: dict[tuple[str, str], list[Any]] = {}
    for path, facts in linking.code.facts("callbacks").items():
        for caller, method, called, line in facts:
            if method:
                views.setdefault((caller, method), []).append((called, "calls", path, line))
            elif caller != called:
                edges.append(Edge(caller, called, "calls", path, line))
    endpoints = linking.part("endpoints") if views else Part([], [], [])
    methods = {node.id: (node.details or {})["method"] for node in endpoints.nodes}
    for edge in (edge for edge in endpoints.edges if edge.kind == "handles"):
        for method in ("GET", "POST") if methods[edge.source] == "ANY" else (methods[edge.source],):
            edges += [Edge(edge.source, *hook) for hook in views.get((edge.target, method), ())]
    return Part([], list(dict.fromkeys(edges)), [])


def _dependencies(usages: "Usages", function: "FunctionSymbol") -> Iterator[str]:
    """Those that an alias of a parameter's type names, or an attribute of a decorated method's class."""
    from archmate.semantics.symbols import TypeSymbol, VariableSymbol
    from archmate.syntax.helpers import calls_in, dotted, last_name

    meanings = (
        usages.names.lookup(usages.module, own.type) for own in function.node.parameters if own.type.isidentifier()
    )
    named = [symbol for meaning in meanings if isinstance(meaning, list) for symbol in meaning]
    if isinstance(function.owner, TypeSymbol) and any(annotation.arguments for annotation in function.node.annotations):
        lineage = usages.hierarchy.lineage(function.owner)
        named += [symbol for owner in lineage for members in owner.members.values() for symbol in members]
    for variable in named:
        if isinstance(variable, VariableSymbol) and variable.node.value and variable.module.path:
            usages.program.inputs.read_content(variable.module.path)
            for call in calls_in([variable.node.value]):
                if (
                    call.arguments
                    and last_name(call) in ("Depends", "Security")
                    and (name := dotted(call.arguments[0]))
                ):
                    meaning = usages.names.lookup(variable.module, name)
                    found = meaning if isinstance(meaning, list) else []
                    yield from (
                        symbol.id for symbol in found if symbol.id.startswith("function:") and symbol.module.path
                    )


def _extends_library(usages: "Usages", symbol: "TypeSymbol") -> bool:
    heads = usages.hierarchy.ancestors(symbol) if symbol.node.supertypes else ()
    return any(isinstance(head, str) and head.startswith(_LIBRARIES) for head in heads)


def _hooks(usages: "Usages", view: "TypeSymbol", cause: str) -> Iterator[str]:
    from archmate.semantics.symbols import FunctionSymbol, TypeSymbol
    from archmate.semantics.types import Type, origin

    held = (origin(usages.value_of_member(Type(view), name)) for name in ("serializer_class", "form_class"))
    helpers = [found.head for found in held if found and isinstance(found.head, TypeSymbol) and found.head is not view]
    for name in _HOOKS[cause].split():
        for owner in helpers if name[0] == "*" else [view]:
            members = usages.hierarchy.members(owner, name.lstrip("*"))
            yield from (member.id for member in members if isinstance(member, FunctionSymbol) and member.module.path)
