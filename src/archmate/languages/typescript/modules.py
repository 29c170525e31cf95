"""From a module specifier to a file, as the compiler, Node and bundlers find it, with nothing installed or built."""

import re
from collections.abc import Callable, Container, Iterable, Iterator

from archmate.languages.typescript.aliases import bundler_aliases
from archmate.languages.typescript.packages import Package, Packages, package_name
from archmate.languages.typescript.settings import best_match, join
from archmate.languages.typescript.tsconfig import Configs
from archmate.repository.repository import Repository

LIBRARY = ""
_TYPESCRIPT = (".ts", ".tsx", ".mts", ".cts")
_JAVASCRIPT = (".js", ".jsx", ".mjs", ".cjs")
_OTHERS = (".json", ".vue", ".d.ts")
_SUFFIXES = {True: _TYPESCRIPT + _JAVASCRIPT + _OTHERS, False: _JAVASCRIPT + _TYPESCRIPT + _OTHERS}
_COMPILED_FROM = {
    "js": (".ts", ".tsx", ".js", ".jsx", ".d.ts"),
    "jsx": (".tsx", ".ts", ".jsx"),
    "mjs": (".mts", ".mjs", ".d.mts"),
    "cjs": (".cts", ".cjs", ".d.cts"),
}
_BUILT_SUFFIX = r"(?:\.d\.[cm]?ts|\.[cm]?js)$"
_ROOT_ALIASES = ("@/", "~/", "~~/", "@@/", "src/")
_Find = Callable[[str, bool], str | None]


class Modules:
    def __init__(self, repository: Repository, sources: Container[str]) -> None:
        self._repository, self._sources = repository, sources
        self._packages = Packages(repository)
        self._configs = Configs(repository, self._packages)
        self._aliases: dict[str, dict[str, list[str]]] = {}
        self._files: dict[tuple[str, bool], str | None] = {}
        self._named: dict[tuple[int, int, str, bool], str | None] = {}

    def find(self, folder: str, specifier: str, typed: bool) -> str | None:
        """A file, LIBRARY, or None for what should be in the repository but is not. TypeScript sets `typed`."""
        if "?" in specifier or "!" in specifier:  # a bundler's loaders and queries
            specifier = specifier.rpartition("!")[2].partition("?")[0]
        if specifier.startswith(("./", "../")) or specifier in (".", ".."):
            path = join(folder, specifier)
            if specifier[-1] in "./":
                return self._entry(path, typed)
            return self._find_at(path, typed) or (LIBRARY if "node_modules/" in path else None)
        # Folders under the same settings share these two lists, and so share the answer.
        key = id(self._configs.of(folder)), id(self._packages.around(folder)), specifier, typed
        if key not in self._named:
            self._named[key] = self._find_named(folder, specifier, typed)
        return self._named[key]

    def _find_named(self, folder: str, specifier: str, typed: bool) -> str | None:
        users = self._packages.around(folder)
        aliased = list(self._aliased(folder, specifier))
        based = [join(config.base_url, specifier) for config in self._configs.of(folder) if config.base_url is not None]
        if found := self._first(aliased + based, typed):
            return found
        if specifier.startswith("#") and users and (targets := users[0].imports(specifier)):
            return self._source_of(users[0], targets, typed) if targets[0].startswith(".") else LIBRARY
        package, subpath = self._packages.linked(folder, specifier)
        if package:
            return self._source_of(package, [*package.targets(subpath), "index" if subpath == "." else subpath], typed)
        if specifier.startswith(_ROOT_ALIASES):
            root, rest = users[0].folder if users else "", specifier.partition("/")[2]
            return self._first([join(root, f"{source}/{rest}") for source in ("src", ".", "app")], typed)
        if specifier.startswith("/"):
            return self._first(
                [join(user.folder, f".{public}{specifier}") for user in users for public in ("", "/public")], typed
            )
        return None if self._is_own_alias(folder, specifier, aliased) else LIBRARY

    def _is_own_alias(self, folder: str, specifier: str, aliased: list[str]) -> bool:
        """Like the compiler, a path pattern that finds no file gives way to a package of that name."""
        if any(user.version_of(package_name(specifier)) for user in self._packages.around(folder)):
            return False
        catches_all = any("*" in config.paths for config in self._configs.of(folder))
        return not catches_all and any("node_modules" not in path for path in aliased)

    def _aliased(self, folder: str, specifier: str) -> Iterator[str]:
        tables = [config.paths for config in self._configs.of(folder)]
        for user in self._packages.around(folder)[:1]:
            if user.folder not in self._aliases:
                self._aliases[user.folder] = bundler_aliases(self._repository, user.folder)
            tables.append(self._aliases[user.folder])
        for table in tables:
            targets, star = best_match(table, specifier)
            yield from (join("", target.replace("*", star)) for target in targets or ())

    def _source_of(self, package: Package, targets: list[str], typed: bool, find: _Find | None = None) -> str | None:
        """The source file behind a package's entry, which often names build output."""
        find = find or self._find_at
        paths = [join(package.folder, target) for target in targets]
        for path in paths:
            for candidate in (path, *self._unbuilt(package, path)):
                if (found := find(candidate, typed)) and found in self._sources:
                    return found
        return next(filter(None, (find(path, typed) for path in paths)), None)

    def _unbuilt(self, package: Package, path: str) -> Iterator[str]:
        stem = re.sub(_BUILT_SUFFIX, "", path)
        for config in self._configs.of(package.folder):
            if config.out_dir and config.root_dir is not None and stem.startswith(f"{config.out_dir}/"):
                yield join(config.root_dir, stem[len(config.out_dir) + 1 :])
        parts = stem[len(package.folder) :].strip("/").split("/")
        for dropped in range(len(parts)):
            yield from (join(package.folder, "/".join([root, *parts[dropped:]])) for root in ("src", "lib", "."))

    def _first(self, paths: Iterable[str], typed: bool) -> str | None:
        return next((found for path in paths if (found := self._find_at(path, typed))), None)

    def _find_at(self, path: str, typed: bool) -> str | None:
        key = path, typed
        if key not in self._files:
            self._files[key] = self._file(path, typed) or self._entry(path, typed)
        return self._files[key]

    def _file(self, path: str, typed: bool) -> str | None:
        if not typed and self._exists(path):
            return path
        stem, _, suffix = path.rpartition(".")
        for compiled in _COMPILED_FROM.get(suffix, ()):
            if self._exists(stem + compiled):
                return stem + compiled
        for added in ("", *_SUFFIXES[typed]):
            if self._exists(path + added):
                return path + added
        return None

    def _entry(self, folder: str, typed: bool) -> str | None:
        if folder in self._packages.folders:
            package = self._packages.at(folder)
            if found := self._source_of(package, package.targets("."), typed, self._file_or_index):
                return found
        return self._file(join(folder, "index"), typed)

    def _file_or_index(self, path: str, typed: bool) -> str | None:
        """As in Node, a folder's entry never leads on through another package.json."""
        return self._file(path, typed) or self._file(join(path, "index"), typed)

    def _exists(self, path: str) -> bool:
        return path in self._sources or self._repository.exists(path)
