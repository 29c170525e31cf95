"""What is one service and what is two, and links that only look likely."""

import json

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


def test_tools_and_suites_of_tests_are_no_applications(mapped):
    images = {"pgadmin": "dpage/pgadmin4", "billing": "shop/billing", "stock": "shop/stock"}
    compose = "services:\n" + "".join(f"  {name}:\n    image: {image}\n" for name, image in images.items())
    result = mapped({**boot("orders"), **boot("browser-checks", "io.cucumber:cucumber-java"), "compose.yml": compose})
    assert kinds(result) == dict.fromkeys(["orders", "billing", "stock"], "application") | {"pgadmin": "other"}


def test_pages_with_a_database_of_their_own_are_an_application(mapped):
    def package(name, *libraries):
        listed = json.dumps({"name": name, "dependencies": dict.fromkeys(libraries, "1")})
        return {f"{name}/package.json": listed, f"{name}/app/page.tsx": "export default function Page() {}"}

    result = mapped(package("shop", "next", "@prisma/client") | package("site", "next"))
    assert kinds(result) == {"shop": "application", "site": "frontend"}


def test_why_a_request_is_not_resolved_is_said_in_chinese(cli, make_repo):
    code = FLASK + "import requests\ndef a(url):\n    requests.get(url.target)\n    requests.get(url.host + '/stock')\n"
    shown = cli("services", make_repo({"app.py": code}), "--lang", "zh").out
    assert "其 URL 是运行时算出的" in shown and "GET /stock 与任何接口都不匹配" in shown


def test_one_program_under_several_names_runs_the_folder_of_each(mapped):
    compose = "services:\n" + "".join(f"  {name}: {{build: ., command: {name[:3]}}}\n" for name in ("website", "geo"))
    files = {
        "go.mod": "module ex.org/m\n",
        "Dockerfile": "FROM golang\nCOPY . .\n",
        "compose.yaml": compose,
        "main.go": GO_SERVER.replace('import "net/http"', 'import ("net/http"; _ "ex.org/m/web")'),
        "web/web.go": 'package web\nimport "net/http"\nfunc Ask() { http.Get("http://geo/near") }\n',
    }
    assert links(mapped(files)) == {("website", "geo"): "http"}


def test_one_store_and_one_proxy_go_by_several_names(mapped):
    pod = "apiVersion: v1\nkind: Pod\nmetadata: {{name: {}}}\nspec: {{containers: [{{image: {}}}]}}\n---\n"
    files = {
        "edge-proxy/Dockerfile": "FROM envoyproxy/envoy\nCMD envoy\n",
        "compose.yaml": "services:\n  session-db: {image: redis}\n  edge-proxy: {image: acme/shop-edge-proxy:1}\n",
        "k8s/pods.yaml": pod.format("shop-session", "redis")
        + pod.format("prices", "redis")
        + pod.format("edge", "acme/shop-edge-proxy:2"),
    }
    result = mapped(files)
    assert sorted(kinds(result).values()) == ["cache", "cache", "gateway"] and "prices" in kinds(result)
    assert "edge-proxy" in paths(result).values()


def test_a_compose_file_for_work_on_one_program_adds_nothing_to_a_larger_deployment(mapped):
    own = {
        "api/requirements.txt": "flask\n",
        "api/app.py": FLASK,
        "api/compose.yaml": "services:\n  api: {build: ., depends_on: [stub]}\n  stub: {image: postgres}\n",
    }
    whole = "services:\n  api: {build: api}\n  db: {image: postgres}\n  cache: {image: redis}\n"
    assert set(kinds(mapped(own))) == {"api", "stub"}
    assert set(kinds(mapped(own | {"compose.yaml": whole}))) == {"api", "db", "cache"}


def test_a_container_that_must_finish_first_is_no_service(mapped):
    waits = "{migrate: {condition: service_completed_successfully}}"
    compose = f"services:\n  api: {{image: acme/api, depends_on: {waits}}}\n  migrate: {{image: acme/api}}\n"
    assert set(kinds(mapped({"compose.yaml": compose}))) == {"api"}


def test_values_of_a_chart_name_each_other(mapped):
    values = """
names: {stock: stock, token: stock}
stock: {image: acme/stock}
wait: {image: other/wait-for}
report:
  cronJob: {jobTemplate: {container: {image: acme/report, env: {STOCK_HOST: "{{ .Values.names.stock }}"}}}}
mail: {image: acme/mail, env: {A_HOST: "{{ .Values.names.token }}", B_HOST: "{{ include `stock:80` . }}"}}
"""
    result = mapped({"chart/Chart.yaml": "name: shop\n", "chart/values.yaml": values, "stock/app.py": FLASK})
    assert links(result) == {("report", "stock"): "address"} and "wait" not in kinds(result)


def test_traefik_leads_to_the_containers_that_ask_for_it(mapped):
    compose = """services:
  edge: {image: "traefik:v3"}
  shop: {image: acme/shop, labels: ["traefik.http.routers.shop.rule=Path(`/`)"]}
  hidden: {image: acme/hidden, labels: {traefik.enable: false}}
"""
    assert links(mapped({"compose.yaml": compose})) == {("edge", "shop"): "route"}


def test_sidecars_and_the_image_that_a_new_chart_starts_with_are_no_services(mapped):
    files = {
        "api/app.py": FLASK,
        "api/Dockerfile": "FROM python\nCOPY . .\n",
        "compose.yaml": "services:\n  api: {build: api}\n  mesh: {image: some/mesh, network_mode: 'service:api'}\n",
        "chart/Chart.yaml": "name: shop\n",
        "chart/values.yaml": "image: {repository: nginx, tag: ''}\n",
    }
    assert paths(mapped(files)) == {"api": "api"}


def test_a_shared_file_of_settings_or_libraries_does_not_link_all_that_have_it(mapped):
    files = {
        "go.mod": "module ex.org/m\nrequire github.com/lib/pq v1.0.0\n",
        "cmd/till/main.go": GO_SERVER,
        "cmd/stock/main.go": GO_SERVER,
        "a.env": "TILL_ADDR=till:80\n",
        "compose.yaml": "services:\n  db: {image: postgres, env_file: a.env}\n  b: {image: redis, env_file: a.env}\n",
    }
    assert links(mapped(files)) == {}


def pod(name, image, kind="Pod"):
    template = {"metadata": {"name": name, "labels": {"app": "shop"}}, "spec": {"containers": [{"image": image}]}}
    body = template if kind == "Pod" else {"spec": {"jobTemplate": {"spec": {"template": template}}}}
    return json.dumps({"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, **body}) + "\n---\n"


def test_chores_and_second_versions_are_no_services(mapped):
    compose = "services:\n  files: {image: minio/minio}\n  bucket: {image: 'minio/mc:1', depends_on: [files]}\n"
    pods = pod("shop-v1", "acme/shop:1") + pod("shop-v2", "acme/shop:2") + pod("backup", "postgres:17", "CronJob")
    assert set(kinds(mapped({"compose.yaml": compose, "k8s/pods.yaml": pods}))) == {"files", "shop-v1"}


def test_a_numbered_container_is_its_service_and_waiting_for_kafka_is_no_link_to_zookeeper(mapped):
    compose = """services:
  zoo: {image: zookeeper}
  bus: {image: apache/kafka}
  till: {image: acme/till, depends_on: [zoo, bus]}
  watch: {image: acme/watch, environment: ["TARGET=shop-till-1:80"]}
"""
    assert set(links(mapped({"compose.yaml": compose}))) == {("till", "bus"), ("watch", "till")}


def test_stores_on_the_host_of_a_cluster_are_told_apart(mapped):
    hosts = "[MYSQL_HOST=host.minikube.internal, MONGO_HOST=host.minikube.internal]"
    result = mapped({"compose.yaml": f"services:\n  till: {{image: acme/till, environment: {hosts}}}\n"})
    assert set(links(result)) == {("till", "mysql"), ("till", "mongodb")}


def test_an_upstream_that_is_filled_in_later_is_no_host(mapped):
    settings = "upstream pool {\n  ${SERVERS}\n}\nlocation / {\n  proxy_pass http://pool/;\n}\n"
    result = mapped({"edge/Dockerfile": "FROM nginx\nEXPOSE 80\n", "edge/nginx.conf": settings})
    assert set(kinds(result)) == {"edge"} and "a route whose target is not known" in json.dumps(result)


def test_an_image_beside_its_own_code_is_not_a_program_that_its_command_happens_to_name(mapped):
    files = {
        "till/requirements.txt": "flask\n",
        "till/app.py": FLASK,
        "stock/src/main.rs": "fn main() {}\n",
        "stock/Dockerfile": "FROM rust\nCOPY src src\nCMD /till/run\n",
    }
    assert paths(mapped(files)) == {"till": "till", "stock": "stock"}


def test_a_main_package_that_is_left_out_is_a_gap_unless_it_is_deployed(mapped):
    unknown = 'package main\nimport "ex.org/rpc"\nfunc main() { rpc.Start() }\n'
    files = {"go.mod": "module ex.org/m\n", "cmd/web/main.go": GO_SERVER, "cmd/tasks/main.go": unknown}
    assert [(gap["file"], gap["line"]) for gap in mapped(files)["gaps"]] == [("cmd/tasks/main.go", 3)]
    assert mapped(files | {"compose.yaml": "services:\n  tasks: {image: acme/tasks}\n"})["gaps"] == []
