"""The annotations on a Java or Kotlin handler that a guard may ask for."""

import re
from typing import Any

from archmate.extractors.http.frameworks.jvm_project import Method, Project
from archmate.semantics.symbols import Symbol, TypeSymbol
from archmate.syntax import nodes as d
from archmate.syntax.helpers import dotted, last_name

Marks = dict[str, dict[str, Any]]
"""Each annotation's constant attributes, with `own` if the project declares it, and `*` for the rest."""

_DESCRIBES = re.compile(
    r"^(?:(?:Get|Post|Put|Delete|Patch)Mapping|(?:Rest)?Controller|Api(?:Operation|Implicit\w+|Responses?)?|Tag"
    r"|Operation|Parameters?|Valid(?:ated)?|Request(?:Mapping|Body|Header)|Response\w+|PathVariable|Override|Path"
    r"|\w+ArgsConstructor|Not(?:Null|Empty|Blank)|\w+Param|Produces|Consumes|Slf4j|GET|POST|PUT|DELETE)$"
)
_META = ("Target", "Retention", "Documented", "Inherited")
_ROLES = ("PreAuthorize", "Secured", "RolesAllowed", "PermitAll", "DenyAll", "Authenticated")


def marks_of(project: Project, of: TypeSymbol, method: Method) -> Marks:
    """A method's rule about roles replaces its class's."""
    marks: Marks = {}
    for function in method:
        _add(project, marks, function.node.annotations, function)
    overridden = _ROLES if not marks.keys().isdisjoint(_ROLES) else ()
    for ancestor in project.hierarchy.lineage(of):
        _add(
            project, marks, [call for call in ancestor.node.annotations if last_name(call) not in overridden], ancestor
        )
    handler = method[0]
    for parameter in handler.node.parameters:
        is_optional = parameter.type.startswith("Optional")
        _add(project, marks, [call for call in parameter.annotations if not is_optional], handler)
        if re.search("User|Account|Member|Principal", parameter.type) and not parameter.annotations:
            marks.setdefault(parameter.type, {"own": True})
    return marks


def _add(project: Project, marks: Marks, calls: list[d.Call], on: Symbol) -> None:
    for call in calls:
        name = last_name(call)
        if name in marks or _DESCRIBES.search(name):
            continue
        attributes = marks.setdefault(name, {"*": True})
        if own := project.class_named(dotted(call.callee), on):
            defaults = re.findall(
                r"(\w+)(?:\(\)\s+default|: Boolean =)\s+(true|false)", project.search.text(own.module.path)
            )
            attributes |= {key: value == "true" for key, value in defaults} | {"own": True}
            attributes |= re.findall(r"(\w+)\(\)\s+default\s+\w+\.([A-Z_]+);", project.search.text(own.module.path))
            _add(project, marks, [inner for inner in own.node.annotations if last_name(inner) not in _META], own)
        for key, written in (call.keywords | dict(zip(["value"], call.arguments, strict=False))).items():
            attributes.pop(key, None)
            if own and isinstance(written, d.Attribute | d.Name) and last_name(written).isupper():
                value = project.fold(written, on)
                attributes[key] = value if isinstance(value, str | bool) else last_name(written)
            elif isinstance(written, d.Constant) or name in _ROLES:
                value = project.fold(written, on)
                attributes |= {key: value} if isinstance(value, str | bool) else {}
