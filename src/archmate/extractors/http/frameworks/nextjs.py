"""Next.js, where a file's place is its path: `app/**/route.ts` and `pages/api/**`."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from types import MappingProxyType

from archmate.extractors.http.access.guard import Guard
from archmate.extractors.http.access.judge import Judge
from archmate.extractors.http.access.operations import any_of, searches
from archmate.extractors.http.access.routes import with_access
from archmate.extractors.http.endpoint import VERBS, Endpoint
from archmate.extractors.http.engine import Engine
from archmate.extractors.http.framework import Framework
from archmate.extractors.http.handlers import described
from archmate.extractors.http.paths import join
from archmate.extractors.http.router import Registration, Site, Wiring
from archmate.extractors.http.values import Module, Unknown, Value, flat, name_of, option
from archmate.languages.facts import SourceFile
from archmate.languages.typescript.exports import read_exports
from archmate.manifests import read_manifests
from archmate.syntax import nodes as d
from archmate.syntax.helpers import walk

_CONFIGS = tuple(f"next.config.{suffix}" for suffix in ("js", "mjs", "cjs", "ts", "mts"))
_EXTENSIONS = ("ts", "tsx", "js", "jsx")
_PARAMETERS = {"": "/[^/]+", "?": "(?:/[^/]+)?", "+": "/.+", "*": "(?:/.*)?"}
_ROUTE_FILE = r"(?:src/)?(?:app/(?P<app>(?:[^_/][^/]*/)*)route|pages/(?P<pages>api/.+))"


class NextJs(Framework):
    name, family = "Next.js", "typescript"
    status_calls = MappingProxyType({"redirect": 307, "permanentRedirect": 308, "notFound": 404})

    def read(self, engine: Engine, files: list[SourceFile]) -> Iterator[Endpoint]:
        judge = Judge(engine)
        for folder in _applications(engine):
            middleware = list(_middleware(engine, folder))
            base = join(*_setting(engine, folder, "basePath")[:1]).rstrip("/")
            extensions = "|".join(map(re.escape, _setting(engine, folder, "pageExtensions") or _EXTENSIONS))
            pattern = re.compile(rf"{re.escape(posixpath.join(folder, ''))}{_ROUTE_FILE}\.(?:{extensions})")
            for file in engine.codebase.production:
                if found := pattern.fullmatch(file.path):
                    place = Endpoint("", join(base, _path(found)), file.path, 0, "", framework=self.name)
                    place = place._replace(application=folder or ".", base_path=base)
                    runs = [
                        (guard, any_of([_matches(matcher, join(_path(found))) for matcher in matchers]))
                        for guard, matchers in middleware
                    ]
                    guards = [guard._replace(is_certain=bool(sure)) for guard, sure in runs if sure is not False]
                    for export, handler in _exports(engine, file.path, ["default"] if found["pages"] else VERBS):
                        line = _line(engine.interpreter.text(file.path), export)
                        endpoint = place._replace(method=export.replace("default", "ANY"), line=line)
                        yield from self._described(judge, endpoint, handler, export, guards)

    def _described(
        self, judge: Judge, endpoint: Endpoint, handler: Value, export: str, guards: list[Guard]
    ) -> list[Endpoint]:
        engine = judge.engine
        site = Site(
            engine,
            Wiring(),
            engine.interpreter.names.scope_of(endpoint.file),
            d.Call(d.Opaque()),
            export,
            [],
            {},
            0,
        )
        route = Registration(site, [], endpoint.path, handler, [], name_of(handler))
        return [with_access(judge, found, route, guards, []) for found in described(engine, self, route, endpoint)]


def _middleware(engine: Engine, folder: str) -> Iterator[tuple[Guard, list[Value]]]:
    """With the patterns of the paths for which it runs."""
    pattern = re.compile(rf"{re.escape(posixpath.join(folder, ''))}(?:src/)?(?:middleware|proxy)\.\w+")
    for path in filter(pattern.fullmatch, engine.codebase.files):
        exported = dict(_exports(engine, path, ["default", "middleware", "proxy", "config"]))
        matcher = option(exported.pop("config", {}), "matcher") or "/:path*"
        function = next(iter(exported.values()), Unknown())
        yield Guard("middleware", function, "result"), flat(matcher)


def _matches(matcher: Value, path: str) -> bool | None:
    """A pattern has named parameters, and groups that are regexes. None if it cannot be told."""
    source = matcher.get("source") if isinstance(matcher, dict) else matcher
    if not isinstance(source, str):
        return None
    if excluding := re.fullmatch(r"/\(\(\?!(.*)\)\.\*\)", source):
        each = [searches(f"^/{start}", path) for start in re.split(r"\|(?![^(]*\))", excluding[1])]
        is_excluded = any_of(each)
        found = None if is_excluded is None else not is_excluded
    else:
        regex = re.sub(r"/:\w+([*+?]?)", lambda part: _PARAMETERS[part[1]], re.sub(r":\w+(?=\()", "", source))
        found = searches(f"^{regex}/?$", path)
    return found and (None if isinstance(matcher, dict) and len(matcher) > 1 else True)


def _applications(engine: Engine) -> list[str]:
    manifests = read_manifests(engine.codebase.repository)
    folders = {
        manifest.folder for manifest in manifests if any(library.name == "next" for library in manifest.libraries)
    }
    return sorted(folders.union(map(posixpath.dirname, engine.codebase.repository.named(*_CONFIGS))))


def _setting(engine: Engine, folder: str, key: str) -> list[str]:
    """From any object in the configuration file, which plugins often wrap. What only a deployment sets is absent."""
    paths = [path for name in _CONFIGS if (path := posixpath.join(folder, name)) in engine.codebase.files]
    for path, declared in engine.codebase.declarations(paths, bodies=True).items():
        for node in walk([*declared.statements, *declared.functions]):
            written = node.entries.get(key) if isinstance(node, d.Record) else None
            if written and (texts := [value for value in flat(engine.fold(written, path)) if isinstance(value, str)]):
                return texts
    return []


def _path(file: re.Match[str]) -> str:
    path = file["pages"] or re.sub(r"(?<![^/])(?:\([^/]*\)|@[^/]*)/", "", file["app"]).replace("%5F", "_")
    return re.sub(r"\[+(?:\.\.\.)?([^\[\]/]+)\]+", r"{\1}", path).removesuffix("/index").rstrip("/")


def _exports(engine: Engine, file: str, wanted: Sequence[str], depth: int = 3) -> Iterator[tuple[str, Value]]:
    """Those of these names that the file exports, each with its value."""
    codebase = engine.codebase
    own = read_exports(engine.interpreter.text(file), file).names
    for export in filter(own.__contains__, wanted):
        name, module = own[export]
        if module:
            symbol = codebase.module(file, module)
            whole = Module(symbol.file) if symbol and symbol.file in codebase.files else Unknown(module)
            yield export, engine.member(whole, name or "default")
        else:
            yield export, engine.fold(d.Name(name), file)
    others = [name for name in wanted if name not in own and name != "default"]
    for imported in codebase.files[file].imports if depth else ():
        if (
            imported.name == "*"
            and (symbol := codebase.module(file, imported.module))
            and symbol.file in codebase.files
        ):
            yield from _exports(engine, symbol.file, others, depth - 1)


def _line(text: str, export: str) -> int:
    found = re.search(rf"(?m)^[ \t]*(?:export\b[\w\s,{{:]{{0,300}}?\b{export}\b|module\.exports\b)", text)
    return text.count("\n", 0, found.end()) + 1 if found else 1
