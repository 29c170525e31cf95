"""Finding the file or folder that a module's name stands for, with no knowledge of `sys.path`.

A module is known by its stem: its path without `.py` or `/__init__.py`.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property

from archmate.languages.facts import SourceFile
from archmate.languages.python.layout import PACKAGING_FILES, Layout, split_folder
from archmate.languages.python.requirements import Requirements
from archmate.languages.python.roots import Root
from archmate.repository.repository import Repository

_COMPILED = (".pyi", ".pyx", ".so", ".pyd")
_STANDARD = sys.stdlib_module_names | {"__main__", "annotationlib", "compression", "profiling"}


class Modules:
    def __init__(self, repository: Repository, files: Mapping[str, SourceFile]) -> None:
        self._repository, self._files = repository, files
        self._layout = Layout(repository)
        self._requirements = Requirements(repository)
        self._declared: dict[str, bool] = {}
        sources = [path for path in repository.paths if path.endswith(".py")]
        self.sources = {path[:-3]: path for path in sources}
        """The file of each stem."""
        self.sources |= {path[:-12]: path for path in sources if path.endswith("/__init__.py") or path == "__init__.py"}
        self._folders = {""}
        for folder in {path.rpartition("/")[0] for path in sources}:
            while folder not in self._folders:
                self._folders.add(folder)
                folder = folder.rpartition("/")[0]
        self._settled: dict[str, dict[str, list[str]]] = defaultdict(dict)
        self._nearby: dict[tuple[str, str], list[str]] = {}

    def exists(self, stem: str) -> bool:
        return stem in self.sources or stem in self._folders

    def is_compiled(self, stem: str) -> bool:
        return stem in self._compiled

    def stems(self, folder: str, module: str) -> list[str]:
        """Where a module that a file in `folder` names would be, likeliest first. Empty for a library."""
        if (known := self.settled(folder).get(module)) is not None:
            return known
        name = module.lstrip(".")
        if dots := len(module) - len(name):
            parts = folder.split("/")[:-1]
            kept = len(parts) - dots + 1
            return ["/".join(parts[:kept] + (name.split(".") if name else []))] if kept >= 0 else []
        top = name.partition(".")[0]
        homes = self._homes_by_root(self._layout.place(folder)[0], top)
        is_settled = homes is not None
        if homes is None and (homes := self._nearby.get((folder, top))) is None:
            homes = self._nearby[folder, top] = self._homes_nearby(folder, top)
        rest = name[len(top) :].replace(".", "/")
        stems = [home + rest if home else rest[1:] for home in homes]
        if top in self._renamed:
            stems = self._under_renamed_folders(folder, name) + stems
        elif is_settled:
            self.settled(folder)[module] = stems
        return stems

    def settled(self, folder: str) -> dict[str, list[str]]:
        """The answers of `stems` so far that hold for every folder under the same import root."""
        return self._settled[self._layout.place(folder)[0]]

    def is_ours(self, folder: str, module: str) -> bool:
        """Whether a module can only be in the repository. A namespace package may go on in a library."""
        parts = module.split(".")
        return not parts[0] or any(
            stem in self.sources
            for length in range(1, len(parts))
            for stem in self.stems(folder, ".".join(parts[:length]))
        )

    def is_library(self, module: str) -> bool:
        """For one that was not found. With no manifest to ask, it is doubted only if some folder could hold it."""
        top, _, rest = module.partition(".")
        if top in _STANDARD:
            return True
        if not self._requirements.are_stated:
            return not any(self.exists(f"{stem}/{rest.partition('.')[0]}") for stem in self._by_name.get(top, ()))
        name = f"{top}.{rest.partition('.')[0]}"
        if name not in self._declared:
            declares = self._requirements.declares
            self._declared[name] = declares(top, exactly=top in self._by_name) or declares(name, exactly=True)
        return self._declared[name]

    def _under_renamed_folders(self, folder: str, name: str) -> list[str]:
        roots = [root for root in self._renamed[name.partition(".")[0]] if f"{name}.".startswith(f"{root.package}.")]
        roots.sort(key=lambda root: (-_shared_depth(folder, root.folder), -len(root.package)))
        return [(root.folder + name[len(root.package) + 1 :].replace(".", "/")).rstrip("/") for root in roots]

    def _homes_by_root(self, root: str, top: str) -> list[str] | None:
        """The stem that a top-level name has, or None if that depends on which file asks."""
        if top == self._layout.own_name:
            return [""]
        if root + top in self.sources:
            return None if self._is_split(top) else [root + top]
        if top in _STANDARD:
            return [root + top] if root + top in self._folders else []
        return None if top in self._by_name else []

    def _is_split(self, top: str) -> bool:
        """Whether one project has this package under several of its roots."""
        if len(self._by_name[top]) < 2:
            return False
        roots = [root for root in self._layout.roots.all if root.is_built and root.folder + top in self._folders]
        return len(roots) > len({root.project for root in roots})

    def _homes_nearby(self, folder: str, top: str) -> list[str]:
        """Nearest first. A namespace package can have several."""
        stems = self._by_name[top]
        stated = {root.folder + top for root in self._layout.roots.all if not root.package and _serves(root, folder)}
        visible = [stem for stem in stems if stem in stated or self._is_visible(stem, folder)]
        visible = visible or self._put_on_the_path(top)
        required = tuple(self._requirements.projects_used_in(folder)) if len(visible) > 1 else ()

        def distance(stem: str) -> tuple[bool, bool, bool, int, str]:
            is_around = folder.startswith(split_folder(f"{stem}/")[0])
            return not is_around, stem not in stated, not stem.startswith(required), -_shared_depth(folder, stem), stem

        return sorted(visible, key=distance)

    def _is_visible(self, stem: str, folder: str) -> bool:
        parent = split_folder(f"{stem}/")[0]
        root, prefix = self._layout.place(parent)
        if folder.startswith(parent):
            return not prefix or self._holds_scripts(parent)
        if prefix or self._layout.role(f"{stem}/module.py") != "production":
            return False
        # Another project's packages may be installed, but its loose scripts are not.
        return stem in self._folders or self._layout.holds(root.removesuffix("src/"), PACKAGING_FILES)

    def _holds_scripts(self, folder: str) -> bool:
        """Whether a folder's files are run from there, and so import each other by their bare names."""
        top = self._layout.place(folder)[1].partition(".")[0]
        if top in self._imported and self._layout.role(f"{folder}module.py") == "production":
            return False
        return f"{folder}__init__.py" not in self._repository or folder not in self._folders_with_relative_imports

    def _put_on_the_path(self, top: str) -> list[str]:
        """An inner package that is imported as a top-level one, as after `sys.path.insert(0, "apps")`."""
        inner = [module[len(top) :].replace(".", "/") for module in self._imported.get(top, ()) if module != top]
        return [
            stem
            for stem in self._by_name[top]
            if inner
            and all(self.exists(stem + rest) for rest in inner)
            and self._layout.role(f"{stem}/module.py") == "production"
            and not self._is_imported_in_full(stem)
        ]

    def _is_imported_in_full(self, stem: str) -> bool:
        prefix = self._layout.place(f"{stem}/")[1]
        return any(f"{module}.".startswith(prefix) for module in self._imported.get(prefix.partition(".")[0], ()))

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        stems = defaultdict(list)
        for stem in self.sources.keys() | self._folders:
            stems[stem.rpartition("/")[2]].append(stem)
        return stems

    @cached_property
    def _renamed(self) -> dict[str, list[Root]]:
        """The folders that a build installs under another name, by the first part of that name."""
        renamed = defaultdict(list)
        for root in self._layout.roots.all:
            if root.package and root.folder.rstrip("/") in self._folders:
                renamed[root.package.partition(".")[0]].append(root)
        return dict(renamed)

    @cached_property
    def _imported(self) -> dict[str, list[str]]:
        """The modules that production code imports, by their top-level name."""
        modules = defaultdict(list)
        for module in {imported[0] for file in self._production() for imported in file.imports}:
            modules[module.partition(".")[0]].append(module)
        return modules

    @cached_property
    def _folders_with_relative_imports(self) -> set[str]:
        paths = (
            file.path for file in self._production() if any(imported.module[0] == "." for imported in file.imports)
        )
        return {path[: path.rfind("/") + 1] for path in paths}

    @cached_property
    def _compiled(self) -> set[str]:
        paths = (path.rpartition("/") for path in self._repository.paths if path.endswith(_COMPILED))
        return {folder + slash + name.partition(".")[0] for folder, slash, name in paths}

    def _production(self) -> Iterator[SourceFile]:
        """Tests are not asked, so that leaving them out changes no other edge."""
        return (file for file in self._files.values() if file.role != "test")


def _serves(root: Root, folder: str) -> bool:
    return folder.startswith((root.project, root.folder))


def _shared_depth(folder: str, stem: str) -> int:
    while not stem.startswith(folder):
        folder = split_folder(folder)[0]
    return folder.count("/")
