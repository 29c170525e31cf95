"""A tiny real model writes nonsense, and the constrained attempt still has to give valid results."""

import re

import pytest
from openapi_spec_validator import OpenAPIV31SpecValidator

from archmate.analysis.checking import check
from archmate.functions.job import Job
from archmate.functions.judge import judge_for
from archmate.spec import parse

pytestmark = pytest.mark.llama


@pytest.fixture
def roomy_model(llama_model):
    llama_model.write_text(re.sub(r"max_output_tokens = \d+", "max_output_tokens = 450", llama_model.read_text()))
    return llama_model


@pytest.fixture
def curt_model(roomy_model):
    """Its free text is stopped early, since it would only be slow nonsense."""
    stops = 'parameters = { stop = ["```", "(\\"", ":\\n", "openapi"] }'
    roomy_model.write_text(roomy_model.read_text().replace("= 450", f"= 450\n{stops}"))


def test_a_design_parses(cli, curt_model):
    spec = parse(cli("design", "People book cinema tickets.", "--format", "json").json["dsl"])
    assert spec.sketches and len(spec.groups) > 1


def test_a_standard_gives_valid_rules_and_a_whole_ledger(cli, curt_model):
    document = "- Paths have no verbs.\n- Only GET and POST are allowed.\n- Be kind."
    result = cli("spec", "from-doc", "--document", document, "--format", "json").json
    rules = {rule.id for rule in parse(result["dsl"]).rules}
    assert [clause["line"] for clause in result["clauses"]] == [1, 2, 3]
    assert all(set(clause["rules"]) <= rules for clause in result["clauses"])


def test_an_api_is_valid_and_keeps_the_rules(cli, make_repo, curt_model):
    repo = make_repo({"archmate.rules": 'rest_api { uri_construction { pattern("/shop/v1/.*") } }'})
    document = cli("api-gen", "an API for coupons", "--repo", repo, "--format", "openapi").json
    OpenAPIV31SpecValidator(document).validate()
    assert document["paths"] and all(path.startswith("/shop/v1/") for path in document["paths"])


def test_a_verdict_cites_a_line_that_exists(scan, home, roomy_model):
    code = "from flask import Flask\napp = Flask(__name__)\n@app.delete('/orders')\ndef wipe():\n    return ''\n"
    report = check(scan({"app.py": code}), parse('rest_api { security("A token is needed.") }'), judge=judge_for(Job()))
    verdicts = [file.read_text() for file in (home / "cache").glob("verdicts-*/*")]
    assert len(verdicts) == 1 and '"app.py:' in verdicts[0], report.unchecked
