"""Queries that Spring and JAX-RS share: classes, inherited annotations and applications."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from archmate.extractors.http.engine import Engine
from archmate.extractors.http.values import Class, Closure, Scope, Value, flat
from archmate.languages.jvm import module_of
from archmate.languages.jvm.settings import Settings, read_settings
from archmate.syntax import nodes as d
from archmate.syntax.helpers import dotted, last_name, plain_type

_MAX_META_DEPTH = 3
_GRADLE_PROJECT = r"""(?:implementation|api|compile|runtimeOnly)[ (]+project\(["']([\w:.-]+)"""


class Annotation(NamedTuple):
    name: str
    attributes: dict[str, list[Value]]
    """Folded. Arguments with no name are under `value`."""
    file: str
    line: int

    def values(self, *names: str) -> list[Value]:
        return next(filter(None, map(self.attributes.get, names)), [])


class Declaration(NamedTuple):
    function: d.Function
    owner: Class


Method = list[Declaration]
"""A method, and then those that it overrides."""


class Project:
    def __init__(self, engine: Engine, libraries: tuple[str, ...]) -> None:
        self.engine = engine
        self.codebase = engine.codebase
        self._libraries = libraries
        self._settings: dict[tuple[str, str], Settings] = {}
        self._getters_by_class: dict[Class, list[d.Function]] = {}
        self._used: dict[str, set[str]] = {}

    def names_ending(self, suffix: str) -> list[str]:
        return [name for name in self.engine.mentions.names if name.endswith(suffix) and name[:1].isupper()]

    def files_mentioning(self, *names: str) -> list[str]:
        return self.engine.mentions.files(names)

    def classes_in(self, paths: Iterable[str]) -> list[Class]:
        classes = []
        for path, declared in self.codebase.declarations(paths, bodies=True).items():
            types = list(declared.types)
            for type_ in types:
                types += type_.types
                classes.append(self.engine.class_of(type_, path))
        return classes

    def descendants(self, ancestors: list[Class]) -> list[Class]:
        """The concrete classes among these and beneath them."""
        found = list(ancestors)
        for cls in found:
            if cls.type.kind == "interface" or {"abstract", "open"} & set(cls.type.modifiers):
                paths = [cls.file, *self.files_mentioning(cls.type.name)]
                declared = self.codebase.declarations(paths, bodies=True)
                heirs = [path for path in declared if _extends(declared[path].types, cls)]
                found += [
                    heir for heir in self.classes_in(heirs) if heir not in found and cls in self.engine.lineage(heir)
                ]
        return list(filter(is_concrete, found))

    def methods(self, of: Class) -> list[Method]:
        by_name: dict[str, list[Method]] = defaultdict(list)
        for owner in self.engine.lineage(of):
            for function in [*owner.type.functions, *self._getters(owner)]:
                if "constructor" not in function.modifiers:
                    declaration, namesakes = Declaration(function, owner), by_name[function.name]
                    if overriding := next(
                        (namesake for namesake in namesakes if _overrides(namesake, declaration)), None
                    ):
                        overriding.append(declaration)
                    else:
                        namesakes.append([declaration])
        return [method for namesakes in by_name.values() for method in namesakes]

    def _getters(self, of: Class) -> list[d.Function]:
        """Of Kotlin's annotated properties, as in `@get:GetMapping`. Kept, since a function is known by its id."""
        if of not in self._getters_by_class:
            fields = of.type.fields if of.file.endswith(".kt") else []
            self._getters_by_class[of] = [_getter(field) for field in fields if field.annotations]
        return self._getters_by_class[of]

    def closure(self, declaration: Declaration, of: Class) -> Closure:
        scope = self.engine.interpreter.names.scope_of(declaration.owner.file)
        return Closure(declaration.function, scope, self.engine.instance_of(of))

    def functions_in(self, paths: Iterable[str]) -> Iterator[tuple[d.Function, Class, Scope]]:
        """Each method of the classes in these files, with the scope inside it."""
        for of in self.classes_in(paths):
            for function in of.type.functions:
                yield function, of, self.engine.scope_inside(self.closure(Declaration(function, of), of))

    def is_within(self, of: Class, owners: list[Value]) -> bool:
        """In one of these packages or beneath one of these types, if any are given."""
        package, lineage = self.codebase.files[of.file].package, self.engine.lineage(of)
        return not owners or any(
            package.startswith(owner) if isinstance(owner, str) else owner in lineage for owner in owners
        )

    def on_class(self, of: Class, *names: str) -> Annotation | None:
        """The nearest annotation of one of these names, on the class or an ancestor."""
        return next(
            filter(
                None, (self.among(ancestor.type.annotations, ancestor, names) for ancestor in self.engine.lineage(of))
            ),
            None,
        )

    def on_method(self, method: Method, *names: str) -> Annotation | None:
        return next(
            filter(
                None, (self.among(declaration.function.annotations, declaration.owner, names) for declaration in method)
            ),
            None,
        )

    def among(self, calls: list[d.Call], owner: Class, names: Collection[str], depth: int = 0) -> Annotation | None:
        """Also through the project's own annotations, whose attributes override those of the one that they carry."""
        for call in calls:
            symbol = self.codebase.locate(owner.file, dotted(call.callee))
            if symbol and symbol.file:
                own = self.engine.class_named(dotted(call.callee), owner.file) if depth < _MAX_META_DEPTH else None
                if own and (carried := self.among(own.type.annotations, own, names, depth + 1)):
                    attributes = carried.attributes | self._attributes(call, owner)
                    return Annotation(carried.name, attributes, owner.file, call.line)
            elif not symbol or symbol.name.startswith(self._libraries):
                name = symbol.name.rpartition(".")[2] if symbol else last_name(call)
                if name in names:
                    return Annotation(name, self._attributes(call, owner), owner.file, call.line)
        return None

    def _attributes(self, call: d.Call, owner: Class) -> dict[str, list[Value]]:
        written = call.keywords | ({"value": d.Items(call.arguments)} if call.arguments else {})
        return {name: flat(self.engine.fold(value, owner.file, owner.type)) for name, value in written.items()}

    def applications(self, path: str) -> list[str]:
        """The modules that run this file: its own, else those that depend on it, else the one nearest to it."""
        module = module_of(path)
        if module in self._runnable or not self._runnable:
            return [module]
        if dependents := [runnable for runnable in self._runnable if module in self._needs(runnable)]:
            return dependents
        shared = {runnable: len(posixpath.commonpath([f"/{runnable}", f"/{module}"])) for runnable in self._runnable}
        nearest = [runnable for runnable in shared if shared[runnable] == max(shared.values())]
        return nearest if len(nearest) == 1 and not self._has_settings(module) else [module]

    def depends_on(self, path: str, other: str) -> bool:
        """Whether the module of one file needs that of the other."""
        return module_of(other) in self._needs(module_of(path))

    def settings(self, application: str, path: str) -> Settings:
        key = module_of(path), application
        if key not in self._settings:
            self._settings[key] = read_settings(self.codebase.repository, list(dict.fromkeys(key)))
        return self._settings[key]

    def _has_settings(self, module: str) -> bool:
        return bool(self.settings(module, f"{module}/src/").first("server.port", "quarkus.http.port"))

    @cached_property
    def _runnable(self) -> list[str]:
        """The modules that start an application."""
        starters = self.files_mentioning(
            "SpringBootApplication", "SpringApplication", "SpringCloudApplication", "ApplicationPath"
        )
        return sorted(set(map(module_of, starters)))

    def _needs(self, module: str) -> set[str]:
        if module not in self._used:
            self._used[module] = set(self._used_by(module))
        return self._used[module]

    def _used_by(self, module: str) -> Iterator[str]:
        manifests = [manifest for manifest in self.codebase.manifests if manifest.ecosystem == "maven"]
        by_name = {manifest.name: manifest for manifest in manifests}
        used = [manifest for manifest in manifests if manifest.folder == module]
        for manifest in used:
            yield manifest.folder
            libraries = [library.name for library in manifest.libraries if not library.development]
            script = "" if manifest.file.endswith(".xml") else self.engine.interpreter.text(manifest.file)
            projects = re.findall(_GRADLE_PROJECT, script)
            names = dict.fromkeys(name.rpartition(":")[2] for name in libraries + projects)
            used += [by_name[name] for name in names if name in by_name and by_name[name] not in used]


def is_concrete(of: Class) -> bool:
    return of.type.kind in ("class", "record", "object") and "abstract" not in of.type.modifiers


def _getter(field: d.Variable) -> d.Function:
    name, body = f"get{field.name[:1].upper()}{field.name[1:]}", d.Return(field.value or d.Opaque())
    return d.Function(name, field.line, field.line, [], field.type, field.annotations, field.modifiers, body=[body])


def _extends(types: list[d.Type], parent: Class) -> bool:
    return any(
        parent.type.name in (plain_type(name).rpartition(".")[2] for name in type_.supertypes)
        or _extends(type_.types, parent)
        for type_ in types
    )


def _overrides(method: Method, inherited: Declaration) -> bool:
    ours, theirs = method[0].function.parameters, inherited.function.parameters
    if method[-1].owner is inherited.owner or len(ours) != len(theirs):
        return False
    if method[-1].owner.file[-2:] != inherited.owner.file[-2:]:  # Java and Kotlin spell the same type differently
        return True
    return all(
        plain_type(other.type) in inherited.owner.type.type_parameters
        or plain_type(own.type).rpartition(".")[2] == plain_type(other.type).rpartition(".")[2]
        for own, other in zip(ours, theirs, strict=True)
    )
