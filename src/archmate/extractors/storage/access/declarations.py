"""Classes that a library works for: Spring Data repositories, Room's DAOs, generic views and serializers."""

import re
from collections.abc import Iterator

from archmate.extractors.storage.access.file_code import FileCode
from archmate.extractors.storage.access.includes import includes_of, leading_properties, paths_in
from archmate.extractors.storage.access.records import EVERY, KEY, NO_SLOT, SELF_SLOT, Access, Subject
from archmate.extractors.storage.access.strings import NOT_READ
from archmate.extractors.storage.access.verbs import repository_mode
from archmate.extractors.storage.expressions import annotation, is_true, option, text
from archmate.extractors.storage.sources.table import ROOM
from archmate.semantics.symbols import FunctionSymbol, TypeSymbol, VariableSymbol
from archmate.semantics.types import Type, name_of
from archmate.syntax import nodes
from archmate.syntax.helpers import calls_in, dotted, last_name, root_name, walk

_GENERIC_VIEW = re.compile(r"(?:rest_framework|django)\w*\..*(?:View|ViewSet|Mixin)")
_LOADING_FIELDS = ("Serializer", "SlugRelatedField", "StringRelatedField", "ReadOnlyField")
_CHECKS = ("authenticate", "authenticate_credentials", "has_permission", "has_object_permission")


def declared(code: FileCode, symbol: TypeSymbol, with_sql: set[str]) -> Iterator[Access]:
    own = code.usages.hierarchy.instance_of(symbol)
    bases = [head for head in code.usages.hierarchy.ancestors(symbol) if isinstance(head, str)]
    if views := list(filter(_GENERIC_VIEW.fullmatch, bases)):
        yield from _view(code, symbol, " ".join(views))
    elif any(base.startswith("rest_framework.authentication") for base in bases):
        yield Access(symbol.id, symbol.node.line, "on", "get", tuple(code.subjects.of_type(own)))
    elif any(base.startswith(("rest_framework.serializers", "django.forms")) for base in bases):
        subjects, fields = tuple(code.subjects.of_type(own)), _listed_fields(code, own, "Meta", "fields")
        yield Access(symbol.id, symbol.node.line, "form", "", subjects, fields)
        is_form = any(base.startswith("django.forms") for base in bases)  # it offers all that can be chosen
        shown = fields if is_form else (*_shown_relations(code, symbol), *((*path, KEY) for path in fields))
        yield Access(symbol.id, symbol.node.line, "copy", "choices" * is_form, subjects, shown)
        for call in _shown_fields(code, symbol).values():
            nested = code.usages.names.resolve(dotted(call.callee), symbol)
            if nested and isinstance(nested.head, TypeSymbol) and nested.head.module.path:
                yield Access(symbol.id, symbol.node.line, "runs", nested.head.id)
    # A class of the repository implements the methods of a MyBatis-Plus service, so their names say nothing.
    is_service = any(name_of(base).endswith("IService") for base in code.usages.hierarchy.ancestors(symbol).values())
    if symbol.node.kind == "interface" and code.subjects.is_repository(own) and not is_service:
        subject = code.subjects.of_type(own)[0]._replace(slot=SELF_SLOT)
        methods = (
            method for members in symbol.members.values() for method in members if isinstance(method, FunctionSymbol)
        )
        for method in methods:
            is_provided = any(last_name(mark).endswith("Provider") for mark in method.node.annotations)
            has_body = len(code.bodies.get(method, ())) > len(method.node.annotations)
            if annotation(method.node, "Procedure"):
                yield Access(method.id, method.node.line, "gap", NOT_READ)
            elif not (method.id in with_sql or is_provided or has_body):
                yield _derived_query(method, subject)
            elif method.id in with_sql:  # the entities that it gives come with their eager relations
                for found in code.subjects.of_type(code.usages.names.resolve(method.node.returns, method)):
                    yield Access(method.id, method.node.line, "on", "findEager", (found._replace(kind="repository"),))
        for method in _inherited_queries(code, symbol):
            yield _derived_query(method, subject._replace(slot=NO_SLOT))._replace(line=symbol.node.line)


def _inherited_queries(code: FileCode, repository: TypeSymbol) -> Iterator[FunctionSymbol]:
    """Spring Data also implements a plain interface that a repository extends, such as a domain's port."""
    hierarchy = code.usages.hierarchy
    for port in hierarchy.ancestors(repository):
        if isinstance(port, TypeSymbol) and not code.subjects.is_repository(hierarchy.instance_of(port)):
            for name in sorted(port.members.keys() - repository.members.keys()):
                yield from (
                    method
                    for method in port.members[name]
                    if isinstance(method, FunctionSymbol) and not method.node.body
                )


def room_changes(code: FileCode) -> Iterator[Access]:
    """Its `@Query` holds SQL, which is read like any other."""
    for method in code.bodies if code.imports(*ROOM) else ():
        if not isinstance(method, FunctionSymbol):
            continue
        if annotation(method.node, "RawQuery"):
            yield Access(method.id, method.node.line, "gap", "the text of the query is computed elsewhere")
        elif mark := annotation(method.node, "Insert", "Update", "Upsert", "Delete"):
            stated = code.subjects.of(option(mark, "entity"), method, mark.line)
            given = (code.usages.names.resolve(parameter.type, method) for parameter in method.node.parameters)
            for subject in stated[:1] or [found for value in given for found in code.subjects.of_type(value)]:
                target = subject._replace(kind="repository", path=())
                yield Access(method.id, method.node.line, "on", "update", (target,))


def mapper_methods(code: FileCode, with_sql: set[str]) -> Iterator[Access]:
    """MyBatis's annotations that name another method, and the methods whose statement must be found elsewhere."""
    for method, body in code.bodies.items() if code.imports("org.apache.ibatis.annotations") else ():
        if not (isinstance(method, FunctionSymbol) and isinstance(method.owner, TypeSymbol)):
            continue
        named = []
        for mark in calls_in(method.node.annotations):
            stated = option(mark, "type", "value") or next(iter(mark.arguments), None)
            owner = code.usages.names.resolve(dotted(stated), method) if last_name(mark).endswith("Provider") else None
            name = text(option(mark, "method", "select")).rpartition(".")[2] or method.name * bool(owner)
            named += code.usages.members.find(owner or Type(method.owner), name) if name else []
        yield from (Access(method.id, method.node.line, "runs", other.id) for other in named)
        is_abstract = method.owner.node.kind == "interface" and not body[len(method.node.annotations) :]
        if is_abstract and not (named or method.id in with_sql or "default" in method.node.modifiers):
            yield Access(method.id, method.node.line, "query", "its statement was not found")


def _derived_query(method: FunctionSymbol, subject: Subject) -> Access:
    graph = option(annotation(method.node, "EntityGraph"), "attributePaths")
    includes = (*paths_in(graph, ()), *leading_properties(method.name.partition("By")[2]))
    verb = "find" if annotation(method.node, "Query") and not repository_mode(method.name) else method.name
    verb = "update" if annotation(method.node, "Modifying") else verb
    return Access(method.id, method.node.line, "on", verb, (subject,), includes)


def _view(code: FileCode, view: TypeSymbol, bases: str) -> Iterator[Access]:
    own, line = code.usages.hierarchy.instance_of(view), view.node.line
    subjects = tuple(code.subjects.of_type(own))
    queries = calls_in(_values(code, own, "queryset"))
    includes = tuple(path for call in queries for path in includes_of(call, {}))
    yield Access(view.id, line, "view", bases, subjects, includes)
    yield Access(view.id, line, "form", "", subjects, _listed_fields(code, own, "fields"))
    yield from (Access(view.id, line, "render", text(name)) for name in _values(code, own, "template_name"))
    for name in _values(code, own, "context_object_name"):
        yield Access(view.id, line, "context", text(name), subjects)
    for setting in ("authentication_classes", "permission_classes"):
        for listed in filter(None, map(dotted, walk(_values(code, own, setting)))):
            checker = code.usages.names.resolve(listed, view)
            checks = (check for method in _CHECKS for check in code.usages.members.find(checker, method))
            yield from (Access(check.id, line, "hook", view.id) for check in checks if check.module.path)
    uses = ("self.queryset", "self.get_queryset", "self.get_object")
    for method, body in code.bodies.items():
        if isinstance(method, FunctionSymbol) and method.owner is view:
            if any(dotted(node) in uses for node in walk(body)):
                yield Access(method.id, method.node.line, "on", "all", subjects, includes)
            if any(root_name(call) == "super" and last_name(call) == method.name for call in calls_in(body)):
                yield Access(method.id, method.node.line, "view", "")


def _values(code: FileCode, owner: Type | None, name: str) -> list[nodes.Expression]:
    """That of a class's attribute, if it has one."""
    fields = [field for field in code.usages.members.find(owner, name)[:1] if isinstance(field, VariableSymbol)]
    for field in fields:
        code.usages.program.inputs.read_content(field.module.path)
    return [field.node.value for field in fields if field.node.value]


def _listed_fields(code: FileCode, owner: Type | None, *names: str) -> tuple[tuple[str, ...], ...]:
    holder = code.usages.value_of_member(owner, names[0]) if names[1:] else owner
    paths = tuple(path for value in _values(code, holder, names[-1]) for path in paths_in(value, ()))
    is_all = paths == (("", "all", ""),) or (not paths and _values(code, holder, "exclude"))
    return ((EVERY,),) if is_all else paths


def _shown_fields(code: FileCode, serializer: TypeSymbol) -> dict[str, nodes.Call]:
    owners = [owner for owner in code.usages.hierarchy.lineage(serializer) if owner.module.path]
    for owner in owners:
        code.usages.program.inputs.read_content(owner.module.path)
    values = {field.name: field.value for owner in reversed(owners) for field in owner.node.fields}
    return {
        name: call
        for name, call in values.items()
        if isinstance(call, nodes.Call) and not is_true(option(call, "write_only"))
    }


def _shown_relations(code: FileCode, serializer: TypeSymbol) -> Iterator[tuple[str, ...]]:
    """The paths that its declared fields load. One that shows only a key loads nothing."""
    for name, call in _shown_fields(code, serializer).items():
        path = tuple((text(option(call, "source")) or name).split("."))
        is_loaded = is_true(option(call, "many")) or last_name(call).endswith(_LOADING_FIELDS)
        if loaded := path if is_loaded else path[:-1]:
            yield loaded
