"""The separately built parts of a repository, and which of them end up in one program."""

from functools import cached_property

from archmate.languages.jvm.modules import Modules
from archmate.scanning.sources import Sources

_JVM_BUILDS = ("pom.xml", "build.gradle", "build.gradle.kts")
_MANIFESTS = {*_JVM_BUILDS, "go.mod", "package.json", "pyproject.toml", "requirements.txt", "setup.py", "Pipfile"}


class Projects:
    """Each is known by its folder, with a slash at the end. The top one has the empty name."""

    def __init__(self, sources: Sources) -> None:
        self._sources, self.modules = sources, Modules(sources.repository)
        self._joined: dict[tuple[str, str], bool] = {}

    def of(self, path: str) -> str:
        while path := path.rpartition("/")[0]:
            if f"{path}/" in self._manifests:
                return f"{path}/"
        return ""

    def are_joined(self, first: str, second: str) -> bool:
        """One holds or uses the other."""
        if first.startswith(second) or second.startswith(first):
            return True
        if (first, second) not in self._joined:
            self._joined[first, second] = self._uses(first, second) or self._uses(second, first)
        return self._joined[first, second]

    def _uses(self, user: str, used: str) -> bool:
        if self._manifests[user] in _JVM_BUILDS:
            return not {used[:-1], "*"}.isdisjoint(self.modules.used_by(user[:-1], False))
        own = (path for path in self._sources.files if path.startswith(user))
        return any(target.startswith(used) for path in own for target in self._sources.targets_of(path))

    @cached_property
    def _manifests(self) -> dict[str, str]:
        parts = (path.rpartition("/") for path in self._sources.repository.paths)
        return {folder + slash: name for folder, slash, name in parts if name in _MANIFESTS}
