"""The prefixes that `addPathPrefix` and `setPathPrefixes` give to whole groups of controllers."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from archmate.extractors.http.frameworks.jvm_applications import as_part
from archmate.extractors.http.frameworks.jvm_project import Project
from archmate.extractors.http.frameworks.spring_facts import Prefix
from archmate.extractors.http.values import Value, flat, simple_name
from archmate.semantics.symbols import TypeSymbol
from archmate.syntax import nodes as d
from archmate.syntax.helpers import calls_in, last_name

_BY_ANNOTATION = ("forAnnotation", "isAnnotationPresent")
_BY_NAME = ("forBasePackage", "forAssignableType")


def read_prefixes(project: Project) -> Iterator[Prefix]:
    for function, of, scope in project.functions_in(project.files_naming("PathMatchConfigurer")):
        for call in calls_in(function.body):
            if last_name(call) == "addPathPrefix" and len(call.arguments) == 2:
                written, test = call.arguments
                path = _injected(project, of, written) or project.engine.fold_in(written, scope)
                prefix = Prefix(of.module.path, as_part(path), [], [])
                if _narrow(project, prefix, test, partial(project.engine.fold_in, scope=scope)):
                    yield prefix
                else:
                    yield from _by_pattern(project, of.module.path, f"the test that {of.name} gives to addPathPrefix")
    for file in project.files_naming("RequestMappingHandlerMapping"):
        if re.search(r"(?m)^[^/*\n]*\bsetPathPrefixes\(", project.search.text(file)):
            yield from _by_pattern(project, file, "the map that is given to setPathPrefixes")


def _by_pattern(project: Project, file: str, otherwise: str) -> list[Prefix]:
    """Where packages are matched by settings such as `new Api("/admin", "**.admin.**")`: their defaults."""
    prefixes = []
    text = project.search.text(file)
    if "AntPathMatcher" in text:
        annotations = [[name] for name in sorted(set(re.findall(r"isAnnotationPresent\((\w+)", text)))]
        for of in project.classes_in(project.files_naming("ConfigurationProperties")):
            for field in of.node.fields if of.name in text else ():
                match field.value:
                    case d.Call(_, [d.Constant(str(path)), d.Constant(str(packages))]) if "**" in packages:
                        prefixes.append(Prefix(file, path, annotations, [], packages))
    return prefixes or [Prefix(file, (otherwise,), [], [])]


def _injected(project: Project, of: TypeSymbol, written: d.Expression) -> Value:
    """The placeholder of a `@Value` field."""
    fields = (field for field in of.node.fields if field.name == last_name(written))
    marks = filter(None, (project.among(field.annotations, of, ["Value"]) for field in fields))
    return next((value for mark in marks for value in mark.values("value")), None)


def _narrow(project: Project, prefix: Prefix, test: d.Statement, fold: Callable[[d.Expression], Value]) -> bool:
    """Add what a predicate asks of a controller. False if that cannot be told."""
    match test:
        case d.Function(body=[inner]) | d.Return(inner):
            return _narrow(project, prefix, inner, fold)
        case d.Call(d.Attribute(first, "and"), [second]):
            return _narrow(project, prefix, first, fold) and _narrow(project, prefix, second, fold)
        case d.Call(d.Attribute(owner, "startsWith"), [start]) if re.search("(?i)name$", last_name(owner)):
            package = fold(start)
            prefix.owners.append(project.owners([package]))
            return "imple" not in last_name(owner) and isinstance(package, str)
        case d.Call(d.Name() | d.Attribute(d.Name()), arguments):
            name, values = last_name(test), flat(*map(fold, arguments))
            if name in _BY_ANNOTATION:
                prefix.annotations.append([simple_name(value) for value in values])
            elif name in _BY_NAME:
                prefix.owners.append(project.owners(values))
            elif name != "forAnyHandlerType":
                return False
            return True
    return test == d.Constant(True)
