"""Build files. Each module here has `read(repository) -> list[Manifest]` for one build tool."""

from importlib import import_module
from typing import NamedTuple

from archmate.repository.repository import Repository

_READERS = {
    "gomod": ("go.mod",),
    "gradle": (".gradle",),
    "maven": ("pom.xml",),
    "npm": ("package.json",),
    "pypi": ("pyproject.toml", "setup.cfg", "requirements"),
}
"""A module is imported only if some path has one of its words."""


class Library(NamedTuple):
    name: str
    """`group:artifact`, or the package or module name."""
    version: str
    """As declared, with properties filled in; empty when the repository does not say."""
    development: bool = False
    """Needed only to build or test."""


class Manifest(NamedTuple):
    file: str
    ecosystem: str
    """`maven` (for Gradle too), `npm`, `go` or `pypi`."""
    name: str
    description: str
    libraries: list[Library]
    entry_points: tuple[str, ...] = ()
    """Commands, main files or main classes that it declares."""
    platforms: tuple[Library, ...] = ()
    """The bills of materials that it imports and the plug-ins that it applies, which set the versions of others."""
    projects: tuple[Library, ...] = ()
    """The other projects of a Gradle build that it depends on, as `:name`."""

    @property
    def folder(self) -> str:
        return self.file.rpartition("/")[0]


def read_manifests(repository: Repository) -> list[Manifest]:
    """Sorted by file. One that cannot be parsed is noted in `repository.problems`."""
    listing = "\n".join(repository.paths)
    needed = [name for name, words in _READERS.items() if any(word in listing for word in words)]
    readers = [import_module(f"{__name__}.{name}") for name in needed]
    manifests: list[Manifest] = [manifest for reader in readers for manifest in reader.read(repository)]
    return sorted(manifests, key=lambda manifest: manifest.file)
