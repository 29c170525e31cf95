"""What a name in a query stands for. Several things may bear one name, and each is then a subject of its own."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, get_args

from archmate.analysis.queries.answer import UnknownNameError
from archmate.analysis.queries.libraries import libraries_named
from archmate.analysis.queries.query import Kind, Role
from archmate.analysis.queries.roles import files_of_role
from archmate.analysis.queries.things import FOLDER_KINDS, Catalogue, Thing
from archmate.analysis.queries.wording import ROLE_NAMES, any_of
from archmate.errors import UsageError
from archmate.graph.columns import NODE, NONE, TEST
from archmate.graph.targets import matching, near_misses
from archmate.languages.facts import Use
from archmate.phrase import Phrase

_MAX_NAME = 500
_MAX_NAMESAKES = 500
"""Each is answered for, and each may use all the others through an interface, so the cost can be their square."""
_TOO_MANY = Phrase(
    "{:,} things bear the name {}. Qualify it, as in Cart.add or shop/cart.py.",
    "有 {:,} 个对象名为 {}。请写得更具体，如 Cart.add 或 shop/cart.py。",
)
_MAX_SUGGESTIONS = 5
_NOT_SOURCE = Phrase(
    "{} is not source code that is read, so its uses are unknown.", "{} 不是可读取的源码，无法得知其使用情况。"
)
_NO_SUCH_ROUTE = Phrase("No endpoint {} was recognised.", "没有识别出接口 {}。")
_NOT_DECLARED = Phrase(
    "No method {} is declared. Fields, and methods inherited from a library, are not followed: ask about the type.",
    "没有声明方法 {}。字段以及从库继承的方法不会被追踪，请改问其所属的类型。",
)
_LEAD_IN_SIZE = 20
"""Beside a module with this many times its code, such as the one that it tests, a module is not what is meant."""


class Subject(NamedTuple):
    name: str
    kind: str
    nodes: frozenset[int]
    """With all that is inside it."""
    file: str = ""
    line: int = 0
    imports: Sequence[Use] = ()
    """Of a library: where it is imported."""

    @property
    def title(self) -> str:
        """What tells it from its namesakes."""
        return f"{self.name} ({self.file})" if self.file and self.file != self.name else self.name


def subjects_named(catalogue: Catalogue, written: str, preferred: Sequence[str] = ()) -> list[Subject]:
    """`KIND:NAME` settles the kind, and `KIND:*` or `role:ROLE` stands for all of them at once."""
    written = written.strip()
    kinds: Sequence[str]
    prefix, _, name = written.partition(":")
    if len(written) > _MAX_NAME or not written:
        raise UsageError(f"A name must have from 1 to {_MAX_NAME} characters.")
    if prefix == "role":
        return [_of_role(catalogue, name)]
    if prefix not in get_args(Kind):
        name, kinds = written, ()
    elif name == "*":
        return [_all_of_kind(catalogue, prefix)]
    elif (number := catalogue.graph.number(written)) != NONE:
        return _grouped(catalogue, [number])
    else:
        kinds, preferred = (prefix,), (prefix,)
    ways = sorted(_WAYS, key=lambda way: way[0].isdisjoint(preferred))
    for found_kinds, find in ways:
        if kinds and found_kinds.isdisjoint(kinds):
            continue
        if found := find(catalogue, name, kinds or preferred):
            return found
    raise UnknownNameError(written, _nearest(catalogue, name), _why_not_followed(catalogue, name))


def _why_not_followed(catalogue: Catalogue, name: str) -> Phrase | None:
    """For what may be in the repository, though the graph has no node for it."""
    graph = catalogue.graph
    if name in catalogue.codebase.repository:
        return _NOT_SOURCE
    if name.rpartition(" ")[2].startswith("/"):
        return _NO_SUCH_ROUTE
    return _NOT_DECLARED if graph.named(name.rpartition(".")[0], "type") else None


def _declared_places(catalogue: Catalogue, name: str, preferred: Sequence[str]) -> list[Subject]:
    """A service, a module of the build or a folder, by its very name."""
    graph, wanted = catalogue.graph, name.lower()
    numbers = [number for number in graph.of_kind("service", "module") if wanted in _spellings(catalogue, number)]
    folders = _folders(catalogue, [name.replace("\\", "/").removeprefix("./").strip("/")])
    places = _places(catalogue, numbers)
    is_only_an_alias = all(place.name.lower() != wanted and place.file != name for place in places)
    if folders and (is_only_an_alias or (preferred[:1] != ("service",) and all(p.file != name for p in places))):
        return folders
    return places


def _spellings(catalogue: Catalogue, number: int) -> list[str]:
    details = catalogue.graph.details.get(number, {})
    names = (
        catalogue.graph.names[number],
        details.get("artifact", ""),
        details.get("product", ""),
        *details.get("aliases", ()),
    )
    build_file = catalogue.graph.file(number) if catalogue.graph.kinds[number] == NODE["module"] else ""
    return [name.lower() for name in (*names, build_file) if name]


def _symbols(catalogue: Catalogue, name: str, preferred: Sequence[str]) -> list[Subject]:
    graph = catalogue.graph
    nodes = matching(graph, name)
    if "table" in preferred or "topic" in preferred or "entity" in preferred:
        nodes += [node for node in graph.nodes("table", "topic", "entity") if node.name.lower() == name.lower()]
    nodes = [node for node in nodes if node.kind in preferred] or nodes
    if (count := len({(node.name, node.file) for node in nodes})) > _MAX_NAMESAKES:
        raise UsageError(_TOO_MANY.fill(count, name))
    return _grouped(catalogue, list(dict.fromkeys(graph.number(node.id) for node in nodes)))


def _packages(catalogue: Catalogue, name: str, _preferred: Sequence[str]) -> list[Subject]:
    """By the end of a dotted name or of a path. Of those that fit, the outermost."""
    ending = "/" + re.sub(r"[.\\]", "/", name.lower()).strip("/") + "/"
    folders = set()
    for package in catalogue.files_by_thing("package"):
        if (start := f"/{package.file.lower()}/".replace(".", "/").find(ending)) >= 0:
            folders.add(package.file[: start + len(ending) - 2])
    found = _folders(catalogue, sorted(folders))
    roles = catalogue.graph.roles
    found = [place for place in found if any(roles[number] != TEST for number in place.nodes)] or found
    depth = min((place.file.count("/") for place in found), default=0)
    return [place._replace(name=name) for place in found if place.file.count("/") == depth]


def _places_with_word(catalogue: Catalogue, name: str, _preferred: Sequence[str]) -> list[Subject]:
    """`portal` for apollo-portal. Of those that have the word, the ones with the fewest others."""
    wanted, spare = f"-{_dashed(name)}-", defaultdict(list)
    for number in catalogue.graph.of_kind("service", "module") if wanted != "--" else ():
        if wanted in (own := f"-{_dashed(catalogue.graph.names[number])}-"):
            spare[own.count("-")].append(number)
    found = _places(catalogue, spare[min(spare)]) if spare else []
    sizes = [sum(not catalogue.graph.roles[number] for number in place.nodes) for place in found]
    return [place for place, size in zip(found, sizes, strict=True) if size * _LEAD_IN_SIZE >= max(sizes)]


def _libraries(catalogue: Catalogue, name: str, _preferred: Sequence[str]) -> list[Subject]:
    """A library that a build file declares, or a name that is imported from outside the repository."""
    graph, wanted = catalogue.graph, f"-{_dashed(name)}-"
    numbers = libraries_named(graph, name, graph.of_kind("library"), together=True)
    uses = catalogue.codebase.external_imports
    is_named = re.compile(rf"{re.escape(wanted[:-1])}\d*-")  # as okhttp3 is
    fitting = {own for own in {use.name for use in uses} if is_named.search(f"-{_dashed(own)}-")}
    fitting = {own for own in fitting if is_named.match(f"-{_dashed(own)}-")} or fitting
    imports = [use for use in uses if use.name in fitting]
    return [Subject(name, "library", frozenset(numbers), imports=imports)] if numbers or imports else []


_WAYS: list[tuple[frozenset[str], Callable[[Catalogue, str, Sequence[str]], list[Subject]]]] = [
    (frozenset(FOLDER_KINDS), _declared_places),
    (frozenset(get_args(Kind)) - {*FOLDER_KINDS, "library"}, _symbols),
    (frozenset({"service", "module"}), _places_with_word),
    (frozenset({"package", "module"}), _packages),
    (frozenset({"library"}), _libraries),
]
"""In the order in which they are tried, unless the query prefers some kinds."""


def _dashed(name: str) -> str:
    return re.sub(r"[\W_]+", "-", name.lower()).strip("-")


def _places(catalogue: Catalogue, numbers: list[int]) -> list[Subject]:
    """A service and the module that builds it are one."""
    graph = catalogue.graph
    found: dict[str, Subject] = {}
    for thing in map(catalogue.thing, numbers):
        if thing.kind == "service":
            # Without the libraries that it is built with, which others may share.
            path = graph.details[thing.number].get("path")
            folder = "" if path in (None, ".") else path
            paths = [file for file in catalogue.own_files(thing) if file.startswith(folder and f"{folder}/")]
            nodes = {thing.number, *catalogue.nodes_in(paths), *_folder_nodes(catalogue, paths, folder or None)}
        else:
            folder = thing.file.rpartition("/")[0]
            nodes = {thing.number, *_nodes_under(catalogue, folder)}
        key = folder or thing.name
        earlier = found.get(key) or Subject(thing.name, thing.kind, frozenset(), folder)
        found[key] = earlier._replace(nodes=earlier.nodes | nodes)
    return list(found.values())


def _folders(catalogue: Catalogue, folders: Iterable[str]) -> list[Subject]:
    found = ((folder, _nodes_under(catalogue, folder)) for folder in folders if folder)
    return [Subject(folder, "package", frozenset(nodes), folder) for folder, nodes in found if nodes]


def _nodes_under(catalogue: Catalogue, folder: str) -> list[int]:
    paths = catalogue.files_under(folder)
    if not paths:
        return []
    graph, prefix = catalogue.graph, f"{folder}/" if folder else ""
    services = [
        number
        for number in graph.of_kind("service")
        if (path := graph.details.get(number, {}).get("path")) and f"{path}/".startswith(prefix)
    ]
    return catalogue.nodes_in(paths) + _folder_nodes(catalogue, paths, folder) + services


def _folder_nodes(catalogue: Catalogue, paths: list[str], folder: str | None) -> list[int]:
    """The packages of these files, and the modules in the folder."""
    graph = catalogue.graph
    packages = {graph.parents[graph.in_file(path)[0]] for path in paths}
    prefix = f"{folder}/" if folder not in ("", ".") else ""
    modules = [n for n in graph.of_kind("module") if folder is not None and graph.file(n).startswith(prefix)]
    return [*packages, *modules]


def _grouped(catalogue: Catalogue, numbers: list[int]) -> list[Subject]:
    """Overloads are one subject. So are a class, its constructors, the entity that it is, and that one's table."""
    graph = catalogue.graph
    groups: dict[tuple[str, str], set[int]] = {}
    heads: dict[tuple[str, str], Thing] = {}
    for number in sorted(
        numbers, key=lambda number: (graph.kinds[number] == NODE["table"], graph.kinds[number] != NODE["type"])
    ):
        thing = catalogue.thing(number)
        nodes = _with_its_parts(catalogue, thing)
        mapped = set(catalogue.linked(number, "maps")) if thing.kind == "table" else {number}
        if joined := [members for members in groups.values() if not mapped.isdisjoint(members)]:
            for members in joined:
                members |= nodes
        else:
            key = thing.name, thing.file
            heads.setdefault(key, thing)
            groups.setdefault(key, set()).update(nodes)
    return [Subject(head.name, head.kind, frozenset(groups[key]), head.file, head.line) for key, head in heads.items()]


def _with_its_parts(catalogue: Catalogue, thing: Thing) -> set[int]:
    if thing.kind in FOLDER_KINDS:
        found = _folders(catalogue, [thing.file]) if thing.kind == "package" else _places(catalogue, [thing.number])
        return set(found[0].nodes if found else catalogue.own_nodes(thing))
    graph, nodes = catalogue.graph, set(catalogue.graph.inside(thing.number))
    if thing.kind == "entity" and (declared := catalogue.class_of(thing.number)) != NONE:
        nodes.update(graph.inside(declared))
    if thing.kind == "type":
        entities = (number for number in graph.in_file(thing.file) if graph.kinds[number] == NODE["entity"])
        nodes.update(entity for entity in entities if catalogue.class_of(entity) == thing.number)
    return nodes


def _all_of_kind(catalogue: Catalogue, kind: str) -> Subject:
    if kind in ("field", "request", "language", "cycle"):
        raise UsageError(f"Nothing can be related to {kind}:*.")
    things = catalogue.things(kind)
    nodes = {
        number for thing in things for number in (catalogue.own_nodes(thing) if kind == "type" else [thing.number])
    }
    if kind == "entity":
        nodes = {number for thing in things for number in _with_its_parts(catalogue, thing)}
    if kind in (*FOLDER_KINDS, "file", "symbol"):
        nodes = set(range(len(catalogue.graph.kinds))) if things else set()
    return Subject(any_of(kind), "*", frozenset(nodes))


def messaging(catalogue: Catalogue) -> Subject:
    """What services send messages through: the brokers and their topics, but not events within a process."""
    graph = catalogue.graph
    topics = [number for number in graph.of_kind("topic") if graph.details[number].get("broker") != "event"]
    brokers = [number for number in graph.of_kind("service") if graph.details[number].get("kind") == "broker"]
    return Subject(Phrase("a message broker", "消息队列"), "topic", frozenset(topics + brokers))


def with_its_driver(catalogue: Catalogue, subject: Subject) -> Subject:
    """Code uses a server such as Redis by importing the library of that name."""
    product = catalogue.graph.details[min(subject.nodes)].get("product") if is_server(subject) else None
    drivers = _libraries(catalogue, product, ()) if product else []
    return subject._replace(imports=drivers[0].imports) if drivers else subject


def is_server(subject: Subject) -> bool:
    """A service of which no code is here."""
    return subject.kind == "service" and len(subject.nodes) == 1


def _of_role(catalogue: Catalogue, role: str) -> Subject:
    if role not in get_args(Role):
        raise UsageError(f"A role is one of: {', '.join(get_args(Role))}.")
    name = Phrase("any {}", "{}").fill(ROLE_NAMES[role])
    return Subject(name, "role", frozenset(catalogue.nodes_in(files_of_role(catalogue.codebase, role))))


def _nearest(catalogue: Catalogue, name: str) -> list[str]:
    from difflib import SequenceMatcher, get_close_matches

    graph = catalogue.graph
    places = sorted({graph.names[number] for number in graph.of_kind("service", "module", "library")})
    found = dict.fromkeys([*near_misses(graph, name), *get_close_matches(name, places, _MAX_SUGGESTIONS)])
    return sorted(found, key=lambda other: -SequenceMatcher(None, name, other).ratio())[:_MAX_SUGGESTIONS]
