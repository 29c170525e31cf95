"""Running the rules of a spec against a codebase."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal

from archmate.analysis.baseline import Baseline, Entry
from archmate.analysis.finding import Finding, Unchecked
from archmate.analysis.report import Coverage, Report, UnusedAllowance
from archmate.analysis.rules import (
    API_RULES,
    ENDPOINT_RULES,
    FOUNDATION_RULES,
    PROSE_RULES,
    RULES,
    Check,
    check_of,
)
from archmate.analysis.rules.facts import Api, Facts
from archmate.analysis.rules.outcomes import DeferredFix, KeyedFinding, NothingToCheck, keyed
from archmate.graph.codebase import Codebase
from archmate.phrase import Phrase
from archmate.spec.loading import PRESET, preset
from archmate.spec.model import LAYERS, Rule, Spec
from archmate.spec.rule_types import UNREAD_SOURCE

if TYPE_CHECKING:
    from archmate.analysis.comparison import Base
    from archmate.extractors.http.endpoint import Endpoint

Only = Literal["foundation", "api"]
_AREAS = {"foundation": FOUNDATION_RULES, "api": API_RULES, None: RULES}
_SEVERITIES = ("error", "warning", "info")
_ORDER = {rule: position for position, rule in enumerate(RULES)}
_EXPECTED = (("layer-dependency", "module-dependency"), ("cycle", "new-cycle"), ("naming", "layer-naming"))
"""What a check of "layers, cycles and naming" is taken to cover."""
_NOT_STATED = Phrase("The rules state none, so this was not looked at.", "规则中没有此类条目，因此未作检查。")
_NO_RULES = Phrase("The rules state nothing of this kind to check.", "规则中没有可检查的此类条目。")


def check(
    codebase: Codebase,
    spec: Spec | None = None,
    only: Only | None = None,
    baseline: Baseline | None = None,
    judge: Check | None = None,
    base: "Base | None" = None,
) -> Report:
    """With no spec, apply the presets that fit. `judge` stands in for the prose rules, which are else unchecked."""
    facts = facts_for(codebase, spec, only)
    if base:
        from archmate.analysis.comparison import Comparison

        facts.since = Comparison(base, codebase, facts.is_ignored)
    rules = [rule for rule in facts.spec.rules if rule.id in _AREAS[only]]
    if spec is None and only == "foundation":
        rules.append(Rule("cycle", "warning", "", ("packages",)))
    applied = {rule.id for rule in rules}
    run = Run(facts, baseline)
    run.apply((rule for rule in rules if rule.id != UNREAD_SOURCE), judge)
    if spec is None:
        _leave_out_styles(run, facts)
    left_out = RULES.keys() - _AREAS[only].keys() | (set() if judge else {*PROSE_RULES})
    if unread := _unread_rule(facts.spec, applied - left_out):
        # Last, since the other rules decide which files are parsed. Unless it is stated, it is no check by itself.
        run.apply([unread])
        if UNREAD_SOURCE not in applied:
            run.checked.remove(UNREAD_SOURCE)
    unchecked = run.unchecked if rules else [Unchecked(only or "all", _NO_RULES)]
    if rules and only == "foundation":
        unchecked += [Unchecked(same[0], _NOT_STATED) for same in _EXPECTED if applied.isdisjoint(same)]
    coverage = _coverage(facts, run, applied, left_out | ({UNREAD_SOURCE} if only else set()))
    report = Report(
        run.findings, unchecked, coverage, run.checked, facts.presets, facts.style, sorted(run.entries), facts
    )
    return report._replace(repository=codebase.repository.name)


def _leave_out_styles(run: "Run", facts: Facts) -> None:
    from archmate.analysis.conventions import OWN_CONVENTION, mostly_broken

    for rule, reason in mostly_broken(run.entries, facts):
        run.findings = [finding for finding in run.findings if finding.rule != rule]
        run.unchecked = [
            *(other for other in run.unchecked if other.rule != rule),
            Unchecked(rule, OWN_CONVENTION.fill(reason)),
        ]
        run.checked.remove(rule)


def _unread_rule(spec: Spec, applied: set[str]) -> Rule | None:
    """Its `values` are the rules that were applied, since a file matters only if one of them covers it."""
    if spec.unread_severity == "off":
        return None
    because = next((rule.because for rule in spec.rules if rule.id == UNREAD_SOURCE), "")
    return Rule(UNREAD_SOURCE, spec.unread_severity, because, tuple(sorted(applied)))


def check_endpoints(endpoints: "Sequence[Endpoint]", spec: Spec) -> list[Finding]:
    """The findings of the REST rules that need no code."""
    run = Run(Api(endpoints, spec), None)
    run.apply(rule for rule in spec.rules if rule.id in ENDPOINT_RULES)
    return run.findings


def facts_for(codebase: Codebase, spec: Spec | None, only: Only | None) -> Facts:
    """With no spec, under the presets that fit."""
    if spec is not None:
        return Facts(codebase, spec)
    if only == "api":
        return Facts(codebase, _defaults("rest"), presets=["rest"])
    from archmate.analysis.recovery import recover_layers

    recovered = recover_layers(codebase)
    names = ["mvc" if recovered.style == "unknown" else recovered.style, "naming", *([] if only else ["rest"])]
    spec = _in_own_words(_defaults(*names), {layer.role: layer.name for layer in recovered.layers})
    return Facts(codebase, spec, recovered.layers, names, recovered.style)


def _in_own_words(spec: Spec, names: Mapping[str, str]) -> Spec:
    """A preset with only the layers that the code has, each named as the code names it."""
    group = spec.groups[LAYERS]
    layers = {name: group.layers[role]._replace(name=name) for role, name in names.items()}
    allowed = {(names[a], names[b]): may for (a, b), may in group.allowed.items() if a in names and b in names}
    return spec._replace(groups={LAYERS: group._replace(layers=layers, allowed=allowed)})


def _defaults(*presets: str) -> Spec:
    """Copies of other people's code, and tools' dot folders, are not the team's to change."""
    return preset(*presets)._replace(ignored=["{vendor,third_party}/**", ".*/**"], unread_severity="warning")


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(
        findings,
        key=lambda finding: (_SEVERITIES.index(finding.severity), _ORDER[finding.rule], *finding[2:5], finding.subject),
    )


class Run:
    """Applies rules, and sorts what they say into new, baselined and suppressed."""

    def __init__(self, facts: Api, baseline: Baseline | None) -> None:
        self._facts = facts
        self.unmatched = Baseline(baseline)
        self.findings: list[Finding] = []
        self.unchecked: list[Unchecked] = []
        self.checked: list[str] = []
        self.entries: list[Entry] = []
        self.baselined = 0

    def apply(self, rules: Iterable[Rule], judge: Check | None = None) -> None:
        idle: list[tuple[Rule, str]] = []
        for rule in sorted(rules, key=lambda rule: _ORDER[rule.id]):
            try:
                self._apply(rule, judge if judge and rule.id in PROSE_RULES else check_of(rule.id))
            except NothingToCheck as nothing:
                idle.append((rule, nothing.args[0]))
        for rule, reason in idle:
            # A preset speaks of every language, and no repository has them all.
            if not (rule.file.startswith(PRESET) and rule.id in self.checked):
                self.unchecked.append(Unchecked(rule.id, reason))
        self.unchecked = list(dict.fromkeys(self.unchecked))
        self.findings = in_order(self.findings)

    def _apply(self, rule: Rule, check: Check) -> None:
        for outcome in check(rule, self._facts):
            if isinstance(outcome, Unchecked):
                self.unchecked.append(outcome)
            elif isinstance(outcome, KeyedFinding):
                self._settle(rule, outcome)
            elif isinstance(outcome, DeferredFix):
                if not self._is_allowed(outcome.finding):
                    self._settle(rule, outcome.keyed())
            elif not self._is_allowed(outcome):
                self._settle(rule, keyed(outcome, outcome.file))
        if rule.id not in self.checked:
            self.checked.append(rule.id)

    def _is_allowed(self, finding: Finding) -> bool:
        facts = self._facts
        return isinstance(facts, Facts) and facts.allowances.allow(
            finding.rule, finding.file, finding.line, finding.subject
        )

    def _settle(self, rule: Rule, outcome: KeyedFinding) -> None:
        new = []
        for position, key in enumerate(outcome.keys):
            self.entries.append(entry := Entry(rule.id, *key))
            if self.unmatched[entry] > 0:
                self.unmatched[entry] -= 1
            else:
                new.append(position)
        if new:
            self.findings.append(outcome.describe(new))
        else:
            self.baselined += 1


def _coverage(facts: Facts, run: Run, applied: set[str], left_out: set[str]) -> Coverage:
    codebase = facts.codebase
    layers = facts.spec.layers if applied & FOUNDATION_RULES.keys() else {}
    asked_for_routes = bool(applied & API_RULES.keys() - left_out)
    unresolved = codebase.declared_routes.unresolved if asked_for_routes else []
    scan = codebase.coverage
    # What could not be read is not known to be fixed.
    unread = {problem.file for problem in scan.skipped if (codebase.repository.root / problem.file).exists()}
    unread |= {problem.file for problem in scan.partly_parsed}
    unknown = left_out | {rule for rule, _ in run.unchecked if rule in PROSE_RULES}
    stale = [entry for entry in run.unmatched.elements() if entry.rule not in unknown and entry.file not in unread]
    if stale:
        from archmate.analysis.baseline_matching import proven_fixed

        stale = sorted(proven_fixed(stale, codebase.repository))
    return Coverage(
        *scan,
        files_ignored=sum(bool(facts.is_ignored(path)) for path in codebase.files) if facts.spec.ignored else 0,
        layers={name: facts.sizes()[name] for name in layers},
        files_in_no_layer=[file.path for file in facts.files if layers and not facts.membership().layer_of(file.path)],
        endpoints=len(facts.find_endpoints()) if asked_for_routes else None,
        unresolved_routes=[route for route in unresolved if not facts.is_ignored(route.file)],
        baselined=run.baselined,
        suppressed=len(facts.allowances.suppressed),
        stale=stale,
        unused_allowances=[
            UnusedAllowance(file.path, allowance.line, allowance.rule)
            for file in facts.files
            for allowance in file.allowances
            if (allowance.rule in applied - left_out or allowance.rule not in RULES)
            and (file.path, allowance) not in facts.allowances.used
        ],
    )
