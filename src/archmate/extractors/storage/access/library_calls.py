"""Calls of a persistence library."""

import re
from collections.abc import Iterator

from archmate.extractors.storage.access import verbs
from archmate.extractors.storage.access.file_code import FileCode
from archmate.extractors.storage.access.records import NO_SLOT, Access, Subject
from archmate.extractors.storage.access.sql import with_holes
from archmate.extractors.storage.access.strings import accesses_of
from archmate.extractors.storage.access.subjects import parameter_names
from archmate.extractors.storage.expressions import option, text
from archmate.extractors.storage.sources.table import JPA
from archmate.semantics.calls import CallSite
from archmate.semantics.symbols import FunctionSymbol, TypeSymbol
from archmate.semantics.types import FOREIGN, name_of, origin
from archmate.syntax import nodes
from archmate.syntax.helpers import dotted, last_name, walk

_MIXIN = re.compile(r"(?:get|set|add|remove|has|count|create)[A-Z]")
_MODEL = re.compile(r"[A-Z]\w*|\w*model(?:_class)?|cls")
_VERBS = (
    verbs.ON
    | verbs.GIVEN
    | verbs.CHANGES_RELATION
    | {*verbs.BUILDER_TABLES, "commit", "setattr", "Joins", "Join", "Preload"}
)
_TAKES_MODEL_LAST = ("find", "count", "exists", "update", "remove")
"""As Spring's `MongoTemplate` does."""
_REDIS = "org.springframework.data.redis"
_MAX_COLUMNS = 8


def library_call(code: FileCode, site: CallSite, has_sql: bool) -> Iterator[Access]:
    """`has_sql` says whether any was found in the calling function."""
    name = site.name
    if site.target is not None:  # one of the language's own
        if name in verbs.CHANGES_RELATION and code.is_near and isinstance(_owner(site), nodes.Attribute | nodes.Call):
            yield from _if_known(code.access(site, "on", code.receiver(site)))
        return
    if name in _VERBS:
        yield from _verb(code, site)
    elif code.uses_sequelize and _MIXIN.match(name):
        yield code.access(site, "mixin", code.receiver(site))
    if code.is_near and site.call.arguments:
        yield from _statement(code, site, has_sql)


def _verb(code: FileCode, site: CallSite) -> Iterator[Access]:
    name, call, caller = site.name, site.call, site.caller
    library, first = name_of(site.receiver), next(iter(call.arguments), None)
    is_session = library.startswith(verbs.LIBRARIES) or any(map(verbs.SESSION.fullmatch, _names(_owner(site))))
    if not (is_session or code.is_near or code.usages.traits.dynamic) or option(call, "commit") == nodes.Constant(
        False
    ):
        return
    started = origin(site.receiver)
    is_own = started is not None and isinstance(started.head, TypeSymbol) and started.head.module.path
    if library and not (is_session or is_own or code.usages.traits.dynamic or name.endswith(("Join", "join"))):
        return
    if name in verbs.BUILDER_TABLES and (table := text(first).partition(" ")[0]) and _is_kysely(call):
        yield Access(caller.id, call.line, "sql", verbs.BUILDER_TABLES[name], (Subject(path=(table,)),))
    elif name == "commit" and is_session:
        yield Access(caller.id, call.line, "commit", "")
    elif name == "setattr":
        yield from _if_known(code.access(site, "assign", code.subjects.of(first, caller, call.line)))
    elif name == "Preload":  # the query may be run elsewhere
        yield from _if_known(code.access(site, "on", code.receiver(site))._replace(verb="Find"))
    elif name in ("Joins", "Join") and is_session:
        yield from _joined(site)
    else:
        if (name in verbs.ON or name in verbs.CHANGES_RELATION) and (subjects := code.receiver(site)):
            yield code.access(site, "on", subjects)
            if name[0].isupper() and name != "Related" and _has_chosen_table(site, subjects[0]):
                return
        is_given = is_session or name.endswith(("Join", "join", "load"))
        if name in verbs.GIVEN and is_given and not library.startswith((*verbs.DRIVERS, _REDIS)):
            for node in _given(call):
                if subjects := code.subjects.of(node, caller, call.line):
                    access = code.access(site, "given", subjects)._replace(is_sure=library.startswith(verbs.LIBRARIES))
                    yield access._replace(verb="update") if _is_deleted_from(site) else access


def _is_deleted_from(site: CallSite) -> bool:
    """TypeORM's `delete().from(Order)`, which writes like an update: it has no cascades."""
    return site.name == "from" and last_name(_owner(site)) in ("delete", "softDelete", "restore")


def _statement(code: FileCode, site: CallSite, has_sql: bool) -> Iterator[Access]:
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


def _if_known(access: Access) -> Iterator[Access]:
    if any(subject.classes or subject.slot != NO_SLOT for subject in access.subjects):
        yield access


def _owner(site: CallSite) -> nodes.Expression | None:
    return site.call.callee.owner if isinstance(site.call.callee, nodes.Attribute) else None


def _names(node: nodes.Expression | None) -> Iterator[str]:
    """Those of a chain, last first."""
    while isinstance(node, nodes.Call | nodes.Attribute | nodes.Name):
        if not isinstance(node, nodes.Call):
            yield last_name(node)
        node = node.callee if isinstance(node, nodes.Call) else getattr(node, "owner", None)


def _has_chosen_table(site: CallSite, subject: Subject) -> bool:
    """After `Model(&User{})` or `Table("users")`, the argument only takes the rows."""
    is_chosen = bool(subject.classes and not subject.path) or subject.kind == "table"
    owner = _owner(site)
    return is_chosen and (isinstance(owner, nodes.Name) or not {"Model", "Table"}.isdisjoint(_names(owner)))


def _is_kysely(call: nodes.Call) -> bool:
    """TypeORM's joins are given a relation and its alias."""
    return not last_name(call).endswith("Join") or "." not in text(call.arguments[0])


def _given(call: nodes.Call) -> Iterator[nodes.Expression]:
    """The arguments that may name an entity, also inside `func.count(User.id).label("n")`."""
    name = last_name(call)
    if name not in ("select", "query", "join_from"):
        yield from call.arguments if name.startswith(_TAKES_MODEL_LAST) else call.arguments[:1]
        return
    for column in call.arguments[:_MAX_COLUMNS]:
        inner = (node for node in walk([column]) if isinstance(node, nodes.Attribute))
        named = [node for node in inner if _MODEL.fullmatch(last_name(node.owner))]
        yield from named if isinstance(column, nodes.Call) else [column]


def _joined(site: CallSite) -> Iterator[Access]:
    """GORM's `Joins("JOIN a ON ...")` and XORM's `Join("INNER", "a", ...)`."""
    arguments = list(map(text, site.call.arguments))
    clause = f"join {arguments[1]}" if site.name == "Join" and arguments[2:] else "".join(arguments[:1])
    if re.search(r"(?i)\bjoin\s+\S", clause):
        yield from accesses_of(site.caller.id, site.call.line, with_holes(clause))
