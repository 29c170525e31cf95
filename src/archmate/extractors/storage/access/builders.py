"""Query builders, which are given the names of tables."""

import re

from archmate.extractors.storage.access.file_code import FileCode
from archmate.extractors.storage.access.records import Access
from archmate.extractors.storage.access.sql import with_holes
from archmate.extractors.storage.access.strings import accesses_of
from archmate.extractors.storage.access.verbs import BUILDERS
from archmate.extractors.storage.expressions import text
from archmate.semantics.calls import CallSite
from archmate.semantics.constants import Constants
from archmate.semantics.types import name_of

_KYSELY = r"(selectFrom|(?:inner|left|right|full)Join)|insertInto|updateTable|deleteFrom|replaceInto|mergeInto"
_OTHERS = (
    r"(From|\w*Join|JoinWithOption|FROM|\w*JOIN)|(?:Insert(?:Ignore)?|Replace)(?:Into)?|Into|Update|Delete(?:From)?"
    r"|INSERT_INTO|UPDATE|DELETE_FROM|withTableName"
)
_NAMES_TABLE = re.compile(f"{_KYSELY}|{_OTHERS}")
"""Those in a group only read it."""


def built_query(code: FileCode, site: CallSite) -> list[Access]:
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
