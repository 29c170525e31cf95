"""Cycles among services, modules, the parts of a module, and files, each with its cheapest cut."""

from collections import Counter
from collections.abc import Iterator
from posixpath import commonpath, dirname
from typing import NamedTuple

from archmate.analysis.coupling import Coupling, Cycle, Link
from archmate.analysis.locations import build_folders
from archmate.analysis.modules import Modules
from archmate.analysis.queries.wording import number_of
from archmate.analysis.recovery import recover_layers
from archmate.analysis.recovery.styles import RANKS
from archmate.analysis.review.risk import Candidate, Evidence, Risk, first_of, scaled
from archmate.analysis.review.survey import Survey, folders_of
from archmate.graph.algorithms import cheapest_cut, graph_of, strongly_connected
from archmate.languages.registry import LANGUAGES
from archmate.phrase import Phrase, counted

_MAX_OF_A_LEVEL = 5
_PLACES_OF_A_LINK = 3
_SMALL_CODEBASE, _LARGE_CODEBASE = 20, 800
_FEW = 5

_TITLE = Phrase("{} depend on each other in a cycle{}: {}", "{1}{0}循环依赖：{2}")
_INSIDE = Phrase(" inside {}", "{} 内的 ")
_WHY = Phrase(
    "None of them can be understood, tested or moved out without the others, and a change in one can reach them all.",
    "其中任何一个都无法脱离其余部分单独理解、测试或拆分，一处改动可能波及全部。",
)
_FILES_WHY = Phrase(
    "What each sees of the others depends on the order of loading, and none can be tested or reused alone.",
    "它们彼此能看到什么取决于加载顺序，任何一个都无法单独测试或复用。",
)
_ONE_CUT = Phrase(
    "The cheapest cut found is {} -> {} ({}). Move what is used there to the user or below both, or invert it.",
    "找到的代价最小的切断点是 {} -> {}（{}）。把那里用到的代码移到使用方或两者的下层，或反转这个依赖。",
)
_SEVERAL_CUTS = Phrase(
    "The cheapest cut found removes {} of the {:,} among them. Start with {} -> {} ({}).",
    "找到的代价最小的方案是去掉它们之间 {1:,} 处依赖中的 {0}。先从 {2} -> {3}（{4}）开始。",
)
_ONE_TARGET = Phrase("{} All of those use {}.", "{}这些导入用到的都是 {}。")
_SERVICES = Phrase("{} call each other in a cycle: {}", "{}循环调用：{}")
_SERVICES_WHY = Phrase(
    "A failure or a slow answer in one comes back to it, and a change of contract has no safe order of release.",
    "其中一个的故障或延迟会绕回自身，接口变更也没有安全的发布顺序。",
)
_SERVICES_STEP = Phrase(
    "The cheapest cut found starts with {} -> {} ({}). Replace it with an event, or have the caller pass the data.",
    "找到的代价最小的方案从 {} -> {}（{}）开始。改用事件，或由调用方传入所需数据。",
)


class _Level(NamedTuple):
    unit: str
    inside: str
    lightest: float
    heaviest: float


def cycles(survey: Survey) -> Iterator[Candidate]:
    yield from _among_services(survey)
    recovery = recover_layers(survey.codebase)
    ranks = {path: RANKS[recovery.style][layer.role] for layer in recovery.layers for path in layer.files}
    outer = list(_among(survey, _with_loose_files(survey, survey.modules), _Level("module", "", 0.4, 0.9), ranks))
    inner = [
        candidate
        for name, files in survey.modules.items()
        for candidate in _among(
            survey, _with_loose_files(survey, folders_of(files)), _Level("package", name, 0.26, 0.68), ranks
        )
    ]
    loaded = {path: [file] for path, file in survey.files.items() if not LANGUAGES[file.language].is_compiled}
    files = list(_among(survey, loaded, _Level("file", "", 0.25, 0.55), {}))
    told: set[tuple[str, int]] = set()
    twins = {tuple(found.risk.members): found for found in sorted(inner, key=lambda found: found.weight)}
    for level in (outer, list(twins.values()), files):
        for candidate in sorted(level, key=lambda candidate: -candidate.weight)[:_MAX_OF_A_LEVEL]:
            places = {place[:2] for place in candidate.risk.evidence}
            if not places <= told:
                is_restated = level is files and not {file for file, _ in told}.isdisjoint(candidate.risk.members)
                told |= places
                yield candidate._replace(weight=candidate.weight / (1 + is_restated))


def _with_loose_files(survey: Survey, groups: Modules) -> Modules:
    """Files that stand beside a folder's modules count one by one: some start them all, and others serve them all."""
    homes = {name: commonpath([dirname(file.path) for file in files]) for name, files in groups.items()}
    parts: Modules = {}
    for name, files in groups.items():
        inside = f"{homes[name]}/".lstrip("/")
        is_parent = any(home != homes[name] and home.startswith(inside) for home in homes.values())
        if is_parent and not any(LANGUAGES[file.language].is_compiled for file in files):
            parts |= {file.path: [file] for file in files}
        else:
            parts[name] = files
    return parts


def _among(survey: Survey, groups: Modules, level: _Level, ranks: dict[str, int]) -> Iterator[Candidate]:
    if len(groups) < 2:
        return
    # A table of routes names every feature, wherever it is kept.
    paths = {
        name: [file.path for file in files if file.path not in survey.route_tables] for name, files in groups.items()
    }
    coupling = Coupling(survey.codebase, paths, ranks, without=survey.type_imports)
    for cycle in coupling.cycles():
        if level.unit != "file" and all(member in survey.files for member in cycle.members):
            continue
        files = [file for member in cycle.members for file in groups[member]]
        dragged_in = len(files) - max(len(groups[member]) for member in cycle.members)
        share = dragged_in / min(max(len(survey.files), _SMALL_CODEBASE), _LARGE_CODEBASE)
        weight = scaled(share, 0.01, 0.5, level.lightest, level.heaviest)
        has_build_modules = any(
            len({tuple(build_folders(file)) for file in groups[member]}) > 2 for member in cycle.members
        )
        if has_build_modules or 2 * sum(LANGUAGES[file.language].imports_folders for file in files) > len(files):
            weight *= 0.35  # the build has ruled out a cycle of its own units: only their folders form one
        if level.inside and _is_natural(survey, {name: groups[name] for name in cycle.members}, coupling, ranks):
            weight *= 0.6
        # A stray import or two are no entanglement.
        weight *= scaled(sum(len(link.edges) for link in cycle.cut), 1, _FEW, 0.55, 1)
        yield Candidate(_risk(survey, coupling, cycle, level), weight * survey.activity([file.path for file in files]))


def _is_natural(survey: Survey, groups: Modules, coupling: Coupling, ranks: dict[str, int]) -> bool:
    """A package and its own subpackages belong together, and the records of a model refer to each other by nature."""
    paths = [file.path for files in groups.values() for file in files]
    home = commonpath([dirname(path) for path in paths])
    parts = {name for name, files in groups.items() if all(dirname(file.path) != home for file in files)}
    among_parts = strongly_connected(graph_of(pair for pair in coupling.weights if parts.issuperset(pair)))
    is_nested = 2 * max(map(len, among_parts), default=0) <= len(groups)
    lowest = max(ranks.values(), default=None)
    is_a_model = len(set(ranks.values())) > 1 and all(ranks.get(path) == lowest for path in paths)
    return is_nested or is_a_model or _FEW * sum(path in survey.calls for path in paths) < len(paths)


def _risk(survey: Survey, coupling: Coupling, cycle: Cycle, level: _Level) -> Risk:
    def name(member: str) -> str:
        return survey.label(member) if member in survey.files else member

    members = set(cycle.members)
    weights = {pair: weight for pair, weight in coupling.weights.items() if members.issuperset(pair)}
    ties = Counter[str]()
    for pair, weight in weights.items():
        ties.update(dict.fromkeys(pair, weight))
    cut = sorted(cycle.cut, key=lambda link: _worth(link, weights))
    evidence = [
        Evidence(edge.source, edge.line, f"{name(link.from_)} -> {name(link.to)}")
        for link in cut
        for edge in link.edges[: _PLACES_OF_A_LINK if len(cut) > 1 else None]
    ]
    start = name(cut[0].from_), name(cut[0].to), _imports(len(cut[0].edges))
    size = _imports(sum(len(link.edges) for link in cut))
    step = _ONE_CUT.fill(*start) if len(cut) == 1 else _SEVERAL_CUTS.fill(size, sum(weights.values()), *start)
    if len(cut[0].edges) > 1 and len(targets := {edge.target for edge in cut[0].edges}) == 1:
        step = _ONE_TARGET.fill(step, targets.pop())
    names = first_of([name(member) for member in sorted(members, key=lambda member: (-ties[member], member))])
    title = _TITLE.fill(number_of(len(members), level.unit), _INSIDE.fill(level.inside) if level.inside else "", names)
    return Risk("cycle", title, evidence, _FILES_WHY if level.unit == "file" else _WHY, step, cycle.members)


def _worth(link: Link, weights: dict[tuple[str, str], int]) -> tuple[float, int]:
    """First the link that runs against the strongest current."""
    return -weights.get((link.to, link.from_), 0) / len(link.edges), len(link.edges)


def _among_services(survey: Survey) -> Iterator[Candidate]:
    """A link that is only guessed closes no cycle."""
    calls = {
        (link.from_, link.to): link.evidence
        for link in survey.system.links
        if link.kind in ("http", "grpc", "dubbo") and link.certainty == "resolved"
    }
    for members in (members for members in strongly_connected(graph_of(calls)) if len(members) > 1):
        weights = {pair: len(places) for pair, places in calls.items() if set(pair) <= set(members)}
        cut = cheapest_cut(weights)
        evidence = [Evidence(*calls[pair][0], " -> ".join(pair)) for pair in dict.fromkeys([*cut, *weights])]
        step = _SERVICES_STEP.fill(*cut[0], counted(weights[cut[0]], "place", "处"))
        title = _SERVICES.fill(number_of(len(members), "service"), first_of(members))
        yield Candidate(Risk("cycle", title, evidence, _SERVICES_WHY, step, members), 0.92)


def _imports(count: int) -> Phrase:
    return counted(count, "import", "处导入")
