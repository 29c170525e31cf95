import io
import json
from functools import partial

import pytest

from archmate.conversation.answers import answer_of
from archmate.conversation.model import Conversation, Turn
from archmate.conversation.planner import Planner
from archmate.conversation.runner import Runner
from archmate.functions.job import Job
from archmate.ui.transcript import lay_out


@pytest.fixture(autouse=True)
def quick_routing(fitted_router):
    pass


@pytest.fixture
def typing(monkeypatch):
    """`typing("a", "b")` is what the user types next, a line each."""
    return lambda *lines: monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))


@pytest.fixture
def vague(cli, tmp_path):
    """A request that the local router is unsure of, however it was last fitted."""
    (tmp_path / "vague.txt").write_text("rules\nmodel\nstructure rules api\ndesign rules\nlayer entity\nspec\ncode\n")
    lines = cli("route", "--batch", tmp_path / "vague.txt", "--local", "--format", "json").out.splitlines()
    return next(request["text"] for request in map(json.loads, lines) if not (request["route"] or request["off_topic"]))


@pytest.fixture
def talk_about():
    """`talk_about(repo)(a, b)` is the last step of b, and its answer."""
    job = Job()
    planner = Planner(job, {})

    def talk(repo, *requests):
        conversation = Conversation(repo=str(repo))
        for request in requests:
            turn = Turn(request, "en", planner.steps_for(request, conversation))
            conversation.turns.append(turn)
            Runner(conversation, job, lay_out).run()
        step = turn.steps[turn.outcomes[-1].step]
        return step, answer_of(step, turn.outcomes[-1])

    return lambda repo: partial(talk, repo)
