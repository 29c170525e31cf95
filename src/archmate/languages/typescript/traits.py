"""How the names and types of TypeScript and JavaScript behave.

`await` is not in the neutral syntax, so a promise is taken for its value, and every value has `then`.
"""

from archmate.languages.traits import ANY, CLASS, NULL, RESULT, SELF, WRAPPER, Traits
from archmate.syntax.type_refs import ARRAY, MAP

TRAITS = Traits(
    library="library.ts.txt",
    aliases={
        **dict.fromkeys((ARRAY, "ReadonlyArray"), "Array"),
        MAP: "Record",
        **dict.fromkeys(("Promise", "PromiseLike", "Awaited", "Partial", "Required", "Readonly"), WRAPPER),
        **dict.fromkeys(("Pick", "Omit", "NonNullable", "Exclude", "Extract"), WRAPPER),
        **dict.fromkeys(("null", "undefined", "void", "never"), NULL),
        **dict.fromkeys(("any", "unknown"), ANY),
        **dict.fromkeys(("ReturnType", "InstanceType"), RESULT),
        "new": CLASS,
        "this": SELF,
        "str": "string",
        **dict.fromkeys(("int", "float"), "number"),
        "bool": "boolean",
    },
    call_method="call",
    dynamic=True,
    infers_results=True,
    prototypes=True,
    writes_responses=True,
    required_fields=True,
)
