"""Which layer a file is in. The innermost match wins, whether a pattern or a path makes it."""

from collections.abc import Mapping
from functools import cached_property

from archmate.errors import RulesError
from archmate.graph.codebase import Codebase
from archmate.languages.registry import BY_SUFFIX, LANGUAGES, Layout, is_module_file, load
from archmate.spec.model import LAYERS, Spec
from archmate.spec.patterns import alternatives, glob_matcher, glob_regex, matcher

_Match = tuple[int, frozenset[str]]
"""How many steps out from the file the innermost match is, and the layers that match there."""
_FAR = 10_000
_NONE: _Match = (_FAR, frozenset())


class Membership:
    def __init__(
        self, spec: Spec, codebase: Codebase, group: str = LAYERS, placed: Mapping[str, str] | None = None
    ) -> None:
        """With `placed`, each file's layer is taken from there, and not from the spec's patterns and paths."""
        self.group = spec.groups[group]
        self._codebase = codebase
        self._placed = placed
        self._ignored = glob_matcher(spec.ignored)
        layers = self.group.layers.values()
        patterns = [(layer.name, pattern) for layer in layers for pattern in layer.patterns]
        self._pattern_layers = [name for name, _ in patterns]
        self._match_package = matcher(pattern for _, pattern in patterns)
        self._globs = [
            (layer.name, *_split(alternative))
            for layer in layers
            for glob in layer.paths
            for alternative in alternatives(glob)
        ]
        self._match_path = matcher(glob_regex(named) for _, named, _, _ in self._globs)
        self._packages: dict[str, _Match] = {"": _NONE}
        self._folders: dict[tuple[str, str], _Match] = {}
        self._known: dict[str, str | None] = {}
        self._barred: dict[str, set[str]] = {}
        self._layouts: dict[str, Layout] = {}

    def layer_of(self, path: str) -> str | None:
        """The file need not exist. Raises RulesError if two layers tie for it."""
        if path not in self._known:
            self._known[path] = None if self._ignored(path) else self._find(path)
        return self._known[path]

    def layers_at(self, target: str) -> set[str | None]:
        """The layers behind an edge's target. The files of a Go package can be in several."""
        if target in self._codebase.files:
            return {self.layer_of(target)}
        return {self.layer_of(file.path) for file in self._codebase.files_at(target)} or {self.layer_of(target)}

    def only_layer_at(self, target: str) -> str | None:
        """None for a Go package whose files are in several."""
        if target in self._codebase.files:
            return self.layer_of(target)
        layers = self.layers_at(target)
        return layers.pop() if len(layers) == 1 else None

    def may_use(self, user: str | None, used: str | None) -> bool:
        return user is None or used is None or user == used or self.group.allowed.get((user, used), False)

    def barred_from(self, layer: str) -> set[str]:
        """The layers that may not use this one."""
        if layer not in self._barred:
            self._barred[layer] = {user for user in self.group.layers if not self.may_use(user, layer)}
        return self._barred[layer]

    def usable_by(self, layer: str) -> list[str]:
        return [used for (user, used), allowed in self.group.allowed.items() if allowed and user == layer]

    def package_of(self, path: str) -> str:
        """For a file that does not exist, the package that its folder implies."""
        if file := self._codebase.files.get(path):
            return file.package
        language = BY_SUFFIX.get(path.rpartition(".")[2])
        folder = path.rpartition("/")[0]
        if language is None:
            return folder.replace("/", ".")
        if language.family not in self._layouts:
            self._layouts[language.family] = load(language.family, "layout").Layout(self._codebase.repository)
        return self._layouts[language.family].package(path, self._declared_in(folder))

    def _declared_in(self, folder: str) -> str:
        from archmate.languages.file_kinds import is_source_root

        above, below = folder, list[str]()
        while above and above not in self._declared_packages and not is_source_root(above):
            above, _, name = above.rpartition("/")
            below.insert(0, name)
        return ".".join(filter(None, [self._declared_packages.get(above), *below]))

    @cached_property
    def _declared_packages(self) -> dict[str, str]:
        packages = {}
        for file in self._codebase.files.values():
            if LANGUAGES[file.language].declares_packages:
                folder, package = file.path.rpartition("/")[0], file.package
                packages[folder] = package
                while package and folder.rpartition("/")[2] == package.rpartition(".")[2]:
                    folder, package = folder.rpartition("/")[0], package.rpartition(".")[0]
                    packages.setdefault(folder, package)
        return packages

    def _find(self, path: str) -> str | None:
        if self._placed is not None:
            return self._placed.get(path)
        best = _NONE
        if self._pattern_layers:
            package = self.package_of(path)
            steps, layers = self._packages.get(package) or self._in_package(package)
            if not (layers or self._globs):
                return None
            best = (steps + (not is_module_file(path)), layers)
        if self._globs:
            by_path = self._by_path(path)
            best = (best[0], best[1] | by_path[1]) if best[0] == by_path[0] else min(best, by_path)
        if len(best[1]) > 1:
            first, second, *_ = sorted(best[1])
            raise RulesError(
                f"{path} matches both {self.group.kind}s {first!r} and {second!r}, and neither match is further in. "
                "Narrow one of their patterns or paths."
            )
        return next(iter(best[1]), None)

    def _in_package(self, package: str) -> _Match:
        unmatched = []
        while package not in self._packages:
            if hits := self._match_package(package):
                self._packages[package] = 0, frozenset(self._pattern_layers[hit] for hit in hits)
            else:
                unmatched.append(package)
                package = package.rpartition(".")[0]
        steps, layers = match = self._packages[package]
        for further, inner in enumerate(reversed(unmatched), 1):
            match = self._packages[inner] = steps + further, layers
        return match

    def _by_path(self, path: str) -> _Match:
        globs = self._globs
        if layers := frozenset(globs[hit][0] for hit in self._match_path(path) if globs[hit][2] is None):
            return 0, layers
        key = path.rpartition("/")[0], "." + path.rpartition(".")[2]
        if key not in self._folders:
            self._folders[key] = self._in_folder(*key)
        return self._folders[key]

    def _in_folder(self, folder: str, extension: str) -> _Match:
        names = folder.split("/") if folder else []
        for steps in range(1, len(names) + 2):
            hits = (self._globs[hit] for hit in self._match_path("/".join(names[: len(names) + 1 - steps])))
            fitting = (layer for layer, _, only, deep in hits if (deep or steps == 1) and only in (None, "", extension))
            if layers := frozenset(fitting):
                return steps, layers
        return _NONE


def _split(glob: str) -> tuple[str, str | None, bool]:
    """What a glob names; the extension that it asks of a folder's files, or None if it can name a file itself; and
    whether it takes subfolders.
    """
    folder, _, last = glob.rpartition("/")
    is_extension = last.startswith("*.") and last[2:].isalnum()
    if not (is_extension or last in ("*", "**")):
        return "" if glob == "." else glob, None, True
    deep = not is_extension
    while folder.rpartition("/")[2] == "**":
        folder, deep = folder.rpartition("/")[0], True
    return folder, last[1:] if is_extension else "", deep
