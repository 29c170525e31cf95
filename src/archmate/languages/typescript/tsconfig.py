"""The compiler options that say where a module is, from the tsconfig files that apply to a folder."""

import re
from collections import defaultdict
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

from archmate.languages.typescript.packages import Packages
from archmate.languages.typescript.settings import (
    ancestors,
    as_object,
    as_text,
    as_texts,
    folder_of,
    join,
    parse_json,
    read_json,
)
from archmate.repository.repository import Repository

_WRITTEN_BY_A_TOOL = re.compile(r"(?:^|/)(?:\.\w[^/]*|node_modules)/")
_MAX_EXTENDS = 20
_MAIN_NAMES = ("tsconfig.json", "jsconfig.json", "tsconfig.base.json")
_ANY_NAME = re.compile(r"(?:^|[/.])[tj]sconfig[^/]*\.json$")
_INPUT_LISTS = ("include", "files")
_Options = dict[str, tuple[Any, str]]
"""Each compiler option, with the folder of the file that set it."""


class Config(NamedTuple):
    """Paths start at the repository's root."""

    folder: str
    base_url: str | None
    paths: dict[str, list[str]]
    out_dir: str | None
    root_dir: str | None
    root_dirs: list[str]
    module_suffixes: tuple[str, ...]
    inputs: list[str]
    """The folders that its `include` and `files` reach into."""


class Configs:
    def __init__(self, repository: Repository, packages: Packages) -> None:
        self._repository, self._packages = repository, packages
        self._by_folder: dict[str, list[Config]] = {}
        self._lists: dict[tuple[str, ...], list[Config]] = {}
        self._read = cache(partial(read_json, repository))
        self._config = cache(self._read_config)
        self._nearest = cache(self._find_nearest)

    def of(self, folder: str) -> list[Config]:
        """Those that take the folder in come first. Folders under the same files share one list."""
        if folder not in self._by_folder:
            around, (home, main) = ancestors(folder), self._nearest(folder)
            including = [path for place in around for path in self._by_input.get(place, ())]
            own = [path for path in main if not set(self._config(path).inputs).isdisjoint(around)]
            # A project further out has a say only where the nearest leaves the folder out.
            others = [path for path in including if not own or home in ancestors(folder_of(path))]
            paths = tuple(dict.fromkeys([*own, *others, *main]))
            self._by_folder[folder] = self._lists.setdefault(paths, list(map(self._config, paths)))
        return self._by_folder[folder]

    def beside(self, folder: str) -> list[Config]:
        """Those of a package's folder, whichever of its files they take in."""
        return [*self.of(folder), *(self._config(path) for path in self._files if folder_of(path) == folder)]

    def _find_nearest(self, folder: str) -> tuple[str, list[str]]:
        """The nearest folder with a main file, then that file and the projects that it refers to."""
        for name in _MAIN_NAMES:
            if (path := join(folder, name)) in self._repository:
                return folder, [path, *self._referenced(path)]
        return self._nearest(folder_of(folder)) if folder else ("", [])

    @cached_property
    def _files(self) -> list[str]:
        """One that is not JSON, such as a template, is no gap unless some source file lies under it."""
        named = (path for path in self._repository.paths if path.endswith(".json") and _ANY_NAME.search(path))
        return [path for path in named if _is_json(self._repository.read(path) or "")]

    @cached_property
    def _by_input(self) -> dict[str, list[str]]:
        """Variants such as tsconfig.app.json, which only a build script may name, by the folders that they take in."""
        files = defaultdict(list)
        for path in self._files:
            for folder in self._config(path).inputs:
                files[folder].append(path)
        return files

    def _referenced(self, path: str) -> list[str]:
        folder, references = folder_of(path), self._read(path).get("references")
        named = (
            [as_text(as_object(reference).get("path")) for reference in references]
            if isinstance(references, list)
            else []
        )
        files = [file for name in named if (file := self._file(join(folder, name)))]
        return [file for file in files if folder_of(file) in ancestors(folder) or not file.endswith("/tsconfig.json")]

    def _read_config(self, path: str) -> Config:
        options = self._inherited(path, 0, {})

        def place(value: str, folder: str) -> str:
            if value.startswith("${configDir}"):
                return join(folder_of(path), "." + value.removeprefix("${configDir}"))
            return join(folder, value)

        def option(name: str) -> str | None:
            value, folder = options.get(name, (None, ""))
            return place(value, folder) if isinstance(value, str) else None

        def places(name: str) -> list[str]:
            values, folder = options.get(name, (None, ""))
            return [place(value, folder) for value in as_texts(values)]

        base_url = option("baseUrl")
        patterns, folder = options.get("paths", (None, ""))
        paths = {
            pattern: [place(target, folder if base_url is None else base_url) for target in as_texts(targets)]
            for pattern, targets in as_object(patterns).items()
        }
        inputs = [_fixed_folder(glob) for name in _INPUT_LISTS for glob in places(name)]
        return Config(
            folder_of(path),
            base_url,
            paths,
            option("outDir"),
            option("rootDir"),
            places("rootDirs"),
            tuple(as_texts(options.get("moduleSuffixes", (None, ""))[0])),
            inputs if options.keys() & _INPUT_LISTS else [folder_of(path)],
        )

    def _inherited(self, path: str, depth: int, seen: dict[str, _Options]) -> _Options:
        """What a circle of `extends` gives depends on where it is entered, so `seen` serves one start only."""
        if path not in seen:
            options = seen[path] = {}
            settings, folder = self._read(path), folder_of(path)
            for name in as_texts(settings.get("extends")):
                if depth < _MAX_EXTENDS and (parent := self._parent(folder, name)):
                    options |= self._inherited(parent, depth + 1, seen)
                elif name.startswith(".") and not _WRITTEN_BY_A_TOOL.search(name):
                    self._repository.problems[path] = f"it extends {name}, which is not among the project's files"
            options |= {name: (value, folder) for name, value in as_object(settings.get("compilerOptions")).items()}
            options |= {name: (settings[name], folder) for name in _INPUT_LISTS if name in settings}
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


def _fixed_folder(glob: str) -> str:
    """The folder above the first wildcard. A single file stands for its folder only if it is an entry point."""
    if "*" in glob:
        return folder_of(glob.partition("*")[0])
    return folder_of(glob) if re.search(r"(?:^|/)(?:main|index)\.\w+$", glob) else glob


def _is_json(text: str) -> bool:
    try:
        return bool(parse_json(text))
    except (ValueError, RecursionError):
        return False
