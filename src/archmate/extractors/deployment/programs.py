"""The programs that a repository can build. One is a service if it starts a server, or if something deploys it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from archmate.extractors.deployment.model import BuildModule, Declared, Service, folder_of, folders_around, name_of
from archmate.extractors.deployment.products import product_used_by
from archmate.extractors.deployment.reading import is_aside
from archmate.extractors.parts import Gap

Starts = Mapping[str, list[tuple[str, int]]]
"""What `starts.facts_in` found, by file."""
_GENERIC_FOLDERS = ("src", "main", "docker", "target", "build", "dist", "cmd", "app")
_LEFT_OUT = "this program is left out: nothing deploys it, and no server that it starts is recognised"
_FULL_STACK = ("next", "nuxt", "@sveltejs/kit", "@remix-run/react")
_PAGE_FRAMEWORKS = (*_FULL_STACK, "react-scripts")
_MAPPERS = ("@prisma/client", "drizzle-orm", "typeorm", "sequelize", "knex", "kysely", "better-sqlite3")
_TEST_RUNNERS = re.compile(r"(?:^|:)(?:cucumber-\w+|testng|gatling-\w+|karate-\w+)$")


class Programs:
    def __init__(self, declared: Declared, starts: Starts, packages_used: Callable[[str], set[str]], root: str) -> None:
        """`packages_used` gives the folders that a folder's code imports, at any remove. `root` names the top."""
        self._root = root
        self._modules: dict[str, list[BuildModule]] = defaultdict(list)
        for module in declared.modules:
            self._modules[module.folder].append(module)
        self._image_folders = {folder_of(dockerfile.file) for dockerfile in declared.dockerfiles}
        self.at: dict[str, Service] = {folder: self._of_module(folder) for folder in self._modules}
        """By folder."""
        self.started: list[Service] = []
        self._silent: dict[Service, tuple[str, int]] = {}
        starts = {path: found for path, found in starts.items() if not is_aside(path)}
        mains = {path: line for path, found in starts.items() for kind, line in found if kind == "main"}
        in_packages = self._add_mains(mains, starts, packages_used)
        for path, found in sorted(starts.items()):
            for kind, line in found:
                if kind in ("server", "frontend") and folder_of(path) not in in_packages:
                    self._start(self._around(path), kind, path, line)
        for folder, program in self.at.items():
            own = (library for module in self._modules.get(folder, ()) for library in module.libraries)
            if program not in self.started and any(library in _PAGE_FRAMEWORKS for library in own):
                self._start(program, "frontend", program.file, 1)
        self._note_annotations(starts)

    def add(self, folder: str, file: str) -> Service:
        """The program in a folder, which is a new one if no build file that is read stands there."""
        if folder not in self.at:
            self.at[folder] = Service(self.name_for(folder), file, 1, path=folder, includes=[folder])
            self.at[folder].labels = [self.at[folder].name, name_of(folder)]
        return self.at[folder]

    def left_out(self, services: list[Service]) -> list[Gap]:
        """A main package beside others may serve through a library that is not known."""
        paths = {service.path for service in services}
        places = (place for program, place in self._silent.items() if program.path not in paths)
        return [Gap("deployment", *place, _LEFT_OUT) for place in places]

    def name_for(self, folder: str) -> str:
        names = (name_of(outer) for outer in folders_around(folder))
        return next((name for name in names if name not in _GENERIC_FOLDERS), "") or self._root

    def _of_module(self, folder: str) -> Service:
        modules = self._modules[folder]
        includes = list(dict.fromkeys(included for module in modules for included in module.includes))
        program = Service(self.name_for(folder), modules[0].file, 1, path=folder, includes=includes, is_read=True)
        program.labels = [program.name, *(name_of(module.name) for module in modules)]
        return program

    def complete(self, program: Service) -> None:
        """Give a program that has turned out to be a service the libraries of all its modules."""
        own = next((folder for folder in folders_around(program.path or "") if folder in self._modules), None)
        folders = program.includes + ([own] if own is not None and program.is_read else [])
        for module in (module for folder in folders for module in self._modules.get(folder, ())):
            for library, line in module.libraries.items():
                program.markers.setdefault(library, (module.file, line))
        inside = set(program.includes)
        others = (folder for folder in self.at if folder not in inside)
        program.excludes += [folder for folder in others if not inside.isdisjoint(folders_around(folder))]

    def _around(self, path: str) -> Service:
        folders = folders_around(folder_of(path))
        home = next((folder for folder in folders if folder in self._modules or folder in self._image_folders), "")
        module = next((self.at[folder] for folder in folders if folder in self._modules), None)
        if module and self._modules[module.path or ""][0].ecosystem == "maven":
            return module
        is_new, program = home not in self.at, self.add(home, path)
        program.is_read = True
        if is_new and module:
            program.includes += [folder for folder in module.includes if folder != module.path]
        return program

    def _start(self, program: Service, kind: str, file: str, line: int) -> None:
        modules = self._modules.get(program.path or "", ())
        if any(_TEST_RUNNERS.search(library) for module in modules for library in module.libraries):
            return  # what needs a test runner at run time is a suite of tests, unless something deploys it
        if program not in self.started:
            self.started.append(program)
        elif kind == "frontend" or program.kind != "frontend":
            return
        program.kind = "frontend" if kind == "frontend" else "application"
        program.file, program.line = file, line

    def _add_mains(self, mains: dict[str, int], starts: Starts, packages_used: Callable[[str], set[str]]) -> set[str]:
        """Where a module has several main packages, each is a program of the packages that it imports."""
        by_module: dict[str, list[str]] = defaultdict(list)
        for path in mains:
            around = folders_around(folder_of(path))
            built = [folder for folder in around if folder in self._modules]
            by_module[next(iter(built or [folder for folder in around if folder in self._image_folders]), "")].append(
                path
            )
        servers, listeners = (
            {folder_of(path) for path, found in starts.items() if any(kind == wanted for kind, _ in found)}
            for wanted in ("server", "listens")
        )
        covered = set()
        for module, paths in by_module.items():
            used = {path: packages_used(folder_of(path)) for path in paths}
            everything = set().union(*used.values())
            covered |= everything
            listening = [path for path in paths if not listeners.isdisjoint(used[path])]
            unclaimed = servers.difference(*(used[path] for path in listening))
            for path in paths:
                program = self.add(module if len(paths) == 1 else folder_of(path), path)
                program.is_read = True
                program.includes = sorted(used[path] | {program.path or ""})
                program.excludes = _nested(everything - used[path], program.includes)
                if not (servers if path in listening else unclaimed).isdisjoint(used[path]):
                    self._start(program, "server", path, mains[path])
                elif len(paths) > 1:
                    self._silent[program] = path, mains[path]
        return covered

    def _note_annotations(self, starts: Starts) -> None:
        for path, found in starts.items():
            home = next((self.at[folder] for folder in folders_around(path) if folder in self.at), None)
            if home:
                home.markers |= {kind: (path, line) for kind, line in found if kind.startswith("@") or "/" in kind}


def is_full_stack(program: Service) -> bool:
    """Its framework for pages has a server too, and there it keeps data."""
    clients = filter(None, map(product_used_by, program.markers))
    has_data = any(product.kind == "database" for product in clients) or not program.markers.keys().isdisjoint(_MAPPERS)
    return has_data and not program.markers.keys().isdisjoint(_FULL_STACK)


def _nested(folders: Iterable[str], outer: list[str]) -> list[str]:
    inside = set(outer)
    return sorted(folder for folder in folders if not inside.isdisjoint(folders_around(folder)))
