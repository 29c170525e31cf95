import asyncio
import os
import sys

import pytest
from mcp import Client, StdioServerParameters

BASE = "src/main/java/com/example/bookshop"
RULES = """
foundation { layered {
    layer("api") { pattern(".*\\\\.api") }
    layer("application") { pattern(".*\\\\.application") }
    layer("domain") { pattern(".*\\\\.domain"); forbid_library("org.springframework") }
    dependency { because("Rules outlive screens."); "api" dependedOn "application"; "application" dependedOn "domain" }
} }
"""
CASEFLOW = """
caseflow("Shop", defaultActor = "Buyer") {
    activity("Buy") { task("Pay") { stories = listOf("Pay by card") } }
    story("Pay by card") { scene("Paid") { Given("a basket"); When("paying"); Then("it is ordered") } }
}
"""


@pytest.fixture
def session(bookshop):
    """`session(script)` runs `await script(call, client)` against a real `archmate mcp`."""

    async def connected(script):
        words = ["-m", "archmate", "mcp", str(bookshop)]
        async with Client(StdioServerParameters(command=sys.executable, args=words, env=dict(os.environ))) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                return result.content[0].text if result.is_error else result.structured_content

            return await script(call, client)

    return lambda script: asyncio.run(connected(script))


def test_the_official_client_calls_every_tool(session, fake_model):
    fake_model.default = 'foundation { naming { class_level { style("UpperCamelCase") } } }'
    fake_model.reply('domain { context_map("Shop") { context("Orders") {} } }\n' + CASEFLOW)
    calls = {
        "design_system": ({"text": "a shop"}, "dsl"),
        "introduce_system": ({}, "frameworks"),
        "layered_style": ({}, "layers"),
        "foundation_governance": ({}, "findings"),
        "api_governance": ({}, "findings"),
        "check": ({}, "findings"),
        "list_endpoints": ({}, "endpoints"),
        "domain_model": ({}, "entities"),
        "trace": ({"target": "Book"}, "targets"),
        "services": ({}, "services"),
        "review": ({}, "headline"),
        "find": ({"kind": "symbol", "relation": "uses", "target": "Book"}, "items"),
        "impact": ({"target": "Book"}, "endpoints"),
        "depends": ({"source": "BookController", "target": "Book"}, "items"),
        "split": ({"target": "domain"}, "used_by"),
        "dependencies": ({}, "edges"),
        "explain_code": ({"question": "where is stock reserved"}, "sources"),
        "api_generation": ({"text": "CRUD for Book"}, "openapi"),
        "spec_from_document": ({"document": "- Class names must be UpperCamelCase."}, "clauses"),
        "may_import": ({"from": f"{BASE}/api/A.java", "to": "Book"}, "reason"),
        "where_does_it_belong": ({"description": "RefundService"}, "folder"),
    }

    async def script(call, client):
        assert {tool.name for tool in (await client.list_tools()).tools} == set(calls)
        return {tool: await call(tool, **arguments) for tool, (arguments, _) in calls.items()}

    results = session(script)
    assert {
        tool: result for tool, result in results.items() if isinstance(result, str) or not result[calls[tool][1]]
    } == {}


def test_may_import_gives_the_rule_and_its_reason_and_follows_edits(session, bookshop):
    (bookshop / "archmate.rules").write_text(RULES)
    book, new = f"{BASE}/domain/Book.java", f"{BASE}/domain/Refund.java"

    async def script(call, _):
        answers = [
            await call("may_import", **{"from": source, "to": target})
            for source, target in (
                (new, "com.example.bookshop.api.BookController"),
                (book, "org.springframework.stereotype.Service"),
                (f"{BASE}/application/OrderService.java", book),
            )
        ]
        (bookshop / "archmate.rules").write_text(RULES.replace('"application" dependedOn "domain"', ""))
        return [*answers, await call("may_import", **{"from": f"{BASE}/application/OrderService.java", "to": book})]

    answers = session(script)
    assert [(answer["allowed"], answer["rule"]) for answer in answers] == [
        (False, "layer-dependency"),
        (False, "forbidden-library"),
        (True, "layer-dependency"),
        (False, "layer-dependency"),
    ]
    assert "Rules outlive screens." in answers[0]["reason"]


def test_new_code_belongs_beside_its_kind_where_its_imports_are_allowed(session):
    async def script(call, _):
        descriptions = ("BookReviewController", "a service that refunds a book", "退款的控制器")
        folders = [(await call("where_does_it_belong", description=text))["folder"] for text in descriptions]
        jpa = await call("where_does_it_belong", description="RefundRepository", uses=["MailSender"])
        return [folder.removeprefix(BASE) for folder in (*folders, jpa["folder"])]

    assert session(script) == ["/api", "/application", "/api", "/infrastructure"]


def test_an_answer_is_short_has_a_schema_and_reports_progress(session, bookshop):
    for number in range(300):
        (bookshop / f"m{number}.py").write_text(f"from m0 import f0\ndef f{number}(): f0()")
    stages = []

    async def note(progress, _total, message):
        stages.append((progress, message))

    async def script(_, client):
        schemas = {tool.name: tool.output_schema for tool in (await client.list_tools()).tools}
        query = {"kind": "function", "relation": "calls", "target": "f0"}
        return schemas["find"], (await client.call_tool("find", query, progress_callback=note)).structured_content

    schema, answer = session(script)
    assert schema["properties"].keys() == answer.keys() - {"paging"}
    assert answer["items"][0] == {"name": "f1", "kind": "function", "file": "m1.py", "line": 2, "path": "f1 -> f0"}
    assert (len(answer["items"]), answer["paging"]["totals"]) == (25, {"items": 299})
    assert stages and stages == sorted(stages)


def test_endpoints_can_be_filtered(session):
    async def script(call, _):
        return [await call("list_endpoints", **filters) for filters in ({}, {"method": "POST"}, {"path": "/nowhere"})]

    everything, posts, nothing = session(script)
    assert (
        posts["endpoints"] == [endpoint for endpoint in everything["endpoints"] if endpoint["method"] == "POST"] != []
    )
    assert "fits these filters" in nothing


def test_long_lists_come_in_pages(session, bookshop):
    for number in range(120):
        (bookshop / f"m{number}.py").write_text(f"import m{(number + 1) % 120}")

    async def script(call, _):
        return [await call("dependencies", page=page) for page in (1, 2, 3)]

    pages = session(script)
    edges = {(edge["from"], edge["to"]) for page in pages for edge in page["edges"]}
    assert (len(pages[0]["edges"]), pages[0]["paging"]["pages"]) == (50, 3)
    assert len(edges) == pages[0]["paging"]["totals"]["edges"]


def test_large_items_make_short_pages_that_leave_nothing_out(session, bookshop):
    columns = "".join(f"    column_{number} = models.IntegerField()\n" for number in range(30))
    classes = "".join(f"class Table{number}(models.Model):\n{columns}" for number in range(20))
    (bookshop / "models.py").write_text(f"from django.db import models\n{classes}")

    async def script(call, _):
        first = await call("domain_model")
        return [first] + [await call("domain_model", page=page + 1) for page in range(1, first["paging"]["pages"])]

    pages = session(script)
    assert max(len(str(page)) for page in pages) < 15_000
    assert "page=2" in pages[0]["paging"]["more"] and "more" not in pages[-1]["paging"]
    assert (
        len({entity["id"] for page in pages for entity in page["entities"]}) == pages[0]["paging"]["totals"]["entities"]
    )


def test_it_reads_only_the_served_folder_and_writes_nothing(session, make_repo, commit, bookshop):
    commit(other := make_repo({"a.py": "", "a.rules": ""}))
    (bookshop / "link").symlink_to(other)

    async def script(call, _):
        places = [{"repo": str(other)}, {"repo": other.as_uri()}, {"repo": "link"}, {"spec": str(other / "a.rules")}]
        return [await call("check", **place) for place in places], await call("api_generation", text="Book", output="x")

    reads, write = session(script)
    assert ["outside the folders" in message for message in reads] == [True] * 4
    assert "no argument 'output'" in write
