"""The relations that a query names in its options or in its own name."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from types import MappingProxyType

from archmate.extractors.storage.access.records import EVERY, IS_SET, KEY
from archmate.extractors.storage.expressions import is_true, text
from archmate.syntax import nodes
from archmate.syntax.helpers import calls_in, dotted, last_name

_LOADS_RELATION = ("Preload", "Joins", "InnerJoins")
_LISTS_RELATIONS = ("include", "relations", "path", "populate")
_NAMES_COLUMNS = ("values", "values_list", "order_by", "only", "defer")
_COMPARES_KEY = ("id", "pk", "in", "isnull")
_MAX_INCLUDES = 80

Variables = Mapping[str, list[nodes.Expression]]
_NO_VARIABLES: Variables = MappingProxyType({})


def includes_of(call: nodes.Call, variables: Variables) -> tuple[tuple[str, ...], ...]:
    """In its arguments or, where methods are capitalised as GORM's are, in the calls before it."""
    name = last_name(call)
    given = [] if name[:1].isupper() else [*call.arguments, nodes.Record(call.keywords)]
    link: nodes.Expression = call
    while isinstance(link, nodes.Call) and isinstance(link.callee, nodes.Attribute):
        is_relation = link.callee.name in _LOADS_RELATION or (name, link.callee.name) == ("Delete", "Select")
        given += link.arguments[:1] if is_relation else []
        link = link.callee.owner
    paths = tuple(islice((path for node in given for path in paths_in(node, (), variables)), _MAX_INCLUDES))
    return tuple((*path, KEY) for path in paths) if name in _NAMES_COLUMNS else paths


def joined_paths(join: nodes.Call, body: Iterable[nodes.Statement]) -> Iterator[tuple[str, ...]]:
    """TypeORM's `leftJoin("m.animal", "a")`, where `m` may be the alias of an earlier join."""
    joins = (call.arguments for call in calls_in(body) if "Join" in last_name(call))
    aliases = {text(given[1]): text(given[0]).split(".") for given in joins if given[1:]}
    for written in filter(None, map(text, join.arguments[:2])):
        path = written.split(".")
        while path[1:] and path[0] in aliases:
            path[:1] = aliases.pop(path[0])
        yield from [tuple(path[1:])] * bool(path[1:])


def fields_set(saved: nodes.Expression, assigned: dict[str, list[nodes.Expression]]) -> Iterator[tuple[str, ...]]:
    """Those that the function gives a value, where it makes the object or afterwards."""
    name = dotted(saved)
    fields = [target.removeprefix(f"{name}.") for target in assigned if name and target.startswith(f"{name}.")]
    for value in assigned.get(name, [saved]):
        if isinstance(value, nodes.Call):
            fields += value.keywords
        for made in value.arguments if isinstance(value, nodes.Call) and last_name(value) == "create" else [value]:
            records = (own for own in assigned.get(dotted(made), [made]) if isinstance(own, nodes.Record))
            fields += (key for record in records for key in record.entries)
    return ((IS_SET, field) for field in fields)


def option_names(call: nodes.Call) -> Iterator[str]:
    """The variables that may hold the relations to load: `find(options)`, `find({relations})`, `find({...more})`."""
    for given in call.arguments:
        entries = given.entries.items() if isinstance(given, nodes.Record) else [("include", given)]
        for key, value in entries:
            if key in _LISTS_RELATIONS or isinstance(value, nodes.Spread):
                yield dotted(value.value if isinstance(value, nodes.Spread) else value)


def leading_properties(criteria: str) -> list[tuple[str, ...]]:
    """`Roles_Name` and `RolesName` may both start with the relation `roles`."""
    found = []
    for criterion in re.split(r"(?:And|Or|OrderBy)(?=[A-Z])", criteria):
        words = re.findall(r"[A-Z][a-z\d]*", re.sub(r"(?:In|IsNull|IsNotNull|Not)$", "", criterion))
        for end in range(1, len(words) + 1):
            found.append(("".join(words[:end]), *[KEY] * (words[end:] in ([], ["Id"]))))
    return found


def paths_in(
    node: nodes.Expression | None, above: tuple[str, ...], variables: Variables = _NO_VARIABLES
) -> Iterator[tuple[str, ...]]:
    """The names in the options of a query: `"a.b"`, `a__b=1`, `Q(a=1)`, `{include: {a: true}}`, `{include: [A]}`."""
    match node:
        case nodes.Constant(str(written)) if len(written) < 100:
            yield from ((*above, *re.split(r"\.|__", word.lstrip("-"))) for word in written.split()[:4])
        case nodes.Name(name) if any(map(_is_literal, variables.get(name, ()))):
            yield from _in_variable(name, above, variables)
        case nodes.Attribute(_, "Associations") | nodes.Record({"all": nodes.Constant(True)}):
            yield (*above, EVERY)
        case nodes.Name() | nodes.Attribute() if above[-1:] == ("include",):
            yield (*above, last_name(node))
        case nodes.Items(items) | nodes.Choice(items) | nodes.Opaque(items) | nodes.Concatenation(items):
            yield from (path for item in items for path in paths_in(item, above, variables))
        case nodes.Spread(value):
            yield from paths_in(value, above, variables)
        case nodes.Call(_, arguments, keywords) if last_name(node)[:1].isupper() and not above:
            yield from paths_in(nodes.Items([*arguments[:1], nodes.Record(keywords)]), above)
        case nodes.Record(entries) if ("model" in entries or "association" in entries) and "include" in above:
            inner = (*above, text(entries.get("as") or entries.get("association")) or last_name(entries.get("model")))
            yield inner
            yield from paths_in(entries.get("include"), (*inner, "include"), variables)
        case nodes.Record(entries):
            for key, value in entries.items():
                yield from _in_entry(key, value, above, variables)


def _in_entry(
    key: str, value: nodes.Expression, above: tuple[str, ...], variables: Variables
) -> Iterator[tuple[str, ...]]:
    names = key.split("__")
    if isinstance(value, nodes.Spread) or (isinstance(value, nodes.Call) and not above):
        yield from paths_in(value, above, variables)
    if names[1:]:
        yield (*above, *(KEY if name in _COMPARES_KEY else name for name in names))
    elif _is_literal(value) or key in _LISTS_RELATIONS or any(map(_is_literal, variables.get(dotted(value), ()))):
        yield (*above, key)
        yield from paths_in(value, (*above, key), variables)
    elif is_true(value) or above[-2:-1] == ("data",):
        yield (*above, key)
    elif not above:
        yield key, KEY


def _in_variable(name: str, above: tuple[str, ...], variables: Variables) -> Iterator[tuple[str, ...]]:
    """With the entries that are set later, as by `where.tags = {}`."""
    others = {other: values for other, values in variables.items() if other != name}
    later = {key[len(name) + 1 :]: values[0] for key, values in others.items() if key.startswith(f"{name}.")}
    for value in (*variables[name], nodes.Record(later)):
        yield from paths_in(value, above, others)


def _is_literal(value: nodes.Expression) -> bool:
    return isinstance(value, nodes.Record | nodes.Items)
