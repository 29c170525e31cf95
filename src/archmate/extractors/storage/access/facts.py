"""The calls, strings and assignments of one file that may touch a table."""

import os
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from archmate.extractors.storage.access.builders import built_query, kept_queries
from archmate.extractors.storage.access.copies import copies_in
from archmate.extractors.storage.access.declarations import declared, mapper_methods, room_changes
from archmate.extractors.storage.access.file_code import FileCode
from archmate.extractors.storage.access.hooks import hooks_in
from archmate.extractors.storage.access.library_calls import library_call
from archmate.extractors.storage.access.own_code import (
    attributes,
    own_call,
    relations_given,
    results,
    saves_only_itself,
)
from archmate.extractors.storage.access.records import Access
from archmate.extractors.storage.access.rendering import rendered
from archmate.extractors.storage.access.strings import sql_accesses
from archmate.extractors.storage.mappings import is_migration
from archmate.semantics.calls import CallSite
from archmate.semantics.symbols import FunctionSymbol, TypeSymbol
from archmate.semantics.types import FOREIGN
from archmate.semantics.usages import Usages
from archmate.syntax.helpers import dotted

_SUBQUERY = re.compile(r"""\.with(?:Recursive)?\(\s*["'](\w+)""")
"""Kysely names them where it names tables."""


def facts_in(usages: Usages) -> list[Any]:
    """Tests and migrations are left out."""
    module = usages.module
    if module.file.role == "test" or is_migration(module.path):
        return []
    was_quiet, usages.is_quiet = usages.is_quiet, True
    try:
        found = dict.fromkeys(_accesses(FileCode(usages)))
    except (RecursionError, LookupError) as error:  # one odd file must not fail the graph
        if os.environ.get("ARCHMATE_DEBUG") and not isinstance(error, RecursionError):
            raise
        found = dict.fromkeys(
            Access(symbol.id, symbol.node.line, "gap", "not understood") for symbol in module.declared
        )
    finally:
        usages.is_quiet = was_quiet
    return [access.plain() for access in found]


def _accesses(code: FileCode) -> Iterator[Access]:
    usages = code.usages
    source = usages.text
    in_strings = list(sql_accesses(usages, code.bodies, source))
    subqueries = set(_SUBQUERY.findall(source)) if code.is_near and ".with" in source else ()
    for access in chain(in_strings, _in_code(code, {access.function for access in in_strings})):
        if access.role != "sql" or access.subjects[0].path[0] not in subqueries:
            yield access


def _is_field_option(site: CallSite) -> bool:
    """A serializer's `queryset=Tag.objects.all()` is run only to look up what a request gives."""
    return type(site.caller) is TypeSymbol and site.caller.name.endswith("Serializer")


def _in_code(code: FileCode, with_sql: set[str]) -> Iterator[Access]:
    usages, subjects = code.usages, code.subjects
    is_open = code.is_near or usages.traits.dynamic or usages.traits.package_scope
    for site in usages.calls:
        target = site.target
        if site.call.keywords and usages.traits.explicit_self and code.is_near:
            yield from relations_given(code, site)
        # A repository's method that seems to call itself calls the library's overload.
        if (
            target is not None
            and target.module.path
            and not (target is site.caller and subjects.is_repository(site.receiver))
        ):
            if (
                type(target) is FunctionSymbol
                and (is_open or (target.owner or target).parameters)
                and code.classes.is_relevant(target)
            ):
                yield from own_call(code, site, target)
        elif site.receiver and site.receiver.head != FOREIGN and subjects.is_repository(site.receiver):
            given = code.subjects.of_type(site.arguments[0]) if site.arguments else ()  # the repository may be a base's
            entities = (*code.receiver(site), *(found._replace(kind="repository") for found in given if found.classes))
            access = code.access(site, "on", entities)
            is_update = site.name[:4] == "save" and saves_only_itself(code, site)
            yield access._replace(verb="update") if is_update else access
        elif dotted(site.call.callee).startswith("super.") and (own := subjects.own_repository(site.caller)):
            yield code.access(site, "on", own)
        elif is_open and not _is_field_option(site):
            yield from built_query(code, site) or library_call(code, site, site.caller.id in with_sql)
    for symbol in code.module.types if is_open else ():
        yield from declared(code, symbol, with_sql) if symbol.node.supertypes else ()
    yield from kept_queries(code) if is_open else ()
    yield from room_changes(code)
    yield from mapper_methods(code, with_sql)
    yield from copies_in(code)
    yield from hooks_in(code)
    yield from rendered(code)
    for function, body in code.bodies.items() if code.is_near else ():
        if isinstance(function, FunctionSymbol):
            yield from attributes(code, function, body)
            yield from results(code, function, body)
