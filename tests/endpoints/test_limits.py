import pytest
from hypothesis import given
from hypothesis import strategies as st

from archmate.extractors.http.paths import from_regex, join, normalise
from archmate.extractors.http.status import code_named

START = "const express = require('express'), app = express(); app.get('/ok', h);\n"


@pytest.mark.parametrize(
    "code",
    [
        "function a(r) { a(r); a(r); b(r); } function b(r) { a(r); b(r); } a(app);",
        "const a = b, b = a; app.get(a, h);",
        "let s = '/aa';" + "s = s + s;" * 60 + "app.get(s, h);",
        "let l = [1];" + "l = [...l, ...l];" * 60 + "l.forEach(a => l.forEach(b => l.forEach(c => app.use(c))));",
        "const r = express.Router(), q = express.Router(); r.use('/q', q); q.use('/r', r); app.use(r);",
        "let r = app, n;" + "n = express.Router(); r.use('/a', n); r.use('/b', n); r = n;" * 40,
        "class A extends B {} class B extends A {} app.use(new A().x);",
        "app.get(); app.use(); app.route(); app.post([], []); app.get(1, 2); app.use([], []);",
    ],
    ids=["recursion", "circle", "long string", "loops", "mount circle", "mount tree", "class circle", "bad calls"],
)
def test_runaway_code_ends_and_keeps_the_other_routes(routes, code):
    assert routes({"app.js": START + code}).listed == ["GET /ok"]


def test_code_that_is_cut_short_is_reported(routes):
    calls = "".join(f"function f{n}(r) {{ f{n + 1}(r); f{n + 1}(r); }}\n" for n in range(30))
    found = routes({"app.js": f"{START}{calls}f0(app);"})
    assert "too complex" in found.unresolved[0].reason


def test_no_file_is_parsed_where_there_is_no_web_framework(scan, monkeypatch):
    codebase = scan({"a.py": "cache.get('/x')", "b.js": "app.get('/x', h)"})
    monkeypatch.setattr(codebase.trees, "_parse", lambda paths: paths and pytest.fail("a file was parsed"))
    assert not any(codebase.routes)


@pytest.mark.parametrize(
    ("written", "path"),
    [
        ("/a/:id/:b?", "/a/{id}/{b}"),
        ("/:from-:to", "/{from}-{to}"),
        ("/a/:id(\\d+)/b", "/a/{id}/b"),
        ("/a/<int:id>/<name>", "/a/{id}/{name}"),
        ("/a/{id:[0-9]{2}}/{*rest}", "/a/{id}/{rest}"),
        ("/a/{rest...}", "/a/{rest}"),
        ("/a{/:id}", "/a/{id}"),
        ("/a/*", "/a/{wildcard}"),
        ("/jobs/{id}:cancel", "/jobs/{id}:cancel"),
        ("/jobs:search", "/jobs:search"),
    ],
)
def test_parameters_are_written_one_way(written, path):
    assert normalise(written) == path


def test_a_regex_becomes_a_path():
    assert from_regex(r"^a\.b/(?P<id>(\d)+)/(\w+)/?$") == "a.b/{id}/{arg1}/"


@pytest.mark.parametrize(
    "name", ["HttpStatus.CREATED", "http.StatusCreated", "HTTP_201_CREATED", "SC_CREATED", "Created"]
)
def test_status_names(name):
    assert code_named(name) == 201


@given(st.lists(st.text("/a:{}<>()*?\\.[]", max_size=12), max_size=4))
def test_any_parts_join_into_one_path(parts):
    path = join(*parts)
    assert "//" not in path
    assert normalise(path).startswith("/")
    assert from_regex(path).startswith("/")


PROGRAMS = {
    "a.js": (
        "const e = require('express'), f = require('fastify'), R = require('@koa/router');"
        "for (const r of [e(), f(), new R()]) { CALLS }",
        "get use route register all prefix addHook redirect",
        ["'/a'", "r", "[]", "{}", "1", "x", "() => 1", "[[r, '/b']]", "{url: 1, handler: []}"],
    ),
    "a.py": (
        "import flask, fastapi\nclass C: ...\nfor r in [flask.Flask(), fastapi.FastAPI()]: CALLS",
        "get route add_url_rule add_resource namespace include_router mount add_api_route register_blueprint",
        ["'/a'", "r", "[]", "{}", "1", "x", "C", "lambda: 1", "None", "*[]"],
    ),
    "a.go": (
        'package a\nimport ("net/http"; "github.com/gin-gonic/gin"; "github.com/go-chi/chi";'
        '"github.com/gorilla/mux")\n'
        "func main() { for _, r := range []T{gin.New(), chi.NewRouter(), mux.NewRouter(), http.NewServeMux()} {"
        " CALLS } }",
        "GET Get Group Route Mount Handle HandleFunc Use Match Methods Method",
        ['"/a"', '""', "r", "[]T{}", "1", "x", "nil", "func() {}", "http.StripPrefix()"],
    ),
    "a.kt": (
        "import io.ktor.server.routing.*\nimport org.springframework.web.servlet.function.*\n"
        "fun Route.a() { val r = this; CALLS }\nfun b() = router { val r = this; CALLS }",
        "get route method install authenticate GET nest path and add filter",
        ['"/a"', "r", "listOf()", "1", "x", "null", "{ }"],
    ),
}


@pytest.mark.parametrize("file", PROGRAMS)
@given(data=st.data())
def test_calls_with_any_arguments_give_only_whole_paths(routes, file, data):
    template, methods, arguments = PROGRAMS[file]
    call = st.tuples(st.sampled_from(methods.split()), st.lists(st.sampled_from(arguments), max_size=3))
    calls = "; ".join(
        f"r.{name}({', '.join(given)})" for name, given in data.draw(st.lists(call, min_size=5, max_size=12))
    )
    found = routes({file: template.replace("CALLS", calls)})
    assert all(endpoint.path.startswith("/") and endpoint.method for endpoint in found.endpoints.values())
