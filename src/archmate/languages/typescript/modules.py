"""From a module specifier to a file, as the compiler, Node and bundlers find it, with nothing installed or built."""

import re
from collections.abc import Container, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from archmate.languages.typescript.files import Files, Lookup
from archmate.languages.typescript.packages import INSTALLED, Package, Packages, package_name, published_name
from archmate.languages.typescript.settings import ancestors, best_match, join
from archmate.languages.typescript.tools import Tooling, Tools
from archmate.languages.typescript.tsconfig import Config, Configs
from archmate.repository.repository import Repository

_ROOT_ALIASES = ("@/", "~/", "~~/", "@@/", "src/", "@site/")
_PLATFORMS = ("", ".native", ".ios", ".android", ".web")
_PACKAGE_NAME = re.compile(r"(?:@[\w.-]+/)?\w[\w.-]*")
_VIRTUAL = {
    "@sveltejs/kit": ("$app/", "$env/", "$service-worker"),
    "@docusaurus/core": ("@docusaurus/", "@theme/", "@theme-original/", "@generated/"),
    "nuxt": ("#app", "#imports", "#components"),
    "unplugin-icons": ("~icons/",),
}
"""The modules that a library makes up during the build."""
_BUILT_IN = frozenset(
    "assert async_hooks buffer bun child_process cluster console constants crypto dgram diagnostics_channel "  # noqa: SIM905
    "dns domain events fs http http2 https inspector module net os path perf_hooks process punycode querystring "
    "readline repl stream string_decoder sys timers tls trace_events tty url util v8 vm wasi worker_threads "
    "zlib".split()
)


class Target(NamedTuple):
    """With neither files nor a library, it should be in the repository but is not."""

    files: tuple[str, ...] = ()
    """Several, where each platform has its own."""
    library: str = ""
    """The specifier, with the library's own name in place of an alias."""
    is_declared: bool = True


class _Scope(NamedTuple):
    """The settings around a folder, nearest first, and the names found under them so far."""

    configs: list[Config]
    packages: list[Package]
    tools: list[Tooling]
    suffixes: list[tuple[str, ...]]
    """For each platform, what may stand between a file's name and its extension."""
    found: dict[tuple[str, bool], Target]


class Modules:
    def __init__(self, repository: Repository, sources: Container[str]) -> None:
        self._repository = repository
        self._packages = Packages(repository)
        self._configs = Configs(repository, self._packages)
        self._tools = Tools(repository, self._packages)
        self._files = Files(repository, sources, self._packages, self._configs)
        self._scopes: dict[str, _Scope] = {}
        self._relative: dict[tuple[str, str, bool], Target] = {}
        self._shared_scopes: dict[tuple[int, int, int], _Scope] = {}

    def find(self, folder: str, specifier: str, typed: bool) -> Target:
        """TypeScript sets `typed`."""
        if "?" in specifier or "!" in specifier:  # a bundler's loaders and queries
            specifier = specifier.rpartition("!")[2].partition("?")[0]
        scope = self._scopes.get(folder) or self._scope(folder)
        if specifier.startswith(("./", "../")) or specifier in (".", ".."):
            if (key := (folder, specifier, typed)) not in self._relative:
                self._relative[key] = self._find_relative(scope, *key)
            return self._relative[key]
        if (specifier, typed) not in scope.found:
            scope.found[specifier, typed] = self._find_named(scope, folder, specifier, typed)
        return scope.found[specifier, typed]

    def _scope(self, folder: str) -> _Scope:
        configs, packages, tools = self._configs.of(folder), self._packages.around(folder), self._tools.around(folder)
        key = id(configs), id(packages), id(tools)
        if key not in self._shared_scopes:
            is_native = any(package.version_of("react-native") or package.version_of("expo") for package in packages)
            suffixes = [config.module_suffixes for config in configs if config.module_suffixes]
            suffixes += [(suffix,) for suffix in _PLATFORMS] if is_native else []
            self._shared_scopes[key] = _Scope(configs, packages, tools, suffixes or [("",)], {})
        return self._scopes.setdefault(folder, self._shared_scopes[key])

    def _find_relative(self, scope: _Scope, folder: str, specifier: str, typed: bool) -> Target:
        path, end = join(folder, specifier), "/" if specifier[-1] in "./" else ""
        if found := self._first(scope, [path + end], typed):
            return found
        merged = [
            join(other, f"./{path[len(root) :]}") + end
            for config in scope.configs
            for root in config.root_dirs
            if root in ancestors(path)
            for other in config.root_dirs
        ]
        if found := self._first(scope, merged, typed):
            return found
        if specifier.endswith(("/$types", "/$types.js")):  # SvelteKit writes one for each route
            return Target(library="$types")
        return Target(library=path.rpartition(INSTALLED)[2] if INSTALLED in path else "")

    def _find_named(self, scope: _Scope, folder: str, specifier: str, typed: bool) -> Target:
        root = scope.packages[0].folder if scope.packages else ""
        own_tools = [tooling.paths for tooling in scope.tools if len(tooling.folder) >= len(root)]
        aliased = list(_aliased([*(config.paths for config in scope.configs), *own_tools], specifier))
        based = [join(config.base_url, specifier) for config in scope.configs if config.base_url is not None]
        if found := self._first(scope, aliased + based, typed):
            return found
        if specifier.startswith("#") and scope.packages and (targets := scope.packages[0].imports(specifier)):
            if targets[0].startswith("."):
                return self._in_package(scope, scope.packages[0], targets, typed)
            specifier = targets[0]
        package, subpath = self._packages.linked(folder, specifier)
        if package:
            targets = [*package.targets(subpath), "index" if subpath == "." else subpath]
            return self._in_package(scope, package, targets, typed)
        if specifier.startswith(_ROOT_ALIASES):
            rest = specifier.partition("/")[2]
            places = [join(root, f"{source}/{rest}") for source in ("src", ".", "app")]
            return self._first(scope, [*places, *_last_resorts(scope, specifier)], typed) or Target()
        if specifier.startswith("/"):
            places = [join(user.folder, f".{part}{specifier}") for user in scope.packages for part in ("", "/public")]
            return self._first(scope, places, typed) or Target()
        return self._find_outside(scope, specifier, aliased, typed)

    def _find_outside(self, scope: _Scope, specifier: str, aliased: list[str], typed: bool) -> Target:
        """Like the compiler, a path pattern that finds no file gives way to a package of that name."""
        name = package_name(specifier)
        catches_all = any("*" in config.paths for config in scope.configs)
        installed = [path.rpartition(INSTALLED)[2] for path in aliased if INSTALLED in path]
        if installed and not catches_all:
            return Target(library=installed[0])
        if version := next(filter(None, (package.version_of(name) for package in scope.packages)), ""):
            if version.startswith("workspace:"):
                return Target()
            if version.startswith("catalog:"):
                version = self._packages.aliases_in_catalogs.get(name, "")
            return Target(library=(published_name(version) or name) + specifier[len(name) :])
        if ":" in name:
            return Target(library=published_name(specifier) or specifier)
        folders = [join(place, specifier) for tooling in scope.tools for place in tooling.module_folders]
        if found := self._first(scope, folders, typed):
            return found
        if name in _BUILT_IN or name in self._packages.declared:
            return Target(library=specifier)
        if any(specifier.startswith(starts) and maker in self._packages.declared for maker, starts in _VIRTUAL.items()):
            return Target(library=specifier)
        if found := self._first(scope, list(_last_resorts(scope, specifier)), typed):
            return found
        if (aliased and not catches_all) or not _PACKAGE_NAME.fullmatch(name):
            return Target()
        # With no manifest to ask, a name is doubted only if it could mean one of the repository's files.
        is_doubtful = scope.packages or specifier.rpartition("/")[2].partition(".")[0] in self._file_names
        return Target(library=specifier, is_declared=not is_doubtful)

    def _first(self, scope: _Scope, paths: list[str], typed: bool) -> Target | None:
        for path in paths:
            found = [file for suffixes in scope.suffixes if (file := self._files.at(path, (typed, suffixes)))]
            if found:
                return Target(tuple(found))
        return None

    def _in_package(self, scope: _Scope, package: Package, targets: list[str], typed: bool) -> Target:
        lookups: list[Lookup] = [(typed, suffixes) for suffixes in scope.suffixes]
        return Target(tuple(filter(None, (self._files.source_of(package, targets, lookup) for lookup in lookups))))

    @cached_property
    def _file_names(self) -> set[str]:
        """A folder's name stands for its index."""
        paths = (path.rpartition(".")[0].removesuffix("/index") for path in self._repository.paths)
        return {path.rpartition("/")[2] for path in paths}


def _last_resorts(scope: _Scope, specifier: str) -> Iterator[str]:
    """The aliases of tools outside the package, and of test runners."""
    return _aliased((paths for tooling in scope.tools for paths in (tooling.paths, tooling.test_paths)), specifier)


def _aliased(tables: Iterable[dict[str, list[str]]], specifier: str) -> Iterator[str]:
    for table in tables:
        targets, star = best_match(table, specifier)
        yield from (join("", target.replace("*", star)) for target in targets or ())
