import pytest
from services.systems import boot, controller, edges, java, links, pom

ORDERS = boot("orders", settings="server.port: 8081") | controller("orders", "/orders/{id}")
FIND = "GET /orders/{id}"
SPRING = ("org.springframework.web.client.*", "org.springframework.web.reactive.function.client.WebClient")
FEIGN = ("org.springframework.cloud.openfeign.FeignClient", "org.springframework.web.bind.annotation.*")


def spring(code, settings=""):
    return boot("caller", settings=settings) | java("caller", "Client", code, *SPRING, *FEIGN)


def python(code):
    app = "from flask import Flask\napp = Flask(__name__)"
    return {"caller/requirements.txt": "flask\nrequests\nhttpx", "caller/app.py": app, "caller/client.py": code}


def script(code, **more):
    files = {"caller/package.json": '{"dependencies": {"vue": "3", "axios": "1"}}', "caller/client.ts": code}
    files["caller/main.ts"] = "import { createApp } from 'vue'\ncreateApp({})"
    return files | {f"caller/{name}.ts": text for name, text in more.items()}


def go(code):
    main = 'package main\nimport ("net/http"; "fmt"; "os")\nfunc main() { http.ListenAndServe("", nil) }\n'
    return {"caller/go.mod": "module caller", "caller/main.go": main + code}


def reached(codebase):
    found = edges(codebase, "requests")
    return {target.removeprefix("endpoint:") for source, target in found if not source.startswith("service:")}


def gaps(codebase):
    return [gap.name for gap in codebase.graph.gaps() if gap.kind == "request"]


@pytest.mark.parametrize(
    "caller",
    [
        spring('@FeignClient(name = "orders", path = "/orders") interface Client { @GetMapping("/{id}") String a(); }'),
        spring(
            'class Client { RestTemplate r; void a(int id) { r.getForObject("http://ORDERS/orders/" + id, null); } }'
        ),
        spring(
            'class Client { RestTemplate r; @Value("${o.url}") String url;'
            'void a(int id) { r.exchange(String.format("%s/orders/%d", url, id), HttpMethod.GET, null); } }',
            "o.url: http://localhost:8081",
        ),
        spring(
            'class Client { WebClient w = WebClient.builder().baseUrl("lb://orders").build();'
            'void a() { w.get().uri("/orders/{id}", 1); } }'
        ),
        spring(
            'class Client { RestClient c = RestClient.create("http://orders"); void a() { c.get().uri("/orders/1"); } }'
        ),
        python(
            "import os, requests\nBASE = os.getenv('O', 'http://orders')\n"
            "def a(id): requests.get(f'{BASE}/orders/{id}')"
        ),
        python("import httpx\nc = httpx.Client(base_url='http://orders:8081')\ndef a(): c.get('/orders/1?x=2')"),
        script("export const a = (id: string) => fetch(`${process.env.API || 'http://orders'}/orders/${id}`)"),
        script(
            "import api from './api'\nexport function a() { return api({ url: '/orders/1', method: 'get' }) }",
            api="import axios from 'axios'\nconst api = axios.create({ baseURL: 'http://orders' })\nexport default api",
        ),
        script(
            "import { load } from './api'\nexport function a(id) { return load('/orders/' + id) }",
            api="export function load(path: string) { return fetch('http://orders' + path) }",
        ),
        script("export function a() { return fetch('/api/orders/1') }"),
        script("const routes = { order: (id) => `/orders/${id}` }\nexport const a = (api) => api.get(routes.order(1))"),
        go('func a(id int) { http.NewRequest(http.MethodGet, fmt.Sprintf("http://orders/orders/%d", id), nil) }'),
        go('func a() { http.Get(os.Getenv("ORDERS") + "/orders/1") }'),
    ],
)
def test_a_request_reaches_its_endpoint(scan, caller):
    codebase = scan(ORDERS | caller)
    assert reached(codebase) - {"service:orders"} == {FIND}
    assert ("service:caller", "service:orders") in edges(codebase, "requests")
    assert gaps(codebase) == []


def test_only_a_path_gives_only_a_guess(scan):
    graph = scan(ORDERS | script("export function a() { return fetch('/orders/1') }")).graph
    assert {edge.certainty for edge in graph.edges("requests")} == {"guessed"}


def test_what_cannot_be_followed_is_a_gap(scan):
    codebase = scan(
        ORDERS | python("import requests\nrequests.post('http://orders/orders/1')\ndef b(u): requests.get(u)")
    )
    assert gaps(codebase) == ["POST /orders/1 matches no endpoint of orders", "its URL is computed"]
    assert reached(codebase) == {"service:orders"}


@pytest.mark.parametrize(
    "caller",
    [
        python("import requests\ndef a(cache): cache.get('/orders/1')"),
        python("# requests.get('http://orders/orders/1')"),
        go("func a(r *http.Request, name string) { r.Header.Get(name) }"),
    ],
)
def test_what_only_looks_like_a_request_is_none(scan, caller):
    codebase = scan(ORDERS | caller)
    assert (edges(codebase, "requests"), gaps(codebase)) == (set(), [])


ROUTE = "spring.cloud.gateway.routes: [{uri: 'lb://orders', predicates: [Path=/shop/**], filters: [StripPrefix=1]}]"
NGINX = "upstream back { server orders:8081; }\nserver {\n location /shop/ { proxy_pass http://back/; }\n}"


@pytest.mark.parametrize(
    "gateway",
    [
        boot("edge", "org.springframework.cloud:spring-cloud-starter-gateway", settings=ROUTE),
        boot("edge", annotation="@EnableZuulProxy", settings="zuul.routes.o: {path: /shop/**, serviceId: orders}"),
        {"compose.yml": "services: {edge: {image: nginx, volumes: ['./a.conf:/etc/a.conf']}}", "a.conf": NGINX},
    ],
)
def test_a_request_is_followed_through_a_gateway(scan, gateway):
    codebase = scan(ORDERS | gateway | script("export function a() { return fetch('http://edge/shop/orders/1') }"))
    assert {(source, target.removeprefix("endpoint:")) for source, target in edges(codebase, "requests")} == {
        ("a", FIND),
        ("service:caller", "service:edge"),
        ("service:edge", "service:orders"),
        ("service:edge", FIND),
    }


def test_a_shared_client_links_only_the_services_that_use_it(cli, make_repo):
    files = ORDERS | boot("cart", "shop:api") | boot("users", "shop:api") | {"api/pom.xml": pom("api")}
    files |= java(
        "api",
        "Orders",
        '@FeignClient("orders") public interface Orders { @GetMapping("/orders/1") void find(); }',
        *FEIGN,
    )
    files |= java("cart", "Cart", "class Cart { Orders orders; void show() { orders.find(); } }")
    assert links(cli("services", make_repo(files), "--format", "json").json) == {("cart", "orders"): "http"}


def test_grpc_and_dubbo_callers_are_linked_to_providers_and_a_cycle_is_named(cli, make_repo):
    dubbo = "org.apache.dubbo.config.annotation.*"
    files = boot("orders") | boot("stock") | python("import grpc, shop_pb2_grpc\nshop_pb2_grpc.PricesStub(None)")
    files |= java(
        "orders",
        "Orders",
        "class Orders extends PricesGrpc.PricesImplBase { @DubboReference StockApi s; }",
        dubbo,
        "io.grpc.*",
    )
    code = "@DubboService class Stock implements StockApi { Object prices = PricesGrpc.newBlockingStub(null); }"
    files |= java("stock", "Stock", code, dubbo, "io.grpc.*")
    result = cli("services", make_repo(files), "--format", "json").json
    assert links(result) == {("caller", "orders"): "grpc", ("orders", "stock"): "dubbo", ("stock", "orders"): "grpc"}
    assert result["cycles"] == [["orders", "stock"]]


ROUTER = 'class C { Object a(RouteLocatorBuilder b) { return b.routes().route(r -> r.uri("lb://orders")); } }'
FINDER = 'class C { DiscoveryClient registry; Object a() { return registry.getInstances("ORDERS"); } }'
PROXY = "export default defineConfig({ server: { proxy: { '/api': { target: 'http://localhost:8081' } } } })"


@pytest.mark.parametrize(
    "caller",
    [
        boot("caller") | java("caller", "C", ROUTER, "org.springframework.cloud.gateway.route.builder.*"),
        boot("caller") | java("caller", "C", FINDER, "org.springframework.cloud.client.discovery.DiscoveryClient"),
        script("") | {"caller/vite.config.ts": PROXY},
    ],
)
def test_setting_a_client_up_is_a_link(cli, make_repo, caller):
    assert set(links(cli("services", make_repo(ORDERS | caller), "--format", "json").json)) == {("caller", "orders")}


def test_an_http_interface_needs_no_annotation_of_its_own(scan):
    code = 'interface Client { @GetExchange("/orders/{id}") String find(String id); }'
    caller = boot("caller") | java("caller", "Client", code, "org.springframework.web.service.annotation.GetExchange")
    assert reached(scan(ORDERS | caller)) == {FIND}


def test_a_request_passes_a_gateway_whose_routes_are_code_or_is_a_gap(scan):
    library = "org.springframework.cloud:spring-cloud-starter-gateway-mvc"
    gateway = boot("door", library, settings="orders.url: http://orders:8081")
    caller = script("fetch('http://door/orders/1')\nfetch('http://door/refunds')")
    codebase = scan(ORDERS | gateway | caller)
    assert FIND in reached(codebase)
    assert gaps(codebase) == ["GET /refunds matches no endpoint of door"]


def test_an_endpoint_has_the_context_path_that_a_config_server_serves(scan):
    server = boot("config", settings="spring.cloud.config.server.native.search-locations: classpath:/shared")
    server["config/src/main/resources/shared/orders.yml"] = "server.servlet.context-path: /shop"
    server["config/src/main/resources/shared/own.yml"] = "server.servlet.context-path: /unused"
    client = boot("orders", settings="spring.cloud.config.uri: http://config:8888") | controller("orders", "/orders")
    codebase = scan(server | client | boot("own") | controller("own", "/own", "Own"))
    assert sorted(node.name for node in codebase.graph.nodes("endpoint")) == ["GET /own", "GET /shop/orders"]


@pytest.mark.parametrize("value", ["page.next()", "page.links().next()"])
def test_an_address_that_is_reassigned_from_itself_is_a_gap(scan, value):
    code = f"import requests\ndef follow(page):\n    page = {value}\n    requests.get(page.url)"
    codebase = scan(ORDERS | python(code))
    assert (reached(codebase), len(gaps(codebase))) == (set(), 1)


def feign(name, url):
    client = (
        f'@FeignClient(name = "{name}", url = "${{o.url}}") interface Client {{ @GetMapping("/{{id}}") String a(); }}'
    )
    return spring(client, f"o.url: {url}" if url else "")


@pytest.mark.parametrize("name", ["orders", "stock"])
@pytest.mark.parametrize("url", ["http://localhost:8081/orders", "http://orders/orders"])
def test_the_url_of_a_feign_client_goes_before_its_name(scan, name, url):
    codebase = scan(ORDERS | boot("stock") | controller("stock", "/{id}") | feign(name, url))
    assert (reached(codebase), gaps(codebase)) == ({FIND}, [])


def test_the_name_of_a_feign_client_holds_where_its_url_is_not_set(scan):
    assert reached(scan(ORDERS | boot("stock") | controller("stock", "/{id}") | feign("stock", ""))) == {"GET /{id}"}


def test_a_port_that_a_config_server_gives_finds_its_service(scan):
    orders = boot("orders", "org.springframework.cloud:spring-cloud-starter-config") | controller(
        "orders", "/orders/{id}"
    )
    served = {"settings/orders.yml": "server.port: 8070"}
    codebase = scan(orders | served | feign("shop", "http://localhost:8070/orders"))
    assert {edge.target for edge in codebase.graph.edges("requests") if edge.source == "service:caller"} == {
        "service:orders"
    }
    assert [edge.file for edge in codebase.graph.edges("requests") if edge.target.startswith("endpoint:")] == [
        "caller/src/main/java/shop/Client.java"
    ]


def test_a_service_that_calls_through_the_gateway_depends_on_what_answers(scan):
    routes = "server.port: 8222\nspring.cloud.gateway.routes:\n- {uri: 'lb://orders', predicates: ['Path=/orders/**']}"
    gateway = boot("gateway", "org.springframework.cloud:spring-cloud-starter-gateway", settings=routes)
    codebase = scan(ORDERS | gateway | feign("shop", "http://localhost:8222/orders"))
    called = {target for source, target in edges(codebase, "requests") if source == "service:caller"}
    assert called == {"service:gateway", "service:orders"}


def test_a_relative_path_may_begin_with_a_digit(cli, make_repo):
    server = "const app = require('express')()\napp.post('/api/2fa/check', (req, res) => res.end())\napp.listen(80)"
    files = {
        "server.js": server,
        "page.js": "import axios from 'axios'\nexport const go = () => axios.post('2fa/check')",
    }
    graph = cli("graph", make_repo(files), "--format", "json").json
    assert any(edge["kind"] == "requests" and "/api/2fa/check" in edge["to"] for edge in graph["edges"])
