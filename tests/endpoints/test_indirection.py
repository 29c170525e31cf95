import subprocess
import sys

ROUTER = 'const router = require("express").Router(); router.get("/", () => {}); module.exports = router'
PLUGIN = 'export default async (fastify) => { fastify.get("/orders", async () => 1) }'


def test_spreads_rest_parameters_and_computed_keys_are_followed(routes):
    found = routes({"app.js": """const app = require("express")(), key = "/c"
        const base = {a: "/old", b: "/b"}, paths = {...base, a: "/a"}
        function add(...given) { app.get(...given) }
        add(paths.a, () => {}); add(paths.b, () => {})
        for (const [path, handler] of Object.entries({[key]: () => {}})) app.put(path, handler)"""})  # fmt: skip
    assert found.listed == ["GET /a", "GET /b", "PUT /c"]


def test_routers_are_found_in_a_listed_folder_apart_from_those_imported_by_name(routes):
    found = routes({
        "routes/index.js": r"""const app = require("express")(), fs = require("fs"), path = require("path")
            app.use("/login", require("./auth"))
            fs.readdirSync(__dirname).filter(one => one !== "auth.js").forEach(file => {
                app.use(`/api/${file.replace(/\.js$/, "")}`, require(path.join(__dirname, file)))
            })""",
        "routes/auth.js": ROUTER,
        "routes/orders.js": ROUTER,
    })  # fmt: skip
    assert (found.listed, found.unresolved) == (["GET /api/orders", "GET /login"], [])


def test_tables_are_read_by_index_by_key_and_as_a_map(routes):
    found = routes({"app.js": """const app = require("express")(), rows = ["/a"], named = {"/b": () => {}}
        for (let i = 0; i < rows.length; i++) app.get(rows[i], () => {})
        for (const path in named) app.get(path, named[path])
        const byPath = new Map([["/c", () => {}]])
        byPath.forEach((handler, path) => app.get(path, handler))"""})  # fmt: skip
    assert found.listed == ["GET /a", "GET /b", "GET /c"]


def test_a_switch_over_a_tables_verbs_adds_each_row_once(routes):
    found = routes({"go.mod": "module shop", "main.go": """package main
        import ("github.com/gin-gonic/gin"; "net/http")
        type Route struct{ Method, Path string }
        var all = []Route{{http.MethodGet, "/a"}, {"POST", "/b"}}
        func main() {
            r := gin.New()
            for _, one := range all {
                switch one.Method {
                case "GET": r.GET(one.Path, nil)
                case "POST": r.POST(one.Path, nil)
                }
            }
        }"""})  # fmt: skip
    assert found.listed == ["GET /a", "POST /b"]


def test_blueprints_are_imported_by_a_computed_name(routes):
    found = routes({
        "shop/__init__.py": "import flask, importlib\napp = flask.Flask(__name__)\nfor name in ['pets']:\n"
        "    app.register_blueprint(getattr(importlib.import_module(f'shop.{name}'), 'bp'), url_prefix='/' + name)",
        "shop/pets.py": "import flask\nbp = flask.Blueprint('a', __name__)\n@bp.get('/all')\ndef every(): ...",
    })  # fmt: skip
    assert found.listed == ["GET /pets/all"]


def test_plugins_are_found_by_a_glob(routes):
    app = """import Fastify from "fastify"; import {glob} from "glob"; const app = Fastify()
        for (const file of glob.sync(__dirname + "/**/*.route.{js,ts}")) app.register(require(file), {prefix: "v1"})"""
    assert routes({"app.ts": app, "shop/orders.route.ts": PLUGIN}).listed == ["GET /v1/orders"]


def test_a_plugin_that_may_be_loaded_under_a_prefix_is_unresolved(routes):
    app = 'import Fastify from "fastify"; Fastify().register(require(chosen()), {prefix: "/v1"})'
    found = routes({"app.ts": app, "orders.ts": PLUGIN})
    assert (found.listed, [route.file for route in found.unresolved]) == ([], ["orders.ts"])


def test_a_router_under_a_regex_is_unresolved(routes):
    found = routes({"app.js": 'const app = require("express")(); app.use(/v[12]/, require("./a"))', "a.js": ROUTER})
    assert (found.listed, [route.file for route in found.unresolved]) == ([], ["a.js"])


def test_a_controller_inside_a_function_is_reported(routes):
    found = routes({"crud.ts": """import {Controller, Get} from "@nestjs/common"
        export function crud(path) {
          @Controller(path) class Crud { @Get() all() {} }
        }"""})  # fmt: skip
    assert [route.line for route in found.unresolved] == [3]


def test_a_go_map_of_routes_and_a_router_mounted_on_itself(routes):
    found = routes({"go.mod": "module shop", "main.go": """package main
        import "github.com/go-chi/chi/v5"
        const orders = "/orders"
        func main() {
            r := chi.NewRouter()
            for path, handler := range map[string]Handler{"/pets": nil, orders: nil} { r.Get(path, handler) }
            r.Mount("/api", r)
        }"""})  # fmt: skip
    assert found.listed == ["GET /api/orders", "GET /api/pets", "GET /orders", "GET /pets"]


def test_the_body_is_the_struct_that_binds_itself(routes):
    found = routes({"go.mod": "module shop", "main.go": """package main
        import "github.com/labstack/echo/v4"
        type request struct{}
        type reply struct{}
        func newReply() *reply { return nil }
        func main() {
            echo.New().POST("/a", func(c echo.Context) error {
                var order Order
                body := &request{}
                body.bind(c, &order)
                return c.JSON(201, newReply())
            })
        }"""}).endpoints["POST /a"]  # fmt: skip
    assert (found.request_type, found.response_type) == ("request", "reply")


def test_a_librarys_variant_of_a_ktor_verb(routes):
    found = routes({"App.kt": """import io.ktor.server.routing.*
        @Resource("/orders") class Orders
        fun Route.all() {
            authenticatedPost<Orders, User> { }
            dynamic()
        }
        fun Route.dynamic() { get("/b") { } }"""})  # fmt: skip
    assert found.listed == ["GET /b", "POST /orders"]
    assert found.endpoints["POST /orders"].authentication == ("authenticatedPost",)


def test_the_methods_of_a_classful_view(routes):
    lines = [
        "from flask import Flask",
        "from flask_classful import FlaskView, route",
        "class GiftCardsView(FlaskView):",
        "    def index(self): ...",
        "    def put(self, id): ...",
        "    def _helper(self): ...",
        "    @route('<id>/use', methods=['POST'])",
        "    def use(self, id): ...",
        "GiftCardsView.register(Flask(__name__))",
    ]
    found = routes({"app.py": "\n".join(lines)})
    assert found.listed == ["GET /gift-cards/", "POST /gift-cards/{id}/use", "PUT /gift-cards/{id}"]


def test_a_schema_in_a_file_of_its_own_is_named_without_the_suffix(routes):
    api = "openapi: 3.0.0\npaths: {/a: {post: {requestBody: {content: {a/b: {schema: {$ref: ./types/Pet.yaml}}}}}}}"
    assert routes({"a.py": "", "api.yaml": api}).endpoints["POST /a"].request_type == "Pet"


def test_no_framework_is_imported_for_code_that_uses_none(tmp_path):
    (tmp_path / "a.py").write_text("import json\n")
    script = """import pathlib, sys
from archmate.graph.codebase import Codebase
from archmate.repository.repository import open_repository
Codebase(open_repository(pathlib.Path(sys.argv[1]))).routes
print([name for name in sys.modules if ".frameworks." in name or name.endswith("routes.framework")])"""
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True).strip() == "[]"


def test_a_base_class_may_be_the_value_of_a_variable(routes):
    source = """
        const express = require("express")
        class Section { router = express.Router(); attach(app) { app.use("/shop", this.router) } }
        const Parent = Section
        class Pens extends Parent { fill() { this.router.get("/pens", () => {}) } }
        const app = express(), pens = new Pens()
        pens.fill(); pens.attach(app); app.listen(80)
        """
    assert routes({"app.js": source}).listed == ["GET /shop/pens"]


def test_a_view_may_have_the_name_of_the_base_that_it_imports(routes):
    base = "from django.views import View\nclass Form(View):\n    def post(self, request): ..."
    urls = """
        from django.urls import path
        from forms import Form
        class Form(Form):
            def get(self, request): ...
        urlpatterns = [path("pens", Form.as_view())]
        """
    assert routes({"forms.py": base, "urls.py": urls}).listed == ["GET /pens", "POST /pens"]
