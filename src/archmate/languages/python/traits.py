"""How Python's names and types behave."""

from archmate.languages.python.desugaring import desugar
from archmate.languages.traits import ANY, CLASS, NULL, SELF, WRAPPER, Traits
from archmate.syntax.type_refs import ARRAY, FUNCTION, MAP, QUOTED, TUPLE, UNION

TRAITS = Traits(
    library="library.py.txt",
    aliases={
        **dict.fromkeys((ARRAY, "List", "Sequence", "MutableSequence", "Set", "Collection"), "list"),
        **dict.fromkeys((MAP, "Dict", "Mapping", "MutableMapping", "DefaultDict"), "dict"),
        **dict.fromkeys(("tuple", "Tuple"), TUPLE),
        **dict.fromkeys(("Optional", "Union"), UNION),
        **dict.fromkeys((QUOTED, "Annotated", "Final", "ClassVar", "Mapped", "Awaitable", "Required"), WRAPPER),
        **dict.fromkeys(("type", "Type"), CLASS),
        **dict.fromkeys(("Any", "object", "Literal"), ANY),
        **{name: name for name in ("str", "int", "float", "bool")},
        "Callable": FUNCTION,
        "Self": SELF,
        "None": NULL,
    },
    desugar=desugar,
    explicit_self=True,
    call_method="__call__",
    dynamic=True,
    infers_results=True,
    assignment_declares=True,
    runs_decorators=True,
    map_loop="key",
    required_fields=True,
)
