import re

import pytest
from fake_model import Status
from hypothesis import given
from hypothesis import strategies as st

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
RULES = """rest_api {
    no_verbs() // L4
    // L7
    status_code(200, 404)
    security("Every endpoint needs a token.") // L7.2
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
@pytest.mark.parametrize("reply", [RULES, re.sub(r" *// L.*", "", RULES)], ids=["marked", "unmarked"])
def test_the_ledger_has_every_clause_with_what_became_of_it(from_doc, fake_model, tmp_path, document, reply):
    fake_model.reply(reply)
    outcome = from_doc(document, "-o", tmp_path / "out.rules")
    assert (outcome.code, statuses(outcome)) == (0, STATUSES)
    assert outcome.json["clauses"][-1]["text"].endswith("must come from another team.")
    assert [example["outcome"] for example in outcome.json["examples"]] == ["agrees", "agrees"]
    assert (tmp_path / "out.rules").read_text() == outcome.json["dsl"] == reply


def test_a_mark_with_no_rule_behind_it_checks_nothing(from_doc, fake_model):
    fake_model.reply('ignore("docs") // L10\nfoundation { // L10\n}\nrest_api {\n  no_verbs() // L4\n  // L7\n}')
    assert [status for _, status in statuses(from_doc(STANDARD))] == ["checked", *["not_checkable"] * 3]


def test_a_mark_counts_wherever_it_stands_on_a_rule_that_is_enforced(from_doc, fake_model):
    fake_model.reply("""rest_api { uri_construction {
        pattern("/api/.*") // L1
    } }
    foundation {
        naming {
            class_level { style("UpperCamelCase") }
        } // L2
        layered { layer("a") { path("a") } }
    }
    domain { context_map("Only drawn") { mapping { context("x") dependedOn context("y") } } } // L3""")
    assert statuses(from_doc("One.\nTwo.\nThree.")) == [(1, "checked"), (2, "checked"), (3, "not_checkable")]


def test_rules_that_disagree_with_an_example_go_back_once(from_doc, fake_model):
    wrong = RULES.replace("no_verbs", "no_trailing_slash")
    fake_model.reply(wrong, RULES)
    assert from_doc(STANDARD).json["dsl"] == RULES
    assert "bad example on line 6 passes every rule" in fake_model.last_prompt
    fake_model.reply(wrong, wrong)
    outcome = from_doc(STANDARD)
    assert (outcome.code, outcome.json["examples"][1]["outcome"]) == (1, "disagrees")


def test_a_chinese_text_standard_with_names_and_code(from_doc, fake_model):
    document = (
        "一、命名规约\n    1、类名使用大驼峰风格。\n    正例：OrderService / UserDO\n    反例：orderService\n"
        "    2、方法名使用小驼峰风格；注释要写清楚。\n反例：\n```java\nvoid Save_All() {}\n```\n"
    )
    fake_model.reply(
        'foundation { naming { class_level { style("UpperCamelCase") }\nfunction_level { style("LowerCamelCase") }\n} }'
    )
    outcome = from_doc(document)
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


LONG = "Only the status codes 200 and 404 are allowed.\n" + "Be kind.\n" * 70 + "The status code 500 is allowed too.\n"


def test_a_later_section_cannot_silently_replace_an_earlier_rule(from_doc, fake_model):
    fake_model.reply("rest_api { status_code(200, 404) } // L1", "rest_api { status_code(500) } // L72")
    fake_model.reply("rest_api { status_code(200, 404, 500) } // L72")
    outcome = from_doc(LONG)
    assert "would replace the first, and lose 200, 404" in fake_model.last_prompt
    assert parse(outcome.json["dsl"]).rules[0].values == ("200", "404", "500")
    assert [line for line, status in statuses(outcome) if status == "checked"] == [1, 72]
    assert "widens" in outcome.json["notes"][0]


def test_a_section_with_no_valid_draft_is_reported_and_the_others_are_kept(from_doc, fake_model):
    fake_model.reply("rest_api { status_code(200, 404) } // L1")
    fake_model.default = "rest_api { broken"
    outcome = from_doc(LONG)
    assert (outcome.code, outcome.json["complete"], len(outcome.json["clauses"])) == (2, False, 72)
    assert "broken" not in outcome.json["dsl"] and "status_code" in outcome.json["dsl"]


def test_a_failed_call_keeps_the_finished_sections_and_only_the_rest_is_asked_again(from_doc, fake_model, tmp_path):
    fake_model.configure("retries = 0")
    fake_model.reply("rest_api { status_code(200, 404) } // L1", Status(429, "slow down"))
    first = from_doc(LONG, "-o", tmp_path / "out.rules")
    assert (first.code, first.json["complete"]) == (2, False) and "slow down" in first.json["notes"][0]
    assert (statuses(first)[0], statuses(first)[-1]) == ((1, "checked"), (72, "not_drafted"))

    fake_model.reply("rest_api { status_code(200, 404, 500) } // L72")
    rest = from_doc(LONG, "--resume", tmp_path / "out.rules")
    assert (rest.code, len(fake_model.requests)) == (0, 3) and "Only the status codes" not in fake_model.last_prompt
    assert [line for line, status in statuses(rest) if status == "checked"] == [1, 72]
    assert "Not drafted" in first.json["dsl"] and "Not drafted" not in rest.json["dsl"]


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
    [shown] = from_doc(STANDARD, "--show-prompt").json["prompts"]
    fake_model.reply(RULES)
    from_doc(STANDARD)
    assert [shown["body"]] == fake_model.requests


def test_with_no_model_it_says_how_to_set_one_up(from_doc):
    outcome = from_doc(STANDARD)
    assert outcome.code == 2 and "ARCHMATE_MODEL" in outcome.err
