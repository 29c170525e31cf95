"""Extracting an OpenAPI document from a model's reply, and validating it."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

import yaml

from archmate.functions.apis.conventions import Conventions, route_of
from archmate.functions.apis.schemas import is_password
from archmate.llm.structured import json_in

Document = dict[str, Any]

_METHODS = ("get", "post", "put", "patch", "delete", "head", "options", "trace")
_YAML = re.compile(r"^(?:openapi|info|paths|components):.*?(?=^```|\Z)", re.MULTILINE | re.DOTALL)
_LEADS_ELSEWHERE = ("$id", "$schema", "$dynamicRef", "jsonSchemaDialect")
_MAX_FAULTS = 8


class Operation(NamedTuple):
    method: str
    path: str
    """After the path of the document's server."""
    body: dict[str, Any]


def document_in(reply: str) -> Document:
    """JSON or YAML, bare, fenced or among prose."""
    if not (written := _YAML.search(reply)):
        value = json_in(reply)
    else:
        try:
            if any(isinstance(token, yaml.AliasToken) for token in yaml.scan(written[0])):
                raise ValueError("Use $ref in place of YAML aliases.")
            value = json.loads(json.dumps(yaml.safe_load(written[0]), default=str))
        except (yaml.YAMLError, TypeError, RecursionError) as error:
            raise ValueError(f"The YAML is broken: {error}") from None
    if isinstance(value, dict) and isinstance(value.get("openapi"), dict):
        value = value["openapi"]
    if not isinstance(value, dict) or not re.fullmatch(r"3\.1\.\d+", str(value.get("openapi"))):
        raise ValueError('It is not an OpenAPI 3.1 document, which starts with "openapi": "3.1.0".')
    return value


def verified(document: Document, conventions: Conventions) -> Document:
    """Raises ValueError with what is wrong."""
    try:
        faults = list(_reference_faults(document)) or _format_faults(document) or list(_faults(document, conventions))
    except RecursionError:
        faults = ["The document is nested too deeply, or a $ref leads only to itself."]
    if faults:
        raise ValueError("\n".join(list(dict.fromkeys(faults))[:_MAX_FAULTS]))
    return document


def operations_of(document: Document) -> list[Operation]:
    operations = []
    for path, item in document.get("paths", {}).items():
        for method in (method for method in _METHODS if path.startswith("/") and method in item):
            servers = item[method].get("servers") or item.get("servers") or document.get("servers") or [{"url": ""}]
            prefix = urlsplit(servers[0]["url"]).path.rstrip("/")
            operations.append(Operation(method.upper(), prefix + path, item[method]))
    return operations


def _reference_faults(document: Document) -> Iterator[str]:
    """These come before the validator, which would fetch whatever a reference names."""
    for node in _nodes(document):
        yield from (f"Leave out {key}." for key in _LEADS_ELSEWHERE if isinstance(node.get(key), str))
        if "$ref" in node and _target(document, node["$ref"]) is None:
            yield f"The $ref {node['$ref']} must name an object under #/components/ of this document."
    if isinstance(paths := document.get("paths"), dict):
        yield from (f"Write {path} in place, with no $ref." for path in paths if "$ref" in _keys(paths[path]))


def _keys(value: Any) -> list[str]:
    return list(value) if isinstance(value, dict) else []


def _format_faults(document: Document) -> list[str]:
    from openapi_spec_validator import OpenAPIV31SpecValidator

    # The validator's later checks assume what its first, the schema, demands.
    for error in OpenAPIV31SpecValidator(document).iter_errors():
        return [f"It is not valid OpenAPI 3.1. At {error.json_path}: {error.message[-300:]}"]
    return []


def _faults(document: Document, conventions: Conventions) -> Iterator[str]:
    seen = set()
    for method, path, body in operations_of(document):
        responses = body.get("responses", {})
        yield from conventions.faults(method, path, [int(code) for code in responses if code.isdigit()])
        if (method, route_of(path)) in seen:
            yield f"{method} {path} is declared twice."
        seen.add((method, route_of(path)))
        if not responses:
            yield f"{method} {path} has no responses."
        for name in filter(is_password, _properties(responses, document)):
            yield f"A response of {method} {path} holds the secret {name}. Give responses a schema without it."


def _properties(value: Any, document: Document) -> Iterator[str]:
    pending, followed = [value], set()
    for schema in pending:
        for node in _nodes(schema):
            yield from _keys(node.get("properties"))
            if "$ref" in node and node["$ref"] not in followed:
                followed.add(node["$ref"])
                pending.append(_target(document, node["$ref"]))


def _target(document: Document, reference: Any) -> Any:
    if not (isinstance(reference, str) and reference.startswith("#/components/")):
        return None
    target: Any = document
    for name in unquote(reference).split("/")[1:]:
        target = target.get(name.replace("~1", "/").replace("~0", "~")) if isinstance(target, dict) else None
    return target if isinstance(target, dict) else None


def _nodes(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _nodes(inner)
