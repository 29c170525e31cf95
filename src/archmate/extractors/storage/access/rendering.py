"""The templates that code renders, and the values that it gives them."""

import re
from collections.abc import Iterator

from archmate.extractors.storage.access.file_code import FileCode
from archmate.extractors.storage.access.records import Access
from archmate.extractors.storage.expressions import annotation, option, text
from archmate.semantics.constants import Constants
from archmate.semantics.symbols import FunctionSymbol, Symbol
from archmate.syntax import nodes
from archmate.syntax.helpers import last_name, walk

_RENDERS = ("render", "render_template", "render_to_string", "render_to_response", "TemplateResponse", "get_template")
_MAY_RENDER = re.compile(r"render|Template|get_context_data|inclusion_tag|context_processor")
_TEMPLATE = re.compile(r"[\w./-]+\.(?:html?|txt|xml|j2|jinja2?|md)")
_ADDS_TO_MODEL = ("addAttribute", "addObject", "put")


def rendered(code: FileCode) -> Iterator[Access]:
    if code.usages.traits.explicit_self and _MAY_RENDER.search(code.usages.text):
        yield from _in_python(code)
    elif code.is_near and "@Controller" in code.usages.text:
        yield from _in_spring(code)


def _in_python(code: FileCode) -> Iterator[Access]:
    rendering: dict[Symbol, None] = {}
    for site in code.usages.calls:
        if site.name in _RENDERS and not (site.target and site.target.module.path):
            stated = option(site.call, "template_name", "template", "name")
            given = [stated] if stated else site.call.arguments[:2]
            names = [name for node in given for name in Constants(code.usages.program).texts(node, site.caller)]
            rendering[site.caller] = None
            for name in (templates := list(filter(_TEMPLATE.fullmatch, names))):
                yield Access(site.caller.id, site.call.line, "render", name)
            if not templates and isinstance(site.call.callee, nodes.Name) and given:
                yield Access(site.caller.id, site.call.line, "render", "")
    for symbol in code.bodies:
        if isinstance(symbol, FunctionSymbol) and (
            symbol in rendering or "context" in symbol.name or annotation(symbol.node, "inclusion_tag")
        ):
            yield from _context(code, symbol)


def _in_spring(code: FileCode) -> Iterator[Access]:
    """A handler returns the name of its view."""
    for symbol, body in code.bodies.items():
        if isinstance(symbol, FunctionSymbol) and symbol.node.annotations and "String" in symbol.node.returns:
            for name in (text(step.value) for step in walk(body) if isinstance(step, nodes.Return)):
                if re.fullmatch(r"[\w/-]+", name):
                    yield Access(symbol.id, symbol.node.line, "render", f"{name.lstrip('/')}.html")
                    yield from _context(code, symbol)


def _context(code: FileCode, function: FunctionSymbol) -> Iterator[Access]:
    """Every value that the function gives a name in a dictionary or a call may reach its template."""
    for node in walk(code.bodies[function]):
        named: dict[str, nodes.Expression] = {}
        match node:
            case nodes.Record(entries):
                named = entries
            case nodes.Call(arguments=[nodes.Constant(str(name)), value]) if last_name(node) in _ADDS_TO_MODEL:
                named = {name: value}
            case nodes.Call(keywords=keywords) if last_name(node) in (*_RENDERS, "dict", "update"):
                named = keywords
            case nodes.Call(nodes.Name("locals")):
                named = {name: nodes.Name(name) for name in code.subjects.assigned_to(function)}
            case nodes.Assignment(nodes.Index([_, nodes.Constant(str(name))]), value):
                named = {name: value}
        for name, value in named.items():
            if subjects := code.subjects.of(value, function, function.node.end_line):
                yield Access(function.id, function.node.line, "context", name, subjects)
