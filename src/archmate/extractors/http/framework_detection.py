"""Which frameworks a codebase uses, which of them are not read, and which it holds a copy of."""

from collections import defaultdict
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from archmate.extractors.http import frameworks
from archmate.extractors.http.endpoint import UnresolvedRoute
from archmate.extractors.http.search import Search, is_under
from archmate.languages.registry import LANGUAGES

if TYPE_CHECKING:
    from archmate.extractors.http.framework import Framework
    from archmate.scanning.sources import Sources

Users = dict["Framework", list[str]]
"""The frameworks in use, each with the files that import it."""

_WHOLE_ONLY = ("github.com/beego/beego", "github.com/astaxie/beego")
"""The packages below these are tools of general use, such as a validator."""
_UNREAD = (
    "hono", "@hapi/hapi", "restify", "elysia", "egg", "@adonisjs/core", "@loopback/rest", "routing-controllers", "tsoa",
    "inversify-express-utils", "@overnightjs/core", "sanic", "falcon", "bottle", "litestar", "ninja", "tornado.web",
    "github.com/beego/beego/v2/server/web", *_WHOLE_ONLY, "github.com/kataras/iris", "github.com/danielgtaylor/huma",
    "github.com/cloudwego/hertz/pkg/app/server", "github.com/zeromicro/go-zero/rest", "github.com/gogf/gf/v2/net/ghttp",
    "io.javalin.Javalin", "io.vertx.ext.web.Router", "io.micronaut.http.annotation.Controller",
    "flask_appbuilder", "rest_framework_extensions.routers", "@sveltejs/kit", "$fresh/server.ts", "@trpc/server",
    "org.springframework.data.rest.core.annotation.RepositoryRestResource",
)  # fmt: skip
_EXPORTED = "the routes that Spring Data REST gives to repositories are not read"
_LIBRARIES = tuple(library for entry in frameworks.FRAMEWORKS for library in entry.libraries)
_VENDORED = r"(?:^|[./])(?:_?vendor(?:ed|s)?|third_?party|extern(?:al)?)[./](\w+)"


def find_users(search: Search) -> Users:
    importers, files = _importers(search), search.codebase.files
    users = {}
    for entry in frameworks.FRAMEWORKS:
        if paths := {path for library in entry.libraries for path in importers.get(library, ())}:
            module = import_module(f"{frameworks.__name__}.{entry.module}")
            framework = getattr(module, entry.class_name)(entry.libraries)
            if own := [path for path in sorted(paths) if LANGUAGES[files[path].language].family == framework.family]:
                users[framework] = own
    return users


def unread_frameworks(search: Search) -> list[UnresolvedRoute]:
    """The first import of each well-known framework that has no module here."""
    importers, codebase = _importers(search), search.codebase
    found = []
    for library in _UNREAD:
        lines = ((path, _line_of(codebase, path, library)) for path in importers.get(library, ()))
        if first := next((place for place in lines if place[1]), None):
            found.append(UnresolvedRoute(*first, f"routes that are declared with {library} are not read"))
    exported = search.derive("Spring Data REST", partial(_exporting_builds, codebase), lists=False)
    return found + [UnresolvedRoute(path, line, _EXPORTED) for path, line in exported]


def _exporting_builds(codebase: "Sources") -> list[tuple[str, int]]:
    """With this starter every repository has routes, though no source file says so."""
    names = ("pom.xml", "build.gradle", "build.gradle.kts")
    builds = (path for path in codebase.inputs.read_other_files() if path.rpartition("/")[2] in names)
    parts = ((path, (codebase.repository.read(path) or "").partition("starter-data-rest")) for path in builds)
    return [(path, before.count("\n") + 1) for path, (before, found, _) in parts if found]


def copies(search: Search, users: Users) -> list[UnresolvedRoute]:
    """A framework's calls are known by the library that they lead to, and a copy is no library."""
    codebase = search.codebase
    found = {framework.name: path for framework in users if (path := _source_of(codebase, framework, users[framework]))}
    for path, names in search.derive("vendored imports", lambda: search.imports_matching(_VENDORED)).items():
        found = dict.fromkeys([name for name in names if name in _LIBRARIES], path) | found
    reason = "the source of {} is in the repository, and routes that are declared with such a copy are not read"
    return [UnresolvedRoute(path, 1, reason.format(name)) for name, path in found.items()]


def _importers(search: Search) -> dict[str, list[str]]:
    def find() -> dict[str, list[str]]:
        importers = defaultdict(list)
        for path, libraries in search.importing((*_LIBRARIES, *_UNREAD)).items():
            for library in libraries:
                importers[library].append(path)
        return dict(importers)

    return search.derive("web frameworks", find)


def _line_of(codebase: "Sources", path: str, library: str) -> int:
    """Of the file's first use of a library. 0 if the name means a module of the repository."""
    file = codebase.files[path]
    for name, line in (*((imported.module, imported.line) for imported in file.imports), *file.references.items()):
        is_use = name == library if library in _WHOLE_ONLY else is_under(name, library)
        if is_use and not ((symbol := codebase.module(path, name)) and symbol.file):
            return line
    return 0


def _source_of(codebase: "Sources", framework: "Framework", importers: list[str]) -> str:
    importer_of = {imported.module: path for path in importers for imported in codebase.files[path].imports}
    symbols = (codebase.module(importer_of[module], module) for module in sorted(filter(framework.owns, importer_of)))
    declaring = (file.path for file in codebase.production if "." in file.package and framework.owns(file.package))
    return next((symbol.file for symbol in symbols if symbol and symbol.file), "") or next(declaring, "")
