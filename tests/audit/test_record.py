import sqlite3
from contextlib import closing

import pytest
from fake_model import Say, Status

from archmate.audit.record import record_local_decision
from archmate.config.settings import load_settings
from archmate.errors import ConfigError, ModelError
from archmate.llm.models import Models
from archmate.llm.request import Request, user
from archmate.llm.watching import decided_by

MAIL = "li.wei@corp-mail.cn"


def ask(text="hello", purpose="explain_code"):
    return Models(load_settings()).complete(Request(purpose, [user(text)]))


def test_an_empty_record_says_so(cli):
    assert "Nothing has been sent" in cli("audit").out


def test_a_call_is_listed_with_who_decided_its_cost_and_the_kinds_redacted(fake_model, cli):
    fake_model.configure("input_price = 2000\noutput_price = 10000")
    fake_model.reply("Done")
    with decided_by("local"):
        ask(f"{MAIL}, again {MAIL}, 手机13812345678", purpose="Python")
    (call,) = cli("audit", "--format", "json").json["calls"]
    assert call.pop("at").endswith("+00:00") and call.pop("latency_ms") >= 0
    assert call == {
        **{"purpose": "Python", "decided_by": "local", "model": "fake", "outcome": "ok"},
        **{"input_tokens": 11, "output_tokens": 7, "cost": pytest.approx(0.092), "redacted": {"email": 1, "phone": 1}},
    }
    assert "1 email, 1 phone" in cli("audit").out
    assert "最近的调用" in cli("audit", "--lang", "zh").out


def test_no_text_of_a_request_or_reply_is_stored(fake_model, home):
    fake_model.reply("Forwarded to [REDACTED_EMAIL_1]")
    assert MAIL in ask(f"Invoice for {MAIL}").text
    stored = b"".join(path.read_bytes() for path in home.rglob("audit.sqlite*"))
    assert b"explain_code" in stored
    assert not any(text.encode() in stored for text in (MAIL, "Invoice", "Forwarded"))


def test_totals_cover_every_call_whatever_the_limit(fake_model, cli):
    fake_model.reply("One", Status(401), Say("Thr", end="cut"))
    ask(MAIL)
    for _ in range(2):
        with pytest.raises(ModelError):
            ask(MAIL)
    record_local_decision()
    record_local_decision()
    report = cli("audit", "--limit", 2, "--format", "json").json
    assert [call["outcome"] for call in report["calls"]] == ["cut", "error 401"]
    assert [(row["calls"], row["failed"], row["cost"]) for row in report["totals"]] == [(3, 2, None)]
    assert (report["redacted"], report["calls_saved_by_local_routing"]) == ({"email": 3}, 2)


def test_a_record_from_a_newer_release_is_refused_and_nothing_leaves(fake_model, cli, home):
    (home / "data").mkdir()
    with closing(sqlite3.connect(home / "data/audit.sqlite")) as database:
        database.execute("PRAGMA user_version=99")
    assert "newer Archmate" in cli("audit").err
    with pytest.raises(ConfigError):
        ask()
    assert not fake_model.requests


def test_the_users_patterns_apply_to_a_call(fake_model, cli):
    fake_model.configure("[audit]\npatterns = ['staff (\\d+)']")
    fake_model.reply("[REDACTED_CUSTOM_1] is on leave")
    assert ask("Where is staff 4471?").text == "4471 is on leave"
    assert "4471" not in fake_model.everything_sent
    assert "1 custom" in cli("audit").out
