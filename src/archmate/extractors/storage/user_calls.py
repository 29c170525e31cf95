"""Calls of a model's methods on the signed-in user or on its relations, as in `request.user.profile.follow()`."""

import re
from collections import defaultdict
from typing import TYPE_CHECKING

from archmate.extractors.linking import Linking
from archmate.extractors.parts import Edge, Part

if TYPE_CHECKING:
    from archmate.semantics.usages import Usages

_FROM_USER = re.compile(r"(?:.*\.)?(?:request\.|current_|g\.)(?=user\b)(?:\w+\.)*(\w+)")
_MENTIONS_USER = re.compile(r"request\.user|current_user|g\.user")
_MAPS_FIELD = re.compile(r"(?:Field|[Cc]olumn|ForeignKey)$")


def facts_in(usages: "Usages") -> list[tuple[str, str, int]]:
    """A function's id, `model.method`, and the line at which it calls that, or 0 if it is that method."""
    from archmate.extractors.storage.access.file_code import FileCode
    from archmate.syntax.helpers import last_name

    if not usages.traits.explicit_self:
        return []
    found = [
        (member.id, f"{model.name.lower()}.{name}", 0)
        for model in usages.module.types
        if any(_MAPS_FIELD.search(last_name(field.value)) for field in model.node.fields)
        for name, members in model.members.items()
        for member in members
        if member.id.startswith("function:")
    ]
    if not _MENTIONS_USER.search(usages.text):
        return found
    code = FileCode(usages)
    was_quiet, usages.is_quiet = usages.is_quiet, True
    for site in (site for site in usages.calls if site.target is None):
        holders = (_FROM_USER.fullmatch(".".join(subject.path)) for subject in code.receiver(site))
        if holder := next(filter(None, holders), None):
            found.append((site.caller.id, f"{holder[1].replace('_', '')}.{site.name}", site.call.line))
    usages.is_quiet = was_quiet
    return found


def link(linking: Linking) -> Part:
    facts = [(path, fact) for path, own in linking.code.facts("calls on the user").items() for fact in own]
    methods = defaultdict(list)
    for _, (id, name, line) in facts:
        if not line:
            methods[name].append(id)
    edges = [
        Edge(caller, methods[name][0], "calls", path, line, "guessed")
        for path, (caller, name, line) in facts
        if line and len(methods[name]) == 1
    ]
    return Part([], list(dict.fromkeys(edges)), [])
