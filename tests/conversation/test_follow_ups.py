import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from archmate.errors import UsageError


@pytest.fixture
def talk(talk_about, bookshop):
    return talk_about(bookshop)


def test_findings_are_filtered_and_counted(talk):
    everything = talk("check everything")[1].items
    errors = [item for item in everything if item["source"]["severity"] == "error"]
    assert talk("check everything", "only the errors")[1].items == errors
    assert talk("check everything", "how many errors are there?")[1].headline.startswith(f"{len(errors)} error")
    assert talk("check everything", "hide the errors")[1].items == everything[len(errors) :]


def test_a_reference_is_to_the_item_on_screen(talk):
    findings = talk("check everything")[1].items
    assert talk("check everything", "the last one")[1].items == findings[-1:]
    assert talk("check everything", "the second one", "打开那个文件")[1].items == findings[1:2]
    step, _ = talk("check everything", "the second one", "who uses this class")
    assert (step.function, step.arguments["target"]) == ("find", findings[1]["file"])
    assert not talk("check everything", "show me the 99th one")[1].answered


def test_a_fragment_goes_on_from_the_last_question(talk):
    for requests, expected in (
        (["list the endpoints", "only the POSTs"], {"kind": "endpoint", "method": "POST"}),
        (["有哪些 GET 接口", "其中哪些不需要登录"], {"method": "GET", "access": "open"}),
        (["which classes use Book?", "what about Purchase?"], {"kind": "type", "target": "type:Purchase"}),
        (["which classes use Book?", "how many?"], {"target": "type:Book", "answer": "count"}),
        (["which classes use Purchase?", "what does it use?"], {"target": "type:Purchase", "relation": "used-by"}),
        (["does Purchase use Book?", "and the other way round?"], {"source": "type:Book", "target": "type:Purchase"}),
    ):
        assert expected.items() <= talk(*requests)[0].arguments.items(), requests


def test_nothing_goes_on_from_a_declined_request(talk):
    assert not talk("list the endpoints", "which endpoints are slow", "only the GET ones")[1].answered


def test_the_same_is_done_for_a_repository_beside_this_one(talk, bookshop):
    other = shutil.copytree(bookshop, bookshop.parent / "library2")
    for requests in (["list the endpoints", "do the same for library2"], ["list the endpoints of library2"]):
        assert talk(*requests)[0].arguments == {"repo": str(other)}


def test_again_repeats_the_request_that_failed(talk):
    assert talk("list the endpoints", "introduce ./missing", "try again")[0].arguments == {"repo": "./missing"}


def test_a_summary_covers_each_check(talk):
    assert talk("check the API", "check the layers", "summarize the results")[1].headline.count("The check") == 2


RESULTS = [
    "introduce this system", "draw the layers", "check everything", "list the endpoints", "show the domain model",
    "who uses Book", "are there cycles", "what breaks if I change Book", "draw the services", "asdf", "introduce ./x",
]  # fmt: skip
WORDS = [
    "it", "that file", "the first one", "the last warning", "第一个", "它", "those", "only", "hide", "how many", "why",
    "again", "same for", "what about", "who uses", "Order", "GET", "/api", "errors", "and", "then", "not", "sum up",
    "tables", "writes", "是什么", "#0", "999", "?", ",", "`", "\0", "<type>", "@", "*", "endpoints", "in", "fields",
]  # fmt: skip


@settings(max_examples=120)
@given(
    st.sampled_from(RESULTS), st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=4), min_size=1, max_size=2)
)
def test_no_follow_up_ends_in_an_internal_error(talk, first, follow_ups):
    try:
        _, answer = talk(first, *map(" ".join, follow_ups))
    except UsageError as refusal:
        assert "steps" in str(refusal)
    else:
        assert answer.headline and "internal error" not in answer.headline


@pytest.mark.parametrize(
    "text", ["x " * 50_000, "谁调用" * 20_000, "a and " * 150, "`" * 999, "/" * 999, "🎉"], ids=len
)
def test_nonsense_gets_a_short_refusal(talk, text):
    _, answer = talk(text)
    assert (answer.answered, len(answer.headline) < 300) == (False, True)
