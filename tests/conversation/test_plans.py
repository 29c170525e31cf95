import pytest

from archmate.conversation.model import Conversation, Outcome, Step, Turn
from archmate.conversation.planner import Planner
from archmate.errors import UsageError
from archmate.functions.job import Job

STANDARD = "- Paths must not contain verbs."
RULES = "rest_api {\n    no_verbs() // L1\n}\n"


@pytest.fixture
def plan():
    """`plan(request, after=function)` gives the steps."""
    planner = Planner(Job(), {})

    def steps(request, after=None):
        result = Outcome(0, "result", after, {})
        turn = Turn("earlier", "en", [Step("earlier", "function", after, None, {"repo": "shop"})], "done", [result])
        return planner.steps_for(request, Conversation(repo="shop", turns=[turn] if after else []))

    return steps


def outline(steps):
    return " ".join((step.function or step.kind) + "*" * step.uses_draft for step in steps)


def test_one_plan_in_many_wordings(plan):
    for request in (
        "Convert docs/standard.md to rules and check the repo against them, then summarize the results.",
        "Please turn standard.md into rules; run them on the code; give me a short summary",
        "First convert standard.md into rules. Then check the repository. Finally summarise.",
        "1. turn standard.md into rules\n2. check the repo\n3. summarize",
        "turn this standard into rules\ncheck the repository against them\nsum up",
        "先把standard.md转换成规则，再检查代码，最后给个总结",
        "将 standard.md 转为规则并检查代码是否符合，最后汇总一下检查结果",
    ):
        assert outline(plan(request)) == "spec_from_document check* summary", request
    assert outline(plan("按照 standard.md 检查代码")) == "spec_from_document check*"


def test_a_requirement_or_a_question_is_not_split(plan):
    for request in (
        "design a library system where members borrow books, then return them, and check the stock",
        "design a tool where users upload notes, then summarize them",
        "设计一个电商系统，用户先选书，然后支付，最后生成订单并查看订单列表",
        "设计一个审批系统，员工提交申请，然后经理检查规范，最后汇总",
        "generate an API to create orders and then list them",
        "how does the code validate an order and then check the stock?",
        "订单创建之后再扣库存的逻辑在哪里",
    ):
        assert [step.text for step in plan(request)] == [request]
    assert outline(plan("design a ticket system, then generate an API for tickets")) == "design_system api_generation"


def test_one_verb_can_ask_for_several_things(plan):
    for request, expected in (
        ("show the layers and the domain model", "layered_style domain_model"),
        ("画出分层图、领域模型和接口列表", "layered_style domain_model list_endpoints"),
        ("check the API and the architecture rules", "api_governance foundation_governance"),
        ("show the layers and the entities, then check the API", "layered_style domain_model api_governance"),
    ):
        assert outline(plan(request)) == expected, request
    steps = plan("list the endpoints and the entities of ./other on branch dev")
    assert [step.arguments for step in steps] == [{"repo": "./other", "ref": "dev"}] * 2
    for request in (
        "check layers, cycles and naming",
        "show the entities and their relations",
        "show the dependencies between the layers and the domain model",
        "show violations in the layers and the domain model",
        "design a system with layers and a domain model",
    ):
        assert [step.text for step in plan(request)] == [request]


def test_each_thing_asked_for_keeps_its_own_place_and_options(plan):
    for request, name, expected in (
        ("introduce ./other, then show the layers and the domain model", "repo", ["./other"] * 3),
        ("show the layers of ./a and the layers of ./b and the entities of ./a", "repo", ["./a", "./b", "./a"]),
        ("show the layers on branch dev and the domain model on branch main", "ref", ["dev", "main"]),
        (
            "check the API with api.rules and the architecture rules with arch.rules",
            "spec",
            ["api.rules", "arch.rules"],
        ),
    ):
        assert [step.arguments[name] for step in plan(request)] == expected, request


def test_a_thing_that_is_declined_is_no_step(plan):
    assert outline(plan("show the layers and the endpoints, no domain model")) == "layered_style list_endpoints"
    assert outline(plan("show the layers and not the domain model")) == "layered_style"


def test_follow_ups(plan):
    for after, request, expected in (
        ("check", "why is the 2nd wrong", "follow_up"),
        ("check", "第二条是什么意思", "follow_up"),
        ("check", "where is the first error handled in the login flow", "explain_code"),
        ("check", "generate an API that returns the last item", "api_generation"),
        ("check", "summarize the findings above", "summary"),
        ("domain_model", "do the same for ./other", "domain_model"),
        ("spec_from_document", "check the code with these rules and sum up", "check* summary"),
        ("spec_from_document", "apply the rules", "check*"),
        ("design_system", "users should also be able to cancel an order", "design_system*"),
        ("design_system", "还需要支持优惠券", "design_system*"),
        ("design_system", "make an API for orders", "api_generation"),
    ):
        assert outline(plan(request, after)) == expected, request


def test_arguments_in_the_text(plan):
    for request, expected in (
        ("introduce the system in /nowhere/at-all", {"repo": "/nowhere/at-all"}),
        ("introduce the project in services/billing", {"repo": "services/billing"}),
        ("where is the stock reserved in ./orders", {"repo": "./orders", "question": "where is the stock reserved"}),
        ("list the endpoints under /orders", {"repo": "shop", "kind": "endpoint", "path": "/orders"}),
        ("draw the layers on branch feature/x", {"repo": "shop", "ref": "feature/x"}),
        ("draw the layers on the current branch", {"repo": "shop"}),
        ("check the API with preset:rest", {"repo": "shop", "spec": "preset:rest"}),
        ("check the architecture rules since main", {"repo": "shop", "since": "main"}),
        ("list the endpoints and check the API of ./other", {"repo": "./other"}),
    ):
        assert plan(request)[0].arguments == expected, request


def test_no_step_leads_to_a_function_that_writes():
    with pytest.raises(UsageError, match="init"):
        Planner(Job(), {}).step_to("init", "write rules", Conversation())


@pytest.mark.parametrize("which", ["standard.md", "this standard"])
def test_a_standard_becomes_rules_that_are_checked_and_summed_up(cli, bookshop, fake_model, which):
    (bookshop / "standard.md").write_text(STANDARD)
    fake_model.reply(RULES, "One path has a verb.")
    paste = "" if which == "standard.md" else f":\n{STANDARD}"
    request = f"turn {which} into rules, check the repository against them and sum up{paste}"
    outcome = cli("ask", request, "--repo", bookshop, "--format", "json")
    assert [finding["rule"] for finding in outcome.json["result"]["findings"]] == ["uri-verb"]
    assert (outcome.code, outcome.json["steps"][2]["answer"]) == (1, "One path has a verb.")


def test_this_standard_is_the_one_named_earlier(cli, bookshop, fake_model, typing):
    (bookshop / "standard.md").write_text(STANDARD)
    fake_model.reply(RULES, "One path has a verb.")
    typing("turn standard.md into rules", "n", "turn this standard into rules", "", "now check the repo", "")
    assert "uri-verb: 1 error" in cli("chat", bookshop).out


@pytest.mark.parametrize(("which", "cause"), [("this standard", "Which standard?"), ("standard.md", None)])
def test_a_step_that_fails_is_named_and_nothing_is_checked(cli, bookshop, fake_model, which, cause):
    (bookshop / "standard.md").write_text(STANDARD)
    fake_model.default = "no { rules"
    request = f"turn {which} into rules, check the repository against them and sum up"
    outcome = cli("ask", request, "--repo", bookshop, "--format", "json")
    assert (outcome.code, outcome.json["function"]) == (2, "spec_from_document")
    assert [step["status"] for step in outcome.json["steps"]] == ["failed", "skipped", "skipped"]
    assert cause is None or cause in outcome.json["error"]


def test_ref_goes_with_the_repository_that_the_request_names(cli, bookshop, commit):
    first = commit(bookshop)
    (bookshop / "README.md").write_text("# Bookshop\n\nA later text about the shop and what it sells.")
    assert "A later text" not in cli("ask", f"introduce this system {bookshop}", "--ref", first).out


def test_a_draft_is_what_the_next_request_is_about(plan):
    for request in ("check it", "run the check", "does our code follow the standard?"):
        assert outline(plan(request, "spec_from_document")) == "check*", request
    for request in (
        "Update the design to include insurance claims",
        "We also need a waiting list",
        "Move Slot into Directory",
        "Add a notification layer",
    ):
        assert outline(plan(request, "design_system")) == "design_system*", request
    (step,) = plan("Also add an endpoint to remove a bookmark", "api_generation")
    assert (step.function, step.arguments["text"].count("\n")) == ("api_generation", 1)


def test_a_missing_endpoint_is_not_an_uncalled_one(plan):
    (step,) = plan("does ShopClient call any endpoint that does not exist")
    assert (step.arguments["kind"], step.arguments["without"]) == ("request", "endpoint")


def test_a_pasted_standard_is_drafted_and_applied(plan):
    steps = plan(f"Check this repository against our standard: {STANDARD}")
    assert (outline(steps), steps[0].arguments["document"]) == ("spec_from_document check*", STANDARD)
    assert plan(f"{STANDARD}\nTurn this into rules.")[0].arguments["document"] == STANDARD
