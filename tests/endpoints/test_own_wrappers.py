"""Routes that an application adds through its own wrappers round a router."""

import pytest

GO = """package main
import ("net/http"; "example.com/app/plugins")
type Group struct { mux *http.ServeMux; middlewares []func(http.HandlerFunc) http.HandlerFunc }
func (g *Group) build(handler http.HandlerFunc) http.HandlerFunc {
    %s
}
func list(w http.ResponseWriter, r *http.Request) {}
func main() {
    g := &Group{mux: http.NewServeMux(), middlewares: plugins.All()}
    g.mux.HandleFunc("GET /built", g.build(list))
    g.mux.HandleFunc("GET /bare", list)
    http.ListenAndServe(":80", g.mux)
}
"""
SERVE = "return func(w http.ResponseWriter, r *http.Request) { %s }"
BUILDERS = {
    "counted": "next := handler\nfor i := len(g.middlewares) - 1; i >= 0; i-- { next = g.middlewares[i](next) }\n"
    + SERVE % "next(w, r)",
    "ranged": "for _, wrap := range g.middlewares { handler = wrap(handler) }\n" + SERVE % "handler(w, r)",
    "round an adapter": "next := func(w http.ResponseWriter, r *http.Request) { handler(w, r) }\n"
    "for _, m := range g.layers { next = m.Wrap(next) }\n" + SERVE % "next(w, r)",
    "for each request": SERVE % "for _, step := range g.steps { if !step(w, r) { return } }\nhandler(w, r)",
}


@pytest.mark.parametrize("builder", BUILDERS)
def test_a_list_of_middleware_that_is_not_read_leaves_access_unknown(routes, builder):
    found = routes({"go.mod": "module example.com/main\n", "main.go": GO % BUILDERS[builder]}).endpoints
    assert {name: endpoint.access for name, endpoint in found.items()} == {"GET /built": "unknown", "GET /bare": "open"}


FASTAPI = """from fastapi import APIRouter, FastAPI
app = FastAPI()
router = APIRouter(prefix="/books")
app.include_router(router)
"""
DECORATORS = """from fastapi import Depends
from fastapi.security import HTTPBearer
def signed_in(method, path, **options):
    def decorate(function):
        return method(path, dependencies=[Depends(HTTPBearer())], **options)(function)
    return decorate
def public(method, path):
    return method(path)
"""


def test_a_decorator_that_is_handed_a_routers_method_is_followed(routes):
    views = """from main import router
from decorators import public, signed_in
@signed_in(
    router.post,
    "/{id}",
    status_code=201,
)
def lend(id: int): pass
@public(router.get, "")
def catalogue(): pass
"""
    found = routes({"main.py": FASTAPI, "decorators.py": DECORATORS, "views.py": views})
    assert not found.unresolved
    assert found.listed == ["GET /books", "POST /books/{id}"]
    lend, catalogue = found.endpoints["POST /books/{id}"], found.endpoints["GET /books"]
    assert (lend.handler, lend.file, lend.line, lend.access) == ("lend", "views.py", 3, "protected")
    assert 201 in lend.status_codes
    assert (catalogue.handler, catalogue.access) == ("catalogue", "open")


def test_a_decorator_that_knows_its_own_router_is_followed(routes):
    source = """from flask import Flask
app = Flask(__name__)
def page(path):
    def decorate(view):
        return app.get("/pages" + path)(view)
    return decorate
@page("/about")
def about(): return ""
"""
    found = routes({"app.py": source})
    assert [(name, endpoint.handler) for name, endpoint in found.endpoints.items()] == [("GET /pages/about", "about")]


@pytest.mark.parametrize(
    "use",
    [
        '@expose(router.get, "/a")\ndef a(): pass',
        '@expose(router, "a")\ndef a(): pass',
        'expose(router, "/a", lambda: 1)',
        'registry().add(router.post, "/a")',
    ],
)
def test_a_router_that_escapes_into_unread_code_is_reported(routes, use):
    found = routes({"main.py": f"{FASTAPI}from elsewhere import expose, registry\n{use}\n"})
    assert [(route.file, route.line) for route in found.unresolved] == [("main.py", 6)]


def test_a_loop_over_no_arguments_adds_no_route(routes):
    code = """from fastapi import FastAPI
app = FastAPI()
def also_at(router, *urls):
    def decorate(function):
        for url in urls:
            router.get(url)(function)
        return function
    return decorate
@also_at(app)
def unused(): pass
@also_at(app, '/a')
def used(): pass
"""
    found = routes({"main.py": code})
    assert found.listed == ["GET /a"] and not found.unresolved
