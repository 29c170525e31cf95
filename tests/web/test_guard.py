import asyncio

import httpx2
import pytest

from archmate.functions.job import Job
from archmate.ui.web.app import make_app
from archmate.ui.web.guard import MAX_BODY_BYTES

BEARER = {"authorization": "Bearer secret"}


@pytest.fixture
def send(tmp_path):
    app = make_app(Job().confined_to([str(tmp_path)]), "secret", ["archmate.test"])

    async def request(method, path, **more):
        async with httpx2.AsyncClient(transport=httpx2.ASGITransport(app), base_url="http://127.0.0.1:8765") as client:
            return await client.request(method, path, **more)

    return lambda path, method="GET", **more: asyncio.run(request(method, path, **more))


@pytest.mark.parametrize("path", ["/", "/static/main.js", "/api/conversations", "/api/openapi.json", "/v1/models"])
def test_everything_needs_the_token(send, path):
    assert send(path).status_code == 401
    assert send(path, headers={"authorization": "Bearer secre"}).json()["error"]["code"] == "invalid_api_key"
    assert send(path, headers=BEARER).status_code == 200


def test_health_needs_no_token(send):
    assert send("/healthz").json() == {"status": "ok"}


def test_the_link_sets_a_cookie_that_scripts_cannot_read(send):
    cookie = send("/?token=secret").headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite" in cookie
    assert send("/api/conversations", headers={"cookie": cookie.partition(";")[0]}).status_code == 200
    assert "set-cookie" not in send("/?token=wrong").headers
    assert send("/api/conversations?token=secret").status_code == 401


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:8765", 200), ("[::1]:8765", 200), ("ARCHMATE.test", 200), ("other.test:8765", 403), ("[", 403)],
)
def test_only_known_host_names_are_answered(send, host, status):
    assert send("/", headers=BEARER | {"host": host}).status_code == status


@pytest.mark.parametrize(
    ("origin", "status"),
    [("http://127.0.0.1:8765", 201), ("http://127.0.0.1:9000", 403), ("http://other.test", 403), ("null", 403)],
)
def test_other_sites_are_refused(send, origin, status):
    assert send("/api/conversations", "POST", headers=BEARER | {"origin": origin}).status_code == status


def test_a_large_body_is_refused_with_or_without_its_length(send):
    async def chunks():
        for _ in range(MAX_BODY_BYTES // 2**20 + 1):
            yield bytes(2**20)

    for content in (bytes(MAX_BODY_BYTES + 1), chunks()):
        assert send("/api/rules/problems", "POST", headers=BEARER, content=content).status_code == 413


@pytest.mark.parametrize("headers", [BEARER, {}])
def test_every_reply_has_the_strict_policy(send, headers):
    policy = send("/", headers=headers).headers["content-security-policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy


def test_static_files_are_only_the_pages_own(send):
    assert send("/static/..%2Fguard.py", headers=BEARER).json()["error"]["code"] == "not_found"
    assert send("/static/main.js", headers=BEARER).headers["content-type"].startswith("text/javascript")
