"""Libraries that a layer, or the whole repository, must not import."""

from collections.abc import Callable, Iterator
from functools import cache

from archmate.analysis.rules.barrels import libraries_through_barrels
from archmate.analysis.rules.facts import Facts
from archmate.analysis.rules.outcomes import NothingToCheck, Outcome, finding
from archmate.languages.imports import inside_a_library
from archmate.phrase import Phrase
from archmate.spec.model import Rule
from archmate.spec.patterns import glob_regex, matcher

EMPTY_LAYER = Phrase("The layer {} holds no file.", "{} 层不含任何文件。")
_ANYWHERE = Phrase("{} is forbidden: this imports {}", "禁止使用 {}：此处导入了 {}")
_IN_LAYER = Phrase("{} may not use {}: this imports {}", "{} 不得使用 {}：此处导入了 {}")
_REPLACE = Phrase("Replace this use of {}.", "替换此处对 {} 的使用。")
_WRAP = Phrase("Move the code that needs {} out of {}, behind an interface.", "把需要 {} 的代码移出 {}，并用接口隔开。")


def forbidden(rule: Rule, facts: Facts) -> Iterator[Outcome]:
    layer, (library,) = rule.scope, rule.values
    if layer and layer not in facts.sizes():
        raise NothingToCheck(EMPTY_LAYER.fill(layer))
    written = library.removeprefix("node:")
    stem = written.removesuffix(".*").removesuffix("/*").rstrip("./")
    may_be_forbidden = matcher([f"(?:node:)?{glob_regex(stem)}(?:[./].*)?"])
    names = set(filter(may_be_forbidden, {use.name for use in facts.libraries}))

    @cache
    def whole_names(inside: str) -> Callable[[str], object]:
        return matcher(f"(?:node:)?{glob_regex(glob)}(?:{inside})?" for glob in (stem, written))

    uses = [use for use in facts.libraries if use.name in names and whole_names(inside_a_library(use.file))(use.name)]
    uses += list(libraries_through_barrels(facts, layer, uses)) if layer else []
    reported = set()
    for file, name, line in sorted(uses, key=lambda use: use[::2]):
        if file in reported or (layer and facts.membership().layer_of(file) != layer):
            continue
        if not (facts.is_for_types(file, line) or facts.allowances.allow(rule.id, file, line, library)):
            reported.add(file)
            message = _IN_LAYER.fill(layer, library, name) if layer else _ANYWHERE.fill(library, name)
            fix = _WRAP.fill(library, layer) if layer else _REPLACE.fill(library)
            yield finding(rule, file, line, message, fix, library)
