import re

import pytest
from fake_model import Status
from hypothesis import given
from hypothesis import strategies as st

from archmate.analysis.checking import check
from archmate.functions.standards.clauses import clauses_of
from archmate.spec import parse

STANDARD = """# Service standard

## Paths
1. Paths must not contain verbs.
   - Good: `GET /orders`
   - Bad: `GET /getOrders`
2. Only the status codes 200 and 404 are allowed. Every endpoint needs a token.

## People
Code is reviewed by two people before it is merged, and one of them must come from
another team.
"""


def form(rule, **slots):
    return {"rules": [{"rule": rule, **slots}], "level": "must"}


NONE = form("none")
REPLIES = [form("url_no_verbs"), form("allowed_status_codes", codes=[200, 404]), form("api_security"), NONE]
RULES = """rest_api {
    // L4: Paths must not contain verbs.
    no_verbs()
    // L7: Only the status codes 200 and 404 are allowed.
    status_code(200, 404)
    // L7.2: Every endpoint needs a token.
    security("Every endpoint needs a token.")
}
"""
STATUSES = [(4, "checked"), (7, "checked"), (7, "judged"), (10, "not_checkable")]


@pytest.fixture
def from_doc(cli, tmp_path):
    def run(document, *options):
        (tmp_path / "standard.md").write_bytes(document if isinstance(document, bytes) else document.encode())
        return cli("spec", "from-doc", tmp_path / "standard.md", "--format", "json", *options)

    return run


def statuses(outcome):
    return [(clause["line"], clause["status"]) for clause in outcome.json["clauses"]]


@pytest.mark.parametrize("document", [STANDARD, "\ufeff" + STANDARD.replace("\n", "\r\n")])
def test_the_ledger_has_every_clause_with_what_became_of_it(from_doc, fake_model, tmp_path, document):
    fake_model.reply(*REPLIES)
    outcome = from_doc(document, "-o", tmp_path / "out.rules")
    assert (outcome.code, statuses(outcome)) == (0, STATUSES)
    assert outcome.json["clauses"][-1]["text"].endswith("must come from another team.")
    assert [example["outcome"] for example in outcome.json["examples"]] == ["agrees", "agrees"]
    assert (tmp_path / "out.rules").read_text() == outcome.json["dsl"] == RULES


def offered(request):
    forms = request["response_format"]["json_schema"]["schema"]["properties"]["rules"]["items"]["anyOf"]
    return {form["properties"]["rule"]["enum"][0]: form["properties"] for form in forms}


def test_each_clause_is_a_call_whose_slots_take_only_its_own_words(from_doc, fake_model):
    fake_model.default = NONE
    from_doc("# API\nDo not use:\n- GET or PUT under /old/{id}\n- 201\n\n控制器不得访问 dao。")
    first, methods, code, chinese = fake_model.requests
    assert first["messages"][:-1] == code["messages"][:-1]
    assert code["messages"][-1]["content"] == "Section: API\nBefore it: Do not use:\nClause: 201"
    assert offered(methods)["allowed_methods"]["methods"]["items"]["enum"] == ["GET", "PUT"]
    assert offered(methods)["url_prefix"]["prefixes"]["items"]["enum"] == ["/old/{id}"]
    assert not {"allowed_methods", "url_prefix", "allowed_status_codes"} & offered(code).keys()
    assert {"controller", "dao"} <= {*offered(chinese)["forbidden_dependency"]["package"]["enum"]}


def test_a_value_that_the_clause_does_not_hold_goes_back(from_doc, fake_model):
    fake_model.reply(*(form("forbidden_library", in_package="everywhere", libraries=[name]) for name in ("re", "six")))
    assert 'forbid_library("six")' in from_doc("Never use six.").json["dsl"]
    assert "'re' is not one of" in fake_model.last_prompt and "response_format" in fake_model.requests[-1]


def test_the_samples_in_the_prompt_are_replies_that_it_accepts(from_doc, fake_model):
    [shown] = from_doc("One.", "--show-prompt").json["prompts"]
    samples = [message["content"] for message in shown["body"]["messages"][1:-1]]
    fake_model.reply(*samples[1::2])
    outcome = from_doc("\n\n".join(clause.removeprefix("Clause: ") for clause in samples[::2]))
    assert (outcome.code, outcome.json["notes"], len(fake_model.requests)) == (0, [], len(samples) // 2)
    assert [status == "not_checkable" for _, status in statuses(outcome)] == ['"none"' in at for at in samples[1::2]]
    assert not parse(outcome.json["dsl"]).problems


def java(package, name, body=""):
    return {f"app/{package}/{name}.java": f"package app.{package}; public class {name} {body or '{}'}"}


def using(package, other):
    return java(package, f"Uses_{other}", f"{{ app.{other}.Plain it; }}")


def endpoint(name, method, path):
    return {f"{name}.py": f"import fastapi\napp = fastapi.FastAPI()\n@app.{method}('{path}')\ndef handle(): ..."}


ENDS = {"name": "must end with", "text": ["Job"]}
CASES = {
    "only what is forbidden": (
        {"Views must not use dao.": form("forbidden_dependency", package="Views", must_not_use=["dao"])}
        | {"Keep java.sql out of core.": form("forbidden_library", in_package="core", libraries=["java.sql"])},
        using("view", "dao") | java("core", "Sql", "{ java.sql.Date day; }"),
        using("dao", "view") | using("view", "core") | java("dao", "Sql", "{ java.sql.Date day; }"),
    ),
    "only what is allowed": (
        {"A view uses only core.": form("only_dependencies", package="view", uses_only=["core"])}
        | {"The dao uses nothing.": form("only_dependencies", package="dao", uses_only=[])},
        using("view", "dao") | using("core", "view") | using("dao", "core"),
        using("view", "core") | using("core", "dao"),
    ),
    "an order, and a place stated later": (
        {"Layers: ui, core, dao.": form("layer_order", top_to_bottom=["ui", "core", "dao"])}
        | {"The ui is in app.view.": form("layer_location", layer="ui", lives_in="app.view")},
        using("dao", "core") | using("core", "view"),
        using("view", "dao") | using("core", "dao"),
    ),
    "names": (
        {"In tasks, end in Job.": form("names_in_package", package="tasks", **ENDS)}
        | {"A Thread ends in Job.": form("names_of_subclasses", extends="Thread", **ENDS)}
        | {"No Impl.": form("all_names", of="classes", name="must not contain", text=["Impl"])},
        java("tasks", "Mail") | java("core", "Poll", "extends Thread {}") | java("core", "CartImpl"),
        java("tasks", "MailJob") | java("core", "PollJob", "extends Thread {}"),
    ),
    "paths and methods": (
        {"Begin with /api/{version}/.": form("url_prefix", prefixes=["/api/{version}/"])}
        | {"No PATCH.": form("forbidden_methods", methods=["PATCH"])}
        | {"Only GET, PUT and PATCH.": form("allowed_methods", methods=["GET", "PUT", "PATCH"])},
        endpoint("a", "get", "/apis/1/a") | endpoint("b", "patch", "/api/1/b") | endpoint("c", "post", "/api/1/c"),
        endpoint("d", "put", "/api/v1/d"),
    ),
    "what no form states": (
        {"Parts are independent.": form("other", dsl='foundation { independent("app/{view,dao}") }')},
        using("view", "dao"),
        using("view", "core"),
    ),
}


@pytest.mark.parametrize(("replies", "faulty", "sound"), CASES.values(), ids=CASES)
def test_the_rules_flag_what_the_clauses_forbid_and_nothing_else(from_doc, fake_model, scan, replies, faulty, sound):
    fake_model.reply(*replies.values())
    outcome = from_doc("\n".join(replies))
    assert {status for _, status in statuses(outcome)} == {"checked"}
    plain = java("view", "Plain") | java("core", "Plain") | java("dao", "Plain")
    spec = parse(outcome.json["dsl"])
    assert {finding.file for finding in check(scan(plain | faulty | sound), spec).findings} == {*faulty}
    assert not spec.problems


def test_a_recommendation_is_a_warning_and_a_clause_stays_text(from_doc, fake_model):
    clause = 'Under /a") } include("x */ // L2 is best.'
    fake_model.reply(
        {"rules": [{"rule": "api_behaviour"}, {"rule": "url_prefix", "prefixes": ["/a"]}], "level": "should"}
    )
    fake_model.reply(NONE)
    outcome = from_doc(f"{clause}\nBe kind.")
    rules = parse(outcome.json["dsl"]).rules
    assert [(rule.severity, rule.values) for rule in rules] == [("warning", (clause,)), ("warning", ("/a.*",))]
    assert statuses(outcome) == [(1, "judged"), (2, "not_checkable")]


def test_a_rule_that_is_only_drawn_checks_nothing(from_doc, fake_model):
    fake_model.reply('domain { context_map("Drawn") { mapping { context("x") dependedOn context("y") } } }')
    fake_model.reply("```kotlin\nrest_api { no_verbs() }\n```")
    assert statuses(from_doc("One.\nTwo.")) == [(1, "not_checkable"), (2, "checked")]


def test_rules_that_disagree_with_an_example_go_back_once(from_doc, fake_model):
    wrong = form("url_no_trailing_slash")
    fake_model.reply(wrong, *REPLIES)
    assert from_doc(STANDARD).json["dsl"] == RULES
    assert "bad example on line 6 passes every rule" in str(fake_model.requests[1])
    fake_model.reply(wrong, wrong, *REPLIES[1:])
    outcome = from_doc(STANDARD)
    assert (outcome.code, outcome.json["examples"][1]["outcome"]) == (1, "disagrees")


def test_a_chinese_text_standard_with_names_and_code(from_doc, fake_model):
    document = (
        "一、命名规约\n    1、类名使用大驼峰风格。\n    正例：OrderService / UserDO\n    反例：orderService\n"
        "    2、方法名使用小驼峰风格；注释要写清楚。\n反例：\n```java\nvoid Save_All() {}\n```\n"
    )
    fake_model.reply(NONE, form("name_style", of="classes", style="UpperCamelCase"))
    fake_model.reply(form("name_style", of="functions", style="lowerCamelCase"), NONE)
    outcome = from_doc(document)
    assert "UpperCamelCase" not in offered(fake_model.requests[2])["name_style"]["style"]["enum"]
    assert statuses(outcome) == [(1, "not_checkable"), (2, "checked"), (5, "checked"), (5, "not_checkable")]
    assert [(example["line"], example["outcome"]) for example in outcome.json["examples"]] == [
        (at, "agrees") for at in (3, 3, 4, 8)
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Use nouns (good: `/a`, bad: `/b`).",
        "Use nouns.\n\n✅ GET /a\n❌ GET /b",
        "Use nouns.\n\n**Good example:** `/a`\n\n**Bad example:** `/b` (use `/a`)",
        "Use nouns.\n### Good\n- `/a`\n### Bad\n- `/b`",
        "Use nouns.\n```\n# good\nGET /a\n# bad\nGET /b\n```",
        "Use nouns.\n```http\nGET /a  // good\nGET /b  // bad\n```",
        "| Rule | Good | Bad |\n|---|---|---|\n| Use nouns | `/a` | `/b` |",
        "使用名词。正例：/a，反例：/b。",
        "1. 使用名词。\n<br><b>正例</b>：<code>/a</code>\n<br><b>反例</b>：/b",
        "Use nouns. Good: /a\n\nDo not use:\n\n/b",
    ],
)
def test_examples_are_found_however_they_are_labelled(text):
    [clause] = clauses_of(text)
    assert [(example.text[-2:], example.good) for example in clause.examples] == [("/a", True), ("/b", False)]


@given(st.lists(st.tuples(st.sampled_from(["", "- ", "1. ", "    ", "> ", "（1）", "| "]), st.sampled_from(".。;  "))))
def test_no_line_of_prose_is_dropped(lines):
    clauses = clauses_of("\n".join(f"{start}Word{at}x holds{end}" for at, (start, end) in enumerate(lines, 1)))
    assert re.findall(r"Word(\d+)x", " ".join(clause.text for clause in clauses)) == [
        str(at + 1) for at in range(len(lines))
    ]
    assert all(clause.text.startswith(f"Word{clause.line}x") for clause in clauses)


@given(st.lists(st.sampled_from(["```", "|", "---", "\n", "# ", "Bad:", "✅", "`a`", "/b", "// good", " ", "c."])))
def test_any_document_can_be_split(pieces):
    text = "".join(pieces)
    assert all(1 <= clause.line <= text.count("\n") + 1 for clause in clauses_of(text))


CODES = "Only the status codes 200 and 404 are allowed.\nBe kind.\nThe status code 500 is allowed too.\n"
FIRST, LAST = form("allowed_status_codes", codes=[200, 404]), form("allowed_status_codes", codes=[500])


def test_a_later_clause_adds_to_a_list_and_a_note_says_so(from_doc, fake_model):
    fake_model.reply(FIRST, NONE, LAST)
    outcome = from_doc(CODES)
    assert parse(outcome.json["dsl"]).rules[0].values == ("200", "404", "500")
    assert [line for line, status in statuses(outcome) if status == "checked"] == [1, 3]
    assert outcome.json["notes"] == ["Line 3 changes status-code from 200, 404 to 200, 404, 500."]


@pytest.mark.parametrize(
    ("first", "second", "problem"),
    [
        (form("url_no_verbs"), form("other", dsl='rest_api { no_verbs() { severity("off") } }'), "would undo"),
        (
            form("forbidden_dependency", package="web", must_not_use=["dao"]),
            form("only_dependencies", package="web", uses_only=["dao"]),
            "both allowed and forbidden",
        ),
        (form("url_no_verbs"), form("other", dsl="rest_api { broken"), "error"),
    ],
)
def test_a_clause_with_no_valid_reply_is_reported_and_the_others_are_kept(from_doc, fake_model, first, second, problem):
    fake_model.reply(first, second, second, form("no_cycles"))
    outcome = from_doc("Of web and dao.\nOf web and dao again.\nNo cycles.")
    assert (outcome.code, [status for _, status in statuses(outcome)]) == (2, ["checked", "not_drafted", "checked"])
    assert problem in outcome.json["notes"][0] and "broken" not in outcome.json["dsl"]


def test_a_failed_call_keeps_the_finished_clauses_and_only_the_rest_is_asked_again(from_doc, fake_model, tmp_path):
    fake_model.configure("retries = 0")
    fake_model.reply(FIRST, NONE, Status(429, "slow down"))
    first = from_doc(CODES, "-o", tmp_path / "out.rules")
    assert (first.code, first.json["complete"]) == (2, False) and "slow down" in first.json["notes"][0]
    assert statuses(first) == [(1, "checked"), (2, "not_checkable"), (3, "not_drafted")]

    mine = '// Ours.\nignore("old/**")\n// The last word.\n'
    (tmp_path / "out.rules").write_text(first.json["dsl"] + mine)
    fake_model.reply(LAST)
    rest = from_doc(CODES, "--resume", tmp_path / "out.rules")
    assert (rest.code, len(fake_model.requests)) == (0, 4) and "status_code(200, 404, 500)" in rest.json["dsl"]
    assert statuses(rest) == [(1, "checked"), (2, "not_checkable"), (3, "checked")]
    assert "Not drafted" in first.json["dsl"] and "Not drafted" not in rest.json["dsl"] and mine in rest.json["dsl"]


@pytest.mark.parametrize("case", CASES)
def test_resumed_rules_equal_those_drafted_at_once(from_doc, fake_model, case):
    fake_model.configure("retries = 0")
    document, (first, *rest) = "\n".join([*CASES[case][0], "Be kind."]), [*CASES[case][0].values(), NONE]
    fake_model.reply(first, *rest, first, Status(503), *rest)
    whole, part = from_doc(document), from_doc(document)
    assert from_doc(document, "--previous", part.json["dsl"]).json["dsl"] == whole.json["dsl"]


def test_a_draft_may_not_include_a_file(from_doc, fake_model, tmp_path):
    (tmp_path / "other.rules").write_text("rest_api { no_verbs() }")
    fake_model.default = f'include("{tmp_path / "other.rules"}")'
    outcome = from_doc(STANDARD, "-o", tmp_path / "out.rules")
    assert (outcome.code, outcome.out, (tmp_path / "out.rules").exists()) == (2, "", False)
    assert "Only presets can be included" in outcome.err


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (" \n\n", "empty"),
        ("类名必须使用大驼峰。".encode("gbk"), "UTF-8"),
        ("A rule.".encode("utf-16-le"), "UTF-8"),
        ("Every page says much the same.\n" * 50_000, "limit"),
        ("word " * 20_000, "too long"),
    ],
    ids=["empty", "gbk", "utf-16", "500 pages", "one clause"],
)
def test_a_document_that_cannot_be_used_is_refused_before_any_call(from_doc, fake_model, document, cause):
    outcome = from_doc(document)
    assert (outcome.code, fake_model.requests) == (2, []) and cause in outcome.err


def test_a_private_document_is_not_sent(from_doc, fake_model):
    fake_model.configure('[audit]\nprivate_paths = ["standard.md"]')
    assert "private_paths" in from_doc(STANDARD).err and not fake_model.requests


def test_the_prompt_shown_is_the_prompt_sent(from_doc, fake_model):
    shown = from_doc(STANDARD, "--show-prompt").json["prompts"]
    fake_model.reply(*REPLIES)
    from_doc(STANDARD)
    assert shown[0]["body"] == fake_model.requests[0]
    assert [prompt["body"]["messages"] for prompt in shown] == [sent["messages"] for sent in fake_model.requests]


def test_with_no_model_it_says_how_to_set_one_up(from_doc):
    outcome = from_doc(STANDARD)
    assert outcome.code == 2 and "ARCHMATE_MODEL" in outcome.err
