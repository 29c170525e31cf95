"""Requests that match no endpoint of the service that they go to."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from archmate.analysis.review.risk import Candidate, Evidence, Risk, first_of, scaled
from archmate.analysis.review.survey import Survey
from archmate.extractors.clients.matching import segments_of
from archmate.extractors.parts import Gap, Node
from archmate.graph.columns import NODE
from archmate.languages.registry import LANGUAGES
from archmate.phrase import Phrase, counted

_UNMATCHED = re.compile(r"(?:([A-Z]+) )?(/\S*) matches no endpoint(?: of (.+)|, .*)")
_SERVED_BY_LIBRARIES = re.compile(r"/(?:oauth2?|actuator|\S*well-known|api-docs)/|/(?:log(?:in|out)|health|graphql)$")
_SERVES_REPOSITORIES = ":spring-boot-starter-data-rest"

_TITLE = Phrase("{} no endpoint of {}: {}", "{}在 {} 中没有对应的接口：{}")
_HERE = Phrase("this repository", "本仓库")
_NEAREST = Phrase("the nearest endpoint is {}", "最接近的接口是 {}")
_WHY = Phrase(
    "No compiler checks a URL, so such a call fails only when it runs, or else it is dead code.",
    "编译器不会检查 URL，这样的调用要么到运行时才失败，要么已是无用代码。",
)
_STEP = Phrase(
    "Compare {} with {}, then correct the call, restore the endpoint, or delete the caller.",
    "对照 {} 与 {}，然后修正调用、恢复接口，或删除调用方。",
)


class _Miss(NamedTuple):
    request: str
    gap: Gap
    nearest: Node


def missing_endpoints(survey: Survey) -> Iterator[Candidate]:
    """A request to an unknown host counts only in a script whose other requests mostly reach this repository.

    Nothing is said of a service with routes or files that were not read.
    """
    graph, catalogue = survey.graph, survey.catalogue
    gaps = [(gap, found) for gap, _ in graph.gaps_of("request") if (found := _UNMATCHED.fullmatch(gap.name))]
    endpoints = list(graph.nodes("endpoint")) if gaps else []
    reaching = {
        (graph.paths[graph.edge_files[edge]], graph.edge_lines[edge])
        for edge in catalogue.edges_of_kind("requests")
        if graph.kinds[graph.edge_targets[edge]] == NODE["endpoint"]
    }
    balance = Counter(file for file, _ in reaching)
    balance.subtract(gap.file for gap, _ in gaps)
    scripts = {path for path, file in survey.files.items() if LANGUAGES[file.language].runs_in_browser}
    coverage = survey.codebase.coverage
    unread = {gap.file for gap, _ in graph.gaps_of("route")} | survey.codebase.repository.absent.keys()
    unread |= {problem.file for problem in coverage.partly_parsed}
    unread |= {
        manifest.file
        for manifest in survey.codebase.manifests
        if any(library.name.endswith(_SERVES_REPOSITORIES) for library in manifest.libraries)
    }

    def serves(service: str, path: str) -> bool:
        return not service or any(thing.name == service for thing in catalogue.services_at(path))

    misses = defaultdict(list)
    for gap, found in gaps:
        method, path, service = found.groups("")
        is_mostly_computed = 2 * segments_of(path).count("*") > len(segments_of(path))
        calls_itself = gap.file not in scripts and service and serves(service, gap.file)  # more likely, a namesake
        if _SERVED_BY_LIBRARIES.search(path) or is_mostly_computed or calls_itself:
            continue
        is_a_client = gap.file in scripts and balance[gap.file] >= 0
        if gap.file in survey.files and gap[1:3] not in reaching and (service or is_a_client):
            own = [endpoint for endpoint in endpoints if serves(service, endpoint.file)]
            if own and not any(_might_serve(endpoint, method, path) for endpoint in own):
                nearest = max(own, key=lambda endpoint: _likeness(endpoint, method, path))
                misses[service].append(_Miss(f"{method} {path}".strip(), gap, nearest))
    for service, missed in sorted(misses.items()):
        if not any(serves(service, file) for file in unread):
            yield _candidate(service, missed)


def _might_serve(endpoint: Node, method: str, path: str) -> bool:
    """Allowing for computed segments, a prefix that a proxy adds or strips, and a pattern that takes the rest."""
    declared_method, _, declared_path = endpoint.name.partition(" ")
    wanted, declared = segments_of(path), segments_of(declared_path)
    takes_the_rest = bool(re.search(r"(?:\*\}?|path\})$", declared_path)) and len(declared) > 1
    pairs = list(
        zip(wanted, declared, strict=False) if takes_the_rest else zip(wanted[::-1], declared[::-1], strict=False)
    )
    fits = all(asked == own or "*" in (asked, own) for asked, own in pairs)
    has_anchor = len(wanted) == len(declared) or any(asked == own != "*" for asked, own in pairs)
    return fits and has_anchor and (not method or declared_method in (method, "ANY"))


def _likeness(endpoint: Node, method: str, path: str) -> tuple[float, bool]:
    declared_method, _, declared = endpoint.name.partition(" ")
    tail = "/" + "/".join(segments_of(declared)[-len(segments_of(path)) :])
    return SequenceMatcher(None, path, tail).ratio(), declared_method == method


def _candidate(service: str, missed: list[_Miss]) -> Candidate:
    first = missed[0]
    evidence = [Evidence(miss.gap.file, miss.gap.line, miss.request) for miss in missed]
    evidence.insert(1, Evidence(first.nearest.file, first.nearest.line, _NEAREST.fill(first.nearest.name)))
    number = counted(len(missed), "request matches", "个请求", "requests match")
    title = _TITLE.fill(number, service or _HERE, first_of(list(dict.fromkeys(miss.request for miss in missed)), 2))
    step = _STEP.fill(first.request, first.nearest.name)
    weight = scaled(len(missed), 1, 10, 0.75, 0.9) * (1 if service else 0.7)
    return Candidate(Risk("missing-endpoint", title, evidence, _WHY, step, [service] if service else []), weight)
