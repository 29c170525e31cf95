"""The operations that a resource lacks, under paths that the repository and its rules would choose."""

import re
from collections.abc import Sequence
from http import HTTPStatus
from itertools import chain
from typing import Any, NamedTuple

from archmate.analysis.rules.words import restyled
from archmate.extractors.http.endpoint import Endpoint
from archmate.functions.apis.conventions import Conventions
from archmate.functions.apis.names import pluralised
from archmate.functions.apis.request_parser import ACTIONS
from archmate.functions.apis.schemas import Resource, Schema
from archmate.phrase import Phrase

_METHODS = {"list": "GET", "read": "GET", "delete": "DELETE"}
_SUCCESSES = {"create": (201, 200, 202), "delete": (204, 200, 202), "list": (200,), "read": (200,)}
_OTHER_SUCCESSES = (200, 204, 202)
_PAGING = [
    {"name": "offset", "in": "query", "schema": {"type": "integer", "minimum": 0, "default": 0}},
    {"name": "limit", "in": "query", "schema": {"type": "integer", "minimum": 1, "maximum": 100, "default": 20}},
]
_BEARER = re.compile(r"(?i)jwt|bearer|token|oauth|oidc|令牌")
_LEFT_OUT = Phrase("The operation to {} {} is left out: {}", "未生成 {1} 的 {0} 操作：{2}")
_NO_SCHEME = Phrase(
    "Existing endpoints are guarded, but the kind of credential cannot be seen. Add a security scheme.",
    "现有接口需要认证，但看不出凭证的类型。请补充 security scheme。",
)


class _PlannedOperation(NamedTuple):
    action: str
    method: str
    path: str
    faults: list[str]


class Builder:
    """An action is one of CRUD's five, or the name of something that is posted to one item."""

    def __init__(self, conventions: Conventions) -> None:
        self._conventions = conventions
        self._paths: dict[str, dict[str, Any]] = {}
        self._schemas: dict[str, Schema] = {}
        self.existing: list[Endpoint] = []
        self.left_out: list[str] = []
        guards = [" ".join(endpoint.authentication) for endpoint in conventions.endpoints if endpoint.authentication]
        demands = [rule.values[0] for rule in conventions.spec.rules if rule.id == "security"]
        self._bearer = any(map(_BEARER.search, guards + demands))
        self._unknown_scheme = bool(guards) and not self._bearer

    def add(self, resource: Resource, actions: Sequence[str]) -> None:
        conventions = self._conventions
        collection = conventions.collection_of(resource.keys)
        served: dict[Any, Endpoint] = collection.served if collection else {}
        self.existing += [served[action] for action in actions if action in served]
        lacking = [action for action in actions if action not in served]
        best: list[_PlannedOperation] = []
        for path in chain([collection.path] if collection else [], conventions.collection_paths(resource.words)):
            routes = [self._route(action, path, resource) for action in lacking]
            if not best or _faults(routes) < _faults(best):
                best = routes
            if not _faults(best):
                break
        for route in best:
            if route.faults:
                self.left_out.append(_LEFT_OUT.fill(route.action, " ".join(resource.words), route.faults[0]))
            else:
                self._paths.setdefault(route.path, {})[route.method.lower()] = self._operation(route, resource)

    @property
    def notes(self) -> list[str]:
        return self.left_out + [_NO_SCHEME] * (self._unknown_scheme and bool(self._paths))

    def document(self, title: str) -> dict[str, Any]:
        document: dict[str, Any] = {"openapi": "3.1.0", "info": {"title": title, "version": "1.0.0"}}
        components: dict[str, Any] = {"schemas": self._schemas}
        if self._bearer and self._paths:
            document["security"] = [{"bearer": []}]
            components["securitySchemes"] = {"bearer": {"type": "http", "scheme": "bearer"}}
        return document | {"paths": self._paths, "components": components}

    def _route(self, action: str, collection: str, resource: Resource) -> _PlannedOperation:
        conventions, is_item = self._conventions, action not in ("list", "create")
        path = f"{collection}/{{{conventions.parameter(resource.words, collection)}}}" if is_item else collection
        path += "" if action in ACTIONS else f"/{action}"
        methods = conventions.update_methods() if action == "update" else [_METHODS.get(action, "POST")]
        method = (conventions.allowed("http-action", methods) or methods)[0]
        paths = [f"{path}{slash}" for slash in conventions.slashes(collection, item=is_item)]
        routes = [
            _PlannedOperation(action, method, path, conventions.faults(method, path, [self._success(action)]))
            for path in paths
        ]
        return min(routes, key=lambda route: len(route.faults))

    def _success(self, action: str) -> int:
        codes = _SUCCESSES.get(action, _OTHER_SUCCESSES)
        return (self._conventions.allowed("status-code", codes) or codes)[0]

    def _operation(self, route: _PlannedOperation, resource: Resource) -> dict[str, Any]:
        action = route.action
        words = pluralised(resource.words) if action == "list" else resource.words
        name = restyled("_".join(resource.words), "UpperCamelCase")
        operation: dict[str, Any] = {
            "operationId": restyled("_".join(["get" if action == "read" else action, *words]), "LowerCamelCase"),
            "summary": f"{action.capitalize()} {'' if action == 'list' else 'one '}{' '.join(words)}",
            "tags": [name],
        }
        names = re.findall(r"\{([^{}]*)\}", route.path)
        parameters = [{"name": name, "in": "path", "required": True, "schema": {"type": "string"}} for name in names]
        if action not in ("list", "create") and names[-1].lower().endswith(("id", "pk")):
            parameters[-1]["schema"] = resource.identifier
        if parameters := parameters + (_PAGING if action == "list" else []):
            operation["parameters"] = parameters
        if action in ("create", "update"):
            partial = route.method == "PATCH" and "required" in resource.input
            body = {key: value for key, value in resource.input.items() if not (partial and key == "required")}
            schema = self._reference(name + ("Patch" if partial else "Input"), body)
            operation["requestBody"] = {"required": True, **_content(schema)}
        return operation | {"responses": self._responses(route, resource, name)}

    def _responses(self, route: _PlannedOperation, resource: Resource, name: str) -> dict[str, Any]:
        success = self._success(route.action)
        failures = [(400, 422)] * (route.action not in ("read", "delete")) + [(401, 403)] * self._bearer
        failures += [(404, 404)] * ("{" in route.path)
        codes = [success, *(code for some in failures for code in self._conventions.allowed("status-code", some)[:1])]
        responses: dict[str, Any] = {str(code): {"description": HTTPStatus(code).phrase} for code in codes}
        if success in (200, 201) and route.action != "delete":
            item = self._reference(name, resource.output)
            responses[str(success)] |= _content({"type": "array", "items": item} if route.action == "list" else item)
        return responses

    def _reference(self, name: str, schema: Schema) -> Schema:
        name = re.sub(r"[^A-Za-z0-9]", lambda found: f"_{ord(found[0]):x}", name)
        self._schemas[name] = schema
        return {"$ref": f"#/components/schemas/{name}"}


def _faults(routes: list[_PlannedOperation]) -> int:
    return sum(len(route.faults) for route in routes)


def _content(schema: Schema) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": schema}}}
