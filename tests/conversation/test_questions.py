import pytest

from archmate.conversation.understanding.classifier import fitted
from archmate.conversation.understanding.examples import digest, own_examples
from archmate.conversation.understanding.kinds import kinds

SHOP = {
    "pyproject.toml": """
        [project]
        name = "shop"
        requires-python = ">=3.12"
        dependencies = ["fastapi==0.110.0", "sqlalchemy==2.0.30"]
    """,
    "model/order.py": """
        from sqlalchemy import Column, Integer, String
        from sqlalchemy.orm import declarative_base

        Base = declarative_base()

        class Order(Base):
            __tablename__ = "orders"
            id = Column(Integer, primary_key=True)
            status = Column(String)
    """,
    "billing/payments.py": """
        class Gateway:
            def charge(self): ...

        class CardGateway(Gateway):
            def charge(self): ...
    """,
    "billing/checkout.py": """
        from sqlalchemy.orm import Session
        from billing.payments import Gateway
        from model.order import Order

        class ShopCheckoutService:
            def place(self, session: Session, gateway: Gateway):
                gateway.charge()
                session.add(Order())
    """,
    "web/routes.py": """
        from fastapi import FastAPI
        from billing.checkout import ShopCheckoutService

        app = FastAPI()

        @app.post("/orders")
        def create_order():
            ShopCheckoutService().place(None, None)

        @app.get("/orders/{id}")
        def read_order(id): ...

        @app.delete("/carts/{id}")
        def drop_cart(id): ...
    """,
}


@pytest.fixture
def ask(cli, make_repo):
    repo = make_repo(SHOP, "shop")
    return lambda request: cli("ask", request, "--repo", repo, "--format", "json").json


def names(answer):
    return [item["name"] for item in answer["items"]]


def test_the_classifier_is_fitted_to_the_catalogue():
    assert fitted().digest == digest(), "run scripts/fit_questions.py"


def test_each_form_is_filled_by_an_example_of_its_kind():
    for kind in kinds().values():
        for form in kind.forms:
            assert any(form.filled(terms, None) for _, terms in own_examples(kind)), (kind.name, form.slots)


def test_the_items_are_just_what_was_asked_for(ask):
    for request, expected in (
        ("who calls the place method of ShopCheckoutService?", ["create_order"]),
        ("ShopCheckoutService.place 被谁调用了", ["create_order"]),
        ("who uses the checkout service", ["create_order"]),
        ("what are the subclasses of Gateway", ["CardGateway"]),
        ("what does CardGateway extend", ["Gateway"]),
        ("list the DELETE endpoints", ["DELETE /carts/{id}"]),
        ("哪些接口会写订单表", ["POST /orders"]),
        ("which tables does POST /orders touch?", ["orders"]),
        ("what handles GET /orders/{id}", ["read_order"]),
        ("订单有哪些字段", ["id", "status"]),
        ("fastapi verison?", ["fastapi 0.110.0"]),
        ("I am about to change CardGateway. What does it inherit from?", ["Gateway"]),
    ):
        answer = ask(request)
        assert (request, answer["answered"], names(answer)) == (request, True, expected)


def test_word_order_decides_the_direction(ask):
    for request, expected in (
        ("does billing import model", "yes"),
        ("does model import billing", "no"),
        ("is billing used by model?", "no"),
        ("billing 被 web 依赖吗", "yes"),
        ("billing 是不是依赖 web", "no"),
        ("are there any cycles", "no"),
    ):
        assert (request, ask(request)["yes_no"]) == (request, expected)


def test_what_cannot_be_told_is_declined(ask):
    for request, cause in (
        ("who calls InvoiceService", "InvoiceService"),
        ("what is the p99 latency of POST /orders", "does not tell"),
        ("which endpoints are cached", ""),
        ("which endpoints read orders but never write to it", "did not understand"),
        ("How do I write a for loop in Java?", "general question"),
    ):
        answer = ask(request)
        assert (request, answer["answered"], answer["items"], cause in answer["headline"]) == (request, False, [], True)


def test_no_part_of_a_request_is_dropped(ask):
    first, second = ask("how many endpoints are there, and who wrote them?")["steps"]
    assert ("3" in first["headline"], first["answered"], second["answered"]) == (True, True, False)
    assert [names(step) for step in ask("list the GET and POST endpoints")["steps"]] == [
        ["GET /orders/{id}"],
        ["POST /orders"],
    ]
    assert ask("don't draw the layers, just list the endpoints")["function"] == "list_endpoints"


def test_a_report_has_an_answer_too(ask):
    answer = ask("列出所有接口")
    assert (answer["headline"], answer["yes_no"], len(answer["items"])) == ("共有 3 个接口。", None, 3)
    assert answer["items"][0].keys() == {"name", "kind", "file", "line"}


def test_a_repository_is_known_by_its_name(ask):
    assert ask("what does shop do?")["function"] == "introduce_system"


def test_a_common_question_needs_no_encoder(ask, monkeypatch):
    monkeypatch.setattr("archmate.routing.router.Router.route", None)
    assert ask("which classes implement Gateway")["answered"]


def test_an_unknown_verb_is_read_by_its_place_and_named(ask):
    for request, expected, words in (
        ("which classes pester Gateway", ["CardGateway", "ShopCheckoutService"], ["pester"]),
        ("if ShopCheckoutService.place misfires, which endpoints break?", ["POST /orders"], ["misfires"]),
    ):
        answer = ask(request)
        assert (request, sorted(names(answer)), answer["passed_over"]) == (request, expected, words)


def test_short_and_misspelt_wording_keeps_its_meaning(ask):
    for request, expected in (
        ("where's ShopCheckoutService used", ["create_order"]),
        ("ShopCheckoutService consumers", ["create_order"]),
        ("who uses ShopChekcoutService", ["create_order"]),
        ("what can I do under /orders", ["POST /orders", "GET /orders/{id}"]),
        ("find CardGateway", ["CardGateway"]),
        ("which table stores orders", ["orders"]),
    ):
        answer = ask(request)
        assert (request, answer["answered"], names(answer)) == (request, True, expected)
    assert ask("is CardGateway a subclass of Gateway")["yes_no"] == "yes"
    assert ask("is CardGateway a parent of Gateway")["yes_no"] == "no"
    assert ask("does ShopCheckoutService use sqlalchemy")["yes_no"] == "yes"
    assert [step["yes_no"] for step in ask("model 和 billing 谁依赖谁")["steps"]] == ["no", "yes"]


def test_finding_nothing_is_no_answer_where_nothing_could_be_seen(ask):
    for request in (
        "which endpoints use sqlalchemy",
        "who publishes CardGateway",
        "which endpoint is called most often",
        "which functions delete from orders",
        "why did we choose sqlalchemy",
    ):
        assert (request, ask(request)["answered"]) == (request, False)


def test_a_lambda_handler_is_a_caller(cli, make_repo):
    files = {
        "package.json": '{"dependencies": {"express": "4.18.0"}}',
        "users.js": "export function loadUser() {}",
        "app.js": """
            import express from "express";
            import { loadUser } from "./users.js";
            const app = express();
            app.get("/me", (request, response) => response.json(loadUser()));
        """,
    }
    answer = cli("ask", "who calls loadUser", "--repo", make_repo(files, "site"), "--format", "json").json
    assert names(answer) == ["GET /me"]


def test_a_package_imports_a_package_and_not_a_method_of_that_name(cli, make_repo):
    files = {
        "go.mod": "module example.com/shop\n",
        "config/load.go": "package config\nfunc Load() {}\n",
        "store/open.go": 'package store\nimport "example.com/shop/config"\nfunc Open() { config.Load() }\n',
        "web/server.go": "package web\ntype Server struct{}\nfunc (Server) config() {}\n",
    }
    request = "does the store package import config?"
    assert cli("ask", request, "--repo", make_repo(files, "site"), "--format", "json").json["yes_no"] == "yes"


def test_a_task_is_triggered_by_what_sends_it(cli, make_repo):
    source = """
        from celery import shared_task
        @shared_task
        def send_receipt(): ...
        def pay(): send_receipt.delay()
    """
    repo = make_repo({"requirements.txt": "celery", "mail.py": source}, "site")
    assert names(cli("ask", "who triggers the send_receipt topic", "--repo", repo, "--format", "json").json) == ["pay"]


def test_talk_around_a_question_is_named_and_is_no_step(ask):
    answer = ask("Quick sanity check before the migration: does billing import model?")
    assert (answer["yes_no"], "steps" in answer) == ("yes", False)
    assert answer["passed_over"] == ["Quick sanity check before the migration"]


def test_a_plan_gives_its_subject_to_the_question(ask):
    for request in (
        "I am going to rewrite ShopCheckoutService. Which endpoints are affected?",
        "我要改 ShopCheckoutService，哪些接口会受影响",
    ):
        assert (request, names(ask(request))) == (request, ["POST /orders"])


def test_a_condition_that_no_query_has_is_not_dropped(ask):
    for request in (
        "list the idempotent endpoints",
        "哪些接口做了灰度发布",
        "which classes use Gateway carelessly or twice",
    ):
        assert (request, ask(request)["answered"]) == (request, False)
