"""The architectural changes between two revisions, for `check --since`."""

import stat
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from archmate.analysis.baseline import Baseline, Entry
from archmate.analysis.baseline_matching import as_named_today
from archmate.analysis.checking import Only, check
from archmate.analysis.module_changes import has_layers, new_links_and_cycles
from archmate.analysis.report import Changes, Report
from archmate.analysis.rules import Check
from archmate.extractors.http.endpoint import ChangedEndpoint, Endpoint
from archmate.graph.codebase import Codebase
from archmate.spec import Spec

_CONTRACT = ("status_codes", "request_type", "response_type", "authentication")


class Base(NamedTuple):
    """The earlier state."""

    ref: str
    codebase: Codebase | None
    """None if the folder did not exist, or held no source."""
    renames: Mapping[str, str]
    changed: Sequence[str]
    """Where some code is not checked out, the paths that git knows to differ."""


def check_since(
    base: Base, now: Codebase, spec: Spec | None, only: Only | None, baseline: Baseline | None, judge: Check | None
) -> Report:
    """Both states are held to today's rules. The report's findings are the new ones: with no earlier code, all."""
    earlier, baseline = base.codebase, Baseline(baseline)
    before = check(earlier, spec, only, None, judge) if earlier else None
    found_before = Baseline(before.entries if before else ())
    today = as_named_today(found_before, base.renames, now.repository)
    known = Baseline(today[entry] for entry in found_before.elements() if not _hides_a_change(entry, base, now))
    report = check(now, spec, only, known | baseline, judge)
    gone = Baseline(report.coverage.stale)
    remaining = found_before - Baseline({entry: gone[today[entry]] for entry in found_before})
    fixed = check(earlier, spec, only, remaining, judge).findings if earlier and remaining != found_before else []
    facts_before = before.facts if before else None
    links, cycles = ([], []) if only == "api" else new_links_and_cycles(facts_before, report.facts, base.renames)
    structure = ["layers" if has_layers(report.facts) else "modules", "cycles"]
    old, new = (
        _by_route(revision.facts.with_status_codes() if revision and only != "foundation" else [])
        for revision in (before, report)
    )
    changes = Changes(
        base.ref,
        [*(structure if only != "api" else []), *(["endpoints"] if only != "foundation" else [])],
        fixed,
        links,
        cycles,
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


def _hides_a_change(entry: Entry, base: Base, now: Codebase) -> bool:
    """Code that could be read in neither state is old only while it stays the same."""
    if entry.rule != "unread-source" or not base.codebase:
        return False
    place = "" if entry.file == "." else f"{entry.file.rstrip('/')}/"
    for path in base.changed:
        if (f"{path}/".startswith(place) and now.repository.is_absent(path)) or (
            place.startswith(f"{path}/") and now.repository.is_absent(entry.file)
        ):
            return True
    for path in now.places.other_languages.get(entry.subject, []) if entry.file == "language" else [entry.file]:
        old, new = (_bytes(codebase.repository.root / path) for codebase in (base.codebase, now))
        if new is not None and new != old:
            return True
    return False


def _bytes(file: Path) -> bytes | None:
    with suppress(OSError):
        if stat.S_ISREG(file.lstat().st_mode):
            return file.read_bytes().replace(b"\r\n", b"\n")
    return None


def _by_route(endpoints: Iterable[Endpoint]) -> dict[tuple[str, ...], list[Endpoint]]:
    """To a client, the name of a path's parameter is no change."""
    routes = defaultdict(list)
    for endpoint in endpoints:
        segments = ("{}" if segment.startswith("{") else segment for segment in endpoint.path.split("/"))
        routes[endpoint.application, endpoint.method, *segments].append(endpoint)
    return routes
