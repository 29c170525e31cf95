import json
import re
from collections import Counter
from http import HTTPStatus
from itertools import groupby
from typing import Any

from archmate.extractors.gap_reasons import phrased
from archmate.extractors.http.endpoint import INLINE, Endpoint
from archmate.functions.endpoints import Endpoints
from archmate.phrase import Lang, Phrase, counted, listed
from archmate.ui.blocks import Block, Bullets, Heading, Item, Line, Paragraph, Place, Styled, Table
from archmate.ui.views.answers import gap_blocks
from archmate.ui.views.coverage import coverage_blocks

_HEADER = (
    Phrase("Method", "方法"),
    Phrase("Path", "路径"),
    Phrase("Status", "状态码"),
    Phrase("Access", "访问"),
    Phrase("Authentication", "认证"),
    Phrase("Handler", "处理函数"),
    Phrase("Declared at", "声明位置"),
)
_ACCESS = {
    "protected": Phrase("protected", "受保护"),
    "open": Phrase("open", "公开"),
    "unknown": Phrase("unknown", "未知"),
}
_UNRESOLVED_SHOWN = 20
_ANNOTATION_LINES = 10
_OPENAPI_METHODS = ("get", "post", "put", "patch", "delete", "head", "options", "trace")


def view(result: Endpoints) -> list[Block]:
    title = counted(len(result.endpoints), "endpoint", "个接口")
    frameworks = [name for name, _ in Counter(endpoint.framework for endpoint in result.endpoints).most_common()]
    blocks: list[Block] = [
        Heading(Phrase("{} ({})", "{}（{}）").fill(title, listed(frameworks)) if frameworks else title)
    ]
    if not (result.endpoints or result.unresolved):
        blocks.append(
            Paragraph(
                Phrase(
                    "No route of a web framework that Archmate knows was found, and no OpenAPI file.",
                    "未发现 Archmate 所支持的 Web 框架的路由，也没有 OpenAPI 文件。",
                )
            )
        )
    by_application = sorted(result.endpoints, key=lambda endpoint: endpoint.application)
    for application, endpoints in groupby(by_application, lambda endpoint: endpoint.application):
        blocks += [Heading(application, 3)] if application else []
        blocks.append(_table(list(endpoints)))
    if result.unresolved:
        routes = counted(len(result.unresolved), "route", "条路由")
        items = [Item([Place(file, line), ": ", phrased(reason)]) for file, line, reason in result.unresolved]
        blocks += [
            Heading(Phrase("{} could not be resolved", "{}未能解析").fill(routes), 3),
            Bullets(items, _UNRESOLVED_SHOWN),
        ]
    return [*blocks, *gap_blocks(result.gateways), *coverage_blocks(result.coverage)]


def _table(endpoints: list[Endpoint]) -> Table:
    rows: list[list[Line]] = [
        [
            Styled(endpoint.method, "strong"),
            endpoint.path,
            " ".join(map(str, endpoint.status_codes)),
            _ACCESS[endpoint.access],
            ", ".join(endpoint.authentication),
            _handler(endpoint),
            Place(endpoint.file, endpoint.line),
        ]
        for endpoint in endpoints
    ]
    filled = [column for column in range(len(_HEADER)) if any(row[column] for row in rows)]
    return Table([_HEADER[column] for column in filled], [[row[column] for column in filled] for row in rows])


def _handler(endpoint: Endpoint) -> Line:
    """With its place, where that is not the route's."""
    name = "" if endpoint.handler == INLINE else endpoint.handler
    if endpoint.handler_file in ("", endpoint.file) and abs(endpoint.handler_line - endpoint.line) <= _ANNOTATION_LINES:
        return name
    return (
        [f"{name} ", Place(endpoint.handler_file or endpoint.file, endpoint.handler_line)]
        if endpoint.handler_line
        else name
    )


def _openapi(result: Endpoints, lang: Lang) -> str:
    """Types are given by name only. Paths that differ only in their parameters' names are one path in OpenAPI."""
    paths: dict[str, dict[str, Any]] = {}
    templates: dict[str, str] = {}
    used_ids: set[str] = set()
    for endpoint in sorted(result.endpoints, key=lambda endpoint: endpoint.method == "ANY"):
        path = templates.setdefault(re.sub(r"\{[^{}]*\}", "{}", endpoint.path), _template(endpoint.path))
        for method in _OPENAPI_METHODS[:5] if endpoint.method == "ANY" else [endpoint.method.lower()]:
            item = paths.setdefault(path, {})
            if method in _OPENAPI_METHODS and method not in item:
                is_named = endpoint.handler[:1].isalpha()
                name = re.sub(r"\W+", "_", endpoint.handler if is_named else method + path).strip("_")
                item[method] = {"operationId": _unused(name, used_ids)} | _operation(endpoint, path)
    document = {
        "openapi": "3.1.0",
        "info": {"title": result.name, "version": "unversioned"},
        "paths": dict(sorted(paths.items())),
    }
    if result.unresolved:
        document["x-unresolved-routes"] = {"routes": [route._asdict() for route in result.unresolved]}
    return json.dumps(document, ensure_ascii=False, indent=2)


def _operation(endpoint: Endpoint, path: str) -> dict[str, Any]:
    responses: dict[str, Any] = {str(code): {"description": _reason(code)} for code in endpoint.status_codes}
    responses = responses or {"default": {"description": "No status code can be seen in the code"}}
    success = next((code for code in responses if code[0] in "2d" and code != "204"), None)
    if endpoint.response_type and success:
        responses[success] |= _content(endpoint.response_type)
    operation = {
        "tags": list(endpoint.tags),
        "parameters": [
            {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
            for name in re.findall(r"\{([^{}]*)\}", path)
        ],
        "requestBody": endpoint.request_type and _content(endpoint.request_type),
        "responses": responses,
        "x-access": endpoint.access,
        "x-authentication": list(endpoint.authentication),
        "x-source": f"{endpoint.file}:{endpoint.line}",
    }
    return {key: value for key, value in operation.items() if value}


def _template(path: str) -> str:
    """With a name of its own for each parameter, and no other braces."""
    names: set[str] = set()
    return re.sub(
        r"\{([^{}]*)\}|[{}]",
        lambda found: "" if found[1] is None else "{" + _unused(re.sub(r"[^\w-]", "_", found[1]), names) + "}",
        path,
    )


def _unused(name: str, used: set[str]) -> str:
    candidate, number = name if name and not name.isdecimal() else f"arg{name}", 1
    stem = candidate
    while candidate in used:
        number += 1
        candidate = f"{stem}_{number}"
    used.add(candidate)
    return candidate


def _content(type_name: str) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": {"title": type_name}}}}


def _reason(code: int) -> str:
    return next((status.phrase for status in HTTPStatus if status == code), f"Status {code}")


FORMATS = {"openapi": _openapi}
