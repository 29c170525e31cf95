"""A file's path, without the folders that a build tool dictates."""

import re
from functools import lru_cache
from weakref import WeakKeyDictionary

from archmate.graph.codebase import Codebase
from archmate.languages.facts import SourceFile
from archmate.languages.registry import LANGUAGES


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_ASIDE = word_set(
    "example examples sample samples demo demos doc docs docs_src website benchmark benchmarks scripts "
    "e2e tests fixtures playground migrations alembic mock mocks"
)
_ASIDE_ENDINGS = (
    "-demo",
    "-demos",
    "-examples",
    "-samples",
    "-test",
    "-tests",
    "_tests",
    "test-suite",
    "-private",
    "-benchmark",
    "-benchmarks",
    "-e2e",
    "-docs",
    "-site",
    "-website",
)
_TRIAL_APP = re.compile(r"(?i)(?:^|[-_])(?:test|demo|sample|example)[-_]?apps?$")
_TRIAL_SOURCE_SET = re.compile(r"(?:^|/)src/(?:integration|it|e2e|jmh)/(?:java|kotlin)/")
_LIBRARY_FOLDER = re.compile(r"(?:.*?/)?libs/[^/]+/")
_side_paths: WeakKeyDictionary[Codebase, frozenset[str]] = WeakKeyDictionary()


def build_folders(file: SourceFile) -> list[str]:
    """The folders of a JVM file's build module. Other languages have none: there the folders are the package."""
    if not LANGUAGES[file.language].declares_packages:
        return []
    folders = file.path.split("/")[:-1]
    if "src" in folders:
        return folders[: folders.index("src")]
    package = package_folders(file)
    return folders[: len(folders) - len(package)] if folders[len(folders) - len(package) :] == package else []


def package_folders(file: SourceFile) -> list[str]:
    if LANGUAGES[file.language].declares_packages:
        return file.package.split(".") if file.package else []
    return file.path.split("/")[:-1]


def stem_of(path: str) -> str:
    return path.rpartition("/")[2].rpartition(".")[0]


def main_files(codebase: Codebase) -> list[SourceFile]:
    """The production files without examples, scripts and the like, unless there is little else."""
    aside = side_paths(codebase)
    return [file for file in codebase.production if file.path not in aside]


def side_paths(codebase: Codebase) -> frozenset[str]:
    if codebase not in _side_paths:
        runtimes = _bundled_runtimes(codebase)
        aside = frozenset(
            file.path
            for file in codebase.production
            if _is_aside(file) or _is_a_copy(file, codebase) or file.path.startswith(runtimes)
        )
        _side_paths[codebase] = aside if 10 * len(aside) <= 9 * len(codebase.production) else frozenset()
    return _side_paths[codebase]


def _bundled_runtimes(codebase: Codebase) -> tuple[str, ...]:
    """The folders that hold Python's own library, which Python too recognises by its `os.py`."""
    folders = (path.removesuffix("os.py") for path in codebase.repository.named("os.py"))
    return tuple(folder for folder in folders if f"{folder}codecs.py" in codebase.repository)


def _is_a_copy(file: SourceFile, codebase: Codebase) -> bool:
    """Of a library, which came with its licence but is not built by itself."""
    found, repository = _LIBRARY_FOLDER.match(file.path), codebase.repository
    return bool(found and f"{found[0]}LICENSE" in repository and f"{found[0]}package.json" not in repository)


def _is_aside(file: SourceFile) -> bool:
    folders = build_folders(file) if LANGUAGES[file.language].declares_packages else package_folders(file)
    return any(map(is_side_folder, folders)) or bool(_TRIAL_SOURCE_SET.search(file.path))


@lru_cache(maxsize=4096)
def is_side_folder(name: str) -> bool:
    return (
        name.lower() in _ASIDE
        or name.startswith((".", "fake-", "mock-"))
        or name.endswith(_ASIDE_ENDINGS)
        or bool(_TRIAL_APP.search(name))
    )
