"""Which statements each block may hold.

A form is `"parameters > block"`. A parameter that ends in `?` may be left out, and one that ends in `+` may be
repeated. `regex`, `glob` and `code` parameters are checked as such, and those in CHOICES must be one of the choices.
"""

from archmate.languages.registry import LANGUAGES
from archmate.spec.rule_types import Kind, rule_types

STYLES = ("UpperCamelCase", "LowerCamelCase", "CamelCase", "SnakeCase", "ScreamingSnakeCase", "KebabCase", "LowerCase")
CHOICES = {
    "severity": ("error", "warning", "info", "off"),
    "style": STYLES,
    "among": ("layers", "modules", "packages", "files", "few-files"),
    "method": ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE", "CONNECT", "QUERY"),
    "kind": ("class", "interface", "enum", "record", "annotation", "object", "struct", "alias"),
    "language": tuple(LANGUAGES),
}
SYNONYMS = {
    "defaultRole": "defaultActor",
    "role=": "actor=",
    "story=": "stories=",
    "PascalCase": "UpperCamelCase",
    "UpperSnakeCase": "ScreamingSnakeCase",
}
NAME_TESTS = {"endsWith": "text+", "startsWith": "text+", "contains": "text+", "matches": "regex+"}
LEVELS = ("class_level", "function_level", "field_level", "constant_level", "package_level")
CONDITIONS = {"kind": "kind+", "extends": "type+", "annotated": "name+", "language": "language+", "except": "regex+"}


def _statements(*kinds: Kind) -> dict[str, tuple[str, str]]:
    """For each statement that is one rule by itself, its rule id and its parameters."""
    calls = [(rule.id, *rule.statement.partition("(")) for rule in rule_types(*kinds) if rule.statement]
    return {name: (id, parameters.rstrip(")").replace(",", "")) for id, name, _, parameters in calls}


STRUCTURE_RULES = _statements("dependency", "graph", "foundation")
URI_RULES = _statements("uri")
API_RULES = _statements("uri", "endpoint", "api", "prose")


def _forms(rules: dict[str, tuple[str, str]]) -> dict[str, str]:
    return {name: f"{parameters} > rule" for name, (_, parameters) in rules.items()}


_RULE = {"severity": "severity", "because": "text chinese?"}
_ASSERTIONS = _RULE | {"shouldBe": "> rule", "shouldNotBe": "> rule"}
_SELECTORS = {"pattern": "regex+", "path": "glob+", "optional": ""}
_STRUCTURE = _RULE | _forms(STRUCTURE_RULES) | {"ignore_type_only_imports": "", "include_tests": ""}
_EXAMPLES = _RULE | {"pattern": "regex+", "example": "text+"}
_STEPS = dict.fromkeys(("Given", "When", "Then", "And", "But"), "text")

GRAMMAR: dict[str, dict[str, str]] = {
    "file": {
        "include": "file+",
        "ignore": "glob+",
        "format_version": "number",
        "foundation": "> foundation",
        "rest_api": "> rest_api",
        "domain": "> domain",
        "architecture": "> architecture",
        "caseflow": "name defaultActor? > caseflow",
        "concepts": "> concepts",
        "composable": "> composable",
    },
    "rule": _RULE,
    "empty": {},
    "foundation": {name: f"> {name}" for name in ("project_name", "layered", "modules", "services", "naming")}
    | _STRUCTURE,
    "modules": _RULE | {"module": "name > module"},
    "module": {"pattern": "regex+", "path": "glob+", "uses": "name+", "shared": "glob?", "owns": "name+"}
    | {"public": "glob+", "internal": "glob+"},
    "services": _RULE | {"service": "name > service"},
    "service": {"calls": "name+", "owns": "name+"},
    "project_name": _EXAMPLES,
    "layered": {"layer": "name > layer", "dependency": "> dependency"} | _STRUCTURE,
    "layer": _SELECTORS
    | _ASSERTIONS
    | {"pattern": "regex+ > names", "path": "glob+ > names", "naming": "> names", "forbid_library": "library+ > rule"},
    "names": _ASSERTIONS | CONDITIONS,
    "dependency": _RULE
    | {"dependedOn": "layer layer+", "notDependedOn": "layer layer+", "neverReaches": "layer layer+ > rule"},
    "naming": _RULE | dict.fromkeys(LEVELS, "> level"),
    "level": {"style": "style+ > rule", "pattern": "regex+ > names"} | _ASSERTIONS | CONDITIONS,
    "rest_api": {"uri_construction": "> uri_construction"}
    | _forms(API_RULES)
    | _RULE
    | {"no_open_writes": "> open_writes", "no_breaking_changes": "> breaking_changes"},
    "open_writes": _RULE | {"accept": "name+", "unguarded": "glob+"},
    "breaking_changes": _RULE | {"accept": "name+"},
    "uri_construction": _EXAMPLES | _forms(URI_RULES),
    "domain": _RULE | {"context_map": "name > context_map"},
    "context_map": _RULE | {"context": "name > context", "mapping": "> mapping"},
    "context": _SELECTORS | {"aggregate": "name > aggregate"},
    "aggregate": {"entity": "name+"},
    "mapping": _RULE | {"dependedOn": "context context+"},
    "architecture": _RULE | {"system": "name > system"},
    "system": _RULE | {"component": "name > component", "connection": "from to > empty"},
    "component": _SELECTORS | {"module": "text > empty"},
    "caseflow": {"activity": "name > activity", "story": "name > story"},
    "activity": {"task": "name > task"},
    "task": {"actor=": "text", "stories=": "text?+"},
    "story": {"scene": "name > scene"},
    "scene": _STEPS,
    "concepts": dict.fromkeys(("Concept", "concept"), "name package? > concept") | {"relations": "> relations"},
    "concept": {"behavior": "action description?", "behaviors=": "text?+"},
    "relations": {"perform": "concept action concept > perform"},
    "perform": {"condition": "text", "action": "text"},
    "composable": dict.fromkeys(("channels", "integrations", "business", "records", "capabilities"), "> empty"),
}
USAGE = {
    "shouldBe": 'name shouldBe endsWith("Service")',
    "shouldNotBe": 'name shouldNotBe contains("Impl")',
    "dependedOn": '"a" dependedOn "b"',
    "notDependedOn": '"a" notDependedOn "b"',
    "neverReaches": '"a" neverReaches "b"',
    "connection": 'connection("a" to "b")',
    "perform": 'customer["Pay"] perform cashier',
    "actor=": 'actor = "name"',
    "stories=": 'stories = listOf("a", "b")',
    "behaviors=": 'behaviors = listOf("a", "b")',
    "status_code": "status_code(200, 404)",
    "format_version": "format_version(1)",
    "public_files": 'public_files("src/features/*", "index.ts")',
}
