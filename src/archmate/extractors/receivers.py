"""What calls of methods are made on, where that narrows down which of the overriding methods can run."""

from typing import Literal

from archmate.languages.traits import CLASS
from archmate.semantics.symbols import FunctionSymbol, TypeSymbol
from archmate.semantics.usages import Usages
from archmate.syntax.helpers import last_name
from archmate.syntax.nodes import Attribute, Call, Name

ReceiverKind = Literal["self", "super", "other"]


def facts_in(usages: Usages) -> list[tuple[int, str, ReceiverKind, str]]:
    """Each call's line and target, then its receiver's kind and type. Calls on the declaring type are left out."""
    found: list[tuple[int, str, ReceiverKind, str]] = []
    for site in usages.calls:
        target, receiver, callee = site.target, site.receiver, site.call.callee
        if not (receiver and type(target) is FunctionSymbol and target.module.path and target.owner):
            continue
        if type(target.owner) is not TypeSymbol:
            continue
        owner = callee.owner if type(callee) is Attribute else None
        written = last_name(owner) if type(owner) is Name or type(owner) is Call else ""
        instance = receiver.arguments[0] if receiver.head == CLASS else receiver
        if written == "super":
            found.append((site.call.line, target.id, "super", (site.caller.owner or site.caller).id))
        elif instance and type(instance.head) is TypeSymbol:
            if type(callee) is Name or written in ("this", "self", "cls"):
                found.append((site.call.line, target.id, "self", instance.head.id))
            elif instance.head is not target.owner and not _delegates(instance.head, target.owner):
                found.append((site.call.line, target.id, "other", instance.head.id))
    return found


def _delegates(receiver: TypeSymbol, owner: TypeSymbol) -> bool:
    """A Kotlin class that leaves a method to its interface hands the call to another implementation, with `by`."""
    is_concrete = receiver.node.kind == "class" and "abstract" not in receiver.node.modifiers
    return is_concrete and owner.node.kind == "interface" and receiver.module.traits.extension_functions
