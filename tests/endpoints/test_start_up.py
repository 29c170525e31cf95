"""Routers that are put together in less usual places, or behind wrappers."""

import pytest

GO_MOD = {"go.mod": "module shop\n"}
NEST = {
    "package.json": "{}",
    "src/orders.ts": """
import { Controller, Get, Module } from '@nestjs/common';
@Controller('orders') export class Orders { @Get() list() {} }
@Module({ controllers: [Orders] }) export class Shop {}
""",
    "src/main.ts": """
import { NestFactory } from '@nestjs/core';
import { ConfigService } from '@nestjs/config';
import { Shop } from './orders';
async function start() {
  const app = await NestFactory.create(Shop);
  app.setGlobalPrefix(app.get(ConfigService).get('web.prefix'));
  await app.listen(80);
}
""",
}


def controller(package, name):
    return f"""package {package};
import org.springframework.web.bind.annotation.*;
@RestController class {name} {{ @GetMapping("/{name.lower()}") String all() {{ return ""; }} }}
"""


SPRING = {
    "shop/staff/web/Stock.java": controller("shop.staff.web", "Stock"),
    "shop/staffing/Jobs.java": controller("shop.staffing", "Jobs"),
    "shop/Mappings.java": """package shop;
import org.springframework.util.AntPathMatcher;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;
class Mappings {
  void set(RequestMappingHandlerMapping mapping, Areas areas) {
    mapping.setPathPrefixes(Tests.of(areas, new AntPathMatcher(".")));
  }
}
""",
}


def test_ktor_server_in_a_property_gives_its_prefix_to_the_classes_that_it_calls(routes):
    found = routes(
        {
            "Server.kt": """
import io.ktor.server.engine.*
import io.ktor.server.routing.*

enum class Tier { BASIC, GOLD }

class Offers(private val tier: Tier) {
    fun register(parent: Route) {
        parent.route("/${tier.name.lowercase()}") { get("/offers") { } }
    }
}

class Server {
    private val engine = embeddedServer(CIO, port = 80) {
        routing {
            route("/api") {
                Offers(Tier.BASIC).register(this)
                Offers(Tier.GOLD).register(this)
            }
        }
    }
}
"""
        }
    )
    assert (found.listed, found.unresolved) == (["GET /api/basic/offers", "GET /api/gold/offers"], [])


def test_nest_prefix_comes_from_a_configuration_file(routes):
    assert routes(NEST | {"src/config/dev.yml": "web:\n  prefix: '/shop'\n"}).listed == ["GET /shop/orders"]


def test_nest_prefix_is_unresolved_when_configuration_files_disagree(routes):
    found = routes(NEST | {f"src/config/{name}.yml": f"web:\n  prefix: /{name}\n" for name in ("dev", "live")})
    assert (found.listed, len(found.unresolved)) == ([], 1)


def test_express_middleware_that_hands_over_to_a_router_mounts_it(routes):
    found = routes(
        {
            "app.js": """
const express = require('express');
const app = express();
const orders = express.Router();
orders.get('/export:format(\\\\.csv)', (req, res) => res.end());
app.use('/orders', (req, res, next) => { orders(req, res, next); });
"""
        }
    )
    assert found.listed == ["GET /orders/export{format}"]


def test_lin_routers_name_a_route_before_its_path(routes):
    found = routes(
        {
            "orders.js": """
import { LinRouter } from 'lin-mizar';
const orders = new LinRouter({ prefix: '/orders' });
orders.linDelete('dropOrder', '/:id', async ctx => {});
"""
        }
    )
    assert found.listed == ["DELETE /orders/{id}"]


def gin_from(source):
    return GO_MOD | {
        "web.go": f"""package main
import ("github.com/gin-gonic/gin"; "example.org/kit")
func orders(g *gin.RouterGroup) {{ g.GET("/orders", list) }}
func main() {{
    r := kit.{source}()
    orders(r.Group("/api"))
}}
"""
    }


def test_group_on_the_engine_of_a_library_keeps_its_prefix(routes):
    assert routes(gin_from("GetEngine")).listed == ["GET /api/orders"]


def test_group_on_something_unknown_is_unresolved(routes):
    found = routes(gin_from("Section"))
    assert (found.listed, len(found.unresolved)) == ([], 1)


def test_go_interface_that_wraps_a_router_is_followed(routes):
    found = routes(
        GO_MOD
        | {
            "kit/kit.go": """package kit
import "github.com/gin-gonic/gin"
type Web interface { Group(path string) Section }
type Section interface { GET(path string, handler gin.HandlerFunc) }
type web struct { engine *gin.Engine }
type section struct { group *gin.RouterGroup }
func (w *web) Group(path string) Section { return &section{group: w.engine.Group(path)} }
func (s *section) GET(path string, handler gin.HandlerFunc) { s.group.GET(path, handler) }
""",
            "main.go": """package main
import "shop/kit"
type parts struct { web kit.Web }
func wire(p *parts) { p.web.Group("/api").GET("/orders", list) }
""",
        }
    )
    assert (found.listed, found.unresolved) == (["GET /api/orders"], [])


def test_serve_mux_pattern_without_a_path_is_no_route(routes):
    found = routes(
        GO_MOD
        | {
            "main.go": """package main
import "net/http"
const root = ""
func main() {
    if root != "" { http.HandleFunc("GET "+root, redirect) }
    http.HandleFunc("GET "+root+"/orders", list)
}
"""
        }
    )
    assert found.listed == ["GET /orders"]


def test_spring_prefixes_by_package_pattern(routes):
    areas = """package shop;
import org.springframework.boot.context.properties.ConfigurationProperties;
@ConfigurationProperties("shop") class Areas { private Area staff = new Area("/office", "**.staff.**"); }
"""
    assert routes(SPRING | {"shop/Areas.java": areas}).listed == ["GET /jobs", "GET /office/stock"]


def test_spring_prefixes_that_cannot_be_read_are_unresolved(routes):
    found = routes(SPRING)
    assert (found.listed, len(found.unresolved)) == ([], 2)


def pom(name, *needs):
    listed = "".join(
        f"<dependency><groupId>shop</groupId><artifactId>{artifact}</artifactId></dependency>" for artifact in needs
    )
    return f"<project><artifactId>{name}</artifactId><dependencies>{listed}</dependencies></project>"


def test_spring_prefix_of_a_shared_module_covers_a_module_that_no_application_includes(routes):
    starter = "import org.springframework.boot.SpringApplication; class Main { SpringApplication it; }"
    found = routes(
        {
            "web/pom.xml": pom("web"),
            "web/src/main/java/Paths.java": """
import org.springframework.web.servlet.config.annotation.PathMatchConfigurer;
class Paths { void set(PathMatchConfigurer paths) { paths.addPathPrefix("/api", type -> true); } }
""",
            "apps/server/pom.xml": pom("server", "web"),
            "apps/server/src/main/java/Main.java": starter,
            "apps/tools/pom.xml": pom("tools"),
            "apps/tools/src/main/java/Main.java": starter,
            "stock/pom.xml": pom("stock", "web"),
            "stock/src/main/java/shop/Stock.java": controller("shop", "Stock"),
        }
    )
    assert found.listed == ["GET /api/stock"]


def test_nest_router_module_under_another_name(routes):
    found = routes(
        {
            "src/main.ts": """
import { Controller, Get, Module } from '@nestjs/common';
import { NestFactory, RouterModule as Paths } from '@nestjs/core';
@Controller('orders') class Orders { @Get() list() {} }
@Module({ controllers: [Orders] }) class Staff {}
@Module({ imports: [Staff, Paths.register([{ path: 'staff', module: Staff }])] }) class Shop {}
NestFactory.create(Shop);
"""
        }
    )
    assert found.listed == ["GET /staff/orders"]


def test_path_of_a_configured_site_address_is_empty_in_go(routes):
    found = routes(
        GO_MOD
        | {
            "conf/conf.go": 'package conf\nimport "net/url"\nvar URL *url.URL\n',
            "web.go": """package main
import ("github.com/gin-gonic/gin"; "shop/conf")
func main() { gin.New().Group(conf.URL.Path).GET("/orders", list) }
""",
        }
    )
    assert found.listed == ["GET /orders"]


def test_go_fixtures_are_listed_only_if_production_code_imports_them(routes):
    fixtures = GO_MOD | {
        "fixtures/web.go": """package fixtures
import "github.com/gin-gonic/gin"
func Serve() { gin.New().GET("/matches", list) }
""",
    }
    user = 'package main\nimport "shop/fixtures"\nfunc run() { fixtures.Serve() }\n'
    assert routes(fixtures | {"main_test.go": user}).listed == []
    assert routes(fixtures | {"main.go": user}).listed == ["GET /matches"]


def test_routers_that_a_constructor_makes_are_listed_only_where_they_are_mounted(routes):
    found = routes(
        {
            "index.js": "const Server = require('./server');\nnew Server(process.env.BASE_PATH ?? '/shop').start();",
            "orders.js": """const express = require('express');
class OrderRouter {
  constructor() { this.router = express(); this.router.get('/orders', (req, res) => res.end()); }
}
module.exports = OrderRouter;
""",
            "server.js": """const express = require('express');
const OrderRouter = require('./orders');
class Server {
  constructor(base) { global.BasePath = base; this.orders = new OrderRouter(); }
  start() { const app = express(); app.use(global.BasePath, this.orders.router); }
}
module.exports = Server;
""",
        }
    )
    assert (found.listed, found.unresolved) == (["GET /shop/orders"], [])


def test_a_handler_that_a_branch_puts_in_place_of_a_router_does_not_hide_it(routes):
    main = """package main
import "net/http"
func main() {
    shop := http.NewServeMux()
    shop.HandleFunc("GET /orders", list)
    var served http.Handler = shop
    if closed { served = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {}) }
    http.Handle("/shop/", http.StripPrefix("/shop", served))
}
"""
    assert routes(GO_MOD | {"main.go": main}).listed == ["GET /shop/orders"]


FLASK_COPY = "class Flask:\n    def route(self, path): ...\n"
FLASK_USER = "import Flask\napp = Flask()\n@app.route('/a')\ndef a(): ...\n"


@pytest.mark.parametrize(
    "files",
    [
        {"flask/__init__.py": FLASK_COPY, "app.py": f"from flask {FLASK_USER}"},
        {"vendor/flask/__init__.py": FLASK_COPY, "app.py": f"from vendor.flask {FLASK_USER}"},
    ],
)
def test_a_copy_of_the_framework_is_given_as_the_reason_for_no_endpoints(routes, files):
    found = routes(files)
    assert found.listed == []
    assert ["the source of flask is in the repository" in route.reason.lower() for route in found.unresolved] == [True]


def test_a_mapping_on_the_getter_of_a_kotlin_property(routes):
    source = """import org.springframework.web.bind.annotation.*
@RestController @RequestMapping("/api") class Shop(private val stock: Stock) {
    @get:GetMapping("/items")
    val items: List<Item> get() = stock.all()
}
"""
    (found,) = routes({"Shop.kt": source}).endpoints.values()
    assert (found.path, found.line, found.handler, found.response_type) == (
        "/api/items",
        3,
        "Shop.getItems",
        "List<Item>",
    )


def test_rest_framework_names_a_lookup_by_its_field_and_places_an_action_at_its_decorator(routes):
    found = routes(
        {
            "settings.py": 'ROOT_URLCONF = "urls"',
            "views.py": """from rest_framework import decorators, viewsets
class Coupons(viewsets.GenericViewSet):
    lookup_field = "code__iexact"
    def list(self, request): ...
    @decorators.action(detail=True, methods=["post"])
    def use(self, request): ...
    @use.mapping.delete
    def undo(self, request): ...
""",
            "urls.py": """from rest_framework.routers import SimpleRouter
from views import Coupons
router = SimpleRouter()
router.register("coupons", Coupons)
urlpatterns = router.urls
""",
        }
    )
    assert {name: (endpoint.file, endpoint.line) for name, endpoint in found.endpoints.items()} == {
        "GET /coupons/": ("urls.py", 4),
        "POST /coupons/{code}/use/": ("views.py", 5),
        "DELETE /coupons/{code}/use/": ("views.py", 7),
    }
