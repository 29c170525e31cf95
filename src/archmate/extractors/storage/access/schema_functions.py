"""The functions that a file adds to its Mongoose schemas."""

import re
from collections.abc import Iterator

from archmate.extractors.storage.access.records import Subject
from archmate.extractors.storage.expressions import argument, text, texts
from archmate.syntax import nodes
from archmate.syntax.helpers import calls_in, dotted, last_name, root_name

_CAUSES = {
    "save": "save|create",
    "findOneAndUpdate": "find(?:One|ById)AndUpdate",
    "findOneAndDelete": "find(?:One|ById)AndDelete",
    "findOne": "findOne|findById",
}


def schema_functions(code: list[nodes.Statement]) -> Iterator[tuple[Subject, str, nodes.Function]]:
    """Each with its model, and `.name` for a method or the pattern of the verbs that run a hook."""
    made = (call.arguments for call in calls_in(code) if last_name(call) == "model" and call.arguments[1:])
    models = {dotted(schema): Subject(path=(text(name),), kind="class") for name, schema, *_ in made}
    for step in code:
        if (model := models.get(root_name(step))) is None:
            continue
        match step:
            case nodes.Assignment(nodes.Attribute(_, "statics" | "methods"), nodes.Record(entries)) | nodes.Call(
                nodes.Attribute(_, "method" | "static"), [nodes.Record(entries)]
            ):
                yield from ((model, f".{name}", own) for name, own in entries.items() if type(own) is nodes.Function)
            case nodes.Assignment(nodes.Attribute(_, name), nodes.Function() as function):
                yield model, f".{name}", function
            case nodes.Call(nodes.Attribute(_, "method" | "static"), [named, nodes.Function() as function]):
                yield model, f".{text(named)}", function
            case nodes.Call(nodes.Attribute(_, "pre" | "post"), [event, *_, nodes.Function() as function]):
                yield model, _causes(event), function


def _causes(event: nodes.Expression) -> str:
    """Of a regular expression such as `/^find/` only the words are taken, since the repository is not trusted."""
    if isinstance(event, nodes.Call):
        return "|".join(rf"{word}\w*" for word in re.findall(r"\w+", text(argument(event)))) or "find"
    return "|".join(_CAUSES.get(name, re.escape(name)) for name in texts(event)) or "save"
