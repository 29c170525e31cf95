"""Code that nothing reaches. Whatever a framework may call, or anything names without an edge, counts as reached."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath

from archmate.analysis.locations import side_paths, word_set
from archmate.analysis.queries.texts import text_of
from archmate.analysis.queries.things import Catalogue, Thing
from archmate.graph.codebase import Codebase
from archmate.graph.columns import EDGE, NODE, NONE
from archmate.graph.packed import PackedGraph
from archmate.semantics.symbols import TypeSymbol

_INERT = word_set(
    "@Override @Deprecated @SuppressWarnings @Suppress @SafeVarargs @FunctionalInterface @Nullable @NonNull @NotNull "
    "@Data @Getter @Setter @Builder @ToString @EqualsAndHashCode @NoArgsConstructor @AllArgsConstructor "
    "@RequiredArgsConstructor @Accessors @Slf4j @SneakyThrows @Transactional @Schema @JvmStatic @JvmOverloads "
    "@Serializable @ApiModel @Value @dataclass @staticmethod @classmethod @lru_cache @cache"
)
"""Any other annotation may be how a framework finds the code."""
_CALLED_BY_NAME = re.compile(
    r"main|init|default|toString|equals|hashCode|toJSON|(?:read|write)(?:Object|Resolve|Replace)|__\w+__"
)
_MARKER = re.compile(
    r"(?:[\w.]+\.)?(?:Serializable|Cloneable|ABC|object|Generic|Protocol|BaseModel|TypedDict|NamedTuple)\b"
)
_ACCESSOR = re.compile(r"(?:get|set|is)[A-Z]\w*")
_PROSE_AND_MEDIA = (".md", ".rst", ".adoc", ".txt", ".svg", ".lock", ".sum", ".css", ".scss", ".map", ".po", ".sql")
_MIN_FILES_OF_A_CONVENTION = 3
_LINES_OF_A_STUB = 4
_WORD = re.compile(r"[A-Za-z_$][\w$]*")
_DECLARATIONS = NODE["type"], NODE["function"]


def unreached_among(catalogue: Catalogue, things: list[Thing]) -> list[Thing]:
    """A file or a package counts if all that it declares does, and nothing imports it."""
    codebase, graph = catalogue.codebase, catalogue.graph
    left = codebase.inputs.derive("unreached", lambda: _sweep(codebase))
    codebase.save()

    def is_unreached(thing: Thing) -> bool:
        if thing.kind in ("type", "function"):
            return thing.number in left and graph.owners[thing.number] not in left
        own = set(catalogue.own_nodes(thing))
        declared = [number for number in own if graph.kinds[number] in _DECLARATIONS]
        users = {graph.edge_sources[edge] for number in own.difference(declared) for edge in graph.into(number)}
        return bool(declared) and left.issuperset(declared) and users <= own

    return list(filter(is_unreached, things))


def _sweep(codebase: Codebase) -> set[int]:
    codebase.inputs.read_everything()
    graph, aside = codebase.packed, side_paths(codebase)
    candidates = {
        number
        for number in graph.of_kind("type", "function")
        if not graph.roles[number] and graph.file(number) not in aside and not _is_entry(graph, number)
    }
    with_owner = set(_called_on_their_type(codebase, candidates))
    left = _mark(graph, candidates, with_owner)
    kept = {
        *_named_elsewhere(codebase, left),
        *_duck_typed(codebase, left),
        *_conventions(graph, left),
        *_extending_libraries(codebase, left),
    }
    methods = {number for number in kept if graph.owners[number] != NONE and graph.kinds[number] == NODE["function"]}
    return _mark(graph, candidates - (kept - methods), with_owner | methods)  # a method's name does not keep its class


def _is_entry(graph: PackedGraph, number: int) -> bool:
    tags = graph.tags(number)
    if "interface" in graph.tags(graph.outermost(number)):
        return False  # whatever a framework makes of it, it does nothing until some code asks for it
    if graph.owners[number] == NONE and "." in graph.label(number):
        return True  # it stands in a table, from which it is picked at run time
    if any(tag[0] == "@" and tag not in _INERT for tag in tags) or ("default" in tags and graph.owners[number] == NONE):
        return True
    return graph.names[number] == "main" or (
        graph.owners[number] == NONE and bool(_CALLED_BY_NAME.fullmatch(graph.names[number]))
    )


def _mark(graph: PackedGraph, candidates: set[int], with_owner: set[int]) -> set[int]:
    """What is left of the candidates when all that the other nodes lead to is taken away."""
    left = set(candidates)
    waiting = defaultdict(list)
    for number in with_owner:
        waiting[graph.owners[number]].append(number)
    live = [number for number in range(len(graph.kinds)) if number not in left]
    done = set()
    for number in live:
        done.add(number)
        reached = [graph.owners[number], *waiting.pop(number, ())]
        reached += [graph.edge_targets[edge] for edge in graph.out_of(number)]
        for edge in graph.into(number):
            source = graph.edge_sources[edge]
            if graph.edge_kinds[edge] == EDGE["overrides"] and graph.owners[source] in done:
                reached.append(source)
            elif graph.edge_kinds[edge] == EDGE["overrides"]:
                waiting[graph.owners[source]].append(source)
        for other in reached:
            if other in left:
                left.remove(other)
                live.append(other)
    return left


def _called_on_their_type(codebase: Codebase, candidates: set[int]) -> Iterator[int]:
    """The methods that a runtime or a library may call on any instance that it is given."""
    graph = codebase.packed
    for number in candidates:
        if (owner := graph.owners[number]) == NONE:
            continue
        name, tags = graph.names[number], graph.tags(number)
        if graph.kinds[number] == NODE["type"]:
            is_setting = codebase.program.module(graph.file(number)).traits.dynamic  # such as Django's `Meta`
            if is_setting or _library_ancestors(codebase, number):
                yield number
            continue
        traits = codebase.program.module(graph.file(number)).traits
        overrides = any(graph.edge_kinds[edge] == EDGE["overrides"] for edge in graph.out_of(number))
        is_marked = not {"@Override", "override"}.isdisjoint(tags)
        is_bean = "interface" not in graph.tags(owner) and _ACCESSOR.fullmatch(name) and not traits.dynamic
        if (
            not {"constructor", "generated", "operator"}.isdisjoint(tags)
            or _CALLED_BY_NAME.fullmatch(name)
            or (is_bean and "static" not in tags)
            or (is_marked and not overrides)
            or (traits.structural_interfaces and name[0].isupper() and "interface" not in graph.tags(owner))
            or (
                "private" not in tags
                and "interface" not in graph.tags(owner)
                and not overrides
                and _library_ancestors(codebase, owner)
            )
        ):
            yield number


def _library_ancestors(codebase: Codebase, number: int) -> bool:
    graph, program = codebase.packed, codebase.program
    id = graph.id(number)
    for symbol in (symbol for symbol in program.module(graph.file(number)).types if symbol.id == id):
        for ancestor in program.hierarchy.lineage(symbol):
            heads = [parent.head for parent in program.hierarchy.supertypes(ancestor)]
            written = [name for name in ancestor.node.supertypes if not _MARKER.match(name)]
            if sum(isinstance(head, TypeSymbol) and bool(head.module.path) for head in heads) < len(written):
                return True
    return False


def _extending_libraries(codebase: Codebase, left: set[int]) -> Iterator[int]:
    """A framework may find a class by its base. An exception, an enum or an interface is never found that way."""
    graph = codebase.packed
    for number in left:
        is_plain = graph.names[number].endswith(("Exception", "Error")) or not {"enum", "interface"}.isdisjoint(
            graph.tags(number)
        )
        if graph.kinds[number] == NODE["type"] and not is_plain and _library_ancestors(codebase, number):
            yield number


def _duck_typed(codebase: Codebase, left: set[int]) -> Iterator[int]:
    """Where a class need not declare what it implements, a call of any method may reach its namesakes."""
    graph = codebase.packed
    for number in left:
        if graph.owners[number] != NONE and codebase.program.module(graph.file(number)).traits.dynamic:
            namesakes = (graph.number(node.id) for node in graph.named(graph.names[number], "function"))
            yield from (
                [number] if any(other not in left and _is_declared_only(codebase, other) for other in namesakes) else ()
            )


def _is_declared_only(codebase: Codebase, method: int) -> bool:
    graph = codebase.packed
    return graph.owners[method] != NONE and graph.end_lines[method] - graph.lines[method] <= _LINES_OF_A_STUB


def _conventions(graph: PackedGraph, left: set[int]) -> Iterator[int]:
    """A top-level name that several files declare and none uses is one that a tool looks for, as `upgrade` is."""
    top = [number for number in left if graph.owners[number] == NONE]
    files = Counter(name for name, _ in {(graph.names[number], graph.files[number]) for number in top})
    return (number for number in top if files[graph.names[number]] >= _MIN_FILES_OF_A_CONVENTION)


def _named_elsewhere(codebase: Codebase, left: set[int]) -> Iterator[int]:
    """A file's use of a name is accounted for by its own declarations of it, or by its edges to what bears it."""
    graph, repository = codebase.packed, codebase.repository
    names = {graph.names[number] for number in left}
    named = {gap.name for gap, _ in graph.gaps_of("call")}
    for path in (path for path in repository.paths if not path.lower().endswith(_PROSE_AND_MEDIA)):
        if path not in codebase.files and PurePosixPath(path).stem in names:
            continue  # as CartMapper.xml is a part of CartMapper, and no use of it
        words = Counter(word for word in _WORD.findall(text_of(repository, path) or "") if word in names)
        block = graph.in_file(path) if words else ()
        words.subtract(graph.names[number] for number in block if graph.kinds[number] in _DECLARATIONS)
        used = Counter(graph.names[graph.edge_targets[edge]] for number in block for edge in graph.out_of(number))
        own = {graph.names[number] for number in block if number in left}
        named.update(name for name, count in (+words).items() if not used[name] or (name in own and count > used[name]))
    return (number for number in left if graph.names[number] in named)
