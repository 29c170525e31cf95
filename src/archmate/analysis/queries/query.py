"""The terms of a `find` query."""

from typing import Literal, NamedTuple

Kind = Literal[
    "service", "module", "package", "file", "type", "function", "field", "endpoint", "request", "job", "consumer",
    "topic", "entity", "table", "library", "language", "cycle",
]  # fmt: skip
Relation = Literal[
    "uses", "used-by", "calls", "called-by", "implements", "implemented-by", "reads", "read-by", "writes",
    "written-by", "publishes", "published-by", "consumes", "consumed-by", "related-to", "owned-by",
]  # fmt: skip
Method = Literal["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"]
Access = Literal["protected", "open", "unknown"]
Role = Literal["controller", "service", "repository", "entity", "test", "generated"]
Lack = Literal["tests", "users", "endpoint"]
Level = Literal["service", "module", "package", "file"]
Rank = Literal["size", "users", "uses", "changes"]
Form = Literal["list", "count", "yes-no"]


class Query(NamedTuple):
    kind: Kind
    relation: Relation | None = None
    target: str | None = None
    transitive: bool = False
    negate: bool = False
    name: str | None = None
    within: str | None = None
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
