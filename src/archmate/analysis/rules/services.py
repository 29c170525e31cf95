"""Which service may call which. One that another repository builds is known by the name that it is called by."""

from collections.abc import Iterator

from archmate.analysis.finding import Unchecked
from archmate.analysis.rules.facts import Facts
from archmate.analysis.rules.outcomes import NothingToCheck, Outcome, finding, keyed
from archmate.analysis.service_calls import names_of, service_calls
from archmate.extractors.deployment.ownership import Ownership
from archmate.extractors.parts import Node
from archmate.phrase import Phrase, counted
from archmate.spec.model import ANY, SERVICES, Rule

_NONE_HERE = Phrase("This repository has none of the services that the rules name.", "本仓库不含规则中列出的任何服务。")
_FORBIDDEN = Phrase("The service {} may not call {}", "服务 {} 不得调用 {}")
_FIX = Phrase(
    'Do without it or, if the call is intended, add calls("{1}") to service("{0}").',
    '请去掉此调用；如确有必要，在 service("{0}") 中添加 calls("{1}")。',
)
_GUESSED = Phrase("That {} calls {} is only a guess, from {}:{}.", "{} 调用 {} 只是推测，依据是 {}:{}。")
_UNRESOLVED = Phrase("The target of {} is not known, such as at {}:{}.", "有 {}的目标无法确定，例如 {}:{}。")


class ServiceNames:
    """The rules may name a service by any of its aliases, in any letter case."""

    def __init__(self, facts: Facts) -> None:
        group = facts.spec.groups[SERVICES]
        self._stated = {name.lower(): name for name in (*(used for _, used in group.allowed), *group.layers)}
        self.nodes = list(facts.codebase.graph.nodes("service"))
        self._ownership = Ownership(self.nodes)

    def of(self, service: Node) -> set[str]:
        return {self._stated[name] for name in names_of(service) if name in self._stated}

    def at(self, path: str) -> set[str]:
        return {name for service in self._ownership.services_of(path) for name in self.of(service)}


def calls(rule: Rule, facts: Facts) -> Iterator[Outcome]:
    group, names = facts.spec.groups[SERVICES], ServiceNames(facts)
    own = (node for node in names.nodes if not (node.details or {}).get("external"))
    if group.layers.keys().isdisjoint(name for node in own for name in names.of(node)):
        raise NothingToCheck(_NONE_HERE)
    for call in service_calls(facts.codebase):
        caller, called, evidence = call
        users = sorted(names.of(caller) & group.layers.keys())
        if not users or any(group.allowed.get((user, used)) for user in users for used in (ANY, *names.of(called))):
            continue
        user, used = users[0], min(names.of(called), default=called.name)
        for edge in call.certain or evidence:
            if facts.covers(edge.file) and not facts.allowances.allow(rule.id, edge.file, edge.line, used):
                if call.certain:
                    said, fix = _FORBIDDEN.fill(user, used), _FIX.fill(user, used)
                    yield keyed(finding(rule, edge.file, edge.line, said, fix, f"{user} -> {used}"), SERVICES)
                elif not facts.since or edge.file in facts.since.edited:
                    yield Unchecked(rule.id, _GUESSED.fill(user, used, edge.file, edge.line))
                break
    gaps = [gap for gap in facts.codebase.graph.gaps_in(()) if gap.kind == "request" and names.at(gap.file)]
    if gaps := [gap for gap in gaps if not facts.since or gap.file in facts.since.edited]:
        yield Unchecked(rule.id, _UNRESOLVED.fill(counted(len(gaps), "request", "个请求"), *gaps[0][1:3]))
