"""The source roots that a project's build backend, test runner or type checker is told of."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from posixpath import normpath
from typing import Any, NamedTuple

from archmate.languages.toml import read_toml
from archmate.repository.repository import Repository

_HATCH = ("hatch.build", "hatch.build.targets.wheel")
_ROOT_LISTS = (
    "setuptools.packages.find.where",
    "pdm.build.package-dir",
    "pdm.package-dir",
    "uv.build-backend.module-root",
    "maturin.python-source",
    "whey.source-dir",
    *(f"{table}.{key}" for table in _HATCH for key in ("sources", "dev-mode-dirs")),
)
_PACKAGE_LISTS = ("scikit-build.wheel.packages", *(f"{table}.packages" for table in _HATCH))
_FOLDERS_BY_NAME = ("setuptools.package-dir", "scikit-build.wheel.packages")
_NAMES_BY_FOLDER = ("polylith.bricks", *(f"{table}.{key}" for table in _HATCH for key in ("sources", "force-include")))
_SEARCH_PATHS = (
    *("pytest.ini_options.pythonpath", "pytest.pythonpath", "mypy.mypy_path", "pyright.extraPaths"),
    *("basedpyright.extraPaths", "ty.environment.root", "ty.environment.extra-paths", "pyrefly.search-path"),
)
_INI_FILES = ("setup.cfg", "tox.ini", "pytest.ini", "mypy.ini")
_INI_OPTION = re.compile(r"^(package_dir|where|pythonpath|mypy_path)[ \t]*[=:](.*(?:\n[ \t]+\S.*)*)", re.MULTILINE)
_SETUP_FOLDERS = r"\bpackage_dir\s*=\s*(?:\{([^{}]*)|dict\(([^()]*))"
_SETUP_FOLDER = r"""(?:["']([\w.]*)["']\s*:|(\w+)=)\s*["']([^"'\n]*)["']\s*(?:,|$)"""


class Root(NamedTuple):
    """Folders are written with their last slash, and the repository's root is the empty string."""

    project: str
    folder: str
    package: str = ""
    """The dotted name under which the folder is installed. Empty if it holds top-level modules."""
    is_built: bool = True
    """False if only one of the project's tools looks there."""


class Roots:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    @cached_property
    def all(self) -> list[Root]:
        roots: list[Root] = []
        for path in self._repository.named("pyproject.toml", "setup.py", *_INI_FILES):
            cut = path.rfind("/") + 1
            project, name, text = path[:cut], path[cut:], self._repository.read(path) or ""
            read = {"pyproject.toml": _in_pyproject, "setup.py": _in_setup_script}.get(name, _in_ini_file)
            for place, package, is_built in read(text):
                folder = f"{normpath(f'./{project}{place.strip()}')}/".removeprefix("./")
                package = package.replace(".", "/").strip("/ ")
                if package and f"/{folder}".endswith(f"/{package}/"):  # its own name, so its root is above it
                    folder, package = folder[: -len(package) - 1], ""
                roots.append(Root(project, folder, package.replace("/", "."), is_built))
        return list(dict.fromkeys(roots))

    def package_at(self, folder: str) -> str | None:
        """The name under which a build installs a folder: empty for a source root, None if no build says."""
        return self._built.get(folder)

    @cached_property
    def _built(self) -> dict[str, str]:
        return {root.folder: root.package for root in reversed(self.all) if root.is_built}


_Stated = tuple[str, str, bool]
"""A folder as written, the package that it is, and whether the build says so."""


@lru_cache(maxsize=64)
def settings_in(text: str) -> dict[str, Any]:
    """A broken pyproject.toml states nothing. The imports that rest on it are then listed as unresolved."""
    try:
        return read_toml(text)
    except (ValueError, RecursionError):
        return {}


def setting_at(settings: object, keys: str) -> object:
    for key in keys.split("."):
        settings = settings.get(key) if isinstance(settings, dict) else None
    return settings


def _in_pyproject(text: str) -> Iterator[_Stated]:
    tools = settings_in(text).get("tool")
    for keys in _ROOT_LISTS:
        yield from ((folder, "", True) for folder in _texts(setting_at(tools, keys)))
    for keys in _PACKAGE_LISTS:
        yield from ((folder, folder.rstrip("/").rpartition("/")[2], True) for folder in _texts(setting_at(tools, keys)))
    for keys in _FOLDERS_BY_NAME:
        yield from ((folder, name, True) for name, folder in _pairs(setting_at(tools, keys)))
    for keys in _NAMES_BY_FOLDER:
        yield from ((folder, name, True) for folder, name in _pairs(setting_at(tools, keys)))
    packages = setting_at(tools, "poetry.packages")
    for entry in map(dict, map(_pairs, packages if isinstance(packages, list) else ())):
        included = entry.get("include", "").partition("*")[0].rstrip("/")
        if "to" in entry:
            yield f"{entry.get('from', '.')}/{included}", f"{entry['to']}/{included}", True
        else:
            yield entry.get("from", "."), "", True
    for keys in _SEARCH_PATHS:
        yield from (stated for written in _texts(setting_at(tools, keys)) for stated in _search_path(written))


def _in_setup_script(text: str) -> Iterator[_Stated]:
    for braces, call in re.findall(_SETUP_FOLDERS, text):
        yield from (
            (folder, key or word, True) for key, word, folder in re.findall(_SETUP_FOLDER, (braces or call).strip())
        )


def _in_ini_file(text: str) -> Iterator[_Stated]:
    for option, value in _INI_OPTION.findall(text):
        if option in ("package_dir", "where"):
            entries = (line.rpartition("=") for line in re.split("[\n,]", value) if line.strip())
            yield from ((folder, name, True) for name, _, folder in entries)
        else:
            yield from _search_path(value)


def _search_path(written: str) -> list[_Stated]:
    return [(folder, "", False) for folder in re.findall(r"[^\s,:]+", written.replace("$MYPY_CONFIG_FILE_DIR", "."))]


def _texts(value: object) -> list[str]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]


def _pairs(value: object) -> list[tuple[str, str]]:
    return [(key, item) for key, item in value.items() if isinstance(item, str)] if isinstance(value, dict) else []
