"""Which layer may use which, and whether the layers and the code fit each other."""

from collections import Counter
from collections.abc import Iterator

from archmate.analysis.finding import Unchecked
from archmate.analysis.membership import Membership
from archmate.analysis.rules.barrels import through_barrels
from archmate.analysis.rules.facts import Facts
from archmate.analysis.rules.outcomes import NothingToCheck, Outcome, finding, keyed
from archmate.phrase import Phrase, listed
from archmate.spec.model import LAYERS, Rule

_FORBIDDEN = Phrase("{} may not use {}: it depends on {}", "{} 不得依赖 {}：此处依赖了 {}")
_INVERT = Phrase(
    "Move what is needed from {0} into {1}, or declare an interface in {1} for {2} to implement.",
    "把 {0} 中所需的部分移入 {1}，或在 {1} 中声明接口并由 {2} 实现。",
)
_GO_THROUGH = Phrase("Reach {} through {}, which may use {}.", "通过 {1} 使用 {0}，该层可以依赖 {2}。")
_MOVE = Phrase("Move what is needed from {} into {}.", "把 {} 中所需的部分移入 {}。")
_TOO_FEW = Phrase("Fewer than two of these hold any file: {}.", "以下各层中含有文件的不足两个：{}。")
_NO_STYLE = Phrase("The code shows no layers to hold to a preset.", "代码中看不出可供预设规则检查的分层。")
_REVERSED = Phrase(
    "{} uses {} more than the other way round, which looks intended. Rules of your own can settle it.",
    "{} 对 {} 的依赖多于反方向，看起来是有意为之。可用自己的规则来确定。",
)
_DEMANDED = Phrase("MikroORM has an entity name its repository.", "MikroORM 要求实体指明其仓储。")
_A_UTILITY = Phrase(
    "{} lies among the services but uses no layer, so it is taken for a utility.",
    "{} 位于服务之中，但不依赖任何层，因此视为工具代码。",
)
_NOT_MODELS = Phrase(
    "Most files in {} use services, so they are not taken for models.", "{} 中多数文件依赖服务，因此不视为模型。"
)
_FEW_USES = 9
_NO_LAYERS = Phrase("No layer is declared.", "没有声明任何层。")
_EMPTY_OPTIONAL = Phrase("These optional layers hold no file: {}.", "以下可选层不含任何文件：{}。")
_TAKEN = Phrase(
    "{} holds no file: all that {} matches is matched further in by {}",
    "{} 不含任何文件：{} 匹配到的文件都被更内层的 {} 取走",
)
_NARROW = Phrase(
    "The innermost match wins. Narrow {1}, name the files of {0} more exactly, or remove {0}.",
    "以最内层的匹配为准。请缩小 {1} 的范围，更精确地指定 {0} 的文件，或删除 {0}。",
)
_IGNORED = Phrase("{} holds no file: all that {} matches is ignored", "{} 不含任何文件：{} 匹配到的文件都被忽略")
_IGNORE_LESS = Phrase("Ignore less, remove it, or add optional().", "缩小忽略的范围，删除该层，或加上 optional()。")


def dependencies(rule: Rule, facts: Facts) -> Iterator[Outcome]:
    membership, sizes = facts.membership(rule.scope), facts.sizes(rule.scope)
    layers = membership.group.layers
    if sum(name in sizes for name in layers) < 2:
        raise NothingToCheck(_TOO_FEW.fill(listed(layers)) if facts.recovered is None else _NO_STYLE)
    if facts.recovered is None and (
        empty := [name for name, layer in layers.items() if layer.optional and name not in sizes]
    ):
        yield Unchecked(rule.id, _EMPTY_OPTIONAL.fill(listed(empty)))
    layer_of = membership.layer_of
    edges = [*facts.edges, *through_barrels(facts, layer_of, lambda user, used: not membership.may_use(user, used))]
    layers_at = {target: frozenset(membership.layers_at(target)) for target in {edge.target for edge in edges}}
    closures = {used: _closed_to(membership, used) for used in set(layers_at.values())}
    closed_to = {target: closures[used] for target, used in layers_at.items()}
    intended = _reversed_on_purpose(facts) if facts.recovered is not None else []
    yield from (Unchecked(rule.id, _REVERSED.fill(*pair)) for pair in intended)
    for source, target, line, _ in edges:
        if closed_to[target] and (user := layer_of(source)) and (used := closed_to[target].get(user)):
            if (user, used) in intended:
                continue
            if facts.recovered is not None and (reason := _doubt(facts, source, target, (user, used))):
                yield Unchecked(rule.id, reason)
                continue
            subject = target if rule.scope == LAYERS else f"{target} in {rule.scope}"
            message, fix = _FORBIDDEN.fill(user, used, target), _fix(membership, user, used, _name_of(target))
            yield finding(rule, source, line, message, fix, subject, target)


def _reversed_on_purpose(facts: Facts) -> list[tuple[str, str]]:
    """Recovered layers whose dependencies mostly run against the preset, as when repositories implement a service's
    interfaces. That is a design, and only the team's own rules can say whether it is wrong.
    """
    membership = facts.membership()
    uses = Counter(
        (user, used)
        for edge in facts.edges
        for used in membership.layers_at(edge.target)
        if used and (user := membership.layer_of(edge.source))
    )
    against = [pair for pair in sorted(uses) if not membership.may_use(*pair)]
    return [(user, used) for user, used in against if uses[user, used] > max(uses[used, user], _FEW_USES)]


def _doubt(facts: Facts, source: str, target: str, layers: tuple[str, str]) -> Phrase | None:
    """Why a use between two recovered roles may be no fault."""
    layer_of = facts.membership().layer_of
    role_of = {layer.name: layer.role for layer in facts.recovered or ()}
    roles = role_of[layers[0]], role_of[layers[1]]
    imports = facts.codebase.files[source].imports if source in facts.codebase.files else []
    if roles == ("model", "repository") and any(imported.module.startswith("@mikro-orm/") for imported in imports):
        return _DEMANDED
    if roles[1] == "service" and "service" not in target.rpartition("/")[2].lower():
        inside = set(facts.paths_at(target))
        used = (path for edge in facts.edges if edge.source in inside for path in facts.paths_at(edge.target))
        if not any(map(layer_of, used)):
            return _A_UTILITY.fill(target)
    if roles == ("model", "service"):
        folder = source.rpartition("/")[0]
        beside = {path for path in facts.paths if path.rpartition("/")[0] == folder}
        layers_at = facts.membership().layers_at
        users = {edge.source for edge in facts.edges if edge.source in beside and layers[1] in layers_at(edge.target)}
        if len(users) > max(2, len(beside) / 2):
            return _NOT_MODELS.fill(folder)
    return None


def _closed_to(membership: Membership, used: frozenset[str | None]) -> dict[str, str]:
    """The layers that may use none of these, each with the layer that it would be using."""
    names = [name for name in used if name]
    if len(names) < len(used):
        return {}
    return dict.fromkeys(set.intersection(*map(membership.barred_from, names)), min(names))


def _name_of(target: str) -> str:
    """A file's name, or its folder's where the file only stands for the folder."""
    *folders, name = target.split("/")
    return f"{folders[-1]}/" if folders and name.partition(".")[0] in ("__init__", "index") else name


def _fix(membership: Membership, user: str, used: str, name: str) -> str:
    usable = membership.usable_by(user)
    if membership.may_use(used, user):
        return _INVERT.fill(name, user, used)
    if between := [layer for layer in usable if membership.may_use(layer, used)]:
        return _GO_THROUGH.fill(name, between[0], used)
    if shared := [layer for layer in usable if membership.may_use(used, layer)]:
        return _INVERT.fill(name, shared[0], used)
    return _MOVE.fill(name, listed([user, *usable], " or ", " 或 "))


def empty(rule: Rule, facts: Facts) -> Iterator[Outcome]:
    (name,) = rule.values
    if name in facts.sizes(rule.scope):
        return
    message, fix = _why_empty(name, rule.scope, facts)
    yield keyed(finding(rule, facts.stated_in(rule), rule.line, message, fix, name), rule.scope or "layers")


def _why_empty(name: str, scope: str, facts: Facts) -> tuple[Phrase, Phrase]:
    membership = facts.membership(scope)
    layer = membership.group.layers[name]
    selectors = listed(layer.patterns + layer.paths)
    spec = facts.spec._replace(groups={scope: membership.group._replace(layers={name: layer})}, ignored=[])
    alone = Membership(spec, facts.codebase, scope)
    matched = [path for path in facts.codebase.files if alone.layer_of(path)]
    counted = (path for path in matched if path in facts.paths or facts.codebase.files[path].role == "generated")
    if takers := sorted(set(filter(None, map(membership.layer_of, counted)))):
        return _TAKEN.fill(name, selectors, listed(takers)), _NARROW.fill(name, listed(takers))
    if any(map(facts.is_ignored, matched)):
        return _IGNORED.fill(name, selectors), _IGNORE_LESS
    fix = Phrase("Fix its pattern or path, or add optional().", "修正其 pattern 或 path，或加上 optional()。")
    if near := _nearest_package(name, facts):
        fix = Phrase("{} The code has a package {}.", "{}代码中有一个包 {}。").fill(fix, near)
    return Phrase("{} matches no file: {}", "{} 没有匹配到任何文件：{}").fill(name, selectors), fix


def _nearest_package(name: str, facts: Facts) -> str | None:
    from difflib import get_close_matches

    packages: dict[str, str] = {}
    for package in sorted({file.package for file in facts.files}):
        parts = package.split(".")
        for end, part in enumerate(parts, 1):
            packages.setdefault(part.lower(), ".".join(parts[:end]))
    return next((packages[word] for word in get_close_matches(name.lower(), packages, n=1, cutoff=0.75)), None)


def outside(rule: Rule, facts: Facts) -> Iterator[Outcome]:
    if not facts.spec.layers:
        raise NothingToCheck(_NO_LAYERS)
    message = Phrase("This file is in no layer", "此文件不属于任何层")
    fix = Phrase(
        "Move it into one of {}, widen a layer, or ignore it.", "把它移入 {} 之一，扩大某一层的范围，或忽略它。"
    )
    for file in facts.files:
        if facts.membership().layer_of(file.path) is None:
            yield finding(rule, file.path, 1, message, fix.fill(listed(facts.spec.layers)), "")
