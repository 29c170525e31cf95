"""Django: the URL patterns under each ROOT_URLCONF."""

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from archmate.extractors.http.endpoint import Endpoint
from archmate.extractors.http.framework import Framework
from archmate.extractors.http.paths import from_regex
from archmate.extractors.http.values import External, Module, Unknown, Value, depends_on, name_of
from archmate.languages.facts import SourceFile

if TYPE_CHECKING:
    from archmate.extractors.http.engine import Engine

_ROOT = r"(?m)^[ \t]*ROOT_URLCONF\b[^=\n]*=[ \t]*(?:['\"]([\w.]+)['\"]\s*$)?"
_ROUTE = ("route", "regex", "view")
_MAX_PATTERNS = 50_000
_MAX_DEPTH = 50


class Django(Framework):
    name, family = "Django", "python"

    def read(self, engine: "Engine", files: list[SourceFile]) -> Iterator[Endpoint]:
        settings = _settings_files(engine)
        roots: set[str] = set()
        for file, written in settings.items():
            project = _Project(engine, file)
            root = project.module(file, written or project.engine.top_level(file, "ROOT_URLCONF"))
            if root is None:
                engine.report(file, 1, "its ROOT_URLCONF names no module that can be found")
            elif root.file not in roots:
                roots.add(root.file)
                application = posixpath.dirname(root.file) or "."
                yield from (endpoint._replace(application=application) for endpoint in project.endpoints(root.file))
        if not settings:
            yield from _reusable_apps(engine, files)


def _settings_files(engine: "Engine") -> dict[str, str]:
    """Each file that sets ROOT_URLCONF, with its value where that is a plain string."""
    files = engine.codebase.files
    paths = (path for path in engine.search.lines(Django.family, "ROOT_URLCONF") if files[path].role == "production")
    found = ((path, re.search(_ROOT, engine.interpreter.text(path))) for path in paths)
    return {path: match[1] or "" for path, match in found if match}


def _reusable_apps(engine: "Engine", files: list[SourceFile]) -> Iterator[Endpoint]:
    """With no settings, each urls.py that no other includes is a root."""
    project = _Project(engine, "")
    paths = (file.path for file in files if posixpath.basename(file.path) == "urls.py")
    found = {path: project.endpoints(path) for path in paths if "\nurlpatterns" in engine.interpreter.text(path)}
    return (endpoint for path, own in found.items() if path not in project.included for endpoint in own)


class _Place(NamedTuple):
    file: str
    line: int
    prefix: str = "/"
    above: tuple[int, ...] = ()


class _Project:
    def __init__(self, outer: "Engine", settings: str) -> None:
        from archmate.extractors.http.access.django import DjangoAccess
        from archmate.extractors.http.frameworks.django_interpreter import engine_for

        self.engine = engine_for(outer, settings)
        self._access = DjangoAccess(self.engine, settings)
        self.included: set[str] = set()
        self._count = 0

    def endpoints(self, file: str) -> list[Endpoint]:
        return list(self._patterns(self.engine.top_level(file, "urlpatterns"), _Place(file, 1)))

    def module(self, file: str, name: Value) -> Module | None:
        if name_of(name) == "__name__":
            return Module(file)
        symbol = self.engine.codebase.module(file, name) if isinstance(name, str) else None
        return Module(symbol.file) if symbol and symbol.file else None

    def _patterns(self, value: Value, place: _Place) -> Iterator[Endpoint]:
        self._count += 1
        if self._count == _MAX_PATTERNS:
            self._report(place, f"there are more than {_MAX_PATTERNS:,} URL patterns")
        if self._count >= _MAX_PATTERNS or id(value) in place.above or len(place.above) > _MAX_DEPTH:
            return
        place = place._replace(above=(*place.above, id(value)))
        match value:
            case [list() | str() | Module() as inner, str() | None, *_]:  # with the application's namespace
                yield from self._patterns(inner, place)
            case list():
                for item in list(value):
                    yield from self._patterns(item, place)
            case str() if module := self.module(place.file, value):
                yield from self._patterns(module, place)
            case str() if not self.engine.codebase.module(place.file, value):
                self._report(place, f"it includes {value}, which cannot be found")
            case Module():
                self.included.add(value.file)
                patterns = self.engine.top_level(value.file, "urlpatterns")
                yield from self._patterns(patterns, place._replace(file=value.file, line=1))
            case External():
                yield from self._call(value, place._replace(file=value.file, line=value.line) if value.line else place)
            case Unknown() if "admin" not in value.name.lower():
                self._report(place, f"its URL patterns depend on {value.name or 'a computed value'}")

    def _call(self, call: External, place: _Place) -> Iterator[Endpoint]:
        """What a library adds by itself, such as `static(...)` and `admin.site.urls`, falls through."""
        from archmate.extractors.http.frameworks import django_routers

        if call.simple_name in ("path", "re_path", "url"):
            yield from self._route(call, place)
        elif call.simple_name in ("include", "format_suffix_patterns"):
            yield from self._patterns(call.arguments[0] if call.arguments else call.keywords.get("arg"), place)
        elif call.simple_name in ("i18n_patterns", "patterns"):
            yield from self._patterns([argument for argument in call.arguments if not isinstance(argument, str)], place)
        elif call.owner and django_routers.is_router(call.owner):
            yield from django_routers.endpoints(self._access, call.owner, place.prefix)
        elif call.owner and call.simple_name == "urls" and "admin" not in call.name.lower():
            self._report(place, f"the routes of {call.owner.name} are not read")

    def _route(self, call: External, place: _Place) -> Iterator[Endpoint]:
        from archmate.extractors.http.frameworks.django_views import View

        given = [*call.arguments, *(call.keywords[key] for key in _ROUTE if key in call.keywords)]
        if len(given) < 2:
            return
        route, target = given[:2]
        view = View.of(self._access, target)
        if view and view.is_built_in:
            return
        if isinstance(route, External) and "gettext" in route.name and route.arguments:
            route = route.arguments[0]
        if not isinstance(route, str):
            self._report(place, depends_on("path", route))
            return
        if call.simple_name == "path":
            part = re.sub(r"<(?:[^<>:]+:)?(\w+)>", r"{\1}", route)
        else:
            part = from_regex(route.replace("/?$", ""))
        place = place._replace(prefix=place.prefix + part)
        if view:
            name = call.keywords.get("name")
            yield from view.endpoints(place.prefix, place.file, place.line, name if isinstance(name, str) else "")
        else:
            yield from self._patterns(target, place)

    def _report(self, place: _Place, reason: str) -> None:
        self.engine.report(place.file, place.line, reason)
