"""Turning interpreted routers into endpoints, once for each chain of mounts."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from archmate.extractors.http.access.guard import Guard, Request
from archmate.extractors.http.access.judge import Judge
from archmate.extractors.http.access.routes import with_access
from archmate.extractors.http.endpoint import UNKNOWN_PREFIX, Endpoint
from archmate.extractors.http.handlers import described
from archmate.extractors.http.interpreter import Interpreter
from archmate.extractors.http.paths import join
from archmate.extractors.http.recognition import is_library_page
from archmate.extractors.http.router import Mount, Registration, Router, Site, verb_of
from archmate.extractors.http.values import Value, depends_on, flat, is_known

MAX_ENTRIES = 50_000
"""Routes and mounts under one application. Routers that each mount the next twice would give millions."""

_MANIFESTS = (
    "package.json",
    "go.mod",
    "pyproject.toml",
    "requirements.txt",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
)
_LISTENS = r"\.listen\(|ListenAndServe|http\.Server\b|\.(?:Serve|Run|Start|Listen|run)\("
_MAY_BE_ELSEWHERE = "an object of unknown type may add it under another prefix"


class _Place(NamedTuple):
    """Where a router stands, by one chain of mounts."""

    prefix: str = ""
    problem: str = ""
    guards: tuple[Guard, ...] = ()
    methods: tuple[Value, ...] = ()
    above: tuple[Router, ...] = ()
    mounts: tuple[Site, ...] = ()
    has_unknown_prefix: bool = False

    @property
    def is_root(self) -> bool:
        return not (self.prefix.strip("/") or self.problem)

    def under(self, part: Value, noun: str = "prefix") -> "list[_Place]":
        return [
            self._replace(prefix=join(self.prefix, prefix or "").rstrip("/") + "/" * self._ends_in_slash(prefix or ""))
            if isinstance(prefix, str | None)
            else self._replace(problem=self.problem or depends_on(noun, prefix), has_unknown_prefix=noun == "prefix")
            for prefix in flat(part)
        ]

    def _ends_in_slash(self, part: str) -> bool:
        if not self.above[-1].framework.strict_slashes:
            return part.endswith("/") and part != "/"
        return (part or self.prefix).endswith("/")

    def guarded(self, guards: list[Guard]) -> "_Place":
        hides = self.above[-1].framework.hides_mount
        added = (
            guard._replace(path=start if guard.path else "", mount=start.rstrip("/*") if hides else "")
            for guard in guards
            for start in [join(self.prefix, guard.path)]
        )
        return self._replace(guards=(*self.guards, *added))


class _UnresolvedMount(NamedTuple):
    """Under that root, something is mounted that cannot be followed."""

    root: Router
    has_prefix: bool
    is_handover: bool


_Trees = dict[Router, list[tuple[Registration | Mount, _Place]]]


def collect(interpreter: Interpreter) -> Iterator[Endpoint]:
    routers = list(interpreter.frameworks.wiring.routers)
    for router in routers:
        router.prefix = interpreter.settings.resolved(router.prefix, router.file)
        router.entries = [entry for entry in router.entries if _stands(interpreter, entry)]
    mounted = {mount.child for router in routers for mount in router.mounts}
    roots = {root: _entries_of(interpreter, root) for root in routers if root not in mounted and root.entries}
    served = {root: entries for root, entries in roots.items() if root.is_application or root.is_assumed}
    homes, lost = _homes(interpreter, list(roots)), set(_lost_mounts(served))
    with_application = {router.framework for router in routers if router.is_application}
    served = {root: entries for root, entries in served.items() if not _may_have_prefix(interpreter, root, lost, homes)}
    reached = {id(entry.site.call) for entries in served.values() for entry, _ in entries}
    resolved = {
        id(entry.site.call): entry.site.start
        for entries in served.values()
        for entry, place in entries
        if not place.problem
    }
    applications, doubtful = _applications(homes), _doubtful(interpreter, served)
    judge = Judge(interpreter.engine)
    for root, entries in roots.items():
        problem = "" if root in served else _why_unserved(root, lost, root.framework in with_application)
        for entry, place in entries:
            if place.problem and resolved.get(id(entry.site.call), entry.site.start) != entry.site.start:
                continue  # another way in, which nothing uses
            if entry in doubtful:
                interpreter.engine.report(entry.site.file, entry.site.call.line, _MAY_BE_ELSEWHERE)
            elif isinstance(entry, Registration) and (root in served or id(entry.site.call) not in reached):
                for endpoint in _endpoints(interpreter, judge, entry, place._replace(problem=place.problem or problem)):
                    yield endpoint._replace(application=applications[root])


def _doubtful(interpreter: Interpreter, served: _Trees) -> set[Registration]:
    """Routes of a method that was chosen by its name alone, where another call gives them a different prefix."""
    routes = [
        (entry, place) for entries in served.values() for entry, place in entries if isinstance(entry, Registration)
    ]
    paths = defaultdict(set)
    for route, place in routes:
        paths[id(route.site.call)].add(place.prefix)
    handovers = interpreter.calls.handovers
    return {
        route
        for route, _ in routes
        if len(handovers.get(route.site.guess, ())) > 1 and len(paths[id(route.site.call)]) > len(flat(route.path))
    }


def _homes(interpreter: Interpreter, roots: list[Router]) -> dict[Router, str]:
    """The folder of each root's manifest."""
    projects = {posixpath.dirname(path) for path in interpreter.codebase.repository.named(*_MANIFESTS)} | {""}
    return {
        root: max((project for project in projects if not project or root.file.startswith(f"{project}/")), key=len)
        for root in roots
    }


def _applications(homes: dict[Router, str]) -> dict[Router, str]:
    """Each root's home or, where that holds several applications, the folder of the application's own file."""
    folders = defaultdict(set)
    for root in homes:
        if root.is_application:
            folders[homes[root]].add(posixpath.dirname(root.file))
    return {
        root: (posixpath.dirname(root.file) if root.is_application and len(folders[home]) > 1 else home) or "."
        for root, home in homes.items()
    }


def _stands(interpreter: Interpreter, entry: Registration | Mount) -> bool:
    """Not if it came from starting at a function that other code turned out to call, with better arguments."""
    start = entry.site.start
    return not start or interpreter.entered.get(start, set()) <= {start}


def _lost_mounts(served: _Trees) -> Iterator[_UnresolvedMount]:
    for root, entries in served.items():
        for entry, place in entries:
            if isinstance(entry, Mount) and entry.is_lost:
                yield _UnresolvedMount(root, not place.is_root, entry.is_handover)


def _may_have_prefix(
    interpreter: Interpreter, root: Router, lost: set[_UnresolvedMount], homes: dict[Router, str]
) -> bool:
    """Whether an application, or a router known only by its type, may be one that other code puts under a prefix."""
    prefixed = [mount for mount in lost if mount.has_prefix and mount.root.framework is root.framework]
    near = [mount for mount in prefixed if mount.root is not root and homes[mount.root] == homes[root]]
    if root.kind == "plugin":
        return bool(prefixed)
    if root.is_assumed:
        return root.kind != "application" and any(mount.is_handover for mount in near)
    holders = {mount.root.file for mount in near if not mount.is_handover and is_known(mount.root.prefix)}
    listens = root.file not in holders and re.search(_LISTENS, interpreter.text(root.file))
    return bool(holders) and not (root.is_served or listens)


def _why_unserved(router: Router, lost: set[_UnresolvedMount], has_application: bool) -> str:
    """A router that nothing visibly mounts is listed only if no mount could change its paths."""
    ours = [mount for mount in lost if mount.root.framework is router.framework]
    is_at_root = not (router.is_given_a_path or any(mount.has_prefix for mount in ours))
    may_be_mounted = not has_application or any(not mount.is_handover for mount in ours)
    if is_at_root and may_be_mounted and not (router.is_application or router.is_assumed):
        return ""
    return "its router is not mounted anywhere that can be followed"


def _entries_of(interpreter: Interpreter, root: Router) -> list[tuple[Registration | Mount, _Place]]:
    adding = (
        router for router in interpreter.frameworks.wiring.routers if router.application_guards and root.reaches(router)
    )
    wrappers = [] if root.is_served else [guard._replace(is_certain=False) for guard in root.wrappers]
    top = _Place(guards=(*wrappers, *(guard for router in adding for guard in router.application_guards)))
    entries = list(islice(_walk(root, top, root.prefix), MAX_ENTRIES))
    if len(entries) == MAX_ENTRIES:
        interpreter.engine.report(root.file, 1, f"there are more than {MAX_ENTRIES:,} routes under one router")
    return entries


def _walk(router: Router, outer: _Place, prefix: Value) -> Iterator[tuple[Registration | Mount, _Place]]:
    outer = outer._replace(methods=tuple(router.methods) or outer.methods, above=(*outer.above, router))
    for place in outer.under(prefix):
        for entry in router.entries:
            here = place.guarded(router.blanket_guards + entry.guards)
            if isinstance(entry, Registration):
                yield from ((entry, place) for place in here.under(entry.path, "path"))
                continue
            if entry.is_separate:
                here = here._replace(guards=tuple(guard for guard in here.guards if guard.style != "dependency"))
            here = here if entry.is_alternative else here._replace(mounts=(*here.mounts, entry.site))
            for inner in (here._replace(prefix="") if entry.is_absolute else here).under(entry.prefix):
                yield entry, inner
                if entry.child and entry.child not in inner.above and len(inner.above) < 100:
                    yield from _walk(entry.child, inner, "" if entry.replaces_prefix else entry.child.prefix)


def _endpoints(interpreter: Interpreter, judge: Judge, route: Registration, place: _Place) -> Iterator[Endpoint]:
    framework = interpreter.frameworks.of(place.above[-1])
    file, line = route.site.file, route.site.call.line
    if is_library_page(route.handler):
        return
    base = interpreter.frameworks.base_path(interpreter.engine, framework, file)
    for method in route.methods or place.methods or ["ANY"]:
        verb = verb_of(method)
        if place.problem or not verb:
            interpreter.engine.report(file, line, place.problem or depends_on("method", method))
        if not verb or (place.problem and not place.has_unknown_prefix):
            continue
        path = join(place.prefix)
        guards = [guard for guard in place.guards if _covers(guard.path, path)]
        if not (place.above[0].is_application or framework.has_all_middleware(place.above[0])):
            guards.append(Guard("", access="unknown"))
        guards += framework.outer_guards(interpreter.engine, file, Request(verb, framework.normalise(path)))
        for form in framework.forms(join(base, path)):
            endpoint = Endpoint(verb, framework.normalise(form), file, line, "", framework=framework.name)
            for found in described(interpreter.engine, framework, route, endpoint._replace(base_path=base)):
                judged = with_access(judge, found, route, guards, list(place.mounts), _route_name(route, place))
                yield judged._replace(path=UNKNOWN_PREFIX + judged.path) if place.problem else judged


def _route_name(route: Registration, place: _Place) -> str:
    parts = [*(router.name for router in place.above if router.name), route.name]
    return ".".join(map(str, parts)) if route.name and all(isinstance(part, str) for part in parts) else ""


def _covers(start: str, path: str) -> bool:
    """Whether middleware that is put on one path runs for another. A parameter in it stands for any segment."""
    wanted, parts = [part for part in start.rstrip("/*").split("/") if part], path.strip("/").split("/")
    return len(wanted) <= len(parts) and all(a == b or a[0] in ":*{" for a, b in zip(wanted, parts, strict=False))
