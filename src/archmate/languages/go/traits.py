"""How Go's names and types behave."""

from archmate.languages.go.desugaring import name_embedded_fields
from archmate.languages.traits import ANY, Traits
from archmate.syntax.type_refs import ARRAY, MAP

TRAITS = Traits(
    library="library.go.txt",
    aliases={
        ARRAY: "slice",
        MAP: "hashMap",
        "chan": "channel",
        "any": ANY,
        "str": "string",
        "int": "int",
        "float": "float64",
        "bool": "bool",
    },
    desugar=name_embedded_fields,
    structural_interfaces=True,
    package_scope=True,
    multiple_results=True,
    zero_values=True,
    map_loop="value",
    writes_responses=True,
    exported_by_case=True,
)
