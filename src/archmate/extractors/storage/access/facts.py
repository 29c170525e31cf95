"""The calls, strings and assignments of one file that may touch a table."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any

from archmate.extractors.storage.access import verbs
from archmate.extractors.storage.access.records import NO_SLOT, SELF_SLOT, Access, Role, Subject
from archmate.extractors.storage.access.sql import with_holes
from archmate.extractors.storage.access.strings import accesses_of, sql_accesses
from archmate.extractors.storage.access.subjects import Subjects, parameter_names
from archmate.extractors.storage.expressions import annotation, is_true, option, text
from archmate.extractors.storage.mappings import is_migration
from archmate.extractors.storage.model import RELATION_ANNOTATIONS
from archmate.extractors.storage.sources.table import JPA, UNREAD
from archmate.languages.facts import SourceFile
from archmate.languages.traits import CLASS
from archmate.semantics.calls import CallSite
from archmate.semantics.symbols import FunctionSymbol, Symbol, TypeParameter, TypeSymbol, VariableSymbol
from archmate.semantics.types import FOREIGN, name_of
from archmate.semantics.usages import Usages
from archmate.syntax import nodes
from archmate.syntax.helpers import dotted, last_name, walk

_MIXIN = re.compile(r"(?:get|set|add|remove|has|count|create)[A-Z]")
_UNREAD = tuple(UNREAD)
_VERBS = verbs.ON | verbs.GIVEN | verbs.CHANGES_RELATION | {*verbs.BUILDER_TABLES, "commit", "setattr", "Joins", "Join"}
_GENERIC_VIEWS = ("rest_framework.", "django.views.generic")
_LOADS_RELATION = ("Preload", "Joins", "InnerJoins")
_MAX_INCLUDES = 60


def facts_in(usages: Usages) -> list[Any]:
    """Tests and migrations are left out."""
    module = usages.module
    if module.file.role == "test" or is_migration(module.path):
        return []
    was_quiet, usages.is_quiet = usages.is_quiet, True
    try:
        found = dict.fromkeys(_Finder(usages).accesses())
    except RecursionError:
        found = {Access(module.id, 1, "gap", "nested too deeply"): None}
    finally:
        usages.is_quiet = was_quiet
    return [(*access[:4], tuple(map(tuple, access.subjects)), *access[5:]) for access in found]


@lru_cache(maxsize=20_000)
def _imports_storage(file: SourceFile) -> bool:
    return any(found.module.startswith(verbs.LIBRARIES) for found in file.imports)


class _Finder:
    def __init__(self, usages: Usages) -> None:
        self._usages, self._module = usages, usages.module
        self._bodies: dict[Symbol, list[nodes.Statement]] = {}
        self._collect(self._module, usages.tree)
        self._subjects = Subjects(usages, self._bodies)
        modules = {self._module, *(used.module for _, used in usages.references)}
        self._is_near = any(_imports_storage(module.file) for module in modules)
        """It imports a persistence library, or uses a file that does."""

    def accesses(self) -> Iterator[Access]:
        usages, subjects = self._usages, self._subjects
        source = usages.program.sources.repository.read(self._module.path) or ""
        in_strings = list(sql_accesses(usages, self._bodies, source))
        yield from in_strings
        with_sql = {access.function for access in in_strings}
        is_open = self._is_near or usages.traits.dynamic or usages.traits.package_scope
        uses_unread = any(found.module.startswith(_UNREAD) for found in self._module.file.imports)
        for site in usages.calls:
            target = site.target
            if target is not None and target.module.path:
                if is_open and type(target) is FunctionSymbol:
                    yield from self._own_call(site, target)
            elif site.receiver and site.receiver.head != FOREIGN and subjects.is_repository(site.receiver):
                yield self._access(site, "on", self._receiver(site))
            elif is_open:
                yield from self._library_call(site, site.caller.id in with_sql)
            if uses_unread and (name := name_of(site.receiver)).startswith(_UNREAD) and not site.target:
                title = next(title for library, title in UNREAD.items() if name.startswith(library))
                yield Access(site.caller.id, site.call.line, "gap", f"queries of {title} are not read")
        for symbol in self._module.types if is_open else ():
            yield from self._declared(symbol, with_sql)
        for function, body in self._bodies.items() if self._is_near else ():
            if isinstance(function, FunctionSymbol) and (usages.traits.explicit_self or _is_transactional(function)):
                yield from self._attributes(function, body)

    def _collect(self, owner: Symbol, holder: nodes.Declarations | nodes.Type) -> None:
        """Outside functions only lambdas and calls count, since a constant belongs to the code that uses it."""
        self._bodies[owner] = [
            statement
            for statement in holder.statements
            if not (
                isinstance(statement, nodes.Assignment)
                and isinstance(statement.value, nodes.Constant | nodes.Concatenation)
            )
        ]
        for function in holder.functions:
            if symbol := self._module.symbol_of(function):
                self._bodies[symbol] = [*function.annotations, *function.body]
        for nested in holder.types:
            if symbol := self._module.symbol_of(nested):
                self._collect(symbol, nested)
        if (
            isinstance(holder, nodes.Declarations)
            and self._usages.traits.dynamic
            and not self._usages.traits.explicit_self
        ):
            for node in walk(holder.statements):  # the functions of object literals
                if isinstance(node, nodes.Function) and (symbol := self._module.symbol_of(node)):
                    self._bodies.setdefault(symbol, node.body)

    def _library_call(self, site: CallSite, has_sql: bool) -> Iterator[Access]:
        name, call = site.name, site.call
        if name not in _VERBS:
            if self._uses_sequelize and _MIXIN.match(name) and site.target is None:
                yield self._access(site, "mixin", self._receiver(site))
            elif self._is_near and call.arguments:
                yield from self._statement(site, has_sql)
            return
        owner = call.callee.owner if isinstance(call.callee, nodes.Attribute) else None
        if site.target is not None:  # one of the language's own
            if name in verbs.CHANGES_RELATION and self._is_near and isinstance(owner, nodes.Attribute | nodes.Call):
                yield from self._if_known(self._access(site, "on", self._receiver(site)))
            return
        first = next(iter(call.arguments), None)
        is_library = name_of(site.receiver).startswith(verbs.LIBRARIES)
        is_session = is_library or any(map(verbs.SESSION.fullmatch, _names(owner)))
        if not (is_session or self._is_near or self._usages.traits.dynamic):
            return
        if name in verbs.BUILDER_TABLES and (table := text(first).partition(" ")[0]) and _is_kysely(call):
            yield Access(site.caller.id, call.line, "sql", verbs.BUILDER_TABLES[name], (Subject(path=(table,)),))
        elif name == "commit":
            yield from [Access(site.caller.id, call.line, "commit", "")] if is_session else ()
        elif name == "setattr":
            yield from self._if_known(self._access(site, "assign", self._subjects.of(first, site.caller, call.line)))
        elif name in ("Joins", "Join"):
            yield from _joined(site) if is_session else ()
        else:
            if name in verbs.ON or name in verbs.CHANGES_RELATION:
                if (on := self._access(site, "on", self._receiver(site))).subjects:
                    yield on
                if (
                    name[0].isupper()
                    and any(
                        (subject.classes and subject.slot == NO_SLOT) or subject.kind == "class"
                        for subject in on.subjects[:1]
                    )
                    and _names_table(owner)
                ):
                    return  # `Model` or `Table` has chosen it, and the argument only takes the rows
            is_driver = name_of(site.receiver).startswith(verbs.DRIVERS)
            if name in verbs.GIVEN and not is_driver and (is_session or name.endswith(("Join", "join", "load"))):
                many = name in ("select", "query") or name.endswith("join_from")
                given = [
                    *call.arguments[: 8 if many else 1],
                    *(call.arguments[1:] if name.startswith(("find", "count", "exists", "update", "remove")) else ()),
                ]
                for node in (inner for node in given for inner in _columns(node, many)):
                    if found := self._subjects.of(node, site.caller, call.line):
                        yield self._access(site, "given", found, is_library)
            if self._is_near and first:
                yield from self._statement(site, has_sql)

    def _statement(self, site: CallSite, has_sql: bool) -> Iterator[Access]:
        """A query that is run by its name, or whose text was not found."""
        library, caller, call = name_of(site.receiver), site.caller, site.call
        if "SqlSession" in library and (name := text(call.arguments[0])):
            yield Access(caller.id, call.line, "statement", name)
        elif not has_sql and library.startswith((*verbs.DRIVERS, *JPA)) and verbs.RUNS_SQL.fullmatch(site.name):
            names = parameter_names(caller) if isinstance(caller, FunctionSymbol) else []
            query = call.arguments[site.name.endswith("Context") and len(call.arguments) > 1]
            is_prepared = site.receiver and site.receiver.head == FOREIGN
            if not (dotted(query) in names or isinstance(query, nodes.Constant) or is_prepared) or "Named" in site.name:
                yield Access(caller.id, call.line, "gap", "the text of the query is computed elsewhere")

    def _own_call(self, site: CallSite, target: FunctionSymbol) -> Iterator[Access]:
        owner, caller, line = target.owner, site.caller, site.call.line
        if isinstance(owner, TypeSymbol) and annotation(owner.node, "Entity", "MappedSuperclass"):
            yield from self._entity_method(site, target, owner)
            return
        is_storing = _imports_storage(target.module.file)
        if not (is_storing or target.module.traits.dynamic or self._subjects.is_repository(site.receiver)):
            if not (self._is_near and _is_generic(site, target)):
                return
        if _is_generic(site, target) and (found := self._receiver(site)):
            yield Access(caller.id, line, "call", target.id, found, (), SELF_SLOT)
        names = parameter_names(target)
        given = [
            *enumerate(site.call.arguments),
            *((names.index(key), node) for key, node in site.call.keywords.items() if key in names),
        ]
        for slot, node in given if is_storing or self._is_near else ():
            if names and self._takes_any(target, names[min(slot, len(names) - 1)]):
                found = self._subjects.of(node, caller, line)
                if found := tuple(subject for subject in found if subject.classes or subject.slot != NO_SLOT):
                    yield Access(caller.id, line, "call", target.id, found, (), min(slot, len(names) - 1))
        for written in site.call.type_arguments[:1] if is_storing else ():
            found = tuple(self._subjects.of_type(self._usages.names.resolve(written, caller)))
            yield Access(caller.id, line, "call", target.id, found, (), SELF_SLOT)

    def _takes_any(self, function: FunctionSymbol, name: str) -> bool:
        written = next(parameter.type for parameter in function.node.parameters if parameter.name == name)
        declared = self._usages.names.resolve(written.removeprefix("..."), function)
        parts = (declared, *declared.arguments) if declared else ()
        return not parts or any(part and (part.head == CLASS or isinstance(part.head, TypeParameter)) for part in parts)

    def _entity_method(self, site: CallSite, target: FunctionSymbol, owner: TypeSymbol) -> Iterator[Access]:
        """A getter loads a relation, and in a transaction a method that sets a field writes the row."""
        if site.caller.owner is owner:
            return
        name = site.name[3:4].lower() + site.name[4:]
        fields = (field for field in owner.members.get(name, ()) if isinstance(field, VariableSymbol))
        if site.name[:3] == "get":
            if annotation(target.node, *RELATION_ANNOTATIONS) or any(
                annotation(field.node, *RELATION_ANNOTATIONS) for field in fields
            ):
                typed = self._subjects.of_type(site.receiver)
                yield self._access(site, "field", tuple(subject._replace(path=(name,)) for subject in typed))
        elif _is_transactional(site.caller):
            body = self._usages.program.definition(target).body
            if site.name[:3] == "set" or any(isinstance(step, nodes.Assignment) and not step.declares for step in body):
                found = self._receiver(site)[:1]
                if found and found[0].classes and not found[1:] and self._is_loaded(site):
                    yield self._access(site, "assign", (found[0]._replace(path=(*found[0].path, name)),))

    def _is_loaded(self, site: CallSite) -> bool:
        """Not a parameter, which is as often a request's body."""
        owner = site.call.callee.owner if isinstance(site.call.callee, nodes.Attribute) else None
        return not (isinstance(site.caller, FunctionSymbol) and dotted(owner) in parameter_names(site.caller))

    def _declared(self, symbol: TypeSymbol, with_sql: set[str]) -> Iterator[Access]:
        """The queries that Spring Data derives from a repository's methods, and generic views."""
        if not symbol.node.supertypes:
            return
        own = self._usages.hierarchy.instance_of(symbol)
        bases = [head for head in self._usages.hierarchy.ancestors(symbol) if isinstance(head, str)]
        if views := [
            base.rpartition(".")[2]
            for base in bases
            if base.startswith(_GENERIC_VIEWS) and base.endswith(("View", "ViewSet", "Mixin"))
        ]:
            yield Access(symbol.id, symbol.node.line, "view", " ".join(views), tuple(self._subjects.of_type(own)))
        if symbol.node.kind != "interface" or not self._subjects.is_repository(own):
            return
        found = tuple(self._subjects.of_type(own))
        for method in (method for members in symbol.members.values() for method in members):
            if isinstance(method, FunctionSymbol) and method.id not in with_sql:
                if len(self._bodies.get(method, ())) == len(method.node.annotations):
                    graph = option(annotation(method.node, "EntityGraph"), "attributePaths")
                    properties = method.name.partition("By")[2]
                    includes = (*_paths(graph, ()), *((word,) for word in _leading_properties(properties)))
                    verb = "update" if annotation(method.node, "Modifying") else method.name
                    yield Access(
                        method.id, method.node.line, "on", verb, (found[0]._replace(slot=SELF_SLOT),), includes
                    )

    def _attributes(self, function: FunctionSymbol, body: list[nodes.Statement]) -> Iterator[Access]:
        line, called = function.node.line, set()
        for node in walk(body):
            role: Role = "field"
            if isinstance(node, nodes.Call):
                line = max(line, node.line)
                called.add(id(node.callee))
            if isinstance(node, nodes.Assignment) and "constructor" not in function.node.modifiers:
                role, node = "assign", node.target
            if type(node) is nodes.Attribute and id(node) not in called:
                found = self._subjects.of(node.owner, function, line)
                along = (subject._replace(path=(*subject.path, node.name)) for subject in found)
                known = tuple(
                    subject
                    for subject in along
                    if subject.kind == "value"
                    and (subject.classes or "user" in subject.path or "current_user" in subject.path)
                )
                if known and (role == "field" or found[0].kind != "new"):
                    yield Access(function.id, line, role, "", known[:2])

    def _receiver(self, site: CallSite) -> tuple[Subject, ...]:
        callee, typed = site.call.callee, tuple(self._subjects.of_type(site.receiver))
        if not isinstance(callee, nodes.Attribute):
            is_own = site.receiver and site.receiver.head is site.caller.owner
            return tuple(subject._replace(slot=SELF_SLOT) for subject in typed) if is_own else typed
        if typed and typed[0].kind == "repository" and len(typed[0].classes) > 1 and dotted(callee.owner) != "this":
            return typed
        found = self._subjects.of(callee.owner, site.caller, site.call.line)
        is_same = not typed or any(subject.classes[:1] == typed[0].classes[:1] for subject in found)
        return found if is_same else typed + found

    def _access(self, site: CallSite, role: Role, subjects: tuple[Subject, ...], is_sure: bool = False) -> Access:
        call, includes = site.call, []
        if role in ("on", "given", "mixin") and (self._usages.traits.dynamic or site.name[0].isupper()):
            given = [*call.arguments, nodes.Record(call.keywords)] if not site.name[0].isupper() else []
            link: nodes.Expression = call
            while isinstance(link, nodes.Call) and isinstance(link.callee, nodes.Attribute):
                given += link.arguments[:1] if link.callee.name in _LOADS_RELATION else []
                link = link.callee.owner
            includes = [path for node in given for path in _paths(node, ())][:_MAX_INCLUDES]
        return Access(
            site.caller.id, call.line, role, site.name, subjects, tuple(includes), SELF_SLOT if is_sure else NO_SLOT
        )

    def _if_known(self, access: Access) -> Iterator[Access]:
        if any(subject.classes or subject.slot != NO_SLOT for subject in access.subjects):
            yield access

    @cached_property
    def _uses_sequelize(self) -> bool:
        if not self._usages.traits.dynamic:
            return False
        repository, folders = self._usages.program.sources.repository, self._module.path.split("/")
        manifests = ("/".join([*folders[:depth], "package.json"]) for depth in reversed(range(len(folders))))
        return '"sequelize' in next(filter(None, map(repository.read, manifests)), "")


def _is_generic(site: CallSite, target: FunctionSymbol) -> bool:
    """A method that may serve other types than the one that it is called on here."""
    owner, receiver = target.owner, site.receiver
    if not isinstance(owner, TypeSymbol):
        return bool(receiver and receiver.arguments and receiver.head != CLASS)
    return bool(
        owner.parameters
        or target.module.traits.dynamic
        or (receiver and receiver.head is not owner)
        or site.caller.owner is owner
    )


def _is_transactional(symbol: Symbol) -> bool:
    nodes_around = (found.node for found in (symbol, symbol.owner) if isinstance(found, FunctionSymbol | TypeSymbol))
    mark = next(filter(None, (annotation(node, "Transactional") for node in nodes_around)), None)
    return mark is not None and not is_true(option(mark, "readOnly"))


def _names(node: nodes.Expression | None) -> Iterator[str]:
    """Those of a chain, last first."""
    while isinstance(node, nodes.Call | nodes.Attribute | nodes.Name):
        if not isinstance(node, nodes.Call):
            yield last_name(node)
        node = node.callee if isinstance(node, nodes.Call) else getattr(node, "owner", None)


def _names_table(chain: nodes.Expression | None) -> bool:
    return not {"Model", "Table"}.isdisjoint(_names(chain)) or isinstance(chain, nodes.Name)


def _is_kysely(call: nodes.Call) -> bool:
    """TypeORM's joins are given a relation and its alias."""
    return not last_name(call).endswith("Join") or "." not in text(call.arguments[0])


def _columns(node: nodes.Expression, is_selected: bool) -> list[nodes.Expression]:
    """What `func.count(User.id).label("n")` is about."""
    if is_selected and isinstance(node, nodes.Call):
        return [
            inner
            for inner in walk([node])
            if isinstance(inner, nodes.Attribute) and last_name(inner.owner)[:1].isupper()
        ]
    return [node]


def _joined(site: CallSite) -> Iterator[Access]:
    """GORM's `Joins("JOIN a ON ...")` and XORM's `Join("INNER", "a", ...)`."""
    arguments = list(map(text, site.call.arguments))
    clause = f"join {arguments[1]}" if site.name == "Join" and arguments[2:] else "".join(arguments[:1])
    if re.search(r"(?i)\bjoin\s+\S", clause):
        yield from accesses_of(site.caller.id, site.call.line, with_holes(clause))


def _leading_properties(criteria: str) -> list[str]:
    """`Roles_Name` and `RolesName` may both start with the relation `roles`."""
    found = []
    for criterion in re.split(r"(?:And|Or|OrderBy)(?=[A-Z])", criteria):
        words = re.findall(r"[A-Z][a-z\d]*", re.sub(r"(?:In|IsNull|IsNotNull|Not)$", "", criterion))
        found += ["".join(words[:end]) for end in range(1, len(words)) if words[end:] != ["Id"]]
    return found


def _paths(node: nodes.Expression | None, above: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """The names in the options of a query: `"a.b"`, `a__b=1`, `{include: {a: true}}`, `{include: [A]}`."""
    match node:
        case nodes.Constant(str(written)) if len(written) < 100:
            yield from ((*above, *re.split(r"\.|__", word)) for word in written.split()[:4])
        case nodes.Items(items):
            yield from (path for item in items for path in _paths(item, above))
        case nodes.Name() | nodes.Attribute() if above[-1:] == ("include",):
            yield (*above, last_name(node))
        case nodes.Record(entries) if "model" in entries and "include" in above:
            inner = (*above, text(entries.get("as")) or last_name(entries["model"]))
            yield inner
            yield from _paths(entries.get("include"), (*inner, "include"))
        case nodes.Record(entries):
            for key, value in entries.items():
                *through, last = key.split("__")
                if through and not (len(through) == 1 and last in ("id", "in", "pk", "isnull")):
                    yield (*above, *through)
                elif isinstance(value, nodes.Record | nodes.Items) or key in (
                    "include",
                    "relations",
                    "path",
                    "populate",
                ):
                    yield (*above, key)
                    yield from _paths(value, (*above, key))
                elif is_true(value) or above[-2:-1] == ("data",):
                    yield (*above, key)
