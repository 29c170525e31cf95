"""The prefixes that `PathMatchConfigurer.addPathPrefix` gives to whole groups of controllers."""

from collections.abc import Iterator
from typing import NamedTuple

from archmate.code import declarations as d
from archmate.code.frameworks.jvm_project import Declaration, Project
from archmate.code.routes.syntax import calls_in, last_name
from archmate.code.routes.values import Class, Scope, Value, flat, name_of

_BY_ANNOTATION = ("forAnnotation", "isAnnotationPresent")
_BY_NAME = ("forBasePackage", "forAssignableType")


class Prefix(NamedTuple):
    file: str
    path: str
    annotations: list[str]
    owners: list[Value]
    """Packages and supertypes."""

    def applies(self, project: Project, of: Class) -> bool:
        written = {last_name(call) for call in of.type.annotations}
        if self.annotations and written.isdisjoint(self.annotations) and not project.on_class(of, *self.annotations):
            return False
        return project.is_within(of, self.owners)


def read_prefixes(project: Project) -> Iterator[Prefix]:
    for of in project.classes_in(project.files_mentioning("PathMatchConfigurer")):
        for function in of.type.functions:
            scope = project.engine.scope_inside(project.closure(Declaration(function, of), of))
            for call in calls_in(function.body):
                if last_name(call) == "addPathPrefix" and len(call.arguments) == 2:
                    if prefix := _prefix(project, call, scope):
                        yield prefix
                    else:
                        project.engine.report(of.file, call.line, "paths may lack the prefix that is added here")


def _prefix(project: Project, call: d.Call, scope: Scope) -> Prefix | None:
    written, test = call.arguments
    path = project.engine.fold_in(written, scope)
    if isinstance(test, d.Function) and len(test.body) == 1 and isinstance(test.body[0], d.Return):
        test = test.body[0].value
    if not isinstance(path, str):
        return None
    if test == d.Constant(True) or last_name(test) == "forAnyHandlerType":
        return Prefix(scope.file, path, [], [])
    if not isinstance(test, d.Call):
        return None
    values = flat(*(project.engine.fold_in(one, scope) for one in test.arguments))
    if last_name(test) in _BY_ANNOTATION:
        return Prefix(scope.file, path, [name_of(one).rpartition(".")[2] for one in values], [])
    return Prefix(scope.file, path, [], values) if last_name(test) in _BY_NAME else None
