"""The code and the committed OpenAPI files have the same operations."""

from collections.abc import Iterable, Iterator

from archmate.analysis.finding import Unchecked
from archmate.analysis.rules.facts import Facts
from archmate.analysis.rules.outcomes import NothingToCheck, Outcome
from archmate.analysis.rules.paths import at_endpoint, own_path, shape
from archmate.extractors.http.endpoint import Endpoint
from archmate.phrase import Phrase, counted
from archmate.spec.model import Rule


def matches_openapi(rule: Rule, facts: Facts) -> Iterator[Outcome]:
    routes = facts.codebase.declared_routes
    documented = [operation for operation in routes.documented if not facts.is_ignored(operation.file)]
    if not documented:
        raise NothingToCheck(Phrase("No OpenAPI file is committed.", "仓库中没有 OpenAPI 文件。"))
    for endpoint in _missing(facts.endpoints, documented):
        fault = Phrase("is in no OpenAPI file", "未写入 OpenAPI 文件")
        yield at_endpoint(rule, endpoint, fault, Phrase("Add it to {}.", "把它加入 {}。").fill(documented[0].file))
    absent = _missing(documented, routes.endpoints)
    if absent and routes.unresolved:
        reason = Phrase(
            "{} not found in the code may be among its unresolved routes.", "{}未在代码中找到，可能属于未能解析的路由。"
        )
        yield Unchecked(rule.id, reason.fill(counted(len(absent), "documented operation", "个文档中的操作")))
        return
    for endpoint in absent:
        fix = Phrase("Implement it, or remove it from this file.", "实现它，或从此文件中删除。")
        yield at_endpoint(rule, endpoint, Phrase("is documented but not in the code", "已写入文档，但代码中没有"), fix)


def _missing(wanted: Iterable[Endpoint], among: Iterable[Endpoint]) -> list[Endpoint]:
    methods: dict[str, set[str]] = {}
    for endpoint in among:
        for path in _spellings(endpoint):
            methods.setdefault(path, set()).add(endpoint.method)

    def is_there(endpoint: Endpoint) -> bool:
        offered = set().union(*(methods.get(path, ()) for path in _spellings(endpoint)))
        return bool(offered if endpoint.method == "ANY" else offered & {endpoint.method, "ANY"})

    return [endpoint for endpoint in wanted if not is_there(endpoint)]


def _spellings(endpoint: Endpoint) -> set[str]:
    return {shape(path).rstrip("/") for path in (endpoint.path, own_path(endpoint))}
