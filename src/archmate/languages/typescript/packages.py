"""The repository's own npm packages, and which of them an import by name reaches."""

import re
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any, NamedTuple

from archmate.languages.typescript.settings import (
    ancestors,
    as_object,
    as_text,
    as_texts,
    best_match,
    folder_of,
    join,
    read_json,
)
from archmate.repository.repository import Repository

DEPENDENCY_FIELDS = ("dependencies", "peerDependencies", "optionalDependencies", "devDependencies")
INSTALLED = "node_modules/"
_ENTRY_FIELDS = ("source", "svelte", "module", "main", "browser", "types", "typings")
_WORKSPACE_FILES = ("lerna.json", "pnpm-workspace.yaml")
_LOCAL_PROTOCOLS = ("workspace:", "file:", "link:", "portal:")
_MAX_CONDITION_DEPTH = 8


class Package(NamedTuple):
    folder: str
    settings: dict[str, Any]

    def targets(self, subpath: str) -> list[str]:
        """The files that `.` or `./x` may mean, under any condition, from the package's folder."""
        exports = self.settings.get("exports")
        if not any(key.startswith(".") for key in as_object(exports)):
            exports = {".": exports}
        found = _substitute(as_object(exports), subpath)
        if subpath == ".":
            return found + [entry for field in _ENTRY_FIELDS for entry in as_texts(self.settings.get(field))]
        return found

    @property
    def entry_points(self) -> list[str]:
        return _leaves([self.settings.get(field) for field in (*_ENTRY_FIELDS, "exports", "bin")], 0)

    def imports(self, specifier: str) -> list[str]:
        return _substitute(as_object(self.settings.get("imports")), specifier)

    def version_of(self, name: str) -> str:
        versions = (as_text(as_object(self.settings.get(field)).get(name)) for field in DEPENDENCY_FIELDS)
        return next(filter(None, versions), "")


class Packages:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._read: dict[str, Package] = {}
        self._around: dict[str, list[Package]] = {}
        self._globs: dict[str, list[str]] = {}

    @cached_property
    def folders(self) -> set[str]:
        return {folder_of(path) for path in self._repository.named("package.json")}

    @cached_property
    def declared(self) -> set[str]:
        """What any package depends on, or has the types of. Installers let one package use another's libraries."""
        tables = (self.at(folder).settings.get(field) for folder in self.folders for field in DEPENDENCY_FIELDS)
        versions = (entry for table in tables for entry in as_object(table).items())
        names = {name for name, version in versions if not as_text(version).startswith(_LOCAL_PROTOCOLS)}
        typed = {name.removeprefix("@types/") for name in names if name.startswith("@types/")}
        return names | {"@" + name.replace("__", "/") if "__" in name else name for name in typed}

    @cached_property
    def aliases_in_catalogs(self) -> dict[str, str]:
        """The `npm:` versions in pnpm's catalogs, by the name that they are installed under."""
        texts = (self._repository.read(path) or "" for path in self._repository.named("pnpm-workspace.yaml"))
        return dict(re.findall(r"""(?m)^ +["']?([^\s"':]+)["']?: +["']?(npm:[^\s"']+)""", "\n".join(texts)))

    def at(self, folder: str) -> Package:
        if folder not in self._read:
            self._read[folder] = Package(folder, read_json(self._repository, join(folder, "package.json")))
        return self._read[folder]

    def around(self, folder: str) -> list[Package]:
        """The packages that hold a folder, nearest first. Folders that reach the same packages share one list."""
        if folder not in self._around:
            outer = self.around(folder_of(folder)) if folder else []
            own = [self.at(folder)] if folder in self.folders else []
            is_root = own or any(f"{folder}/{name}" in self._repository for name in _WORKSPACE_FILES)
            self._around[folder] = own + outer if is_root else outer
        return self._around[folder]

    def linked(self, folder: str, specifier: str) -> tuple[Package | None, str]:
        """The package of this repository that an import reaches, and the subpath in it."""
        name = package_name(specifier)
        return self._linked(folder, name), "." + specifier[len(name) :]

    def _linked(self, folder: str, name: str) -> Package | None:
        users = self.around(folder)
        user, version = next(((user, version) for user in users if (version := user.version_of(name))), (None, ""))
        protocol, _, place = version.partition(":") if ":" in version else ("", "", version)
        if user and (protocol in ("file", "link", "portal") or place.startswith(("./", "../"))):
            target = join(user.folder, place)
            if target in self.folders or any(path.startswith(f"{target}/") for path in self._repository.paths):
                return self.at(target)
        if protocol == "npm":
            return None
        if protocol == "workspace" and "@" in place[1:]:
            name = place.rpartition("@")[0]
        for package in self._by_name.get(name, []):
            # A package outside the workspace that asks for a version gets the published one.
            is_inside = (
                not user or user.folder in ancestors(package.folder) or self._is_member(user.folder, package.folder)
            )
            if (package in users and not version) or (is_inside and self._is_member(package.folder, folder)):
                return package
            if name.startswith("@") and package.settings.get("private") is True:  # no registry has it
                return package
        return self._by_name[name][0] if protocol == "workspace" and name in self._by_name else None

    @cached_property
    def _by_name(self) -> dict[str, list[Package]]:
        packages: dict[str, list[Package]] = {}
        for folder in sorted(self.folders, key=lambda folder: (folder.count("/"), folder)):
            packages.setdefault(as_text(self.at(folder).settings.get("name")), []).append(self.at(folder))
        return packages

    def _is_member(self, member: str, other: str) -> bool:
        """Of a workspace whose root also holds the other folder."""
        for root in set(ancestors(member)) & set(ancestors(other)):
            inside = member[len(root) :].lstrip("/")
            matching = [glob for glob in self._workspace_globs(root) if _matches(inside, glob.removeprefix("!"))]
            if matching and not any(glob.startswith("!") for glob in matching):
                return True
        return False

    def _workspace_globs(self, root: str) -> list[str]:
        if root not in self._globs:
            declared = self.at(root).settings.get("workspaces")
            globs = as_texts(as_object(declared).get("packages", declared))
            if (lerna := join(root, "lerna.json")) in self._repository:
                globs += as_texts(read_json(self._repository, lerna).get("packages", "packages/*"))
            self._globs[root] = globs + _pnpm_globs(self._repository.read(join(root, "pnpm-workspace.yaml")) or "")
        return self._globs[root]


def package_name(specifier: str) -> str:
    return "/".join(specifier.split("/")[: 1 + specifier.startswith("@")])


def published_name(written: str) -> str:
    """`moment/locale` for `npm:moment@2/locale`, and nothing for what names no package in a registry."""
    found = re.fullmatch(r"(?:npm|jsr):/?((?:@[^/@]+/)?[^/@\d^~*][^/@]*)(?:@[^/]*)?(/.*)?", written)
    return found[1] + (found[2] or "").rstrip("/") if found else ""


def _pnpm_globs(text: str) -> list[str]:
    """Importing a YAML parser for one list would add a third to a warm check."""
    section = re.search(r"^packages:(.*(?:\n(?:[-\s#\]].*)?$)*)", text, re.MULTILINE)
    words = re.findall(r"""[^\s,\[\]"']+""", re.sub("#.*", "", section[1])) if section else []
    return [word for word in words if word != "-"]


def _matches(folder: str, glob: str) -> bool:
    glob = join("", glob)
    if "**" in glob:
        return fnmatchcase(folder, glob.replace("**/", "*"))
    return folder.count("/") == glob.count("/") and fnmatchcase(folder, glob)


def _substitute(patterns: dict[str, Any], key: str) -> list[str]:
    value, star = best_match(patterns, key)
    return [target.replace("*", star) for target in _leaves(value, 0)]


def _leaves(value: object, depth: int) -> list[str]:
    """Every target under any condition, with type declarations last."""
    if isinstance(value, dict):
        value = [value[condition] for condition in sorted(value, key=lambda condition: condition == "types")]
    if isinstance(value, list) and depth < _MAX_CONDITION_DEPTH:
        return [leaf for item in value for leaf in _leaves(item, depth + 1)]
    return [value] if isinstance(value, str) else []
