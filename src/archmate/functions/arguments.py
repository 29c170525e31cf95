"""Typed arguments, declared once as the attributes of a plain class.

They are not dataclasses, since importing that module would add a tenth to a warm check.
"""

from collections.abc import Iterable, Mapping
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

from archmate.errors import UsageError
from archmate.phrase import Phrase

_JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean"}


class Parameter(NamedTuple):
    name: str
    help: str
    type: type
    choices: tuple[str, ...]
    many: bool
    required: bool
    default: object
    positional: bool
    short: str
    terminal_only: bool


def argument(
    help: str, default: object = ..., *, positional: bool = False, short: str = "", terminal_only: bool = False
) -> Any:
    """For a class attribute of type str, int, float, bool, a Literal, one of those or None, or `tuple[str, ...]`.

    An argument that makes the function write a file is `terminal_only`: no model, page or agent can set it.
    """
    required = default is ...
    return Parameter(
        "", help, str, (), False, required, None if required else default, positional, short, terminal_only
    )


def show_prompt_argument() -> Any:
    help = Phrase("Print what would be sent to the model, and send nothing", "只打印将要发给模型的内容，不发送")
    return argument(help, False, terminal_only=True)


class RepoArguments:
    """On the command line `repo` is positional, unless the function has a positional argument of its own."""

    repo: str = argument(Phrase("A folder or a git URL", "文件夹或 git 地址"), ".")
    ref: str | None = argument(Phrase("A branch, tag or commit", "分支、标签或提交"), None)


def parameters_of(arguments: type) -> list[Parameter]:
    return list(_by_attribute(arguments).values())


def _by_attribute(arguments: type) -> dict[str, Parameter]:
    parameters = {}
    for attribute, kind in get_type_hints(arguments).items():
        if get_origin(kind) in (Union, UnionType):
            kind = next(option for option in get_args(kind) if option is not NoneType)
        many = get_origin(kind) is tuple
        choices = get_args(kind) if get_origin(kind) is Literal else ()
        parameters[attribute] = getattr(arguments, attribute)._replace(
            name=attribute.removesuffix("_"), type=str if many or choices else kind, choices=choices, many=many
        )
    return parameters


def build(arguments: type, values: Mapping[str, object]) -> Any:
    """An instance from values that anyone may have written. None stands for the default."""
    parameters, instance = _by_attribute(arguments), arguments()
    given = checked(parameters.values(), values)
    for attribute, parameter in parameters.items():
        if parameter.required and not str(given.get(parameter.name, "")).strip():
            raise UsageError(Phrase("{} is needed: {}.", "缺少 {}：{}。").fill(parameter.name, parameter.help))
        setattr(instance, attribute, given.get(parameter.name, parameter.default))
    return instance


def checked(parameters: Iterable[Parameter], values: Mapping[str, object]) -> dict[str, object]:
    known = {parameter.name: parameter for parameter in parameters}
    if unknown := sorted(values.keys() - known.keys()):
        raise UsageError(
            Phrase("There is no argument {!r}. The arguments are: {}.", "没有参数 {!r}。可用的参数有：{}。").fill(
                unknown[0], ", ".join(known)
            )
        )
    return {name: _checked(known[name], value) for name, value in values.items() if value is not None}


def _checked(parameter: Parameter, value: object) -> object:
    if parameter.many:
        if not (isinstance(value, list | tuple) and all(isinstance(item, str) for item in value)):
            raise UsageError(Phrase("{} must be a list of strings.", "{} 必须是字符串列表。").fill(parameter.name))
        return tuple(value)
    if not isinstance(value, (int, float) if parameter.type is float else parameter.type):
        raise UsageError(
            Phrase("{} must be of type {}.", "{} 的类型必须是 {}。").fill(parameter.name, _JSON_TYPES[parameter.type])
        )
    if parameter.choices and value not in parameter.choices:
        raise UsageError(
            Phrase("{} must be one of: {}.", "{} 必须是以下之一：{}。").fill(
                parameter.name, ", ".join(parameter.choices)
            )
        )
    return value


def json_schema(parameters: Iterable[Parameter]) -> dict[str, Any]:
    """The arguments that a model, a page or an agent may set."""
    offered = [parameter for parameter in parameters if not parameter.terminal_only]
    properties = {}
    for parameter in offered:
        schema: dict[str, object] = {"type": _JSON_TYPES[parameter.type]}
        if parameter.choices:
            schema["enum"] = list(parameter.choices)
        if parameter.many:
            schema = {"type": "array", "items": schema}
        properties[parameter.name] = schema | {"description": str(parameter.help)}
    required = [parameter.name for parameter in offered if parameter.required]
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}
