"""Calls of a persistence library."""

import re
from collections.abc import Iterator

from archmate.extractors.storage.access import verbs
from archmate.extractors.storage.access.file_code import FileCode
from archmate.extractors.storage.access.records import NO_SLOT, Access, Role, Subject
from archmate.extractors.storage.access.sql import with_holes
from archmate.extractors.storage.access.strings import NOT_READ, accesses_of
from archmate.extractors.storage.access.subjects import parameter_names
from archmate.extractors.storage.expressions import name_in, option, text
from archmate.extractors.storage.relations import folded
from archmate.extractors.storage.sources.table import GORM, XORM
from archmate.semantics.calls import CallSite
from archmate.semantics.symbols import FunctionSymbol, TypeSymbol
from archmate.semantics.types import name_of, origin
from archmate.syntax import nodes
from archmate.syntax.helpers import dotted, last_name, root_name, walk

_MIXIN = re.compile(r"(?:get|set|add|remove|has|count|create)[A-Z]")
_MODEL = re.compile(r"[A-Z]\w*|\w*model(?:_class)?|cls")
_OTHER_VERBS = {"commit", "flush", "setattr", "populate_obj", "Joins", "Join", "Preload"}
_VERBS = verbs.ON | verbs.GIVEN | verbs.CHANGES_RELATION | _OTHER_VERBS
_MAKES_TEXT = ("join", "Join", "format", "Sprintf", "toString", "String")
_GIVES_QUERY = ("objects", "query", "filter", "filter_by", "exclude", "all", "where")
_CALLS_PROCEDURE = re.compile(r"(?i)[\s{?=]*(?:call|exec|execute)\s")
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
    if code.usages.traits.package_scope and name not in _VERBS and _is_handed_on(code, site):
        yield from (
            code.access(site, "on", (found,))._replace(verb="Find")
            for found in code.subjects.of(site.call, site.caller, site.call.line)[:1]
        )
    elif name in _VERBS:
        yield from _verb(code, site)
    elif _MIXIN.match(name) and code.uses("sequelize"):
        yield code.access(site, "mixin", code.receiver(site))
    if code.usages.traits.dynamic:
        yield from _member(code, site)
    elif name in ("join", "fetch", "get") and site.call.arguments and code.is_near:
        yield from _criteria_path(code, site)
    if site.call.arguments:
        yield from _statement(code, site, has_sql)
    if not has_sql:
        yield from _prepared(site)


def _is_handed_on(code: FileCode, site: CallSite) -> bool:
    """A query of GORM's that has its table, and is run by whatever takes it."""
    is_last = name_of(site.receiver).startswith(GORM) and id(site.call) not in code.continued
    names = set(_names(site.call)) if is_last else set()
    return "Association" not in names and not names.isdisjoint(("Model", "Table"))


def _prepared(site: CallSite) -> Iterator[Access]:
    """`queries.get_user()` or `s.q.GetUser.Exec()`, whose text a file of SQL may hold under that name."""
    owner, caller = _owner(site), site.caller.id
    if last_name(owner).lower().endswith("queries"):
        yield Access(caller, site.call.line, "statement", folded(site.name))
    elif isinstance(owner, nodes.Attribute) and name_of(site.receiver).endswith("Stmt") and site.name != "Close":
        yield Access(caller, site.call.line, "statement", folded(owner.name))
        yield Access(caller, site.call.line, "query", "the statement is prepared elsewhere")


def _member(code: FileCode, site: CallSite) -> Iterator[Access]:
    """It may be a model's own method. `Order.objects.filter().delete()` does not call the model's `delete`."""
    owner = _owner(site)
    is_near = code.is_near if code.usages.traits.explicit_self else code.uses("mongoose") or code.uses("@prisma/")
    if is_near and owner and last_name(owner) not in (*_GIVES_QUERY, "super"):
        called = tuple(found._replace(path=(*found.path, site.name)) for found in code.receiver(site)[:3])
        yield Access(site.caller.id, site.call.line, "field", "called", called)
    for stage in walk(site.call.arguments) if site.name == "aggregate" else ():
        match stage:
            case nodes.Record({"$lookup": nodes.Record({"from": nodes.Constant(str(collection))})}):
                yield Access(site.caller.id, site.call.line, "sql", "reads", (Subject(path=(collection,)),))


def _criteria_path(code: FileCode, site: CallSite) -> Iterator[Access]:
    """JPA's `root.join("lines")`, and `root.get("order").get("date")`, which joins too."""
    call, owner = site.call, _owner(site)
    if site.name == "get":
        if not isinstance(owner, nodes.Call) or not owner.arguments or name_in(call.arguments[0]).endswith("id"):
            return
        call = owner
    name, caller = name_in(call.arguments[0]).rpartition(".")[2], site.caller
    returns = code.usages.names.resolve(caller.node.returns, caller) if isinstance(caller, FunctionSymbol) else None
    stated = [found._replace(path=(name,), kind="value") for found in code.subjects.of_type(returns)]
    if "root" in root_name(call).lower() or stated:
        yield Access(caller.id, site.call.line, "field", "shown", (*stated, Subject(path=("root", name))))


def _is_session(code: FileCode, site: CallSite) -> bool:
    """Its receiver is a library's session, connection or query, by its type or else by its name."""
    library, started = name_of(site.receiver), origin(site.receiver)
    if library.startswith(verbs.LIBRARIES) or any(map(verbs.SESSION.fullmatch, (library, *_names(_owner(site))))):
        return True
    embeds = started and isinstance(started.head, TypeSymbol) and code.usages.traits.package_scope
    bases = code.usages.hierarchy.ancestors(started.head) if embeds else ()  # type: ignore[union-attr,arg-type]
    return any(isinstance(base, str) and base.startswith(verbs.LIBRARIES) and base.endswith(".DB") for base in bases)


def _verb(code: FileCode, site: CallSite) -> Iterator[Access]:
    name, call, caller = site.name, site.call, site.caller
    library, first = name_of(site.receiver), next(iter(call.arguments), None)
    is_session = _is_session(code, site)
    if not (is_session or code.is_near or code.usages.traits.dynamic) or option(call, "commit") == nodes.Constant(
        False
    ):
        return
    started = origin(site.receiver)
    is_own = started is not None and isinstance(started.head, TypeSymbol) and bool(started.head.module.path)
    is_own = is_own or code.is_near_exposed  # its finders' results have no type that is known
    if library and not (is_session or is_own or code.usages.traits.dynamic or name.endswith(("Join", "join"))):
        return
    if is_session and name == ("flush" if code.usages.traits.prototypes else "commit"):
        yield Access(caller.id, call.line, "commit", "")
    elif name in ("setattr", "populate_obj"):
        yield code.access(site, "assign", code.subjects.of(first, caller, call.line))
    elif name == "Preload":  # the query may be run elsewhere
        yield from _if_known(code.access(site, "on", code.receiver(site))._replace(verb="Find"))
    elif name in ("Joins", "Join") and is_session:
        yield from _joined(site)
    else:
        if name in verbs.ON and _is_surely_query(site, library):
            yield Access(caller.id, call.line, "query", "the table of this query is not known", is_sure=True)
        if (name in verbs.ON or name in verbs.CHANGES_RELATION) and (subjects := code.receiver(site)):
            yield code.access(site, "on", subjects)
            if name[0].isupper() and name != "Related" and _has_chosen_table(site, subjects[0]):
                return
        is_given = is_session or name.endswith(("Join", "join", "load"))
        if name in verbs.GIVEN and is_given and not library.startswith((*verbs.DRIVERS, _REDIS)):
            for node in _given(call):
                typed = code.subjects.of_type(site.arguments[0]) if node is first and site.arguments else ()
                if subjects := tuple(dict.fromkeys((*code.subjects.of(node, caller, call.line), *typed))):
                    access = code.access(site, "given", subjects)._replace(is_sure=library.startswith(verbs.LIBRARIES))
                    yield access._replace(verb="update") if _is_deleted_from(site) else access


def _is_surely_query(site: CallSite, library: str) -> bool:
    if library.startswith((*GORM, *XORM)):
        return site.name[:1].isupper() and site.name != "Select"
    owner = _owner(site)
    return last_name(owner) == "objects" or (isinstance(owner, nodes.Index) and last_name(owner.inner[0]) == "prisma")


def _is_deleted_from(site: CallSite) -> bool:
    """TypeORM's `delete().from(Order)`, which writes like an update: it has no cascades."""
    return site.name == "from" and last_name(_owner(site)) in ("delete", "softDelete", "restore")


def _statement(code: FileCode, site: CallSite, has_sql: bool) -> Iterator[Access]:
    """A query that is run by its name, or whose text was not found."""
    library, caller, call = name_of(site.receiver), site.caller, site.call
    if "SqlSession" in library and (name := text(call.arguments[0])):
        yield Access(caller.id, call.line, "statement", name)
    runs_sql = verbs.RUNS_SQL.fullmatch(site.name) or (site.name == "update" and "Jdbc" in library)
    fills = "sqlx.DB" in library and site.name in ("Get", "Select", "GetContext", "SelectContext")
    runs_sql = runs_sql or fills
    is_other = "." in library and not (library.startswith(verbs.LIBRARIES) or code.usages.traits.dynamic)
    is_other = is_other or library.startswith("org.hibernate.annotations")
    if has_sql or not runs_sql or is_other or "redis" in library.lower() or not _is_session(code, site):
        return
    query = call.arguments[min(site.name.endswith("Context") + fills, len(call.arguments) - 1)]
    query = query.arguments[0] if isinstance(query, nodes.Call) and last_name(query) == "text" else query
    if "Named" in site.name or site.name == "callproc" or _CALLS_PROCEDURE.match(text(query)):
        yield Access(caller.id, call.line, "gap", NOT_READ)
        return
    if re.match(r"(?i)\s*from\s", text(query)):  # HQL needs no more
        yield from accesses_of(caller.id, call.line, text(query))
    is_given = isinstance(caller, FunctionSymbol) and root_name(query) in parameter_names(caller) and dotted(query)
    is_prepared = any(name.lower().startswith(("prepare", "stmt")) for name in _names(_owner(site)))
    if not (
        is_given or is_prepared or isinstance(query, nodes.Constant | nodes.Function) or last_name(query) == "select"
    ):
        subjects = code.subjects.of(query, caller, call.line)
        is_text = last_name(query) in _MAKES_TEXT and not any(subject.classes for subject in subjects)
        role: Role = "gap" if is_text else "query"
        yield Access(caller.id, call.line, role, "the text of the query is computed elsewhere", subjects)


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
    is_model = subject.classes and not subject.path and not subject.classes[0].startswith("function:")
    is_chosen = bool(is_model) or subject.kind == "table"
    owner = _owner(site)
    names = set(_names(owner))
    return "Association" in names or (is_chosen and (isinstance(owner, nodes.Name) or bool(names & {"Model", "Table"})))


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
