"""Endpoints as nodes of the graph, each leading to the code that handles it."""

from collections import Counter
from collections.abc import Iterator
from functools import cache

from archmate.extractors.http.endpoint import INLINE, Endpoint, HttpApi
from archmate.extractors.http.find import find_routes
from archmate.extractors.linking import Linking
from archmate.extractors.parts import Edge, Gap, Node, Part
from archmate.forking import Fork
from archmate.scanning.workers import start_aside

_FILES_WORTH_FREEING = 4000
"""Of more than these, the routes are found by a process whose end frees all that it loaded."""


def start(linking: Linking) -> None:
    """Another process stores the routes."""

    def store() -> None:
        find_routes(linking.sources, follow_calls=False)

    if not (running := linking.shared(_running)):
        linking.sources.save()  # or both processes would
        running += filter(None, [start_aside(store)])


def prepare(linking: Linking) -> None:
    if len(linking.sources.files) > _FILES_WORTH_FREEING:
        start(linking)
    _routes(linking)


def _running(_: Linking) -> list[Fork]:
    return []


def _routes(linking: Linking) -> HttpApi:
    running = linking.shared(_running)
    while running:
        running.pop().result()
    return find_routes(linking.sources, follow_calls=False)


def link(linking: Linking) -> Part:
    api, code = _routes(linking), linking.code
    nodes, edges = [], []

    @cache
    def functions(file: str) -> dict[tuple[int, int], str]:
        return {(node.line, node.end_line): node.id for node in code.part(file).nodes if node.kind == "function"}

    for endpoint, id in zip(api.endpoints, endpoint_ids(api.endpoints), strict=True):
        details: dict[str, object] = {
            "method": endpoint.method,
            "path": endpoint.path,
            "base_path": endpoint.base_path,
            "handler": endpoint.handler,
            "framework": endpoint.framework,
            "application": endpoint.application,
            "access": endpoint.access,
            "authentication": list(endpoint.authentication),
        }
        part, spans = code.part(endpoint.handler_file), []
        if handler := _handler(endpoint, part):
            edges.append(Edge(id, handler.id, "handles", endpoint.file, endpoint.line))
            details |= {"class": heir} if (heir := _serving_class(endpoint, handler, linking)) else {}
        elif endpoint.handler_end_line:
            details["span"] = endpoint.handler_file, endpoint.handler_line, endpoint.handler_end_line
            spans.append((endpoint.handler_file, endpoint.handler_line, endpoint.handler_end_line))
            edges += _inline_edges(id, endpoint, part)
        for file, first, last in endpoint.middleware:
            if called := functions(file).get((first, last)):
                edges.append(Edge(id, called, "calls", endpoint.file, endpoint.line))
            else:
                spans.append((file, first, last))
        details |= {"spans": spans} if spans else {}
        edges += _guard_edges(id, endpoint, linking)
        name = f"{endpoint.method} {endpoint.path}"
        nodes.append(Node(id, "endpoint", name, endpoint.file, endpoint.line, endpoint.line, details=details))
    gaps = [Gap("route", file, line, reason, code.enclosing(file, line)) for file, line, reason in api.unresolved]
    return Part(nodes, list(dict.fromkeys(edges)), gaps)


def endpoint_ids(endpoints: list[Endpoint]) -> Iterator[str]:
    """`endpoint:shop#GET /orders`, without the application where there is only one. Duplicates are numbered."""
    seen: Counter[str] = Counter()
    for endpoint in endpoints:
        application = f"{endpoint.application}#" if endpoint.application else ""
        id = f"endpoint:{application}{endpoint.method} {endpoint.path}"
        seen[id] += 1
        yield id if seen[id] == 1 else f"{id}~{seen[id]}"


def _handler(endpoint: Endpoint, part: Part) -> Node | None:
    """The function, or else the class that inherits the handler from a library."""
    line, ends = endpoint.handler_line, endpoint.handler_end_line
    here = [node for node in part.nodes if node.line == line and ends in (0, node.end_line)]
    if endpoint.handler == INLINE:  # on one line with what is around it, or a default export
        here = [node for node in here if node.name == "default"]
    name = endpoint.handler.rpartition(".")[2]
    return min(here, key=lambda node: (node.name != name, node.kind != "function"), default=None)


def _serving_class(endpoint: Endpoint, handler: Node, linking: Linking) -> str:
    """Its id, where what it runs may be inherited."""
    name = endpoint.handler.partition(".")[0]
    if handler.kind == "type":
        return handler.id
    if (
        "." not in endpoint.handler
        or handler.qualified.startswith(f"{name}.")
        or not handler.parent.startswith("type:")
    ):
        return ""
    files = linking.code.declaring(name)
    return f"type:{files[0]}#{name}" if len(files) == 1 else ""


def _guard_edges(id: str, endpoint: Endpoint, linking: Linking) -> Iterator[Edge]:
    """To those that are functions which the file of the route names."""
    for name in endpoint.authentication if endpoint.file in linking.sources.files else ():
        if name[:1].islower() and name.replace(".", "").isidentifier():
            program = linking.code.program
            meaning = program.names.lookup(program.module(endpoint.file), name)
            for symbol in meaning if isinstance(meaning, list) else ():
                if symbol.id.startswith("function:") and symbol.module.path:
                    yield Edge(id, symbol.id, "calls", endpoint.file, endpoint.line)


def _inline_edges(id: str, endpoint: Endpoint, part: Part) -> Iterator[Edge]:
    """A lambda or a local function has no node: its edges start at whatever is around it."""
    for edge in part.edges:
        if edge.kind in ("calls", "references") and endpoint.handler_line <= edge.line <= endpoint.handler_end_line:
            yield edge._replace(source=id)
