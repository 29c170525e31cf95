"""Edges between TypeScript and JavaScript files, and where an imported name is defined."""

from typing import TYPE_CHECKING

from archmate.languages.facts import PlainEdge, PlainUse, Resolution, SourceFile, SourceFiles, Symbol
from archmate.languages.typescript.modules import Modules
from archmate.languages.typescript.packages import package_name
from archmate.repository.repository import Repository

if TYPE_CHECKING:
    from archmate.languages.typescript.exports import Exported, Exports

_Seen = set[tuple[str, str]]
_MAX_STEPS = 2000
_MAX_NAME_PARTS = 12
_AUTO_IMPORTERS = ("unplugin-auto-import", "unplugin-vue-components")


class Resolver:
    def __init__(self, repository: Repository, files: SourceFiles) -> None:
        self._repository, self._files = repository, files
        self._modules = Modules(repository, files)
        self._exports: dict[str, Exports] = {}
        self._starred = files.remember(self._find_starred)
        self._remembered = files.remember(lambda module, name: self._in_module(module, name, set()))

    def resolve(self, file: SourceFile) -> Resolution:
        path, folder, typed = file.path, file.path.rpartition("/")[0], file.language == "typescript"
        edges: dict[str, PlainEdge] = {}
        libraries: list[PlainUse] = []
        unresolved: list[PlainUse] = []
        targets: dict[str, tuple[str, ...]] = {}
        for module, _, _, line, type_only in file.imports:
            if module not in targets:
                targets[module], library, is_declared = self._modules.find(folder, module, typed)
                if library and is_declared:
                    libraries += [(path, name, line) for name in _library_names(module, library)]
                elif not targets[module]:
                    unresolved.append((path, module, line))
                if library.startswith(_AUTO_IMPORTERS):
                    unresolved.append((path, f"what {package_name(library)} imports automatically", line))
            for target in targets[module]:
                if target != path and (target not in edges or edges[target][3] > type_only):
                    edges[target] = path, target, line, type_only
        if path.startswith("nuxt.config.", path.rfind("/") + 1):
            unresolved.append((path, "what Nuxt imports automatically", 1))
        return list(edges.values()), libraries, unresolved

    def outline(self, file: SourceFile) -> list[str]:
        return []

    def locate(self, file: SourceFile, name: str) -> Symbol | None:
        """A name that the file only exports, such as `default` or one behind `export *`, is followed too."""
        try:
            if imported := self._imports(file, name):
                return self._member(file, *imported, set())
            return self._exported(file, name, set()) or Symbol(file.path, name)
        except RecursionError:
            return None

    def module(self, file: SourceFile, specifier: str) -> Symbol | None:
        target = self._modules.find(file.path.rpartition("/")[0], specifier, file.language == "typescript")
        if target.library:
            return Symbol("", specifier.removeprefix("node:"))
        for path in target.files:
            if path in self._files:
                return Symbol(path, "")
        return None

    def _imports(self, file: SourceFile, name: str) -> tuple[str, str] | None:
        """The module that a name comes from, and the name within it."""
        first, dot, rest = name.partition(".")
        for imported in file.imports:
            if (imported.alias or imported.name) == first:
                return imported.module, (imported.name + dot + rest).removeprefix(".")
        return None

    def _local(self, file: SourceFile, name: str, seen: _Seen) -> Symbol | None:
        imported = self._imports(file, name)
        return self._member(file, *imported, seen) if imported else Symbol(file.path, name)

    def _member(self, file: SourceFile, specifier: str, name: str, seen: _Seen) -> Symbol | None:
        module = self.module(file, specifier)
        if module is None:
            return None
        return self._in_module(module, name, seen) if seen else self._remembered(module, name)

    def _in_module(self, module: Symbol, name: str, seen: _Seen) -> Symbol | None:
        rest = name.partition(".")[2] if name.partition(".")[0] == "default" else name
        if not module.file:
            return Symbol("", _dotted(module.name, rest))
        target = self._files[module.file]
        if not name:
            return self._exported(target, "default", seen) if self._exports_of(target).replaced else module
        if found := self._exported(target, name, seen):
            return found
        if rest != name:  # the default import of a CommonJS module is the module
            return self._exported(target, rest, seen) or Symbol(target.path, rest) if rest else module
        whole = self._exported(target, f"default.{name}", seen) if self._exports_of(target).replaced else None
        return whole or self._behind_library(target, name) or Symbol(target.path, name)

    def _exported(self, file: SourceFile, name: str, seen: _Seen) -> Symbol | None:
        """None if the file does not export it."""
        if (file.path, name) in seen or len(seen) > _MAX_STEPS or name.count(".") > _MAX_NAME_PARTS:
            return None
        seen.add((file.path, name))
        exports = self._exports_of(file)
        first, _, rest = name.partition(".")
        if first == "default" and exports.replaced and rest.partition(".")[0] in exports.names:
            first, _, rest = rest.partition(".")
        if first in exports.names:
            return self._follow(file, exports.names[first], rest, seen)
        if first == "default":
            return None
        owners, spreading = self._starred(file.path)
        if first in owners:
            return self._exported(owners[first], name, seen)
        modules = (self._follow(holder, spread, "", set(seen)) for holder, spread in spreading)
        found = (self._exported(self._files[module.file], name, seen) for module in modules if module and module.file)
        return next(filter(None, found), None)

    def _follow(self, file: SourceFile, exported: "Exported", rest: str, seen: _Seen) -> Symbol | None:
        name = _dotted(exported.name, rest)
        return self._member(file, exported.module, name, seen) if exported.module else self._local(file, name, seen)

    def _find_starred(self, path: str) -> "tuple[dict[str, SourceFile], list[tuple[SourceFile, Exported]]]":
        """The file that exports each name that `export *` passes on, and the objects whose members are exported."""
        owners: dict[str, SourceFile] = {}
        spreading = []
        pending, seen = [path], set()
        while pending:
            if (path := pending.pop()) not in seen:
                seen.add(path)
                file = self._files[path]
                exports = self._exports_of(file)
                owners.update({name: file for name in exports.names if name not in owners})
                spreading += [(file, spread) for spread in exports.spread]
                modules = [self.module(file, imported.module) for imported in file.imports if imported.name == "*"]
                pending += [module.file for module in reversed(modules) if module and module.file]
        return owners, spreading

    def _behind_library(self, file: SourceFile, name: str) -> Symbol | None:
        """A name that is nowhere else must come from the one library that the file re-exports whole."""
        modules = [self.module(file, imported.module) for imported in file.imports if imported.name == "*"]
        libraries = [module.name for module in modules if module and not module.file]
        return Symbol("", _dotted(libraries[0], name)) if len(libraries) == 1 else None

    def _exports_of(self, file: SourceFile) -> "Exports":
        if file.path not in self._exports:
            from archmate.languages.typescript.exports import read_exports

            self._exports[file.path] = read_exports(self._repository.read(file.path) or "", file.path)
        return self._exports[file.path]


def _library_names(written: str, library: str) -> list[str]:
    """A rule may name a library by its alias or by its own name."""
    return [written] if package_name(written) == package_name(library) else [written, library]


def _dotted(*parts: str) -> str:
    return ".".join(filter(None, parts))
