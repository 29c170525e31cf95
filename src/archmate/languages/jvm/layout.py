"""The source sets of Maven, Gradle, Android and Kotlin Multiplatform."""

import re
from functools import cached_property

from archmate.languages.facts import Role
from archmate.repository.repository import Repository

_SOURCE_SET = re.compile(r"/src/(?:(it)|([^/]+)/(java\d*|kotlin|scala|groovy|resources|generated)[^/]*)/")
_TEST_SET = re.compile(r"(?:^|[-_])(?:tests?|it|e2e|jmh)(?![a-z])|Tests?(?![a-z])|^itest$")
_GRADLE_FILES = ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")
_BUILD_FILES = ("pom.xml", *_GRADLE_FILES, "build.xml", ".classpath", "module.yaml")
_TEST_NAMES = ("Test.java", "Tests.java", "Test.kt", "Tests.kt")
_OUTPUT_OF = {"target": ("pom.xml",), "build": (*_GRADLE_FILES, "build.xml")}


class Layout:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._roles: dict[str, Role | None] = {}

    def role(self, path: str) -> Role | None:
        folder = path[: path.rfind("/") + 1]
        if folder not in self._roles:
            self._roles[folder] = self._role_of(folder)
        role = self._roles[folder]
        return "test" if role == "production" and path.endswith(_TEST_NAMES) and _is_loose_test(folder) else role

    def import_target(self, path: str) -> str:
        return path if self.role(path) else ""

    def package(self, path: str, declared: str) -> str:
        return declared

    def _role_of(self, folder: str) -> Role | None:
        found = _SOURCE_SET.search(f"/{folder}")
        above = self._role_by_build_files(folder[: found.start()] if found else folder)
        if not found or above is None:
            return above
        source_set, kind = found[1] or found[2], found[3]
        if kind == "resources":
            return None
        if found[1] and "/src/" not in folder[found.end() - 2 :] and not folder.startswith("java/", found.end() - 1):
            return above  # `src/it/` is also where an Italian package lies in a plain source folder
        if _TEST_SET.search(source_set):
            return "test"
        return "generated" if kind == "generated" or source_set.startswith("generated") else "production"

    def _role_by_build_files(self, folder: str) -> Role | None:
        """A folder's name counts only beside the build file or the sources that give it a meaning."""
        parent = ""
        for name in folder.split("/"):
            here = f"{parent}{name}/"
            if name == ".mvn":
                return None
            if name in _OUTPUT_OF and self._has(parent, _OUTPUT_OF[name]) and not self._has(here, _BUILD_FILES):
                return None
            if name == "javatests" or (name in ("test", "tests") and self._is_project(parent)):
                return "test"
            parent = here
        return "production"

    def _is_project(self, folder: str) -> bool:
        """With no build file, tests still lie beside `src`, or in it beside `main`."""
        sources = f"{folder}main/" if f"/{folder}".endswith("/src/") else f"{folder}src/"
        return self._has(folder, _BUILD_FILES) or sources in self._source_folders

    @cached_property
    def _source_folders(self) -> set[str]:
        paths = (f"/{path}" for path in self._repository.paths if path.endswith((".java", ".kt")))
        ends = ((path, path.find(name), len(name)) for path in paths for name in ("/src/", "/src/main/"))
        return {path[1 : at + size] for path, at, size in ends if at >= 0}

    def _has(self, folder: str, names: tuple[str, ...]) -> bool:
        return any(folder + name in self._repository for name in names)


def _is_loose_test(folder: str) -> bool:
    """For a file named like a test. Outside any source set, the folder's name then settles it."""
    return not _SOURCE_SET.search(f"/{folder}") and not {"test", "tests"}.isdisjoint(folder.split("/"))
