"""How Kotlin's names and types behave."""

from archmate.languages.kotlin.generated import add_companions
from archmate.languages.traits import ANY, CLASS, Traits
from archmate.syntax.type_refs import ARRAY, MAP

TRAITS = Traits(
    library="library.kt.txt",
    base_library="java",
    aliases={
        ARRAY: "List",
        MAP: "Map",
        **dict.fromkeys(("KClass", "Class"), CLASS),
        **dict.fromkeys(("Any", "Enum", "Nothing", "Comparable"), ANY),
        **{f"Mutable{name}": name for name in ("Iterable", "Iterator", "Collection", "List", "Set", "Map", "Entry")},
        "str": "String",
        **dict.fromkeys(("int", "Int", "Short", "Byte"), "Integer"),
        **dict.fromkeys(("float", "Float"), "Double"),
        "bool": "Boolean",
    },
    desugar=add_companions,
    implicit_receiver=True,
    implicit_parameter="it",
    overloads=True,
    single_method_interfaces=True,
    extension_functions=True,
    operator_methods=True,
    properties=True,
    self_members=("INSTANCE", "Companion"),
    call_method="invoke",
    infers_results=True,
    writes_responses=True,
    required_fields=True,
)
