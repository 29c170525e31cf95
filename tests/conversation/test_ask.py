import pytest
from fake_model import Calls, Say, Status


@pytest.mark.parametrize(
    ("request_", "function", "command"),
    [
        ("介绍一下这个系统", "introduce_system", ["intro"]),
        ("what is layered style", "layered_style", ["layers"]),
        ("检查 API 规范", "api_governance", ["check", "--only", "api"]),
        ("检查基础规范情况", "foundation_governance", ["check", "--only", "foundation"]),
    ],
)
def test_a_request_gives_what_the_direct_command_gives(cli, bookshop, request_, function, command):
    asked, direct = (
        cli("ask", request_, "--repo", bookshop, "--format", "json"),
        cli(*command, bookshop, "--format=json"),
    )
    assert (asked.json["function"], asked.json["decided_by"]) == (function, "local")
    assert (asked.json["result"], asked.code) == (direct.json, direct.code)


def test_the_report_follows_the_language_of_the_request(cli, bookshop):
    assert "覆盖范围" in cli("ask", "介绍一下这个系统", "--repo", bookshop).out
    assert "Coverage" in cli("ask", "介绍一下这个系统", "--repo", bookshop, "--lang", "en").out


def test_a_url_in_the_request_is_cloned_only_with_consent(cli, bookshop, commit, typing, home):
    commit(bookshop)
    request = f"介绍一下这个系统 {bookshop.as_uri()}"
    typing()
    refused = cli("ask", request)
    assert (refused.code, refused.out, (home / "cache/clones").exists()) == (2, "", False)
    assert "--yes" in refused.err
    typing("y")
    assert cli("ask", request, "--format", "json").json["result"]["name"] == "bookshop"


def test_an_off_topic_request_gets_the_list_of_functions(cli, bookshop):
    assert "archmate layers" in cli("ask", "what is the weather like today", "--repo", bookshop).out
    assert cli("ask", "what is the weather like today", "--format", "json").json["function"] is None


def test_when_unsure_and_without_a_model_the_closest_are_offered(cli, bookshop, vague):
    out = cli("ask", vague, "--repo", bookshop).out
    assert "The closest are" in out
    assert 1 <= out.count("archmate ") <= 3


def test_a_models_choice_needs_consent_and_cannot_point_elsewhere(cli, bookshop, vague, fake_model, typing):
    fake_model.reply(
        Calls("list_endpoints", {"repo": "/somewhere/else"}), Calls("list_endpoints", {"repo": "/x"}), "Four."
    )
    typing()
    assert cli("ask", vague, "--repo", bookshop).code == 2
    reply = cli("ask", vague, "--repo", bookshop, "--yes", "--format", "json").json
    assert (reply["decided_by"], reply["arguments"], reply["answer"]) == ("model", {"repo": str(bookshop)}, "Four.")


def test_a_narration_follows_the_result_without_the_repositorys_secrets(cli, bookshop, fake_model):
    (bookshop / "README.md").write_text(
        "# Bookshop\n\nA shop that sells books, whose admin password is Tig3r!x for now."
    )
    fake_model.reply("It sells books.")
    out = cli("ask", "introduce this system", "--repo", bookshop).out
    assert out.index("Coverage") < out.index("It sells books.")
    assert "sells books" in fake_model.everything_sent
    assert "Tig3r" not in fake_model.everything_sent


def test_private_paths_stay_out_of_a_narration(cli, bookshop, fake_model):
    fake_model.configure('[audit]\nprivate_paths = ["OrderController.java"]')
    fake_model.reply("Fine.")
    cli("endpoints", bookshop, "--explain")
    assert "BookController" in fake_model.everything_sent
    assert "createOrder" not in fake_model.everything_sent


@pytest.mark.parametrize("failure", [Status(401), Say("It is", end="cut")])
def test_the_result_stands_when_the_model_fails(cli, bookshop, fake_model, failure):
    fake_model.default = failure
    outcome = cli("ask", "introduce this system", "--repo", bookshop, "--format", "json")
    assert (outcome.code, outcome.json["result"]["name"], outcome.json["answer"]) == (0, "bookshop", None)
    assert "not put into words" in outcome.err


def test_a_citation_that_the_result_does_not_back_is_marked(cli, bookshop, fake_model):
    real = cli("endpoints", bookshop, "--format", "json").json["endpoints"][0]
    fake_model.reply(f"See {real['file']}:{real['line']} and Invented.java:7.")
    reply = cli("ask", "list the endpoints", "--repo", bookshop, "--format", "json").json
    assert reply["unverified_citations"] == ["Invented.java:7"]


def test_direct_commands_call_a_model_only_with_explain(cli, bookshop, fake_model):
    cli("layers", bookshop)
    assert fake_model.requests == []
    fake_model.reply("Four layers.")
    assert cli("layers", bookshop, "--explain", "--format", "json").json["answer"] == "Four layers."


def test_explain_without_a_model_says_how_to_set_one_up(cli, bookshop):
    outcome = cli("layers", bookshop, "--explain")
    assert (outcome.code, "ARCHMATE_MODEL" in outcome.err) == (2, True)


def test_an_expert_answers_with_its_prompt(cli, fake_model):
    fake_model.configure(
        '[experts.Python]\ndescription = "适合回答关于 Python 编程的问题"\nprompt = "As a Python engineer: {input}"\n'
        '[experts.Golang]\ndescription = "适合回答关于 Golang 编程的问题"'
    )
    fake_model.reply("Use open().")
    fake_model.default = lambda body: Calls("default") if "tools" in body else "Sunny."
    reply = cli("ask", "python 如何写入文件", "--format", "json").json
    assert (reply["function"], reply["expert"], reply["answer"]) == (None, "Python", "Use open().")
    assert fake_model.last_prompt == "As a Python engineer: python 如何写入文件"
    assert cli("ask", "what is the weather like today").out.strip() == "Sunny."


@pytest.mark.parametrize(
    "request_", ["list the endpoints, then check the API and sum up", "列出所有接口，然后检查 API 规范，最后总结一下"]
)
def test_a_request_with_several_steps_becomes_a_plan(cli, bookshop, request_):
    steps = cli("ask", request_, "--repo", bookshop, "--format", "json").json["steps"]
    assert [step["function"] for step in steps] == ["list_endpoints", "api_governance", None]


def test_a_failed_step_stops_the_plan_and_keeps_what_is_done(cli, bookshop):
    (bookshop / "archmate.rules").write_text("foundation {")
    outcome = cli("ask", "list the endpoints, then check the API, then introduce this system", "--repo", bookshop)
    assert (outcome.code, "/api/v1/books" in outcome.out, "Frameworks" in outcome.out) == (2, True, False)


@pytest.mark.llama
def test_a_narration_streams_from_a_real_server(cli, bookshop, llama_model):
    outcome = cli("ask", "what is layered style", "--repo", bookshop)
    assert outcome.code == 0
    assert outcome.out.partition("Coverage")[2].partition("\n")[2].strip(), outcome.err
    assert cli("audit", "--format", "json").json["calls"][0]["output_tokens"] > 0


def test_a_folder_that_is_not_there_is_not_taken_for_a_route(cli):
    outcome = cli("ask", "introduce /nope/shop")
    assert (outcome.code, "no folder /nope/shop" in outcome.err) == (2, True)
