"""What Python says with decorators and assignments, and other languages with keywords."""

from archmate.syntax import nodes
from archmate.syntax.helpers import dotted, last_name

_MODIFIERS = {"staticmethod": "static", "classmethod": "class"}


def desugar(holder: nodes.Declarations | nodes.Type) -> None:
    for function in holder.functions:
        for name in map(last_name, function.annotations):
            if name.endswith("property") or name in ("setter", "deleter"):
                function.modifiers.append("get")
            elif name in _MODIFIERS:
                function.modifiers.append(_MODIFIERS[name])
            elif name.endswith("contextmanager"):  # `with` is an assignment, so the result is what is yielded
                function.returns = function.returns.partition("[")[2].removesuffix("]").partition(", None")[0]
    for nested in holder.types:
        desugar(nested)
    if isinstance(holder, nodes.Declarations):
        holder.types += filter(None, map(_as_type, holder.variables))


def _as_type(variable: nodes.Variable) -> nodes.Type | None:
    """`T = TypeVar("T")` and `Session = Annotated[Database, ...]`."""
    alias = nodes.Type(variable.name, "alias", variable.line, variable.line, modifiers=["implied"])
    match variable.value:
        case nodes.Call() as call if last_name(call) == "TypeVar":
            alias.modifiers.append("parameter")
            alias.supertypes, alias.type_parameters = [""], [variable.name]
            alias.bounds = {variable.name: _written(call.keywords.get("bound"))}
        case nodes.Index() | nodes.Name() | nodes.Attribute() if (
            variable.name.lstrip("_")[:1].isupper() and not variable.name.isupper()
        ):
            alias.supertypes = [_written(variable.value)]
        case _:
            return None
    return alias


def _written(node: nodes.Expression | None) -> str:
    match node:
        case nodes.Index([owner, *arguments]):
            return f"{_written(owner)}[{', '.join(_written(argument) or 'Any' for argument in arguments)}]"
        case nodes.Constant(str(text)):
            return text
    return dotted(node)
