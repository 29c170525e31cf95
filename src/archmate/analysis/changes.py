"""What one state of a repository changes in the architecture of an earlier one."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from archmate.analysis.baseline import Baseline
from archmate.analysis.checking import Only, check
from archmate.analysis.coupling import Link
from archmate.analysis.report import Changes, Report
from archmate.analysis.rules import Check
from archmate.analysis.violations import coupling_of
from archmate.code.codebase import Codebase
from archmate.code.endpoint import Endpoint
from archmate.spec import Spec

_CONTRACT = ("status_codes", "request_type", "response_type", "authentication")


class ChangedEndpoint(NamedTuple):
    was: Endpoint
    now: Endpoint
    aspects: list[str]


def check_since(
    ref: str,
    earlier: Codebase | None,
    now: Codebase,
    spec: Spec | None,
    only: Only | None,
    baseline: Baseline | None,
    judge: Check | None,
) -> Report:
    """Both states are held to today's rules. The report's findings are the new ones: with no `earlier`, all."""
    baseline = Baseline(baseline)
    before = check(earlier, spec, only, None, judge) if earlier else None
    found_before = Baseline(before.entries if before else ())
    report = check(now, spec, only, found_before | baseline, judge)
    gone = Baseline(report.coverage.stale)
    fixed = check(earlier, spec, only, found_before - gone, judge).findings if earlier and gone else []
    known = coupling_of(before.facts).links if before else {}
    links = [Link(*pair, edges) for pair, edges in coupling_of(report.facts).links.items() if pair not in known]
    old, new = (
        _by_route(one.facts.find_endpoints() if one and only != "foundation" else []) for one in (before, report)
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


def _by_route(endpoints: Iterable[Endpoint]) -> dict[tuple[str, ...], list[Endpoint]]:
    """To a client, the name of a path's parameter is no change."""
    routes = defaultdict(list)
    for endpoint in endpoints:
        segments = ("{}" if segment.startswith("{") else segment for segment in endpoint.path.split("/"))
        routes[endpoint.application, endpoint.method, *segments].append(endpoint)
    return routes
