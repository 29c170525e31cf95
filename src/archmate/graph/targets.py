"""Which nodes a command's TARGET names: a symbol, a file, a table, a topic or an endpoint."""

import re
from collections.abc import Iterable

from archmate.errors import UsageError
from archmate.extractors.parts import Node, file_id
from archmate.graph.code_graph import Graph
from archmate.graph.packed import PackedGraph
from archmate.phrase import Phrase

_ENDPOINT = re.compile(r"(?:([A-Za-z]+|\*)\s+)?(/\S*)")
_PARAMETER = re.compile(r"\{[^/]*\}|<[^/]*>|(?<=/):\w+")
_MAX_SUGGESTIONS = 5


def find_targets(graph: Graph, written: str) -> list[Node]:
    """All that bear the name, tests only if nothing else does. If there is none, the error offers the nearest."""
    if found := matching(graph, written):
        return found
    nearest = near_misses(graph, written)
    hint = Phrase(" The closest are: {}.", "最接近的是：{}。").fill(", ".join(nearest)) if nearest else ""
    raise UsageError(
        Phrase("There is no symbol, file, table or endpoint {!r}.{}", "没有名为 {!r} 的符号、文件、表或接口。{}").fill(
            written, hint
        )
    )


def matching(graph: Graph, written: str) -> list[Node]:
    """The exact spelling wins over one that differs in letter case. A job yields to the function of its name."""
    written = written.strip()
    for find in (_by_id, _endpoints, _files, _named, _in_any_case):
        if found := list({node.id: node for node in find(graph, written)}.values()):
            functions = {node.id.partition(":")[2] for node in found if node.kind == "function"}
            found = [node for node in found if node.kind != "job" or node.id.partition(":")[2] not in functions]
            return [node for node in found if node.role != "test"] or found
    return []


def near_misses(graph: Graph, written: str) -> list[str]:
    from difflib import get_close_matches

    if _ENDPOINT.fullmatch(written):
        names = {node.name for node in graph.nodes("endpoint")}
    elif "/" in written:
        names = set(graph.linking.sources.files)
    else:
        owner, _, member = written.rpartition(".")
        members = {child.qualified for node in graph.named(owner, "type") for child in graph.children(node.id)}
        names = members or {*graph.linking.code.names(), *(node.name for node in graph.nodes("table", "topic"))}
        written = written if members else member
    return get_close_matches(written, sorted(names), _MAX_SUGGESTIONS)


def with_members(graph: Graph, nodes: Iterable[Node]) -> list[str]:
    """Their ids, and those of all that is declared in the files and types among them."""
    packed = graph.linking.shared(PackedGraph)
    inside = (packed.id(number) for node in nodes for number in packed.inside(packed.number(node.id)))
    return list(dict.fromkeys(inside))


def _by_id(graph: Graph, written: str) -> list[Node]:
    return [node] if ":" in written and (node := graph.node(written)) else []


def _endpoints(graph: Graph, written: str) -> list[Node]:
    """Parameters may have other names. With no method, or none that fits but `ANY`, the path decides."""
    if not (parts := _ENDPOINT.fullmatch(written)):
        return []
    method, path = (parts[1] or "").upper(), parts[2]
    listed = [(*node.name.partition(" ")[::2], node) for node in graph.nodes("endpoint")]
    for spell in (str, _shape):
        for methods in ((method,), ("ANY", "*")):
            fitting = [
                node for verb, own, node in listed if spell(own) == spell(path) and (not method or verb in methods)
            ]
            if fitting:
                return fitting
    return []


def _shape(path: str) -> str:
    return _PARAMETER.sub("{}", path).rstrip("/")


def _files(graph: Graph, written: str) -> list[Node]:
    """`shop/cart.py`, the end of such a path, or `cart.py:Cart.add` for a symbol in it."""
    place, _, symbol = re.sub("#|::", ":", written.replace("\\", "/")).removeprefix("./").partition(":")
    files = graph.linking.sources.files
    paths = [place] if place in files else [path for path in files if path.endswith(f"/{place}")]
    if symbol.isdecimal():
        return [node for path in paths if (node := graph.node(graph.linking.code.enclosing(path, int(symbol))))]
    if symbol:
        return [node for node in graph.named(symbol, "type", "function") if node.file in paths] if paths else []
    return [node for path in paths if (node := graph.node(file_id(path)))]


def _named(graph: Graph, written: str) -> list[Node]:
    """A symbol may be qualified by its package or its module, and may be a method that its type inherits."""
    name = re.sub("#|::", ".", written).partition("(")[0]
    parts = name.split(".")
    found = graph.named(name, "type", "function", "table", "topic", "job")
    for at in range(1, len(parts)):
        prefix = f".{'.'.join(parts[:at])}."
        found = found or [
            node
            for node in graph.named(".".join(parts[at:]), "type", "function")
            if prefix in f".{node.file.replace('/', '.')}" or prefix in f".{_package(graph, node)}."
        ]
    owners = graph.named(".".join(parts[:-1]), "type") if parts[1:] and not found else []
    for owner in owners:
        program = graph.linking.code.program
        for symbol in (symbol for symbol in program.module(owner.file).types if symbol.id == owner.id):
            members = (graph.node(member.id) for member in program.hierarchy.members(symbol, parts[-1]))
            found += [node for node in members if node and node.kind == "function"]
    return found


def _package(graph: Graph, node: Node) -> str:
    return graph.linking.sources.files[node.file].package


def _in_any_case(graph: Graph, written: str) -> list[Node]:
    wanted = written.lower()
    plain = wanted.rpartition(".")[2]
    names = [name for name in graph.linking.code.names() if name.lower() == plain]
    symbols = [node for name in names for node in graph.named(name, "type", "function")]
    return [
        *(node for node in graph.nodes("table", "topic") if node.name.lower() == wanted),
        *(node for node in symbols if f".{node.qualified.partition('(')[0].lower()}".endswith(f".{wanted}")),
    ]
