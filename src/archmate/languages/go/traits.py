"""How Go's names and types behave."""

from archmate.languages.traits import ANY, Traits
from archmate.syntax.type_refs import ARRAY, MAP

TRAITS = Traits(
    library="library.go.txt",
    aliases={
        ARRAY: "slice",
        MAP: "hashMap",
        "any": ANY,
        "str": "string",
        "int": "int",
        "float": "float64",
        "bool": "bool",
    },
    structural_interfaces=True,
    package_scope=True,
    multiple_results=True,
)
