"""Where a file that is not yet written should go."""

from dataclasses import dataclass
from typing import NamedTuple

from archmate.analysis.imports import file_named
from archmate.analysis.placement import Destination, homes_for
from archmate.analysis.rules.facts import Facts
from archmate.functions.arguments import RepoArguments, argument
from archmate.functions.check import SPEC_HELP
from archmate.functions.current_facts import current_facts
from archmate.functions.job import Job
from archmate.phrase import Phrase

_SUGGESTIONS = 3
_BESIDE = Phrase("It is most like {}.", "它与 {} 最相似。")
_NOTHING_ALIKE = Phrase(
    "No file that could use all of that is named like it. Choose among the layers.",
    "没有名称相似且允许这些依赖的文件，请从各层中选择。",
)


class Arguments(RepoArguments):
    description: str = argument("Its name or what it does, such as RefundController or 'a repository for refunds'")
    uses: tuple[str, ...] = argument("The files or classes of this repository that it will import", ())
    spec: str | None = argument(SPEC_HELP, None)


class LayerGuide(NamedTuple):
    name: str
    may_use: list[str]
    naming: list[str]
    may_hold_it: bool
    """It may use everything in `uses`."""


@dataclass
class Placement:
    folder: str | None
    layer: str | None
    reason: str
    suggestions: list[Destination]
    layers: list[LayerGuide]


def run(arguments: Arguments, job: Job) -> Placement:
    with current_facts(arguments, arguments.spec, job) as facts:
        return _placement(arguments, facts)


def _placement(arguments: Arguments, facts: Facts) -> Placement:
    targets = [file_named(name, facts.codebase) for name in arguments.uses]
    used = {layer for target in targets for layer in facts.membership().layers_at(target)}
    layers = [_guide(name, used, facts) for name in facts.spec.layers if name in facts.sizes()]
    barred = {layer.name for layer in layers if not layer.may_hold_it}
    own = [target for target in targets if facts.codebase.files_at(target)]
    homes = [home for home in homes_for(arguments.description, own, facts) if home.layer not in barred][:_SUGGESTIONS]
    if not homes:
        return Placement(None, None, _NOTHING_ALIKE, [], layers)
    return Placement(homes[0].folder or ".", homes[0].layer, _BESIDE.fill(homes[0].like[0]), homes, layers)


def _guide(layer: str, used: set[str | None], facts: Facts) -> LayerGuide:
    membership = facts.membership()
    rules = (rule for rule in facts.spec.rules if rule.id == "layer-naming" and rule.scope == layer)
    naming = [f"{rule.test} {', '.join(rule.values)}" for rule in rules]
    return LayerGuide(
        layer, membership.usable_by(layer), naming, all(membership.may_use(layer, other) for other in used)
    )
