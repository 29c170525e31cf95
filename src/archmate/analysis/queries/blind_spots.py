"""When finding nothing is no "none", because the graph may not have shown what was asked for.

What code uses is known from the language. All else rests on a framework being recognised. Whoever asks which such
things there are believes that there are some, so an empty list is likelier a way of writing them that is not read.
"""

from collections.abc import Sequence

from archmate.analysis.queries.listings import IDLE_LINKS
from archmate.analysis.queries.query import Query
from archmate.analysis.queries.relations import is_inverse
from archmate.analysis.queries.subjects import Subject, is_server
from archmate.analysis.queries.things import ENTRY_KINDS, FOLDER_KINDS, Catalogue
from archmate.analysis.queries.wording import noun_of
from archmate.extractors.parts import EdgeKind, NodeKind
from archmate.phrase import Phrase

_ACCESSES: dict[NodeKind, tuple[EdgeKind, ...]] = {"table": ("reads", "writes"), "topic": ("publishes", "consumes")}
_BY_FRAMEWORKS = ("table", "entity", "topic", "job", "consumer")
_OF_FRAMEWORKS = (
    "reads",
    "writes",
    "publishes",
    "consumes",
    "maps",
    "related-to",
    "points-to",
    "pointed-to-by",
    "handles",
)
_NONE_RECOGNISED = Phrase("That cannot be told: no {} was recognised here.", "无法判断：没有识别出任何{}。")
_NONE_FOUND = Phrase(
    "That cannot be told: none was found, but only the usual ways of the known frameworks are recognised.",
    "无法判断：没有找到，但只能识别已知框架的常见写法。",
)
_NO_SUCH_NAME = Phrase(
    "Nothing of that kind here is named or marked like {}.", "此仓库中没有名称或标记匹配 {} 的此类内容。"
)
_BY_FILE = Phrase(
    "That cannot be told: the use of a library is known only for whole files.",
    "无法判断：只能确定哪些文件使用了某个库。",
)
_NO_IMPORT = Phrase(
    "That cannot be told: no import of {} was found, but it may have another name there, or need none.",
    "无法判断：没有找到对 {} 的导入，但它可能以别的名称被导入，或无需导入。",
)
_UNMEASURED = Phrase(
    "That cannot be told: the source gives nothing to rank them by.", "无法判断：源码中没有可供排序的依据。"
)
_UNTYPED = Phrase(
    "That cannot be told: {} declares no field or parameter of a type of this repository.",
    "无法判断：{} 没有声明类型属于此仓库的字段或构造参数。",
)
_NOTHING_SURELY_UNUSED = Phrase(
    "That cannot be told: nothing is surely unused, but whatever a framework might call was counted as used.",
    "无法判断：没有确定无人使用的代码，但凡是框架可能调用的都算作了有人使用。",
)
NO_CALLS_BETWEEN_SERVICES = Phrase(
    "That cannot be told: no call or message between these services was recognised.",
    "无法判断：没有识别出这些服务之间的任何调用或消息。",
)


def why_unseen(catalogue: Catalogue, query: Query, subjects: Sequence[Subject]) -> Phrase | None:
    """For a query that found nothing. None if that is its answer."""
    is_about_one = query.answer == "yes-no" and query.within and query.within.partition(":")[0] not in FOLDER_KINDS
    if query.without == "users" and not is_about_one:
        return _NOTHING_SURELY_UNUSED
    if query.rank or query.kind == "field":
        return _UNMEASURED if query.rank else None if query.name else _NONE_FOUND
    if query.negate or query.without or query.relation == "owned-by":
        return None if catalogue.things(_listed_kind(query)) else _NONE_RECOGNISED.fill(noun_of(_listed_kind(query)))
    return _why_unrelated(catalogue, query, subjects) if query.relation else _why_none(catalogue, query)


def has_unseen_links(catalogue: Catalogue) -> bool:
    """Services that are deployed together and never talk do so in a way that is not read."""
    from archmate.extractors.service_map import service_map_of

    links = catalogue.codebase.graph.linking.shared(service_map_of).links
    is_talk = (link.target.path or link.target.kind == "broker" for link in links if link.kind not in IDLE_LINKS)
    return not any(is_talk)


def _listed_kind(query: Query) -> str:
    return "endpoint" if query.kind == "request" else query.kind


def _why_none(catalogue: Catalogue, query: Query) -> Phrase | None:
    if query.kind in ("cycle", "request") or (query.answer == "yes-no" and query.kind != "endpoint"):
        return None
    if query.kind != "language" and not catalogue.things(query.kind):
        return _NONE_RECOGNISED.fill(noun_of(query.kind))
    sought = query.name or query.path or (query.tag if query.kind != "job" else None)
    if query.answer == "yes-no" or query.method or query.access:
        return None
    return _NO_SUCH_NAME.fill(sought) if sought else _NONE_FOUND


def _why_unrelated(catalogue: Catalogue, query: Query, subjects: Sequence[Subject]) -> Phrase | None:
    relation, ends = query.relation or "", {query.kind, *(subject.kind for subject in subjects)}
    if relation == "held-by":
        return _UNTYPED.fill(subjects[0].name)
    if query.kind in (*ENTRY_KINDS, "function") and all(subject.kind == "library" for subject in subjects):
        return _BY_FILE
    if query.kind == "service" and ends <= {"service", "*", "endpoint"} and has_unseen_links(catalogue):
        return NO_CALLS_BETWEEN_SERVICES
    if query.name and query.answer != "yes-no":
        return _NO_SUCH_NAME.fill(query.name)
    if all(subject.kind == "library" and not subject.imports for subject in subjects) and relation != "implements":
        return _NO_IMPORT.fill(subjects[0].name)
    is_a_server = query.kind != "service" and not is_inverse(relation) and all(map(is_server, subjects))
    if query.kind == "endpoint" and (is_inverse(relation) or query.transitive) and query.answer != "yes-no":
        return _NONE_FOUND
    is_a_class = relation == "uses" and query.kind in ("symbol", "type", "file") and "entity" in ends
    if is_a_class or not (is_a_server or relation in _OF_FRAMEWORKS or not ends.isdisjoint(_BY_FRAMEWORKS)):
        return None
    is_seen = all(_is_mostly_seen(catalogue, kind) for kind in _ACCESSES if kind in ends)
    return None if query.answer == "yes-no" and is_seen and not ends.isdisjoint(_ACCESSES) else _NONE_FOUND


def _is_mostly_seen(catalogue: Catalogue, kind: NodeKind) -> bool:
    """Whether code that uses them was found for most tables, or most topics."""
    ends = catalogue.graph.of_kind(kind)
    return 2 * sum(any(catalogue.linked(end, access) for access in _ACCESSES[kind]) for end in ends) > len(ends)
