"""What serializers and validators make of a field or a parameter: its name on the wire, and whether it is required."""

import re
from collections.abc import Iterator

from archmate.languages.traits import Traits
from archmate.syntax import nodes
from archmate.syntax.helpers import last_name

_RENAMING = frozenset({"json", "JsonProperty", "JsonbProperty", "SerialName", "SerializedName", "Json", "JSONField"})
_RENAMING_IN_A_QUERY = frozenset({"form", "query", "schema", "url"})
_HIDING = frozenset({"JsonIgnore", "JsonbTransient", "JsonBackReference", "Exclude"})
_REQUIRING = frozenset({"NotNull", "NotBlank", "NotEmpty", "IsNotEmpty", "IsDefined"})
_WAIVING = frozenset({"IsOptional", "ValidateIf", "ApiPropertyOptional", "Nullable", "DefaultValue"})
_REQUIRED_UNLESS_WAIVED = frozenset({"RequestParam", "RequestHeader", "RequestPart"})
_DEFAULTS = frozenset({"default", "default_factory", "defaultValue", "load_default", "missing", "read_only"})
_DESCRIBING = frozenset({"Field", "Query", "Header", "Form", "File", "Body"})
"""Calls that stand where a default would, and whose first argument is that default."""
_NULLABLE = ("Optional", "None", "undefined", "NotRequired")
_ARGUMENTS = re.compile(r"<[^<>]*>|\[[^\[\]]*\]|\{[^{}]*\}")
_NULL = re.compile(r"^\*|\?$|\b(?:Optional|NotRequired|None|null|undefined)\b")
_NULL_IN_UNION = re.compile(r"(?:\w+\.)?Union\[.*\bNone\]$")


def markers(variable: nodes.Variable) -> list[nodes.Call]:
    """Its annotations, and the call that it is set to, as in `size = Field(alias="n")`."""
    return [*variable.annotations, *([variable.value] if isinstance(variable.value, nodes.Call) else [])]


def wire_name(name: str, calls: list[nodes.Call]) -> str:
    """Empty for one that is never sent."""
    for call in sorted(calls, key=lambda call: last_name(call) in _RENAMING_IN_A_QUERY):
        marker = last_name(call)
        if marker in _HIDING or (marker == "Field" and _keyword(call, "exclude") is True):
            return ""
        stated = [*texts(call, "value", "name")] if marker in _RENAMING | _RENAMING_IN_A_QUERY else []
        stated += [text for key in ("alias", "data_key") if isinstance(text := _keyword(call, key), str)]
        if stated and (own := stated[0].partition(",")[0]):
            return "" if stated[0] == "-" else own
    return name


def is_required(variable: nodes.Variable, traits: Traits) -> bool:
    calls = markers(variable)
    names = set(map(last_name, calls))
    if names & _WAIVING or any(_keyword(call, "required") is False for call in calls):
        return False
    if any(_is_enforced(call) for call in calls):
        return variable.value is None or variable.value in calls
    if any(_DEFAULTS & call.keywords.keys() for call in calls) or _may_be_absent(variable):
        return False
    if isinstance(variable.value, nodes.Call):
        marker, first = last_name(variable.value), variable.value.arguments[:1]
        if marker in _DESCRIBING:
            return all(argument == nodes.Opaque() for argument in first)  # `...`
        return marker.endswith("Field") and not marker.endswith(("MethodField", "ReadOnlyField"))
    return variable.value is None and (traits.required_fields or bool(names & _REQUIRED_UNLESS_WAIVED))


def is_nullable(written: str, calls: list[nodes.Call], traits: Traits) -> bool | None:
    """Whether a response may have it null or leave it out. None for a Java object that is marked neither way."""
    names, outer = set(map(last_name, calls)), written
    while (shorter := _ARGUMENTS.sub("", outer)) != outer:
        outer = shorter
    is_omitted = any("omitempty" in text for call in calls if last_name(call) == "json" for text in texts(call))
    is_allowed = any(_keyword(call, key) is True for call in calls for key in ("allow_null", "allow_none", "nullable"))
    if _NULL.search(outer) or _NULL_IN_UNION.match(written) or "Nullable" in names or is_omitted or is_allowed:
        return True
    return None if traits.accessors and not written.islower() and not names & {*_REQUIRING, "NonNull"} else False


def texts(call: nodes.Call, *keywords: str) -> Iterator[str]:
    """The strings among its first argument and these keywords."""
    for argument in (*call.arguments[:1], *map(call.keywords.get, keywords)):
        if isinstance(argument, nodes.Constant) and isinstance(argument.value, str):
            yield argument.value


def _is_enforced(call: nodes.Call) -> bool:
    """A constraint for one validation group may not apply to this endpoint."""
    marker = last_name(call)
    if marker in ("binding", "validate"):
        return any("required" in text.split(",") for text in texts(call))
    is_documentation = marker.startswith(("Api", "Schema", "Parameter"))
    if marker in _REQUIRING:
        return "groups" not in call.keywords
    return _keyword(call, "required") is True and not is_documentation


def _may_be_absent(variable: nodes.Variable) -> bool:
    written = variable.type
    return "optional" in variable.modifiers or written.endswith("?") or any(word in written for word in _NULLABLE)


def _keyword(call: nodes.Call, name: str) -> object:
    value = call.keywords.get(name)
    return value.value if isinstance(value, nodes.Constant) else None
