import json

import pytest

CODE = {"main.py": "print(1)"}
VERSION_3 = """\
openapi: 3.0.3
servers:
  - url: https://example.com/{stage}/api
    variables: {stage: {default: live}}
security: [{token: []}]
paths:
  /pens/{id}:
    parameters: []
    put:
      operationId: changePen
      tags: [pens]
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/NewPen'}}}}
      responses:
        200: {content: {application/json: {schema: {items: {$ref: '#/components/schemas/Pen'}}}}}
        '404': {description: none}
        default: {description: other}
  /inks:
    $ref: paths/inks.yaml
"""


@pytest.mark.parametrize("saved", [VERSION_3.encode(), b"\xef\xbb\xbf" + VERSION_3.replace("\n", "\r\n").encode()])
def test_operations_are_the_endpoints_when_the_code_declares_none(routes, saved):
    found = routes(CODE | {"api/shop.yaml": saved, "api/paths/inks.yaml": "get:\n  security: []\n"})
    put, get = found.endpoints["PUT /live/api/pens/{id}"], found.endpoints["GET /live/api/inks"]
    assert (put.line, put.operation_id, put.tags, put.status_codes) == (9, "changePen", ("pens",), (200, 404))
    assert (put.request_type, put.response_type, put.authentication) == ("NewPen", "Pen[]", ("token",))
    assert (get.file, get.authentication) == ("api/paths/inks.yaml", ())


def test_version_2_as_json_is_only_documented_when_the_code_has_routes(scan):
    document = {"swagger": "2.0", "basePath": "/v2", "info": {"title": "\U0001f58a"}, "paths": {"/pens": {"get": {}}}}
    found = scan(
        {
            "swagger.json": json.dumps(document, indent="\t"),
            "app.py": "import flask\napp = flask.Flask('')\n@app.get('/inks')\ndef inks(): ...",
        }
    ).routes
    assert ([endpoint.path for endpoint in found.endpoints], [operation.path for operation in found.documented]) == (
        ["/inks"],
        ["/v2/pens"],
    )


def test_aliases_are_never_expanded(routes):
    levels = "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 30))
    found = routes(
        CODE | {"openapi.yaml": f"openapi: 3.1.0\na0: &a0 x\n{levels}paths:\n  /a:\n    get: {{tags: *a29}}"}
    )
    assert found.listed == ["GET /a"]


@pytest.mark.parametrize(
    ("rest", "reason"),
    [("[" * 300 + "]" * 300, "nested more than 100 deep"), ("{a: ]", "syntax error at line 2")],
    ids=["deep", "broken"],
)
def test_a_file_that_cannot_be_read_is_reported(routes, rest, reason):
    found = routes(CODE | {"openapi.yaml": f"openapi: 3.1.0\npaths: {rest}"})
    assert found.unresolved == [("openapi.yaml", 1, f"the OpenAPI file cannot be read: {reason}")]
