"""Query builders, which are given the names of tables."""

import re
from collections.abc import Iterator

from archmate.extractors.storage.access.file_code import FileCode
from archmate.extractors.storage.access.records import Access, span_id
from archmate.extractors.storage.access.sql import with_holes
from archmate.extractors.storage.access.strings import accesses_of
from archmate.extractors.storage.access.verbs import BUILDERS
from archmate.extractors.storage.expressions import argument, text
from archmate.semantics.calls import CallSite
from archmate.semantics.constants import Constants
from archmate.semantics.symbols import FunctionSymbol, TypeSymbol, VariableSymbol
from archmate.semantics.types import name_of
from archmate.syntax import nodes
from archmate.syntax.helpers import calls_in, last_name

_KYSELY = r"(selectFrom|(?:inner|left|right|full)Join)|insertInto|updateTable|deleteFrom|replaceInto|mergeInto"
_OTHERS = (
    r"(From|\w*Join|JoinWithOption|FROM|\w*JOIN)|(?:Insert(?:Ignore)?|Replace)(?:Into)?|Into|Update|Delete(?:From)?"
    r"|INSERT_INTO|UPDATE|DELETE_FROM|withTableName"
)
_NAMES_TABLE = re.compile(f"{_KYSELY}|{_OTHERS}")
"""Those in a group only read it."""
_BEGINS_QUERY = re.compile(r"select|From|\w+Join|withTableName")


def kept_queries(code: FileCode) -> Iterator[Access]:
    """A query that a variable holds is run by the functions that name it."""
    for user, used in code.usages.references:
        if type(used) is not VariableSymbol or type(user) is not FunctionSymbol or "constructor" in user.node.modifiers:
            continue
        values: list[nodes.Expression] = [used.node.value] if isinstance(used.node.value, nodes.Call) else []
        for made in used.owner.constructors if isinstance(used.owner, TypeSymbol) and code.imports(*BUILDERS) else ():
            assigned = code.subjects.assigned_to(made)
            values += assigned.get(used.name) or assigned.get(f"this.{used.name}", ())
        if lines := [call.line for call in calls_in(values) if _BEGINS_QUERY.fullmatch(last_name(call))]:
            code.usages.program.inputs.read_content(used.module.path)
            yield Access(user.id, user.node.line, "runs", span_id(used.module.path, min(lines), max(lines)))


def built_query(code: FileCode, site: CallSite) -> list[Access]:
    if site.name in ("from", "into") and name_of(site.receiver).startswith("typeorm") and text(argument(site.call)):
        writes = site.name == "into" or last_name(getattr(site.call.callee, "owner", None)) == "delete"
        return list(
            accesses_of(
                site.caller.id, site.call.line, f"{'delete' if writes else 'select *'} from {text(argument(site.call))}"
            )
        )
    if not (site.call.arguments and (verb := _NAMES_TABLE.fullmatch(site.name))):
        return []
    table, library = site.call.arguments[site.name == "JoinWithOption"], name_of(site.receiver)
    if re.fullmatch(_KYSELY, site.name):  # TypeORM's joins are given a relation and its alias
        names = [text(table)] * bool(text(table) and not (site.name.endswith("Join") and "." in text(table)))
    elif library.startswith(BUILDERS) or (code.imports(*BUILDERS) and "." not in library):
        names = Constants(code.usages.program).texts(table, site.caller) if library or text(table) else []
    else:
        return []
    opening = "select * from" if verb.lastindex else "delete from"
    statements = (with_holes(f"{opening} {name}") for name in names if name)
    return [access for statement in statements for access in accesses_of(site.caller.id, site.call.line, statement)]
