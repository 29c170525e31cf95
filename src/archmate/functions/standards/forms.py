"""The forms that a model chooses among for a clause, and the rules that each becomes once its slots are filled."""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from archmate.analysis.rules.words import plural
from archmate.spec import quote
from archmate.spec.grammar import CHOICES

NONE, OTHER, EVERYWHERE = "none", "other", "everywhere"
STYLES = {
    "UpperCamelCase": "UpperCamelCase",
    "lowerCamelCase": "LowerCamelCase",
    "snake_case": "SnakeCase",
    "UPPER_SNAKE_CASE": "ScreamingSnakeCase",
    "kebab-case": "KebabCase",
    "lowercase": "LowerCase",
}
DECLARATIONS = {
    "classes": "class_level { %s }",
    "interfaces": 'class_level { kind("interface"); %s }',
    "functions": "function_level { %s }",
    "fields": "field_level { %s }",
    "constants": "constant_level { %s }",
    "packages": "package_level { %s }",
}
TESTS = {
    f"{verb} {words}": f"{assertion} {test}"
    for verb, assertion in (("must", "shouldBe"), ("must not", "shouldNotBe"))
    for words, test in (("end with", "endsWith"), ("start with", "startsWith"), ("contain", "contains"))
}
WARNING = ' { severity("warning") }'


class Filled(NamedTuple):
    slots: Mapping[str, Any]
    clause: str
    severity: str
    """A block to follow the rule, or nothing."""

    def quoted(self, slot: str) -> str:
        value = self.slots[slot]
        return quote(value) if isinstance(value, str) else ", ".join(map(quote, dict.fromkeys(value)))


class RuleForm(NamedTuple):
    meaning: str
    write: Callable[[Filled], str]
    slots: Mapping[str, str] = {}
    """Each slot's name, and its type among `slots.slot_types`."""


def layer_name(written: str) -> str:
    """`Repositories` and `repository` are one layer."""
    word = written.lower().strip("/")
    singulars = (word[:-3] + "y", word[:-1]) if word.isalpha() and word.endswith("s") else ()
    return next((singular for singular in singulars if singular and plural(singular) == word), word)


def default_selector(layer: str) -> str:
    """The files of a layer that the standard names without saying where it is."""
    return f"path({quote(f'**/{layer}/**')})" if "/" in layer else f"pattern({quote(_package_regex(layer))})"


def _package_regex(name: str) -> str:
    if name.isalpha() and plural(name) != name:
        return rf"(.*\.)?({name}|{plural(name)})"
    return rf"(.*\.)?{_regex_of(name.replace('/', '.'), '[^.]+')}"


def _regex_of(template: str, anything: str) -> str:
    parts = re.split(r"\{[^{}]*\}|<[^<>]*>|\*+", template)
    return anything.join(re.sub(r"[^\w/-]", lambda mark: re.escape(mark[0]), part) for part in parts)


def _layered(layers: list[str], statements: str) -> str:
    declared = "; ".join(f"layer({quote(layer)}) {{ {default_selector(layer)} }}" for layer in dict.fromkeys(layers))
    return f"foundation {{ layered {{ {declared}; {statements} }} }}"


def _arrows(pairs: list[tuple[str, str]], arrow: str) -> str:
    pairs = [(layer_name(user), layer_name(used)) for user, used in pairs]
    if arrow == "notDependedOn" and not (pairs := [(user, used) for user, used in pairs if user != used]):
        raise ValueError("A package cannot be forbidden to use itself.")
    arrows = "; ".join(f"{quote(user)} {arrow} {quote(used)}" for user, used in pairs)
    return _layered([layer for pair in pairs for layer in pair], f"dependency {{ {arrows} }}")


def _uses_only(filled: Filled) -> str:
    user = filled.slots["package"]
    return _arrows([(user, used) for used in filled.slots["uses_only"] or [user]], "dependedOn")


def _must_not_use(filled: Filled) -> str:
    return _arrows([(filled.slots["package"], used) for used in filled.slots["must_not_use"]], "notDependedOn")


def _in_order(filled: Filled) -> str:
    layers = list(dict.fromkeys(filled.slots["top_to_bottom"]))
    return _arrows([(lower, upper) for at, lower in enumerate(layers) for upper in layers[:at]], "notDependedOn")


def _location(filled: Filled) -> str:
    selector = default_selector(filled.slots["lives_in"].strip("/"))
    return f"foundation {{ layered {{ layer({quote(layer_name(filled.slots['layer']))}) {{ {selector} }} }} }}"


def _library(filled: Filled) -> str:
    rule = f"forbid_library({filled.quoted('libraries')}){filled.severity}"
    if filled.slots["in_package"] == EVERYWHERE:
        return f"foundation {{ {rule} }}"
    layer = layer_name(filled.slots["in_package"])
    return _layered([layer], f"layer({quote(layer)}) {{ {rule} }}")


def _naming(declarations: str, statements: str) -> str:
    return f"foundation {{ naming {{ {DECLARATIONS[declarations] % statements} }} }}"


def _style(filled: Filled) -> str:
    return _naming(filled.slots["of"], f"style({quote(STYLES[filled.slots['style']])}){filled.severity}")


def _assertion(filled: Filled) -> str:
    return f"name {TESTS[filled.slots['name']]}({filled.quoted('text')}){filled.severity}"


def _in_package(filled: Filled) -> str:
    regex = _package_regex(layer_name(filled.slots["package"])) + r"(\..*)?"
    return _naming("classes", f"pattern({quote(regex)}) {{ {_assertion(filled)} }}")


def _of_subclasses(filled: Filled) -> str:
    return _naming("classes", f"extends({filled.quoted('extends')}); {_assertion(filled)}")


def _prefix(filled: Filled) -> str:
    patterns = ", ".join(quote(_regex_of(prefix, "[^/]+").rstrip("/") + ".*") for prefix in filled.slots["prefixes"])
    severity = filled.severity.strip(" {}")
    return f"rest_api {{ uri_construction {{ pattern({patterns}); {severity} }} }}"


def _api(statement: str, values: Callable[[Filled], str] = lambda _: "") -> Callable[[Filled], str]:
    return lambda filled: f"rest_api {{ {statement}({values(filled)}){filled.severity} }}"


def _all_methods_but(filled: Filled) -> str:
    return ", ".join(quote(method) for method in CHOICES["method"] if method not in filled.slots["methods"])


_AFFIX = {"name": "test", "text": "word[]"}
FORMS = {
    "url_prefix": RuleForm("every URL path begins with one of these", _prefix, {"prefixes": "path[]"}),
    "url_has_version": RuleForm("every path has a segment such as v1", _api("versioned")),
    "url_no_verbs": RuleForm("paths hold nouns, not verbs", _api("no_verbs")),
    "url_lowercase_hyphens": RuleForm("paths are lower case, with hyphens", _api("lowercase_hyphens")),
    "url_plural_nouns": RuleForm("collections in paths are plural", _api("plural_collections")),
    "url_no_file_extension": RuleForm("paths do not end in .json or the like", _api("no_file_extensions")),
    "url_no_trailing_slash": RuleForm("paths do not end in a slash", _api("no_trailing_slash")),
    "allowed_methods": RuleForm(
        "the whole API may use only these HTTP methods",
        _api("http_action", lambda filled: filled.quoted("methods")),
        {"methods": "allowed_method[]"},
    ),
    "forbidden_methods": RuleForm(
        "no endpoint may use these", _api("http_action", _all_methods_but), {"methods": "method[]"}
    ),
    "allowed_status_codes": RuleForm(
        "the whole API may answer only with these",
        _api("status_code", lambda filled: ", ".join(map(str, dict.fromkeys(filled.slots["codes"])))),
        {"codes": "allowed_code[]"},
    ),
    "api_security": RuleForm(
        "a demand on an endpoint's authentication or permissions", _api("security", lambda filled: quote(filled.clause))
    ),
    "api_behaviour": RuleForm(
        "any other demand on an endpoint's requests or responses", _api("misc", lambda filled: quote(filled.clause))
    ),
    "only_dependencies": RuleForm(
        "a package or layer may use only these", _uses_only, {"package": "layer", "uses_only": "layer_or_none[]"}
    ),
    "forbidden_dependency": RuleForm(
        "a package or layer must not use these others of the project",
        _must_not_use,
        {"package": "layer", "must_not_use": "layer[]"},
    ),
    "layer_order": RuleForm("no layer may use one above it", _in_order, {"top_to_bottom": "ordered_layer[]"}),
    "layer_location": RuleForm(
        "the package or folder that holds a layer", _location, {"layer": "layer", "lives_in": "place"}
    ),
    "no_cycles": RuleForm(
        "packages have no circular dependencies", lambda filled: f"foundation {{ no_cycles(){filled.severity} }}"
    ),
    "forbidden_library": RuleForm(
        f"third-party or standard libraries that must not be imported, in one package or {EVERYWHERE}",
        _library,
        {"in_package": "layer_or_everywhere", "libraries": "word[]"},
    ),
    "name_style": RuleForm("the letter case of names", _style, {"of": "declarations", "style": "style"}),
    "all_names": RuleForm(
        "a prefix or suffix of all such names",
        lambda filled: _naming(filled.slots["of"], _assertion(filled)),
        {"of": "declarations", **_AFFIX},
    ),
    "names_in_package": RuleForm("the same for the classes of a package", _in_package, {"package": "layer", **_AFFIX}),
    "names_of_subclasses": RuleForm(
        "the same for those that extend or implement a type",
        _of_subclasses,
        {"extends": "type", **_AFFIX},
    ),
    OTHER: RuleForm("rules that no form above states", lambda filled: str(filled.slots["dsl"]), {"dsl": "dsl"}),
    NONE: RuleForm("no rule can check it, as for process, taste, comments, sizes or background", lambda _: ""),
}
