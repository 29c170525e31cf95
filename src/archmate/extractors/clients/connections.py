"""The addresses that a file's code gives to drivers and other clients, or keeps in a module of settings."""

import re
from collections.abc import Iterator
from functools import lru_cache

from archmate.extractors.deployment.addresses import addresses_in, is_secret, names_a_host
from archmate.extractors.deployment.products import product_used_by
from archmate.extractors.library_calls import LibraryCalls, library_of
from archmate.languages.traits import CLASS
from archmate.semantics.constants import UNKNOWN, Written
from archmate.semantics.usages import Usages
from archmate.syntax import nodes
from archmate.syntax.helpers import dotted

Connection = tuple[str, str, str, int]
"""A key and a value as of a setting, and the id and line of the code."""
_CONNECTS = re.compile(
    r"(?i)connect|dial|open|client|pool|engine|channel|for(target|address)|from_?url|^new|^create|sequelize"
)
_GENERAL_CLIENTS = re.compile(r"grpc|sqlalchemy|database/sql|gorm|sequelize|typeorm|knex|DriverManager|celery|net/smtp")
_SETTINGS_MODULE = re.compile(r"(?i)(^|[/.])(config|settings|environment|env)[^/]*(/[^/]+)?$")
_MAX_DEPTH = 6
_LIBRARY_PARTS = 3
"""Of a dotted name, those that can say which library it is from."""


def facts_in(usages: Usages) -> list[Connection]:
    module = usages.module
    if module.file.role != "production":
        return []
    calls = LibraryCalls.of(usages)
    found: list[Connection] = []
    for site in usages.calls if any(map(_is_client, calls.imported)) else ():
        source = library_of(site) if site.receiver and site.receiver.head == CLASS else None
        if source and _is_client(source) and (_CONNECTS.search(site.name) or site.name[:1].isupper()):
            product = product_used_by(source.lower())
            given = {"host": nodes.Items(site.call.arguments[:2])} | site.call.keywords
            pairs = _pairs(product.name if product else "", Written(nodes.Record(given), site.caller), calls, 0)
            found += [(key, value, site.caller.id, site.call.line) for key, value in pairs]
    if _SETTINGS_MODULE.search(module.path):
        lines = {variable.name: variable.line for variable in usages.tree.variables}
        for statement in usages.tree.statements:
            if isinstance(statement, nodes.Assignment) and (name := dotted(statement.target)):
                pairs = _pairs(name, Written(statement.value, module), calls, 0)
                found += [(key, value, module.id, lines.get(name, 1)) for key, value in pairs]
    return list(dict.fromkeys(found))


def _is_client(name: str) -> bool:
    return _is_client_library(".".join(name.split(".", _LIBRARY_PARTS)[:_LIBRARY_PARTS]))


@lru_cache(maxsize=4096)
def _is_client_library(library: str) -> bool:
    is_framework = library.startswith("org.springframework")  # which takes its addresses from settings
    is_product = product_used_by(library.partition(".")[0]) or product_used_by(library)
    return not is_framework and bool(is_product or _GENERAL_CLIENTS.search(library))


def _pairs(key: str, written: Written, calls: LibraryCalls, depth: int) -> Iterator[tuple[str, str]]:
    if is_secret(key) or depth > _MAX_DEPTH:
        return
    for source in calls.constants.sources(written, written.inside):
        node = source.node
        entries = node.entries if isinstance(node, nodes.Record) else getattr(node, "keywords", {})
        for name, value in entries.items():
            yield from _pairs(f"{key}.{name}", source._replace(node=value), calls, depth + 1)
        options = [given for given in getattr(node, "arguments", ()) if isinstance(given, nodes.Record)]
        for item in node.items if isinstance(node, nodes.Items) else options:
            yield from _pairs(key, source._replace(node=item), calls, depth + 1)
        if not (entries or isinstance(node, nodes.Items | nodes.Function)):
            for text in calls.constants.texts(source, source.inside):
                if text != UNKNOWN and (("${" in text and names_a_host(key)) or any(addresses_in(key, text))):
                    yield key, text
