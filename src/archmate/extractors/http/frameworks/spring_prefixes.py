"""The prefixes that `addPathPrefix` and `setPathPrefixes` give to whole groups of controllers."""

import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import partial
from typing import NamedTuple

from archmate.extractors.http.frameworks.jvm_project import Project
from archmate.extractors.http.values import Class, Unknown, Value, flat, simple_name
from archmate.syntax import nodes as d
from archmate.syntax.helpers import calls_in, last_name

_BY_ANNOTATION = ("forAnnotation", "isAnnotationPresent")
_BY_NAME = ("forBasePackage", "forAssignableType")


class Prefix(NamedTuple):
    file: str
    path: Value
    annotations: list[list[str]]
    """A controller must have one from each list."""
    owners: list[list[Value]]
    """The same for packages and supertypes."""
    packages: str = "**"
    """An Ant pattern, such as `**.controller.admin.**`."""

    def applies(self, project: Project, of: Class) -> bool:
        written = {last_name(call) for call in of.type.annotations}
        is_marked = all(written.intersection(names) or project.on_class(of, *names) for names in self.annotations)
        matches = fnmatchcase(_as_glob(project.codebase.files[of.file].package), _as_glob(self.packages))
        return is_marked and matches and all(project.is_within(of, owners) for owners in self.owners)


def read_prefixes(project: Project) -> Iterator[Prefix]:
    for function, of, scope in project.functions_in(project.files_mentioning("PathMatchConfigurer")):
        for call in calls_in(function.body):
            if last_name(call) == "addPathPrefix" and len(call.arguments) == 2:
                written, test = call.arguments
                path = _injected(project, of, written) or project.engine.fold_in(written, scope)
                prefix = Prefix(of.file, path, [], [])
                if _narrow(prefix, test, partial(project.engine.fold_in, scope=scope)):
                    yield prefix
                else:
                    yield from _by_pattern(project, of.file, f"the test that {of.type.name} gives to addPathPrefix")
    for file in project.files_mentioning("RequestMappingHandlerMapping"):
        if re.search(r"(?m)^[^/*\n]*\bsetPathPrefixes\(", project.engine.interpreter.text(file)):
            yield from _by_pattern(project, file, "the map that is given to setPathPrefixes")


def _by_pattern(project: Project, file: str, otherwise: str) -> list[Prefix]:
    """Where packages are matched by settings such as `new Api("/admin", "**.admin.**")`: their defaults."""
    prefixes = []
    text = project.engine.interpreter.text(file)
    if "AntPathMatcher" in text:
        annotations = [[name] for name in sorted(set(re.findall(r"isAnnotationPresent\((\w+)", text)))]
        for of in project.classes_in(project.files_mentioning("ConfigurationProperties")):
            for field in of.type.fields if of.type.name in text else ():
                match field.value:
                    case d.Call(_, [d.Constant(str(path)), d.Constant(str(packages))]) if "**" in packages:
                        prefixes.append(Prefix(file, path, annotations, [], packages))
    return prefixes or [Prefix(file, Unknown(otherwise), [], [])]


def _as_glob(package: str) -> str:
    return "".join("*" if name == "**" else f"<{name}>" for name in package.split("."))


def _injected(project: Project, of: Class, written: d.Expression) -> Value:
    """The placeholder of a `@Value` field."""
    fields = (field for field in of.type.fields if field.name == last_name(written))
    marks = filter(None, (project.among(field.annotations, of, ["Value"]) for field in fields))
    return next((value for mark in marks for value in mark.values("value")), None)


def _narrow(prefix: Prefix, test: d.Statement, fold: Callable[[d.Expression], Value]) -> bool:
    """Add what a predicate asks of a controller. False if that cannot be told."""
    match test:
        case d.Function(body=[inner]) | d.Return(inner):
            return _narrow(prefix, inner, fold)
        case d.Call(d.Attribute(first, "and"), [second]):
            return _narrow(prefix, first, fold) and _narrow(prefix, second, fold)
        case d.Call(d.Attribute(owner, "startsWith"), [start]) if re.search("(?i)name$", last_name(owner)):
            prefix.owners.append([fold(start)])
            return "imple" not in last_name(owner) and isinstance(prefix.owners[-1][0], str)
        case d.Call(d.Name() | d.Attribute(d.Name()), arguments):
            name, values = last_name(test), flat(*map(fold, arguments))
            if name in _BY_ANNOTATION:
                prefix.annotations.append([simple_name(value) for value in values])
            elif name in _BY_NAME:
                prefix.owners.append(values)
            elif name != "forAnyHandlerType":
                return False
            return True
    return test == d.Constant(True)
