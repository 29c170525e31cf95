"""The operations of the OpenAPI 2 and 3 files that a repository commits."""

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from archmate.extractors.http.endpoint import VERBS, Endpoint, HttpApi, UnresolvedRoute
from archmate.extractors.http.paths import join
from archmate.repository.repository import Repository, UnreadableError
from archmate.scanning.sources import Sources

if TYPE_CHECKING:
    from yaml import Node

MAX_NESTING = 100
MAX_OPERATIONS = 20_000
UNREADABLE = "the OpenAPI file cannot be read"
_NOT_OURS = r"(^|/)(node_modules|vendor|third_party|testdata|fixtures|__fixtures__|__tests__|tests?)/"


def documented_api(codebase: Sources) -> HttpApi:
    """Each operation's `path` starts with its `base_path`, which is the path of the file's first server."""
    return HttpApi.of_plain(codebase.inputs.derive("openapi", lambda: _read(codebase).plain()))


def _read(codebase: Sources) -> HttpApi:
    repository = codebase.repository
    operations: list[Endpoint] = []
    problems, stems = [], set()
    reader = _Reader(repository)
    for path in filter(_may_be_openapi, codebase.inputs.read_other_files()):
        try:
            text = repository.read_strictly(path)
        except (UnreadableError, FileNotFoundError) as error:
            if re.search("openapi|swagger", posixpath.basename(path)):
                problems.append(UnresolvedRoute(path, 1, f"{UNREADABLE}: {error}"))
            continue
        stem = posixpath.splitext(path)[0]  # generators write one document as both YAML and JSON
        has_version = re.search(r"""(?:^|")(?:openapi|swagger)["']?\s*:\s*["']?[23]\.""", text, re.MULTILINE)
        if stem not in stems and "paths" in text and has_version:
            stems.add(stem)
            try:
                operations += list(reader.operations(path))
            except UnreadableError as error:
                problems.append(UnresolvedRoute(path, 1, f"{UNREADABLE}: {error}"))
        elif stem not in stems and _has_misspelt_key(path, text, bool(has_version)):
            problems.append(UnresolvedRoute(path, 1, f"{UNREADABLE}: it lacks `openapi: VERSION` or `paths`"))
    return HttpApi([], problems, operations)


def _has_misspelt_key(path: str, text: str, has_version: bool) -> bool:
    """Whether a file that is not taken for a document has a document's version or name, and operations."""
    if not (has_version or posixpath.basename(path).lower().startswith(("openapi.", "swagger."))):
        return False
    return re.search(r"""(?m)^[ \t]++["']?/[^\n]*:[ \t{]*$""", text) is not None and "responses" in text


def _may_be_openapi(path: str) -> bool:
    if not path.endswith((".yaml", ".yml", ".json")) or re.search(_NOT_OURS, path):
        return False
    return not path.endswith(".json") or "/" not in path or bool(re.search("(?i)api|swagger|spec|doc|contract", path))


class _Reader:
    """Works on YAML's node graph, where an alias is a shared node and is never expanded."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._documents: dict[str, Node | None] = {}
        self._mappings: dict[Node, dict[str, Node]] = {}
        self._count = 0

    def operations(self, file: str) -> Iterator[Endpoint]:
        root = self._document(file)
        base = self._base_path(root)
        for path, item in self._entries(self._at(root, "paths")).items():
            source, target = self._follow(file, item)
            for verb in VERBS if path.startswith("/") else ():
                if operation := self._at(target, verb.lower()):
                    self._count += 1
                    if self._count > MAX_OPERATIONS:
                        raise UnreadableError(f"more than {MAX_OPERATIONS:,} operations")
                    line = operation.start_mark.line + bool(operation.flow_style)  # type: ignore[attr-defined]
                    endpoint = Endpoint(verb, join(base, path), source, line, "", framework="OpenAPI", base_path=base)
                    yield self._described(endpoint, self._follow(source, operation)[1], root)

    def _described(self, endpoint: Endpoint, operation: "Node | None", root: "Node | None") -> Endpoint:
        responses = self._entries(self._at(operation, "responses"))
        codes = sorted(int(code) for code in responses if re.fullmatch(r"[1-5][0-9][0-9]", code))
        body = [
            parameter
            for parameter in _items(self._at(operation, "parameters"))
            if _text(self._at(parameter, "in")) == "body"
        ]
        security = self._at(operation, "security") or self._at(root, "security")
        name = _text(self._at(operation, "operationId"))
        return endpoint._replace(
            handler=name,
            operation_id=name,
            tags=tuple(map(_text, _items(self._at(operation, "tags")))),
            status_codes=tuple(codes),
            request_type=self._type(endpoint.file, body[0] if body else self._at(operation, "requestBody")),
            response_type=self._type(endpoint.file, responses[str(codes[0])]) if codes and codes[0] < 300 else "",
            authentication=tuple(
                dict.fromkeys(key for requirement in _items(security) for key in [*self._entries(requirement)][:10])
            ),
        )

    def _type(self, file: str, message: "Node | None") -> str:
        message = self._follow(file, message)[1]
        schema = self._at(next(iter(self._entries(self._at(message, "content")).values()), message), "schema")
        if item := _text(self._at(schema, "items", "$ref")):
            return _type_name(item) + "[]"
        return _type_name(_text(self._at(schema, "$ref")))

    def _base_path(self, root: "Node | None") -> str:
        server = next(iter(_items(self._at(root, "servers"))), None)
        url = re.sub(
            r"\{([^{}]*)\}",
            lambda found: _text(self._at(server, "variables", found[1], "default"))[:200],
            (_text(self._at(root, "basePath")) or _text(self._at(server, "url")))[:1000],
        )
        return join(re.sub(r"^(\w*:)?//[^/]*|^[^/]+", "", url)).rstrip("/")

    def _follow(self, file: str, node: "Node | None") -> "tuple[str, Node | None]":
        """Through a `$ref` to this file or another of the repository."""
        if not (reference := _text(self._at(node, "$ref"))):
            return file, node
        other, _, pointer = reference.partition("#")
        file = posixpath.normpath(posixpath.join(posixpath.dirname(file), other)) if other else file
        keys = [key.replace("~1", "/").replace("~0", "~") for key in pointer.split("/") if key]
        return file, self._at(self._document(file), *keys)

    def _document(self, file: str) -> "Node | None":
        if file not in self._documents:
            self._documents[file] = _compose(self._repository.read(file) or "", is_json=file.endswith(".json"))
        return self._documents[file]

    def _at(self, node: "Node | None", *keys: str) -> "Node | None":
        for key in keys:
            node = self._entries(node).get(key)
        return node

    def _entries(self, node: "Node | None") -> "dict[str, Node]":
        if node is None or node.id != "mapping":  # type: ignore[attr-defined]
            return {}
        if node not in self._mappings:
            self._mappings[node] = entries = {_text(key): value for key, value in node.value}
            merged = entries.pop("<<", None)
            for other in _items(merged) or [merged]:
                for key, value in list(self._entries(other).items())[:100]:
                    entries.setdefault(key, value)
        return self._mappings[node]


def _type_name(reference: str) -> str:
    """`Pet` for `#/components/schemas/Pet` and for `schemas/Pet.yaml`."""
    return re.sub(r"\.(ya?ml|json)#?$", "", reference.rstrip("/")).rpartition("/")[2]


def _compose(text: str, *, is_json: bool) -> "Node | None":
    import yaml

    if is_json:  # YAML takes neither JSON's tabs nor its surrogate pairs
        text = re.sub(r"\\u[dD][89a-fA-F]\w\w", "?", text.replace("\t", " "))
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        depth = 0
        for event in yaml.parse(text, loader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_NESTING:
                raise UnreadableError(f"nested more than {MAX_NESTING} deep")
        return next(iter(yaml.compose_all(text, loader)), None)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise UnreadableError(f"syntax error at line {mark.line + 1}" if mark else "not YAML or JSON") from None


def _items(node: "Node | None") -> "list[Node]":
    return node.value[:100] if node and node.id == "sequence" else []  # type: ignore[attr-defined]


def _text(node: "Node | None") -> str:
    return node.value if node and isinstance(node.value, str) else ""
