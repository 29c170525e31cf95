"""Classes that a library works for: Spring Data repositories, Room's DAOs, generic views and serializers."""

from collections.abc import Iterator

from archmate.extractors.storage.access.file_code import FileCode
from archmate.extractors.storage.access.includes import includes_of, leading_properties, paths_in
from archmate.extractors.storage.access.records import NO_SLOT, SELF_SLOT, Access, Subject
from archmate.extractors.storage.expressions import annotation, is_true, option, text
from archmate.extractors.storage.sources.table import ROOM
from archmate.semantics.symbols import FunctionSymbol, TypeSymbol, VariableSymbol
from archmate.semantics.types import Type
from archmate.syntax import nodes
from archmate.syntax.helpers import calls_in, dotted, last_name, walk

_GENERIC_VIEWS = ("rest_framework.", "django.views.generic")


def declared(code: FileCode, symbol: TypeSymbol, with_sql: set[str]) -> Iterator[Access]:
    own = code.usages.hierarchy.instance_of(symbol)
    bases = (head for head in code.usages.hierarchy.ancestors(symbol) if isinstance(head, str))
    if views := [
        base for base in bases if base.startswith(_GENERIC_VIEWS) and base.endswith(("View", "ViewSet", "Mixin"))
    ]:
        subjects = tuple(code.subjects.of_type(own))
        yield Access(symbol.id, symbol.node.line, "view", " ".join(views), subjects, _serialized(code, own))
        yield from _queryset_uses(code, symbol, subjects)
    elif any(str(head).startswith("rest_framework.serializers") for head in code.usages.hierarchy.ancestors(symbol)):
        subjects = tuple(code.subjects.of_type(own))
        yield Access(symbol.id, symbol.node.line, "copy", "", subjects, tuple(_shown_relations(symbol)))
    if symbol.node.kind == "interface" and code.subjects.is_repository(own):
        subject = code.subjects.of_type(own)[0]._replace(slot=SELF_SLOT)
        methods = (
            method for members in symbol.members.values() for method in members if isinstance(method, FunctionSymbol)
        )
        for method in methods:
            if method.id not in with_sql and len(code.bodies.get(method, ())) == len(method.node.annotations):
                yield _derived_query(method, subject)
            elif method.id in with_sql:  # the entities that it gives come with their eager relations
                for found in code.subjects.of_type(code.usages.names.resolve(method.node.returns, method)):
                    yield Access(method.id, method.node.line, "on", "find", (found._replace(kind="repository"),))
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
    uses_room = any(found.module.startswith(ROOM) for found in code.module.file.imports)
    for method in code.bodies if uses_room else ():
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


def _derived_query(method: FunctionSymbol, subject: Subject) -> Access:
    graph = option(annotation(method.node, "EntityGraph"), "attributePaths")
    includes = (*paths_in(graph, ()), *((word,) for word in leading_properties(method.name.partition("By")[2])))
    verb = "update" if annotation(method.node, "Modifying") else method.name
    return Access(method.id, method.node.line, "on", verb, (subject,), includes)


def _serialized(code: FileCode, view: Type) -> tuple[tuple[str, ...], ...]:
    """The fields that its serializer lists."""
    value = code.usages.value_of_member(code.usages.value_of_member(view, "serializer_class"), "Meta")
    listed = [field for field in code.usages.members.find(value, "fields") if isinstance(field, VariableSymbol)]
    for field in listed:
        code.usages.program.inputs.read_content(field.module.path)
    return tuple(path for field in listed for path in paths_in(field.node.value, ()))


def _queryset_uses(code: FileCode, view: TypeSymbol, subjects: tuple[Subject, ...]) -> Iterator[Access]:
    """A view's `queryset` is declared once and run by each method that uses it."""
    values = [field.value for field in view.node.fields if field.name == "queryset" and field.value]
    includes = tuple(path for call in calls_in(values) for path in includes_of(call))
    is_overridden = bool(code.usages.hierarchy.members(view, "get_queryset"))
    uses = ("self.queryset",) if is_overridden else ("self.queryset", "self.get_queryset", "self.get_object")
    for method, body in code.bodies.items() if values else ():
        if (
            isinstance(method, FunctionSymbol)
            and method.owner is view
            and any(dotted(node) in uses for node in walk(body))
        ):
            yield Access(method.id, method.node.line, "on", "all", subjects, includes)


def _shown_relations(serializer: TypeSymbol) -> Iterator[tuple[str, ...]]:
    """The paths that its declared fields load. One that shows only a key loads nothing."""
    for field in serializer.node.fields:
        if isinstance(call := field.value, nodes.Call) and not is_true(option(call, "write_only")):
            path = tuple((text(option(call, "source")) or field.name).split("."))
            is_loaded = is_true(option(call, "many")) or last_name(call).endswith(
                ("Serializer", "SlugRelatedField", "StringRelatedField")
            )
            if loaded := path if is_loaded else path[:-1]:
                yield loaded
