"""How Java's names and types behave."""

from archmate.languages.java.generated import add_generated_members
from archmate.languages.traits import ANY, CLASS, Traits
from archmate.syntax.type_refs import ARRAY, MAP

TRAITS = Traits(
    library="library.java.txt",
    aliases={
        ARRAY: "Array",
        MAP: "Map",
        "Class": CLASS,
        "Object": ANY,
        "str": "String",
        **dict.fromkeys(("int", "short", "byte"), "Integer"),
        "long": "Long",
        **dict.fromkeys(("float", "double"), "Double"),
        **dict.fromkeys(("bool", "boolean"), "Boolean"),
    },
    desugar=add_generated_members,
    implicit_receiver=True,
    separate_method_names=True,
    overloads=True,
    single_method_interfaces=True,
    accessors=True,
)
