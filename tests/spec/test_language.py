import pickle
import re
from pathlib import Path

import pytest

from archmate.errors import RulesError
from archmate.spec import parse, preset, preset_names, validate
from archmate.spec.formatting import formatted

DOCS = Path(__file__).parents[2] / "docs"
LAYERS = 'foundation { layered { layer("web") { path("web") }; layer("core") { path("core") }\n%s } }'


def values(text, rule):
    return [parsed.values for parsed in parse(text).rules if parsed.id == rule]


def test_the_example_in_the_manual_is_valid_and_formatted():
    example = re.search(r"(?s)```kotlin\n(.*?)```", (DOCS / "rules-language.md").read_text(encoding="utf-8"))[1]
    assert validate(example) == []
    assert formatted(example) == example


@pytest.mark.parametrize("name", preset_names())
def test_presets_load_without_warnings_and_can_be_sent_to_a_worker(name):
    spec = preset(name)
    assert spec.rules and not spec.problems
    assert pickle.loads(pickle.dumps(spec)) == spec


@pytest.mark.parametrize(
    ("literal", "text"),
    [
        (r'"a\\b\"c\$d\ne"', 'a\\b"c$d\ne'),
        ("\"a$ ${'$'}\"", "a$ $"),
        (r'"a\.b\u4e2d"', "a\\.b中"),
        ('"""\n    a\\n\n      "b"\n    """.trimIndent()', 'a\\n\n  "b"'),
        ('"""say "hi""""', 'say "hi"'),
        ('"a" +\n "b"', "ab"),
        ('"http://x /* y */"', "http://x /* y */"),
    ],
)
def test_strings(literal, text):
    assert values(f"rest_api {{ security({literal}) }}", "security") == [(text,)]


@pytest.mark.parametrize(
    "text",
    [
        'rest_api { http_action("GET", "PUT") }',
        '\ufeffimport a.b.*\r\n\r\nrest_api\r\n{\r\n\thttp_action(\r\n"get", // why\r\n"Put",\r\n);\r\n}',
        '/* a */ rest_api { http_action(listOf("GET", "PUT")); misc("""""") }',
        'rest_api { http_action("POST") } rest_api { http_action("GET", "PUT") }',
    ],
)
def test_ways_of_writing_the_same_rule(text):
    assert [(rule.id, rule.values) for rule in parse(text).rules] == [("http-action", ("GET", "PUT"))]


def test_severity_and_reason_come_from_the_nearest_block():
    spec = parse("""rest_api { no_verbs(); severity("warning"); because("outer")
        versioned() { severity("info") }; no_entities().because("inner"); no_trailing_slash().severity("off") }""")
    assert [rule[:3] for rule in spec.rules] == [
        ("uri-verb", "warning", "outer"),
        ("uri-version", "info", "outer"),
        ("entity-in-api", "warning", "inner"),
    ]


@pytest.mark.parametrize(
    ("text", "culprit", "said"),
    [
        ("foundaton { }", "foundaton", "Did you mean foundation?"),
        (LAYERS % 'dependency { "web" dependedOn "cor" }', '"cor"', "Did you mean core?"),
        (LAYERS % 'dependency { "web" dependsOn "core" }', "dependsOn", "Did you mean dependedOn?"),
        (LAYERS % 'layer("x") { pattern("(?!a).*") }', '"(?!', "Look-around"),
        (LAYERS % 'layer("x") { pattern("**/a") }', '"**', "use path"),
        (LAYERS % 'layer("x") { }', 'layer("x")', "selects no files"),
        (LAYERS % 'layer(x) { path("x") }', "x)", "double quotes"),
        (LAYERS % 'layer("x") { path("x"); name shouldBe endWith("a") }', "endWith", "endsWith"),
        ("foundation { no_verbs() }", "no_verbs", "It belongs in rest_api"),
        ("rest_api { status_code(200, 99) }", "99", "100 to 599"),
        ("rest_api { status_code() }", "status_code", "status_code(200, 404)"),
        ("rest_api { misc('a') }", "'a", "plain double quotes"),
        ('rest_api { misc("a" "b") }', '"b"', "commas"),
        ('rest_api {\n misc("a)\n}', '"a', "never closed"),
        ("rest_api {\n no_verbs()\n", "{", "never closed"),
        ("rest_api { }\n/* a", "/*", "never closed"),
        ("# note", "#", "//"),
        ('rest_api { uri_construction { pattern("/a"); example("/a/b") } }', '"/a/b"', "fails its own pattern"),
        ('concepts { val cook = Concept("Cook"); relations { cook["Serve"] perform cok } }', "cok", "cook?"),
        ('include("preset:dd")', '"preset', "Did you mean ddd?"),
        ('include("other.rules")', '"other', "Only presets"),
    ],
)
def test_an_error_has_its_place_a_caret_and_a_suggestion(text, culprit, said):
    (problem,) = validate(text)
    assert text.split("\n")[problem.line - 1][problem.column - 1 :].startswith(culprit)
    line, caret = problem.excerpt.split("\n")
    assert line[caret.index("^") :].startswith(culprit)
    assert problem.suggestion and said in str(problem)


def test_every_error_is_reported():
    text = 'rest_api {\n no_verb()\n misc(,)\n status_code("x")\n}\n}\nfoundation { no_cycles("X") }'
    assert [problem.line for problem in validate(text)] == [2, 3, 4, 6, 7]


def test_an_undeclared_context_is_only_a_warning():
    spec = parse('domain { context_map("Shop") { context("A") {}; mapping { context("A") dependedOn context("B") } } }')
    assert [problem.severity for problem in spec.problems] == ["warning"]
    assert spec.rules == []


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("foundation {" * 50_000, "nested more than"),
        ("ignore" + "(" * 50_000, "nested more than"),
        ("foundation { a" + "(b" * 50_000 + " }", "nested more than"),
        ("a" + ".b()" * 50_000, "nested more than"),
        ("a" + "[b" * 50_000, "nested more than"),
        ("x\n" * 50_000, "stopped after 100"),
        (" " * 1_000_001, "longer than the limit"),
        ('ignore("' + "{a,b}" * 50 + '")', "alternatives"),
        ("format_version(2)", "Upgrade Archmate"),
    ],
    ids=range(9),
)
def test_limits(text, said):
    with pytest.raises(RulesError, match=said):
        parse(text)


def test_a_pattern_that_would_backtrack_for_ever_is_answered():
    (problem,) = validate(f'foundation {{ project_name {{ pattern("(a+)+b"); example("{"a" * 5000}") }} }}')
    assert "fails its own pattern" in problem.message
