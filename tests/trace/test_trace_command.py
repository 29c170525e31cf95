import pytest

SHOP = """
    import sqlite3
    from fastapi import Depends, FastAPI
    from typing import Annotated
    app = FastAPI()
    class Ledger:
        def record(self): db.execute("INSERT INTO ledger VALUES (1)")
        def describe(self): return "ledger"
    def current_user(): return db.execute("SELECT * FROM users")
    User = Annotated[dict, Depends(current_user)]
    def rename(): db.execute("UPDATE owners SET name = ?")
    @app.put("/owners/{id}")
    def update(user: User, plugin):
        rename()
        plugin.describe()
        plugin.record()
"""


@pytest.fixture
def shop(make_repo):
    return make_repo({"shop.py": SHOP})


def test_an_endpoint_gives_its_tables_with_their_paths_and_only_the_gaps_that_matter(cli, shop):
    result = cli("trace", "PUT /owners/{id}", "--repo", shop, "--format", "json").json
    assert [(table["name"], table["writes"]) for table in result["tables"]] == [("owners", True), ("users", False)]
    path = [(step["name"], step["line"]) for step in result["tables"][0]["path"]]
    assert path == [("PUT /owners/{id}", 12), ("update", 12), ("rename", 14), ("owners", 11)]
    assert [(gap["name"], gap["line"]) for gap in result["gaps"]] == [("record", 16)]
    assert result["topics"] == result["requests"] == []


def test_a_table_gives_the_endpoints_that_reach_it(cli, shop):
    result = cli("trace", "OWNERS", "--repo", shop, "--format", "json").json
    assert [entry["name"] for entry in result["entry_points"]] == ["PUT /owners/{id}"]


def test_text_in_both_languages_and_an_unknown_target(cli, shop):
    assert "update > rename > owners" in cli("trace", "update", "--repo", shop).out
    assert "写入 owners" in cli("trace", "update", "--repo", shop, "--lang", "zh").out
    assert "No table" in cli("trace", "describe", "--repo", shop).out
    mistyped = cli("trace", "renam", "--repo", shop)
    assert (mistyped.code, "rename" in mistyped.err) == (2, True)


def test_requests_and_topics_lead_to_the_tables_of_other_services(cli, make_repo):
    def service(name, source):
        return {
            f"{name}/pom.xml": "<project><build><plugins><plugin><artifactId>spring-boot-maven-plugin</artifactId>"
            "</plugin></plugins></build></project>",
            f"{name}/src/main/resources/application.properties": f"spring.application.name={name}",
            f"{name}/src/main/java/{name}/App.java": f"""package {name};
                import org.springframework.web.bind.annotation.*; import org.springframework.kafka.core.KafkaTemplate;
                import org.springframework.cloud.openfeign.FeignClient;
                import org.springframework.kafka.annotation.KafkaListener;
                import org.springframework.boot.autoconfigure.SpringBootApplication;
                @SpringBootApplication class App {{}} {source}""",
        }

    shop = """@FeignClient(name = "stock") interface Stock { @PostMapping("/holds") void hold(); }
        @RestController class Orders { Stock stock; KafkaTemplate<String, String> kafka;
          @PostMapping("/orders") void place() { stock.hold(); kafka.send("placed", "x"); } }"""
    stock = """@RestController class Holds {
        @PostMapping("/holds") void hold() { jdbc.update("INSERT INTO holds VALUES (1)"); }
        @KafkaListener(topics = "placed") void count(String order) { jdbc.query("SELECT * FROM counts"); } }"""
    repo = make_repo(service("shop", shop) | service("stock", stock))
    result = cli("trace", "POST /orders", "--repo", repo, "--format", "json").json
    found = {key: [item["name"] for item in result[key]] for key in ("tables", "topics", "requests")}
    assert found == {"tables": ["holds", "counts"], "topics": ["placed"], "requests": ["POST /holds"]}
