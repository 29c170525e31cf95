"""No persistence entity in a request or a response."""

from collections.abc import Iterator

from archmate.analysis.rules.facts import Facts
from archmate.analysis.rules.outcomes import NothingToCheck, Outcome
from archmate.analysis.rules.paths import at_endpoint
from archmate.analysis.rules.rest_detection import main_endpoints
from archmate.extractors.http.endpoint import Endpoint
from archmate.extractors.storage import Entity, find_domain
from archmate.languages.registry import import_unit, traits_at
from archmate.phrase import Phrase
from archmate.spec.loading import PRESET
from archmate.spec.model import Rule
from archmate.syntax.type_names import names_in

_TAKES = Phrase("takes the {} entity {}", "直接接收 {} 实体 {}")
_RETURNS = Phrase("returns the {} entity {}", "直接返回 {} 实体 {}")
_FIX = Phrase("Use a type of the API's own, such as {}{}.", "改用 API 自己的类型，例如 {}{}。")


def no_entities(rule: Rule, facts: Facts) -> Iterator[Outcome]:
    endpoints = main_endpoints(facts) if rule.file.startswith(PRESET) else facts.endpoints
    typed = [endpoint for endpoint in endpoints if endpoint.request_type or endpoint.response_type]
    if not typed:
        raise NothingToCheck(Phrase("No endpoint declares the type of its body.", "没有接口声明请求体或响应体的类型。"))
    entities = find_domain(facts.codebase).entities
    stored = {
        (import_unit(entity.file), entity.name): entity
        for entity in entities
        if entity.persistence not in ("", "SQL") and entity.kind == "entity"
    }
    if not stored:
        raise NothingToCheck(Phrase("No persistence entity was found.", "没有找到持久化实体。"))
    for endpoint in typed:
        for written, fault, side in (
            (endpoint.request_type, _TAKES, "Request"),
            (endpoint.response_type, _RETURNS, "Response"),
        ):
            for entity in _named_in(written, endpoint, stored, facts):
                fix = _FIX.fill(entity.name.removesuffix("Entity"), side)
                said = fault.fill(entity.persistence, entity.name)
                yield at_endpoint(rule, endpoint, said, fix, f"{side.lower()} {entity.name}")._replace(
                    target=entity.file
                )


def _named_in(
    written: str, endpoint: Endpoint, stored: dict[tuple[str, str], Entity], facts: Facts
) -> Iterator[Entity]:
    path = endpoint.handler_file or endpoint.file
    names = names_in(written) if path in facts.codebase.files else []
    if (
        names and endpoint.operation_id
    ):  # the type may then be an OpenAPI schema, which only shares its name with an entity
        names = [name for name in names if name in _in_signature(path, endpoint.handler_line, facts)]
    if names and not traits_at(path).dynamic:  # only the file's own imports can then rename a type
        known = facts.shared("entity names", lambda: {name for _, name in stored})
        aliases = [imported.alias for imported in facts.codebase.files[path].imports if imported.alias]
        names = [name for name in names if name in known or name in aliases or "." in name]
    for name in names:
        file, name = facts.codebase.locate(path, name) or (path, name)
        if entity := stored.get((import_unit(file), name)):
            yield entity


def _in_signature(path: str, line: int, facts: Facts) -> set[str]:
    from archmate.syntax.nodes import Function

    nodes = (symbol.node for symbol in facts.codebase.program.module(path).declared)
    functions = (node for node in nodes if isinstance(node, Function) and node.line <= line <= node.end_line)
    types = (written for node in functions for written in (node.returns, *(given.type for given in node.parameters)))
    return {name for written in types for name in names_in(written)}
