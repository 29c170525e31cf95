import json

import pytest
from fake_model import Calls, Say, Status

from archmate.audit.record import recent_calls

QUESTION = "would it be wise to keep Mailer when we go international?"
FILES = {
    "shop/mail.py": 'KEY = "sk-proj-Zx81kPq0Lm27Vb93Nc45Hd60Jf18Tg72"\n\n\nclass Mailer:\n    key = KEY\n',
    "shop/orders.py": "from shop.mail import Mailer\n\n\ndef confirm():\n    return Mailer()\n",
    "shop/vault/payroll.py": "from shop.mail import Mailer\n\n\nclass Bonuses:\n    mailer = Mailer()\n",
}
USERS = Calls("find", {"kind": "symbol", "relation": "uses", "target": "Mailer"})


@pytest.fixture
def ask(cli, make_repo, fake_model):
    repo = make_repo(FILES)
    return lambda *options: cli("ask", QUESTION, "--repo", repo, *options)


def told(fake_model):
    return [message["content"] for message in fake_model.requests[-1]["messages"] if message["role"] == "tool"]


def test_the_model_calls_functions_and_its_citations_are_verified(ask, fake_model):
    fake_model.reply(USERS, "Yes: shop/orders.py:5 uses it, and so does shop/mail.py:77.")
    outcome = ask()
    assert outcome.code == 0 and "find(kind=symbol, relation=uses, target=Mailer)" in outcome.err
    assert "shop/orders.py:5 uses it, and so does shop/mail.py (line 77, unverified)." in outcome.out
    assert "confirm" in told(fake_model)[0] and len(recent_calls(9)) == 2


def test_json_has_each_lookup_and_the_answer(ask, fake_model):
    fake_model.reply(USERS, "Yes, see shop/mail.py:77.")
    step = ask("--format", "json").json
    assert [lookup["function"] for lookup in step["lookups"]] == ["find"] and step["result"] is None
    assert (
        step["answered"] and step["headline"].startswith("Yes") and step["unverified_citations"] == ["shop/mail.py:77"]
    )


@pytest.mark.parametrize("at_once", [1, 4])
def test_there_are_at_most_six_calls(ask, fake_model, at_once):
    fake_model.default = lambda body: Say(calls=USERS.calls * at_once, end="tool_calls") if "tools" in body else "Yes."
    step = ask("--format", "json").json
    assert (len(step["lookups"]), step["answer"]) == (6, "Yes.") and "confirm" in fake_model.last_prompt


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (Calls("init"), "no function 'init'"),
        (Calls("find", "{broken"), "JSON object"),
        (Calls("find", {"kind": "colour"}), "must be one of"),
        (Calls("find", {"kind": "file", "repo": ".."}), "no argument 'repo'"),
        (Calls("check", {"spec": "shop/mail.py"}), "no argument 'spec'"),
        (Calls("impact", {"target": "Mailler"}), "nearest names are Mailer"),
    ],
)
def test_a_wrong_call_goes_back_to_the_model(ask, fake_model, call, error):
    fake_model.reply(call, "I cannot tell.")
    outcome = ask()
    assert outcome.code == 0 and error in told(fake_model)[0] and "looked nothing up" in outcome.err


def test_secrets_and_private_files_stay_here(ask, fake_model):
    fake_model.configure('[audit]\nprivate_paths = ["shop/vault/**"]')
    calls = [
        *USERS.calls,
        ("explain_code", {"question": "mailer key"}),
        ("find", {"kind": "type", "rank": "size"}),
        ("impact", {"target": "Mailer"}),
        ("impact", {"target": "Bonuss"}),
    ]
    fake_model.reply(Say(calls=calls, end="tool_calls"), "Yes.")
    assert ask().code == 0 and len(fake_model.requests) == 2
    sent = json.dumps(told(fake_model))
    assert "confirm" in sent and "class Mailer" in sent
    assert not [word for word in ("Zx81kPq0", "Bonuses", "payroll") if word in fake_model.everything_sent]


PRIVATE_NAMES = ("PayScale", "pay_scale", "grant_raise", "salaries", "wage_cents", "ledger")
WITH_A_VAULT = FILES | {
    "shop/vault/ledger.py": """
        from django.db import models
        from flask import Flask
        from shop.orders import confirm
        app = Flask(__name__)
        class PayScale(models.Model):
            wage_cents = models.IntegerField()
        @app.post("/salaries")
        def grant_raise():
            PayScale.objects.create(wage_cents=1)
            return confirm()""",
}


@pytest.mark.parametrize(
    "call",
    [
        *(("find", {"kind": kind}) for kind in ("symbol", "type", "file", "endpoint", "table")),
        ("find", {"kind": "symbol", "relation": "uses", "target": "confirm"}),
        ("impact", {"target": "confirm"}),
        ("impact", {"target": "PayScal"}),
        ("impact", {"target": "shop/vault"}),
        ("explain_code", {"question": "who calls confirm?"}),
    ],
    ids=str,
)
def test_the_names_in_a_private_file_stay_here(cli, make_repo, fake_model, call):
    repo = make_repo(WITH_A_VAULT)

    def names_sent():
        fake_model.requests.clear()
        fake_model.reply(Calls(*call), "Yes.")
        assert cli("ask", QUESTION, "--repo", repo).code == 0 and told(fake_model)
        return [name for name in PRIVATE_NAMES if name.lower() in fake_model.everything_sent.lower()]

    assert names_sent()
    fake_model.configure('[audit]\nprivate_paths = ["shop/vault/**"]')
    assert not names_sent()


def test_private_names_of_an_earlier_revision_stay_here(cli, make_repo, commit, fake_model):
    ring = {"shop/vault/ledger.py": "import shop.orders", "shop/orders.py": "from shop.vault import *"}
    commit(repo := make_repo(FILES | ring | {"shop/vault/__init__.py": "from . import ledger"}))
    (repo / "shop/vault/ledger.py").unlink()
    (repo / "shop/vault/__init__.py").write_text("")
    fake_model.configure('[audit]\nprivate_paths = ["shop/vault/**"]')
    calls = [("find", {"kind": "cycle"}), ("review", {}), ("depends", {"source": "shop/orders.py", "target": "shop"})]
    fake_model.reply(Say(calls=calls, end="tool_calls"), "Yes.")
    assert cli("ask", QUESTION, "--repo", repo, "--ref", "main").code == 0
    assert "orders" in told(fake_model)[0] and "ledger" not in fake_model.everything_sent


def test_it_has_the_history(cli, make_repo, fake_model, typing):
    fake_model.reply(USERS, "Keep it for now.", "Because it is small.")
    typing(QUESTION, "why is that?")
    assert "Because it is small." in cli("chat", make_repo(FILES), "--yes").out
    assert "Keep it for now." in fake_model.last_prompt and "tools" in fake_model.requests[-1]


def test_a_failure_keeps_the_lookups_and_the_words_so_far(ask, fake_model):
    fake_model.reply(USERS, Say("It is used twice, so ", end="cut"))
    outcome = ask()
    assert (
        outcome.code == 2
        and "find(" in outcome.err
        and "It is used twice" in outcome.out
        and "incomplete" in outcome.out
    )


def test_a_server_without_tools_answers_from_a_search(ask, fake_model):
    fake_model.reply(Status(400, "this model does not support tools"), "Keep it.")
    outcome = ask()
    assert outcome.code == 0 and "Keep it." in outcome.out and "class Mailer" in fake_model.last_prompt


def test_a_question_that_is_understood_needs_no_model(cli, make_repo, fake_model):
    assert "confirm" in cli("ask", "what uses Mailer?", "--repo", make_repo(FILES)).out
    assert not [request for request in fake_model.requests if "tools" in request]
