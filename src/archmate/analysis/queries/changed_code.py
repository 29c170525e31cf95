"""The nodes that differ from an earlier state of the repository."""

from archmate.analysis.comparison import Base, changed_lines
from archmate.analysis.queries.answer import Caveat
from archmate.analysis.queries.texts import text_of
from archmate.analysis.queries.things import Catalogue
from archmate.analysis.queries.wording import some_of
from archmate.extractors.http.find import find_routes
from archmate.graph.codebase import Codebase
from archmate.graph.columns import NODE, NONE
from archmate.phrase import Phrase, counted

_OTHER_FILES = Phrase(
    "{} changed too, and being no source code, what they affect is not followed.",
    "另有 {}发生变化，它们不是源代码，其影响未被追踪。",
)
_REMOVED = Phrase("No longer served, and any callers are not listed: {}.", "以下接口已不再提供，其调用方未列出：{}。")


def changed_nodes(catalogue: Catalogue, base: Base) -> tuple[set[int], list[Caveat]]:
    """The innermost declarations around the changed lines, and what used a declaration that is now gone."""
    now, earlier, graph = catalogue.codebase.repository, base.codebase, catalogue.graph
    earlier_path = {new: old for old, new in base.renames.items()}
    changed: set[int] = set()
    edited, others = [], []
    for path in now.paths:
        text, old = text_of(now, path), text_of(earlier.repository, earlier_path.get(path, path)) if earlier else None
        if text is None or (text == old and path not in earlier_path):
            continue
        edited.append(earlier_path.get(path, path))
        lines = changed_lines(old or "", text)
        if path in catalogue.codebase.files:
            changed.update(number for line in lines for number in _around(catalogue, path, line))
        else:
            placed = (edge for edge, file in enumerate(graph.edge_files) if graph.paths[file] == path)
            users = [graph.edge_sources[e] for e in placed if graph.kinds[graph.edge_sources[e]] == NODE["function"]]
            changed.update(users)
            others += [] if users else [path]
    if earlier:
        deleted = [path for path in earlier.files if not now.exists(path) and not now.is_absent(path)]
        for path in filter(earlier.files.__contains__, [*edited, *deleted]):
            changed.update(_users_of_what_is_gone(catalogue, base, path))
    gaps = [Caveat(_OTHER_FILES.fill(counted(len(others), "file", "个文件")), path) for path in others[:1]]
    if earlier and (edited or deleted):
        gaps += _removed_endpoints(catalogue.codebase, earlier)
    return changed - {NONE}, gaps


def _removed_endpoints(now: Codebase, earlier: Codebase) -> list[Caveat]:
    kept, before = (
        {f"{endpoint.method} {endpoint.path}" for endpoint in find_routes(state, follow_calls=False).endpoints}
        for state in (now, earlier)
    )
    return [Caveat(_REMOVED.fill(some_of(gone)))] if (gone := sorted(before - kept)) else []


def _around(catalogue: Catalogue, path: str, line: int) -> list[int]:
    """A type stands for its fields, which any of its methods may read. An import changes nothing by itself."""
    graph = catalogue.graph
    block = graph.in_file(path)
    written = [
        n for n in block[1:] if graph.kinds[n] in (NODE["type"], NODE["function"]) and "generated" not in graph.tags(n)
    ]
    texts = (catalogue.codebase.repository.read(path) or "").split("\n")
    while (
        line < len(texts) and texts[line - 1].lstrip().startswith("@") and all(graph.lines[n] != line for n in written)
    ):
        line += 1  # an annotation belongs to what follows it
    spans = {
        n: graph.details.get(n, {}).get("span") for n in block if graph.kinds[n] in (NODE["endpoint"], NODE["job"])
    }
    if inline := [n for n, span in spans.items() if span and span[0] == path and span[1] <= line <= span[2]]:
        return inline
    registered = [number for number in spans if graph.lines[number] == line]
    if around := [number for number in written if graph.lines[number] <= line <= graph.end_lines[number]]:
        inner = min(reversed(around), key=lambda number: graph.end_lines[number] - graph.lines[number])
        # Any other line of a function that registers routes may set their prefix or their guard.
        set_up = [number for number in spans if graph.lines[inner] <= graph.lines[number] <= graph.end_lines[inner]]
        return graph.inside(inner) + (registered or set_up)
    is_import = any(imported.line == line for imported in catalogue.codebase.files[path].imports)
    return [] if is_import else [block[0], *registered]


def _users_of_what_is_gone(catalogue: Catalogue, base: Base, path: str) -> list[int]:
    assert base.codebase
    graph, before = catalogue.graph, base.codebase
    declared = [before.program.module(path), *before.program.module(path).declared]
    gone = [symbol.id for symbol in declared if graph.number(symbol.id) == NONE]
    edges = (edge for id in gone for edge in before.graph.incoming(id, "calls", "references", "extends", "overrides"))
    return [graph.number(edge.source) for edge in edges]
