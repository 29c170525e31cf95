"""What Kotlin's compiler adds to the declarations that are written."""

from archmate.syntax.nodes import Declarations, Type


def add_companions(holder: Declarations | Type) -> None:
    """A companion's own members are in its class already, so it holds only those that it inherits."""
    for declared in holder.types:
        add_companions(declared)
        if inherited := declared.companion_supertypes:
            declared.types.append(Type("Companion", "object", 0, 0, inherited, modifiers=["companion", "implied"]))
