import asyncio
import json
from itertools import pairwise

import pytest
from fake_model import Calls, Say, Status
from hypothesis import given
from hypothesis import strategies as st

from archmate.config.settings import load_settings
from archmate.events import Notice, Streamed, listening
from archmate.llm.models import Models
from archmate.llm.request import user
from archmate.routing.escalation import Escalation
from archmate.routing.escalation_reply import forming_destination
from archmate.routing.route import Decision, Route

EXPERTS = [Route("Golang", "Go questions"), Route("数据库", "SQL questions")]
EVERYTHING = [Route("list_endpoints", "List the endpoints"), *EXPERTS]
SCHEMAS = {
    "list_endpoints": {"type": "object", "properties": {"repo": {"type": "string"}}, "additionalProperties": False}
}


def choose(routes=EXPERTS, text="hmm", history=()):
    escalation = Escalation(Models(load_settings()), routes, SCHEMAS if routes is EVERYTHING else {})
    return asyncio.run(escalation.decide(text, history, Decision(None, 0.3, "default"), rewrite=True))


@pytest.mark.parametrize(
    "reply",
    [
        '{"destination": "Golang", "input": "in Go?"}',
        'Sure!\n```json\n{"destination": "golang", "next_inputs": "in Go?"}\n```',
        '<think>{"destination": "default"}</think>{"destination": " Golang", "next_inputs": {"input": "in Go?"}}',
    ],
)
def test_a_destination_is_read_however_it_is_wrapped(fake_model, reply):
    fake_model.reply(reply)
    decision = choose()
    assert (decision.route, decision.rewritten, decision.decided_by) == ("Golang", "in Go?", "model")


def test_the_user_sees_the_choice_form_and_the_rewritten_input(fake_model):
    fake_model.reply('{"destination": "Golang", "input": "\\u4e2d \\"x\\""}')
    seen = []
    with listening(seen.append):
        choose()
    pieces = [event.text for event in seen if isinstance(event, Streamed) and event.kind == "choice"]
    assert len(pieces) > 2 and "".join(pieces) == 'Golang: 中 "x"'
    assert seen[-1] == Notice('Reworded for Golang: 中 "x"')


@given(st.text(), st.booleans())
def test_what_is_shown_of_a_choice_only_ever_grows(text, escaped):
    written = json.dumps({"destination": "Go", "input": text}, ensure_ascii=escaped)
    shown = [forming_destination(written[:end]).text for end in range(len(written) + 1)]
    assert all(later.startswith(earlier) for earlier, later in pairwise(shown))
    assert shown[-1] == (f"Go: {text}" if text else "Go")


@pytest.mark.parametrize("bad", ["Probably the Go one.", {"destination": "Rust"}, {"destination": 3}, "[1]", "{", ""])
def test_a_bad_reply_gets_one_repair_and_then_the_default(fake_model, bad):
    fake_model.reply(bad, {"destination": "Golang"}, bad, bad)
    assert choose().route == "Golang"
    decision = choose()
    assert (decision.route, decision.decided_by, len(fake_model.requests)) == (None, "default", 4)


@pytest.mark.parametrize("fault", [Status(401), Say('{"destination": "Golang"}', end="cut")])
def test_a_failing_model_gives_the_default(fake_model, fault):
    fake_model.reply(fault)
    assert choose().decided_by == "default"


def test_a_model_may_say_that_nothing_fits(fake_model):
    fake_model.reply({"destination": "DEFAULT", "input": "changed"})
    decision = choose()
    assert (decision.route, decision.decided_by, decision.rewritten) == (None, "model", None)


def test_functions_and_experts_are_offered_together_as_tools(fake_model):
    fake_model.reply(Calls("list_endpoints", {"repo": "shop"}), Calls("destination_3", {"input": "索引"}))
    function, expert = choose(EVERYTHING), choose(EVERYTHING)
    assert (function.route, function.arguments) == ("list_endpoints", {"repo": "shop"})
    assert (expert.route, expert.rewritten) == ("数据库", "索引")
    offered = [tool["function"]["name"] for tool in fake_model.requests[0]["tools"]]
    assert offered == ["list_endpoints", "Golang", "destination_3", "default"]


@pytest.mark.parametrize("arguments", [{"output": "x.txt"}, {"repo": 5}, '{"repo": "sh', "[]"])
def test_wrong_arguments_are_repaired(fake_model, arguments):
    fake_model.reply(Calls("list_endpoints", arguments), Calls("list_endpoints", {"repo": None}))
    decision = choose(EVERYTHING)
    assert (decision.route, decision.arguments, len(fake_model.requests)) == ("list_endpoints", {}, 2)


@pytest.mark.parametrize(
    ("reply", "arguments"),
    [
        ('Thought: a list\nAction: list_endpoints\nAction Input: {"repo": "a"}', {"repo": "a"}),
        ('**Action:** `list_endpoints`\r\n**Action Input:**\r\n```json\n{"repo": "a"}\n```', {"repo": "a"}),
        ('Action：list_endpoints\nAction Input: {}\nObservation: {"repo": "invented"}', {}),
        ("Action: list_endpoints\nAction Input: None", {}),
        ("action: list_endpoints", {}),
    ],
)
def test_a_server_without_tools_uses_the_text_format(fake_model, reply, arguments):
    fake_model.configure("tools = false")
    fake_model.reply(reply)
    decision = choose(EVERYTHING)
    assert (decision.route, decision.arguments) == ("list_endpoints", arguments)
    assert "tools" not in fake_model.requests[0] and "Action Input:" in fake_model.last_prompt


@pytest.mark.parametrize("first", [Status(400, "this model does not support tools"), "I see no tools."])
def test_a_server_that_refuses_or_ignores_tools_is_asked_in_the_text_format(fake_model, first):
    fake_model.reply(first, "Action: list_endpoints")
    assert choose(EVERYTHING).route == "list_endpoints"
    assert "- list_endpoints: List the endpoints" in fake_model.last_prompt


def test_a_long_request_is_not_reworded_and_no_secret_is_cut_in_half(fake_model):
    fake_model.reply({"destination": "Golang", "input": "short"})
    earlier = user("字" * 388 + "li.weiwei@corp-mail.cn")
    assert choose(text="word " * 2000, history=[earlier]).rewritten is None
    assert "weiwei" not in fake_model.everything_sent
