import threading

import pytest
from fake_model import Status

from archmate.analysis.checking import check
from archmate.errors import ModelError
from archmate.functions.job import Job
from archmate.functions.judge import judge_for, judge_prompts
from archmate.spec import parse

KEY = "ghp_" + "a1B2c3D4e5F6" * 3
FILES = {
    "shop/orders.py": f"""\
        from fastapi import Depends, FastAPI
        from shop.guards import current_user
        app = FastAPI()
        @app.get("/orders")
        def orders(user=Depends(current_user)):
            return []
        @app.delete("/orders")
        def wipe():
            return call(token="{KEY}")
        """,
    "shop/guards.py": "def current_user():\n    return verify_signature()\n",
    "shop/setup.py": "def set_up(app):\n    app.add_middleware(AuthenticationMiddleware)\n",
}
SPEC = parse('rest_api { security("Every endpoint needs a signed-in user.") }')


def verdict(word, line=8, reason="No guard."):
    return {"verdict": word, "reason": reason, "evidence": [{"file": "shop/orders.py", "line": line}]}


def by_endpoint(body):
    return verdict("fail") if "DELETE /orders" in body["messages"][1]["content"] else verdict("pass", 5)


@pytest.fixture
def judged(scan):
    return lambda files=FILES: check(scan(files), SPEC, judge=judge_for(Job()))


def test_a_failing_endpoint_is_a_finding_with_its_evidence(judged, fake_model):
    fake_model.default = by_endpoint
    report = judged()
    [finding] = report.findings
    assert (finding.rule, finding.file, report.unchecked) == ("security", "shop/orders.py", [])
    assert finding.message.startswith("DELETE /orders") and "shop/orders.py:8" in finding.message


def test_the_handler_its_guard_and_the_configuration_are_in_view(scan, judged, fake_model):
    shown = [prompt.body for prompt in judge_prompts(scan(FILES), SPEC, Job()).prompts]
    fake_model.default = by_endpoint
    judged()
    assert sorted(shown, key=str) == sorted(fake_model.requests, key=str)
    assert all(text in str(shown[1]) for text in ("def orders", "verify_signature", "AuthenticationMiddleware"))


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (verdict("unsure"), "unsure"),
        (verdict("pass", 99), "shop/orders.py:99, which was not shown"),
        (verdict("fail", reason="See shop/ghost.py:3."), "shop/ghost.py:3, which was not shown"),
        ({"verdict": "pass", "reason": "Trust me."}, "cites no line"),
        ("Looks fine.", "no valid JSON"),
        (Status(400), "scripted failure"),
    ],
)
def test_anything_but_a_verified_verdict_is_unchecked(judged, fake_model, reply, reason):
    fake_model.default = reply
    report = judged()
    assert (report.findings, report.checked) == ([], [])
    assert sum(reason in unchecked.reason for unchecked in report.unchecked) == 2


def test_evidence_may_be_a_sentence(judged, fake_model):
    fake_model.default = {"verdict": "FAIL", "evidence": "Nothing guards orders.py:8."}
    assert len(judged().findings) == 2


def test_calls_run_at_the_same_time(judged, fake_model):
    both = threading.Barrier(2, timeout=30)
    fake_model.default = lambda body: (both.wait(), by_endpoint(body))[1]
    assert len(judged().findings) == 1


def test_verdicts_are_cached_by_code_and_model(judged, fake_model):
    fake_model.default = by_endpoint
    assert judged().findings == judged().findings and len(fake_model.requests) == 2
    judged(FILES | {"shop/guards.py": "def current_user():\n    return None\n"})
    assert len(fake_model.requests) == 3
    fake_model.configure("parameters = { temperature = 1 }")
    judged()
    assert len(fake_model.requests) == 5


def test_a_failed_call_is_not_cached(judged, fake_model):
    assert judged().unchecked
    fake_model.default = by_endpoint
    assert not judged().unchecked


def test_no_secret_is_sent_cached_or_reported(judged, fake_model, home):
    fake_model.default = verdict("fail", reason=f"It uses {KEY}.")
    report = judged()
    cached = [file.read_text() for file in (home / "cache").glob("verdicts-*/*")]
    assert cached and KEY not in str([cached, report.findings, fake_model.everything_sent])


def test_a_private_handler_is_unchecked_and_unsent(judged, fake_model):
    fake_model.configure('[audit]\nprivate_paths = ["shop/orders.py"]')
    assert "private" in judged().unchecked[0].reason and not fake_model.requests


def test_with_no_model_it_says_how_to_set_one_up():
    with pytest.raises(ModelError, match="ARCHMATE_MODEL"):
        judge_for(Job())
