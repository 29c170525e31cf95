"""What is one service and what is two, and links that only look likely."""

import pytest
from services.systems import boot, controller, java, kinds, links

FLASK = "from flask import Flask\napp = Flask(__name__)\n"
GO_SERVER = """package main
import "net/http"
func main() { http.HandleFunc("/healthz", nil); http.ListenAndServe(":1", nil) }
"""


@pytest.fixture
def mapped(cli, make_repo):
    return lambda files: cli("services", make_repo(files), "--format", "json").json


def paths(result):
    return {service["name"]: service["path"] for service in result["services"]}


def test_an_image_that_copies_no_source_has_none_of_the_code(mapped):
    files = {
        "requirements.txt": "flask\n",
        "app.py": FLASK,
        "Dockerfile": "FROM python\nCOPY . .\nCMD flask run\n",
        "inbox.Dockerfile": "FROM node\nRUN npm i -g inbox\nCMD inbox\n",
        "compose.yaml": "services:\n  api: {build: .}\n  inbox: {build: {context: ., dockerfile: inbox.Dockerfile}}\n",
    }
    assert paths(mapped(files)) == {"api": ".", "inbox": None}


def test_dockerfiles_that_package_one_program_are_that_program(mapped):
    files = {
        "go.mod": "module ex.org/m\n",
        "main.go": GO_SERVER,
        "packaging/small/Dockerfile": 'FROM golang\nADD . /src\nCMD ["/usr/bin/reader"]\n',
        "packaging/large/Dockerfile": 'FROM golang\nADD . /src\nCMD ["/usr/bin/reader"]\n',
        "contrib/compose.yaml": "services:\n  news: {image: acme/reader}\n",
    }
    assert paths(mapped(files)) == {"news": "."}


def test_a_database_with_one_name_in_compose_and_another_in_kubernetes_is_one(mapped):
    pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: ledger}\nspec: {containers: [{image: postgres}]}\n"
    result = mapped({"compose.yaml": "services:\n  db: {image: postgres}\n", "k8s/pod.yaml": pod})
    assert [{found["name"], *found["aliases"]} for found in result["services"]] == [{"db", "ledger", "postgres"}]


def test_a_driver_is_no_link_to_another_service_s_database(mapped):
    compose = "services:\n  wiki: {image: acme/wiki}\n  wiki-database: {image: postgres}\n"
    assert not links(mapped({"compose.yaml": compose, "requirements.txt": "flask\npsycopg\n", "app.py": FLASK}))


def test_a_health_check_of_an_unknown_host_is_no_link(mapped):
    asks = GO_SERVER + 'func ping(host string) { http.Get("http://" + host + "/healthz") }\n'
    assert not links(mapped({"go.mod": "module ex.org/m\n", "cmd/a/main.go": asks, "cmd/b/main.go": GO_SERVER}))


def test_charts_that_share_a_base_chart_are_separate(mapped):
    files = {}
    for name in ("cart", "tax"):
        files[f"charts/{name}/Chart.yaml"] = f"name: {name}\n"
        files[f"charts/{name}/values.yaml"] = f"backend:\n  image: {{repository: acme/{name}}}\n"
    assert set(kinds(mapped(files))) == {"cart", "tax"}


def test_a_wrapper_may_take_the_path_second(mapped):
    code = """class Client {
        RestTemplate rest;
        Object get(String stage, String path) { return rest.getForObject(hostOf(stage) + path, Object.class); }
        Object order() { return get("live", "orders/{id}"); }
    }"""
    files = boot("portal") | java("portal", "Client", code, "org.springframework.web.client.RestTemplate")
    assert links(mapped(files | boot("admin") | controller("admin", "/orders/{id}"))) == {("portal", "admin"): "http"}


def test_a_database_whose_address_is_not_committed_is_a_gap(cli, make_repo):
    result = cli("services", make_repo(boot("admin", settings="spring.datasource.url: ${URL}")), "--format", "json")
    assert "the address of its database is not in the repository" in str(result.json)


def test_a_nest_client_connects_to_the_service_that_handles_its_pattern(mapped):
    start = "import { NestFactory } from '@nestjs/core';\nNestFactory.create(App);\n"
    library = "import { ClientProxy, MessagePattern } from '@nestjs/microservices';\n"
    files = {
        "front/a.ts": library
        + "class A { constructor(private tasks: ClientProxy) {} a() { this.tasks.send('list') } }",
        "tasks/b.ts": library + "class B { @MessagePattern('list') b() {} }",
    }
    for name in ("front", "tasks"):
        files |= {f"{name}/package.json": f'{{"name": "{name}"}}', f"{name}/main.ts": start}
    assert links(mapped(files)) == {("front", "tasks"): "messaging"}


def test_a_command_that_shares_the_wiring_of_a_server_is_no_service(scan):
    def main(code):
        return f'package main\nimport "shop/wiring"\nfunc main() {{ c := wiring.New(); {code} }}'

    files = {
        "go.mod": "module shop\nrequire github.com/labstack/echo/v4 v4.0.0",
        "wiring/wiring.go": """package wiring
            import "github.com/labstack/echo/v4"
            type Container struct { Web *echo.Echo }
            func New() *Container { return &Container{Web: echo.New()} }""",
        "cmd/web/main.go": main('c.Web.Start(":80")'),
        "cmd/seed/main.go": main("print(c)"),
    }
    assert [node.name for node in scan(files).graph.nodes("service")] == ["web"]
