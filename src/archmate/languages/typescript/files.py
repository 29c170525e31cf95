"""The file that a path means: with an extension added, as a folder's entry, or as the source of build output."""

import re
from collections.abc import Callable, Container, Iterator

from archmate.languages.typescript.packages import Package, Packages
from archmate.languages.typescript.settings import join
from archmate.languages.typescript.tsconfig import Configs
from archmate.repository.repository import Repository

Lookup = tuple[bool, tuple[str, ...]]
"""Whether TypeScript asks, and the compiler's `moduleSuffixes`."""

_TYPESCRIPT = (".ts", ".tsx", ".mts", ".cts")
_JAVASCRIPT = (".js", ".jsx", ".mjs", ".cjs")
_OTHERS = (".json", ".vue", ".svelte", ".d.ts")
_EXTENSIONS = {True: _TYPESCRIPT + _JAVASCRIPT + _OTHERS, False: _JAVASCRIPT + _TYPESCRIPT + _OTHERS}
_COMPILED_FROM = {
    "js": (".ts", ".tsx", ".js", ".jsx", ".d.ts"),
    "jsx": (".tsx", ".ts", ".jsx"),
    "mjs": (".mts", ".mjs", ".d.mts"),
    "cjs": (".cts", ".cjs", ".d.cts"),
}
_BUILT_SUFFIX = r"(?:\.d\.[cm]?ts|\.[cm]?js)$"
_Find = Callable[[str, Lookup], str | None]


class Files:
    def __init__(self, repository: Repository, sources: Container[str], packages: Packages, configs: Configs) -> None:
        self._repository, self._sources = repository, sources
        self._packages, self._configs = packages, configs
        self._found: dict[tuple[str, Lookup], str | None] = {}

    def at(self, path: str, lookup: Lookup) -> str | None:
        """A path that ends in a slash can only be a folder."""
        key = path, lookup
        if key not in self._found:
            file = None if path.endswith("/") else self._file(path, lookup)
            self._found[key] = file or self._entry(path.rstrip("/"), lookup)
        return self._found[key]

    def source_of(self, package: Package, targets: list[str], lookup: Lookup, find: _Find | None = None) -> str | None:
        """The source file behind a package's entry, which often names build output."""
        find = find or self.at
        paths = [join(package.folder, target) for target in targets]
        for path in paths:
            for candidate in (path, *self._unbuilt(package, path)):
                if (found := find(candidate, lookup)) and found in self._sources:
                    return found
        return next(filter(None, (find(path, lookup) for path in paths)), None)

    def _unbuilt(self, package: Package, path: str) -> Iterator[str]:
        stem = re.sub(_BUILT_SUFFIX, "", path)
        for config in self._configs.beside(package.folder):
            if config.out_dir and config.root_dir is not None and stem.startswith(f"{config.out_dir}/"):
                yield join(config.root_dir, stem[len(config.out_dir) + 1 :])
        parts = stem[len(package.folder) :].strip("/").split("/")
        for dropped in range(len(parts)):
            roots = ("src", "lib", ".", "src/lib")
            yield from (join(package.folder, "/".join([root, *parts[dropped:]])) for root in roots)

    def _file(self, path: str, lookup: Lookup) -> str | None:
        typed, suffixes = lookup
        if not typed and self._exists(path):
            return path
        stem, _, written = path.rpartition(".")
        for extension in _COMPILED_FROM.get(written, ()):
            for suffix in suffixes:
                if self._exists(stem + suffix + extension):
                    return stem + suffix + extension
        if self._exists(path):
            return path
        for extension in _EXTENSIONS[typed]:
            for suffix in suffixes:
                if self._exists(path + suffix + extension):
                    return path + suffix + extension
        return None

    def _entry(self, folder: str, lookup: Lookup) -> str | None:
        if folder in self._packages.folders:
            package = self._packages.at(folder)
            if found := self.source_of(package, package.targets("."), lookup, self._file_or_index):
                return found
        return self._file(join(folder, "index"), lookup)

    def _file_or_index(self, path: str, lookup: Lookup) -> str | None:
        """As in Node, a folder's entry never leads on through another package.json."""
        return self._file(path, lookup) or self._file(join(path, "index"), lookup)

    def _exists(self, path: str) -> bool:
        return path in self._sources or self._repository.exists(path)
