"""What a web framework calls for a handler: FastAPI's dependencies, and the hooks of Django's views and serializers."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from archmate.extractors.linking import Linking
from archmate.extractors.parts import Edge, Part

if TYPE_CHECKING:
    from archmate.semantics.symbols import FunctionSymbol, TypeSymbol
    from archmate.semantics.usages import Usages
    from archmate.syntax.nodes import Call

_LIBRARIES = ("rest_framework.", "django.views.", "django.forms.", "django.contrib.auth.views.")
_LOADS = "dispatch get_queryset get_object filter_queryset get_serializer_context"
_SAVES = "get_serializer_context get_form_kwargs form_valid *save *"
_HOOKS = {
    "GET": f"{_LOADS} get_context_data get_initial *",
    "POST": f"dispatch perform_create get_object {_SAVES} *create",
    "PUT": f"{_LOADS} perform_update {_SAVES} *update",
    "PATCH": f"{_LOADS} perform_update {_SAVES} *update",
    "DELETE": f"{_LOADS} perform_destroy",
    "get_object": "get_queryset",
    "save": "create update",
    "is_valid": "clean validate to_internal_value",
    "get_serializer": "*",
}
"""By HTTP method or by the library's method. `*` marks the view's serializer or form, or a method of it."""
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
            found += [(symbol.id, "", getter, line) for getter in _getters(usages, symbol)]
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
    from archmate.semantics.symbols import TypeSymbol
    from archmate.semantics.types import Type, origin

    held = (origin(usages.value_of_member(Type(view), name)) for name in ("serializer_class", "form_class"))
    helpers = [found.head for found in held if found and isinstance(found.head, TypeSymbol) and found.head is not view]
    choosers = usages.hierarchy.members(view, "get_serializer_class")[:1]
    named = (used for user, used in usages.references if user in choosers)
    helpers += [used for used in named if isinstance(used, TypeSymbol) and _extends_library(usages, used)]
    if cause == "is_valid":
        yield from _validators(usages, view)
    for name in _HOOKS[cause].split():
        if name == "*":
            yield from (helper.id for helper in helpers if helper.module.path)
        for owner in helpers if name[0] == "*" else [view]:
            yield from _own_methods(usages, owner, name.lstrip("*"))


def _declared_fields(usages: "Usages", owner: "TypeSymbol") -> Iterator[tuple[str, "Call", "TypeSymbol"]]:
    """Each field's name, the call that makes it, and the class that declares it."""
    from archmate.syntax.nodes import Call

    for base in usages.hierarchy.lineage(owner):
        if base.module.path:
            usages.program.inputs.read_content(base.module.path)
            yield from ((field.name, field.value, base) for field in base.node.fields if isinstance(field.value, Call))


def _own_methods(usages: "Usages", owner: "TypeSymbol", *names: str) -> Iterator[str]:
    members = (member for name in names for member in usages.hierarchy.members(owner, name))
    return (member.id for member in members if member.id.startswith("function:") and member.module.path)


def _getters(usages: "Usages", serializer: "TypeSymbol") -> Iterator[str]:
    """What runs when it is shown."""
    from archmate.extractors.storage.expressions import argument, last_name, text

    yield from _own_methods(usages, serializer, "to_representation")
    for name, call, _ in _declared_fields(usages, serializer):
        if last_name(call) == "SerializerMethodField":
            yield from _own_methods(usages, serializer, text(argument(call, "method_name")) or f"get_{name}")


def _validators(usages: "Usages", form: "TypeSymbol") -> Iterator[str]:
    """Those of its single fields."""
    from archmate.semantics.symbols import TypeSymbol
    from archmate.syntax.helpers import dotted

    names = (name for base in usages.hierarchy.lineage(form) for name in base.members)
    yield from _own_methods(usages, form, *(name for name in names if name.startswith(("validate_", "clean_"))))
    for _, call, base in _declared_fields(usages, form):
        meaning = usages.names.lookup(base.module, dotted(call.callee))
        if isinstance(meaning, list) and isinstance(meaning[0], TypeSymbol) and "read_only" not in call.keywords:
            yield from _own_methods(usages, meaning[0], "to_internal_value")
