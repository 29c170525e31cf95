"""Two revisions side by side, for the rules and the report of `check --since`."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from archmate.extractors.http.endpoint import Endpoint
from archmate.graph.codebase import Codebase
from archmate.languages.facts import Edge


class Base(NamedTuple):
    """The earlier state."""

    ref: str
    codebase: Codebase | None
    """None if the folder did not exist, or held no source."""
    renames: Mapping[str, str]
    changed: Sequence[str]
    """Where some code is not checked out, the paths that git knows to differ."""


class EndpointMatch(NamedTuple):
    kept: list[tuple[Endpoint, Endpoint]]
    added: list[Endpoint]
    removed: list[Endpoint]


class Comparison:
    def __init__(self, base: Base, now: Codebase, is_ignored: Callable[[str], object]) -> None:
        self.base, self._now, self._is_ignored = base, now, is_ignored
        self._old_names = {new: old for old, new in base.renames.items()}

    @cached_property
    def edited(self) -> set[str]:
        """Today's source files that are new, renamed or changed."""
        earlier = self.base.codebase
        return self._now.files.keys() - (earlier.files.keys() & earlier.repository.unchanged if earlier else set())

    def old_name(self, path: str) -> str:
        return self._old_names.get(path, path)

    def lacks(self, edge: Edge) -> bool:
        """Whether the earlier code did not have this dependency."""
        earlier, (source, target) = self.base.codebase, map(self.old_name, (edge.source, edge.target))
        if edge.source not in self.edited:
            return False
        return not (earlier and source in earlier.files and target in earlier.targets_of(source))

    @cached_property
    def endpoints(self) -> EndpointMatch:
        old, new = (
            [endpoint for endpoint in codebase.declared_routes.endpoints if not self._is_ignored(endpoint.file)]
            if codebase
            else []
            for codebase in (self.base.codebase, self._now)
        )
        return match_endpoints(old, new)

    @cached_property
    def kept(self) -> list[tuple[Endpoint, Endpoint]]:
        """Both revisions of each route, whether or not its prefix is known."""
        old, new = (
            [route for route in codebase.declared_routes.partial if not self._is_ignored(route.file)]
            if codebase
            else []
            for codebase in (self.base.codebase, self._now)
        )
        return self.endpoints.kept + match_endpoints(old, new).kept

    def handler_differs(self, was: Endpoint, now: Endpoint) -> bool:
        return not self.base.codebase or _code_of(was, self.base.codebase) != _code_of(now, self._now)

    def resting_on_edits(self, depth: int) -> set[str]:
        """The edited files, and those that lead to one through at most so many imports or shared packages."""
        codebase, users = self._now, defaultdict(list)
        for source, target, _, _ in codebase.edges if self.edited else ():
            users[target].append(source)
        found = frontier = set(self.edited)
        for _ in range(depth):
            folders = {path.rpartition("/")[0] or "." for path in frontier}
            packages = {file.path for folder in folders for file in codebase.files_at(folder)}
            frontier = (packages | {user for target in frontier | folders for user in users.get(target, ())}) - found
            found = found | frontier
        return found


def match_endpoints(old: Sequence[Endpoint], new: Sequence[Endpoint]) -> EndpointMatch:
    """Paired by what a client calls. An application whose name is new may be an old one, moved."""
    lasting = {endpoint.application for endpoint in old} & {endpoint.application for endpoint in new}
    before, after = _by_route(old, lasting), _by_route(new, lasting)
    match = EndpointMatch([], [], [])
    for route in before | after:
        was, now = before.get(route, []), after.get(route, [])
        if len(was) != len(now):  # those of one route are told apart by their handlers, where they can be
            both = {endpoint.handler for endpoint in was} & {endpoint.handler for endpoint in now}
            was, now = (sorted(same, key=lambda endpoint: endpoint.handler not in both) for same in (was, now))
        match.kept.extend(zip(was, now, strict=False))
        match.added.extend(now[len(was) :])
        match.removed.extend(was[len(now) :])
    return match


def changed_lines(old: str, new: str) -> list[int]:
    """For lines that were only removed, the one before them. Blank lines change nothing."""
    from difflib import SequenceMatcher

    before = [line for line in old.split("\n") if line.strip()]
    after = {number: line for number, line in enumerate(new.split("\n"), 1) if line.strip()}
    numbers = list(after)
    edits = SequenceMatcher(None, before, list(after.values()), autojunk=False).get_opcodes()
    return [
        n for tag, _, _, start, end in edits if tag != "equal" for n in numbers[start:end] or numbers[start - 1 : start]
    ]


def route_of(path: str) -> str:
    """To a client, the name of a path's parameter is no change."""
    if "{" not in path:
        return path
    return "/".join("{}" if segment.startswith("{") else segment for segment in path.split("/"))


def _code_of(endpoint: Endpoint, codebase: Codebase) -> list[str]:
    lines = (codebase.repository.read(endpoint.handler_file) or "").splitlines()
    return lines[endpoint.handler_line - 1 : endpoint.handler_end_line or None]


def _by_route(endpoints: Iterable[Endpoint], applications: set[str]) -> dict[tuple[str, ...], list[Endpoint]]:
    routes: dict[tuple[str, ...], list[Endpoint]] = defaultdict(list)
    for endpoint in endpoints:
        application = endpoint.application if endpoint.application in applications else ""
        routes[application, endpoint.method, route_of(endpoint.path), endpoint.version].append(endpoint)
    return routes
