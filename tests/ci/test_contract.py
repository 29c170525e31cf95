"""`no_breaking_changes()` and `no_open_writes()` between two revisions, in each language."""

import pytest

RULES = {"archmate.rules": "rest_api { no_breaking_changes() }"}
SPRING = {
    "shop/Orders.java": """
        package shop;
        import java.util.List;
        import org.springframework.web.bind.annotation.*;
        @RestController class Orders {
            @GetMapping("/orders") Reply<List<Order>> all(@RequestParam(required = false) String state) { return null; }
            @PostMapping("/orders/{id}") void add(@PathVariable long id, @RequestBody Draft draft) {}
        }""",
    "shop/Reply.java": "package shop; record Reply<T>(int code, T data) {}",
    "shop/Order.java": """
        package shop;
        @lombok.Data class Order extends Row { private int total; private Order parent; private Line line; }""",
    "shop/Row.java": "package shop; class Row { private long id; private int cache; long getId() { return id; } }",
    "shop/Line.java": "package shop; class Line { public String sku; }",
    "shop/Draft.java": "package shop; class Draft { public String note; Speed speed; } enum Speed { SLOW, FAST }",
}
PAGE = {
    "Pets.java": """
        import org.springframework.web.bind.annotation.*;
        class Owner { @NotNull String name; }
        @org.springframework.stereotype.Controller class Pets {
            @GetMapping("/pets/new") String form(Owner owner) { return "form"; }
        }"""
}
KOTLIN = {
    "shop/Orders.kt": """
        package shop
        import org.springframework.web.bind.annotation.*
        data class Draft(val sku: String, val note: String?)
        data class Order(val id: Long, val total: Int)
        @RestController class Orders {
            @PostMapping("/orders") fun add(@RequestBody draft: Draft): Order = TODO()
        }"""
}
NEST = {
    "orders.controller.ts": """
        import { Body, Controller, Get, Post } from '@nestjs/common'
        import { Draft, Order } from './dto'
        @Controller('orders') export class Orders {
            @Post() add(@Body() draft: Draft): Promise<Order> { return null }
            @Get() count() { return { open: 1, closed: 2 } }
        }""",
    "dto.ts": "export class Draft { sku: string; note?: string }\nexport interface Order { id: number; total: number }",
}
EXPRESS = {
    "app.js": """
        const app = require('express')()
        app.get('/orders', (req, res) => {
            if (req.bad) { res.status(400).json({ error: 'bad' }) }
            res.json({ total: 1, items: [] })
        })"""
}
GIN = {
    "go.mod": "module shop",
    "main.go": """
        package main
        import "github.com/gin-gonic/gin"
        func add(c *gin.Context) {
            var draft Draft
            c.ShouldBindJSON(&draft)
            c.JSON(200, load())
        }
        func main() { r := gin.Default(); r.POST("/orders", add); r.Run() }""",
    "types.go": """
        package main
        type Draft struct { Note string `json:"note"` }
        type Order struct {
            Total int `json:"total"`
            cache int
        }
        func load() *Order { return nil }""",
}
WRAPPED_GIN = GIN | {"main.go": GIN["main.go"].replace("load()", 'gin.H{"order": load()}')}
FASTAPI = {
    "app.py": """
        from fastapi import FastAPI
        from pydantic import BaseModel, Field
        class Draft(BaseModel):
            note: str = Field("", max_length=9)
        app = FastAPI()
        @app.post("/orders")
        def add(draft: Draft, dry: bool = False) -> Draft: ..."""
}
KTOR = {
    "Routes.kt": """
        import io.ktor.server.routing.*
        fun Routing.orders(orders: Orders) { post("/orders") { orders.add(call) } }""",
    "Orders.kt": """
        import io.ktor.server.application.ApplicationCall
        data class Draft(val note: String?)
        data class Order(val total: Int)
        class Orders {
            suspend fun add(call: ApplicationCall) { call.receive<Draft>(); call.respond(Order(1)) }
        }""",
}
ZOD = {
    "schemas.ts": """
        import { z } from 'zod'
        const paging = { page: z.coerce.number().optional() }
        export const base = z.object({ sku: z.string().max(9), note: z.string().optional(), secret: z.string() })
        export const draft = base.omit({ secret: true }).extend({ speed: z.enum(['slow', 'fast']) })
        export const search = z.object({ ...paging })""",
    "app.ts": """
        import express from 'express'
        import { draft, search } from './schemas'
        const app = express()
        app.post('/orders', validate({ body: draft }), (req, res) => res.end())
        app.get('/orders', (req, res) => { search.parse(req.query); res.end() })""",
}
ZOD_REPLY = NEST | {
    "dto.ts": """
        import { z } from 'zod'
        const amount = z.number()
        const order = z.object({ total: amount })
        export class Draft { sku: string }
        export type Order = z.infer<typeof order>"""
}
JOI = {
    "app.js": """
        const app = require('express')()
        const Joi = require('joi')
        const rules = { add: { body: Joi.object().keys({ note: Joi.string() }) } }
        app.post('/orders', validate(rules.add), (req, res) => res.end())"""
}
DERIVED = {
    "orders.controller.ts": """
        import { Body, Controller, Get, Patch } from '@nestjs/common'
        import { OmitType, PartialType } from '@nestjs/swagger'
        class Order { id: number; total: number; cost: number }
        class Change extends PartialType(OmitType(Order, ['id'] as const)) {}
        type Brief = Pick<Order, 'id' | 'total'>
        @Controller('orders') export class Orders {
            @Patch() change(@Body() change: Change): void {}
            @Get() all(): Promise<Brief[]> { return null }
        }"""
}
FLASK = {
    "app.py": """
        from flask import Flask, request
        app = Flask(__name__)
        class Order:
            def to_dict(self):
                row = {"id": self.id}
                row["total"] = self.total
                return row
        def page():
            return request.args.get("page")
        @app.get("/orders")
        def orders():
            if not request.args.get("state"):
                return {"reason": "no state"}, 400
            return [order.to_dict() for order in Order.query.all()]"""
}
HELPED_GIN = GIN | {
    "main.go": """
        package main
        import "github.com/gin-gonic/gin"
        type Search struct { State string `form:"state"` }
        func respond(c *gin.Context, data any) { c.JSON(200, data) }
        func size(c *gin.Context) string { return c.Query("size") }
        func list(c *gin.Context) {
            var search Search
            c.ShouldBind(&search)
            c.Query("sort")
            size(c)
            respond(c, load())
        }
        func add(c *gin.Context) {
            var body struct {
                Sku string `json:"sku"`
            }
            c.BindJSON(&body)
        }
        func main() { r := gin.Default(); r.GET("/orders", list); r.POST("/orders", add); r.Run() }"""
}
ECHOED = {
    "app.py": FASTAPI["app.py"]
    .replace("-> Draft", "-> Order")
    .replace(
        "app = ", "    id: int | None = None\n        class Order(BaseModel):\n            id: int\n        app = "
    )
}
WRAPPED = GIN | {
    "main.go": GIN["main.go"].replace('"/orders", add', '"/orders", logged(add)'),
    "log.go": """
        package main
        import "github.com/gin-gonic/gin"
        func logged(next gin.HandlerFunc) gin.HandlerFunc { return func(c *gin.Context) { c.Set("a", 1); next(c) } }""",
}
PREFIXED = {
    "app.js": """
        const express = require('express')
        const app = express(), api = express.Router()
        api.get('/orders', (req, res) => res.end())
        api.delete('/orders', (req, res) => res.end())
        app.use(require('settings').prefix(), api)"""
}
INHERITED = {
    "api/Crud.java": """
        package api;
        import jakarta.ws.rs.*;
        public abstract class Crud<T> { @POST public void add(T row) {} }""",
    "shop/Orders.java": """
        package shop;
        import jakarta.ws.rs.*;
        import jakarta.ws.rs.core.Response;
        @Path("orders") public class Orders extends api.Crud<Draft> {
            @GET public Response last() { return Response.ok(new Order()).build(); }
        }""",
    "shop/Draft.java": "package shop; class Draft { public String note; } class Order { public int total; }",
}
ENVELOPED = SPRING | {
    "shop/Reply.java": "package shop; record Reply(int code, Object data) { static Reply of(Object data) {} }",
    "shop/Orders.java": SPRING["shop/Orders.java"]
    .replace("Reply<List<Order>>", "Reply")
    .replace("null", "Reply.of(new Order())"),
}
LOCAL = {
    "go.mod": "module shop",
    "main.go": """
        package main
        import ("encoding/json"; "net/http")
        func add(w http.ResponseWriter, r *http.Request) {
            type draft struct {
                Sku string `json:"sku"`
            }
            type receipt struct {
                Total int `json:"total"`
            }
            var given draft
            json.NewDecoder(r.Body).Decode(&given)
            json.NewEncoder(w).Encode(receipt{Total: 1})
        }
        func count(w http.ResponseWriter, r *http.Request) {
            json.NewEncoder(w).Encode(struct {
                Open int `json:"open"`
            }{Open: len(r.FormValue("state"))})
        }
        func main() {
            http.HandleFunc("POST /orders", add)
            http.HandleFunc("POST /counts", count)
            http.HandleFunc("GET /asset-manifest.json", http.NotFound)
            http.HandleFunc("GET /counts.json", http.NotFound)
        }""",
}
FORM = {
    "app.py": """
        from flask import Flask, request
        app = Flask(__name__)
        @app.post("/orders")
        def add():
            return {"id": request.form["sku"]}
        """
}
EDITS = [
    (LOCAL, 'json:"total"', 'json:"sum"', ["POST /orders total"]),
    (LOCAL, 'json:"sku"', 'json:"code"', ["POST /orders sku"]),
    (LOCAL, "Total", "Sum", []),
    (LOCAL, 'json:"open"', 'json:"all"', ["POST /counts open"]),
    (LOCAL, '"state"', '"status"', ["POST /counts state"]),
    (LOCAL, "asset-manifest.json", "manifest.json", []),
    (LOCAL, "counts.json", "sums.json", ["GET /counts.json"]),
    (FORM, '"sku"', '"code"', ["POST /orders sku"]),
    (ENVELOPED, "private int total;", "", ["Order.total"]),
    (INHERITED, "String note", "String text", ["Draft.note"]),
    (INHERITED, "int total", "int sum", ["Order.total"]),
    (WRAPPED, 'json:"total"', 'json:"sum"', ["Order.total"]),
    (PREFIXED, "api.delete('/orders', (req, res) => res.end())", "", ["DELETE .../orders"]),
    (PREFIXED, "(req, res)", "(request, res)", []),
    (ZOD, "z.string().optional()", "z.string()", ["base.note"]),
    (ZOD, "sku:", "gift: z.boolean().default(false), sku:", []),
    (ZOD, "secret: z.string()", "secret: z.number()", []),
    (ZOD, ".omit({ secret: true })", "", ["base.secret"]),
    (ZOD, "'slow', 'fast'", "'slow'", ["POST /orders speed.fast"]),
    (ZOD, "{ page:", "{ from:", ["paging.page"]),
    (JOI, "Joi.string()", "Joi.string().required()", ["add.note"]),
    (JOI, "note:", "gift: Joi.boolean(), note:", []),
    (DERIVED, "'id' | 'total'", "'id'", ["Order.total"]),
    (DERIVED, "cost: number", "cost: number; tax: number", []),
    (DERIVED, "['id']", "['id', 'cost']", ["Order.cost"]),
    (
        DERIVED,
        "PartialType(OmitType(Order, ['id'] as const))",
        "OmitType(Order, ['id'])",
        ["Order.cost", "Order.total"],
    ),
    (FLASK, '"state"', '"status"', ["GET /orders state"]),
    (FLASK, 'row["total"]', 'row["sum"]', ["GET /orders total"]),
    (FLASK, '"reason"', '"why"', []),
    (FLASK, 'request.args.get("state")', "Filter(request.args)", []),
    (HELPED_GIN, 'form:"state"', 'form:"status"', ["Search.state"]),
    (HELPED_GIN, '"size"', '"limit"', ["GET /orders size"]),
    (HELPED_GIN, 'json:"total"', 'json:"sum"', ["Order.total"]),
    (HELPED_GIN, 'json:"sku"', 'json:"code"', ["POST /orders sku"]),
    (EXPRESS, "res.json({ total", "mailer.send({ to: 1 }); res.json({ total", []),
    (ECHOED, "id: int | None = None", "", []),
    (ZOD_REPLY, "z.number()", "z.number().nullable()", ["order.total"]),
    (KTOR, "total: Int", "total: Int?", ["Order.total"]),
    (NEST, "total: number", "total: number | null", ["Order.total"]),
    (NEST, "total: number", "total?: number", ["Order.total"]),
    (NEST, "sku: string", "sku: string | null", []),
    (GIN, "Total int", "Total *int", ["Order.total"]),
    (GIN, 'json:"total"', 'json:"total,omitempty"', ["Order.total"]),
    (FASTAPI, "note: str", "note: str | None", ["Draft.note"]),
    (FASTAPI, "note: str", "note: Optional[str]", ["Draft.note"]),
    (SPRING, "private int total;", "@Nullable private Integer total;", ["Order.total"]),
    (KTOR, "val total", "val sum", ["Order.total"]),
    (KTOR, "String?", "String", ["Draft.note"]),
    (SPRING, "private int total;", "", ["Order.total"]),
    (SPRING, "private int total;", "private String total;", ["Order.total"]),
    (SPRING, "private int total;", "private long total; private int tax;", []),
    (SPRING, "private int total;", '@JsonProperty("total") private int sum;', []),
    (SPRING, "private int total;", "@JsonIgnore private int total;", ["Order.total"]),
    (SPRING, "String sku", "String code", ["Line.sku"]),
    (SPRING, "getId", "getKey", ["Row.id"]),
    (SPRING, "private int cache;", "", []),
    (SPRING, "Reply<List<Order>>", "Reply<Order>", ["Reply.data"]),
    (SPRING, "public String note;", "@NotNull public String note;", ["Draft.note"]),
    (SPRING, "public String note;", "public String note; public String gift;", []),
    (SPRING, "@RequestParam(required = false) String state", "Line filter", ["GET /orders state"]),
    (PAGE, "@NotNull String name;", "@NotNull String name; @NotNull String city;", []),
    (SPRING, "SLOW, FAST", "SLOW", ["Speed.FAST"]),
    (SPRING, "(required = false)", "", ["GET /orders state"]),
    (SPRING, "String state", 'String state, @RequestParam(defaultValue = "1") int page', []),
    (SPRING, "Draft", "NewOrder", []),
    (SPRING, '{id}") void add(@PathVariable long id', '{key}") void put(@PathVariable long key', []),
    (SPRING, "@PostMapping", "@PutMapping", ["POST /orders/{id}"]),
    (SPRING, "@PostMapping", "@RequestMapping", []),
    (KOTLIN, "String?", "String", ["Draft.note"]),
    (KOTLIN, "String?", "String?, val count: Int = 1", []),
    (KOTLIN, ", val total: Int", "", ["Order.total"]),
    (NEST, "note?", "note", ["Draft.note"]),
    (NEST, "note?: string", "note?: string; gift?: boolean", []),
    (NEST, "total: number", "total: string", ["Order.total"]),
    (NEST, ", closed: 2", "", ["GET /orders closed"]),
    (EXPRESS, "total: 1", "sum: 1", ["GET /orders total"]),
    (EXPRESS, "error:", "reason:", []),
    (GIN, 'json:"total"', 'json:"sum"', ["Order.total"]),
    (GIN, "Total int", "Sum int64", []),
    (WRAPPED_GIN, 'json:"total"', 'json:"sum"', ["Order.total"]),
    (GIN, "cache int", "", []),
    (GIN, 'json:"note"', 'json:"note" binding:"required"', ["Draft.note"]),
    (FASTAPI, 'Field("", ', "Field(..., ", ["Draft.note"]),
    (FASTAPI, "dry: bool = False", "dry: bool", ["POST /orders dry"]),
    (FASTAPI, "dry: bool = False", "dry: bool = False, page: int | None = None", []),
]


@pytest.fixture
def after(make_repo, commit, cli):
    """`after(files, old, new)` is the report on replacing a text in every file."""

    def check(files, old, new):
        commit(root := make_repo(RULES | files))
        assert any(old in text for text in files.values())
        for path in files:
            (root / path).write_text((root / path).read_text().replace(old, new))
        return cli("check", root, "--since", "main", "--only", "api", "--format", "json").json

    return check


def subjects(report):
    return [finding["subject"] for finding in report["findings"]]


@pytest.mark.parametrize(("files", "old", "new", "broken"), EDITS, ids=[f"{edit[1]} to {edit[2]}" for edit in EDITS])
def test_only_what_breaks_a_client_is_a_finding(after, files, old, new, broken):
    report = after(files, old, new)
    assert (subjects(report), report["checked"]) == (broken, ["breaking-change"])


@pytest.mark.parametrize("line", ["Order.total", "Order.*", "GET  /orders"])
def test_one_line_accepts_a_change(after, line):
    rules = {"archmate.rules": f'rest_api {{ no_breaking_changes() {{ accept("{line}") }} }}'}
    assert subjects(after(SPRING | rules, "private int total;", "")) == []


def test_an_unknown_shape_is_said_not_to_be_compared(after):
    report = after(EXPRESS, "{ total: 1, items: [] }", "req.cached")
    assert subjects(report) == []
    assert "not compared: GET /orders" in report["unchecked"][0]["reason"]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("private int total;", "private Integer total;", "not compared: GET /orders"),
        ("public String sku", "@Nullable public String sku", "not compared: GET /orders"),
        ("class Line", "@JsonNaming(Snake.class) class Line", "not compared: shop/Line.java"),
        ("LOWER_CAMEL_CASE", "SNAKE_CASE", "not compared: application.properties"),
    ],
)
def test_a_possible_null_and_a_naming_strategy_are_said_not_to_be_compared(after, old, new, said):
    settings = {"application.properties": "spring.jackson.property-naming-strategy=LOWER_CAMEL_CASE"}
    report = after(SPRING | settings, old, new)
    assert subjects(report) == [] and said in report["unchecked"][0]["reason"]


def test_a_route_that_can_no_longer_be_resolved_is_not_called_gone(after):
    report = after(EXPRESS, "'/orders'", "require('paths').of(Math.random())")
    assert subjects(report) == []
    assert "GET /orders" in report["unchecked"][0]["reason"]


def test_an_unresolved_route_does_not_hide_the_removal_of_another(after):
    files = {"app.js": "const app = require('express')()\nconst api = require('./api')\napp.get('/orders', api.all)"}
    files["api.js"] = "exports.all = (req, res) => res.end()\nexports.ping = (req, res) => res.end()"
    assert subjects(after(files, "'/orders', api.all", "require('paths').of(Math.random()), api.ping")) == [
        "GET /orders"
    ]


def test_without_a_revision_to_compare_with_it_is_not_checked(cli, make_repo):
    outcome = cli("check", make_repo(RULES | FASTAPI))
    assert (outcome.code, "needs --since" in outcome.out) == (2, True)


@pytest.mark.parametrize("block", ["", '{ unguarded("**") }'])
def test_a_lost_guard_is_a_finding_even_where_writes_may_be_open(after, block):
    files = {
        "archmate.rules": f"rest_api {{ no_open_writes() {block} }}",
        "app.py": """
            from fastapi import Depends, FastAPI
            from fastapi.security import HTTPBearer
            app = FastAPI()
            @app.post("/login")
            def login(): ...
            @app.delete("/orders/{id}", dependencies=[Depends(HTTPBearer())])
            def cancel(id): ...""",
    }
    assert subjects(after(files, ", dependencies=[Depends(HTTPBearer())]", "")) == ["DELETE /orders/{}"]
    added = after(files, "def login(): ...", 'def login(): ...\n@app.put("/cart")\ndef fill(): ...')
    assert subjects(added) == ([] if block else ["PUT /cart"])


SELF_CHECKING = {
    "archmate.rules": "rest_api { no_open_writes() }",
    "app.js": """
        const app = require('express')()
        const tracing = require('some-tracer')
        const sso = require('some-sso')
        app.use(tracing())
        function identify(req, res, next) {
            if (req.headers.authorization) { req.user = lookUp(req.headers.authorization) }
            next()
        }
        function stamp(req, res, next) { req.started = Date.now(); next() }
        app.put('/profile', stamp, identify, (req, res) => {
            if (!req.user) { return res.status(401).end() }
            res.json({})
        })
        app.delete('/orders/:id', sso.authenticate(), sso.requireAdmin(), (req, res) => res.json({}))""",
}
GROUPED = {
    "archmate.rules": "rest_api { no_open_writes() }",
    "app.js": """
        const app = require('express')()
        const sso = require('some-sso')
        function signedIn(req, res, next) { if (!req.headers.authorization) { return res.status(401).end() } next() }
        app.get('/orders', sso.authenticate(), (req, res) => res.json({}))
        app.delete('/orders', signedIn, (req, res) => res.json({}))""",
}
INTERCEPTED = {
    "archmate.rules": "rest_api { no_open_writes() }",
    "src/main/java/shop/Web.java": """
        package shop;
        import org.springframework.web.servlet.config.annotation.*;
        import vendor.SsoInterceptor;
        @org.springframework.context.annotation.Configuration class Web implements WebMvcConfigurer {
            public void addInterceptors(InterceptorRegistry registry) { registry.addInterceptor(new SsoInterceptor()); }
        }""",
    "src/main/java/shop/Orders.java": """
        package shop;
        import org.springframework.web.bind.annotation.*;
        @RestController class Orders { @PostMapping("/orders") void add() {} }""",
}


@pytest.mark.parametrize(
    ("files", "old", "new", "lost"),
    [
        (SELF_CHECKING, "stamp, identify,", "stamp,", ["PUT /profile"]),
        (SELF_CHECKING, "sso.authenticate(), ", "", ["DELETE /orders/{}"]),
        (SELF_CHECKING, "stamp, identify,", "identify,", []),
        (SELF_CHECKING, "identify", "loadCaller", []),
        (INTERCEPTED, "void add", "@vendor.Sso(login = false) void add", ["POST /orders"]),
        (INTERCEPTED, "void add", "@vendor.Anonymous void add", ["POST /orders"]),
        (INTERCEPTED, "void add", "@vendor.Logged(result = false) void add", []),
    ],
)
def test_a_lost_guard_is_a_finding_where_access_is_unknown_before_and_after(after, files, old, new, lost):
    report = after(files, old, new)
    assert subjects(report) == lost
    assert not any("access" in changed["aspects"] for changed in report["since"]["changed_endpoints"])


@pytest.mark.parametrize(("guard", "lost"), [("sso.authenticate()", ["DELETE /orders"]), ("sso.requireAdmin()", [])])
def test_a_guard_that_protected_nothing_before_does_not_replace_one_that_did(after, guard, lost):
    assert subjects(after(GROUPED, "'/orders', signedIn", f"'/orders', {guard}")) == lost


def test_a_check_that_the_handler_always_made_does_not_replace_its_guard(after):
    handler = "(req, res) => {\n if (find(req).owner !== req.user?.id) { return res.status(403).end() }\n res.end()\n})"
    files = GROUPED | {"app.js": GROUPED["app.js"] + f"\napp.put('/notes', signedIn,\n{handler}"}
    assert subjects(after(files, "'/notes', signedIn,", "'/notes',")) == ["PUT /notes"]


@pytest.mark.parametrize(
    ("old", "broken"), [("/cart", []), ("/help", ["GET /help"]), ("/api/items", ["GET /api/items"])]
)
def test_a_page_may_move_along_with_its_links_but_the_api_may_not(after, old, broken):
    routes = (
        f'@app.get("{path}")\ndef at{len(path)}(): return render_template("a.html")\n'
        for path in ("/cart", "/help", "/api/items")
    )
    app = "from flask import Flask, render_template\napp = Flask(__name__)\n" + "".join(routes)
    report = after({"app.py": app, "templates/a.html": '<a href="/cart"><img src="/api/items">'}, old, "/other")
    assert subjects(report) == broken
    assert any("own pages" in gap["reason"] for gap in report["unchecked"]) == (not broken)


def test_a_final_slash_is_said_not_to_be_judged(after):
    report = after(SPRING, '@GetMapping("/orders")', '@GetMapping("/orders/")')
    assert (subjects(report), "final slash" in report["unchecked"][0]["reason"]) == ([], True)


@pytest.mark.parametrize(("naming", "broken"), [("@JsonNaming(Snake.class)", []), ("", ["Line.skuCode"])])
def test_a_name_that_a_strategy_gave_may_be_spelt_out_instead(after, naming, broken):
    old = f"{naming} class Line {{ public String skuCode;"
    files = SPRING | {"shop/Line.java": f"package shop; {old} }}"}
    assert subjects(after(files, old, 'class Line { @JsonProperty("sku_code") public String skuCode;')) == broken


def test_a_path_that_joins_a_copied_list_of_public_ones_is_opened(after):
    security = """
        package shop;
        import org.springframework.security.config.annotation.web.builders.HttpSecurity;
        import org.springframework.security.web.SecurityFilterChain;
        @Configuration class Security {
            static final String[] PUBLIC = {"/login"};
            @Bean SecurityFilterChain chain(HttpSecurity http) {
                List<String> open = new ArrayList<>(Arrays.asList(PUBLIC));
                http.authorizeHttpRequests(it -> it
                    .requestMatchers(open.toArray(new String[0])).permitAll().anyRequest().authenticated());
                return http.build();
            }
        }"""
    files = SPRING | {"shop/Security.java": security, "archmate.rules": "rest_api { no_open_writes() }"}
    assert subjects(after(files, '"/login"', '"/login", "/orders/*"')) == ["POST /orders/{}"]


@pytest.mark.parametrize(
    ("old", "new", "broken"),
    [("api.use(auth)", "", ["POST .../orders"]), ("total", "sum", ["POST .../orders total"]), ("next", "go", [])],
)
def test_a_route_under_a_prefix_from_the_settings_keeps_its_guard_and_its_shape(after, old, new, broken):
    app = """
        const express = require('express')
        const app = express(), api = express.Router()
        const auth = (req, res, next) => { if (!req.headers.authorization) return res.sendStatus(401); next() }
        api.use(auth)
        api.post('/orders', (req, res) => res.json({ total: 1 }))
        app.use(loadSettings().base, api)
        app.listen(80)"""
    rules = "rest_api { no_breaking_changes(); no_open_writes() }"
    assert subjects(after({"app.js": app, "archmate.rules": rules}, old, new)) == broken


def test_a_guard_of_unknown_effect_is_missed_though_an_adapter_hides_its_name(after):
    main = """
        package main
        import ("github.com/gin-gonic/gin"; "vendor.io/web")
        func bind(run func(c *web.Context)) gin.HandlerFunc { return func(c *gin.Context) { run(web.Wrap(c)) } }
        func CheckJwt() func(c *web.Context) { return func(c *web.Context) { web.Inspect(c) } }
        func main() {
            r := gin.Default()
            r.Use(web.Gate())
            r.Use(bind(CheckJwt()))
            r.POST("/orders", func(c *gin.Context) {})
            r.Run()
        }"""
    files = {"go.mod": "module shop", "main.go": main, "archmate.rules": "rest_api { no_open_writes() }"}
    assert subjects(after(files, "r.Use(bind(CheckJwt()))", "")) == ["POST /orders"]


@pytest.mark.parametrize(
    ("path", "used", "broken"),
    [("/orders", "total", []), ("/v1/orders", "total", ["Order.total"]), ("/orders", "id", ["Order.total"])],
)
def test_an_api_that_promises_nothing_may_change_along_with_its_frontend(after, path, used, broken):
    files = {name: text.replace('"/orders"', f'"{path}"') for name, text in SPRING.items()}
    page = {"web/package.json": "{}", "web/page.ts": f"import 'react'\nexport const shown = (order) => order.{used}"}
    assert subjects(after(files | page, "total", "sum")) == broken


def test_a_parameter_that_the_application_fills_is_not_the_clients_to_send(after):
    resolver = """
        package shop;
        import org.springframework.web.method.support.HandlerMethodArgumentResolver;
        class Caller { @NotNull String name; }
        class Callers implements HandlerMethodArgumentResolver { Object type() { return Caller.class; } }"""
    assert subjects(after(SPRING | {"shop/Callers.java": resolver}, "void add(", "void add(Caller caller, ")) == []
