"""When finding nothing is no "none", because the graph could not have shown what was asked for."""

from collections.abc import Sequence

from archmate.analysis.queries.query import Query
from archmate.analysis.queries.relations import edge_kinds, is_inverse
from archmate.analysis.queries.subjects import Subject, is_server
from archmate.analysis.queries.things import ENTRY_KINDS, Catalogue
from archmate.extractors.parts import EdgeKind, NodeKind
from archmate.graph.columns import NODE
from archmate.phrase import Phrase, listed

_ACCESSES: dict[NodeKind, tuple[EdgeKind, ...]] = {"table": ("reads", "writes"), "topic": ("publishes", "consumes")}
_NAMES = {
    "table": Phrase("table", "表"),
    "topic": Phrase("topic", "消息主题"),
    "entity": Phrase("entity", "实体"),
    "endpoint": Phrase("endpoint", "接口"),
}
_EXPECTED = ("table", "entity", "endpoint")
"""Whoever asks for these believes that there are some, so none at all is likelier a framework that is not read."""
_NONE_RECOGNISED = Phrase("That cannot be told: no {} was recognised here.", "无法判断：没有识别出任何{}。")
_NOT_SUCH = Phrase("That cannot be told: {} was not recognised as a {}.", "无法判断：{} 未被识别为{}。")
_NO_ACCESS = Phrase("That cannot be told: no use of a {} was recognised here.", "无法判断：没有识别出任何对{}的访问。")
_UNTOUCHED = Phrase(
    "That cannot be told: the code that uses {} was not recognised.", "无法判断：没有识别出访问 {} 的代码。"
)
_BY_FILE = Phrase(
    "That cannot be told: the use of a library is known only for whole files.",
    "无法判断：只能确定哪些文件使用了某个库。",
)
_UNMEASURED = Phrase(
    "That cannot be told: the source gives nothing to rank them by.", "无法判断：源码中没有可供排序的依据。"
)
_NAMED = 3


def why_unseen(catalogue: Catalogue, query: Query, subjects: Sequence[Subject]) -> Phrase | None:
    """For a query that found nothing. None if that is its answer."""
    if query.answer != "yes-no" and query.kind in _EXPECTED and not catalogue.graph.of_kind(query.kind):  # type: ignore[arg-type]
        return _NONE_RECOGNISED.fill(_NAMES[query.kind])
    if query.kind == "job" and query.answer == "list" and not (query.relation or query.within):
        return _NONE_RECOGNISED.fill(Phrase("such job", "此类任务"))
    if query.kind == "language" and not query.name:
        return _NONE_RECOGNISED.fill(Phrase("language", "编程语言"))
    if query.rank and catalogue.things(query.kind) and not (query.relation or query.within or query.name or query.role):
        return _UNMEASURED
    if not query.relation or query.negate or query.relation in ("maps", "related-to", "handles", "owned-by"):
        return None
    if query.kind in (*ENTRY_KINDS, "function") and all(subject.kind == "library" for subject in subjects):
        return _BY_FILE
    if query.kind != "service" and not is_inverse(query.relation) and all(map(is_server, subjects)):
        return _UNTOUCHED.fill(subjects[0].name)
    graph = catalogue.graph
    for kind, accesses in _ACCESSES.items():
        is_access = set(edge_kinds(query.relation)) <= set(accesses)
        if is_inverse(query.relation):
            if query.kind != kind:
                continue
            ends = list(graph.of_kind(kind))
        elif is_access or all(subject.kind == kind for subject in subjects):
            nodes = [number for subject in subjects for number in subject.nodes]
            entities = (number for number in nodes if graph.kinds[number] == NODE["entity"])
            nodes += [table for entity in entities for table in catalogue.linked(entity, "maps")]
            ends = [number for number in nodes if graph.kinds[number] == NODE[kind]]
            if not ends and all(subject.kind != "*" for subject in subjects):
                return _NOT_SUCH.fill(subjects[0].name, _NAMES[kind])
        else:
            continue
        untouched = [end for end in ends if not any(catalogue.linked(end, access) for access in accesses)]
        if not ends:
            return _NO_ACCESS.fill(_NAMES[kind])
        if 2 * len(untouched) >= len(ends):
            return _UNTOUCHED.fill(listed(graph.names[end] for end in untouched[:_NAMED]))
    return None
