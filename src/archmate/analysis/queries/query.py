"""The terms of a `find` query."""

from fnmatch import fnmatchcase
from typing import Literal, NamedTuple

from archmate.errors import UsageError

Kind = Literal[
    "service", "module", "package", "file", "symbol", "type", "function", "field", "endpoint", "request", "job",
    "consumer", "topic", "entity", "table", "library", "language", "cycle",
]  # fmt: skip
"""A symbol is an outermost declaration: a type, a top-level function, or a file for its top-level code."""
Relation = Literal[
    "uses", "used-by", "calls", "called-by", "implements", "implemented-by", "reads", "read-by", "writes",
    "written-by", "publishes", "published-by", "consumes", "consumed-by", "related-to", "owned-by",
    "handles", "maps", "imports", "imported-by", "holds", "held-by", "points-to", "pointed-to-by",
]  # fmt: skip
Method = Literal["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"]
WRITING_METHODS = ("POST", "PUT", "PATCH", "DELETE")
MAY_WRITE = (*WRITING_METHODS, "ANY")
Access = Literal["protected", "open", "unknown"]
Role = Literal["controller", "service", "repository", "entity", "test", "generated"]
Lack = Literal["tests", "users", "endpoint"]
Level = Literal["service", "module", "package", "file"]
Rank = Literal["size", "users", "uses", "changes", "endpoints", "fields", "methods", "types", "files"]
Form = Literal["list", "count", "yes-no"]


class Query(NamedTuple):
    kind: Kind
    relation: Relation | None = None
    target: str | None = None
    transitive: bool = False
    negate: bool = False
    tests: bool = False
    name: str | None = None
    within: str | None = None
    outside: str | None = None
    among: tuple[str, ...] = ()
    method: Method | None = None
    path: str | None = None
    access: Access | None = None
    tag: str | None = None
    role: Role | None = None
    without: Lack | None = None
    level: Level | None = None
    rank: Rank | None = None
    top: int | None = None
    answer: Form = "list"


_LISTED_ONLY = ("field", "request", "language", "cycle")
_ALSO_ALLOWED = (("without", "request"), ("tag", "cycle"))
_ONLY_FOR = {
    "method": ("endpoint", "request"),
    "path": ("endpoint", "request"),
    "access": ("endpoint",),
    "level": ("cycle",),
}


def check_query(query: Query) -> None:
    """A filter that cannot apply is refused, since ignoring it would answer another question."""
    for name, kinds in _ONLY_FOR.items():
        if getattr(query, name) and query.kind not in kinds:
            raise UsageError(f"{name} applies only to the kind {' or '.join(kinds)}.")
    for name in (
        ("relation", "tag", "role", "rank", "name", "without", "outside", "among") if query.kind in _LISTED_ONLY else ()
    ):
        is_allowed = (name, query.kind == "cycle") == ("name", False) or (name, query.kind) in _ALSO_ALLOWED
        if getattr(query, name) and not is_allowed and (name, query.kind, query.rank) != ("rank", "cycle", "size"):
            raise UsageError(f"{name} does not apply to the kind {query.kind}.")
    if query.without and (query.without == "endpoint") != (query.kind == "request"):
        raise UsageError("Only a request can be without an endpoint, and it can be without nothing else.")
    if not query.relation and (query.target or query.negate):
        raise UsageError("target and negate need a relation, such as `uses`.")
    if query.kind == "field" and not query.within:
        raise UsageError("Fields are listed for one entity, table or type. Name it with `within`.")
    if query.top is not None and query.top < 1:
        raise UsageError("top must be 1 or more.")


def paths_like(pattern: str | None, paths: set[str]) -> set[str]:
    """`/orders` means what is at or under it, after the shortest prefix, such as `/api`, with which any is."""
    depths = {
        path: path.count("/", 0, start)
        for path in paths
        if pattern
        and pattern.startswith("/")
        and (start := f"{path}/".lower().find(f"{pattern.lower().rstrip('/')}/")) >= 0
    }
    least = min(depths.values(), default=0)
    nearest = {path for path, depth in depths.items() if depth == least}
    return nearest or {path for path in paths if fits(pattern, path)}


def fits(pattern: str | None, *names: str) -> bool:
    """A glob, or else any part of a name."""
    if not pattern:
        return True
    if "*" in pattern or "?" in pattern:
        return any(fnmatchcase(name.lower(), pattern.lower()) for name in names)
    return pattern.lower() in names[0].lower()
