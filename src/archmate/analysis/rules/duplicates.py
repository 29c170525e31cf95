"""Two handlers for one method and path."""

import re
from collections import Counter
from collections.abc import Iterator

from archmate.analysis.rules.facts import Api
from archmate.analysis.rules.outcomes import Outcome
from archmate.analysis.rules.paths import at_endpoint, shape
from archmate.extractors.http.endpoint import Endpoint
from archmate.phrase import Phrase
from archmate.spec.model import Rule

# Signs, at a route or in its file, that more than the method and path chooses the handler.
_AT_THE_ROUTE = re.compile(
    r"\b(params|produces|consumes|headers|subdomain|host|constraints)\s*[=:]|\.(Queries|Headers|Host)\("
    r"|<\w+:\w+>|\(\?P<|\{\w+:[^}\s]|:\w+\("
)
_IN_THE_FILE = re.compile(r"@(Profile|Conditional\w*|Version|Produces|Consumes)\b|\bversion\s*:|\bnext\(|\baccept\(")
_ROUTE_LINES = 3


def no_duplicate_routes(rule: Rule, api: Api) -> Iterator[Outcome]:
    first: dict[tuple[str, ...], Endpoint] = {}
    keys = [(found.application, found.method, shape(found.path), found.version) for found in api.endpoints]
    routes = Counter(keys)
    for endpoint, route in zip(api.endpoints, keys, strict=True):
        other = first.setdefault((*route, _server(endpoint, api)), endpoint) if routes[route] > 1 else endpoint
        if other is endpoint or _is_one_route(endpoint, other) or "{wildcard}" in endpoint.path:
            continue
        if not (_is_conditional(endpoint, api) or _is_conditional(other, api)):
            fault = Phrase("is also declared at {}:{}", "与 {}:{} 处的路由重复").fill(other.file, other.line)
            fix = Phrase("Remove one of the two, or give it its own path.", "删除其中一个，或为它另设路径。")
            yield at_endpoint(rule, endpoint, fault, fix)


def _is_conditional(endpoint: Endpoint, api: Api) -> bool:
    text = api.read(endpoint.file)
    route = "\n".join(text.split("\n")[endpoint.line - 1 :][:_ROUTE_LINES])
    return bool(_AT_THE_ROUTE.search(route) or _IN_THE_FILE.search(text))


def _server(endpoint: Endpoint, api: Api) -> str:
    """Routes that are sure to meet on one server: the annotated ones of a module, or those registered in one file."""
    text = api.read(endpoint.file)
    if text and not re.search(r"@(Rest)?Controller\b|@Path\(", text):
        return endpoint.file
    return f"/{endpoint.file}".rpartition("/src/")[0] if text else ""


def _is_one_route(endpoint: Endpoint, other: Endpoint) -> bool:
    """A helper that is called twice, or one handler that is registered in both branches of a condition."""
    same_place = endpoint.line and (endpoint.file, endpoint.line) == (other.file, other.line)
    same_handler = endpoint.handler_line and (endpoint.handler_file, endpoint.handler_line) == (
        other.handler_file,
        other.handler_line,
    )
    return bool(same_place or same_handler)
