import pytest
from hypothesis import given
from hypothesis import strategies as st

from archmate.functions.mentions import find_mentions

URL = "https://git.example.com/acme/api-gateway.git"


@pytest.mark.parametrize(
    ("text", "field", "value"),
    [
        (f"介绍一下{URL}这个仓库", "url", URL),
        (f"introduce ({URL}).", "url", URL),
        (f"看看 {URL}，谢谢", "url", URL),
        ("what is git@git.example.com:acme/shop.git?", "url", "git@git.example.com:acme/shop.git"),
        ("layers of github.com/acme/shop/tree/main/src", "url", "https://github.com/acme/shop"),
        ("介绍file:///srv/git/shop这个项目", "url", "file:///srv/git/shop"),
        ("看下/srv/code/shop的分层", "folder", "/srv/code/shop"),
        ("check ../shop.", "folder", "../shop"),
        ("check ../..", "folder", "../.."),
        (r"introduce C:\work\shop please", "folder", r"C:\work\shop"),
        ('check "./my shop" now', "folder", "./my shop"),
        ("用team.rules检查./shop。", "rules_file", "team.rules"),
        ("把docs/开发规范.md转成规则", "document", "docs/开发规范.md"),
        ("把开发规范.md转成规则", "document", "开发规范.md"),
        ("turn 'API guide.MD' into rules", "document", "API guide.MD"),
        ("explain src/tax.py, please", "files", ("src/tax.py",)),
        ("解释一下OrderService.cancel()的逻辑", "names", ("OrderService.cancel",)),
        ("How does Order relate to LineItem?", "names", ("Order", "LineItem")),
        ("Invoice实体有哪些字段", "names", ("Invoice",)),
        ("who calls `charge`", "names", ("charge",)),
        ("what does GET /orders do", "folder", None),
    ],
)
def test_a_mention_is_found(text, field, value):
    assert getattr(find_mentions(text), field) == value


@pytest.mark.parametrize(
    "text", ["Is the CI/CD input/output RESTful, e.g. in OpenAPI?", "检查 API 规范", "Python 的 MySQL 驱动"]
)
def test_ordinary_words_are_no_mentions(text):
    assert find_mentions(text) == (text, None, None, None, None, (), ())


def test_the_disk_tells_where_a_chinese_folder_name_ends(tmp_path):
    (tmp_path / "shop商城").mkdir()

    assert find_mentions(f"检查{tmp_path}/shop商城有没有循环依赖").folder == f"{tmp_path}/shop商城"


@pytest.mark.parametrize(
    ("text", "neutral"),
    [
        (f"list the entities in {URL}", "list the entities"),
        (f"what is {URL}?", "what is this project?"),
        (URL, "this project"),
        ("看下./api-gateway的分层", "看下分层"),
        ("把docs/api.md转成规则", "把这份文档转成规则"),
        ("who calls LayerChecker.listEndpoints()", "who calls Foo"),
        ("layers of this Python project", "layers of this project"),
    ],
)
def test_mentions_are_kept_out_of_what_is_routed(text, neutral):
    assert find_mentions(text).neutral == neutral


@given(st.lists(st.sampled_from([*"./\\~:@ \n`'\"。的a\0", "a.md", "x.rules", "file://", "https://h/", "Ab", "规范"])))
def test_every_path_found_stands_in_the_text(pieces):
    text = "".join(pieces)
    mentions = find_mentions(text)

    assert all(path in text for path in (mentions.folder, mentions.rules_file, mentions.document) if path)


@pytest.mark.parametrize("filler", ["a", "a.", "'./", "规"])
def test_a_huge_paste_keeps_its_ending(filler):
    assert find_mentions(filler * 2**20 + f"\nintroduce {URL}").url == URL
