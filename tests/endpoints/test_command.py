import pytest
from openapi_spec_validator import OpenAPIV31SpecValidator


@pytest.fixture
def shop(make_repo):
    return make_repo(
        {
            "app.js": """\
        const app = require('express')();
        app.post('/pens/:id', requireAuth, function make(req, res) { res.sendStatus(201); });
        app.get('/pens/:name', show);
        app.all('/a/:x/:x/*', show);
        app.get(somewhere(), show);
    """
        }
    )


def test_json_has_the_endpoints_and_what_was_not_resolved(cli, shop):
    outcome = cli("endpoints", shop, "--format", "json")
    wanted = {
        "method": "POST",
        "path": "/pens/{id}",
        "file": "app.js",
        "line": 2,
        "handler": "make",
        "status_codes": [201],
    }
    assert wanted.items() <= outcome.json["endpoints"][1].items()
    assert outcome.json["unresolved"] == [{"file": "app.js", "line": 5, "reason": "its path depends on somewhere"}]
    assert (outcome.code, outcome.out) == (0, cli("endpoints", shop, "--format", "json").out)


def test_text_in_both_languages(cli, shop):
    text = cli("endpoints", shop).out
    assert "3 endpoints (Express)" in text
    assert ["POST", "/pens/{id}", "201", "unknown", "requireAuth", "make", "app.js:2"] in [
        line.split() for line in text.splitlines()
    ]
    assert "1 route could not be resolved" in text
    assert "3 个接口" in cli("endpoints", shop, "--lang", "zh").out


def test_openapi_output_is_valid(cli, shop):
    document = cli("endpoints", shop, "--format", "openapi").json
    OpenAPIV31SpecValidator(document).validate()
    assert sorted(document["paths"]["/pens/{id}"]) == ["get", "post"]
    assert document["paths"]["/pens/{id}"]["post"]["responses"] == {"201": {"description": "Created"}}


def test_a_repository_with_no_routes_says_so(cli, make_repo):
    assert "No route" in cli("endpoints", make_repo({"a.py": ""})).out
