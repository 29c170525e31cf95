import subprocess
import sys


def names(items):
    return [item["name"] for item in items]


def test_impact_passes_through_an_interface_to_endpoints_and_tests(shop, query):
    impact = query(shop, "impact", "CardGateway.charge")
    assert (names(impact["items"]), names(impact["endpoints"])) == (["OrderService.place"], ["POST /orders"])
    path = ["POST /orders", "OrderController.place", "OrderService.place", "Gateway.charge", "CardGateway.charge"]
    assert names(impact["endpoints"][0]["path"]) == path
    assert [name.rpartition("/")[2] for name in names(impact["tests"])] == ["GatewayTest.java"]


def test_a_shared_base_method_does_not_lead_to_the_users_of_a_sibling(make_repo, query):
    code = """
        class Base:
            def run(self): self.step()
            def step(self): ...
        class Mail(Base):
            def step(self): ...
        class Post(Base):
            def step(self): ...
    """
    users = {f"{name.lower()}.py": f"from base import {name}\ndef go(): {name}().run()" for name in ("Mail", "Post")}
    assert names(query(make_repo({"base.py": code, **users}), "impact", "Mail.step")["files"]) == ["base.py", "mail.py"]


def test_since_takes_the_changed_functions_and_the_users_of_removed_ones(shop, commit, query):
    commit(shop)
    assert "No code has changed" in query(shop, "impact", "--since", "HEAD")["headline"]
    service = shop / "shop-orders/src/main/java/shop/orders/OrderService.java"
    text = service.read_text()
    service.write_text(text.replace("gateway.charge();", ""))
    assert names(query(shop, "impact", "--since", "HEAD")["endpoints"]) == ["POST /orders"]
    service.write_text(text.replace("void list()", "void all()"))
    assert names(query(shop, "impact", "--since", "HEAD")["endpoints"]) == ["GET /orders"]


def test_depends_gives_the_path(shop, query):
    answer = query(shop, "depends", "OrderController", "Gateway")
    assert (answer["yes_no"], names(answer["items"])[-2:]) == ("yes", ["OrderService.place", "Gateway.charge"])
    assert query(shop, "depends", "OrderController", "Gateway", "--direct")["yes_no"] == "no"
    assert [query(shop, "depends", *ends)["yes_no"] for ends in (("shop-orders", "pay"), ("pay", "shop-orders"))] == [
        "yes",
        "no",
    ]


def test_split_names_what_crosses_the_border(shop, query):
    answer = query(shop, "split", "shop-orders")
    assert [(item["name"], item["members"]) for item in answer["uses"]] == [("shop-pay", ["CardGateway", "Gateway"])]
    assert (answer["used_by"], names(answer["own_tables"])) == ([], ["buyer", "orders"])


def test_a_warm_impact_loads_no_parser(shop):
    code = (
        "import sys; from archmate.ui.cli.main import main; main(['impact', 'Order', '--repo', sys.argv[1]]);"
        "print([name for name in sys.modules if name.startswith(('tree_sitter', 'msgspec', 'pydantic'))])"
    )
    runs = [subprocess.check_output([sys.executable, "-c", code, shop], text=True) for _ in range(3)]
    assert runs[-1].endswith("\n[]\n")


def test_a_hook_that_only_a_library_calls_reaches_the_readers_of_its_instance(make_repo, query):
    root = make_repo(
        {
            "schemas.py": """
                from marshmallow import Schema, post_dump
                class Card(Schema):
                    @post_dump
                    def wrap(self, data): return data
                card = Card()
            """,
            "web.py": """
                from flask import Flask
                from schemas import card
                app = Flask(__name__)
                @app.get("/card")
                def show(): return card.dump({})
                @app.get("/ping")
                def ping(): return ""
            """,
        }
    )
    answer = query(root, "impact", "Card.wrap")
    assert names(answer["endpoints"]) == ["GET /card"]
    assert names(answer["endpoints"][0]["path"]) == ["GET /card", "show", "schemas.py", "Card"]
    assert "a library may" in answer["gaps"][0]["text"]
    assert names(query(root, "find", "endpoint", "uses", "Card")["items"]) == ["GET /card"]


def test_since_takes_the_routes_that_a_changed_line_registers(make_repo, commit, query):
    code = """package main
import "github.com/gin-gonic/gin"
func show(c *gin.Context) {}
func main() {
    api := gin.New().Group("/v1")
    api.GET("/cats", show)
    api.GET("/dogs", show)
}
"""
    root = make_repo({"go.mod": "module pets\nrequire github.com/gin-gonic/gin v1.9.0", "main.go": code})
    commit(root)
    (root / "main.go").write_text(code.replace("/cats", "/mice"))
    assert names(query(root, "impact", "--since", "HEAD")["endpoints"]) == ["GET /v1/mice"]
    assert "any callers are not listed: GET /v1/cats." in str(query(root, "impact", "--since", "HEAD")["gaps"])
    (root / "main.go").write_text(code.replace("/v1", "/v2"))
    assert names(query(root, "impact", "--since", "HEAD")["endpoints"]) == ["GET /v2/cats", "GET /v2/dogs"]
