"""What crosses from one service to another: messages, remote calls and gateways."""

import pytest
from services.systems import boot, controller, edges, java, links

SENDER = 'class Sender { KafkaTemplate<String, String> k; void send() { k.send("paid", ""); } }'
ROUTES = """
spring.cloud.gateway.routes:
  - uri: http://orders:8080
    predicates: [Path=/orders/**]
    filters:
      - AddRequestHeader=Key, hunter2
      - CheckToken
"""


def names(items):
    return {item["name"] for item in items}


def edit(file, old, new):
    file.write_text(file.read_text().replace(old, new))


@pytest.fixture
def messaging(make_repo):
    files = boot("orders") | boot("mail") | boot("stock")
    files |= java("orders", "Sender", SENDER, "org.springframework.kafka.core.KafkaTemplate")
    listener = 'class Mailer { @KafkaListener(topics = "paid") void hear() {} }'
    return make_repo(files | java("mail", "Mailer", listener, "org.springframework.kafka.annotation.KafkaListener"))


@pytest.fixture
def fronted(make_repo):
    gateway = boot("edge", "org.springframework.cloud:spring-cloud-starter-gateway", settings=ROUTES)
    return make_repo(
        gateway | boot("orders") | controller("orders", "/orders") | boot("x") | controller("x", "/x", "X")
    )


def test_services_meet_at_a_broker_that_is_not_deployed(cli, messaging):
    result = cli("services", messaging, "--format", "json").json
    assert links(result) == {("orders", "kafka"): "messaging", ("mail", "kafka"): "messaging"}
    uses = {(use["service"], use["action"], use["topic"]) for use in result["topics"]}
    assert uses == {("orders", "publishes", "paid"), ("mail", "consumes", "paid")}
    assert "Consumed by" in cli("services", messaging).out


def test_a_consumer_depends_on_the_publisher(cli, messaging, monkeypatch):
    monkeypatch.chdir(messaging)
    assert names(cli("impact", "Sender", "--format", "json").json["services"]) == {"orders", "mail"}
    assert (
        "mail depends on orders indirectly: Mailer.hear -> paid -> Sender.send" in cli("depends", "mail", "orders").out
    )
    assert cli("depends", "stock", "orders", "--format", "json").json["yes_no"] == "no"
    assert names(cli("find", "service", "uses", "orders", "--format", "json").json["items"]) == {"mail"}


def test_a_topic_that_is_no_longer_published_is_named_with_its_consumer(cli, messaging, commit):
    commit(messaging)
    edit(messaging / "orders/src/main/java/shop/Sender.java", '"paid"', '"settled"')
    out = cli("check", messaging, "--since", "HEAD").out
    assert "orders is no longer seen to publish paid" in out
    assert "consumed by mail" in out
    assert "2 services: mail, orders" in out
    assert "orders now publishes settled" in out


def test_open_endpoints_say_that_the_gateway_was_not_judged(cli, fronted, monkeypatch):
    monkeypatch.chdir(fronted)
    said = "edge may protect 1 open endpoint of orders: its filters (AddRequestHeader, CheckToken) were not judged"
    for command in (["endpoints"], ["find", "endpoint", "--access", "open"]):
        assert said in " ".join(cli(*command).out.split())
    assert "gateway" not in cli("endpoints", "--path", "/x").out


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("      - CheckToken\n", "", "It has lost CheckToken"),
        ("hunter2", "hunter3", "the arguments of its filters differ"),
        ("/orders/**", "/shop/**", "new: edge /shop -> orders"),
    ],
)
def test_a_changed_gateway_route_is_reported(cli, fronted, commit, old, new, said):
    commit(fronted)
    assert "Gateway routes" not in cli("check", fronted, "--since", "HEAD").out
    edit(fronted / "edge/src/main/resources/application.yml", old, new)
    out = cli("check", fronted, "--since", "HEAD").out
    assert said in out
    assert "hunter" not in out


GRPC_CLIENTS = {
    "java": boot("cart")
    | java("cart", "Cart", "class Cart { PricesGrpc.PricesBlockingStub s; void total() { s.quote(1); } }", "io.grpc.*"),
    "python": {
        "cart/Dockerfile": "FROM python\nCMD python cart.py",
        "cart/cart.py": "import grpc, shop_pb2_grpc\nclass Cart:\n  def total(self, stub): stub.Quote(1)\n"
        "Cart().total(shop_pb2_grpc.PricesStub(None))",
    },
}


@pytest.mark.parametrize("client", GRPC_CLIENTS)
def test_a_grpc_call_reaches_the_method_of_its_name(cli, make_repo, monkeypatch, client):
    server = "class Prices extends PricesGrpc.PricesImplBase { public void quote(int a) {} public void other() {} }"
    monkeypatch.chdir(make_repo(GRPC_CLIENTS[client] | boot("prices") | java("prices", "Prices", server, "io.grpc.*")))
    assert names(cli("impact", "Prices.quote", "--format", "json").json["services"]) == {"cart", "prices"}
    assert names(cli("find", "function", "calls", "Prices.quote", "--format", "json").json["items"]) == {"Cart.total"}
    assert names(cli("impact", "Prices.other", "--format", "json").json["services"]) == {"prices"}


def test_a_grpc_server_is_the_object_that_is_registered(scan):
    server = (
        'package main\nimport pb "shop/proto"\ntype prices struct{}\nfunc (p *prices) Quote(a int) {}\n'
        "func main() { pb.RegisterPricesServer(nil, &prices{}) }"
    )
    files = {"prices/go.mod": "module prices", "prices/main.go": server, "prices/Dockerfile": "FROM golang\nCMD prices"}
    assert ("Cart.total", "prices.Quote") in edges(scan(files | GRPC_CLIENTS["java"]), "requests")


def test_a_dubbo_call_reaches_the_provider_when_the_interface_is_elsewhere(scan):
    dubbo = "org.apache.dubbo.config.annotation.*"
    files = java("cart", "Cart", "class Cart { @DubboReference StockApi s; void add() { s.hold(); } }", dubbo)
    files |= java("stock", "Stock", "@DubboService class Stock implements StockApi { public void hold() {} }", dubbo)
    assert ("Cart.add", "Stock.hold") in edges(scan(files | boot("cart") | boot("stock")), "requests")


@pytest.mark.parametrize("place", ["working_dir: /site, volumes: ['./client:/site']", "working_dir: /app/client"])
def test_a_command_in_another_programs_folder_runs_that_program(cli, make_repo, place):
    files = {
        "Dockerfile": "FROM python\nCOPY . .\nCMD flask run",
        "pyproject.toml": "[project]\nname = 'shop'\ndependencies = ['flask']",
        "app.py": "from flask import Flask\nimport requests\napp = Flask('a')\nrequests.get('https://tax.example.org/a')",
        "client/package.json": '{"name": "client", "dependencies": {"react-scripts": "5"}}',
        "client/index.js": "export {}",
        "compose.yml": "services:\n  api: {image: shop, build: .}\n"
        f"  pages: {{image: shop, command: npm start, {place}}}",
    }
    result = cli("services", make_repo(files), "--format", "json").json
    built = {service["name"]: service["path"] for service in result["services"] if service["path"]}
    assert built == {"api": ".", "pages": "client"}
    assert set(links(result)) == {("api", "tax.example.org")}
