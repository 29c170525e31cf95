"""What bundlers, frameworks and Deno add to the resolution of a name, from their files in the folders around it."""

import re
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from archmate.languages.typescript.packages import INSTALLED, Package, Packages, published_name
from archmate.languages.typescript.settings import ancestors, as_object, as_text, folder_of, join, read_json
from archmate.repository.repository import Repository

_CONFIGURATION = re.compile(
    r"(?:[\w.-]+\.conf(?:ig)?|webpack|rollup|esbuild|config-overrides|\.\w+rc)(?:[.-][\w-]+)*\.[cm]?[jt]s"
    r"|\.babelrc(?:\.json)?|babel\.config\.json|package\.json|deno\.jsonc?"
)
_FOR_TESTS = re.compile(r"test|jest|karma|cypress|playwright|lint")
_SETTINGS_FOLDERS = ("build", "config", "configs", ".config", "webpack", "scripts")
_MARKS = ("lias", "odules", "root", "_moduleDirectories", "NODE_PATH", "moduleNameMapper")


class Tooling(NamedTuple):
    folder: str
    paths: dict[str, list[str]]
    """In the form of a tsconfig's `paths`. A library's place is under `node_modules`."""
    test_paths: dict[str, list[str]]
    """Those of test runners and linters. They may lead to mocks, so they count only for names that nothing declares."""
    module_folders: list[str]


class Tools:
    def __init__(self, repository: Repository, packages: Packages) -> None:
        self._repository, self._packages = repository, packages
        self._around: dict[str, list[Tooling]] = {}

    def around(self, folder: str) -> list[Tooling]:
        """Nearest first. Folders under the same files share one list."""
        if folder not in self._around:
            outer = self.around(folder_of(folder)) if folder else []
            self._around[folder] = [self._read(folder), *outer] if folder in self._files else outer
        return self._around[folder]

    @cached_property
    def _files(self) -> dict[str, list[str]]:
        """By the folder whose code they configure."""
        files = defaultdict(list)
        for path in self._repository.paths:
            folder, _, name = path.rpartition("/")
            if name.endswith(("s", "json", "c")) and _CONFIGURATION.fullmatch(name):
                if folder.rpartition("/")[2] in _SETTINGS_FOLDERS:
                    folder = next((package.folder for package in self._packages.around(folder)), folder_of(folder))
                files[folder].append(path)
        return files

    def _read(self, folder: str) -> Tooling:
        tooling = Tooling(folder, {}, {}, [])
        for path in self._files[folder]:
            if path.rpartition("/")[2].startswith("deno.json"):
                self._add_deno(tooling, path)
            else:
                self._add_configuration(tooling, path)
        self._add_sveltekit(tooling)
        return tooling

    def _add_configuration(self, tooling: Tooling, path: str) -> None:
        text = self._repository.read(path) or ""
        if not any(mark in text for mark in _MARKS):
            return
        from archmate.languages.typescript.aliases import ToolConfig

        config, bases = ToolConfig(text), dict.fromkeys((folder_of(path), tooling.folder))
        is_for_tests = _FOR_TESTS.search(path.rpartition("/")[2])
        aliases = [(tooling.test_paths if is_for_tests else tooling.paths, *alias) for alias in config.aliases()]
        for paths, name, place in aliases + [(tooling.test_paths, *alias) for alias in config.test_aliases()]:
            targets = [target for base in bases if self._holds(target := join(base, f"./{place}"))]
            if not targets and (INSTALLED in place or re.match(r"[\w@]", place)):
                targets = [INSTALLED + place.rpartition(INSTALLED)[2]]
            if place and targets:
                _add_alias(paths, name, targets)
        places = [place for place in config.module_folders() if place and "node_modules" not in place]
        tooling.module_folders.extend(join(base, f"./{place}") for place in places for base in bases)

    def _add_deno(self, tooling: Tooling, path: str) -> None:
        settings = read_json(self._repository, path)
        if "workspace" in settings:
            for member in self._repository.named("deno.json", "deno.jsonc"):
                if tooling.folder in ancestors(folder_of(member)):
                    _add_exports(tooling, Package(folder_of(member), read_json(self._repository, member)))
        if import_map := as_text(settings.get("importMap")):
            path = join(tooling.folder, import_map)
            settings = read_json(self._repository, path)
        for name, place in as_object(settings.get("imports")).items():
            is_local = as_text(place).startswith(".")
            target = join(folder_of(path), place) if is_local else INSTALLED + (published_name(as_text(place)) or name)
            _add_alias(tooling.paths, name, [target])

    def _add_sveltekit(self, tooling: Tooling) -> None:
        """`$lib` stands in a tsconfig that the build writes."""
        folder = tooling.folder
        text = "".join(self._repository.read(path) or "" for path in self._files[folder] if "svelte.config" in path)
        if text or (folder in self._packages.folders and self._packages.at(folder).version_of("@sveltejs/kit")):
            moved = re.search(r"""\bfiles\s*:\s*\{[^}]{0,500}?\blib\s*:\s*["']([^"'\n]+)""", text)
            _add_alias(tooling.paths, "$lib", [join(folder, moved[1] if moved else "src/lib")])

    def _holds(self, place: str) -> bool:
        stem = place.partition("*")[0].rstrip("/")
        starts = f"{stem}/", f"{stem}."
        return not stem or stem in self._repository or any(path.startswith(starts) for path in self._repository.paths)


def _add_alias(paths: dict[str, list[str]], name: str, targets: list[str]) -> None:
    """A name also stands for what is under it, unless it has a star, or ends in webpack's `$`."""
    is_exact = name.endswith("$") and name != "$"
    name = name[:-1] if is_exact else name.rstrip("/")
    paths.setdefault(name, []).extend(targets)
    if "*" not in name and not is_exact:
        paths.setdefault(f"{name}/*", []).extend(join(target, "*") for target in targets)


def _add_exports(tooling: Tooling, package: Package) -> None:
    if name := as_text(package.settings.get("name")):
        for subpath in (".", *as_object(package.settings.get("exports"))):
            tooling.paths[name + subpath[1:]] = [join(package.folder, target) for target in package.targets(subpath)]
