"""Rules about sibling modules: the folders that a glob such as `src/features/*` names."""

import operator
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from archmate.analysis.finding import Unchecked
from archmate.analysis.rules.barrels import through_barrels
from archmate.analysis.rules.facts import Facts
from archmate.analysis.rules.outcomes import NothingToCheck, Outcome, finding
from archmate.phrase import Phrase, listed
from archmate.spec.model import Rule
from archmate.spec.patterns import alternatives, glob_matcher, glob_regex, matcher

_NO_MODULE = Phrase("{} names no module.", "{} 没有匹配到任何模块。")
_SOURCE_SET = re.compile(r"(^|/)src/\w+/(java|kotlin)/")


def independent(rule: Rule, facts: Facts) -> Iterator[Outcome]:
    module_of = _modules(rule.values)
    if len({_identity(module) for path in facts.paths if (module := module_of(path))}) < 2:
        raise NothingToCheck(
            Phrase("{} names fewer than two modules.", "{} 匹配到的模块不足两个。").fill(listed(rule.values))
        )
    for glob in rule.values:
        if not any(map(_modules([glob]), facts.paths)):
            yield Unchecked(rule.id, _NO_MODULE.fill(glob))
    message = Phrase("{} must be independent of {}: it depends on {}", "{} 必须独立于 {}：此处依赖了 {}")
    fix = Phrase("Move what both need into a module outside {}.", "把双方都需要的部分移到 {} 之外的模块。")
    for source, target, line, _ in [*facts.edges, *through_barrels(facts, module_of, operator.ne)]:
        user, used = module_of(source), module_of(facts.paths_at(target)[0])
        if user and used and user != used and _identity(user) != _identity(used):
            said = message.fill(user.rpartition("/")[2], used.rpartition("/")[2], target)
            yield finding(rule, source, line, said, fix.fill(listed(rule.values)), target, target)


def public_files(rule: Rule, facts: Facts) -> Iterator[Outcome]:
    modules, *public = rule.values
    module_of, is_public = _modules([modules]), glob_matcher(public)
    if not any(map(module_of, facts.paths)):
        raise NothingToCheck(_NO_MODULE.fill(modules))
    message = Phrase("{} is private to {}", "{} 是 {} 的内部文件")
    fix = Phrase("Use it through {}.", "请通过 {} 使用它。")
    for source, target, line, _ in facts.edges:
        paths = facts.paths_at(target)
        used = module_of(paths[0])
        if not used or _identity(module_of(source) or "") == _identity(used):
            continue
        if not any(is_public(path[len(used) + 1 :]) for path in paths):
            doors = listed((f"{used}/{glob}" for glob in public), " or ", " 或 ")
            yield finding(rule, source, line, message.fill(target, used), fix.fill(doors), target, target)


def _modules(globs: Sequence[str]) -> Callable[[str], str | None]:
    """A function that gives a file's innermost module. A module is a folder, unless its glob has an extension."""
    named = [alternative.removesuffix("/**") for glob in globs for alternative in alternatives(glob)]
    names_folder = matcher(map(glob_regex, named))
    names_file = matcher(glob_regex(glob) for glob in named if "." in glob.rpartition("/")[2])

    @cache
    def around(folder: str) -> str | None:
        while folder and not names_folder(folder):
            folder = folder.rpartition("/")[0]
        return folder or None

    return cache(lambda path: path if names_file(path) else around(path.rpartition("/")[0]))


def _identity(module: str) -> str:
    """One JVM package is one module, though it has a folder in each source set."""
    return _SOURCE_SET.sub(r"\1", module)
