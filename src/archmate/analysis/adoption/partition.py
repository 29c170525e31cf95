"""Dividing a repository into the modules that a team would draw boundaries around. Each is a folder."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from archmate.analysis.locations import word_set
from archmate.languages.facts import SourceFile
from archmate.languages.registry import LANGUAGES

CONTAINERS = word_set("src packages modules apps internal pkg features plugins libs")
_SHARED = word_set(
    "common commons shared util utils helper helpers framework lib base support config configs configuration "
    "constant constants const consts enum enums type types error errors exception exceptions dto dtos vo log logger "
    "components hooks composables"
)
_STEP = re.compile(r"src/\w+/(?:java|kotlin)/|[^/]+/")
"""One step down. A JVM source root is one, so that a package is one folder in all of its source sets."""
_MOST, _MUCH, _MIN_TO_DIVIDE = 1 / 2, 1 / 4, 40
_MIN_SHARE_OF_A_SIDE = 0.2
_ONE_LAYER, _FEW_HANDLERS = 0.7, 1 / 15
_MIN_FEATURES_BELOW_THE_API = 4
"""Where the handlers are kept apart, it takes more folders with several layers to show a design."""


class Part(NamedTuple):
    name: str
    paths: list[str]
    files: list[SourceFile]
    layer: str | None
    """The one that it is named for and holds."""


@dataclass
class _Folder:
    steps: tuple[str, ...]
    paths: set[str] = field(default_factory=set)
    files: list[SourceFile] = field(default_factory=list)
    loose: list[SourceFile] = field(default_factory=list)
    children: dict[str, "_Folder"] = field(default_factory=dict)


def is_named_as_shared(name: str) -> bool:
    return re.split(r"[/_.-]", name.lower())[-1] in _SHARED


class Partition:
    def __init__(
        self,
        files: list[SourceFile],
        layer_of: Mapping[str, str],
        built: Collection[str],
        frontend: Collection[str],
        serving: Collection[str],
    ) -> None:
        """`built` are the folders that have a build file of their own, and `serving` the files with handlers."""
        self._serving = serving
        self._files, self._layer_of, self._built, self._frontend = files, layer_of, built, frontend
        self._sides = Counter(LANGUAGES[file.language].family for file in files)

    def parts(self) -> list[Part]:
        """Files that stand loose beside the modules are in none, unless their folder is a package to import."""
        folders = list(self._divided(_tree(self._files)))
        parts = [
            Part(name, sorted(folder.paths), folder.files, self._only_layer(folder))
            for folder, name in zip(folders, _names([folder.steps for folder in folders]), strict=True)
        ]
        return sorted(parts, key=lambda part: part.paths)

    def _divided(self, folder: _Folder) -> Iterator[_Folder]:
        if package := [file for file in folder.loose if LANGUAGES[file.language].imports_folders]:
            yield _Folder(folder.steps, {re.sub(r"[^/]*(?=\.\w+$)", "*", package[0].path, count=1)}, package)
        for child in folder.children.values():
            yield from self._divided(child) if self._holds_modules(child, folder) else [child]

    def _holds_modules(self, folder: _Folder, parent: _Folder) -> bool:
        inner = folder
        while len(inner.children) == 1 and not inner.loose:
            (inner,) = inner.children.values()
        name, size = folder.steps[-1], len(folder.files)
        if not inner.children:
            return len(parent.children) == 1 and inner is not folder
        family = Counter(LANGUAGES[file.language].family for file in folder.files).most_common(1)[0][0]
        share = size / max(self._sides[family], _MIN_SHARE_OF_A_SIDE * len(self._files))
        if size == len(parent.files):
            return True
        if self._is_a_build_module(folder, parent, family):
            return share > _MOST and self._has_features(folder)
        if self._has_features(folder):
            is_one_itself = self._is_feature(_Folder(folder.steps, files=folder.loose))
            return not (is_one_itself and share < _MUCH and self._has_features(parent, deep=False))
        if self._only_layer(folder) and len(parent.children) > 2:
            return False
        if is_named_as_shared(name) or (self._is_feature(folder) and self._has_features(parent, deep=False)):
            return share > _MOST and len(parent.children) < 3
        if sum(not child.paths.isdisjoint(self._built) for child in inner.children.values()) > 1:
            return True
        is_large = share > _MUCH and size >= _MIN_TO_DIVIDE and folder.files[0].path not in self._frontend
        return (name in CONTAINERS or share > _MOST or is_large) and len(inner.loose) < _MOST * size

    def _is_a_build_module(self, folder: _Folder, parent: _Folder, family: str) -> bool:
        """One of several compiled ones, whose borders the team has drawn itself."""
        built = [
            child
            for child in parent.children.values()
            if not child.paths.isdisjoint(self._built) and LANGUAGES[child.files[0].language].family == family
        ]
        is_innermost = all(child.paths.isdisjoint(self._built) for child in folder.children.values())
        is_compiled = LANGUAGES[folder.files[0].language].declares_packages
        return is_compiled and is_innermost and len(built) > 1 and any(child is folder for child in built)

    def _has_features(self, folder: _Folder, *, deep: bool = True) -> bool:
        children = folder.children.values()
        if sum(map(self._is_feature, children)) > (1 if self._layer_of else 2):
            return True
        if sum(len(self._layers_in(child)) > 1 for child in children) >= _MIN_FEATURES_BELOW_THE_API:
            return True
        return deep and any(self._has_features(child) for child in children if self._is_feature(child))

    def _is_feature(self, folder: _Folder) -> bool:
        """It runs through the layers: it has files of the outermost one, and of another.

        Where there are no layers, it has handlers and, mostly, other code.
        """
        if not self._layer_of:
            return (
                _FEW_HANDLERS
                <= sum(file.path in self._serving for file in folder.files) / (len(folder.files) or 1)
                <= _MOST
            )
        layers = self._layers_in(folder)
        return len(layers) > 1 and next(iter(self._layer_of.values())) in layers

    def _layers_in(self, folder: _Folder) -> set[str]:
        """Empty for a folder that is a layer itself."""
        layers = {self._layer_of[file.path] for file in folder.files if file.path in self._layer_of}
        return set() if self._only_layer(folder) else layers

    def _only_layer(self, folder: _Folder) -> str | None:
        layers = Counter(filter(None, (self._layer_of.get(file.path) for file in folder.files)))
        return next((name for name in folder.steps[-1:] if layers[name] > _ONE_LAYER * layers.total()), None)


def _tree(files: list[SourceFile]) -> _Folder:
    root = _Folder((), {""}, files)
    for file in files:
        folder = root
        for step in _STEP.finditer(file.path):
            name = step[0].partition("/")[0]
            folder = folder.children.setdefault(name, _Folder((*folder.steps, name)))
            folder.paths.add(re.sub(r"[{},*\\]", "?", file.path[: step.end() - 1]))
            folder.files.append(file)
        folder.loose.append(file)
    return root


def _names(places: list[tuple[str, ...]]) -> list[str]:
    """The folder's name, after that of the first folder in which it differs from its namesakes."""
    namesakes = defaultdict(list)
    for place in places:
        namesakes[place[-1:]].append(place)
    names = []
    for place in places:
        same = namesakes[place[-1:]]
        fork = next((at for at, steps in enumerate(zip(*same, strict=False)) if len(set(steps)) > 1), len(place))
        names.append("/".join((*place[fork:-1][:1], *place[-1:])) or "root")
    for longer in ([(*place[:1], *place[1:][-2:]) for place in places], places):
        names = [
            name if names.count(name) == 1 else "/".join(steps) or "."
            for name, steps in zip(names, longer, strict=True)
        ]
    return names
