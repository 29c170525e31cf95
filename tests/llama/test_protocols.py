"""Both protocols against a real server. Its model is tiny, so these tests judge forms and not answers."""

import asyncio
import json
from contextlib import suppress
from dataclasses import replace

import pytest

from archmate.audit.record import recent_calls
from archmate.config.settings import load_settings
from archmate.conversation.inquiry import Inquiry
from archmate.conversation.model import Step
from archmate.functions.job import Job
from archmate.llm.failure import CallFailed, IncompleteReply
from archmate.llm.models import Models
from archmate.llm.request import Reply, Request, Tool, ToolCall, assistant, user
from archmate.llm.watching import watching
from archmate.routing.escalation import Escalation
from archmate.routing.route import Decision, Route

pytestmark = pytest.mark.llama


@pytest.fixture(params=["openai", "anthropic"])
def models(request, llama_model):
    return Models(replace(load_settings(), default_model=request.param))


def request(text, **options):
    return Request("explain_code", [user(text)], **options)


def test_an_answer_streams_and_is_recorded(models):
    pieces = list(models.stream(request("What is the capital of France? Answer in one sentence.")))
    assert len(pieces) > 1 and "Paris" in "".join(piece.text for piece in pieces)
    [call] = recent_calls(9)
    assert call.outcome == "ok" and call.input_tokens > 10 and call.output_tokens > 1


def test_the_length_limit_is_reported(models):
    with pytest.raises(IncompleteReply, match="length limit") as error:
        models.complete(request("Tell a long story.", max_tokens=4))
    assert error.value.text


def test_structured_output_follows_its_schema(models):
    """llama.cpp enforces no schema on Anthropic's protocol, so the model is shown how."""
    schema = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
    capitals = {"Italy": "Rome", "Japan": "Tokyo", "Spain": "Madrid"}
    shown_how = [turn for land, city in capitals.items() for turn in (user(land), assistant(f'{{"city": "{city}"}}'))]
    assert models.structured(Request("design_system", [*shown_how, user("France")], schema=schema))["city"] == "Paris"


def test_a_tool_is_called(models):
    city = {"type": "object", "properties": {"city": {"enum": ["Paris"]}}, "required": ["city"]}
    call = {"id": "a", "type": "function", "function": {"name": "weather", "arguments": '{"city": "Paris"}'}}
    question, result = user("Weather in Paris?"), {"role": "tool", "tool_call_id": "a", "content": "Sunny"}
    shown_how = [question, {"role": "assistant", "tool_calls": [call]}, result, assistant("It is sunny.")]
    reply = models.complete(Request("route", [*shown_how * 2, question], tools=[Tool("weather", "The weather", city)]))
    assert (reply.tool_calls[0].name, json.loads(reply.tool_calls[0].arguments)) == ("weather", {"city": "Paris"})


def test_a_prompt_beyond_the_context_is_refused_with_the_servers_reason(models):
    with pytest.raises(CallFailed, match="context"):
        models.complete(request("many words " * 9000))


def test_a_cancelled_call_frees_the_servers_only_slot(models):
    stream = models.stream(request("Count from 1 to 1000."))
    next(stream)
    stream.close()
    assert "Paris" in models.complete(request("What is the capital of France? Answer in one sentence.")).text
    assert [call.outcome for call in recent_calls(9)] == ["ok", "cancelled"]


def test_a_model_held_to_the_schema_chooses_among_experts(llama_model):
    models = Models(load_settings())
    routes = [Route("Python", "Python questions"), Route("Golang", "Go questions")]
    choosing = Escalation(models, routes, {}).decide("What is Python?", (), Decision(None, 0, "default"), True)
    assert asyncio.run(choosing).decided_by == "model"


def test_a_narration_streams_from_the_command_line(cli, llama_model, make_repo):
    outcome = cli("deps", make_repo({"a.py": "import b", "b.py": ""}), "--explain")
    assert "a.py" in outcome.out
    assert recent_calls(1)[0].output_tokens > 0


def test_an_open_question_goes_through_the_loop(cli, llama_model, make_repo):
    """The tiny model may or may not call a function. The server must take the tools, and the loop must end."""
    repo = make_repo({"mail.py": "class Mailer: ...", "orders.py": "from mail import Mailer\nMailer()"})
    step = cli("ask", "would it be wise to keep Mailer abroad?", "--repo", repo, "--format", "json").json
    assert step["function"] is None and len(step.get("lookups", ())) <= 6
    assert step["answer"] or "length limit" in step["error"]
    assert all(call.input_tokens > 500 for call in recent_calls(9))


def test_a_server_takes_a_lookup_and_its_result(models, make_repo, monkeypatch):
    """The first reply is put in the model's mouth, since it is too small to choose a function."""
    repo = make_repo({"mail.py": "class Mailer: ...", "orders.py": "from mail import Mailer\nMailer()"})
    job = Job()
    job.models, replies = models, [Reply(tool_calls=[ToolCall("", "impact", '{"target": "Mailer"}')])]
    complete = models.complete
    monkeypatch.setattr(models, "complete", lambda *given: replies.pop() if replies else complete(*given))
    inquiry, lookups = (
        Inquiry(Step("Who uses Mailer?", "inquiry", arguments={"repo": str(repo)}), [], job.settings.audit, job),
        [],
    )
    with watching() as sent, suppress(IncompleteReply):
        inquiry.pursue(lookups.append)
    assert not lookups[0].error and "orders.py" in sent[0].text and inquiry.answer.text
