"""The gaps that could change an answer, and no others."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Sequence

from archmate.analysis.queries.answer import Caveat
from archmate.analysis.queries.relations import Links, Relations
from archmate.analysis.queries.subjects import Subject
from archmate.analysis.queries.things import Catalogue, Thing
from archmate.extractors.gap_reasons import phrased
from archmate.extractors.parts import Gap
from archmate.graph.codebase import Codebase
from archmate.graph.columns import NODE, NONE, TEST
from archmate.graph.trace import uses_by_shared_hooks
from archmate.languages.registry import LANGUAGES
from archmate.phrase import Phrase, counted, listed

GAPS_OF_KIND = {
    "endpoint": ("route",),
    "table": ("query",),
    "topic": ("message",),
    "consumer": ("message",),
    "service": ("deployment",),
}
"""What can hide a thing of each kind."""
GAPS_OF_EDGE = {
    "reads": "query", "writes": "query", "requests": "request", "publishes": "message", "consumes": "message",
}  # fmt: skip
_WHAT = {
    "route": ("route", "条路由"),
    "query": ("query", "条查询", "queries"),
    "request": ("outgoing request", "个对外请求"),
    "message": ("message destination", "个消息目的地"),
    "deployment": ("deployment setting", "处部署配置"),
    "call": ("call", "处调用"),
    "import": ("import", "个导入"),
    "type": ("type hierarchy", "处继承关系", "type hierarchies"),
    "file": ("declaration", "个声明"),
}
_NAMED = 3


def of_kinds(catalogue: Catalogue, kinds: Collection[str], inside: Container[int] | None = None) -> list[Caveat]:
    graph = catalogue.graph
    return summed(
        gap
        for gap, node in graph.gaps_of(*kinds)
        if node == NONE or (graph.roles[node] != TEST and (inside is None or node in inside))
    )


def of_users(
    catalogue: Catalogue,
    used: Collection[int],
    *,
    known: Container[int] = (),
    among: Container[int] | None = None,
    tests: bool = False,
) -> list[Caveat]:
    """The unresolved calls and imports that bear the name of something in `used`, outside the `known` users."""
    graph, files = catalogue.graph, catalogue.codebase.files
    symbols = [number for number in used if graph.kinds[number] in (NODE["type"], NODE["function"])]
    families = {LANGUAGES[files[graph.paths[file]].language].family for file in {graph.files[n] for n in symbols}}
    methods = {graph.names[number] for number in symbols if graph.owners[number] != NONE}
    named = {graph.names[number] for number in symbols if graph.owners[number] == NONE}
    return summed(
        gap
        for gap, node in graph.gaps_named(methods, named)
        if node not in known
        and node not in used
        and (among is None or node in among)
        and LANGUAGES[files[gap.file].language].family in families
        and (tests or node == NONE or graph.roles[node] != TEST)
    )


def of_relation(
    relations: Relations, edges: Collection[str], subject: Subject, links: Links, inverse: bool
) -> list[Caveat]:
    catalogue, kind = relations.catalogue, relations.kind
    sought = {kind, subject.kind}
    if subject.kind == "*" and len(subject.nodes) < len(catalogue.graph.kinds):
        sought.update(catalogue.thing(number).kind for number in list(subject.nodes)[:1])
    remote = {GAPS_OF_EDGE[edge] for edge in edges if len(edges) == 1 and edge in GAPS_OF_EDGE}
    remote |= {gap for name, gap in (("table", "query"), ("topic", "message")) if name in sought}
    if "requests" in edges and not remote and (kind == "service" or (kind if inverse else subject.kind) == "endpoint"):
        remote.add("request")
    if edges in (("relates",), ("handles",), ("maps",)):
        return []
    if inverse:
        local = {"call"} if "calls" in edges and kind in ("symbol", "type", "function") else set()
        local |= {"import"} if "imports" in edges and kind in ("library", "module", "package", "file") else set()
        # Code uses a table or a topic through its calls, so a gap in what it calls can hide one.
        is_followed = kind in ("table", "topic") and subject.kind != "*"
        inside = relations.reach(subject).numbers if is_followed else subject.nodes
        return of_kinds(catalogue, remote | local, inside) + of_unread_service(catalogue, subject)
    gaps = of_kinds(catalogue, remote | ({"type"} if "extends" in edges and len(edges) == 2 else set()))
    if "calls" in edges and subject.kind in ("type", "function", "file", "role"):
        known = {number for thing in links for number in catalogue.own_nodes(thing)}
        gaps += of_users(catalogue, subject.nodes, known=known)
    if kind == "endpoint" and subject.kind in ("table", "entity"):
        gaps += _of_shared_hooks(catalogue, edges, subject, links)
    return gaps


def _of_shared_hooks(catalogue: Catalogue, edges: Collection[str], subject: Subject, links: Links) -> list[Caveat]:
    """Unless most endpoints are listed, what their middleware does to the table is left out as rare."""
    graph = catalogue.graph
    said = Phrase(
        "{}, which most endpoints run, may also do so on a rare branch.", "多数接口共用的 {} 在少见的分支上也可能如此。"
    )
    tables = subject.nodes.union(*(catalogue.linked(number, "maps") for number in subject.nodes))
    uses = uses_by_shared_hooks(graph) if 2 * len(links) <= len(graph.of_kind("endpoint")) else []
    paths = (use.path for use in uses if graph.number(use.path[-1].id) in tables and use.path[-1].via in edges)
    return [Caveat(said.fill(path[0].name), path[-1].file, path[-1].line) for path in paths]


def of_unread_service(catalogue: Catalogue, subject: Subject) -> list[Caveat]:
    if subject.kind != "service" or any(catalogue.graph.kinds[number] == NODE["file"] for number in subject.nodes):
        return []
    return [Caveat(Phrase("No source of {} was read.", "未读取 {} 的任何源码。").fill(subject.name))]


def of_access(endpoints: Sequence[Thing]) -> Caveat:
    said = Phrase("The access of {} could not be worked out, such as {}.", "有 {}无法确定是否需要认证，例如 {}。")
    first = endpoints[0]
    return Caveat(said.fill(counted(len(endpoints), "endpoint", "个接口"), first.name), first.file, first.line)


def of_reading(codebase: Codebase, *, other_languages: bool, folder: str = "") -> list[Caveat]:
    """Files that were not read. Code in another language can meet this code only over a network or in a database."""
    coverage, prefix = codebase.coverage, f"{folder}/" if folder else ""
    caveats = []
    unread = [problem for problem in coverage.skipped + coverage.partly_parsed if problem.file.startswith(prefix)]
    if unread:
        said = Phrase("{} could not be read whole, such as this one ({}).", "{}未能完整读取，例如此文件（{}）。")
        caveats.append(Caveat(said.fill(counted(len(unread), "file", "个文件"), unread[0].reason), unread[0].file))
    languages = [
        Phrase("{} ({})", "{}（{}）").fill(language.name, listed(folders[:_NAMED]))
        for language in (coverage.other_languages if other_languages else ())
        if (folders := [place for place in language.folders if f"{place}/".startswith(prefix)])
    ]
    if languages:
        caveats.append(
            Caveat(
                Phrase("Code in these languages is not read: {}.", "以下语言的代码未读取：{}。").fill(listed(languages))
            )
        )
    return caveats


def summed(gaps: Iterable[Gap]) -> list[Caveat]:
    by_kind = defaultdict(list)
    for gap in gaps:
        by_kind[gap.kind].append(gap)
    said = Phrase("{} could not be resolved, such as: {}.", "{}未能解析，例如：{}。")
    return [
        Caveat(said.fill(counted(len(found), *_WHAT[kind]), _examples(found)), found[0].file, found[0].line)
        for kind, found in by_kind.items()
    ]


def _examples(gaps: list[Gap]) -> Phrase:
    return listed(list(dict.fromkeys(phrased(gap.name.rstrip(".")) for gap in gaps))[:_NAMED], "; ", "；")
