import socket

import pytest
from fake_model import Say
from openapi_spec_validator import validate

from archmate.conversation import store
from archmate.functions.registry import TOOLS
from archmate.ui.render.prose import prose
from archmate.ui.web.server_state import MAX_RUNS

LAYERS, ENDPOINTS, INTRO = "draw the layers", "list the endpoints", "introduce this system"
PURCHASE = "src/main/java/com/example/bookshop/domain/Purchase.java"


def refusal(server, method, path, body=None):
    response = server.client.request(method, f"/api{path}", json=body)
    return response.status_code, response.json()["error"]["message"]


def read_until(events, text):
    heard = ""
    while text not in heard:
        heard += next(events)["text"]


def test_a_request_becomes_a_card_and_runs_only_when_confirmed(serve, bookshop):
    server = serve(bookshop.parent)
    conversation = server.conversation("bookshop")
    view = server.call("POST", f"{conversation}/turns", {"request": ENDPOINTS})
    [turn] = view["turns"]
    [step] = turn["steps"]
    assert view["repository"] == {"name": "bookshop", "path": str(bookshop)}
    assert (turn["status"], turn["outcomes"], step["route"]) == ("proposed", [], "list_endpoints")
    unset = [(name, None) for name in ("ref", "method", "path", "within", "access")]
    assert [(field["name"], field["value"]) for field in step["fields"]] == [("repo", str(bookshop)), *unset]

    server.call("POST", f"{conversation}/turns/0/run", {})
    assert [event["kind"] for event in server.events(conversation)][-2:] == ["outcome", "end"]
    assert "4 endpoints" in server.call("GET", f"{conversation}/turns/0/outcomes/0")["html"]
    assert "4 个接口" in server.call("GET", f"{conversation}/turns/0/outcomes/0", lang="zh")["html"]
    assert len(server.call("GET", f"{conversation}/turns/0/outcomes/0/json")["endpoints"]) == 4
    assert refusal(server, "POST", f"{conversation}/turns/0/run", {})[0] == 409


def test_killing_the_server_in_mid_answer_loses_no_finished_message(serve, bookshop, fake_model):
    fake_model.reply("A bookshop.", Say("Four endp", end="stall"))
    server = serve(bookshop)
    conversation = server.conversation(bookshop)
    server.ask(conversation, INTRO)
    server.start(conversation, ENDPOINTS)
    events = server.events(conversation)
    read_until(events, "Four")
    events.close()
    server.kill()

    server = serve(bookshop)
    turns = server.call("GET", conversation)["turns"]
    assert [(turn["status"], len(turn["outcomes"])) for turn in turns] == [("done", 2), ("interrupted", 1)]
    assert "A bookshop." in server.call("GET", f"{conversation}/turns/0/outcomes/1")["html"]
    assert "4 endpoints" in server.call("GET", f"{conversation}/turns/1/outcomes/0")["html"]
    fake_model.reply("Layers.")
    server.ask(conversation, LAYERS)
    assert [turn["status"] for turn in server.call("GET", conversation)["turns"]] == ["done", "interrupted", "done"]


def test_two_conversations_share_neither_repository_nor_history(serve, bookshop, make_repo, fake_model):
    fake_model.default = "Noted."
    other = make_repo({"ledger/accounts.py": ""}, "ledger")
    server = serve(bookshop, other)
    first, second = server.conversation(bookshop), server.conversation(other)
    server.ask(first, INTRO)
    fake_model.requests.clear()
    turn = server.ask(second, INTRO)
    server.ask(second, "sum up")
    assert server.call("GET", f"{turn}/outcomes/0/json")["name"] == "ledger"
    assert len(fake_model.requests) == 2 and "bookshop" not in fake_model.everything_sent


def test_every_request_to_a_model_is_on_show_also_before_the_card_is_confirmed(serve, bookshop, fake_model):
    fake_model.default = "Not a choice."
    server = serve(bookshop)
    conversation = server.conversation(bookshop)
    server.call("POST", f"{conversation}/turns", {"request": "hmm, password=Tig3r!x and so on and so forth"})
    [turn] = server.call("GET", conversation)["turns"]
    assert turn["status"] == "proposed" and len(turn["sent"]) == len(fake_model.requests) > 0
    assert "password=[REDACTED_PASSWORD_1]" in turn["sent"][0]["text"]


def test_runs_are_one_to_a_conversation_and_bounded_in_all(serve, make_repo, fake_model):
    fake_model.default = Say("Thinking", end="stall")
    server = serve(make_repo({"a.py": ""}))
    *busy, spare = [server.conversation(".") for _ in range(MAX_RUNS + 1)]
    for conversation in busy:
        server.start(conversation, INTRO)
    assert refusal(server, "POST", f"{busy[0]}/turns", {"request": LAYERS})[0] == 409
    assert refusal(server, "POST", f"{spare}/turns", {"request": LAYERS})[0] == 429

    server.call("POST", f"{busy[0]}/stop")
    list(server.events(busy[0]))
    assert server.call("GET", busy[0])["turns"][0]["status"] == "stopped"
    assert server.call("GET", busy[1])["turns"][0]["status"] == "running"
    server.call("POST", f"{spare}/turns", {"request": LAYERS})


def test_deleting_a_running_conversation_stops_it(serve, bookshop, fake_model):
    fake_model.reply(Say("Thinking", end="stall"))
    server = serve(bookshop)
    conversation = server.conversation(bookshop)
    server.start(conversation, INTRO)
    assert fake_model.stalled.wait(60)
    assert INTRO in server.client.get(f"/api{conversation}/export").text
    server.call("DELETE", conversation)
    assert fake_model.hung_up.wait(60)
    assert server.call("GET", "/conversations") == []
    assert refusal(server, "GET", conversation)[0] == 404


def test_nothing_outside_the_roots_is_read(serve, bookshop, make_repo, commit):
    outside = make_repo({"secret.py": "KEY = 1"})
    commit(outside)
    (bookshop / "link.py").symlink_to(outside / "secret.py")
    (bookshop / "door").symlink_to(outside)
    elsewhere = store.create()
    elsewhere.repo = str(outside)
    store.update_repository(elsewhere)
    server = serve(bookshop)
    conversation = server.conversation()
    server.call("POST", f"{conversation}/turns", {"request": INTRO})
    for repo in (str(outside), "..", "door"):
        assert "outside" in refusal(server, "POST", f"{conversation}/turns/0/run", {"arguments": [{"repo": repo}]})[1]
    for repo in (str(outside), "..", "door", outside.as_uri()):
        assert "outside" in refusal(server, "PUT", f"{conversation}/repository", {"repo": repo})[1]
        assert "outside" in refusal(server, "POST", "/source", {"repo": repo, "file": "secret.py"})[1]
        assert "outside" in refusal(server, "POST", "/functions/introduce_system", {"repo": repo})[1]
    for file in ("link.py", "door/secret.py", str(outside / "secret.py"), f"../0/{outside.name}/secret.py"):
        assert refusal(server, "POST", "/source", {"repo": ".", "file": file})[0] == 404
        assert server.call("POST", "/excerpts", {"repo": ".", "places": [{"file": file, "line": 1}]}) == [None]
    assert refusal(server, "GET", f"/conversations/{elsewhere.id}")[0] == 404
    assert [folder["name"] for folder in server.call("GET", "/setup")["repositories"]] == ["bookshop"]


def test_a_clone_is_read_and_its_progress_is_told(serve, bookshop, commit):
    commit(bookshop)
    server = serve(bookshop)
    conversation = server.conversation(bookshop.as_uri())
    assert any(event["text"].startswith("Fetching") for event in server.events(conversation))
    where = server.call("GET", f"{server.ask(conversation, LAYERS)}/outcomes/0")["where"]
    assert "class Purchase" in server.call("POST", "/source", where | {"file": PURCHASE})["text"]


def test_credentials_in_a_request_never_reach_the_page(serve, bookshop):
    server = serve(bookshop)
    request = f"{INTRO} https://me:hunter2@git.invalid/shop.git"
    view = server.call("POST", f"{server.conversation()}/turns", {"request": request})
    assert "git.invalid/shop.git" in str(view["turns"][0]["steps"][0]["fields"])
    assert "hunter2" not in str([view, server.call("GET", "/conversations")])


def test_a_file_in_a_form_is_looked_for_in_the_conversations_repository(serve, bookshop):
    (bookshop / "team.rules").write_text('foundation { naming { class_level { style("SnakeCase") } } }')
    server = serve(bookshop.parent)
    turn = server.ask(server.conversation(bookshop), "check the layering rules", {"spec": "team.rules"})
    assert len(server.call("GET", f"{turn}/outcomes/0/json")["findings"]) > 5


def test_a_short_name_finds_its_file_or_the_candidates(serve, make_repo):
    server = serve(make_repo({"a/views.py": "one", "b/views.py": "two", "b/urls.py": "three"}))
    source = server.call("POST", "/source", {"repo": ".", "file": "urls.py"})
    assert source == {"files": ["b/urls.py"], "text": "three", "is_folder": False}
    several = server.call("POST", "/source", {"repo": ".", "file": "views.py"})
    assert several == {"files": ["a/views.py", "b/views.py"], "text": None, "is_folder": False}


def test_every_mcp_tool_has_a_route_that_answers_like_the_command(serve, bookshop, cli):
    server = serve(bookshop)
    document = server.call("GET", "/openapi.json")
    validate(document)
    assert {path for path in document["paths"] if "/functions/" in path} == {f"/api/functions/{name}" for name in TOOLS}
    assert server.call("POST", "/functions/check", {}) == cli("check", bookshop, "--format", "json").json


def test_nothing_that_writes_can_be_reached(serve, bookshop):
    server = serve(bookshop)
    conversation = server.conversation(bookshop)
    server.call("POST", f"{conversation}/turns", {"request": INTRO})
    assert refusal(server, "POST", "/functions/init", {})[0] == 404
    assert refusal(server, "PUT", f"{conversation}/turns/0/steps/0", {"route": "init"})[0] == 400
    assert "no argument 'output'" in refusal(server, "POST", "/functions/design_system", {"output": "x"})[1]


def test_bad_input_is_refused_in_one_shape(serve, bookshop):
    server = serve(bookshop)
    conversation = server.conversation()
    headers = {"content-type": "application/json"}
    for path, body in [
        (f"{conversation}/turns", b'{"request": " "}'),
        (f"{conversation}/turns", b'{"request": 3}'),
        (f"{conversation}/turns", b"{"),
        (f"{conversation}/turns", b"[" * 100_000),
        (f"{conversation}/turns/7/run", b"{}"),
        ("/source", rb'{"repo": "\u0000", "file": "a"}'),
        ("/source", rb'{"repo": "\ud800", "file": "a"}'),
        ("/functions/check", rb'{"repo": "\ud800"}'),
        ("/functions/check", rb'{"\ud800": 1}'),
        ("/functions/check", b'{"repo": "%b"}' % (b"a" * 5000)),
        ("/functions/check", b'{"rules": "foundation {"}'),
        ("/nothing", b"{}"),
    ]:
        response = server.client.post(f"/api{path}", content=body, headers=headers)
        assert 400 <= response.status_code < 500 and response.json()["error"]["message"], (path, body[:40])


def test_a_function_stops_when_its_client_leaves(serve, bookshop, fake_model):
    fake_model.reply(Say("arch", end="stall"))
    server = serve(bookshop)
    body = '{"text": "a lending library"}'
    headers = {"host": "localhost", "content-type": "application/json", "content-length": len(body)}
    headers["authorization"] = server.client.headers["authorization"]
    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(f"POST /api/functions/design_system HTTP/1.1\r\n{head}\r\n{body}".encode())
        assert fake_model.stalled.wait(60)
    assert fake_model.hung_up.wait(60)


@pytest.mark.parametrize(
    ("text", "file", "line"),
    [("See a/b.py:3.", "a/b.py", 3), ("(`B.java:10-12`)", "B.java", 10), ("见a.go：7处", "a.go", 7)],
)
def test_a_citation_in_prose_becomes_a_place(text, file, line):
    assert f'data-file="{file}" data-line="{line}"' in prose(text)


def test_prose_has_no_link_image_or_inline_style():
    html = prose("![a](http://x.test/a.png) <img src=x> example.com:80 a.py:1<b>\n\n| a |\n|--:|\n| 1 |")
    assert html.count('class="place"') == 1
    assert not any(markup in html for markup in ("<img", "<a", "<b>", "style="))


def test_the_root_of_the_api_points_at_its_description(serve, bookshop):
    client = serve(bookshop).client
    assert "/api/setup" in client.get(client.get("/api/").json()["openapi"]).json()["paths"]


def test_a_correction_of_one_part_holds_for_that_part_wherever_it_stands(serve, bookshop):
    server = serve(bookshop)
    conversation = server.conversation(bookshop)

    def routes(request):
        turn = server.call("POST", f"{conversation}/turns", {"request": request})["turns"][-1]
        return [step["route"] for step in turn["steps"]]

    routes("draw the layers, then list the endpoints")
    server.call("DELETE", f"{conversation}/turns/0/steps/0")
    server.call("PUT", f"{conversation}/turns/0/steps/0", {"route": "domain_model"})
    server.call("POST", f"{conversation}/turns/0/run", {})
    list(server.events(conversation))
    assert routes("draw the layers, then list the endpoints") == ["layered_style", "domain_model"]


def test_nothing_runs_on_the_served_folder_unasked(serve, bookshop):
    server = serve(bookshop.parent)
    conversation = server.conversation()
    [turn] = server.call("POST", f"{conversation}/turns", {"request": "list the endpoints"})["turns"]
    refused = server.client.post(f"/api{conversation}/turns/0/run", json={})
    assert turn["needs_repository"] and "Choose a repository" in refused.json()["error"]["message"]


def test_a_link_to_lines_that_were_not_verified_is_plain_words():
    html = prose("See [the check](src/Pay.java (line 9, unverified)).")
    assert html == "<p>See the check (src/Pay.java (line 9, unverified)).</p>\n"
