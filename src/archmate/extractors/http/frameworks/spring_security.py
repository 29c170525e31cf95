"""The paths that Spring Security's filter chains guard."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from archmate.extractors.http.endpoint import VERBS, Endpoint
from archmate.extractors.http.frameworks.jvm_project import Project
from archmate.extractors.http.values import External, Value, flat
from archmate.syntax import nodes as d
from archmate.syntax.helpers import calls_in, last_name

_MATCHERS = ("requestMatchers", "antMatchers", "mvcMatchers", "pathMatchers", "anyRequest", "anyExchange")
_LIMITS = ("securityMatcher", "antMatcher", "mvcMatcher")
_OPEN = ("permitAll", "anonymous")
_GUARD = re.compile(r"authenticated|fullyAuthenticated|has\w+|access|denyAll")


class _Rule(NamedTuple):
    matchers: list[Value]
    access: str


class Chain(NamedTuple):
    file: str
    limits: list[Value]
    rules: list[_Rule]


def read_chains(project: Project) -> list[Chain]:
    chains = []
    for function, of, scope in project.functions_in(project.files_mentioning("HttpSecurity", "ServerHttpSecurity")):
        chain = Chain(of.file, [], [])
        for statement in function.body:
            innermost_first = [*calls_in([statement])][::-1]
            for call in sorted(innermost_first, key=lambda call: call.line):
                for matchers, access in _rules_in(call):
                    folded = _plain([project.engine.fold_in(matcher, scope) for matcher in matchers])
                    if access:
                        chain.rules.append(_Rule(folded, access))
                    else:
                        chain.limits.extend(folded)
        if chain.rules:
            chains.append(chain)
    return chains


def guards_of(endpoint: Endpoint, chains: list[Chain]) -> tuple[str, ...]:
    """Nothing unless every chain that may apply guards it, since profiles and conditions choose among chains."""
    applying = [chain for chain in chains if _matches(chain.limits, endpoint) is not False]
    limited = [chain for chain in applying if chain.limits and _matches(chain.limits, endpoint)]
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
    for matchers, access in chain.rules:
        matches = _matches(matchers, endpoint)
        if matches is not False and access in _OPEN:
            return ""
        if matches:
            return access
    return ""


def _matches(matchers: list[Value], endpoint: Endpoint) -> bool | None:
    """None when a matcher cannot be worked out."""
    names = [matcher.simple_name for matcher in matchers if isinstance(matcher, External)]
    verbs = [name for name in names if name in VERBS]
    if verbs and endpoint.method not in verbs:
        return None if endpoint.method == "ANY" else False
    patterns = [matcher for matcher in matchers if isinstance(matcher, str)]
    path = endpoint.path.removeprefix(endpoint.base_path).strip("/").split("/")
    if len(matchers) == len(verbs) or any(_fits(pattern, path) for pattern in patterns):
        return True
    actuators = sum(
        "EndpointRequest" in matcher.name or "PathRequest" in matcher.name
        for matcher in matchers
        if isinstance(matcher, External)
    )
    return False if len(patterns) + len(verbs) + actuators == len(matchers) else None


def _fits(pattern: str, path: list[str]) -> bool:
    ends = {0}
    for part in re.sub(r"\{[^/]*\}", "*", pattern).strip("/").split("/"):
        if part == "**":
            ends = set(range(min(ends, default=len(path) + 1), len(path) + 1))
        else:
            ends = {end + 1 for end in ends if end < len(path) and fnmatchcase(path[end], part)}
    return len(path) in ends
