"""The architectural changes between two revisions, for `check --since`."""

import stat
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from archmate.analysis.baseline import Baseline, Entry
from archmate.analysis.baseline_matching import as_named_today
from archmate.analysis.checking import Only, check
from archmate.analysis.comparison import Base, Comparison, match_endpoints
from archmate.analysis.finding import Finding
from archmate.analysis.gateways import changed_routes, fronts_of
from archmate.analysis.module_changes import Structure, has_layers, structure_changes, structure_of
from archmate.analysis.report import Changes, Report
from archmate.analysis.rules import Check
from archmate.analysis.rules.facts import Facts
from archmate.analysis.runtime_changes import runtime_changes, start_comparing, stored_uses
from archmate.extractors.http.endpoint import ChangedEndpoint
from archmate.graph.codebase import Codebase
from archmate.spec import Spec

_CONTRACT = ("access", "status_codes", "request_type", "response_type", "authentication")


class _Earlier(NamedTuple):
    """What is needed of the earlier revision. It is stored, so that a later run need not check it again."""

    entries: Baseline
    structure: Structure


def check_since(
    base: Base, now: Codebase, spec: Spec | None, only: Only | None, baseline: Baseline | None, judge: Check | None
) -> Report:
    """Both states are held to today's rules. The report's findings are the new ones: with no earlier code, all."""
    baseline = Baseline(baseline)
    runtime = start_comparing(base, now) if only is None else None
    before = _earlier(base.codebase, spec, only, judge)
    today = as_named_today(before.entries, base.renames, now.repository)
    known = Baseline(today[entry] for entry in before.entries.elements() if not _hides_a_change(entry, base, now))
    report = check(now, spec, only, known | baseline, judge, base)
    gone = Baseline(report.coverage.stale)
    remaining = before.entries - Baseline({entry: gone[today[entry]] for entry in before.entries})
    fixed: list[Finding] = []
    if base.codebase and remaining != before.entries:
        fixed = check(base.codebase, spec, only, remaining, judge).findings
    assert report.facts.since
    changes = _changes(Changes(base.ref, [], fixed), before.structure, report.facts, report.facts.since, only)
    if runtime:
        changes.compared.extend(["services", "tables"])
        changes = changes._replace(changed_gateway_routes=changed_routes(base.codebase, now, base.renames))
        changes = runtime_changes(changes, report.facts, runtime(), base.renames)  # last, since it waits
    stale = sorted((gone & (baseline - Baseline(report.entries))).elements())
    return report._replace(since=changes, coverage=report.coverage._replace(stale=stale))


def examine_base(base: Base, spec: Spec | None) -> None:
    """Work out and store all that a comparison needs of the earlier code."""
    if base.codebase:
        stored_uses(base.codebase)
        fronts_of(base.codebase)
        _earlier(base.codebase, spec, None, None)
        _ = base.codebase.routes


def _earlier(codebase: Codebase | None, spec: Spec | None, only: Only | None, judge: Check | None) -> _Earlier:
    if codebase is None:
        return _Earlier(Baseline(), Structure([], []))
    asked = repr((spec and spec._replace(options=set(), problems=[]), spec and sorted(spec.options), only))

    def examine() -> tuple[str, list[tuple[str, ...]], tuple[list[tuple[str, str]], ...]]:
        codebase.inputs.read_everything()
        report = check(codebase, spec, only, None, judge)
        return asked, [tuple(map(str, entry)) for entry in report.entries], tuple(structure_of(report.facts))

    found = examine() if judge else codebase.inputs.derive("revision", examine, lambda stored: stored[0] == asked)
    codebase.save()
    return _Earlier(Baseline(map(Entry._make, found[1])), Structure(*found[2]))


def _changes(changes: Changes, before: Structure, facts: Facts, since: Comparison, only: Only | None) -> Changes:
    earlier = since.base.codebase
    if only != "api":
        changes.compared.extend([*(["layers"] if has_layers(facts) else []), "modules", "cycles"])
        changes = structure_changes(changes, before, facts, since)
    if only != "foundation":
        changes.compared.append("endpoints")
        old = Facts(earlier, facts.spec).with_status_codes() if earlier else []
        kept, added, removed = match_endpoints(old, facts.with_status_codes())
        changed = [
            ChangedEndpoint(was, now, aspects)
            for was, now in kept
            if was != now and (aspects := [name for name in _CONTRACT if getattr(was, name) != getattr(now, name)])
        ]
        changes = changes._replace(added_endpoints=added, removed_endpoints=removed, changed_endpoints=changed)
    return changes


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
