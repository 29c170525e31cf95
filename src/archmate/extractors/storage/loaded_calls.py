"""Calls of a model's own methods on what a query gave, whose type no declaration states."""

from typing import TYPE_CHECKING

from archmate.extractors.linking import Linking
from archmate.extractors.parts import Edge, Part

if TYPE_CHECKING:
    from archmate.semantics.usages import Usages
    from archmate.syntax.nodes import Call

_GIVES_QUERY = ("objects", "query", "filter", "filter_by", "exclude", "all", "where")


def facts_in(usages: "Usages") -> list[tuple[str, str, int]]:
    """Each call's caller, target and line."""
    from archmate.extractors.storage.access.file_code import FileCode
    from archmate.extractors.storage.classes import key_of
    from archmate.semantics.symbols import FunctionSymbol, TypeSymbol
    from archmate.semantics.types import FOREIGN

    if not usages.traits.explicit_self:
        return []
    named = {key_of(used): used for _, used in usages.references if type(used) is TypeSymbol and used.node.supertypes}
    methods = {name for model in named.values() for owner in usages.hierarchy.lineage(model) for name in owner.members}
    unresolved = (site for site in usages.calls if site.target is None and site.name in methods)
    sites = [site for site in unresolved if site.receiver is None or site.receiver.head == FOREIGN]
    if not sites or not (code := FileCode(usages)).is_near:
        return []
    was_quiet, usages.is_quiet = usages.is_quiet, True
    found = []
    for site in sites:
        for subject in code.receiver(site)[:1]:
            model = named.get(subject.classes[0]) if subject.classes and subject.kind == "value" else None
            is_instance = set(subject.path) <= {"objects", "query"} and not _is_query(site.call)
            members = usages.hierarchy.members(model, site.name) if model and is_instance else []
            own = (member for member in members if type(member) is FunctionSymbol and member.module.path)
            found += [(site.caller.id, method.id, site.call.line) for method in own]
    usages.is_quiet = was_quiet
    return found


def link(linking: Linking) -> Part:
    facts = linking.code.facts("calls on loaded models").items()
    edges = [
        Edge(caller, target, "calls", path, line, "guessed") for path, calls in facts for caller, target, line in calls
    ]
    return Part([], list(dict.fromkeys(edges)), [])


def _is_query(call: "Call") -> bool:
    """`Order.objects.filter().delete()` does not call the model's `delete`."""
    from archmate.syntax.helpers import last_name

    return last_name(getattr(call.callee, "owner", None)) in _GIVES_QUERY
