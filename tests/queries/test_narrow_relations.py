import pytest

SPRING = "import org.springframework.web.bind.annotation.*;"


def names(answer):
    return sorted(item["name"] for item in answer["items"])


def source(module, name, body, *imports, folder="main"):
    package = f"shop.{module.rpartition('/')[2]}"
    path = f"{module}/src/{folder}/java/{package.replace('.', '/')}/{name}.java"
    return {path: "\n".join([f"package {package};", *imports, body])}


BUILD = {
    "settings.gradle": "include 'web', 'libs:stock', 'money'",
    "web/build.gradle": "dependencies { implementation project(':libs:stock') }",
    "libs/stock/build.gradle": "dependencies { api project(':money') }",
    "money/build.gradle": "",
    **source("money", "Price", "public class Price {}"),
    **source("libs/stock", "Shelf", "public interface Shelf { Item first(); }"),
    **source("libs/stock", "Item", "public class Item {}"),
    **source("libs/stock", "RealShelf", "public class RealShelf implements Shelf { public Item first() {} }"),
    **source("libs/stock", "FakeShelf", "class FakeShelf implements Shelf { public Item first() {} }", folder="test"),
    **source(
        "web",
        "Items",
        """@RestController public class Items {
            Shelf shelf;
            @GetMapping("/api/items") Item all() { return shelf.first(); }
            @GetMapping("/api/items/{id}") void one() {}
            @GetMapping("/api/carts/{id}/items") void inCart() {}
        }""",
        SPRING,
        "import shop.stock.*;",
    ),
    **source("web", "Health", '@RestController class Health { @GetMapping("/health") void up() {} }', SPRING),
}


@pytest.fixture
def find(cli, make_repo):
    repo = make_repo(BUILD, "shop")
    return lambda *words: cli("find", *words, "--repo", repo, "--format", "json").json


def test_what_a_class_holds_is_less_than_what_it_uses(find):
    assert names(find("type", "used-by", "Items")) == ["Item", "Shelf"]
    assert names(find("type", "held-by", "Items")) == ["Shelf"]


def test_a_gradle_project_depends_on_those_that_it_declares(cli, make_repo, find):
    assert names(find("module", "used-by", "module:stock")) == ["money"]
    assert names(find("library")) == []
    answer = cli("ask", "is there a path from web to money", "--repo", make_repo(BUILD), "--format", "json").json
    assert answer["yes_no"] == "yes"


def test_a_nested_project_is_known_by_its_gradle_path(cli, make_repo):
    answer = cli("ask", "which modules use libs:stock", "--repo", make_repo(BUILD), "--format", "json").json
    assert names(answer) == ["web"]


def test_a_path_means_what_is_under_it(find):
    assert names(find("endpoint", "--path", "/items")) == ["GET /api/items", "GET /api/items/{id}"]
    assert len(names(find("endpoint", "--path", "*/items*"))) == 3


def test_a_part_can_be_left_out(cli, make_repo, find):
    assert names(find("type", "uses", "Item", "--outside", "libs/stock")) == ["Items"]
    answer = cli("ask", "which classes outside web use Shelf", "--repo", make_repo(BUILD), "--format", "json").json
    assert names(answer) == ["RealShelf"]


def test_tests_are_listed_when_asked_for(find):
    assert names(find("type", "implements", "Shelf")) == ["RealShelf"]
    assert names(find("type", "implements", "Shelf", "--tests")) == ["FakeShelf", "RealShelf"]


def test_things_are_ranked_by_what_they_hold(find):
    ranked = find("type", "--rank", "endpoints")["items"]
    assert [(item["name"], item["detail"]) for item in ranked] == [("Items", "3 endpoints"), ("Health", "1 endpoint")]


def test_an_empty_list_that_rests_on_a_framework_is_no_answer(find):
    assert find("type", "implements", "Price")["answered"]
    assert not find("consumer")["answered"]
    assert not find("table", "used-by", "GET /health")["answered"]


def test_code_outside_any_function_is_a_caller(cli, make_repo):
    repo = make_repo({"setup_db.py": "def connect(): ...", "app.py": "from setup_db import connect\nconnect()\n"})
    assert names(cli("find", "function", "calls", "connect", "--repo", repo, "--format", "json").json) == ["app.py"]


def test_a_method_that_is_called_through_a_protocol_is_not_unused(cli, make_repo):
    code = """
        from typing import Protocol
        class Sink(Protocol):
            def flush(self): ...
        class File:
            def flush(self): ...
            def rewind(self): ...
        def close(sink: Sink): sink.flush()
        close(File())
    """
    unused = cli("find", "function", "--without", "users", "--repo", make_repo({"app.py": code}), "--format", "json")
    assert names(unused.json) == ["File.rewind"]


def test_a_table_is_shared_if_several_modules_query_it(cli, make_repo):
    query = (
        'import java.sql.*;\nclass {0} {{ void run(Connection c) throws Exception {{ c.prepareStatement("{1}"); }} }}'
    )
    files = {
        "settings.gradle": "include 'sales', 'billing'",
        "sales/build.gradle": "",
        "billing/build.gradle": "",
        **source("sales", "Sell", query.format("Sell", "select * from orders join carts on 1 = 1")),
        **source("billing", "Bill", query.format("Bill", "update orders set paid = 1")),
    }
    assert names(cli("find", "table", "--tag", "shared", "--repo", make_repo(files), "--format", "json").json) == [
        "orders"
    ]


def test_satisfying_an_interface_by_its_methods_is_no_dependence(query, make_repo):
    repo = make_repo(
        {
            "go.mod": "module shop",
            "api/api.go": "package api\n\ntype Store interface { SaveOrder() }\n",
            "db/db.go": "package db\n\ntype Database struct{}\n\nfunc (d Database) SaveOrder() {}\n",
        }
    )
    assert names(query(repo, "find", "type", "implements", "Store")) == ["Database"]
    assert query(repo, "depends", "package:db", "package:api")["yes_no"] == "no"
    assert names(query(repo, "find", "package", "uses", "package:api")) == []


def test_a_caller_of_several_namesakes_counts_once(find):
    answer = find("function", "calls", "first")
    assert (names(answer), answer["total"]) == (["Items.all"], 1)


def test_a_test_that_is_named_after_a_class_tests_it(query, make_repo):
    repo = make_repo(BUILD | source("web", "HealthTest", "class HealthTest {}", folder="test"))
    tests = query(repo, "find", "file", "uses", "Health", "--role", "test")
    assert names(tests) == ["web/src/test/java/shop/web/HealthTest.java"]


def test_a_test_that_spells_a_path_tests_its_endpoint(query, make_repo):
    repo = make_repo(BUILD | source("web", "Smoke", 'class Smoke { String url = "/api/items/7"; }', folder="test"))
    for endpoint, expected in (("GET /api/items/{id}", ["web/src/test/java/shop/web/Smoke.java"]), ("GET /health", [])):
        assert names(query(repo, "find", "file", "uses", endpoint, "--role", "test")) == expected


def test_a_member_with_no_node_is_not_said_to_be_absent(cli, make_repo):
    refusal = cli("impact", "Items.shelf", "--repo", make_repo(BUILD))
    assert refusal.code == 2 and "Fields" in refusal.err and "Nothing in this repository" not in refusal.err


def test_a_foreign_key_has_a_direction(cli, query, make_repo):
    schema = """
        CREATE TABLE users (id int PRIMARY KEY);
        CREATE TABLE orders (id int PRIMARY KEY, user_id int REFERENCES users (id));
        CREATE TABLE lines (id int PRIMARY KEY, order_id int REFERENCES orders (id));
    """
    repo = make_repo({"schema.sql": schema, "shop.py": "def run(db): db.execute('SELECT id FROM orders')"})
    assert names(query(repo, "find", "table", "related-to", "orders")) == ["lines", "users"]
    assert names(query(repo, "ask", "which tables have a foreign key to the orders table")) == ["lines"]
    assert names(query(repo, "ask", "orders 表的外键指向哪些表")) == ["users"]


def test_a_table_that_a_mapper_includes_by_a_fragment_is_its_models(query, make_repo):
    mapper = """<mapper namespace="shop.web.Notes"><sql id="table">t_notes</sql>
        <insert id="add" parameterType="shop.web.Note">
            INSERT INTO <include refid="table"/> (title) VALUES (#{title})</insert>
    </mapper>"""
    files = source("web", "Note", "class Note { String title; }") | {"web/src/main/resources/NoteMapper.xml": mapper}
    assert names(query(make_repo(files), "find", "table")) == ["t_notes"]


def test_a_go_library_is_not_taken_for_a_repository_to_clone(query, make_repo):
    module = "module shop\n\nrequire github.com/acme/money v1.0.0\n"
    repo = make_repo({"go.mod": module, "cart/cart.go": 'package cart\n\nimport "github.com/acme/money"\n'})
    assert names(query(repo, "ask", "which files import github.com/acme/money?")) == ["cart/cart.go"]


def test_a_repository_whose_methods_are_a_librarys_is_still_reached(query, make_repo):
    repo = make_repo(
        source("web", "Notes", "interface Notes extends JpaRepository<Object, Long> {}")
        | source("web", "Saving", "interface Saving { void keep(); }")
        | source("web", "Saver", "class Saver implements Saving { Notes notes; public void keep() { notes.flush(); } }")
        | source("web", "Page", "class Page { Saving saving; void post() { saving.keep(); } }")
    )
    assert query(repo, "depends", "Page", "Notes")["yes_no"] == "yes"
    assert names(query(repo, "find", "type", "implemented-by", "Notes")) == ["JpaRepository"]
