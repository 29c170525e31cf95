"""No change that breaks the clients of the API."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from archmate.analysis.comparison import Comparison, route_of
from archmate.analysis.finding import Finding, Unchecked
from archmate.analysis.locations import side_paths, stem_of
from archmate.analysis.rules.accepting import how_to_accept, is_accepted
from archmate.analysis.rules.facts import Facts
from archmate.analysis.rules.outcomes import NothingToCheck, Outcome, finding
from archmate.analysis.rules.own_clients import OwnClients
from archmate.extractors.http.endpoint import INLINE, Endpoint
from archmate.graph.codebase import Codebase
from archmate.phrase import Phrase, listed
from archmate.repository.repository import UnreadableError
from archmate.spec.model import Rule

if TYPE_CHECKING:
    from archmate.extractors.contracts.compatibility import Difference

_NO_BASE = Phrase("It compares two revisions, so it needs --since.", "它比较两个版本，因此需要 --since。")
_NO_API = Phrase("The earlier revision has no HTTP endpoint.", "此前的版本没有 HTTP 接口。")
_GONE = Phrase("{} is gone", "{} 已被删除")
_MAYBE_GONE = Phrase(
    "No longer found, but a route that cannot be resolved may serve them: {}.",
    "以下接口已找不到，但可能由未能解析的路由提供：{}。",
)
_MAYBE_MOVED = Phrase(
    "No longer found, but their prefix is unknown and other routes are new: {}.",
    "以下路由已找不到，但其前缀未知，且有新增的路由：{}。",
)
_SLASHED = Phrase(
    "These gained or lost a final slash, which some servers ignore and others do not: {}.",
    "以下接口的路径末尾增减了斜杠，有的服务器会忽略这一差别，有的不会：{}。",
)
_PATH, _METHOD = re.compile(r"""["'`](/[^"'`\s]*)["'`]"""), re.compile(r"(?i)\b(get|post|put|patch|delete)\b")
_NOT_COMPARED = Phrase(
    "Changed code serves these, but a shape is unknown, so it was not compared: {}.",
    "以下接口的代码有改动，但其数据结构未知，因此未作比较：{}。",
)
_NAMING = re.compile(r"(?i)naming[_.-]?(?:strateg|polic)|JsonNaming|alias_?generator|PropertyNaming|CamelCaseJSON")
_RENAMED = Phrase(
    "A naming strategy changed, and the names that it gives to fields were not compared: {}.",
    "命名策略有改动，其生成的字段名未作比较：{}。",
)
_KEEP = Phrase("Keep the old form until its clients have moved. {}", "请保留旧的形式，直到客户端迁移完毕。{}")
_FAULTS = {
    "removed": Phrase("{0} is gone from the {1} of {2}", "{0} 已从 {2} 的{1}中删除"),
    "required": Phrase("{0} is now required in the {1} of {2}", "{0} 在 {2} 的{1}中变为必填"),
    "nullable": Phrase("{0} may now be null or absent in the {1} of {2}", "{0} 在 {2} 的{1}中变为可空或可缺省"),
    "retyped": Phrase("{0} changed from {3} to {4} in the {1} of {2}", "{0} 在 {2} 的{1}中由 {3} 变为 {4}"),
}
_SIDES = {
    "parameters": Phrase("parameters", "参数"),
    "request": Phrase("request", "请求"),
    "response": Phrase("response", "响应"),
}
_ASSET = re.compile(
    r"(GET|HEAD|ANY) [^{]*(\.(m?js|css|map|ico|png|svg|jpe?g|gif|woff2?|webmanifest)|manifest\.json)|"
    r"(GET|HEAD|ANY) /(js|css|fonts|static|assets)/\{\w*(path|file)\w*\}"
)
"""A file that the server's own pages load is no part of its API."""
_WITH_THEIR_CLIENTS = Phrase(
    "These changed along with the repository's own pages that use them, and would break any other client: {}.",
    "以下接口与本仓库中使用它们的页面一同修改，若还有其他客户端则会受到破坏：{}。",
)
_SETTINGS = (".yml", ".yaml", ".properties")
_NAMED = 3
_IMPORTS_TO_A_TYPE = 12
"""More than a shape is deep, since supertypes and barrels lie between."""


def no_breaking_changes(rule: Rule, facts: Facts) -> Iterator[Outcome]:
    since = facts.since
    if since is None:
        raise NothingToCheck(_NO_BASE)
    if not (
        since.base.codebase and (since.endpoints.kept or since.endpoints.removed or _unresolved(since.base.codebase))
    ):
        raise NothingToCheck(_NO_API)
    earlier, clients = since.base.codebase, OwnClients(facts, since.base.codebase)
    yield from _removed(rule, facts, since, earlier, clients)
    yield from _removed_unresolved(rule, facts, since, earlier)
    respelling = _with_other_naming(facts, since, earlier)
    yield from _incompatible(rule, facts, since, earlier, clients, bool(respelling))
    if respelling:
        yield Unchecked(rule.id, _RENAMED.fill(_some(respelling)))
    if clients.excused:
        yield Unchecked(rule.id, _WITH_THEIR_CLIENTS.fill(_some(list(clients.excused))))


def _with_other_naming(facts: Facts, since: Comparison, earlier: Codebase) -> list[str]:
    """One line of code or settings can rename every field, and which fields it reaches is not known."""

    def stated(codebase: Codebase, path: str) -> list[str]:
        text = ""
        with suppress(UnreadableError, FileNotFoundError):
            text = codebase.repository.read_strictly(path) if path in codebase.repository else ""
        return [line.strip() for line in text.split("\n") if _NAMING.search(line)] if _NAMING.search(text) else []

    now = facts.codebase
    paths = {*now.repository.paths, *earlier.repository.paths}
    paths.difference_update(earlier.repository.unchanged, since.base.renames)
    return [
        path
        for path in sorted(paths)
        if (path in now.files or path in earlier.files or path.endswith(_SETTINGS)) and not facts.is_ignored(path)
        if stated(earlier, since.old_name(path)) != stated(now, path)
    ]


def _removed(rule: Rule, facts: Facts, since: Comparison, earlier: Codebase, clients: OwnClients) -> Iterator[Outcome]:
    if not since.endpoints.removed:
        return
    methods = defaultdict(set)
    for endpoint in (*since.endpoints.added, *(now for _, now in since.endpoints.kept)):
        methods[endpoint.application, route_of(endpoint.path), endpoint.version].add(endpoint.method)

    def is_served(endpoint: Endpoint) -> bool:
        served = methods[endpoint.application, route_of(endpoint.path), endpoint.version]
        return bool(served if endpoint.method == "ANY" else served & {endpoint.method, "ANY"})

    aside = side_paths(earlier)
    gone = {
        _name(endpoint): endpoint
        for endpoint in since.endpoints.removed
        if not (is_served(endpoint) or endpoint.file in aside or is_accepted(rule, _name(endpoint)))
        if not (_ASSET.fullmatch(_name(endpoint)) or clients.follow(endpoint))
    }
    before, now = (
        Counter(since.old_name(route.file) for route in code.declared_routes.unresolved)
        for code in (earlier, facts.codebase)
    )
    unresolved = [since.base.renames.get(path, path) for path in now - before] if now.total() > before.total() else []
    added = {_name(endpoint).rstrip("/") for endpoint in since.endpoints.added}
    if slashed := [name for name in gone if name.rstrip("/") in added]:
        yield Unchecked(rule.id, _SLASHED.fill(_some(slashed)))
    hidden = []
    for name, endpoint in (pair for pair in gone.items() if pair[0] not in slashed):
        file = since.base.renames.get(endpoint.file, endpoint.file)
        if unresolved and _may_be_unresolved(endpoint, file, unresolved, earlier, facts.codebase):
            hidden.append(name)
        else:
            yield _finding(rule, (file, endpoint.line), _GONE.fill(name), name)
    if hidden:
        yield Unchecked(rule.id, _MAYBE_GONE.fill(_some(hidden)))


def _may_be_unresolved(endpoint: Endpoint, file: str, unresolved: list[str], earlier: Codebase, now: Codebase) -> bool:
    """Its declaration still stands, so a prefix was lost, or a file with a new unresolved route has its handler."""
    before = (earlier.repository.read(endpoint.file) or "").split("\n")
    declaration = "".join(before[endpoint.line - 1 : endpoint.line]).strip()
    after = (now.repository.read(file) or "").split("\n")
    if [line.strip() for line in after].count(declaration) >= [line.strip() for line in before].count(declaration):
        return True
    if endpoint.handler == INLINE:
        return file in unresolved
    handler = re.compile(rf"\b{re.escape(endpoint.handler.rpartition('.')[2])}\b")
    return any(handler.search(now.repository.read(path) or "") for path in unresolved)


def _removed_unresolved(rule: Rule, facts: Facts, since: Comparison, earlier: Codebase) -> Iterator[Outcome]:
    """A route under a prefix from the settings has no whole path, but its own part tells that it is gone."""
    if not (since.edited and earlier.declared_routes.unresolved):
        return
    before, now = _unresolved(earlier), _unresolved(facts.codebase)
    gone = {name: places[0] for name, places in before.items() if len(places) > len(now.get(name, ()))}
    gone = {name: place for name, place in gone.items() if not is_accepted(rule, name)}
    is_rearranged = any(len(places) > len(before.get(name, ())) for name, places in now.items())
    if gone and (is_rearranged or since.endpoints.added):
        yield Unchecked(rule.id, _MAYBE_MOVED.fill(_some(list(gone))))
        return
    for name, (file, line) in gone.items():
        yield _finding(rule, (since.base.renames.get(file, file), line), _GONE.fill(name), name)


def _unresolved(codebase: Codebase) -> dict[str, list[tuple[str, int]]]:
    """The routes that are not resolved, by the method and the end of the path that their line states."""
    routes = defaultdict(list)
    for file, line in dict.fromkeys(route[:2] for route in codebase.declared_routes.unresolved):
        text = "".join((codebase.repository.read(file) or "").split("\n")[line - 1 : line])
        if (path := _PATH.search(text)) and (method := _METHOD.search(text)) and file not in side_paths(codebase):
            routes[f"{method[0].upper()} ...{path[1]}"].append((file, line))
    return routes


def _incompatible(
    rule: Rule, facts: Facts, since: Comparison, earlier: Codebase, clients: OwnClients, is_respelt: bool
) -> Iterator[Outcome]:
    """One finding for each field, however many endpoints share it. Only handlers that an edit can affect are read."""
    affected = since.resting_on_edits(_IMPORTS_TO_A_TYPE) - side_paths(facts.codebase)
    heirs = set(map(stem_of, affected))
    pairs = [
        (was, now)
        for was, now in since.kept
        if now.handler_file in affected or now.file in affected or now.handler.partition(".")[0] in heirs
    ]
    if not pairs:
        return
    from archmate.extractors.contracts.compatibility import Comparer
    from archmate.extractors.contracts.reader import Contracts

    before, after, comparer = (
        Contracts(earlier.program),
        Contracts(facts.codebase.program),
        Comparer(is_respelt=is_respelt),
    )
    breaks: dict[str, dict[str, tuple[Difference, Endpoint]]] = defaultdict(dict)
    unknown: dict[str, None] = {}
    for was, now in pairs:
        old, new = before.of(was), after.of(now)
        is_opaque = not (new.request.is_known and new.responses) and now.handler_file in since.edited
        if is_opaque and since.handler_differs(was, now):
            unknown[_name(now)] = None
        for difference in comparer.between(old, new):
            if difference.kind == "unknown":
                unknown[_name(now)] = None
            elif not (is_accepted(rule, _name(now)) or clients.follow(was, difference.field)):
                breaks[_subject(difference, now)].setdefault(_name(now), (difference, now))
    for subject, users in breaks.items():
        if not is_accepted(rule, subject):
            yield _describe(rule, subject, users)
    if unknown:
        yield Unchecked(rule.id, _NOT_COMPARED.fill(_some(list(unknown))))


def _describe(rule: Rule, subject: str, users: "dict[str, tuple[Difference, Endpoint]]") -> Finding:
    first, endpoint = next(iter(users.values()))
    named = ".".join(filter(None, (first.owner, first.field))) or Phrase("The body", "消息体")
    alike = [name for name, (difference, _) in users.items() if difference.kind == first.kind]
    sides = dict.fromkeys(_SIDES[users[name][0].side] for name in alike)
    message = _FAULTS[first.kind].fill(named, listed(sides, " or ", "或"), _some(alike), first.was, first.now)
    return _finding(rule, first.place or (endpoint.file, endpoint.line), message, subject)


def _finding(rule: Rule, place: tuple[str, int], message: str, subject: str) -> Finding:
    return finding(rule, *place, message, _KEEP.fill(how_to_accept(subject, "no_breaking_changes")), subject)


def _subject(difference: "Difference", endpoint: Endpoint) -> str:
    if difference.owner:
        return f"{difference.owner}.{difference.field}"
    return f"{_name(endpoint)} {difference.field or difference.side}"


def _name(endpoint: Endpoint) -> str:
    return f"{endpoint.method} {endpoint.path}"


def _some(names: list[str]) -> Phrase:
    shown = listed(names[:_NAMED])
    return Phrase("{} and {} more", "{} 等（另有 {} 个）").fill(shown, more) if (more := len(names[_NAMED:])) else shown
