"""The paths that Spring Security's filter chains guard."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from archmate.extractors.http.endpoint import VERBS, Endpoint
from archmate.extractors.http.values import External, Value, flat
from archmate.syntax import nodes as d
from archmate.syntax.helpers import calls_in, last_name

if TYPE_CHECKING:
    from archmate.extractors.http.frameworks.jvm_project import Project

_MATCHERS = ("requestMatchers", "antMatchers", "mvcMatchers", "pathMatchers", "anyRequest", "anyExchange")
_LIMITS = ("securityMatcher", "antMatcher", "mvcMatcher")
_OPEN = ("permitAll", "anonymous")
_GUARD = re.compile(r"authenticated|fullyAuthenticated|has\w+|access|denyAll")


Matcher = tuple[tuple[str, ...], tuple[str, ...] | None, bool]
"""Its verbs, its patterns or None for any path, and whether it has nothing else that might match."""
Chain = tuple[Matcher | None, tuple[tuple[Matcher, str], ...]]
"""What limits it, and its rules in order, each with the access that it gives."""


def read_chains(project: "Project") -> Iterator[tuple[str, Chain]]:
    """Each with its file."""
    for function, of, scope in project.functions_in(project.files_naming("HttpSecurity", "ServerHttpSecurity")):
        limits: list[Value] = []
        rules = []
        for statement in function.body:
            innermost_first = [*calls_in([statement])][::-1]
            for call in sorted(innermost_first, key=lambda call: call.line):
                for matchers, access in _rules_in(call):
                    folded = _plain([project.engine.fold_in(matcher, scope) for matcher in matchers])
                    if access:
                        rules.append((_matcher(folded), access))
                    else:
                        limits += folded
        if rules:
            yield of.module.path, (_matcher(limits) if limits else None, tuple(rules))


def guards_of(endpoint: Endpoint, chains: list[Chain]) -> tuple[str, ...]:
    """Nothing unless every chain that may apply guards it, since profiles and conditions choose among chains."""
    applying = [chain for chain in chains if not chain[0] or _matches(chain[0], endpoint) is not False]
    limited = [chain for chain in applying if chain[0] and _matches(chain[0], endpoint)]
    verdicts = [_access(chain, endpoint) for chain in limited or applying]
    return (f"SecurityFilterChain.{verdicts[0]}",) if verdicts and all(verdicts) else ()


def _rules_in(call: d.Call) -> Iterator[tuple[list[d.Expression], str]]:
    """Matchers with their access, or with none where they limit the whole chain."""
    name = last_name(call)
    match call:
        case d.Call(d.Attribute(d.Call() as matcher)) if last_name(matcher) in _MATCHERS and _is_access(name):
            yield matcher.arguments, name
        case d.Call(d.Name("authorize"), [*matchers, access]) if _is_access(last_name(access)):
            yield [matcher for matcher in matchers if last_name(matcher) not in _MATCHERS], last_name(access)
        case d.Call(d.Attribute() | d.Name("securityMatcher")) if name in _LIMITS:
            yield call.arguments, ""


def _is_access(name: str) -> bool:
    return name in _OPEN or bool(_GUARD.fullmatch(name))


def _plain(values: list[Value]) -> list[Value]:
    """With `antMatcher(GET, "/a")` and its like opened."""
    return flat(
        *(
            value.arguments
            if isinstance(value, External) and "matcher" in value.name.lower() and value.arguments
            else value
            for value in values
        )
    )


def _access(chain: Chain, endpoint: Endpoint) -> str:
    for matcher, access in chain[1]:
        matches = _matches(matcher, endpoint)
        if matches is not False and access in _OPEN:
            return ""
        if matches:
            return access
    return ""


def _matcher(values: list[Value]) -> Matcher:
    libraries = [value for value in values if isinstance(value, External)]
    verbs = tuple(value.simple_name for value in libraries if value.simple_name in VERBS)
    patterns = tuple(value for value in values if isinstance(value, str))
    actuators = sum("EndpointRequest" in value.name or "PathRequest" in value.name for value in libraries)
    return verbs, None if len(values) == len(verbs) else patterns, len(patterns) + len(verbs) + actuators == len(values)


def _matches(matcher: Matcher, endpoint: Endpoint) -> bool | None:
    """None when a matcher cannot be worked out."""
    verbs, patterns, is_complete = matcher
    if verbs and endpoint.method not in verbs:
        return None if endpoint.method == "ANY" else False
    path = endpoint.path.removeprefix(endpoint.base_path).strip("/").split("/")
    if patterns is None or any(_fits(pattern, path) for pattern in patterns):
        return True
    return False if is_complete else None


def _fits(pattern: str, path: list[str]) -> bool:
    ends = {0}
    for part in re.sub(r"\{[^/]*\}", "*", pattern).strip("/").split("/"):
        if part == "**":
            ends = set(range(min(ends, default=len(path) + 1), len(path) + 1))
        else:
            ends = {end + 1 for end in ends if end < len(path) and fnmatchcase(path[end], part)}
        if not ends:
            return False
    return len(path) in ends
