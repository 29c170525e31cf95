"""No cycles among layers, modules, packages or files.

A strongly connected component is one finding. The baseline holds its dependencies or its members, and not the cut,
which any edit can change.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from functools import cache, partial

from archmate.analysis.erased_imports import is_erased
from archmate.analysis.finding import Finding
from archmate.analysis.locations import stem_of
from archmate.analysis.rules.boundaries import module_or_folder
from archmate.analysis.rules.facts import Facts
from archmate.analysis.rules.outcomes import KeyedFinding, NothingToCheck, Outcome, finding
from archmate.graph.algorithms import cheapest_cut, graph_of, strongly_connected
from archmate.languages.facts import Edge
from archmate.languages.registry import is_unimportable_test, language_at
from archmate.phrase import Phrase, counted, listed
from archmate.spec.model import MODULES, Rule

_Links = dict[tuple[str, str], list[Edge]]
_UNITS = {
    "layers": ("layer", "个层"),
    "modules": ("module", "个模块"),
    "packages": ("package", "个包"),
    "files": ("file", "个文件"),
    "few-files": ("file", "个文件"),
}
_SHOWN = 8


def cycles(rule: Rule, facts: Facts) -> Iterator[Outcome]:
    (among,) = rule.values
    for component in _components(_links(rule, facts)):
        yield KeyedFinding(
            [(user, f"{used} ({among})") for user, used in component], partial(_describe, rule, component)
        )


def new_cycles(rule: Rule, facts: Facts) -> Iterator[Outcome]:
    """A known cycle may gain dependencies, but no member, and no two more that use each other directly.

    A package inside a member is no new member.

    What does no harm is left out: the use that a package or a barrel makes of its own parts, imports of types, and
    the references between files that belong together.
    """
    (among,) = rule.values
    links = _links(rule, facts)
    if among not in ("layers", "modules"):
        cyclic = (link for component in _components(links) for link in component.items())
        links = {
            pair: running
            for pair, edges in cyclic
            if (running := [edge for edge in edges if not is_erased(edge, facts.codebase)])
        }
    if among == "packages":
        links = {pair: edges for pair, edges in links.items() if not _uses_its_part(pair, edges[0])}
    elif among in ("files", "few-files"):
        links = {pair: edges for pair, edges in links.items() if not gathers(*pair)}
        links = {pair: edges for pair, edges in links.items() if not _belong_together(*pair, facts)}
    for component in _components(links):
        names = sorted({user for user, _ in component})
        members = [
            (name, name)
            for name in names
            if among != "packages" or not any(_encloses(outer, name) for outer in names if outer != ".")
        ]
        keys = members + [pair for pair in component if pair[::-1] in component]
        describe = partial(_describe_growth, rule, facts, component, keys)
        yield KeyedFinding([(user, f"{used} ({among})") for user, used in keys], describe)


def _links(rule: Rule, facts: Facts) -> _Links:
    (among,) = rule.values
    node_of = cache(_naming(among, facts))
    if len({node_of(path) for path in facts.paths} - {None}) < 2:
        reason = Phrase("There are fewer than two {}.", "不足两{}。")
        raise NothingToCheck(reason.fill(Phrase(among, _UNITS[among][1])))
    links: _Links = defaultdict(list)
    commented = {file.path for file in facts.files if file.allowances}
    for edge in facts.edges:
        source, target, line, _ = edge
        if not (user := node_of(source)) or not (used := node_of(target)) or user == used:
            continue
        if source not in commented or not facts.allowances.allow(rule.id, source, line, target):
            links[user, used].append(edge)
    if among != "few-files":
        return links
    uses, users = graph_of(links), graph_of(pair[::-1] for pair in links)
    return {
        (user, used): edges
        for (user, used), edges in links.items()
        if not {used, *uses.get(used, ())}.isdisjoint(users.get(user, ()))
    }


def _components(links: _Links) -> list[_Links]:
    component_of = {node: nodes[0] for nodes in strongly_connected(graph_of(links)) for node in nodes}
    components: dict[str, _Links] = defaultdict(dict)
    for user, used in sorted(pair for pair in links if component_of[pair[0]] == component_of[pair[1]]):
        components[component_of[user]][user, used] = links[user, used]
    return list(components.values())


def _encloses(outer: str, inner: str) -> bool:
    return outer == "." or inner.startswith((f"{outer}/", f"{outer}."))


def _uses_its_part(pair: tuple[str, str], edge: Edge) -> bool:
    """Go allows no cycle even there."""
    language = language_at(edge.source)
    return _encloses(*pair) and not (language and language.imports_folders)


def _belong_together(first: str, second: str, facts: Facts) -> bool:
    """Both are in one folder of the lowest layer, as entities are, or in one compiled package that is in no layer."""
    if first.rpartition("/")[0] != second.rpartition("/")[0]:
        return False
    layers = facts.membership()
    if not (layer := layers.layer_of(first)):
        return bool((language := language_at(first)) and language.is_compiled)
    is_used = len(layers.barred_from(layer)) < len(layers.group.layers) - 1
    return layer == layers.layer_of(second) and is_used and not layers.usable_by(layer)


def gathers(barrel: str, part: str) -> bool:
    return stem_of(barrel) in ("__init__", "index") and _encloses(barrel.rpartition("/")[0], part)


def _describe_growth(
    rule: Rule, facts: Facts, component: _Links, keys: list[tuple[str, str]], new: list[int]
) -> Finding:
    """It blames the dependencies that the change made or, with nothing to compare, the lightest of those in doubt."""
    pairs = list(component)
    if facts.since and (made := [at for at, pair in enumerate(pairs) if all(map(facts.since.lacks, component[pair]))]):
        fresh = {name for position in new for name in keys[position]}
        return _describe(rule, component, [at for at in made if not fresh.isdisjoint(pairs[at])] or made)
    if len(new) == len(keys):
        return _describe(rule, component, list(range(len(pairs))))
    mutual = {keys[position] for position in new}
    joined = {user for user, used in mutual if user == used}
    doubtful = [pair for pair in pairs if pair in mutual]
    doubtful = doubtful or [pair for pair in pairs if not joined.isdisjoint(pair)]
    return _describe(rule, component, [pairs.index(min(doubtful, key=lambda pair: len(component[pair])))])


def _naming(among: str, facts: Facts) -> Callable[[str], str | None]:
    if among == "modules":
        return module_or_folder(facts) if MODULES in facts.spec.groups else lambda _: None
    membership = facts.membership()

    def package(target: str) -> str | None:
        path = target if target in facts.codebase.files else facts.paths_at(target)[0]
        if (language := language_at(path)) and language.declares_packages:
            return membership.package_of(path) or "(default)"
        # An external Go test may import what imports its own folder.
        return None if is_unimportable_test(path) else path.rpartition("/")[0] or "."

    return {"layers": membership.only_layer_at, "packages": package}.get(among, str)


def _describe(rule: Rule, component: _Links, new: list[int]) -> Finding:
    pairs = list(component)
    if len(new) == len(pairs):
        cut = cheapest_cut({pair: len(edges) for pair, edges in component.items()})
        advice = Phrase("Cut {}.", "切断 {}。")
    else:
        cut = sorted((pairs[position] for position in new), key=lambda pair: len(component[pair]))
        advice = Phrase("Cut what the baseline does not have: {}.", "切断基线中没有的依赖：{}。")
    members, loop = {user for user, _ in pairs}, _loop(cut[0], pairs)
    said = Phrase("{} depend on each other: {}", "{}相互依赖：{}")
    if members != set(loop):
        said = Phrase("{} depend on each other, as in {}", "{}相互依赖，例如 {}")
    message = said.fill(counted(len(members), *_UNITS[rule.values[0]]), " -> ".join(loop))
    cuts: list[str] = [_link(pair, component[pair]) for pair in cut[:_SHOWN]]
    if len(cut) > _SHOWN:
        cuts.append(Phrase("and {} more", "另有 {} 条").fill(len(cut) - _SHOWN))
    first = component[cut[0]][0]
    fix = advice.fill(listed(cuts, "; ", "；"))
    return finding(rule, first.source, first.line, message, fix, " -> ".join(cut[0]), first.target)


def _link(pair: tuple[str, str], edges: list[Edge]) -> Phrase:
    uses = counted(len(edges), "use", "处依赖")
    place = f"{edges[0].source}:{edges[0].line}".removesuffix(":0")  # a proposed import has no line
    return Phrase("{} -> {} ({}, at {})", "{} -> {}（{}，见 {}）").fill(*pair, uses, place)


def _loop(through: tuple[str, str], pairs: list[tuple[str, str]]) -> list[str]:
    """The shortest cycle with this link in it."""
    user, used = through
    users = graph_of((target, source) for source, target in pairs)
    following = {user: user}
    pending = deque([user])
    while used not in following:
        node = pending.popleft()
        for source in users[node]:
            if source not in following:
                following[source] = node
                pending.append(source)
    loop = [user, used]
    while loop[-1] != user and len(loop) <= _SHOWN:
        loop.append(following[loop[-1]])
    return loop if loop[-1] == user else [*loop, "...", user]
