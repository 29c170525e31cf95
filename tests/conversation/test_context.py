"""Requests that lean on an earlier one, or on the code's own comments."""

import pytest

SPRING = "import org.springframework.web.bind.annotation.*;"


def java(name, body, *imports):
    return {f"src/main/java/shop/{name}.java": "\n".join(["package shop;", *imports, "", body])}


SHOP = {
    **java("Stock", "public class Stock { void take() {} }"),
    **java("Mailer", "public class Mailer { void send() {} }"),
    **java("Ledger", "public class Ledger { void book() {} }"),
    **java("Bank", '@FeignClient("bank") interface Bank {}', "import org.springframework.cloud.openfeign.FeignClient;"),
    **java("Checkout", "public class Checkout { Stock stock; Mailer mailer; }"),
    **java("Refunds", "public class Refunds { Stock stock; Ledger ledger; }"),
    **java(
        "Shelf", "/** 用户书架 */\n@Entity class Shelf { @Id long id; String title; }", "import jakarta.persistence.*;"
    ),
    **java(
        "FlashController",
        """/** 限时秒杀 */
        @RestController class FlashController { Checkout checkout;
            @GetMapping("/flash") void offers() {}
            @DeleteMapping("/flash/{id}") void end() {}
        }""",
        SPRING,
    ),
    **java(
        "CartController",
        """@RestController class CartController { Stock stock;
            @PostMapping("/carts") void open() {}
            @DeleteMapping("/carts/{id}") void close() {}
        }""",
        SPRING,
    ),
}


@pytest.fixture
def listed(talk_about, make_repo):
    talk = talk_about(make_repo(SHOP))

    def names(*requests):
        answer = talk(*requests)[1]
        return sorted(item["name"] for item in answer.items) if answer.answered else None

    return names


@pytest.mark.parametrize(
    ("requests", "expected"),
    [
        (["who uses Stock", "which of those use Ledger"], ["Refunds"]),
        (["谁用了 Stock", "这三个里面哪个用了 Mailer"], ["Checkout"]),
        (["who uses Stock", "leave out the controllers"], ["Checkout", "Refunds"]),
        (["who uses Stock", "sorry, I meant Ledger"], ["Refunds"]),
        (["谁用了 Stock", "不是 Stock，是 Mailer"], ["Checkout"]),
        (["who uses Stok", "and Ledger?"], ["Refunds"]),
        (["how many DELETE endpoints are there", "list the ones under /carts"], ["DELETE /carts/{id}"]),
        (["the endpoints of CartController", "just the delete one"], ["DELETE /carts/{id}"]),
        (["the endpoints of CartController", "drop everything but POST"], ["POST /carts"]),
        (["which class uses Mailer, and who uses that class?"], ["FlashController"]),
        (["Stock、Mailer、Ledger 各自被谁引用"], ["Refunds"]),
    ],
)
def test_a_request_builds_on_what_went_before(listed, requests, expected):
    assert listed(*requests) == expected


def test_nothing_is_built_on_a_request_that_was_declined(listed):
    assert listed("哪些接口只有管理员能调", "哪个是不带鉴权的") is None


def test_a_verb_before_the_noun_narrows_the_list_or_is_declined(listed):
    assert listed("list the write endpoints") == ["DELETE /carts/{id}", "DELETE /flash/{id}", "POST /carts"]
    assert listed("list the update endpoints") is None


def test_a_chinese_word_is_looked_up_in_the_comments(listed):
    assert listed("秒杀的接口有哪些") == ["DELETE /flash/{id}", "GET /flash"]
    assert listed("书架表有哪些字段") == ["id", "title"]
    assert listed("拼团的接口有哪些") is None


def test_an_annotation_is_known_by_its_words(listed):
    assert listed("give me the Feign clients") == ["Bank"]


def test_a_service_that_calls_another_does_not_import_it(talk_about, make_repo):
    repo = make_repo(
        {
            "go.mod": "module ci",
            "agent/main.go": "package main\n\nfunc main() {}\n",
            "agent/Dockerfile": "FROM golang\n",
            "server/main.go": "package main\n\nfunc main() {}\n",
            "server/Dockerfile": "FROM golang\n",
            "compose.yaml": """
                services:
                  server: {build: server}
                  agent: {build: agent, environment: {SERVER_URL: "http://server:8000"}}
            """,
        }
    )
    talk = talk_about(repo)
    assert talk("does the agent service depend on the server service")[1].yes_no == "yes"
    assert talk("does the agent import server code")[1].yes_no == "no"
    assert talk("draw the service dependency diagram")[0].function == "services"


def test_endpoints_are_not_called_unused_when_no_request_could_be_read(talk_about, make_repo):
    page = {
        "web/package.json": '{"dependencies": {"react": "19"}}',
        "web/api.js": "export const get = (u) => fetch(u);",
    }
    assert not talk_about(make_repo(SHOP | page))("which endpoints does the frontend never call?")[1].answered
