"""The disk fills while a server runs. A limit on the size of the server's files stands in for that."""

import pytest
from fake_model import Say

resource = pytest.importorskip("resource")
pytestmark = pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")


def limit_files(server, size):
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


def chat(server, **more):
    body = {"model": "fake", "messages": [{"role": "user", "content": "I am li.wei@corp-mail.cn"}]}
    return server.client.post("/v1/chat/completions", json=body | more)


def outcomes(cli):
    return [call["outcome"] for call in cli("audit", "--format", "json").json["calls"]]


@pytest.mark.parametrize("stream", [False, True])
def test_nothing_leaves_until_there_is_room_again(fake_model, serve, cli, stream):
    fake_model.default = "Hello"
    server = serve()
    assert chat(server).is_success
    limit_files(server, 0)
    refused = chat(server, stream=stream)
    assert refused.status_code == 500 and "audit.sqlite" in refused.json()["error"]["message"]
    assert len(fake_model.requests) == 1
    limit_files(server, resource.RLIM_INFINITY)
    assert chat(server).is_success
    assert outcomes(cli) == ["ok", "ok"]


def test_a_call_under_way_is_on_record_and_keeps_its_reply(fake_model, serve, cli):
    server = serve()
    fake_model.reply(lambda _: limit_files(server, 0) or Say("Hello"))
    assert chat(server).json()["choices"][0]["message"]["content"] == "Hello"
    report = cli("audit", "--format", "json").json
    assert [(call["outcome"], call["redacted"]) for call in report["calls"]] == [("sent", {"email": 1})]
    assert report["totals"][0]["failed"] == 0


def test_a_retry_needs_a_row_of_its_own(fake_model, serve, cli):
    server = serve()
    fake_model.reply(lambda _: limit_files(server, 0) or Say(end="cut"), "Hello")
    assert chat(server).status_code == 500
    assert len(fake_model.requests) == 1 and outcomes(cli) == ["sent"]
