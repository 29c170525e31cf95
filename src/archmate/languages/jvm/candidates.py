"""Choosing among the files that declare one name, at a cost that does not grow with their number."""

from collections.abc import Sequence

from archmate.languages.facts import SourceFile
from archmate.languages.jvm import module_of
from archmate.languages.jvm.modules import Modules


class Candidates:
    def __init__(self, files: Sequence[SourceFile], for_tests: bool) -> None:
        self._for_tests = for_tests
        production = [file.path for file in files if file.role != "test"]
        tests = [file.path for file in files if file.role == "test"]
        self._paths = production + tests if for_tests else production or tests
        self._by_module: dict[str, list[str]] = {}
        for path in self._paths:
            self._by_module.setdefault(module_of(path), []).append(path)
        self._homes: dict[str, str | None] = {module: module for module in self._by_module}
        self._under: dict[str | None, dict[str, str]] = {}

    def nearest_to(self, path: str, modules: Modules) -> str:
        """In the file's own module, else in the nearest that it depends on, and then under the most shared folders."""
        module = module_of(path)
        if module not in self._homes:
            used = modules.used_by(module, self._for_tests) if len(self._by_module) > 1 else ()
            self._homes[module] = next(filter(self._by_module.__contains__, used), None)
        home = self._homes[module]
        paths = self._paths if home is None else self._by_module[home]
        if len(paths) == 1:
            return paths[0]
        under = self._under.get(home) or self._under.setdefault(home, _first_under_each_folder(paths))
        path = path if home == module else module or path
        while path not in under:
            path = path.rpartition("/")[0]
        return under[path]


def _first_under_each_folder(paths: list[str]) -> dict[str, str]:
    under: dict[str, str] = {}
    for path in paths:
        place = path
        while place not in under:
            under[place] = path
            place = place.rpartition("/")[0]
    return under
