"""Source that the rules cover and that could not be read."""

from collections.abc import Iterator
from functools import cache

from archmate.analysis.rules import API_RULES, FOUNDATION_RULES
from archmate.analysis.rules.facts import Facts
from archmate.analysis.rules.outcomes import KeyedFinding, Outcome, finding, keyed
from archmate.errors import RulesError
from archmate.languages.registry import LANGUAGES, language_at
from archmate.phrase import Phrase, counted
from archmate.scanning.coverage import not_checked_out
from archmate.scanning.places import INNER_LINK, OTHER_CASE
from archmate.spec.model import Rule
from archmate.spec.patterns import matcher

_NOT_READ = Phrase("This was not read, so it was not checked: {}", "此处未能读取，因此未作检查：{}")
_IMPORTS_LOST = Phrase("Imports may be missing from the check: {}", "检查可能漏掉了此文件的导入：{}")
_NOT_PARSED = Phrase("Its declarations were not checked: {}", "此文件的声明未作检查：{}")
_OTHER_LANGUAGE = Phrase(
    "Archmate does not read {}, so {} that the rules cover went unchecked",
    "Archmate 不支持 {}，因此规则覆盖的 {}未作检查",
)
_ACCEPT = Phrase(
    "accept the gap with ignore(...) or `archmate baseline --accept`.",
    "用 ignore(...) 或 `archmate baseline --accept` 接受这一缺口。",
)
_REPAIR = Phrase("Make it readable, or {}", "使其可以读取，或{}").fill(_ACCEPT)
_CHECK_OUT = Phrase("Check it out, or {}", "将其检出，或{}").fill(_ACCEPT)
_BUILT = Phrase("it is imported, but lies among build output", "它被导入，但位于构建产物之中")
_IMPORT_SOURCE = Phrase("Import its source instead, or {}", "改为导入其源码，或{}").fill(_ACCEPT)
_OTHER_TOOL = Phrase("Check it with another tool, and {}", "用其他工具检查，并{}").fill(_ACCEPT)
_ON_EVERY_FILE = ("cycle", "new-cycle", "forbidden-library", "never-reaches", "independent-modules", "public-files")


def unread_source(rule: Rule, facts: Facts) -> Iterator[Outcome]:
    """`rule.values` are the ids of the other rules that were applied."""
    codebase = facts.codebase
    if not API_RULES.keys().isdisjoint(rule.values):
        yield from _openapi_files(rule, facts)
    for path, reason in sorted(codebase.repository.problems.items()):
        # A link at the top is as likely to lead to data or build output, unless a layer claims it.
        is_link = path in codebase.places.unreadable and reason != OTHER_CASE
        is_aside = (is_link and "/" not in path) or reason == INNER_LINK
        if _is_covered(path, facts) and (not is_aside or _in_a_layer([f"{path}/any"], rule, facts)):
            yield finding(rule, path, 1, _NOT_READ.fill(reason), _REPAIR, "file")
    for path, reason in codebase.coverage.partly_parsed:
        if path in facts.paths and path in codebase.partly_lexed:
            yield finding(rule, path, 1, _IMPORTS_LOST.fill(reason), _REPAIR, "imports")
        elif path in facts.paths and not reason.startswith("syntax error"):  # the parser reads on past those
            yield finding(rule, path, 1, _NOT_PARSED.fill(reason), _REPAIR, "declarations")
    absent = {path for path in codebase.repository.absent if language_at(path) and _is_covered(path, facts)}
    for path, reason in not_checked_out(codebase.repository, absent, codebase.files).items():
        if not _is_ignored(path, facts):
            yield finding(rule, path, 1, _NOT_READ.fill(reason), _CHECK_OUT, "checkout")
    yield from _imported_output(rule, facts)
    yield from _other_languages(rule, facts)


def _imported_output(rule: Rule, facts: Facts) -> Iterator[Outcome]:
    """Build output is not read, since it repeats its source. What production code imports of it is a gap."""
    codebase, repository = facts.codebase, facts.codebase.repository
    unread = {edge[1] for edge in codebase.edges if edge[1] not in codebase.files and edge[0] in facts.paths}
    for path in sorted(unread - repository.problems.keys() - codebase.places.importable.keys()):
        if (
            language_at(path)
            and path in repository
            and path not in codebase.places.sources
            and not facts.is_ignored(path)
        ):
            yield finding(rule, path, 1, _NOT_READ.fill(_BUILT), _IMPORT_SOURCE, "file")


def _is_ignored(path: str, facts: Facts) -> bool:
    """A folder is ignored if whatever it holds would be."""
    is_folder = path[-1] == "/" or "." not in path.rpartition("/")[2] or path not in facts.codebase.repository
    return bool(facts.is_ignored(path) or (is_folder and facts.is_ignored(f"{path.rstrip('/')}/any")))


def _is_covered(path: str, facts: Facts) -> bool:
    """For a file that was not read: source that can have findings, or settings that such source may rest on."""
    if _is_ignored(path, facts):
        return False
    if language_at(path):
        places = facts.codebase.places
        place = places.imported.get(path) or places.sources.get(path)
        return place is not None and (place[1] == "production" or (place[1] == "test" and facts.spec.include_tests))
    from archmate.languages.unsupported import is_test_or_copy

    return not is_test_or_copy(path)


def _openapi_files(rule: Rule, facts: Facts) -> Iterator[Outcome]:
    """They matter when they are compared with the code, or stand in for it."""
    api = facts.codebase.declared_routes
    if "openapi-drift" not in rule.values and any(language_at(endpoint.file) for endpoint in api.endpoints):
        return
    from archmate.extractors.http.openapi import UNREADABLE

    for route in api.unresolved:
        if route.reason.startswith(UNREADABLE) and not facts.is_ignored(route.file):
            yield finding(rule, route.file, route.line, _NOT_READ.fill(route.reason), _REPAIR, "operations")


def _other_languages(rule: Rule, facts: Facts) -> Iterator[KeyedFinding]:
    """One finding for each language. Its files count where they are most of the code, or where a rule reaches them."""
    unread = {
        language: [path for path in paths if not facts.is_ignored(path)]
        for language, paths in facts.codebase.places.other_languages.items()
    }
    if not any(unread.values()):
        return
    from archmate.languages.unsupported import DOCUMENTS, FAMILIES

    code = {language: paths for language, paths in unread.items() if language not in DOCUMENTS.values()}
    are_most = sum(map(len, code.values())) >= len(facts.files) or "no-layer" in rule.values
    families = {LANGUAGES[name].family for name in {file.language for file in facts.files}}
    for language, paths in unread.items():
        shares_imports = FAMILIES.get(language) in families and any(id in rule.values for id in _ON_EVERY_FILE)
        if covered := paths if (are_most and language in code) or shares_imports else _in_a_layer(paths, rule, facts):
            message = _OTHER_LANGUAGE.fill(language, counted(len(covered), "file", "个文件"))
            yield keyed(finding(rule, covered[0], 1, message, _OTHER_TOOL, language), "language")


def _in_a_layer(paths: list[str], rule: Rule, facts: Facts) -> list[str]:
    if facts.recovered is not None or FOUNDATION_RULES.keys().isdisjoint(rule.values):
        return []
    groups = facts.spec.groups
    match = matcher(
        pattern for group in groups.values() for layer in group.layers.values() for pattern in layer.patterns
    )

    @cache
    def may_match_a_pattern(folder: str) -> bool:
        """The package is unknown, but it is most likely some run of the folder's names."""
        names = folder.split("/")
        return any(match(".".join(names[start:end])) for end in range(1, len(names) + 1) for start in range(end))

    def is_in_a_layer(path: str) -> bool:
        try:
            return any(facts.membership(group).layer_of(path) for group in groups)
        except RulesError:  # it is in two
            return True

    return [path for path in paths if may_match_a_pattern(path.rpartition("/")[0]) or is_in_a_layer(path)]
