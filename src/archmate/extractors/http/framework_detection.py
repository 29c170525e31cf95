"""Which frameworks a codebase uses, which of them are not read, and which it holds a copy of."""

import re
from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING

from archmate.extractors.http import frameworks
from archmate.extractors.http.endpoint import UnresolvedRoute
from archmate.languages.facts import SourceFile
from archmate.languages.registry import LANGUAGES

if TYPE_CHECKING:
    from archmate.extractors.http.framework import Framework
    from archmate.scanning.sources import Sources

Users = dict["Framework", list[SourceFile]]
"""The frameworks in use, each with the files that import it."""

_UNREAD = (
    "hono", "@hapi/hapi", "restify", "elysia", "egg", "@adonisjs/core", "@loopback/rest", "routing-controllers", "tsoa",
    "inversify-express-utils", "@overnightjs/core", "sanic", "falcon", "bottle", "litestar", "ninja", "tornado.web",
    "github.com/beego/beego", "github.com/astaxie/beego", "github.com/kataras/iris", "github.com/danielgtaylor/huma",
    "github.com/cloudwego/hertz/pkg/app/server", "github.com/zeromicro/go-zero/rest", "github.com/gogf/gf/v2/net/ghttp",
    "io.javalin.Javalin", "io.vertx.ext.web.Router", "io.micronaut.http.annotation.Controller",
)  # fmt: skip
_VENDORED = r"(?:^|[./])(?:_?vendor(?:ed|s)?|third_?party|extern(?:al)?)[./](\w+)"


def find_users(codebase: "Sources") -> Users:
    imports = [(file, _modules(file)) for file in codebase.production]
    imported = set[str]().union(*(modules for _, modules in imports))
    users = {}
    for framework in _candidates(imported):
        owned = set(filter(framework.owns, imported))
        importing = (file for file, modules in imports if not modules.isdisjoint(owned))
        if files := [file for file in importing if LANGUAGES[file.language].family == framework.family]:
            users[framework] = files
    return users


def unread_frameworks(codebase: "Sources") -> list[UnresolvedRoute]:
    """The first import of each well-known framework that has no module here."""
    found: dict[str, UnresolvedRoute] = {}
    for file in codebase.production:
        for imported in file.imports:
            if imported.module.startswith(_UNREAD):
                library = next(
                    (name for name in _UNREAD if re.match(rf"{re.escape(name)}($|[./])", imported.module)), ""
                )
                symbol = codebase.module(file.path, imported.module)
                if library and not (symbol and symbol.file):
                    reason = f"routes that are declared with {library} are not read"
                    found.setdefault(library, UnresolvedRoute(file.path, imported.line, reason))
    return list(found.values())


def copies(codebase: "Sources", users: Users) -> list[UnresolvedRoute]:
    """A framework's calls are known by the library that they lead to, and a copy is no library."""
    found = {framework.name: path for framework in users if (path := _source_of(codebase, framework, users[framework]))}
    known = {library for entry in frameworks.FRAMEWORKS for library in entry.libraries}
    for file in codebase.production:
        for import_ in file.imports if LANGUAGES[file.language].family != "jvm" else ():
            if (copy := re.search(_VENDORED, f"{import_.module}.{import_.name}")) and copy[1] in known:
                found.setdefault(copy[1], file.path)
    reason = "the source of {} is in the repository, and routes that are declared with such a copy are not read"
    return [UnresolvedRoute(path, 1, reason.format(name)) for name, path in found.items()]


def _source_of(codebase: "Sources", framework: "Framework", importers: list[SourceFile]) -> str:
    if framework.family == "jvm":
        return next((file.path for file in codebase.production if framework.owns(file.package)), "")
    importer_of = {imported.module: file.path for file in importers for imported in file.imports}
    symbols = (codebase.module(importer_of[module], module) for module in sorted(filter(framework.owns, importer_of)))
    return next((symbol.file for symbol in symbols if symbol and symbol.file), "")


def _modules(file: SourceFile) -> set[str]:
    """A file such as `next.config.js` is a use of its library too."""
    modules = {imported.module for imported in file.imports}
    if ".config." in file.path:
        modules.add(file.path.rpartition("/")[2].partition(".config.")[0])
    return modules


def _candidates(imported: set[str]) -> "Iterator[Framework]":
    lines = "".join(f"\n{module}" for module in imported)
    for entry in frameworks.FRAMEWORKS:
        if any(f"\n{library}" in lines for library in entry.libraries):
            module = import_module(f"{frameworks.__name__}.{entry.module}")
            yield getattr(module, entry.class_name)(entry.libraries)
