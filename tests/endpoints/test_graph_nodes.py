from archmate.graph.codebase import Codebase
from archmate.repository.repository import open_repository

EXPRESS = {
    "package.json": '{"dependencies": {"express": "5"}}',
    "books.js": "export function list() {}\nexport function save() {}\nexport function show(req, res) {}\n",
    "app.js": """
        import express from "express"
        import { list, save, show } from "./books.js"
        const app = express()
        const logged = handler => (req, res) => handler(req, res)
        app.get("/books", (req, res) => {
            res.json(list())
        })
        app.post("/books", (req, res) => { save() })
        app.get("/books/:id", logged(show))
        app.get(computed(), show)
        app.listen(80)
        """,
}


def leads_to(graph, name):
    (endpoint,) = graph.named(name, "endpoint")
    return [(edge.kind, edge.target.rpartition("#")[2]) for edge in graph.outgoing(endpoint.id)]


def test_an_inline_handler_has_only_the_calls_in_its_own_lines(scan):
    graph = scan(EXPRESS).graph
    assert leads_to(graph, "GET /books") == [("calls", "list")]
    assert leads_to(graph, "POST /books") == [("calls", "save")]
    file, first, last = graph.node("endpoint:GET /books").details["span"]
    assert (file, last - first) == ("app.js", 2)


def test_a_wrapped_handler_leads_to_the_function_inside(scan):
    assert leads_to(scan(EXPRESS).graph, "GET /books/{id}") == [("handles", "show")]


def test_an_unresolved_route_is_a_gap(scan):
    assert [gap.file for gap in scan(EXPRESS).graph.gaps() if gap.kind == "route"] == ["app.js"]


def test_a_class_based_view_leads_to_the_method_for_each_verb(scan):
    source = """
        from flask import Flask
        from flask.views import MethodView
        class Books(MethodView):
            def get(self): ...
            def post(self): ...
        app = Flask(__name__)
        app.add_url_rule("/books", view_func=Books.as_view("books"))
        """
    graph = scan({"app.py": source}).graph
    assert leads_to(graph, "POST /books") == [("handles", "Books.post")]


def test_ids_name_the_application_where_there_are_several(scan):
    source = """
        import org.springframework.web.bind.annotation.*;
        @RestController class Health { @GetMapping("/health") String show() { return ""; } }
        """
    graph = scan({f"{name}/src/main/java/Health.java": source for name in ("a", "b")}).graph
    assert [edge[:2] for edge in graph.edges("handles")] == [
        (f"endpoint:{name}#GET /health", f"function:{name}/src/main/java/Health.java#Health.show") for name in "ab"
    ]


def test_routes_are_the_same_with_and_without_tests(make_repo):
    root = make_repo(EXPRESS | {"app.test.js": EXPRESS["app.js"]})
    first = Codebase(open_repository(root), tests=False).routes
    assert {endpoint.file for endpoint in first.endpoints} == {"app.js"}
    assert Codebase(open_repository(root), tests=True).routes == first
