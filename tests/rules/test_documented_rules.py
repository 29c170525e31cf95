"""Runs the passing and the failing example of each rule in docs/rules.md."""

import re
from pathlib import Path

import pytest

from archmate.analysis.rules import PROSE_RULES, RULES

MANUAL = Path(__file__).parents[2] / "docs" / "rules.md"
CHECKED = sorted(RULES.keys() - PROSE_RULES.keys() - {"breaking-change"})
APP = " from fastapi import FastAPI\n app = FastAPI()\n"
PATH_RULE = re.compile(r"(?m)^\| `(uri-[a-z-]+)` \| `(.*?)` \|.*\| `(.*?)` \| `(.*?)` \|$")
PATH_FAULTS = {
    "uri-case": "is not lower case with hyphens",
    "uri-plural": "names the collection category in the singular",
    "uri-verb": "has the verb delete in its path",
    "uri-extension": "ends in the file extension .json",
    "uri-trailing-slash": "ends in a slash",
    "uri-version": "has no version",
}


def serving(method, path):
    return {"app.py": f'{side_of(APP, " ")}@app.{method.lower()}("{path}")\ndef handle(): ...\n'}


def files_in(block):
    _, *parts = re.split(r"(?m)^(?:#|//) (\S+[./]\w+)\n", block)
    return dict(zip(parts[::2], parts[1::2], strict=True)) or {"archmate.rules": block}


def side_of(diff, mark):
    lines = diff.replace("\n ...\n", f"\n{APP}").splitlines(keepends=True)
    return "".join(line[1:] for line in lines if line[0] in (" ", mark))


def examples():
    found = {}
    for rule, section in re.findall(r"(?ms)^##+ ([a-z-]+)\n(.*?)(?=^##+ |\Z)", MANUAL.read_text(encoding="utf-8")):
        shared, diff, output = re.findall(r"(?s)```\w+\n(.*?)```", section)
        passing, failing = side_of(diff, "-"), side_of(diff, "+")
        found[rule] = files_in(shared) | files_in(passing), files_in(shared) | files_in(failing), output
    for rule, statement, *routes in PATH_RULE.findall(MANUAL.read_text(encoding="utf-8")):
        rules = {"archmate.rules": f"rest_api {{ {statement} }}"}
        failing, passing = (rules | serving(*route.split()) for route in routes)
        fix = routes[1].removeprefix(f"{routes[0].split()[0]} ")
        found[rule] = passing, failing, f"app.py:3 {routes[0]} {PATH_FAULTS[rule]}\nFix: Use {fix}.\n"
    return found


@pytest.mark.parametrize("rule", CHECKED)
def test_the_passing_example_passes(rule, make_repo, cli):
    outcome = cli("check", make_repo(examples()[rule][0]), "--format", "json")
    assert (outcome.code, outcome.json["findings"]) == (0, [])
    assert rule in outcome.json["checked"]


@pytest.mark.parametrize("rule", CHECKED)
def test_the_failing_example_fails_as_shown_until_it_is_baselined(rule, make_repo, cli):
    passing, failing, output = examples()[rule]
    root = make_repo(failing)
    outcome = cli("check", root, "--format", "json")
    findings = outcome.json["findings"]
    assert (outcome.code, {finding["rule"] for finding in findings}) == (1, {rule})
    assert "".join("{file}:{line} {message}\nFix: {fix}\n".format(**finding) for finding in findings) == output
    assert re.search(
        "[\u4e00-\u9fff]", cli("check", root, "--format", "json", "--lang", "zh").json["findings"][0]["fix"]
    )

    cli("baseline", root)
    outcome = cli("check", root, "--format", "json")
    assert (outcome.code, outcome.json["coverage"]["baselined"]) == (0, len(findings))

    fixed = make_repo(passing | {"archmate.baseline": (root / "archmate.baseline").read_bytes()})
    assert {entry["rule"] for entry in cli("check", fixed, "--format", "json").json["coverage"]["stale"]} == {rule}


def test_the_example_of_a_breaking_change_fails_as_shown(make_repo, cli, commit):
    before, after, output = examples()["breaking-change"]
    commit(root := make_repo(before))
    assert cli("check", root, "--since", "main").code == 0
    (root / "app.py").write_text(after["app.py"])
    findings = cli("check", root, "--since", "main", "--format", "json").json["findings"]
    assert "".join("{file}:{line} {message}\nFix: {fix}\n".format(**finding) for finding in findings) == output
