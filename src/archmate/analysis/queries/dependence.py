"""Whether one thing depends on another, and by which path."""

from collections.abc import Iterator
from itertools import product

from archmate.analysis.queries import caveats
from archmate.analysis.queries.answer import Answer, Item, Step
from archmate.analysis.queries.blind_spots import NO_CALLS_BETWEEN_SERVICES, has_unseen_links
from archmate.analysis.queries.relations import USES, Link, Relations
from archmate.analysis.queries.subjects import Subject, is_server, subjects_named
from archmate.analysis.queries.things import FOLDER_KINDS, Catalogue
from archmate.errors import UsageError
from archmate.graph.codebase import Codebase
from archmate.graph.columns import TEST
from archmate.phrase import Phrase, counted, listed

_RUNNABLE = ("function", "endpoint", "job")
_MAX_PAIRS = 64


def depends(codebase: Codebase, source: str, target: str, *, direct: bool = False) -> Answer:
    """The items are the places where it does so directly, or else the steps of the shortest path."""
    catalogue = Catalogue(codebase)
    users = subjects_named(catalogue, source)
    used = subjects_named(catalogue, target, FOLDER_KINDS if users[0].kind in FOLDER_KINDS else ())
    if used[0].kind == "library":
        users = [_with_its_imports(catalogue, user) for user in users]
    pairs = [
        (user, other) for user, other in product(users, used) if not user.nodes <= other.nodes or other.kind == "*"
    ]
    if not pairs:
        raise UsageError(f"{source} is {target}, or a part of it.")
    if len(pairs) > _MAX_PAIRS:
        raise UsageError("Too many things bear these names. Qualify them, as in Cart.add or shop/cart.py.")
    pairs = [
        (user if other.kind == "*" else user._replace(nodes=user.nodes - other.nodes), other) for user, other in pairs
    ]
    items, gaps, findings = [], [], []
    for user, other in pairs:
        links = _links(catalogue, user, other, direct)
        names = (user.title if len(users) > 1 else user.name, other.title if len(used) > 1 else other.name)
        of = " -> ".join(names) if len(pairs) > 1 else ""
        found = [item._replace(of=of) for item in _items(catalogue, links)]
        items += found
        findings += [_finding(*names, links, len(found))] if links else []
        if not links:
            gaps += caveats.of_users(catalogue, other.nodes, among=user.nodes)
            remote = {"table": "query", "topic": "message", "service": "request", "endpoint": "request"}
            gaps += caveats.of_kinds(catalogue, [remote.get(other.kind, "")], user.nodes)
            gaps += caveats.of_reading(codebase, other_languages=user.kind in FOLDER_KINDS, folder=user.file)
            gaps += caveats.of_unread_service(catalogue, user)
    if findings:
        return Answer(Phrase("Yes, {}.", "是的，{}。").fill(listed(findings, "; ", "；")), "yes", items, len(items), [])
    if users[0].kind == used[0].kind == "service" and not is_server(used[0]) and has_unseen_links(catalogue):
        return Answer(NO_CALLS_BETWEEN_SERVICES, None, [], 0, list(dict.fromkeys(gaps)), answered=False)
    if direct and (further := _links(catalogue, *pairs[0], direct=False)):
        said = Phrase("No, not directly, but {}.", "否，没有直接依赖，但 {}。")
        return Answer(
            said.fill(_finding(users[0].name, used[0].name, further, 0)), "no", [], 0, list(dict.fromkeys(gaps))
        )
    how = Phrase(" directly", "直接") if direct else Phrase(", directly or indirectly", "直接或间接")
    said = Phrase("No, {0} does not depend on {1}{2}.", "否，{0} 没有{2}依赖 {1}。")
    if gaps:
        said = Phrase(
            "No, in the code that could be read {0} does not depend on {1}{2}.",
            "否，在能够解析的代码中，{0} 没有{2}依赖 {1}。",
        )
    return Answer(said.fill(users[0].name, used[0].name, how), "no", [], 0, list(dict.fromkeys(gaps)))


def depend_on_each_other(codebase: Codebase, first: str, second: str, *, direct: bool = False) -> Answer:
    there, back = depends(codebase, first, second, direct=direct), depends(codebase, second, first, direct=direct)
    if there.yes_no != "yes" or back.yes_no != "yes":
        return there if there.yes_no != "yes" else back
    items = there.items + back.items
    return Answer(listed([there.headline, back.headline], " ", ""), "yes", items, len(items), [])


def _with_its_imports(catalogue: Catalogue, user: Subject) -> Subject:
    """The use of a library is known only for whole files, so the answer for a declaration names its file."""
    if user.kind not in ("type", "function"):
        return user
    return Subject(user.file, "file", frozenset(catalogue.graph.in_file(user.file)), user.file)


def _links(catalogue: Catalogue, user: Subject, used: Subject, direct: bool) -> list[Link]:
    tests = all(catalogue.graph.roles[number] == TEST for number in user.nodes)
    unit = "service" if user.kind == used.kind == "service" else "file" if user.kind != "type" else "symbol"
    near = Relations(
        catalogue, user.kind if user.kind in ("type", "function", "endpoint", "job") else "package", tests=tests
    )
    links = list(near.using(used, USES, among=user.nodes))
    if links or direct:
        return links
    far = Relations(
        catalogue, user.kind if user.kind in ("endpoint", "job") else "function", transitive=True, tests=tests
    )
    # Through an interface, one folder's code runs another's without depending on it.
    if user.kind not in FOLDER_KINDS or used.kind in ("table", "topic", "endpoint"):
        links = list(far.using(used, USES, among=user.nodes))[:1]
    consumers = (link for link in far.across_topics(used, consumes=False) if link.node in user.nodes)
    links = links or list(consumers)[:1]
    if links or user.kind in _RUNNABLE or used.kind in (*_RUNNABLE, "table", "topic"):
        return links
    kinds = [kind for kind in USES if kind != "requests" or unit == "service"]
    units = [unit, "module"] if user.kind == used.kind == "module" else [unit]  # a build passes dependencies on
    closure = (link for each in units for link in near.closure(used, kinds, catalogue.lifting(each), forwards=False))
    links = next(([link] for link in closure if link.node in user.nodes), [])
    return links or (_through_a_holder(far, user, used) if user.kind == used.kind == "type" else [])


def _through_a_holder(far: Relations, user: Subject, used: Subject) -> list[Link]:
    """The user may run, through an interface, a class that holds the other and calls only what a library gives it."""
    catalogue = far.catalogue
    holders = Relations(catalogue, "type").to("holds", used)
    inside = frozenset(number for holder in holders for number in catalogue.own_nodes(holder))
    for link in far.using(used._replace(nodes=inside), ["calls"], among=user.nodes):
        return [Link(link.node, [*link.path, Step(used.name, used.file, used.line)], is_direct=False)]
    return []


def _items(catalogue: Catalogue, links: list[Link]) -> Iterator[Item]:
    if links and not links[0].is_direct:
        yield from (Item(name, "step", file, line) for name, file, line in links[0].path)
        return
    by_file: dict[str, Link] = {}
    for link in links:
        by_file.setdefault(link.path[0].file, link)
    for link in by_file.values():
        first = link.path[0]
        yield Item(first.name, catalogue.thing(link.node).kind, first.file, first.line, path=link.path)


def _finding(user: str, used: str, links: list[Link], files: int) -> Phrase:
    path = links[0].path
    if links[0].is_direct:
        said = Phrase("{} uses {} directly in {}, first at {}:{}", "{} 直接依赖 {}，涉及 {}，首处在 {}:{}")
        return said.fill(user, used, counted(files, "file", "个文件"), path[0].file, path[0].line)
    said = Phrase("{} depends on {} indirectly: {}", "{} 间接依赖 {}：{}")
    return said.fill(user, used, " -> ".join(step.name for step in path))
