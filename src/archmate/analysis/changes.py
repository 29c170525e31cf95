"""What one state of a repository changes in the architecture of an earlier one."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from archmate.analysis.baseline import Baseline, Entry
from archmate.analysis.checking import Only, check
from archmate.analysis.coupling import Link
from archmate.analysis.report import Changes, Report
from archmate.analysis.rules import Check
from archmate.analysis.violation_diagram import coupling_of
from archmate.extractors.http.endpoint import ChangedEndpoint, Endpoint
from archmate.graph.codebase import Codebase
from archmate.spec import Spec

_CONTRACT = ("status_codes", "request_type", "response_type", "authentication")
_WITHOUT_PATHS = ("empty-layer", "forbidden-library", "naming")
_AROUND_A_PATH = r"( through | in | \(\w+\)$)"


def check_since(
    ref: str,
    earlier: Codebase | None,
    now: Codebase,
    renames: Mapping[str, str],
    spec: Spec | None,
    only: Only | None,
    baseline: Baseline | None,
    judge: Check | None,
) -> Report:
    """Both states are held to today's rules. The report's findings are the new ones: with no `earlier`, all."""
    baseline = Baseline(baseline)
    before = check(earlier, spec, only, None, judge) if earlier else None
    found_before = Baseline(before.entries if before else ())
    today = _as_named_today(found_before, renames, now)
    report = check(now, spec, only, Baseline(map(today.__getitem__, found_before.elements())) | baseline, judge)
    gone = Baseline(report.coverage.stale)
    remaining = found_before - Baseline({entry: gone[today[entry]] for entry in found_before})
    fixed = check(earlier, spec, only, remaining, judge).findings if earlier and gone else []
    known = coupling_of(before.facts).links if before else {}
    links = [Link(*pair, edges) for pair, edges in coupling_of(report.facts).links.items() if pair not in known]
    old, new = (
        _by_route(revision.facts.find_endpoints() if revision and only != "foundation" else [])
        for revision in (before, report)
    )
    changes = Changes(
        ref,
        fixed,
        links if only != "api" else [],
        added_endpoints=[endpoint for route, same in new.items() for endpoint in same[len(old.get(route, ())) :]],
        removed_endpoints=[endpoint for route, same in old.items() for endpoint in same[len(new.get(route, ())) :]],
        changed_endpoints=[
            ChangedEndpoint(was, is_now, aspects)
            for route, same in new.items()
            for was, is_now in zip(old.get(route, ()), same, strict=False)
            if (aspects := [name for name in _CONTRACT if getattr(was, name) != getattr(is_now, name)])
        ],
    )
    stale = sorted((gone & (baseline - Baseline(report.entries))).elements())
    return report._replace(since=changes, coverage=report.coverage._replace(stale=stale))


def _as_named_today(entries: Iterable[Entry], renames: Mapping[str, str], now: Codebase) -> dict[Entry, Entry]:
    """An entry names its file and, in its subject, the file or Go package that is depended on."""
    folders = {(old.rpartition("/")[0], new.rpartition("/")[0]) for old, new in renames.items() if old.endswith(".go")}
    packages = {old: new for old, new in sorted(folders) if old and new and not now.files_at(old)}
    paths = packages | dict(renames)

    def moved(entry: Entry) -> Entry:
        # A layer or a library may have the name of a package.
        has_paths = entry.rule not in _WITHOUT_PATHS and not entry.subject.endswith("(layers)")
        known = paths if has_paths else renames
        parts = re.split(_AROUND_A_PATH, entry.subject)
        return Entry(entry.rule, known.get(entry.file, entry.file), "".join(known.get(part, part) for part in parts))

    return {entry: moved(entry) for entry in entries}


def _by_route(endpoints: Iterable[Endpoint]) -> dict[tuple[str, ...], list[Endpoint]]:
    """To a client, the name of a path's parameter is no change."""
    routes = defaultdict(list)
    for endpoint in endpoints:
        segments = ("{}" if segment.startswith("{") else segment for segment in endpoint.path.split("/"))
        routes[endpoint.application, endpoint.method, *segments].append(endpoint)
    return routes
