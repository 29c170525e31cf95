import shlex

import pytest

from archmate.graph.codebase import Codebase
from archmate.repository.repository import open_repository


def names(answer):
    return sorted(item["name"] for item in answer["items"])


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("function calls CardGateway.charge", ["OrderService.place"]),
        ("function calls CardGateway.charge --transitive", ["OrderController.place", "OrderService.place"]),
        ("symbol uses Order", ["OrderRepository", "OrderService"]),
        ("module uses pay", ["shop-orders"]),
        ("module used-by shop-orders", ["shop-pay"]),
        ("type implements Gateway", ["CardGateway"]),
        ("type implements Runnable", ["Ledger"]),
        ("endpoint writes orders", ["POST /orders"]),
        ("endpoint writes Order --negate", ["GET /orders"]),
        ("endpoint reads Buyer", ["GET /orders"]),  # a many-to-one is loaded with its owner
        ("endpoint --method GET --within orders", ["GET /orders"]),
        ("table written-by 'POST /orders'", ["orders"]),
        ("table maps Order", ["orders"]),
        ("function handles 'GET /orders'", ["OrderController.list"]),
        ("entity related-to Order", ["Buyer"]),
        ("field --within Order", ["buyer", "id"]),
        ("type --tag interface --name '*Gateway'", ["Gateway"]),
        ("type --rank size --top 1", ["OrderService"]),
        ("type uses role:repository --role service", ["OrderService"]),
        ("type --without users", ["Voucher"]),
        ("function --without users", ["OrderService.archive"]),
        ("package --without tests", ["shop.orders"]),
        ("file uses library:jakarta.persistence --name Buyer", ["shop-orders/src/main/java/shop/orders/Buyer.java"]),
    ],
)
def test_items_are_just_what_was_asked(shop, query, words, expected):
    assert names(query(shop, "find", *shlex.split(words))) == expected


def test_a_version_cites_the_line_that_states_it(shop, query):
    answers = [query(shop, "find", "library", "--name", "spring boot"), query(shop, "find", "language")]
    assert [[(item["name"], item["file"], item["line"]) for item in answer["items"]] for answer in answers] == [
        [("org.springframework.boot:spring-boot-dependencies 3.4.1", "pom.xml", 3)],
        [("Java 21", "pom.xml", 2)],
    ]


def test_yes_or_no(shop, query):
    words = "find", "type", "uses", "role:repository", "--answer", "yes-no", "--role"
    assert [query(shop, *words, role)["yes_no"] for role in ("controller", "service")] == ["no", "yes"]


def test_no_is_not_said_of_a_role_that_was_not_recognised(make_repo, query):
    answer = query(make_repo({"a.py": "def f(): ..."}), "find", "type", "--role", "controller", "--answer", "yes-no")
    assert (answer["answered"], answer["yes_no"]) == (False, None)


def test_a_call_that_may_be_a_caller_is_named_and_no_other(make_repo, query):
    files = {"cart.py": "class Cart:\n def add(self): ...\n def drop(self): ...", "b.py": "def f(x):\n x.add()"}
    root = make_repo(files)
    gaps = [query(root, "find", "function", "calls", name)["gaps"] for name in ("Cart.add", "Cart.drop")]
    assert [[(gap["file"], gap["line"]) for gap in found] for found in gaps] == [[("b.py", 2)], []]
    headlines = [query(root, "find", "function", "calls", name)["headline"] for name in ("Cart.add", "Cart.drop")]
    assert ["could be read" in headline for headline in headlines] == [True, False]


def test_namesakes_are_answered_for_each(make_repo, query):
    files = {f"{name}/store.py": "def load(): ..." for name in "ab"}
    files |= {f"use_{name}.py": f"from {name}.store import load\ndef by_{name}(): load()" for name in "ab"}
    items = query(make_repo(files), "find", "function", "calls", "load")["items"]
    assert [(item["name"], item["of"]) for item in items] == [
        ("by_a", "load (a/store.py)"),
        ("by_b", "load (b/store.py)"),
    ]


def test_a_name_of_too_many_things_must_be_qualified(make_repo, cli):
    root = make_repo({f"m{number}.py": "class Item: ..." for number in range(501)})
    refused = cli("find", "symbol", "uses", "Item", "--repo", root)
    assert (refused.code, "501 things" in refused.err) == (2, True)
    assert cli("find", "symbol", "uses", "m7.Item", "--repo", root).code == 0


def test_a_service_uses_messaging_through_a_broker_that_it_is_set_up_with(make_repo, query):
    compose = """
        services:
          mail: {build: mail, environment: {BROKER_URL: "amqp://queue:5672"}}
          site: {build: site}
          queue: {image: rabbitmq}
    """
    root = make_repo({"compose.yml": compose, "mail/main.py": "", "site/main.py": ""})
    assert names(query(root, "find", "service", "uses", "topic:*")) == ["mail"]


def test_a_cycle_has_its_members(make_repo, query):
    root = make_repo({"a.py": "import b", "b.py": "import c", "c.py": "import a", "d.py": "import a"})
    assert [item["members"] for item in query(root, "find", "cycle")["items"]] == [["a.py", "b.py", "c.py"]]


def test_what_a_template_or_a_setting_names_is_not_unused(make_repo, query):
    files = {
        "tasks.py": "def nightly(): ...\ndef stale(): helper()\ndef helper(): ...",
        "cron.yml": "run: tasks.nightly",
    }
    assert names(query(make_repo(files), "find", "symbol", "--without", "users")) == ["helper", "stale"]


def test_files_are_ranked_by_commits(make_repo, commit, query):
    root = make_repo({"a.py": "", "b.py": ""})
    for number in range(3):
        (root / "b.py").write_text(f"x = {number}")
        commit(root)
    items = query(root, "find", "file", "--rank", "changes")["items"]
    assert [(item["name"], item["detail"]) for item in items] == [("b.py", "3 commits"), ("a.py", "1 commit")]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("symbol uses OrderServise", "The nearest names are OrderService"),
        ("type --method GET", "applies only to"),
        ("cycle uses Order", "does not apply"),
        ("field", "within"),
        ("type uses role:boss", "A role is one of"),
        ("type --top 0", "1 or more"),
    ],
)
def test_what_cannot_be_answered_is_refused(shop, cli, words, said):
    outcome = cli("find", *words.split(), "--repo", shop)
    assert outcome.code == 2 and said in outcome.err


def test_the_packed_graph_has_the_nodes_of_the_graph(shop):
    codebase = Codebase(open_repository(shop))
    nodes = {node.id: node for node in codebase.graph.nodes()}
    assert {node.id: node for node in codebase.packed.nodes()} == nodes
    assert all(codebase.packed.node(id) == node for id, node in nodes.items())


def test_a_count_within_namesakes_gives_the_share_of_each(make_repo, query):
    root = make_repo({
        "api/Books.java": "package api; class Books { void add() {} void drop() {} }",
        "ui/books.ts": "export class Books { load() {} }",
    })  # fmt: skip
    headline = query(root, "find", "function", "--within", "type:Books", "--answer", "count")["headline"]
    assert "2 in api/Books.java" in headline
    assert "1 in ui/books.ts" in headline
