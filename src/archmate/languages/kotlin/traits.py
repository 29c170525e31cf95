"""How Kotlin's names and types behave."""

from archmate.languages.traits import ANY, CLASS, Traits
from archmate.syntax.type_refs import ARRAY, MAP

TRAITS = Traits(
    library="library.kt.txt",
    aliases={
        ARRAY: "List",
        MAP: "Map",
        **dict.fromkeys(("KClass", "Class"), CLASS),
        "Any": ANY,
        "str": "String",
        "int": "Int",
        "float": "Double",
        "bool": "Boolean",
    },
    implicit_receiver=True,
    implicit_parameter="it",
    overloads=True,
    single_method_interfaces=True,
    extension_functions=True,
    call_method="invoke",
    infers_results=True,
)
