"""Which applications of a Maven or Gradle build run a module, and at which paths their settings put its routes."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import product

from archmate.extractors.http.endpoint import Endpoint, UnresolvedRoute
from archmate.extractors.http.paths import join, normalise
from archmate.extractors.http.search import Search
from archmate.extractors.http.values import Value, name_of
from archmate.languages.jvm import module_of
from archmate.languages.jvm.modules import Modules
from archmate.languages.jvm.settings import Settings, SettingsFiles

CONTEXT_PATH_KEYS = ("server.servlet.context-path", "server.context-path")
_STARTERS = ("SpringBootApplication", "SpringCloudApplication", "ApplicationPath")
_LAUNCHES = r"SpringApplication\s*(?:\.run\s*)?\("
"""A library's listeners and post-processors name that class too."""

Part = str | tuple[str]
"""A piece of a path, which may have placeholders, or in a tuple the name of what could not be folded."""


class Applications:
    """An application is the folder of the module that starts it."""

    def __init__(self, search: Search) -> None:
        marked = search.naming("jvm", _STARTERS)
        launching = (path for path in search.naming("jvm", ["SpringApplication"]) if path not in marked)
        starts = [*marked, *(path for path in launching if re.search(_LAUNCHES, search.text(path)))]
        self._runnable = sorted(set(map(module_of, starts)))
        self._modules = Modules(search.codebase.repository)
        self._files = SettingsFiles(search.codebase.repository)
        self._running: dict[str, list[str]] = {}
        self._settings: dict[tuple[str, str], Settings] = {}

    def running(self, module: str) -> list[str]:
        """Its own, else those whose builds include it. A module that none includes stands by itself."""
        if module not in self._running:
            self._running[module] = self._find(module)
        return self._running[module]

    def included_in(self, module: str) -> Collection[str]:
        return self._modules.packaged_with(module)

    def settings(self, application: str, module: str) -> Settings:
        key = module, application
        if key not in self._settings:
            self._settings[key] = self._files.read(list(dict.fromkeys(key)))
        return self._settings[key]

    def _find(self, module: str) -> list[str]:
        if module in self._runnable or not self._runnable:
            return [module]
        if including := [runnable for runnable in self._runnable if module in self.included_in(runnable)]:
            return including
        shared = {runnable: len(posixpath.commonpath([f"/{runnable}", f"/{module}"])) for runnable in self._runnable}
        longest = max(shared.values())
        nearest, *others = (runnable for runnable in shared if shared[runnable] == longest)
        has_port = self.settings(module, module).first("server.port", "quarkus.http.port")
        return [module] if others or has_port or not self._modules.may_include(nearest, module) else [nearest]


def spring_base_path(settings: Settings) -> str:
    context = settings.first(*CONTEXT_PATH_KEYS, "spring.webflux.base-path")
    return f"{context.rstrip('/')}/{settings.first('spring.mvc.servlet.path', 'server.servlet-path').lstrip('/')}"


def as_part(value: Value) -> Part:
    return value if isinstance(value, str) else (name_of(value) or "a computed value",)


def placed(
    endpoint: Endpoint,
    parts: Sequence[Sequence[Part]],
    fill: Callable[[str], str | None],
    unresolved: list[UnresolvedRoute],
    combine: Callable[..., str] = join,
) -> Iterator[Endpoint]:
    """The endpoint at each path that one choice from every part gives. The first part is the base path."""
    for choice in product(*[part or [""] for part in parts]):
        filled = [fill(part) if isinstance(part, str) and "#{" not in part else None for part in choice]
        if None in filled:
            reason = f"its path depends on {''.join(choice[filled.index(None)])}"
            unresolved.append(UnresolvedRoute(endpoint.file, endpoint.line, reason))
        else:
            base_path, *rest = map(str, filled)
            base_path = join(base_path.rstrip("*")).rstrip("/")
            yield endpoint._replace(path=normalise(combine(base_path, *rest)), base_path=base_path)
