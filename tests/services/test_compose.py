"""Compose files that rest on each other, one program under several commands, and links that are only guessed."""

import pytest
from services.systems import kinds, links

FLASK = "import requests\nfrom flask import Flask\napp = Flask(__name__)\n"


@pytest.fixture
def mapped(cli, make_repo):
    return lambda files: cli("services", make_repo(files), "--format", "json").json


def programs(*names):
    return {
        f"{name}/{file}": text for name in names for file, text in (("app.py", FLASK), ("requirements.txt", "flask"))
    }


def test_a_service_has_what_it_extends_and_the_template_is_no_service(mapped):
    result = mapped(
        programs("shop")
        | {
            "ops/common.yml": "services:\n  base: {build: ../shop, environment: {A: 'redis://one', B: 'redis://old'}}",
            "compose.yaml": "services:\n"
            "  web: {extends: {file: ops/common.yml, service: base}, environment: {B: 'redis://two'}}\n"
            "  one: {image: redis}\n  two: {extends: one}\n  old: {extends: {service: two}}\n",
        }
    )
    assert kinds(result) == {"web": "application", "one": "cache", "two": "cache", "old": "cache"}
    assert (set(links(result)), result["gaps"]) == ({("web", "one"), ("web", "two")}, [])


def test_included_files_are_one_deployment_wherever_they_are(mapped):
    result = mapped(
        programs("shop")
        | {
            "compose.yaml": "include:\n- .ops/stores.yml\n- path: [shop/compose.yaml]\n- absent.yml\n",
            ".ops/stores.yml": "services:\n  db: {image: postgres}\n  bus: {image: nats}\n",
            "shop/compose.yaml": "services:\n  shop: {build: ., environment: {DB: 'postgres://db/shop'}}\n",
        }
    )
    assert (set(kinds(result)), links(result)) == ({"shop", "db", "bus"}, {("shop", "db"): "data"})
    assert [(gap["file"], gap["line"]) for gap in result["gaps"]] == [("compose.yaml", 4)]


def test_files_and_services_that_rest_on_themselves_end(mapped):
    first = "include: [b.yml]\nservices:\n  db: {image: postgres, extends: db}\n"
    result = mapped({"compose.yaml": first, "b.yml": "include: [compose.yaml, b.yml]\n"})
    assert (kinds(result), [gap["line"] for gap in result["gaps"]]) == ({"db": "database"}, [3])


def test_a_compose_file_that_is_passed_over_is_a_gap_and_keeps_the_store_that_only_it_has(mapped):
    whole = "services:\n  shop: {build: shop}\n  pay: {build: pay}\n  db: {image: postgres}\n  bus: {image: nats}\n"
    own = "services:\n  dev: {build: .}\n  devdb: {image: postgres}\n  sessions: {image: redis}\n"
    result = mapped(programs("shop", "pay") | {"compose.yaml": whole, "shop/compose.yaml": own})
    assert set(kinds(result)) == {"shop", "pay", "db", "bus", "sessions"}
    assert [gap["file"] for gap in result["gaps"]] == ["shop/compose.yaml"]


def test_each_subcommand_has_the_program_and_its_own_section_of_the_settings(mapped):
    result = mapped(
        programs("shop")
        | {
            "shop/requirements.txt": "flask\nredis\n",
            "shop/config.yaml": "serve: {cache: 'redis://hot'}\nmail: {queue: 'nats://bus'}\ndb: {url: 'mysql://sql'}",
            "compose.yaml": "services:\n  mailer: {image: acme/all, command: run mail}\n"
            "  shop: {image: acme/all, command: run serve, environment: [DB_URL=mysql://sql]}\n"
            "  sql: {image: mysql}\n  hot: {image: redis}\n  bus: {image: nats}\n",
        }
    )
    assert {found["name"] for found in result["services"] if found["path"] == "shop"} == {"shop", "mailer"}
    assert set(links(result)) == {("shop", "hot"), ("shop", "sql"), ("mailer", "bus")}


@pytest.mark.parametrize(("host", "is_certain"), [("pay:7001", True), ("localhost:7001", False)])
def test_only_a_certain_call_breaks_a_rule_or_closes_a_cycle(cli, make_repo, commit, host, is_certain):
    root = make_repo(
        programs("shop", "pay")
        | {
            "pay/app.py": FLASK + "requests.get('http://shop/cart')\n",
            "compose.yaml": "services:\n  shop: {build: shop}\n  pay: {build: pay, ports: ['7001:7001']}\n",
            "archmate.rules": 'foundation { services { service("shop") { }; service("pay") { calls("shop") } } }',
        }
    )
    commit(root)
    (root / "shop/app.py").write_text(FLASK + f"requests.get('http://{host}/charge')\n")
    outcome = cli("check", root, "--since", "main", "--format", "json")
    changes = outcome.json["since"]
    assert [(call["from"], call["to"]) for call in changes["new_service_calls"]] == [("shop", "pay")]
    assert changes["new_service_cycles"] == ([["pay", "shop"]] if is_certain else [])
    assert [found["rule"] for found in outcome.json["findings"]] == (["service-call"] if is_certain else [])
    assert ("only a guess" in str(outcome.json)) != is_certain


def test_a_database_that_is_built_in_a_programs_folder_is_a_database(mapped):
    compose = "services:\n  shop: {build: shop}\n  ledger: {build: shop/data/pg}\n"
    built = {"shop/data/pg/Dockerfile": "FROM postgres\nADD init.sql /init.d\n", "shop/data/pg/init.sql": ""}
    result = mapped(programs("shop") | built | {"compose.yaml": compose})
    assert kinds(result) == {"shop": "application", "ledger": "database"}


def test_an_image_that_copies_only_tests_is_not_the_program(mapped):
    files = {"requirements.txt": "flask", "app.py": FLASK, "Dockerfile": "FROM python\nCOPY . .\n"}
    files["load.Dockerfile"] = "FROM alpine\nCOPY tests/load/run.sh .\n"
    files["compose.load.yaml"] = "services:\n  bench: {build: {context: ., dockerfile: load.Dockerfile}}\n"
    files["compose.yaml"] = "services:\n  shop: {build: .}\n"
    assert {found["name"]: found["path"] for found in mapped(files)["services"]} == {"shop": ".", "bench": None}


@pytest.mark.parametrize("listing", ["Chart.yaml", "requirements.yaml"])
def test_a_charts_dependencies_are_services_and_its_only_cache_is_the_one_deployed_elsewhere(mapped, listing):
    files = {"chart/Chart.yaml": "name: shop", f"chart/{listing}": "dependencies: [{name: redis}, {name: grafana}]"}
    result = mapped(files | {"compose.yaml": "services:\n  hot: {image: redis}\n"})
    assert kinds(result) == {"hot": "cache", "grafana": "monitoring"}


def test_a_file_that_is_laid_over_another_adds_its_service_to_that_deployment(mapped):
    base = "services:\n  shop: {build: shop}\n  db: {image: postgres}\n"
    extra = "services:\n  indexer: {build: shop, depends_on: [db]}\n"
    result = mapped(programs("shop") | {"compose.yaml": base, "compose.extra.yaml": extra})
    assert (set(kinds(result)), set(links(result))) == ({"shop", "indexer", "db"}, {("indexer", "db")})
