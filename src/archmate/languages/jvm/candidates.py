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
        self._by_module: dict[str, dict[str, str]] = {}
        self._anywhere: dict[str, str] = {}
        for path in production + tests if for_tests else production or tests:
            for under in (self._anywhere, self._by_module.setdefault(module_of(path), {})):
                place = path
                while place not in under:
                    under[place] = path
                    place = place.rpartition("/")[0]

    def nearest_to(self, path: str, modules: Modules) -> str:
        """In the file's own module, else in the nearest that it depends on, and then under the most shared folders."""
        module = module_of(path)
        if (under := self._by_module.get(module)) is None:
            used = modules.used_by(module, self._for_tests) if len(self._by_module) > 1 else ()
            under = next((self._by_module[other] for other in used if other in self._by_module), self._anywhere)
            path = module or path
        while path not in under:
            path = path.rpartition("/")[0]
        return under[path]
