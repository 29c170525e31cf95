"""Routes that are taken from the store are those that a fresh run finds."""

import os
import random
import shutil
from unittest import mock

import pytest

from archmate.extractors.http import explore
from archmate.extractors.http.frameworks import spring_controllers
from archmate.graph.codebase import Codebase
from archmate.repository.repository import open_repository

JAVA = "shop/src/main/java/shop"
HEAD = """package shop;
import org.springframework.http.*;
import org.springframework.web.bind.annotation.*;
import org.springframework.web.server.*;
"""
VERSIONS = {
    f"{JAVA}/Pens.java": [
        f"""{HEAD}{blank}@RestController class Pens extends Base {{ Stock stock;
            @GetMapping(Paths.PENS) void list() {{ stock.take(); }} }}"""
        for blank in ("", "\n\n")
    ],
    f"{JAVA}/Inks.java": [f'{HEAD}@Api class Inks {{ @PutMapping("${{inks:/inks}}") void put() {{}} }}', None],
    f"{JAVA}/Api.java": [f"{HEAD}{mark} @interface Api {{}}" for mark in ("@RestController", "")],
    f"{JAVA}/Base.java": [
        f'{HEAD}{blank}@RequestMapping("{path}") abstract class Base {{ @DeleteMapping void clear() {{}} }}'
        for blank, path in (("", "/a"), ("\n", "/a"), ("", "/b"))
    ],
    f"{JAVA}/Paths.java": [f'{HEAD}class Paths {{ static final String PENS = "{path}"; }}' for path in ("/p", "/q")],
    f"{JAVA}/Web.java": [
        f"""{HEAD}class Web {{ void addInterceptors(InterceptorRegistry registry) {{
            registry.addInterceptor(new Gate()).addPathPatterns("{paths}"); }} }}"""
        for paths in ("/**", "/inks")
    ],
    f"{JAVA}/Gate.java": [
        f"{HEAD}class Gate {{ boolean preHandle(HttpServletRequest request) {{ return {answer}; }} }}"
        for answer in ('request.getHeader("token") != null', "true")
    ],
    f"{JAVA}/Stock.java": [f"{HEAD}interface Stock {{ void take(); }}"],
    f"{JAVA}/Shelf.java": [
        *(
            f"{HEAD}class Shelf implements Stock {{ public void take() {{ throw new {made}; }} }}"
            for made in ("Empty()", "ResponseStatusException(HttpStatus.GONE)")
        ),
        None,
    ],
    f"{JAVA}/Empty.java": [
        f"{HEAD}@ResponseStatus(HttpStatus.{name}) class Empty extends RuntimeException {{}}"
        for name in ("NOT_FOUND", "CONFLICT")
    ],
    f"{JAVA}/Errors.java": [
        f"{HEAD}class Errors {{}}",
        f"""{HEAD}@RestControllerAdvice class Errors {{
            @ExceptionHandler Object on(Empty empty) {{ return ResponseEntity.badRequest(); }} }}""",
    ],
    "shop/src/main/resources/application.properties": ["", "server.servlet.context-path=/shop", "inks=/x", None],
    "web/app.js": [
        f"""import express from "express"; import {{ root }} from "./index.js"; import {{ show }} from "./show.js"
        export const app = express(); app.{verb}(root, show); app.listen(80)"""
        for verb in ("get", "put")
    ],
    "web/index.js": [f'export {{ root }} from "./{name}.js"' for name in ("first", "second")],
    "web/first.js": [f'export const root = "{path}"' for path in ("/one", "/uno")],
    "web/second.js": ['export const root = "/two"', None],
    "web/show.js": [f"export function show(req, res) {{ res.status({code}) }}" for code in (201, 404)],
    "web/other.js": ["export const n = 1", 'import { app } from "./app.js"\napp.post("/late", () => {})'],
    "api/main.go": [
        'package main\nimport "net/http"\nfunc main() { s := new(Server); http.HandleFunc("/go", s.Show) }'
    ],
    "api/server.go": ["package main\ntype Server struct{}"],
    "api/show.go": [
        f'package main\nimport "net/http"\nfunc (s *Server) {name}(w http.ResponseWriter) {{ w.WriteHeader({code}) }}'
        for name, code in (("Show", 202), ("Show", 204), ("Hide", 204))
    ],
}


@pytest.fixture
def root(make_repo, monkeypatch):
    """Every file counts as settled, so `edit` gives each version a time of its own."""
    for module in ("scanning.inputs", "scanning.cache"):
        monkeypatch.setattr(f"archmate.{module}.is_settled", lambda *_: True)
    return make_repo({path: texts[0] for path, texts in VERSIONS.items()})


def edit(root, path, text, step=1):
    if text is None:
        (root / path).unlink(missing_ok=True)
    else:
        (root / path).write_text(text)
        os.utime(root / path, (step, step))


def routes_of(root):
    return Codebase(open_repository(root), tests=False).routes


@pytest.mark.parametrize("seed", range(2))
def test_after_any_edits_warm_routes_equal_cold_ones(root, tmp_path, seed):
    chance, seen = random.Random(seed), {repr(routes_of(root))}
    changing = [path for path, texts in VERSIONS.items() if len(texts) > 1]
    for step, path in enumerate(chance.sample(changing, len(changing)), 1):
        edit(root, path, chance.choice(VERSIONS[path][1:]), step)
        warm = routes_of(root)
        assert warm == routes_of(shutil.copytree(root, tmp_path / f"cold-{step}")), path
        seen.add(repr(warm))
    assert len(seen) > len(changing) / 2


@pytest.mark.parametrize(
    ("path", "controllers", "is_interpreted"),
    [("Pens.java", ["Pens.java"], False), ("Shelf.java", [], False), ("other.js", [], False), ("show.js", [], True)],
)
def test_an_edit_redoes_only_what_read_the_file(root, path, controllers, is_interpreted):
    before = routes_of(root)
    path = next(known for known in VERSIONS if known.endswith(path))
    edit(root, path, VERSIONS[path][0] + "\n// a remark")
    with (
        mock.patch.object(explore, "explore", wraps=explore.explore) as explored,
        mock.patch.object(spring_controllers, "controllers_in", wraps=spring_controllers.controllers_in) as read,
    ):
        assert routes_of(root) == before
    assert [call.args[1].rpartition("/")[2] for call in read.call_args_list] == controllers
    assert explored.called == is_interpreted
