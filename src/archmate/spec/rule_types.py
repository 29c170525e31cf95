"""The table of rules: how each is written, and which function checks it."""

from typing import Literal, NamedTuple

Kind = Literal["dependency", "graph", "foundation", "endpoint", "uri", "api", "prose"]
"""Where a rule may stand, and what its check is given. CONTRIBUTING.md describes each."""


class RuleType(NamedTuple):
    id: str
    kind: Kind
    check: str
    """`module.function` in `analysis.rules`, imported only when a rules file uses it."""
    statement: str = ""
    """Empty for a rule that `spec.meaning` derives from the blocks around it."""


UNREAD_SOURCE = "unread-source"
"""The one rule that applies without being stated."""
RULE_TYPES = (
    RuleType(UNREAD_SOURCE, "foundation", "unread.unread_source", "every_file_read()"),
    RuleType("layer-dependency", "dependency", "layers.dependencies"),
    RuleType("module-dependency", "dependency", "boundaries.dependencies"),
    RuleType("module-internals", "dependency", "boundaries.internals"),
    RuleType("service-call", "foundation", "services.calls"),
    RuleType("table-owner", "foundation", "tables.owners"),
    RuleType("never-reaches", "graph", "reach.never_reaches"),
    RuleType("cycle", "graph", "cycles.cycles", "no_cycles(among?)"),
    RuleType("new-cycle", "graph", "cycles.new_cycles", "no_new_cycles(among?)"),
    RuleType("independent-modules", "dependency", "modules.independent", "independent(glob+)"),
    RuleType("public-files", "dependency", "modules.public_files", "public_files(glob, glob+)"),
    RuleType("forbidden-library", "dependency", "libraries.forbidden", "forbid_library(library+)"),
    RuleType("empty-layer", "foundation", "layers.empty"),
    RuleType("no-layer", "foundation", "layers.outside", "every_file_in_a_layer()"),
    RuleType("project-name", "foundation", "project.name"),
    RuleType("layer-naming", "foundation", "naming.in_layer"),
    RuleType("naming", "foundation", "naming.at_level"),
    RuleType("breaking-change", "api", "contract.no_breaking_changes", "no_breaking_changes()"),
    RuleType("open-write", "api", "access.no_open_writes", "no_open_writes()"),
    RuleType("uri-construction", "endpoint", "http.construction"),
    RuleType("duplicate-route", "endpoint", "duplicates.no_duplicate_routes", "no_duplicate_routes()"),
    RuleType("http-action", "endpoint", "http.http_action", "http_action(method+)"),
    RuleType("status-code", "endpoint", "http.status_code", "status_code(code+)"),
    RuleType("uri-verb", "uri", "uris.no_verbs", "no_verbs()"),
    RuleType("uri-plural", "uri", "uris.plural_collections", "plural_collections()"),
    RuleType("uri-case", "uri", "uris.lowercase_hyphens", "lowercase_hyphens()"),
    RuleType("uri-extension", "uri", "uris.no_file_extensions", "no_file_extensions()"),
    RuleType("uri-trailing-slash", "uri", "uris.no_trailing_slash", "no_trailing_slash()"),
    RuleType("uri-version", "uri", "uris.versioned", "versioned()"),
    RuleType("entity-in-api", "api", "entities.no_entities", "no_entities()"),
    RuleType("openapi-drift", "api", "openapi.matches_openapi", "matches_openapi()"),
    RuleType("security", "prose", "prose.unjudged", "security(prose)"),
    RuleType("misc", "prose", "prose.unjudged", "misc(prose)"),
)
"""In the order of a report."""


def rule_types(*kinds: Kind) -> list[RuleType]:
    return [rule for rule in RULE_TYPES if rule.kind in kinds]
