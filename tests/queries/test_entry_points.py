"""`find`, `impact` and `trace TABLE` list the endpoints whose own trace gets there."""

import pytest
from services.systems import boot, controller, pom

NOTES = {
    "requirements.txt": "flask\nflask_sqlalchemy",
    "notes.py": """
        from functools import cache
        from typing import Generic, TypeVar
        from flask import Flask, request
        from flask_sqlalchemy import SQLAlchemy
        app, db, T = Flask(__name__), SQLAlchemy(), TypeVar("T")
        class Note(db.Model):
            id = db.Column(db.Integer, primary_key=True)
        def keep(): db.session.add(Note())
        @app.route("/notes", methods=["GET", "POST"])
        def notes():
            if request.method == "POST":
                keep()
            return ""

        @cache
        def theme(): return ""
        def forget(function): pass
        @app.get("/theme")
        def show(): return theme()
        @app.delete("/theme")
        def reset(): forget(theme)

        class Book: pass
        class Toy: pass
        class Shelf(Generic[T]):
            def put(self): pass
        class ToyShelf(Shelf[Toy]):
            def put(self): wrap()
        def wrap(): pass
        @app.post("/books")
        def add_book(shelf: Shelf[Book]): shelf.put()
        @app.post("/toys")
        def add_toy(shelf: Shelf[Toy]): shelf.put()
    """,
}
COMMANDS = {
    "package.json": '{"dependencies": {"@nestjs/common": "10", "@nestjs/cqrs": "10", "typeorm": "0.3"}}',
    "posts.ts": """
        import { Controller, Post } from '@nestjs/common'
        import { CommandBus, CommandHandler } from '@nestjs/cqrs'
        import { Entity, Repository } from 'typeorm'
        @Entity('drafts') export class Draft {}
        export class Write {}
        @CommandHandler(Write) export class Writer {
            constructor(private drafts: Repository<Draft>) {}
            execute() { return this.drafts.save({}) }
        }
        @Controller('drafts') export class Drafts {
            constructor(private bus: CommandBus) {}
            @Post() add() { return this.bus.execute(new Write()) }
        }
    """,
}


def names(items):
    return [item["name"] for item in items]


@pytest.mark.parametrize(
    ("target", "endpoint"), [("keep", "POST /notes"), ("wrap", "POST /toys"), ("theme", "GET /theme")]
)
def test_a_branch_a_type_argument_and_a_cache_rule_an_endpoint_out(make_repo, query, target, endpoint):
    root = make_repo(NOTES)
    assert names(query(root, "impact", f"function:notes.py#{target}")["endpoints"]) == [endpoint]
    assert names(query(root, "find", "endpoint", "uses", f"function:notes.py#{target}")["items"]) == [endpoint]


def test_the_entry_points_of_a_table_are_those_that_trace_to_it(make_repo, query):
    [found] = query(make_repo(NOTES), "trace", "table:note")["entry_points"]
    assert names(found["path"]) == ["POST /notes", "notes", "keep", "note"]


def test_an_edit_changes_the_stored_steps(make_repo, query):
    root = make_repo(NOTES)
    assert names(query(root, "impact", "keep")["endpoints"]) == ["POST /notes"]
    file = root / "notes.py"
    file.write_text(file.read_text().replace('if request.method == "POST":', "if request.args:"))
    assert sorted(names(query(root, "impact", "keep")["endpoints"])) == ["GET /notes", "POST /notes"]


def test_a_command_on_a_bus_is_followed_like_a_call(make_repo, query):
    root = make_repo(COMMANDS)
    assert names(query(root, "find", "endpoint", "writes", "table:drafts")["items"]) == ["POST /drafts"]
    assert names(query(root, "find", "table", "written-by", "POST /drafts")["items"]) == ["drafts"]
    assert query(root, "find", "endpoint", "consumes", "topic:Write")["items"] == []


def test_an_endpoint_depends_only_on_what_its_method_runs(make_repo, query):
    root = make_repo(NOTES)
    assert [query(root, "depends", f"{method} /notes", "keep")["yes_no"] for method in ("GET", "POST")] == ["no", "yes"]


def test_a_service_has_the_endpoints_of_the_modules_that_it_includes(make_repo, query):
    files = boot("portal", "shop:audit") | controller("portal", "/own") | boot("admin") | controller("admin", "/a", "A")
    root = make_repo(files | {"audit/pom.xml": pom("audit")} | controller("audit", "/log", "Log"))
    assert sorted(names(query(root, "find", "endpoint", "--within", "portal")["items"])) == ["GET /log", "GET /own"]
    assert names(query(root, "find", "endpoint", "--within", "admin")["items"]) == ["GET /a"]


def test_a_query_that_cannot_be_read_is_a_gap_for_the_endpoint_that_reaches_it(make_repo, query):
    source = """
        import sqlite3
        from flask import Flask, request
        app = Flask(__name__)
        def run(connection: sqlite3.Connection): connection.execute(request.get_data())
        @app.get("/notes")
        def notes(connection: sqlite3.Connection): connection.execute("SELECT * FROM notes")
        @app.post("/run")
        def submit(): run(sqlite3.connect("notes.db"))
        @app.get("/up")
        def up(): return ""
    """
    root = make_repo({"requirements.txt": "flask", "notes.py": source})
    assert [gap["file"] for gap in query(root, "find", "table", "used-by", "POST /run")["gaps"]] == ["notes.py"]
    assert query(root, "find", "table", "used-by", "GET /up")["gaps"] == []


def test_a_package_does_not_depend_on_what_the_middleware_of_its_routes_calls(make_repo, query):
    root = make_repo({
        "go.mod": "module shop\nrequire github.com/labstack/echo/v4 v4.0.0",
        "session/store.go": "package session\nfunc Store() {}",
        "wrap/wrap.go": """package wrap
            import ("shop/session"; "github.com/labstack/echo/v4")
            func Session() echo.MiddlewareFunc {
                return func(next echo.HandlerFunc) echo.HandlerFunc {
                    return func(c echo.Context) error { session.Store(); return next(c) }
                }
            }""",
        "web/main.go": """package main
            import ("shop/wrap"; "github.com/labstack/echo/v4")
            func home(c echo.Context) error { return nil }
            func main() { e := echo.New(); e.Use(wrap.Session()); e.GET("/", home) }""",
    })  # fmt: skip

    def users(kind):
        found = query(root, "find", kind, "uses", "package:session")
        return [item["name"] for item in found["items"]]

    assert (users("package"), users("endpoint")) == (["wrap"], ["GET /"])


def test_the_path_from_a_job_names_its_handler_once(make_repo, query):
    code = """import org.springframework.scheduling.annotation.*;
        class Night { @Scheduled(cron = "0 1") void run() { sweep(); } void sweep() {} }"""
    (job,) = query(make_repo({"Night.java": code}), "impact", "Night.sweep")["jobs"]
    assert [step["name"] for step in job["path"]] == ["Night.run", "Night.sweep"]
