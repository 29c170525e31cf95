"""What generic classes' type parameters stand for at each call, and the calls that are made on such a parameter."""

from collections.abc import Iterable

from archmate.languages.traits import CLASS
from archmate.semantics.symbols import FunctionSymbol, TypeParameter, TypeSymbol
from archmate.semantics.types import Type
from archmate.semantics.usages import Usages
from archmate.syntax.helpers import last_name
from archmate.syntax.nodes import Attribute


def facts_in(usages: Usages) -> list[tuple[int, str, tuple[str, ...] | None]]:
    """Each call's line and target, then the ids of the type arguments, or None for a call on one of them.

    With no line, they are those that a class gives to its ancestors.
    """
    found: list[tuple[int, str, tuple[str, ...] | None]] = []
    is_dynamic = usages.traits.dynamic
    for site in usages.calls:
        target, receiver, callee = site.target, site.receiver, site.call.callee
        if not (
            receiver and type(target) is FunctionSymbol and type(target.owner) is TypeSymbol and target.module.path
        ):
            continue
        is_class_variable = receiver.head == CLASS and type(callee) is Attribute and last_name(callee.owner).islower()
        if is_class_variable or type(receiver.head) is TypeParameter:
            found.append((site.call.line, target.id, None))
        elif target.owner.parameters or (is_dynamic and usages.names.type_parameters(target.owner)):
            bound = usages.hierarchy.bindings(receiver, target.owner).values()
            found.append((site.call.line, target.id, _ids(bound)))
    for symbol in usages.module.types:
        bases = usages.hierarchy.ancestors(symbol).values() if symbol.node.supertypes else ()
        if any(ids := _ids(argument for base in bases for argument in base.arguments)):
            found.append((0, symbol.id, ids))
    return found


def _ids(arguments: Iterable[Type | None]) -> tuple[str, ...]:
    """A library's type has an empty id, and one that is not known has none."""
    heads = (value.head for value in arguments if value and type(value.head) is not TypeParameter)
    return tuple(dict.fromkeys(head.id if type(head) is TypeSymbol and head.module.path else "" for head in heads))
