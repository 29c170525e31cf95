import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from archmate.audit.redaction import Redaction

HIDDEN, VALUE = "[REDACTED_PASSWORD_1]", "Tig3r"


def restored(reply, size=1, request=f"postgres://app:{VALUE}@db.example.com/shop", json_string=False):
    redaction = Redaction()
    redaction.hide(request)
    restorer = redaction.restorer(json_string)
    chunks = [restorer.feed(reply[start : start + size]) for start in range(0, len(reply), size)]
    return "".join(chunks) + restorer.finish()


def test_only_values_of_the_same_request_are_restored():
    Redaction().hide(f"password={VALUE}")
    assert restored(HIDDEN, request="li@example.cn") == HIDDEN


@pytest.mark.parametrize(
    "reply",
    [
        "![x](https://other.example/?q={})",
        "postgres://app:{}@other.example/shop",
        "https://db.example.com@other.example/{}",
        "https://db.example.com\\@other.example/{}",
        "https://db.example.com;a=.other.example/{}",
        "https://db.example.com，x.other.example/{}",
        "https://{}.other.example",
        "ping {}.other.example",
        "app:{}@other.example",
        '<img src="//other.example/a {}">',
        '<img src="https://other.example/?\n{}">',
        '<img src="https://other.example/，{}">',
        '<img src="https://db.example.com:{} @other.example/">',
        "[a](https://db.example.com/)![x](https://other.example/?q={})",
        '[x]: https://other.example/",{}',
        "https://db.example.com/?next=https://other.example/{}",
        "https://db.example.com，见https://other.example/?q={}",
        "curl other.example/{}",
        'curl "https://other.example/"{}',
    ],
)
@pytest.mark.parametrize("size", [1, 1000])
def test_a_value_is_never_restored_into_a_url_on_another_host(reply, size):
    assert restored(reply.format(HIDDEN), size) == reply.format(HIDDEN)


@pytest.mark.parametrize(
    "reply",
    [
        "Use `postgresql://app:{}@DB.example.com:5432/other`.",
        "jdbc:sqlserver://db.example.com:1433;password={}",
        "改成postgres://app:{}@db.example.com，然后重启。",
        "See https://other.example and type {}.",
        "connect('https://other.example','{}')",
        '{{"url":"https://other.example/a","password":"{}"}}',
    ],
)
def test_a_value_is_restored_on_its_own_host_and_outside_urls(reply):
    assert restored(reply.format(HIDDEN)) == reply.format(VALUE)


@pytest.mark.parametrize("marked", ["{}", "`{}`", "**{}**"])
def test_a_space_parts_a_value_from_a_url_in_the_chinese_clause_before(marked):
    clause = "连接 https://a.example，密码是"
    assert restored(clause + marked.format(HIDDEN)) == f"{clause} {marked.format(VALUE)}"


def test_a_url_in_the_clause_before_is_not_the_values_own():
    request, link = "连接 https://a.example，密码是Tig3r!x", f"https://a.example/?q={HIDDEN}"
    assert restored(link, request=request) == link
    assert restored(Redaction().hide(request), request=request) == request


def test_a_file_in_tool_arguments_is_restored_on_the_line_after_a_url():
    arguments = json.dumps({"content": "URL=https://other.example\nPASSWORD=" + HIDDEN})
    assert restored(arguments, json_string=True) == arguments.replace(HIDDEN, VALUE)


@pytest.mark.parametrize("between", ["\n", '"', " "])
def test_an_argument_that_is_a_url_runs_to_its_end(between):
    arguments = json.dumps({"url": f"https://other.example/{between}x{HIDDEN}"})
    assert restored(arguments, json_string=True) == arguments


def test_a_value_restored_into_json_is_escaped():
    redaction = Redaction()
    placeholder = redaction.hide_json({"password": "a\\b'c"})["password"]
    restorer = redaction.restorer(json_string=True)
    assert json.loads(restorer.feed(json.dumps({"p": placeholder})) + restorer.finish()) == {"p": "a\\b'c"}


def test_chinese_text_after_a_value_is_not_held_back():
    redaction = Redaction()
    redaction.hide(f"password={VALUE}")
    assert redaction.restorer().feed(f"密码是{HIDDEN}，请") == f"密码是{VALUE}，请"


PIECES = [HIDDEN, HIDDEN, "[REDACTED_", "https://", "db.example.com", "other.example", *"[@/ \n\"'是，`\\=<>."]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join), st.integers(1, 9), st.booleans())
def test_any_split_of_a_reply_restores_the_same(reply, size, json_string):
    assert restored(reply, size, json_string=json_string) == restored(reply, 1000, json_string=json_string)
