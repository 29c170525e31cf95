import asyncio
import os
import subprocess
import sys
from pathlib import Path

import pytest

from archmate.audit.record import local_decisions, recent_calls
from archmate.errors import ArchmateError, ModelError
from archmate.events import listening
from archmate.llm.request import assistant, user
from archmate.routing.expert import Expert
from archmate.routing.local.text import without_references
from archmate.routing.route import Decision
from archmate.routing.router import Router

EXAMPLE = Path(__file__).parents[2] / "examples" / "experts"
EXPERTS = (EXAMPLE / "archmate.toml").read_text(encoding="utf-8")
ABOUT_PYTHON = [user("how do I read a CSV file with pandas"), assistant("Use read_csv.")]


@pytest.fixture
def router(fake_model):
    fake_model.configure(EXPERTS)
    return Router()


def test_an_expert_answers_the_same_sync_async_and_streamed(router, fake_model):
    async def streamed():
        return [piece async for piece in router.astream(question)]

    question = "how do I write a Python decorator"
    fake_model.default = "Use a closure."
    answer = router.ask(question)
    assert (answer.expert, answer.text, answer.decision.decided_by) == ("Python", "Use a closure.", "local")
    assert asyncio.run(router.aask(question)) == answer
    assert list(router.stream(question)) == asyncio.run(streamed()) == ["Use", " a ", "clo", "sur", "e."]
    assert fake_model.last_prompt.startswith("You are a Python engineer")
    assert len(fake_model.requests) == local_decisions() == 4


def test_a_decision_gives_its_reasons(router):
    decision = router.route("goroutine 泄漏怎么排查", local=True)
    assert [candidate.route for candidate in decision.candidates] == ["Golang", "Python"]
    assert decision.nearest[0].route == "Golang"


def test_a_request_for_no_expert_reaches_the_default_model_unchanged(router, fake_model):
    fake_model.default = lambda body: {"destination": "default"} if "response_format" in body else "Flour."
    answer = router.ask("what goes into a pancake")
    assert (answer.expert, answer.text, fake_model.last_prompt) == (None, "Flour.", "what goes into a pancake")
    assert recent_calls(1)[0].purpose == "default"


def test_a_follow_up_that_names_another_expert_goes_there_with_the_history(router, fake_model):
    fake_model.default = lambda body: {"destination": "Golang"} if "response_format" in body else "encoding/csv"
    assert router.ask("and in Go?", ABOUT_PYTHON).expert == "Golang"
    assert fake_model.requests[-1]["messages"][:2] == ABOUT_PYTHON


def test_a_vague_follow_up_is_routed_by_a_model_that_sees_the_conversation(router, fake_model):
    fake_model.reply({"destination": "Python", "input": "make read_csv faster"}, "Set dtype.")
    assert router.ask("can you make it faster?", ABOUT_PYTHON).expert == "Python"
    assert "Use read_csv." in str(fake_model.requests[0])
    assert fake_model.last_prompt.endswith("make read_csv faster")


def test_without_a_model_a_follow_up_stays_with_its_expert_unless_it_names_another(router, fake_model):
    assert router.route("can you make it faster?", ABOUT_PYTHON, local=True).route == "Python"
    assert router.route("and in Go?", ABOUT_PYTHON, local=True).route == "Golang"
    assert not fake_model.requests


def test_braces_are_never_a_template(fake_model):
    fake_model.reply("ok")
    router = Router([Expert("Json", "JSON", prompt='Reply as {"a": {b}}: {input}')])
    router.ask("{input} {0} {x.__class__} \\1", decision=Decision("Json", 1, "local"))
    assert fake_model.last_prompt == 'Reply as {"a": {b}}: {input} {0} {x.__class__} \\1'


def test_routing_needs_no_model_and_answering_says_how_to_get_one():
    router = Router(settings=EXAMPLE / "archmate.toml")
    assert router.route("how do I stop a goroutine").route == "Golang"
    with pytest.raises(ModelError, match="ARCHMATE_MODEL"):
        router.ask("how do I stop a goroutine")


@pytest.mark.parametrize(
    "experts", [[Expert("a", "x"), Expert("a", "y")], [Expert("default", "x")], [Expert("a", "x", model="nope")]]
)
def test_experts_that_cannot_work_are_refused_at_once(experts):
    with pytest.raises(ArchmateError):
        Router(experts)


def test_the_example_runs_and_leaves_nothing_open(fake_model):
    fake_model.reply("Use a context.")
    environment = os.environ | {"ARCHMATE_MODEL": "any", "OPENAI_BASE_URL": fake_model.url}
    run = subprocess.run([sys.executable, EXAMPLE / "ask.py"], env=environment, capture_output=True, text=True)
    assert run.stdout == "[Golang, decided by local]\nUse a context.\n"
    assert "Unclosed" not in run.stderr


@pytest.mark.parametrize(
    "wording",
    ["OPS-4521: {}", "[#8812] {}", "{} (see ticket 88213)", "{}, cc jane.doe@example.com", "工单 20240113：{}"],
)
def test_a_ticket_or_an_address_does_not_change_the_decision(router, wording):
    request = "how do I write a Python decorator"
    assert router.route(wording.format(request), local=True) == router.route(request, local=True)


@pytest.mark.parametrize("text", ["decode UTF-8 in C#", "clone git@example.com:team/shop.git", "GET /orders/AB-12"])
def test_what_only_looks_like_a_reference_is_kept(text):
    assert without_references(text) == text


def test_a_prepared_router_has_nothing_left_to_learn(router):
    router.prepare()
    events = []
    with listening(events.append):
        router.route("could you have a look at how that one is doing", local=True)
    assert events == []


def test_routes_and_history_in_another_shape_are_refused_with_the_right_one(router):
    with pytest.raises(ArchmateError, match="must be an Expert"):
        Router([{"name": "Python", "description": "Questions about Python"}])
    with pytest.raises(ArchmateError, match="must be a dict"):
        router.route("and in Go?", [("user", "how do I read a CSV file with pandas")])
