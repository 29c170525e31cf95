"""Styles and assertions on names."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator

from archmate.analysis.finding import Finding, Unchecked
from archmate.analysis.locations import side_paths
from archmate.analysis.rules.facts import Facts
from archmate.analysis.rules.local_conventions import is_lenient, usual_style
from archmate.analysis.rules.names import DeclaredName, bare_type, is_capitalised_by_convention, is_dictated, names_at
from archmate.analysis.rules.outcomes import NothingToCheck, Outcome, finding, keyed
from archmate.analysis.rules.spellings import spellings_at
from archmate.analysis.rules.words import STYLES, restyled, words_of
from archmate.languages.conventions import conventions_of
from archmate.languages.facts import SourceFile
from archmate.languages.file_kinds import minified_twin
from archmate.languages.registry import LANGUAGES
from archmate.phrase import Phrase, listed
from archmate.spec.model import Rule
from archmate.spec.patterns import matches
from archmate.syntax.nodes import Type

_NOUNS = {
    "class_level": Phrase("Type", "类型"),
    "function_level": Phrase("Function", "函数"),
    "field_level": Phrase("Field", "字段"),
    "constant_level": Phrase("Constant", "常量"),
    "package_level": Phrase("Package", "包"),
}
_DEMANDS = {
    "style": Phrase("should be {}", "应使用 {} 风格"),
    "endsWith": Phrase("should end with {}", "应以 {} 结尾"),
    "startsWith": Phrase("should start with {}", "应以 {} 开头"),
    "contains": Phrase("should contain {}", "应包含 {}"),
    "matches": Phrase("should match {}", "应符合 {}"),
    "not endsWith": Phrase("should not end with {}", "不应以 {} 结尾"),
    "not startsWith": Phrase("should not start with {}", "不应以 {} 开头"),
    "not contains": Phrase("should not contain {}", "不应包含 {}"),
    "not matches": Phrase("should not match {}", "不应符合 {}"),
}
_TESTS: dict[str, Callable[[str, str], bool]] = {
    "endsWith": str.endswith,
    "startsWith": str.startswith,
    "contains": str.__contains__,
    "matches": lambda name, pattern: matches(pattern, name),
}
_FIRST_FILES = 20
_MIN_FOR_A_HABIT = 10
_MAX_SLIPS_IN_A_FILE = 4
"""A file with more is a port of other code, or follows a scheme of its own."""
_MAX_OWN_SCRIPT_LINES = 5000
_LIBRARY_FOLDER = r"(^|/)(static|public|assets|webapp)/(.*/)?(libs?|plugins)/"
_BUILT = r"\A\s*/\*!|@preserve\b|@license\b|\nfunction \w+\$\d\(|\}function \w+\(\w,\w"
"""A library's banner, a name that a bundler has numbered, or minified code."""
_LEFT_OUT = Phrase(
    "The preset leaves out names in examples, scripts, migrations, copied libraries and files in their own style.",
    "示例、脚本、迁移、复制来的库以及自成风格的文件中的名称，预设规则不予检查。",
)
_OWN_STYLE = Phrase(
    "{} names in {} are mostly {}, which is taken as the code's own style.",
    "{1} 的{0}名多数使用 {2}，视为代码自己的风格。",
)


def in_layer(rule: Rule, facts: Facts) -> Iterator[Outcome]:
    files = [file for file in _in_language(facts.files, rule) if facts.membership().layer_of(file.path) == rule.scope]
    spellings = spellings_at("class_level", files, facts.codebase)
    every, doubted = (
        (named for named in _declared("class_level", some, facts) if named.owner is None)
        for some in (files, _with_a_misspelling(files, spellings, rule, facts))
    )
    yield from _findings(rule, every, doubted, Phrase("In {}, type", "{} 层的类型").fill(rule.scope), facts)


def at_level(rule: Rule, facts: Facts) -> Iterator[Outcome]:
    level, files = rule.scope, _in_language(facts.files, rule)
    if level == "package_level":
        packages = _packages(files)
        yield from (keyed(slip, "packages") for slip in _findings(rule, packages, packages, _NOUNS[level], facts))
        return
    spellings = spellings_at(level, files, facts.codebase)
    doubted = _declared(level, _with_a_misspelling(files, spellings, rule, facts), facts)
    found = list(_findings(rule, _declared(level, files, facts), doubted, _NOUNS[level], facts))
    yield from _leniently(rule, found, spellings, facts) if found and is_lenient(rule, facts) else found


def _with_a_misspelling(
    files: list[SourceFile], spellings: dict[str, list[str]], rule: Rule, facts: Facts
) -> list[SourceFile]:
    wrong = {
        language: {name for name in names if not _is_well_spelt(name, language, rule)}
        for language, names in _by_language(spellings, facts).items()
    }
    return [file for file in files if not wrong[file.language].isdisjoint(spellings[file.path])]


def _by_language(spellings: dict[str, list[str]], facts: Facts) -> dict[str, set[str]]:
    names = defaultdict(set)
    for path, own in spellings.items():
        names[facts.codebase.files[path].language].update(own)
    return names


def _leniently(rule: Rule, found: list[Finding], spellings: dict[str, list[str]], facts: Facts) -> Iterator[Outcome]:
    per_file = Counter(slip.file for slip in found)
    aside = side_paths(facts.codebase) | {path for path in per_file if "migration" in path or _is_copied(path, facts)}
    own = [slip for slip in found if slip.file not in aside and per_file[slip.file] <= _MAX_SLIPS_IN_A_FILE]
    if len(own) < len(found):
        yield Unchecked(rule.id, _LEFT_OUT)
    main = _by_language({path: names for path, names in spellings.items() if path not in aside}, facts)
    style = usual_style((_core(name, language) for language in main for name in main[language]), _MIN_FOR_A_HABIT)
    if style and not any(STYLES[wanted](restyled("two words", style)) for wanted in rule.values):
        languages = sorted(filter(main.get, main))
        yield Unchecked(rule.id, _OWN_STYLE.fill(_NOUNS[rule.scope], listed(languages), style))
    else:
        yield from own


def _is_copied(path: str, facts: Facts) -> bool:
    """A browser library that is kept among the site's own scripts."""
    if not (twin := minified_twin(path)):
        return False
    if facts.codebase.files[path].lines > _MAX_OWN_SCRIPT_LINES:
        return True
    has_twin = twin in facts.codebase.repository
    return has_twin or bool(re.search(_LIBRARY_FOLDER, path) or re.search(_BUILT, facts.read(path)))


def _declared(level: str, files: list[SourceFile], facts: Facts) -> Iterator[DeclaredName]:
    """Files are parsed far quicker together than one by one, but a caller may want only the first few names."""
    for some in (files[:_FIRST_FILES], files[_FIRST_FILES:]):
        declared = facts.codebase.declarations(file.path for file in some)
        for file in some:
            yield from names_at(level, file, declared[file.path])


def _in_language(files: list[SourceFile], rule: Rule) -> list[SourceFile]:
    wanted = [values for condition, values in rule.conditions if condition == "language"]
    return [file for file in files if all(file.language in languages for languages in wanted)]


def _packages(files: list[SourceFile]) -> list[DeclaredName]:
    """Each part of each package, once, at its first file."""
    found: dict[tuple[str, ...], DeclaredName] = {}
    for file in files:
        language = LANGUAGES[file.language]
        is_folder = not (language.declares_packages or language.package_file)
        parts = file.path.split("/")[:-1] if is_folder else file.package.split(".")
        for index, part in enumerate(parts):
            if part[:1].isalnum():  # the rest, such as `[id]` or `__main__`, are a framework's
                prefix = "".join(f"{outer}." for outer in parts[:index])
                found.setdefault(tuple(parts[: index + 1]), DeclaredName(part, file, 1, prefix=prefix))
    return list(found.values())


def _findings(
    rule: Rule, every: Iterable[DeclaredName], doubted: Iterable[DeclaredName], noun: Phrase, facts: Facts
) -> Iterator[Finding]:
    """`every` name is read only until one is selected. All that could break the rule are among the `doubted`."""
    conditions = [condition for condition in rule.conditions if condition[0] != "language"]

    def is_selected(named: DeclaredName) -> bool:
        return all(_holds(*condition, named) for condition in conditions)

    demand = _DEMANDS[rule.test].fill(listed(rule.values, " or ", " 或 "))
    if not any(map(is_selected, every)):
        raise NothingToCheck(
            Phrase('No name is selected by "{}" in {}.', "{1} 中的“{0}”没有选中任何名称。").fill(demand, rule.scope)
        )
    for named in doubted:
        if not _conforms(named.name, rule, named) and is_selected(named) and not is_dictated(named, facts.codebase):
            message = Phrase("{} {} {}", "{} {} {}").fill(noun, named.name, demand)
            subject = f"{named.prefix}{named.name} ({rule.test})"
            yield finding(rule, named.file.path, named.line, message, _fix(rule, named, demand), subject)


def _holds(condition: str, values: tuple[str, ...], named: DeclaredName) -> bool:
    """`kind` and `extends` are about a type, or about the type that a member is in."""
    holder = named.declaration if isinstance(named.declaration, Type) else named.owner
    match condition:
        case "kind":
            return holder is not None and holder.kind in values
        case "extends":
            return holder is not None and not set(map(bare_type, holder.supertypes)).isdisjoint(map(bare_type, values))
        case "annotated":
            return any(bare_type(value.lstrip("@")) in named.annotations for value in values)
        case "except":
            return not any(matches(pattern, named.name) for pattern in values)
    package = named.file.package
    spellings = (named.name, package, f"{package}.{named.prefix}{named.name}")
    return any(matches(pattern, spelling) for pattern in values for spelling in spellings)


def keeps_assertion(name: str, rule: Rule) -> bool:
    """A rule with no test, as for the project's name, has patterns to match."""
    test = _TESTS[rule.test.removeprefix("not ") or "matches"]
    return any(test(name, value) for value in rule.values) != rule.test.startswith("not ")


def _conforms(name: str, rule: Rule, named: DeclaredName) -> bool:
    if _is_well_spelt(name, named.file.language, rule):
        return True
    wants_lower = rule.test == "style" and "LowerCamelCase" in rule.values
    return wants_lower and is_capitalised_by_convention(named._replace(name=name))


def _is_well_spelt(name: str, language: str, rule: Rule) -> bool:
    if rule.test != "style":
        return keeps_assertion(name, rule)
    core = _core(name, language)
    return not core or any(STYLES[_style_for(style, language, rule)](core) for style in rule.values)


def _core(name: str, language: str) -> str:
    return name.strip(conventions_of(language).privacy_marks)


def _style_for(style: str, language: str, rule: Rule) -> str:
    """In Go the initial says whether a name is exported, so a style cannot choose it."""
    is_free = conventions_of(language).exports_by_capital and rule.scope != "package_level"
    return "CamelCase" if is_free and "Camel" in style else style


def _fix(rule: Rule, named: DeclaredName, demand: Phrase) -> Phrase:
    for name in _candidates(rule, named):
        if name and _conforms(name, rule, named):
            return Phrase("Rename it to {}.", "改名为 {}。").fill(name)
    return Phrase("Rename it: the name {}.", "请改名：名称{}。").fill(demand)


def _candidates(rule: Rule, named: DeclaredName) -> Iterator[str]:
    name, language = named.name, named.file.language
    if rule.test == "style":
        core, style = _core(name, language), _style_for(rule.values[0], language, rule)
        yield name.replace(core, restyled(core, style, initialisms=conventions_of(language).exports_by_capital), 1)
    elif rule.test == "endsWith":
        last = "".join(words_of(name)[-1:])
        # `OrderDto` wants `OrderDTO`, and `OrderServiceImpl` already has its suffix in it.
        yield from (name.removesuffix(last) + suffix for suffix in rule.values if suffix.lower() == last.lower())
        yield from (name.replace(suffix, "", 1) + suffix for suffix in rule.values if suffix in name)
        yield name + rule.values[0]
    elif rule.test == "startsWith":
        yield rule.values[0] + name[:1].upper() + name[1:]
    elif rule.test in ("not endsWith", "not startsWith", "not contains"):
        strip = {"not endsWith": str.removesuffix, "not startsWith": str.removeprefix}.get(rule.test)
        yield from (strip(name, text) if strip else name.replace(text, "") for text in rule.values)
