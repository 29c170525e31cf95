import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from services.systems import boot, controller, java, kinds, links, pom

from archmate.extractors.deployment.addresses import addresses_in
from archmate.extractors.deployment.documents import MalformedError, flattened, parse_yaml
from archmate.extractors.deployment.ownership import Ownership

FLASK = "from flask import Flask\napp = Flask(__name__)\n"
COMPOSE = """
services:
  web:
    build: ../storefront
    environment: ["BILLING_URL=http://${BILLING}:8000", "CORS_ORIGINS=http://store:1"]
  billing:
    build: {context: .., dockerfile: billing/Dockerfile}
    depends_on: [store]
  store:
    image: postgres:17
    container_name: shop-db
"""
SHOP = {
    "deploy/compose.yaml": COMPOSE,
    "deploy/.env": "BILLING=billing\n",
    "storefront/requirements.txt": "flask\n",
    "storefront/app.py": FLASK,
    "billing/Dockerfile": "FROM ruby:3\nCOPY billing /app\nCMD ruby app.rb\n",
    "billing/app.rb": "DB = connect('postgres://shop-db/bills')\n",
}


@pytest.fixture
def mapped(cli, make_repo):
    return lambda files: cli("services", make_repo(files), "--format", "json").json


def workload(name, image, container=""):
    return f"""---
apiVersion: apps/v1
kind: Deployment
metadata: {{name: {name}}}
spec:
  template:
    metadata: {{labels: {{app: {name}}}}}
    spec: {{containers: [{{name: main, image: "{image}", {container}}}]}}
"""


def test_compose_joins_a_container_to_its_folder_also_in_a_language_that_is_not_read(mapped):
    result = mapped(SHOP)
    assert [(found["name"], found["path"], found["kind"]) for found in result["services"]] == [
        ("billing", "billing", "application"),
        ("web", "storefront", "application"),
        ("store", None, "database"),
    ]
    assert "storefront" in result["services"][1]["aliases"]
    assert links(result) == {("web", "billing"): "http", ("billing", "store"): "data"}
    assert result["links"][1]["evidence"] == [{"file": "deploy/compose.yaml", "line": 5}]


def test_line_endings_and_a_byte_order_mark_change_nothing(mapped):
    assert mapped({path: f"\ufeff{text}".replace("\n", "\r\n").encode() for path, text in SHOP.items()}) == mapped(SHOP)


def test_a_shared_config_map_links_only_the_services_that_read_the_key(mapped):
    shared = "envFrom: [{configMapRef: {name: addresses}}]"
    manifests = "".join(workload(name, f"acme/shop-{name}:1", shared) for name in ("cart", "users", "prices"))
    manifests += "---\n{apiVersion: v1, kind: Service, metadata: {name: pricing}, spec: {selector: {app: prices}}}\n"
    manifests += (
        "---\n"
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: addresses}, data: {PRICES_ADDR: "
        "'pricing.shop.svc:80'}}"
    )
    files = {
        f"{name}/{file}": text
        for name in ("cart", "users", "prices")
        for file, text in (("app.py", FLASK), ("requirements.txt", "flask"))
    }
    result = mapped(files | {"k8s/all.yaml": manifests, "cart/settings.py": "ADDRESS = read('PRICES_ADDR')"})
    assert list(kinds(result)) == ["cart", "prices", "users"]
    assert links(result) == {("cart", "prices"): "address"}


def test_two_workloads_of_one_program_are_two_services(mapped):
    files = {"shop/app.py": FLASK, "shop/requirements.txt": "flask"}
    result = mapped(files | {f"k8s/{name}.yaml": workload(name, "acme/shop") for name in ("shop", "worker")})
    assert [(found["name"], found["path"]) for found in result["services"]] == [("shop", "shop"), ("worker", "shop")]


def test_helm_values_give_services_and_templates_give_gaps(mapped):
    values = "api: {image: {repository: acme/api}, env: [{name: QUEUE, value: 'amqp://bus'}]}\nbus: {image: rabbitmq}\n"
    values += "old: {enabled: false, image: acme/old}"
    template = "kind: Deployment\nmetadata:\n  name: {{ .Release.Name }}\n"
    result = mapped({"chart/Chart.yaml": "name: shop", "chart/values.yaml": values, "chart/templates/a.yaml": template})
    assert links(result) == {("api", "bus"): "messaging"}
    assert kinds(result) == {"api": "application", "bus": "broker"}
    assert [(gap["file"], gap["line"]) for gap in result["gaps"]] == [("chart/templates/a.yaml", 3)]


def test_a_config_server_serves_each_application_its_own_file_and_the_shared_one(mapped):
    client = "org.springframework.cloud:spring-cloud-starter-config"
    files = boot("settings", "org.springframework.cloud:spring-cloud-config-server") | boot("users", client)
    files |= boot("orders", client, "org.springframework.boot:spring-boot-starter-amqp")
    files["settings/src/main/resources/shared/application.yml"] = "spring.rabbitmq.host: localhost"
    files["settings/src/main/resources/shared/orders-prod.yml"] = "spring.datasource.url: jdbc:mysql://db.acme.io/o"
    files["compose.yml"] = "services: {bus: {image: rabbitmq}}"
    result = mapped(files)
    assert links(result) == {
        ("orders", "settings"): "config",
        ("users", "settings"): "config",
        ("orders", "bus"): "messaging",
        ("orders", "db.acme.io"): "data",
    }
    assert [found["name"] for found in result["services"] if found["external"]] == ["db.acme.io"]


def test_each_main_package_is_a_program_of_the_packages_that_it_imports(scan):
    serve = 'package main\nimport ("net/http"; "shop/{0}")\nfunc main() {{ {0}.Run(); http.ListenAndServe("", nil) }}'
    files = {"go.mod": "module shop", "cmd/tool/main.go": "package main\nfunc main() {}"}
    for name in ("cart", "stock"):
        files |= {f"cmd/{name}d/main.go": serve.format(name), f"{name}/run.go": f"package {name}\nfunc Run() {{}}"}
    services = list(scan(files).graph.nodes("service"))
    assert [service.name for service in services] == ["cartd", "stockd"]
    assert [service.name for service in Ownership(services).services_of("stock/run.go")] == ["stockd"]


def test_several_repositories_are_one_system(cli, make_repo):
    deploy = make_repo(
        {"compose.yml": "services: {shop: {image: acme/orders, depends_on: [db]}, db: {image: mongo}}"}, "ops"
    )
    caller = "import requests\n" + FLASK + "def load(): requests.get('http://orders/orders/1')"
    pages = make_repo({"app.py": caller, "requirements.txt": "flask\nrequests"}, "pages")
    orders = make_repo(boot("orders") | controller("orders", "/orders/{id}"), "backend")
    result = cli("services", deploy, pages, orders, "--format", "json").json
    assert links(result) == {("pages", "orders"): "http", ("orders", "db"): "startup"}
    assert result["links"][1]["evidence"] == [{"file": "pages/app.py", "line": 4}]
    assert "could not be told apart" in cli("services", pages, make_repo(SHOP, "pages")).err


def test_an_edit_of_settings_or_of_code_is_seen(cli, make_repo):
    root = make_repo(SHOP)
    assert ("web", "store") not in links(cli("services", root, "--format", "json").json)
    (root / "storefront/db.py").write_text("import psycopg\npsycopg.connect(host='store')")
    assert ("web", "store") in links(cli("services", root, "--format", "json").json)
    (root / "deploy/.env").write_text("BILLING=elsewhere")
    assert ("web", "billing") not in links(cli("services", root, "--format", "json").json)


@pytest.mark.parametrize(
    "text", ["services:\n  a: [", "[" * 5000, "a: *missing\n\tb", b"\x00\xff", "services: {a: {image: x"]
)
def test_broken_yaml_is_a_gap(mapped, text):
    result = mapped(SHOP | {"docker-compose.yml": text})
    assert [gap["file"] for gap in result["gaps"]] == ["docker-compose.yml"]
    assert len(result["services"]) == 3


def test_aliases_that_multiply_are_bounded(mapped):
    bomb = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 30))
    assert len(mapped(SHOP | {"storefront/config.yml": bomb})["services"]) == 3


@pytest.mark.parametrize(
    "password", ["hunter2x", "hunter2x@a/b", "a/hunter2x", "a#hunter2x", "1/hunter2x", "hunter2x:99"]
)
@pytest.mark.parametrize("command", ["services", "graph", "intro"])
def test_credentials_appear_in_no_result(cli, make_repo, command, password):
    settings = f"spring.data.mongodb.uri: 'mongodb://root:{password}@db.acme.io/x?key={password}'\n"
    settings += f"spring.redis.password: '{password}'\npay.url: 'https://root:{password}@pay.acme.io/v1'"
    call = (
        f'class Pay {{ @Value("${{pay.url}}") String url; RestTemplate rest; '
        f'void pay() {{ rest.delete(url); rest.delete(base() + "/hook/{password}"); }} }}'
    )
    files = (
        boot("orders", settings=settings)
        | boot("users")
        | java("orders", "Pay", call, "org.springframework.web.client.*")
    )
    out = cli(command, make_repo(files), "--format", "json").out
    assert "db.acme.io" in out
    assert "pay.acme.io" in out
    assert "hunter2x" not in out


@given(st.text(st.characters(categories=["L", "N", "P", "S"], exclude_characters="'\"<>"), max_size=12))
def test_no_part_of_a_password_is_taken_for_a_host(password):
    found = addresses_in("url", f"postgres://me:{password}@db:5432/shop")
    assert [address[1:] for address in found] == [("db", "5432", "/shop")]


@given(
    st.recursive(st.text("ab :#'", max_size=4), lambda inner: st.lists(inner) | st.dictionaries(st.text("ab"), inner))
)
def test_yaml_gives_back_what_was_written(value):
    assert parse_yaml(json.dumps(value)) == [value]


@given(st.text("ab:-[]{}&*<, \n", max_size=40))
def test_any_text_is_parsed_or_refused(text):
    try:
        settings = flattened(parse_yaml(text), "a.yml")
    except MalformedError as error:
        settings = [error]
    assert all(1 <= found.line <= text.count("\n") + 2 for found in settings)


def test_intro_and_layers_lead_with_the_services(cli, make_repo):
    root = make_repo(boot("orders", settings="users.url: http://users") | boot("users") | controller("users", "/users"))
    for command in ("intro", "layers"):
        text = cli(command, root).out
        assert text.startswith("shop-orders: system of several services")
        assert "orders application users" in " ".join(text.split())
    assert "n0 --" in cli("services", root, "--format", "mermaid").out


def test_one_application_of_several_modules_is_a_modular_monolith(cli, make_repo):
    modules = ("orders", "users", "stock")
    files = boot("server", *(f"shop:{name}" for name in modules))
    for name in modules:
        files |= {f"{name}/pom.xml": pom(name)} | controller(name, f"/{name}", name.title())
    assert cli("intro", make_repo(files), "--format", "json").json["kind"] == "modular monolith"
    assert cli("intro", make_repo(boot("a") | controller("a", "/a")), "--format", "json").json["system"] is None


def test_a_launcher_of_an_application_is_no_second_service(cli, make_repo):
    files = boot("server") | controller("server", "/books") | boot("desktop", "shop:server")
    assert cli("intro", make_repo(files), "--format", "json").json["system"] is None
    files |= controller("desktop", "/windows", "Windows")
    assert cli("intro", make_repo(files), "--format", "json").json["kind"] == "system of several services"


_KEYS = "services a image build context environment env_file depends_on links ports volumes networks command apiVersion"
_KEYS += " kind metadata name spec template containers env envFrom selector labels data items dependencies value"
_SCALARS = st.sampled_from(["a", "a:b", "Deployment", "Service", "ConfigMap", "../..", "${", "", None, 1])
_ANYTHING = st.recursive(
    _SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(_KEYS.split()), inner)
)


@given(st.dictionaries(st.sampled_from(_KEYS.split()), _ANYTHING, max_size=8))
def test_deployment_files_of_any_shape_are_mapped(mapped, part):
    pod = {"metadata": part, "spec": part | {"containers": [part | {"image": "acme/b"}]}}
    documents = {
        "compose.yml": {"services": {"a": part | {"image": "acme/a"}}},
        "k8s/b.yml": {"apiVersion": "v1", "kind": "Deployment", "metadata": {"name": "b"}, "spec": {"template": pod}},
        "k8s/c.yml": {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "b"}} | part,
        "chart/Chart.yaml": part,
        "chart/values.yaml": part,
    }
    result = mapped({path: json.dumps(document) for path, document in documents.items()})
    assert "b" in {name for found in result["services"] for name in (found["name"], *found["aliases"])}


def test_charts_that_nest_their_image_under_one_key_stay_apart(mapped):
    files = {f"{name}/Chart.yaml": f"name: {name}" for name in ("store", "bus")}
    files |= {"store/values.yaml": "container: {image: mongo}", "bus/values.yaml": "container: {image: nats}"}
    assert kinds(mapped(files)) == {"store": "database", "bus": "broker"}


def test_routes_and_deployments_that_are_not_read_are_gaps(mapped):
    files = {
        "compose.yaml": "services:\n  web:\n    image: acme/web\n    extends: base\n    labels: [traefik.enable=true]",
        "k8s/in.yaml": "apiVersion: networking.k8s.io/v1\nkind: Ingress\n---\napiVersion: v1\nkind: VirtualService",
        "infra/main.tf": "",
        "infra/variables.tf": "",
        "app.py": FLASK,
    }
    assert sorted((gap["file"], gap["line"]) for gap in mapped(files)["gaps"]) == [
        ("compose.yaml", 4),
        ("compose.yaml", 5),
        ("infra/main.tf", 1),
        ("k8s/in.yaml", 2),
        ("k8s/in.yaml", 5),
    ]


def test_a_usual_port_names_a_database_only_for_a_service_with_its_driver(mapped):
    files = {"app.py": FLASK, "app.ini": "[database]\nHost = 127.0.0.1:3306", "requirements.txt": "flask"}
    assert "database" not in kinds(mapped(files)).values()
    assert kinds(mapped(files | {"requirements.txt": "flask\npymysql"}))["mysql"] == "database"


def test_a_gorm_dialect_counts_as_its_driver(mapped):
    main = 'package main\nimport "net/http"\n{}\nfunc main() {{ http.ListenAndServe(":80", nil) }}'
    files = {"go.mod": "module zoo", "app.ini": "[database]\nHost = 127.0.0.1:3306", "main.go": main.format("")}
    assert "database" not in kinds(mapped(files)).values()
    files["main.go"] = main.format('import _ "github.com/jinzhu/gorm/dialects/mysql"')
    assert kinds(mapped(files))["mysql"] == "database"


def test_a_container_that_two_files_build_is_not_also_the_module_of_its_name(cli, make_repo):
    compose = "services:\n  api:\n    build: .\n"
    files = {"compose.yaml": compose, "compose.override.yaml": compose, "Dockerfile": "FROM tomcat\nCOPY . .\nCMD run"}
    files |= {f"{folder}pom.xml": "<project/>" for folder in ("", "api/")} | {"api/src/main/java/A.java": "class A {}"}
    services = cli("services", make_repo(files), "--format", "json").json["services"]
    assert [(service["name"], service["path"]) for service in services] == [("api", ".")]
