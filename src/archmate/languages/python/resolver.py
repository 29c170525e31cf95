"""Python's imports as edges, and its names as the places that define them."""

import re
from collections.abc import Mapping

from archmate.languages.facts import PlainEdge, PlainUse, Resolution, SourceFile, Symbol
from archmate.languages.python.modules import Modules
from archmate.repository.repository import Repository

_MAX_LOOKUPS = 200
_ONE_KIND_OF_BRACKET = str.maketrans("[]{}", "()()")

_Seen = set[tuple[str, str]]


class Resolver:
    def __init__(self, repository: Repository, files: Mapping[str, SourceFile]) -> None:
        self._repository, self._files = repository, files
        self._modules = Modules(repository, files)
        self._defined: dict[str, dict[str, bool]] = {}

    def resolve(self, file: SourceFile) -> Resolution:
        path, sources = file.path, self._modules.sources
        folder = _folder_of(path)
        edges: dict[str, PlainEdge] = {}
        libraries: list[PlainUse] = []
        unresolved: list[PlainUse] = []
        settled = self._modules.settled(folder)
        for module, name, _, line, type_only in file.imports:
            if (stems := settled.get(module)) is None:
                stems = self._modules.stems(folder, module)
            target = None
            for stem in stems:
                if target := sources.get(f"{stem}/{name}" if stem else name) or sources.get(stem):
                    break
            if target and (target != path or "." in module or path.endswith("__init__.py")):
                is_new = target != path and (target not in edges or edges[target][3] > type_only)
                if is_new and (target in self._files or self._repository.exists(target)):
                    edges[target] = path, target, line, type_only
                continue
            whole = module if name in ("", "*") else f"{module}{name}" if module[-1] == "." else f"{module}.{name}"
            if target or not (stems or module[0] == ".") or not self._modules.is_ours(folder, whole):
                if target or self._modules.is_library(whole):
                    libraries.append((path, whole, line))
                elif not self._has_no_source(stems, name):
                    unresolved.append((path, module, line))
            elif not self._has_no_source(stems, name):
                unresolved.append((path, module if module.strip(".") else whole, line))
        return list(edges.values()), libraries, list(dict.fromkeys(unresolved))

    def outline(self, file: SourceFile) -> list[str]:
        """What the project imports is the evidence for which folders are on the path."""
        return sorted({imported.module for imported in file.imports})

    def locate(self, file: SourceFile, name: str) -> Symbol | None:
        return self._in_file(file, name, set()) or self._in_starred_library(file, name)

    def module(self, file: SourceFile, specifier: str) -> Symbol | None:
        return self._through(file, specifier, "", set()) if specifier else None

    def _has_no_source(self, stems: list[str], name: str) -> bool:
        """A namespace package or an extension module is there, but no edge can lead to it."""
        member = "" if name in ("", "*") else f"/{name}"
        modules = self._modules
        return any(
            modules.exists(stem + member) or modules.is_compiled(stem) or modules.is_compiled(stem + member)
            for stem in stems
        )

    def _in_file(self, file: SourceFile, name: str, seen: _Seen) -> Symbol | None:
        if (file.path, name) in seen or len(seen) > _MAX_LOOKUPS:
            return None
        seen.add((file.path, name))
        head, dot, rest = name.partition(".")
        defined = self._names_defined_in(file.path)
        if defined.get(head):
            return Symbol(file.path, name)
        for module, member, alias, _, _ in file.imports:
            found = None
            if member and (alias or member) == head:
                found = self._through(file, module, member + dot + rest, seen)
            elif not member and (alias or module.partition(".")[0]) == head:
                found = self._through(file, module if alias else head, rest, seen)
            if found:
                return found
        if head in defined:
            return Symbol(file.path, name)
        for imported in reversed(file.imports):
            if (
                imported.name == "*"
                and (found := self._through(file, imported.module, name, seen))
                and (found.file or not found.name.startswith(f"{imported.module}."))
            ):
                return found
        return None

    def _in_starred_library(self, file: SourceFile, name: str) -> Symbol | None:
        """What a library exports is unknown, so a name is put down to one only if no other could have brought it."""
        import builtins

        folder = _folder_of(file.path)
        starred = {
            imported.module
            for imported in file.imports
            if imported.name == "*" and not self._modules.stems(folder, imported.module)
        }
        if len(starred) != 1 or hasattr(builtins, name.partition(".")[0]):
            return None
        return Symbol("", f"{starred.pop()}.{name}")

    def _through(self, file: SourceFile, module: str, name: str, seen: _Seen) -> Symbol | None:
        folder = _folder_of(file.path)
        for stem in self._modules.stems(folder, module):
            is_itself = self._modules.sources.get(stem) == file.path and not file.path.endswith("__init__.py")
            if not (is_itself and "." not in module) and (found := self._in_module(stem, name, seen)):
                return found
        whole = f"{module}.{name}" if name else module
        shadowed = module.partition(".")[0] == file.path[len(folder) : -3]
        return None if self._modules.is_ours(folder, whole) and not shadowed else Symbol("", whole)

    def _in_module(self, stem: str, name: str, seen: _Seen) -> Symbol | None:
        file = self._files.get(self._modules.sources.get(stem, ""))
        if not name:
            return Symbol(file.path, "") if file else None
        head, _, rest = name.partition(".")
        inner = f"{stem}/{head}" if stem else head
        is_submodule = self._modules.exists(inner)
        # `from .router import router` in a package hides the submodule, except from `package.router.name`.
        if is_submodule and rest and (found := self._in_module(inner, rest, seen)):
            return found
        if file and (found := self._in_file(file, name, seen)) and (found.file or not is_submodule):
            return found
        return self._in_module(inner, rest, seen) if is_submodule and not rest else None

    def _names_defined_in(self, path: str) -> dict[str, bool]:
        """Each name, and whether it is defined unconditionally, so that it hides an import. Edges do not need this."""
        if path not in self._defined:
            self._defined[path] = _top_level_names(self._repository.read(path) or "")
        return self._defined[path]


def _folder_of(path: str) -> str:
    return path[: path.rfind("/") + 1]


def _top_level_names(text: str) -> dict[str, bool]:
    from archmate.languages.python.dependencies import without_strings

    names: dict[str, bool] = {}
    scope = None
    depth = 0
    for line in without_strings(text).translate(_ONE_KIND_OF_BRACKET).split("\n"):
        code, continued = line.lstrip(), depth > 0
        depth = max(0, depth + line.count("(") - line.count(")"))
        indent = len(line) - len(code)
        if not code or continued or (scope is not None and indent > scope):
            continue
        scope = None
        if found := re.match(r"(?:async +)?(?:def|class) +(\w+)", code):
            scope = indent
            names[found[1]] = names.get(found[1]) or not indent
        elif found := re.match(r"(?:type +)?([\w, ]++)(?::|\+?=(?!=))", code):
            for name in found[1].split(","):
                names.setdefault(name.strip(), False)
    return names
