"""No endpoint that changes data is open to anonymous callers."""

from collections.abc import Iterator

from archmate.analysis.comparison import route_of
from archmate.analysis.finding import Unchecked
from archmate.analysis.locations import side_paths
from archmate.analysis.queries.query import MAY_WRITE, WRITING_METHODS
from archmate.analysis.rules.accepting import how_to_accept, is_accepted
from archmate.analysis.rules.facts import Facts
from archmate.analysis.rules.outcomes import NothingToCheck, Outcome, finding, keyed
from archmate.extractors.http.endpoint import Endpoint
from archmate.phrase import Phrase, counted, listed
from archmate.spec.model import Rule
from archmate.spec.patterns import glob_matcher

_NOTHING_CHANGES = Phrase("No endpoint changes data.", "没有修改数据的接口。")
_OPEN = Phrase("{} changes data, and is open to anonymous callers", "{} 会修改数据，且允许匿名调用")
_OPENED = Phrase("{} was protected, and is now open to anonymous callers", "{} 原先受保护，现在允许匿名调用")
_UNGUARDED = Phrase(
    "{} has lost {}, and nothing else can be seen to refuse anonymous callers",
    "{} 失去了{}，且看不出还有什么会拒绝匿名调用",
)
_FIX = Phrase("Guard it like the other endpoints. {}", "请像其他接口一样加以保护。{}")
_UNKNOWN = Phrase("It cannot be told who may call {}, such as {}.", "有 {}无法判断谁可以调用，例如 {}。")


def no_open_writes(rule: Rule, facts: Facts) -> Iterator[Outcome]:
    """Code that is `unguarded` leaves that to something else. There, only the loss of a guard is a finding."""
    kept = facts.since.kept if facts.since else []
    lenient = {guard for was, _ in kept if was.access != "protected" for guard in _guards(was)}
    lost = {now: was for was, now in kept if _lost_its_guard(was, _without_old_checks(was, now, facts), lenient)}
    writes = _writing_endpoints(facts) if facts.find_endpoints() or not kept else []
    if not (writes or lost or any(now.method in WRITING_METHODS for _, now in kept)):
        raise NothingToCheck(_NOTHING_CHANGES)
    # One that takes any method may only read, so it counts if it writes a table or its own file was edited.
    lost = {
        now: was
        for now, was in lost.items()
        if now.method != "ANY" or now in writes or (facts.since and now.handler_file in facts.since.edited)
    }
    is_unguarded = glob_matcher(dict(rule.conditions).get("unguarded", ()))
    opened = [endpoint for endpoint in writes if endpoint.access == "open" and not is_unguarded(endpoint.file)]
    for endpoint in dict.fromkeys([*opened, *lost]):
        name, subject = f"{endpoint.method} {endpoint.path}", f"{endpoint.method} {route_of(endpoint.path)}"
        if is_accepted(rule, name) or facts.allowances.allow(rule.id, endpoint.file, endpoint.line, subject):
            continue
        message = _how_it_was_lost(lost[endpoint], endpoint, name) if endpoint in lost else _OPEN.fill(name)
        if endpoint in lost and lost[endpoint].access == "open":
            subject += " guard"  # the baseline may know it as open
        fix = _FIX.fill(how_to_accept(name, "no_open_writes"))
        yield keyed(finding(rule, endpoint.file, endpoint.line, message, fix, subject), "endpoint")
    touched = [endpoint for endpoint in writes if not facts.since or endpoint.file in facts.since.edited]
    if unknown := [endpoint for endpoint in touched if endpoint.access == "unknown"]:
        number = counted(len(unknown), "endpoint that changes data", "个修改数据的接口", "endpoints that change data")
        yield Unchecked(rule.id, _UNKNOWN.fill(number, f"{unknown[0].method} {unknown[0].path}"))


def _writing_endpoints(facts: Facts) -> list[Endpoint]:
    """By their method or, for an open one that takes any method, by a write to a table that it leads to."""
    endpoints = [
        endpoint
        for endpoint in facts.endpoints
        if endpoint.method in WRITING_METHODS or (endpoint.method == "ANY" and endpoint.access == "open")
    ]
    aside = side_paths(facts.codebase) if endpoints else frozenset()
    writers = _table_writers(facts) if any(endpoint.method == "ANY" for endpoint in endpoints) else set()
    return [
        endpoint
        for endpoint in endpoints
        if endpoint.file not in aside and (endpoint.method != "ANY" or (endpoint.file, endpoint.line) in writers)
    ]


def _table_writers(facts: Facts) -> set[tuple[str, int]]:
    """What middleware writes, such as the time of a visit, does not count."""
    from archmate.graph.reach import Reach

    graph = facts.codebase.graph
    return {
        (node.file, node.line)
        for node in graph.nodes("endpoint")
        if (details := node.details or {})["method"] == "ANY" and details["access"] == "open"
        for handlers in [[edge.target for edge in graph.outgoing(node.id, "handles")]]
        if Reach(graph, handlers or [node.id], tests=False).edges("writes")
    }


def _without_old_checks(was: Endpoint, now: Endpoint, facts: Facts) -> Endpoint:
    """What a handler's unchanged code may check for itself does not replace a guard."""
    gained = [guard for guard in now.authentication if guard not in was.authentication]
    if len(gained) != 1 or not facts.since or facts.since.handler_differs(was, now):
        return now
    from archmate.extractors.http.access.guard import IN_HANDLER

    return now._replace(authentication=tuple(guard for guard in now.authentication if guard != IN_HANDLER))


def _lost_its_guard(was: Endpoint, now: Endpoint, lenient: set[str]) -> bool:
    """Where access is unknown now, only a guard that is gone with none in its place counts.

    The `lenient` ones already stood before endpoints that they did not protect, so they replace nothing.
    """
    if now.access == "protected" or now.method not in MAY_WRITE:
        return False
    # After a move to another framework, the old guards' names say nothing.
    if was.access == "open" or (now.access == "unknown" and now.framework != was.framework):
        return False
    if was.access == "protected" and (now.access == "open" or _guards(now) - lenient < _guards(was) - lenient):
        return True
    return _guards(now) < _guards(was)


def _guards(endpoint: Endpoint) -> set[str]:
    return {*endpoint.authentication, *endpoint.identification}


def _how_it_was_lost(was: Endpoint, now: Endpoint, name: str) -> Phrase:
    if (was.access, now.access) == ("protected", "open"):
        return _OPENED.fill(name)
    return _UNGUARDED.fill(name, listed(sorted(_guards(was) - _guards(now))))
