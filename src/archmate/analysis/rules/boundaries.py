"""The rules of a `modules` block: which module may use which, and through which of its files."""

from collections.abc import Callable, Iterator
from functools import cache

from archmate.analysis.comparison import Comparison
from archmate.analysis.finding import Unchecked
from archmate.analysis.rules.barrels import through_barrels
from archmate.analysis.rules.facts import Facts
from archmate.analysis.rules.outcomes import NothingToCheck, Outcome, finding
from archmate.phrase import Phrase, listed
from archmate.spec.model import MODULES, Layer, Rule
from archmate.spec.patterns import glob_matcher

_TOO_FEW = Phrase("Fewer than two of the modules hold any file.", "含有文件的模块不足两个。")
_EMPTY = Phrase("These modules hold no file: {}.", "以下模块不含任何文件：{}。")
_UNLISTED = Phrase(
    "These new folders are in no module, so they may use any: {}.",
    "以下新目录不属于任何模块，因此可以使用任意模块：{}。",
)
_FORBIDDEN = Phrase("The module {} may not use {}: it depends on {}", "模块 {} 不得依赖 {}：此处依赖了 {}")
_ALLOW = Phrase(
    'Do without it or, if the dependency is intended, add uses("{1}") to module("{0}").',
    '请去掉此依赖；如确有必要，在 module("{0}") 中添加 uses("{1}")。',
)
_INVERT = Phrase(
    "{1} uses {0}, so this makes a cycle. Move what is needed into {0}, or declare an interface there.",
    "{1} 依赖 {0}，因此这会形成循环。请把所需部分移入 {0}，或在其中声明接口。",
)
_PRIVATE = Phrase("{} is internal to the module {}", "{} 是模块 {} 的内部文件")
_THROUGH = Phrase("Use what {} makes public: {}.", "请使用 {} 公开的部分：{}。")
_AROUND = Phrase("Use a part of {} other than {}.", "请使用 {} 中除 {} 之外的部分。")
_NO_INTERNALS = Phrase("No module with internal files holds any file.", "声明了内部文件的模块都不含任何文件。")


def dependencies(rule: Rule, facts: Facts) -> Iterator[Outcome]:
    modules, sizes = facts.membership(MODULES), facts.sizes(MODULES)
    empty = [name for name in modules.group.layers if name not in sizes]
    if len(modules.group.layers) - len(empty) < 2:
        raise NothingToCheck(_TOO_FEW)
    if empty:
        yield Unchecked(rule.id, _EMPTY.fill(listed(empty)))
    if facts.since and (fresh := _new_folders(facts, facts.since)):
        yield Unchecked(rule.id, _UNLISTED.fill(listed(fresh)))
    hidden = through_barrels(facts, modules.layer_of, lambda user, used: not modules.may_use(user, used))
    crossings = [(edge, modules.layer_of(edge.source), modules.layer_of(edge.target) or "") for edge in hidden]
    links = {(user, used) for _, user, used in facts.crossings(MODULES)}
    for (source, target, line, _), user, used in [*facts.crossings(MODULES), *crossings]:
        if not modules.may_use(user, used):
            fix = (_INVERT if (used, user) in links else _ALLOW).fill(user, used)
            yield finding(rule, source, line, _FORBIDDEN.fill(user, used, target), fix, target, target)


def internals(rule: Rule, facts: Facts) -> Iterator[Outcome]:
    """An import that the module may not make at all is left to the rule on dependencies."""
    modules, sizes = facts.membership(MODULES), facts.sizes(MODULES)
    declared = modules.group.layers
    guarded = {name: module for name, module in declared.items() if module.public or module.internal}
    if sizes.keys().isdisjoint(guarded):
        raise NothingToCheck(_NO_INTERNALS)
    is_reported = any(other.id == "module-dependency" and other.severity == rule.severity for other in facts.spec.rules)
    matcher = cache(lambda globs, start: glob_matcher(start + glob for glob in globs))

    def matches(path: str, module: Layer, globs: tuple[str, ...]) -> bool:
        """Where the module's folder is not known, as with a `pattern`, a glob may start anywhere."""
        inside = _inside(path, module)
        return bool(matcher(globs, "**/" if inside == path else "")(inside))

    @cache
    def fix_for(target: str, name: str) -> Phrase | None:
        module, paths = guarded[name], facts.paths_at(target)
        if module.public and not any(matches(path, module, module.public) for path in paths):
            return _THROUGH.fill(name, listed(module.public))
        is_internal = all(matches(path, module, module.internal) for path in paths)
        return _AROUND.fill(name, listed(module.internal)) if is_internal else None

    for (source, target, line, _), user, used in facts.crossings(MODULES):
        if used in guarded and (not is_reported or modules.may_use(user, used)) and (fix := fix_for(target, used)):
            yield finding(rule, source, line, _PRIVATE.fill(target, used), fix, target, target)


def module_or_folder(facts: Facts) -> Callable[[str], str | None]:
    """A function that gives the module of a file or package. A folder beside the modules counts as one."""
    modules, folder_of = facts.membership(MODULES), _unlisted_folders(facts)
    return cache(lambda target: modules.only_layer_at(target) or folder_of(facts.paths_at(target)[0]))


def _unlisted_folders(facts: Facts) -> Callable[[str], str | None]:
    """A function that gives the folder beside the modules in which a file of no module lies."""
    modules = facts.membership(MODULES)
    homes = [glob.removesuffix("/**").strip("/") for module in modules.group.layers.values() for glob in module.paths]
    homes = [home.rpartition("/")[0] if "*" in home.rpartition("/")[2] else home for home in homes]
    parents = {home.rpartition("/")[0] for home in homes}

    @cache
    def around(folder: str) -> str | None:
        if not folder or any(f"{home}/".startswith(f"{folder}/") for home in homes):
            return None
        parent = folder.rpartition("/")[0]
        return folder if parent in parents else around(parent)

    return lambda path: None if modules.layer_of(path) else around(path.rpartition("/")[0])


def _new_folders(facts: Facts, since: Comparison) -> list[str]:
    folder_of, earlier = _unlisted_folders(facts), since.base.codebase.files if since.base.codebase else {}
    folders = {folder for path in facts.paths - earlier.keys() if (folder := folder_of(path))}
    return sorted(folder for folder in folders if not any(path.startswith(f"{folder}/") for path in earlier))


def _inside(path: str, module: Layer) -> str:
    """Without the module's own folder, whose names are not what `public` and `internal` speak of."""
    folders = (f"{glob.removesuffix('/**').strip('/')}/" for glob in module.paths)
    return path.removeprefix(max((folder for folder in folders if path.startswith(folder)), key=len, default=""))
