"""Two handlers for one method and path."""

import re
from collections.abc import Iterator

from archmate.analysis.rules.facts import Api
from archmate.analysis.rules.outcomes import Outcome
from archmate.analysis.rules.paths import at_endpoint, shape
from archmate.code.endpoint import Endpoint
from archmate.phrase import Phrase
from archmate.spec.model import Rule

# Signs, at a route or in its file, that more than the method and path chooses the handler.
_AT_THE_ROUTE = re.compile(
    r"\b(params|produces|consumes|headers|subdomain|host|constraints)\s*[=:]|\.(Queries|Headers|Host)\("
    r"|<\w+:\w+>|\(\?P<|\{\w+:[^}\s]|:\w+\("
)
_IN_THE_FILE = re.compile(r"@(Profile|Conditional\w*|Version|Produces|Consumes)\b|\bversion\s*:|\bnext\(")
_ROUTE_LINES = 3


def duplicate_routes(rule: Rule, api: Api) -> Iterator[Outcome]:
    first: dict[tuple[str, ...], Endpoint] = {}
    for endpoint in api.endpoints:
        other = first.setdefault((endpoint.application, endpoint.method, shape(endpoint.path)), endpoint)
        same = other is endpoint or (other.handler_file, other.handler) == (endpoint.handler_file, endpoint.handler)
        if same and (other.file, other.line, other.path) == (endpoint.file, endpoint.line, endpoint.path):
            continue
        if not (_is_conditional(endpoint, api) or _is_conditional(other, api)):
            fault = Phrase("is also declared at {}:{}", "与 {}:{} 处的路由重复").fill(other.file, other.line)
            fix = Phrase("Remove one of the two, or give it its own path.", "删除其中一个，或为它另设路径。")
            yield at_endpoint(rule, endpoint, fault, fix)


def _is_conditional(endpoint: Endpoint, api: Api) -> bool:
    text = api.read(endpoint.file)
    route = "\n".join(text.split("\n")[endpoint.line - 1 :][:_ROUTE_LINES])
    return bool(_AT_THE_ROUTE.search(route) or _IN_THE_FILE.search(text))
