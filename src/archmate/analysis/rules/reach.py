"""One layer never reaches another, even through other files."""

from collections import defaultdict, deque
from collections.abc import Iterator

from archmate.analysis.rules.facts import Facts
from archmate.analysis.rules.libraries import EMPTY_LAYER
from archmate.analysis.rules.outcomes import NothingToCheck, Outcome, finding
from archmate.phrase import Phrase
from archmate.spec.model import Rule

_MESSAGE = Phrase("{} reaches {}: {}", "{} 最终依赖了 {}：{}")
_FIX = Phrase("Cut one link of the chain, such as this use of {}.", "切断链条中的一环，例如此处对 {} 的依赖。")
_SHOWN_LINKS = 8


def never_reaches(rule: Rule, facts: Facts) -> Iterator[Outcome]:
    """One finding for each dependency by which a chain leaves the first layer."""
    start, goal = rule.values
    for layer in rule.values:
        if layer not in facts.sizes():
            raise NothingToCheck(EMPTY_LAYER.fill(layer))
    towards = _ways_to(goal, start, facts)
    for source, target, line, _ in facts.edges:
        if target in towards and facts.membership().layer_of(source) == start:
            message = _MESSAGE.fill(start, goal, " -> ".join([source, *_chain(target, towards)]))
            yield finding(rule, source, line, message, _FIX.fill(target), f"{goal} through {target}", target)


def _ways_to(goal: str, start: str, facts: Facts) -> dict[str, tuple[str | None, str]]:
    """For all that reaches the goal from outside the start, its next step and its last: one search, backwards."""
    membership = facts.membership()
    users = defaultdict(list)
    for source, target, _, _ in facts.edges + facts.generated_edges:
        users[target].append(source)
    targets, files = sorted(users), facts.codebase.files
    packages = {path: target for target in targets if target not in files for path in facts.paths_at(target)}
    towards: dict[str, tuple[str | None, str]] = {
        target: (None, target) for target in targets if goal != start and membership.only_layer_at(target) == goal
    }
    pending = deque(towards)
    while pending:
        target = pending.popleft()
        for source in users[target]:
            if (node := packages.get(source, source)) not in towards and membership.layer_of(source) != start:
                towards[node] = target, towards[target][1]
                pending.append(node)
    return towards


def _chain(first: str, towards: dict[str, tuple[str | None, str]]) -> list[str]:
    chain = [first]
    while following := towards[chain[-1]][0]:
        if len(chain) == _SHOWN_LINKS and towards[following][0]:
            return [*chain, "...", towards[first][1]]
        chain.append(following)
    return chain
