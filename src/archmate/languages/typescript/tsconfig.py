"""The compiler options that say where a module is, from the nearest tsconfig.json or jsconfig.json."""

from functools import cache, partial
from typing import Any, NamedTuple

from archmate.languages.typescript.packages import Packages
from archmate.languages.typescript.settings import ancestors, as_object, as_text, as_texts, folder_of, join, read_json
from archmate.repository.repository import Repository

_MAX_EXTENDS = 20
_Options = dict[str, tuple[Any, str]]
"""Each compiler option, with the folder of the file that set it."""


class Config(NamedTuple):
    """Paths start at the repository's root."""

    folder: str
    base_url: str | None
    paths: dict[str, list[str]]
    out_dir: str | None
    root_dir: str | None


class Configs:
    def __init__(self, repository: Repository, packages: Packages) -> None:
        self._repository, self._packages = repository, packages
        self._by_folder: dict[str, list[Config]] = {}
        self._read = cache(partial(read_json, repository))

    def of(self, folder: str) -> list[Config]:
        """The nearest one, then those of the projects that it refers to and that can hold the folder."""
        if folder not in self._by_folder:
            self._by_folder[folder] = self._find(folder)
        return self._by_folder[folder]

    def _find(self, folder: str) -> list[Config]:
        for name in ("tsconfig.json", "jsconfig.json", "tsconfig.base.json"):
            if (path := f"{folder}/{name}" if folder else name) in self._repository:
                return [self._config(file) for file in (path, *self._referenced(path))]
        return self.of(folder_of(folder)) if folder else []

    def _referenced(self, path: str) -> list[str]:
        folder, references = folder_of(path), self._read(path).get("references")
        named = (
            [as_text(as_object(reference).get("path")) for reference in references]
            if isinstance(references, list)
            else []
        )
        files = [file for name in named if (file := self._file(join(folder, name)))]
        return [file for file in files if folder_of(file) in ancestors(folder) or not file.endswith("/tsconfig.json")]

    def _config(self, path: str) -> Config:
        options = self._inherited(path, 0, {})

        def place(value: str, folder: str) -> str:
            if value.startswith("${configDir}"):
                return join(folder_of(path), "." + value.removeprefix("${configDir}"))
            return join(folder, value)

        def option(name: str) -> str | None:
            value, folder = options.get(name, (None, ""))
            return place(value, folder) if isinstance(value, str) else None

        base_url = option("baseUrl")
        patterns, folder = options.get("paths", (None, ""))
        paths = {
            pattern: [place(target, folder if base_url is None else base_url) for target in as_texts(targets)]
            for pattern, targets in as_object(patterns).items()
        }
        return Config(folder_of(path), base_url, paths, option("outDir"), option("rootDir"))

    def _inherited(self, path: str, depth: int, seen: dict[str, _Options]) -> _Options:
        """What a circle of `extends` gives depends on where it is entered, so `seen` serves one start only."""
        if path not in seen:
            options = seen[path] = {}
            settings, folder = self._read(path), folder_of(path)
            for name in as_texts(settings.get("extends")):
                if depth < _MAX_EXTENDS and (parent := self._parent(folder, name)):
                    options |= self._inherited(parent, depth + 1, seen)
            options |= {name: (value, folder) for name, value in as_object(settings.get("compilerOptions")).items()}
        return seen[path]

    def _parent(self, folder: str, name: str) -> str | None:
        if name.startswith("."):
            return self._file(join(folder, name))
        package, subpath = self._packages.linked(folder, name)
        if package is None:
            return None
        places = [join(package.folder, target) for target in (*package.targets(subpath), subpath)]
        return next((file for place in places if (file := self._file(place))), None)

    def _file(self, place: str) -> str | None:
        candidates = (place, f"{place}.json", join(place, "tsconfig.json"))
        return next((file for file in candidates if file.endswith(".json") and file in self._repository), None)
