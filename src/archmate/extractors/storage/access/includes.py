"""The relations that a query names in its options or in its own name."""

import re
from collections.abc import Iterator

from archmate.extractors.storage.access.records import IS_SET
from archmate.extractors.storage.expressions import is_true, text
from archmate.syntax import nodes
from archmate.syntax.helpers import dotted, last_name

_LOADS_RELATION = ("Preload", "Joins", "InnerJoins")
_LISTS_RELATIONS = ("include", "relations", "path", "populate")
_MAX_INCLUDES = 60


def includes_of(call: nodes.Call) -> tuple[tuple[str, ...], ...]:
    """In its arguments or, where methods are capitalised as GORM's are, in the calls before it."""
    given = [] if last_name(call)[:1].isupper() else [*call.arguments, nodes.Record(call.keywords)]
    link: nodes.Expression = call
    while isinstance(link, nodes.Call) and isinstance(link.callee, nodes.Attribute):
        given += link.arguments[:1] if link.callee.name in _LOADS_RELATION else []
        link = link.callee.owner
    return tuple(path for node in given for path in paths_in(node, ()))[:_MAX_INCLUDES]


def fields_set(saved: nodes.Expression, assigned: dict[str, list[nodes.Expression]]) -> Iterator[tuple[str, ...]]:
    """Those that the function gives a value, where it makes the object or afterwards."""
    name = dotted(saved)
    fields = [target.removeprefix(f"{name}.") for target in assigned if name and target.startswith(f"{name}.")]
    for value in assigned.get(name, [saved]):
        if isinstance(value, nodes.Call):
            fields += value.keywords
        for made in value.arguments if isinstance(value, nodes.Call) and last_name(value) == "create" else [value]:
            fields += made.entries if isinstance(made, nodes.Record) else ()
    return ((IS_SET, field) for field in fields)


def option_names(call: nodes.Call) -> Iterator[str]:
    """The variables that may hold the relations to load: `find(options)`, `find({relations})`, `find({...more})`."""
    for given in call.arguments:
        entries = given.entries.items() if isinstance(given, nodes.Record) else [("include", given)]
        for key, value in entries:
            if key in _LISTS_RELATIONS or isinstance(value, nodes.Spread):
                yield dotted(value.value if isinstance(value, nodes.Spread) else value)


def leading_properties(criteria: str) -> list[str]:
    """`Roles_Name` and `RolesName` may both start with the relation `roles`."""
    found = []
    for criterion in re.split(r"(?:And|Or|OrderBy)(?=[A-Z])", criteria):
        words = re.findall(r"[A-Z][a-z\d]*", re.sub(r"(?:In|IsNull|IsNotNull|Not)$", "", criterion))
        found += ["".join(words[:end]) for end in range(1, len(words)) if words[end:] != ["Id"]]
    return found


def paths_in(node: nodes.Expression | None, above: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """The names in the options of a query: `"a.b"`, `a__b=1`, `{include: {a: true}}`, `{include: [A]}`."""
    match node:
        case nodes.Constant(str(written)) if len(written) < 100:
            yield from ((*above, *re.split(r"\.|__", word)) for word in written.split()[:4])
        case nodes.Items(items):
            yield from (path for item in items for path in paths_in(item, above))
        case nodes.Name() | nodes.Attribute() if above[-1:] == ("include",):
            yield (*above, last_name(node))
        case nodes.Record(entries) if "model" in entries and "include" in above:
            inner = (*above, text(entries.get("as")) or last_name(entries["model"]))
            yield inner
            yield from paths_in(entries.get("include"), (*inner, "include"))
        case nodes.Record(entries):
            for key, value in entries.items():
                *through, last = key.split("__")
                if through and not (len(through) == 1 and last in ("id", "in", "pk", "isnull")):
                    yield (*above, *through)
                elif isinstance(value, nodes.Record | nodes.Items) or key in _LISTS_RELATIONS:
                    yield (*above, key)
                    yield from paths_in(value, (*above, key))
                elif is_true(value) or above[-2:-1] == ("data",):
                    yield (*above, key)
