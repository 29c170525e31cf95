"""What interfaces.py asks of each function and command, and what its stand-in for a model replies."""

import json
from collections.abc import Callable
from typing import NamedTuple

from graph_speed import NEW_FUNCTIONS

from archmate.functions.registry import FUNCTIONS
from archmate.languages.registry import LANGUAGES
from archmate.ui.cli.commands import COMMANDS

SERVERS = ("serve", "mcp")
"""The commands that do not end. Their start is timed."""
QUESTION = "where is a request retried after a failure"
DESIGN = """caseflow("Lending", defaultActor = "Reader") {
    activity("Borrow") { task("Reserve a book") { stories = listOf("Join the queue") } }
    story("Join the queue") { scene("Lent out") { Given("a lent book"); When("it is reserved"); Then("I am next") } }
}
domain {
    context_map("Lending") {
        context("Loans") { aggregate("Loan") }
        context("Catalogue") { aggregate("Book") }
        mapping { context("Loans") dependedOn context("Catalogue") }
    }
}"""
STANDARD = "# Paths\n\n" + "".join(f"- Paths of API {number} must not contain verbs.\n" for number in range(10))


class Call(NamedTuple):
    name: str
    """A function, or a command that is not one."""
    arguments: dict
    reply: Callable | None = None
    """From the body of a request to the model's reply."""
    variant: str = ""
    is_timed_on_each: bool = True
    """False for what reads no repository, and for judging, which makes a call for every endpoint."""


def answer(_body):
    return "The caller tries again until its attempts are used up."


def rule(_body):
    return json.dumps({"rules": [{"rule": "url_no_verbs"}], "level": "must"})


def api_or_handler(body):
    for name, function in NEW_FUNCTIONS.items():
        if f"You write {LANGUAGES[name].title} handlers" in body["messages"][0]["content"]:
            return function.format(name="listVouchers")
    paths = {"/api/vouchers": {"get": {"responses": {"200": {"description": "OK"}}}}}
    return json.dumps({"openapi": "3.1.0", "info": {"title": "Vouchers", "version": "1"}, "paths": paths})


def verdict(body):
    evidence = body["response_format"]["json_schema"]["schema"]["properties"]["evidence"]
    place = evidence["items"]["anyOf"][0]["properties"]
    cited = {"file": place["file"]["enum"][0], "line": place["line"]["minimum"]}
    return json.dumps({"reason": "It is guarded.", "evidence": [cited], "verdict": "pass"})


def write_inputs(folder, repository):
    (folder / "design.rules").write_text(DESIGN, encoding="utf-8")
    (folder / "fleet.txt").write_text(f"{repository}\n", encoding="utf-8")


def calls_about(user, used, folder):
    """By the facts that they need. `user` and `used` are source files, and `folder` is that of `write_inputs`."""
    vouchers, rules = "an API that lists the vouchers which expire this week", f"{folder}/design.rules"
    judged = {"rules": 'rest_api { security("Each endpoint needs a user.") }', "judge": True}
    return [
        Call("layered_style", {}),
        Call("may_import", {"from": user, "to": used}),
        Call("where_does_it_belong", {"description": "RetryFilter"}),
        Call("dependencies", {}),
        Call("check", {}),
        Call("foundation_governance", {}),
        Call("api_governance", {}),
        Call("domain_model", {}),
        Call("list_endpoints", {}),
        Call("explain_code", {"question": QUESTION}, answer),
        Call("graph", {}),
        Call("services", {}),
        Call("impact", {"target": used}),
        Call("find", {"kind": "symbol", "relation": "uses", "target": used}, variant="symbol"),
        Call("find", {"kind": "cycle"}, variant="cycle"),
        Call("depends", {"source": user, "target": used}),
        Call("split", {"target": used.rpartition("/")[0] or used}),
        Call("trace", {"target": user}),
        Call("introduce_system", {}),
        Call("review", {}),
        Call("export", {}),
        Call("report", {"output": f"{folder}/report.html", "force": True}),
        Call("ask", {"text": f"who uses {used}"}),
        Call("fleet", {"list": f"{folder}/fleet.txt"}),
        Call("api_generation", {"text": vouchers, "handler": True}, api_or_handler),
        *(
            call._replace(is_timed_on_each=False)
            for call in (
                Call("check", judged, verdict, variant="--judge"),
                Call("design_system", {"text": "a lending library"}, lambda _body: DESIGN),
                Call("spec_from_document", {"document": STANDARD}, rule),
                Call("spec_check", {"file": rules}),
                Call("spec_format", {"file": rules}),
                Call("spec_draw", {"file": rules}),
                Call("route", {"text": "列出所有接口", "local": True}),
                Call("doctor", {}, answer),
                Call("audit", {}),
                Call("chat", {}),
                Call("conversations", {}),
                Call("completion", {"shell": "bash"}),
            )
        ),
        Call("init", {"force": True}),
        Call("baseline", {}),
    ]


def left_out():
    """The functions and commands that would not be timed."""
    names = {call.name for call in calls_about("", "", "")}
    commands = {FUNCTIONS[name].command if name in FUNCTIONS else name for name in names}
    return sorted((FUNCTIONS.keys() - names) | (COMMANDS.keys() - commands - set(SERVERS)))
