"""Which of a build's modules each module can see, from Maven's and Gradle's files.

They are read only where a name could mean a class in another module. One that is unclear leaves every module in sight.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from fnmatch import fnmatchcase
from functools import cached_property
from typing import NamedTuple

from archmate.languages.jvm import module_of
from archmate.repository.repository import Repository

_GRADLE_FILES = ("build.gradle", "build.gradle.kts")
_NOT_DEPENDED_ON = r"(?s)<!--.*?(?:-->|\Z)|<(dependencyManagement|exclusions|build|reporting)>.*?(?:</\1>|\Z)"
_ARTIFACT = r"(?s)<(dependency|parent)>(.*?)(?:</\1>|\Z)"
_OTHERS_SOURCES = re.compile(r"(?:<source(?:Directory)?>|<sourceDir>|srcDir)[^<\n]*(?:\.\./|root|[pP]roject\()")
_GRADLE_COMMENT = r"""("[^"\n]*"|'[^'\n]*')|//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)"""
_GRADLE_USE = (
    r"""\bproject\(\s*+(?:path\s*+[:=]\s*+)?(?:["'](?P<path>[^"'$\n]*)["']|(?P<computed>))"""
    r"""|\bprojects\.(?P<accessor>[\w.]++)|["'][\w.-]++:(?P<artifact>[\w.-]++)[:"']"""
)
_ANY = "*"


class _Use(NamedTuple):
    module: str
    """Its folder, or `_ANY` where the build does not say in plain words."""
    for_tests: bool = False


def _needed_to_run(starts: list[str], uses_of: Callable[[str], Iterable[_Use]]) -> dict[str, None]:
    """These modules and all that they use outside tests, nearest first."""
    queue, found = list(starts), dict.fromkeys(starts)
    for module in queue:
        for use in uses_of(module):
            if use.module not in found and not use.for_tests:
                found[use.module] = None
                queue.append(use.module)
    return found


class Modules:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._uses: dict[str, list[_Use]] = {}
        self._stated: dict[str, list[_Use]] = {}
        self._packaged: dict[str, dict[str, None]] = {}
        self._used: dict[tuple[str, bool], dict[str, None]] = {}

    def in_sight(self, path: str, is_test: bool, candidates: list[str]) -> list[str]:
        """Without the files of modules that the build keeps from this one."""
        own = module_of(path)
        if "/src/" not in f"/{path}" or all(module_of(candidate) == own for candidate in candidates):
            return candidates
        used = self.used_by(own, is_test)
        return [
            other for other in candidates if _ANY in used or module_of(other) in used or not self._is_built_apart(other)
        ]

    def used_by(self, start: str, for_tests: bool) -> Collection[str]:
        """A module and all that it depends on, nearest first. Outside tests, what only tests use comes last."""
        if (start, for_tests) not in self._used:
            direct = (use.module for use in self._uses_of(start) if for_tests or not use.for_tests)
            used = _needed_to_run([start, *direct], self._uses_of)
            self._used[start, for_tests] = used | dict.fromkeys(use.module for use in self._uses_of(start))
        return self._used[start, for_tests]

    def packaged_with(self, start: str) -> Collection[str]:
        """A module and those that the build files plainly say it needs to run."""
        if start not in self._packaged:
            self._packaged[start] = _needed_to_run(
                [start], lambda module: (use for use in self._stated_by(module) if use.module != _ANY)
            )
        return self._packaged[start]

    def may_include(self, start: str, module: str) -> bool:
        """False where the build rules it out."""
        used = self.used_by(start, False)
        return (
            _ANY in used or module not in self._build_files or (module in used and not self._only_tests(start, module))
        )

    def _only_tests(self, start: str, module: str) -> bool:
        return {use.for_tests for use in self._uses_of(start) if use.module == module} == {True}

    def _stated_by(self, module: str) -> list[_Use]:
        """In its own build file."""
        if module not in self._stated:
            path = self._build_files.get(module, "")
            text = self._repository.read(path) or ""
            self._stated[module] = self._in_pom(module, text) if path.endswith(".xml") else self._in_script(text)
        return self._stated[module]

    def _is_built_apart(self, path: str) -> bool:
        return "/src/" in f"/{path}" and module_of(path) in self._build_files

    def _uses_of(self, module: str) -> list[_Use]:
        if module not in self._uses:
            path = self._build_files.get(module, "")
            text = self._repository.read(path)
            if text is None or _OTHERS_SOURCES.search(text):
                self._uses[module] = [_Use(_ANY)]
            else:
                self._uses[module] = (self._in_pom if path.endswith(".xml") else self._in_gradle)(module, text)
        return self._uses[module]

    def _in_pom(self, module: str, text: str) -> list[_Use]:
        """A parent counts as a module that is used, since its dependencies are inherited."""
        uses = []
        for _, body in re.findall(_ARTIFACT, re.sub(_NOT_DEPENDED_ON, "", text)):
            artifact, group = _tag("artifactId", body), _tag("groupId", body)
            names = [artifact]
            if "${" in artifact:
                names = [name for name in self._artifacts if fnmatchcase(name, re.sub(r"\$\{.*?\}", "*", artifact))]
            named = [(name, *entry) for name in names for entry in self._artifacts.get(name, ())]
            copies = defaultdict(list)
            for name, its_group, folder in [entry for entry in named if entry[1] == group] or named:
                copies[name, its_group].append(folder)
            for_tests = _tag("scope", body) == "test"
            uses += [_Use(folder, for_tests) for folders in copies.values() for folder in _closest(module, folders)]
        return uses

    def _in_gradle(self, module: str, text: str) -> list[_Use]:
        """The scripts above a module and the convention plugins may add to any module, so they count for each."""
        above = [path for folder, path in self._build_files.items() if not folder or module.startswith(f"{folder}/")]
        uses = self._in_script(text)
        for path in (*above, *self._shared_scripts):
            if path != self._build_files[module]:
                if path not in self._uses:
                    self._uses[path] = self._in_script(self._repository.read(path) or "")
                uses += self._uses[path]
        return uses

    def _in_script(self, text: str) -> list[_Use]:
        uses = []
        for line in re.sub(_GRADLE_COMMENT, lambda found: found[1] or "", text).split("\n"):
            for found in re.finditer(_GRADLE_USE, line):
                written = found["path"] or found["accessor"] or found["artifact"] or ""
                folders = self._gradle_folders(written) or ([] if found["artifact"] else [_ANY])
                uses += [_Use(folder, line.lstrip().startswith("test")) for folder in folders]
        return uses

    def _gradle_folders(self, project: str) -> list[str]:
        """Those whose path ends as the project's does. The settings may have put it elsewhere."""
        parts = [_letters(part) for part in re.split("[:.]", project) if part]
        named = self._folders_by_name.get(parts[-1], []) if parts else []
        return [folder for folder in named if _letters(folder).endswith("".join(parts))] or named

    @cached_property
    def _build_files(self) -> dict[str, str]:
        return {path.rpartition("/")[0]: path for path in self._repository.named("pom.xml", *_GRADLE_FILES)}

    @cached_property
    def _shared_scripts(self) -> list[str]:
        return [
            path
            for path in self._repository.paths
            if (path.endswith((".gradle", ".gradle.kts")) and path != self._build_files.get(path.rpartition("/")[0]))
            or (path.endswith((".kt", ".groovy")) and ("buildSrc/" in path or "build-logic/" in path))
            if "settings.gradle" not in path
        ]

    @cached_property
    def _folders_by_name(self) -> dict[str, list[str]]:
        folders = defaultdict(list)
        for folder in self._build_files:
            folders[_letters(folder.rpartition("/")[2])].append(folder)
        return dict(folders)

    @cached_property
    def _artifacts(self) -> dict[str, list[tuple[str, str]]]:
        """The group and folder of each pom, by its artifact."""
        artifacts = defaultdict(list)
        for folder, path in self._build_files.items():
            if path.endswith(".xml"):
                text = re.sub(_NOT_DEPENDED_ON, "", self._repository.read(path) or "")
                own = re.sub(_ARTIFACT, "", text)
                artifacts[_tag("artifactId", own)].append((_tag("groupId", own) or _tag("groupId", text), folder))
        return dict(artifacts)


def _closest(module: str, folders: list[str]) -> list[str]:
    """One build cannot hold an artifact twice, so copies of it that lie further off belong to other builds."""
    while module and len(folders) > 1:
        module = module.rpartition("/")[0]
        if near := [folder for folder in folders if f"{folder}/".startswith(f"{module}/")]:
            return near
    return folders


def _tag(name: str, text: str) -> str:
    return text.partition(f"<{name}>")[2].partition("<")[0].strip()


def _letters(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.lower())
