"""The members that javac and Lombok write."""

from typing import Any

from archmate.syntax.helpers import last_name
from archmate.syntax.nodes import Call, Constant, Declarations, Function, Type, Variable

_READERS = {"Data", "Getter", "Value"}
_WRITERS = {"Data", "Setter"}
_BUILDERS = {"Builder", "SuperBuilder"}
_LOGGERS = {"Slf4j", "Log4j", "Log4j2", "Log", "CommonsLog"}
# Most of a large application's methods can be generated, so they share these.
_GENERATED, _STATIC = ["generated"], ["generated", "static"]
_NONE: list[Any] = []
_NO_BOUNDS: dict[str, str] = {}


def add_generated_members(holder: Declarations | Type) -> None:
    for declared in holder.types:
        add_generated_members(declared)
        fields = [field for field in declared.fields if not {"static", "constant"}.intersection(field.modifiers)]
        if declared.kind == "enum":
            generated = [
                _method("values", declared.line, f"{declared.name}[]", static=True),
                _method("valueOf", declared.line, declared.name, "String", static=True),
            ]
        elif declared.kind == "record":
            generated = [_method(field.name, field.line, field.type) for field in fields]
        else:
            generated = []
        if declared.annotations or any(field.annotations for field in fields):
            generated += _lombok(declared, fields)
        written = {(function.name, len(function.parameters)) for function in declared.functions}
        declared.functions += [method for method in generated if (method.name, len(method.parameters)) not in written]


def _lombok(declared: Type, fields: list[Variable]) -> list[Function]:
    on_type = {last_name(annotation): annotation for annotation in declared.annotations}
    methods = []
    for field in fields:
        annotations = on_type | {last_name(annotation): annotation for annotation in field.annotations}
        is_flag = field.type == "boolean"
        stem = field.name[2:] if is_flag and field.name[:2] == "is" and field.name[2:3].isupper() else field.name
        title = stem[:1].upper() + stem[1:]
        is_fluent = _is_set(annotations.get("Accessors"), "fluent")
        if not _READERS.isdisjoint(annotations):
            methods.append(
                _method(field.name if is_fluent else f"{'is' if is_flag else 'get'}{title}", field.line, field.type)
            )
        if not _WRITERS.isdisjoint(annotations):
            # Whether a setter chains can be set far away, in lombok.config. If it does not, nothing follows it.
            methods.append(_method(field.name if is_fluent else f"set{title}", field.line, declared.name, field.type))
        if "With" in annotations:
            methods.append(_method(f"with{title}", field.line, declared.name, field.type))
    if not _LOGGERS.isdisjoint(on_type):
        declared.fields.append(Variable("log", declared.line, "org.slf4j.Logger", modifiers=["static"]))
    on_members = {last_name(annotation) for function in declared.functions for annotation in function.annotations}
    if not _BUILDERS.isdisjoint({*on_type, *on_members}):
        methods += _builder(declared, fields, inherits="SuperBuilder" in on_type)
    return methods


def _builder(declared: Type, fields: list[Variable], *, inherits: bool) -> list[Function]:
    name, line = f"{declared.name}Builder", declared.line
    builder = next((nested for nested in declared.types if nested.name == name), None)
    if builder is None:
        declared.types.append(builder := Type(name, "class", line, line, modifiers=["generated"]))
    if inherits and declared.supertypes:
        parent = declared.supertypes[0].partition("<")[0]
        builder.supertypes.append(f"{parent}.{parent.rpartition('.')[2]}Builder")
    builder.functions += [_method(field.name, field.line, "self", field.type) for field in fields]
    builder.functions.append(_method("build", line, declared.name))
    return [_method("builder", line, name, static=True), _method("toBuilder", line, name)]


def _method(name: str, line: int, returns: str, *parameters: str, static: bool = False) -> Function:
    listed = [Variable("value", line, written, None, _NONE, _NONE) for written in parameters] if parameters else _NONE
    modifiers = _STATIC if static else _GENERATED
    return Function(name, line, line, listed, returns, _NONE, modifiers, None, _NONE, _NONE, _NO_BOUNDS)


def _is_set(annotation: Call | None, option: str) -> bool:
    return annotation is not None and annotation.keywords.get(option) == Constant(True)
