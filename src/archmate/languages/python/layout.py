"""Which folders are import roots, packages, tests or environments."""

import re
from bisect import bisect_left
from collections import defaultdict
from functools import cached_property

from archmate.languages.facts import Role
from archmate.languages.python.roots import Roots
from archmate.repository.repository import Repository

PACKAGING_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_PROJECT_FILES = (*PACKAGING_FILES, "requirements.txt", "Pipfile")
_ENVIRONMENTS = frozenset({".tox", ".nox", ".eggs", ".venv", "__pypackages__", "site-packages", "dist-packages"})
_SAMPLED_FILES = 24
_SIGN_OF_TESTS = r"def test|\b(?:pytest|unittest)\b|Test(?:s|Case|Base|Mixin)?[,)]"
_ENTRY_POINT_TABLE = (
    r"(?m)^\[[^\]\n]*(?:scripts|entry.points|poetry\.plugins).*(?:\n(?!\[).*)*"
    r"|\b(?:entry.points|scripts)\b[^{}\n]*\{[^{}]*"
)
_ENTRY_POINT = r"""=[ \t]*["']?([a-zA-Z_][\w.]*)(?=[:"'\s]|$)"""


class Layout:
    """Folders are written with their last slash, and the repository's root is the empty string."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self.roots = Roots(repository)
        self._roles: dict[str, Role | None] = {"": "production"}
        self._places: dict[str, tuple[str, str]] = {}

    def role(self, path: str) -> Role | None:
        cut = path.rfind("/") + 1
        role = self._folder_role(path[:cut])
        if role == "production" and _is_test_file(path[cut:]) and not self._defines_no_tests(path):
            role = "test"
        return "production" if role == "test" and self._is_entry_point(path) else role

    def import_target(self, path: str) -> str:
        return path if self.role(path) else ""

    def package(self, path: str, declared: str) -> str:
        cut = path.rfind("/") + 1
        prefix, name = self.place(path[:cut])[1], path[cut:-3]
        return prefix[:-1] if name == "__init__" and prefix else prefix + name

    def place(self, folder: str) -> tuple[str, str]:
        """The import root above a folder, and what the names of the folder's modules start with."""
        if folder not in self._places:
            parent, name = split_folder(folder)
            if installed_as := self.roots.package_at(folder):
                self._places[folder] = self.place(parent)[0] if folder else "", f"{installed_as}."
            elif not folder:
                self._places[folder] = "", f"{self.own_name}." if self.own_name else ""
            elif self._is_root(folder):
                self._places[folder] = folder, ""
            else:
                root, prefix = self.place(parent)
                self._places[folder] = root, f"{prefix}{name}."
        return self._places[folder]

    @cached_property
    def own_name(self) -> str:
        """The name of the package that the scanned folder itself is, if it is one."""
        name = self._repository.root.name
        return name if "__init__.py" in self._repository and name in self._imported_under("") else ""

    def holds(self, folder: str, names: tuple[str, ...]) -> bool:
        return any(folder + name in self._repository for name in names)

    def _is_root(self, folder: str) -> bool:
        parent, name = split_folder(folder)
        if f"{folder}__init__.py" in self._repository:
            return f"{folder}manage.py" in self._repository and name not in self._imported_under(folder)
        if self.roots.package_at(folder) == "":
            return bool(self._sources_under(f"{folder}{name}/")) or name not in self._imported_under(folder)
        if self._is_inside_package(parent):
            return self.holds(folder, (*PACKAGING_FILES, "manage.py"))
        if not name.isidentifier():
            return True
        if self.holds(folder, (*_PROJECT_FILES, "manage.py")) or name == "src":
            return name not in self._imported_under(folder)
        if self.place(parent)[1]:
            return False
        # Only its imports can tell a namespace package from a folder that is put on the path.
        imported = self._imported_under(folder)
        return name not in imported and any(self._sources_under(f"{folder}{child}/") for child in imported)

    def _is_inside_package(self, folder: str) -> bool:
        while folder and self.place(folder)[1]:
            if f"{folder}__init__.py" in self._repository:
                return True
            folder = split_folder(folder)[0]
        return False

    def _imported_under(self, folder: str) -> set[str]:
        """The top-level names that a sample of the folder's files import."""
        sources = self._sources_under(folder)
        sample = sources[:: len(sources) // _SAMPLED_FILES + 1]
        heads = "\n".join((self._repository.read(path) or "")[:4000] for path in sample if self.role(path))
        return set(re.findall(r"\n(?:from|import) (\w+)", f"\n{heads}"))

    def _sources_under(self, folder: str) -> list[str]:
        paths = self._repository.paths
        inside = paths[bisect_left(paths, folder) : bisect_left(paths, f"{folder}\U0010ffff")]
        return [path for path in inside if path.endswith(".py")]

    def _folder_role(self, folder: str) -> Role | None:
        if folder not in self._roles:
            parent, name = split_folder(folder)
            role = self._folder_role(parent)
            if role is None or name in _ENVIRONMENTS or self._is_installed_or_built(folder, parent, name):
                role = None
            elif name == "tests" or (_may_hold_tests(name) and self._holds_tests(folder)):
                role = "test"
            self._roles[folder] = role
        return self._roles[folder]

    def _is_installed_or_built(self, folder: str, parent: str, name: str) -> bool:
        if f"{folder}pyvenv.cfg" in self._repository or f"{folder}conda-meta/history" in self._repository:
            return True
        if name == "vendor":
            return self.holds(parent, ("go.mod", "go.work"))
        return (
            name.startswith(("lib", "bdist."))
            and split_folder(parent)[1] == "build"
            and f"{parent}__init__.py" not in self._repository
            and self.holds(split_folder(parent)[0], PACKAGING_FILES)
        )

    def _is_entry_point(self, path: str) -> bool:
        return any(
            path.startswith(project) and path.endswith(ending)
            for project, ending in self._entry_points.get(path[path.rfind("/") + 1 :], ())
        )

    @cached_property
    def _entry_points(self) -> dict[str, list[tuple[str, str]]]:
        """By a file's name, the projects that install it as a command or a plugin, and how its path ends."""
        found = defaultdict(list)
        for path in self._repository.named(*PACKAGING_FILES):
            project = path[: path.rfind("/") + 1]
            if self._folder_role(project) != "production":
                continue
            for table in re.findall(_ENTRY_POINT_TABLE, self._repository.read(path) or ""):
                for module in re.findall(_ENTRY_POINT, table):
                    for ending in (module.replace(".", "/") + end for end in (".py", "/__init__.py")):
                        found[ending.rpartition("/")[2]].append((project, ending))
        return found

    def _defines_no_tests(self, path: str) -> bool:
        """Whether a file that is named like a test defines only other things, as a command `ab_test.py` does."""
        text = "" if path.endswith("conftest.py") else self._repository.read(path) or ""
        return not re.search(_SIGN_OF_TESTS, text) and re.search(r"(?m)^(?:async def|def|class) ", text) is not None

    def _holds_tests(self, folder: str) -> bool:
        """Inside a package, a name such as `lab_tests/test_result.py` may be the domain's, so the text decides."""
        named = [path for path in self._sources_under(folder) if _is_test_file(path.rpartition("/")[2])]
        if f"{split_folder(folder)[0]}__init__.py" not in self._repository:
            return bool(named)
        return any(re.search(_SIGN_OF_TESTS, self._repository.read(path) or "") for path in named)


def split_folder(folder: str) -> tuple[str, str]:
    cut = folder.rfind("/", 0, -1) + 1
    return folder[:cut], folder[cut:-1]


def _may_hold_tests(folder_name: str) -> bool:
    return (
        folder_name in ("test", "testing", "e2e") or folder_name.startswith("tests_") or folder_name.endswith("_tests")
    )


def _is_test_file(name: str) -> bool:
    return name.startswith("test_") or name.endswith("_test.py") or name in ("conftest.py", "tests.py")
