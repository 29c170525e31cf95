"""A route has its whole path, or is unresolved. It is never listed without a prefix that it may have."""

import pytest

APP = 'const express = require("express"), app = express();\n'
ROUTER = 'const router = require("express").Router(); router.get("/x", () => {}); module.exports = router'
ADDER = 'module.exports = function (router) { router.get("/x", () => {}) }'
MAKES = 'const made = express.Router(); made.get("/x", () => {}); return made'
PLUGIN = 'module.exports = async (fastify) => { fastify.get("/x", async () => 1) }'
FASTIFY = 'const app = require("fastify")();\n'
KOA = 'const Router = require("@koa/router"), app = new (require("koa"))();\n'
GIN = 'package main\nimport "github.com/gin-gonic/gin"\nfunc Add(g *gin.RouterGroup) { g.GET("/x", h) }\n'
CHI = 'package main\nimport "github.com/go-chi/chi/v5"\n'
FASTAPI = """from fastapi import APIRouter, FastAPI
app, router = FastAPI(), APIRouter()
@router.get("/x")
def x(): ...
"""
FLASK = """from flask import Blueprint, Flask
app, pages = Flask("a"), Blueprint("b", "b")
@pages.get("/x")
def x(): ...
"""


def express(code, other=ROUTER, **more):
    return {"app.js": APP + code, "r.js": other, **{f"{name}.js": text for name, text in more.items()}}


def configured(settings, read="config.api.prefix"):
    return express(f'const config = require("./config"); app.use({read}, require("./r"))', config=settings)


FOLLOWED = {
    "application setting": express('app.set("base", "/api"); app.use(app.get("base"), require("./r"))'),
    "locals": express('app.locals.at = "/api"; app.use(app.locals.at, require("./r"))'),
    "global": express('global.api = express.Router(); app.use("/api", api)', 'api.get("/x", () => {})'),
    "promise": express('import("./r.js").then(module => app.use("/api", module.default))'),
    "reduce": express('const all = [["/api", require("./r")]]; all.reduce((to, [at, one]) => to.use(at, one), app)'),
    "lodash": express('require("lodash").each({"/api": require("./r")}, (one, at) => app.use(at, one))'),
    "map": express('const all = new Map(); all.set("/api", require("./r")); for (const [a, b] of all) app.use(a, b)'),
    "subscript": express('const all = {}, at = "/api"; all[at] = require("./r"); for (a in all) app.use(a, all[a])'),
    "apply": express('app.use.apply(app, ["/api", require("./r")])'),
    "bind": express('const use = app.use.bind(app); use("/api", require("./r"))'),
    "getter": express(f'class A {{ static get routes() {{ {MAKES} }} }}\napp.use("/api", A.routes)', ""),
    "this": express('const a = {at: "/api", add(to) { to.use(this.at, require("./r")) }}; a.add(app)'),
    "prototype": express("""function A(at) { this.at = at }
        A.prototype.add = function (to) { to.use(this.at, require("./r")) }
        new A("/api").add(app)"""),
    "lazy": express('app.use("/api", (req, res, next) => require("./r")(req, res, next))'),
    "regex": express(r"app.get(/^\/api\/x$/, () => {})", ""),
    "working folder": {
        "app.js": APP + """require("fs").readdirSync("./to")
            .forEach(file => app.use("/" + file.slice(0, 3), require("./to/" + file)))""",
        "to/api.js": ROUTER,
    },
    "require-dir": {
        "app.js": APP + 'const all = require("require-dir")("./to"); for (const a in all) app.use("/" + a, all[a])',
        "to/api.js": ROUTER,
    },
    "merged settings": configured('module.exports = require("deepmerge")({api: {prefix: "/api"}}, given)'),
    "schema": configured('module.exports = parse({API_PREFIX: z.string().default("/api")})', "config.API_PREFIX"),
    "convict": configured('module.exports = require("convict")({prefix: {default: "/api"}})', 'config.get("prefix")'),
    "options function": {"a.js": FASTIFY + 'app.register(require("./r"), () => ({prefix: "/api"}))', "r.js": PLUGIN},
    "encapsulated plugin": {
        "a.js": FASTIFY + """const plugin = require("fastify-plugin")(require("./r"), {encapsulate: true})
            app.register(plugin, {prefix: "/api"})""",
        "r.js": PLUGIN,
    },
    "decorator": {"a.js": FASTIFY + """app.decorate("page", function (at) { this.get(at, h) })
        app.page("/api/x"); app.register(other)"""},
    "go map": {"a.go": GIN + """var all = map[string]func(*gin.RouterGroup){}
        func init() { all["/api"] = Add }
        func main() { r := gin.New(); for at, add := range all { add(r.Group(at)) } }"""},
    "assigned prefix": {"a.py": FASTAPI + """api = APIRouter()
api.prefix = "/api"
api.include_router(router)
app.include_router(api)"""},
    "dispatcher": {"a.py": FLASK + """from werkzeug.middleware.dispatcher import DispatcherMiddleware
app.register_blueprint(pages)
whole = DispatcherMiddleware(Flask("c"), {"/api": app})"""},
}  # fmt: skip

NOT_FOLLOWED = {
    "unknown first argument": express('module.exports = given => app.use(given.location, require("./r"))'),
    "unknown function": express('const a = express.Router(); app.use("/api", a); all().forEach(f => f(a))', ADDER),
    "event": express('const api = express.Router(); app.use("/api", api); bus.emit("routes", {api})', ADDER),
    "only middleware": express('const own = require("./own"); app.use(own.timing); load(app)', own=""),
    "inner application": express('app.use("/api", registry.lookup("a"))', APP + 'app.get("/x", () => {})'),
    "library server": {"a.js": 'require("server").addRouter("/api", require("./r"))', "r.js": ROUTER},
    "unknown verb": express('for (const row of rows()) app[row.verb](row.path, row.handler); app.use(cors())', ""),
    "koa options": {"a.js": KOA + 'const r = new Router(given()); r.get("/x", () => {}); app.use(r.routes())'},
    "fastify options": {"a.js": FASTIFY + 'app.register(require("./r"), given())', "r.js": PLUGIN},
    "go functions": {"a.go": GIN + 'func main() { g := gin.New().Group("/api"); for _, f := range all() { f(g) } }'},
    "go callback": {"a.go": CHI + """func Add(r chi.Router) { r.Get("/x", h) }
        func Serve(add func(chi.Router)) { chi.NewRouter().Route("/api", add) }"""},
    "go mount": {"a.go": CHI + """func Make() http.Handler { r := chi.NewRouter(); r.Get("/x", h); return r }
        func Build(inner any) { chi.NewRouter().Mount("/api", inner) }"""},
    "fastapi options": {"a.py": FASTAPI + "app.include_router(router, **given())"},
    "flask options": {"a.py": FLASK + "app.register_blueprint(pages, **given())"},
    "framework": {"a.js": 'import {Hono} from "hono"\nnew Hono().get("/x", () => {})'},
}  # fmt: skip


@pytest.mark.parametrize("files", FOLLOWED.values(), ids=FOLLOWED)
def test_the_prefix_is_followed(routes, files):
    found = routes(files)
    assert (found.listed, found.unresolved) == (["GET /api/x"], [])


@pytest.mark.parametrize("files", NOT_FOLLOWED.values(), ids=NOT_FOLLOWED)
def test_a_route_whose_prefix_cannot_be_followed_is_unresolved(routes, files):
    found = routes(files)
    assert (found.listed, len(found.unresolved)) == ([], 1)


def test_middleware_before_a_router_is_not_taken_for_a_prefix(routes):
    found = routes(express('module.exports = own => app.use(own.requireUser, require("cors")(), require("./r"))'))
    assert (found.listed, found.unresolved) == (["GET /x"], [])


def test_a_table_with_entries_that_cannot_be_read_is_listed_and_reported(routes):
    table = 'const all = Object.assign({"/a": () => {}}, more()); Object.keys(all).forEach(at => app.get(at, all[at]))'
    found = routes(express(table, ""))
    assert (found.listed, len(found.unresolved)) == (["GET /a"], 1)


def test_a_wrapper_that_is_given_methods_limits_a_route_to_them(routes):
    wrapper = 'const only = (inner, options = {methods: ["GET"]}) => (req, res) => inner(req, res)\n'
    found = routes(
        express(wrapper + 'app.all("/a", only(() => {}, {methods: ["PUT"]})); app.all("/b", only(() => {}))', "")
    )
    assert found.listed == ["GET /b", "PUT /a"]


def test_a_blueprint_that_is_none_when_its_import_fails_is_mounted(routes):
    found = routes({
        "extra.py": 'from flask import Blueprint\npages = Blueprint("b", "b")\n@pages.get("/x")\ndef x(): ...',
        "main.py": """from flask import Flask
try:
    from extra import pages
except ImportError:
    other = pages = None
Flask("a").register_blueprint(pages, url_prefix="/api")""",
    })  # fmt: skip
    assert (found.listed, found.unresolved) == (["GET /api/x"], [])


def test_a_helper_that_refuses_other_verbs_limits_a_route(routes):
    found = routes(express("""function answer(verb, req, res) { if (req.method !== verb) res.status(405) }
        function forward(verb, req) { fetch(req.url, {method: verb}) }
        app.all("/a", (req, res) => answer("PUT", req, res))
        app.all("/b", (req, res) => forward("POST", req))""", ""))  # fmt: skip
    assert found.listed == ["ANY /b", "PUT /a"]


HANDLERS = """type Pages struct{}
    func (p *Pages) Register(r chi.Router) { r.Get("/page", h) }
    type Api struct{}
    func (a *Api) Register(r chi.Router) { r.Get("/x", h) }
    func main() {
        root := chi.NewRouter(); api := chi.NewRouter(); root.Mount("/api", api)
        known := &Api{}; known.Register(api)
        other := %s; other.Register(root)
    }"""


def test_an_object_that_a_library_picks_is_one_of_those_it_was_given(routes):
    found = routes({"a.go": CHI + 'import "x.org/lo"\n' + HANDLERS % "lo.Ternary(on, &Pages{}, nil)"})
    assert (found.listed, found.unresolved) == (["GET /api/x", "GET /page"], [])


def test_an_unknown_object_does_not_list_the_routes_of_a_known_one_under_its_own_prefix(routes):
    found = routes({"a.go": CHI + HANDLERS % "load()"})
    assert (found.listed, len(found.unresolved)) == (["GET /api/x", "GET /page"], 1)


@pytest.mark.parametrize("files", [
    {"a.go": CHI + """import ("net/http"; "x.org/box")
        func init() { sub := chi.NewRouter(); sub.Get("/x", h); box.Put("sub", sub) }
        func main() { r := chi.NewRouter(); r.Mount("/api", box.Get("sub")); http.ListenAndServe(":80", r) }"""},
    {
        "sub.py": FASTAPI + "app.include_router(router)",
        "main.py": 'import fastapi, box\napp = fastapi.FastAPI()\napp.mount("/api", box.load("sub:app"))',
    },
])  # fmt: skip
def test_an_application_that_a_library_may_mount_is_unresolved(routes, files):
    found = routes(files)
    assert "GET /x" not in found.listed
    assert len(found.unresolved) == 1


def test_a_wrapped_application_keeps_its_prefix_and_static_files_hide_nothing(routes):
    found = routes({"a.py": FASTAPI + """from starlette import Gzip, StaticFiles
app.include_router(router)
outer, other = FastAPI(), FastAPI()
outer.mount("/api", Gzip(app))
outer.mount("/files", StaticFiles(directory="files"))
other.add_api_route("/y", x)"""})  # fmt: skip
    assert (found.listed, found.unresolved) == (["GET /api/x", "GET /y"], [])


def test_routes_added_through_the_http_adapter_of_nest(routes):
    found = routes({"main.ts": """import {NestFactory} from "@nestjs/core"
        async function start() {
            const app = await NestFactory.create(Root)
            app.setGlobalPrefix("api")
            app.getHttpAdapter().get("/health", (req, res) => res.status(204).end())
            app.get(Settings, {strict: false}).get("/a", 1)
            await app.listen(80)
        }
        class Pages {
            onModuleInit() {
                const adapter = this.host.httpAdapter, server = adapter.getInstance()
                server.post("/hooks/:id", requireAuth, () => {})
                server.get(this.where(), () => {})
                server.get("env")
            }
        }"""})  # fmt: skip
    assert (found.listed, len(found.unresolved)) == (["GET /health", "POST /hooks/{id}"], 1)
    assert found.endpoints["GET /health"].status_codes == (204,)
    assert found.endpoints["POST /hooks/{id}"].authentication == ("requireAuth",)


def test_an_export_does_not_replace_the_variable_of_its_name(routes):
    other = """const users = {list(req, res) { res.status(204).end() }}, router = require("express").Router()
        exports.users = router.get("/a", users.list)
        router.get("/b", users.list)"""
    found = routes(express('app.use("/api", require("./r").users)', other))
    assert {name: endpoint.status_codes for name, endpoint in found.endpoints.items()} == {
        "GET /api/a": (204,),
        "GET /api/b": (204,),
    }
