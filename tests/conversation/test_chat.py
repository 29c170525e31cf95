import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from archmate.conversation import store


@pytest.fixture
def chat(cli, bookshop, typing):
    def talk(*lines, options=("--yes",)):
        typing(*lines)
        return cli("chat", *([] if "--resume" in options else [bookshop]), *options)

    return talk


def test_nothing_runs_until_it_is_confirmed(chat):
    assert "/api/v1/books" not in chat("list the endpoints", "n", options=()).out
    assert "/api/v1/books" in chat("list the endpoints", "", options=()).out


@pytest.mark.parametrize("follow_up", ["why is the second one wrong?", "第二个为什么不对？"])
def test_a_follow_up_shows_that_finding_with_its_code(chat, cli, bookshop, follow_up):
    second = cli("check", bookshop, "--only", "foundation", "--format", "json").json["findings"][1]
    detail = chat("检查基础规范情况", follow_up).out.rpartition("覆盖范围")[2]
    assert f"2. {second['file']}:{second['line']}" in detail
    assert (bookshop / second["file"]).read_text().split("\n")[second["line"] - 1] in detail


def test_a_conversation_keeps_the_repository_that_a_request_named(chat, make_repo):
    other = make_repo({"app.py": "import flask\napp = flask.Flask('a')\n@app.get('/pings')\ndef pings(): ..."})
    assert "/pings" in chat(f"introduce this system {other}", "now list its endpoints").out.partition("Coverage")[2]


def test_a_conversation_can_be_listed_resumed_exported_and_deleted(chat, cli):
    chat("list the endpoints")
    (listed,) = cli("conversations", "--format", "json").json["conversations"]
    assert "Frameworks" in chat("introduce this system", options=("--yes", "--resume", listed["id"])).out
    exported = cli("conversations", "export", listed["id"]).out
    assert exported.index("# list the endpoints") < exported.index("/api/v1/books") < exported.index("# introduce")
    cli("conversations", "delete", listed["id"])
    assert cli("conversations", "export", listed["id"]).code == 2


def test_a_correction_teaches_the_router(chat, cli, bookshop, vague):
    chat(vague, "2", options=())
    (taught,) = store.corrections()
    reply = cli("ask", vague, "--repo", bookshop, "--format", "json")
    assert "chosen by the local router" in reply.err
    assert f"{taught}(" in reply.err


def test_an_expert_gets_the_history_condensed_to_fit(chat, fake_model):
    fake_model.configure('context_tokens = 2048\n[experts.Python]\ndescription = "Questions about Python programming"')
    fake_model.default = "Use a with block. " * 30
    chat(*(f"how do I read file number{number} in Python" for number in range(12)))
    prompt = fake_model.last_prompt
    assert ("number10" in prompt, "number0" in prompt, "earlier turns are left out" in prompt) == (True, False, True)
    assert len(prompt) < 3 * 2048


def test_credentials_in_a_url_are_not_stored(chat, home):
    chat("introduce https://me:Tig3r@example.invalid/shop.git", "n", options=())
    stored = b"".join(file.read_bytes() for file in (home / "data").iterdir())
    assert (b"example.invalid" in stored, b"Tig3r" in stored) == (True, False)


def test_a_store_from_a_newer_release_is_refused_and_left_alone(cli, home):
    (home / "data").mkdir()
    sqlite3.connect(home / "data/conversations.sqlite").execute("PRAGMA user_version = 99").close()
    outcome = cli("conversations")
    assert (outcome.code, "newer Archmate" in outcome.err) == (2, True)


def test_a_request_typed_in_place_of_a_confirmation_is_not_lost(chat):
    out = chat("introduce this system", "list the endpoints", "", options=()).out
    assert ("Frameworks" in out, "/api/v1/books" in out) == (False, True)


@pytest.fixture
def format_1(home):
    """What the first release stored. These files never change."""
    (home / "data").mkdir()
    for name in ("conversations", "audit"):
        with closing(sqlite3.connect(home / f"data/{name}.sqlite")) as database:
            database.executescript((Path(__file__).parent / f"format_1/{name}.sql").read_text(encoding="utf-8"))


def test_a_conversation_of_format_1_still_opens_and_goes_on(format_1, chat, cli, bookshop, monkeypatch):
    monkeypatch.chdir(bookshop)
    (listed,) = cli("conversations", "--format", "json").json["conversations"]
    exported = cli("conversations", "export", listed["id"]).out
    assert ("```mermaid" in exported, "Two layers." in exported, "There is no folder" in exported) == (True,) * 3
    assert store.corrections() == {"api_governance": ["list the endpoints"]}
    assert "uri-verb" in chat("why is the first one wrong?", options=("--yes", "--resume", "last")).out


def test_a_conversation_of_format_1_opens_whole_on_the_server(format_1, serve, bookshop):
    server = serve(bookshop)
    (listed,) = server.call("GET", "/conversations")
    path = f"/conversations/{listed['id']}"
    turns = server.call("GET", path)["turns"]
    messages = [
        server.call("GET", f"{path}/turns/{number}/outcomes/{at}")
        for number, turn in enumerate(turns)
        for at in range(len(turn["outcomes"]))
    ]
    html = "".join(message["html"] for message in messages)
    assert all(part in html for part in ("<svg", "Two layers.", "uri-verb", "There is no folder"))
    assert any(name.endswith("layers.svg") for message in messages for name in filter(None, message["file_names"]))


def test_an_audit_log_of_format_1_still_opens(format_1, cli):
    calls = cli("audit", "--format", "json").json["calls"]
    assert [(call["purpose"], call["output_tokens"]) for call in calls] == [("api_governance", 7), ("layered_style", 7)]
