"""What a check with no rules file reports, and what it takes for the team's own choice."""

import pytest

from archmate.analysis.checking import check
from archmate.spec import parse

SPRING = "import org.springframework.web.bind.annotation.*;"


def api(*routes):
    handlers = (f'@app.{method.lower()}("{path}")\ndef handle(): ...' for method, path in map(str.split, routes))
    return {"app.py": "\n".join(["from fastapi import FastAPI", "app = FastAPI()", *handlers])}


@pytest.fixture
def found(scan):
    return lambda files, spec=None: [(finding.rule, finding.fix) for finding in check(scan(files), spec).findings]


def test_a_consistent_spelling_of_paths_is_a_choice_and_a_stray_is_held_to_it(scan, found):
    files = api("GET /api/mail_rules", "GET /api/saved_views", "GET /api/share_links", "GET /api/dataFormats")
    assert found(files) == [("uri-case", "Use /api/data_formats.")]
    assert any("SnakeCase" in reason for _, reason in check(scan(files)).unchecked)
    assert len(found(files, parse("rest_api { lowercase_hyphens() }"))) == 4


def test_singular_collections_are_a_choice_only_where_they_are_the_rule(found):
    singular = ["GET /api/user/{id}", "GET /api/order/{id}", "GET /api/book/{id}"]
    assert found(api(*singular)) == []
    assert len(found(api(*singular, "GET /api/shops/{id}", "GET /api/carts/{id}"))) == 3


def test_a_verb_is_found_whatever_the_spelling_of_the_other_paths(found):
    files = api("GET /getUserList", "GET /mailRules", "GET /savedViews", "GET /shareLinks")
    assert [rule for rule, _ in found(files)] == ["uri-verb"]


@pytest.mark.parametrize(
    "route",
    [
        "POST /api/books/list",
        "POST /api/books/bulk/delete",
        "GET /api/update/check",
        "PUT /api/jobs/run/{id}",
        "GET /api/avatar/{username}",
        "GET /api/Terms_of_use.txt",
        "GET /books/{id}/edit",
        "GET /api/print/label/{id}",
        "POST /api/jobs/{id}/action/{action}",
        "GET /export/tags.json",
        "PATCH /api/password-update/{id}",
    ],
)
def test_paths_that_no_maintainer_would_change(found, route):
    assert found(api(route)) == []


def test_examples_beside_the_product_are_left_out(found):
    example = {"examples/app.py": api("GET /getAll")["app.py"] + "\ndef doThing(): ..."}
    assert found(api("GET /books") | example) == []
    assert len(found(example)) == 3


@pytest.mark.parametrize(
    ("body", "fixes"),
    [
        ("return null;", ["Name the method that it is for, as with @PostMapping."]),
        ("return request.getMethod();", []),
    ],
)
def test_a_handler_that_accepts_every_method(found, body, fixes):
    handler = f'@RequestMapping("/sales") String sell(@RequestBody Sale s) {{ {body} }}'
    code = f"{SPRING} @RestController class A {{ {handler} }}"
    assert [fix for _, fix in found({"A.java": code})] == fixes


def test_a_prevailing_style_of_names_is_a_choice(found):
    def functions(count):
        return {f"{letter}.py": f"def readPart{letter}(): ..." for letter in "ABCDEFGHIJ"[:count]}

    assert (len(found(functions(9))), found(functions(10))) == (9, [])


@pytest.mark.parametrize(
    ("path", "code", "renamed"),
    [
        ("A.java", "class A { int str_value; int getStr_value() {} void do_thing() {} }", ["doThing"]),
        ("a.ts", "class A { run(kind) { this[kind]() } page_break() {} }\nfunction legacy_readAll() {}", []),
        ("a.ts", "class A { page_break() {} }", ["pageBreak"]),
        ("static/js/md5.js", "/*! md5 1.0 */\nfunction safe_add() {}", []),
        ("Port.java", "class Port { void a_a() {} void a_b() {} void a_c() {} void a_d() {} void a_e() {} }", []),
        ("a.kt", "class M0014_AddCovers\nclass Add_covers", ["AddCovers"]),
        ("a.py", "def CustomJSON():\n  return sa.JSON()\ndef GetUser(): ...", ["get_user"]),
        ("a.py", "import markdown\nclass A(markdown.Extension):\n  def extendMarkdown(self): ...", []),
        ("a.py", "import abc\nclass A(abc.ABC):\n  def readAll(self): ...", ["read_all"]),
        ("static/js/site.js", "function safe_add() {}", ["safeAdd"]),
    ],
)
def test_names_that_something_else_dictates(found, path, code, renamed):
    assert [fix for _, fix in found({path: code})] == [f"Rename it to {name}." for name in renamed]


def test_a_repository_that_uses_a_controller_is_an_error(found):
    files = {
        "web/Shop.java": f"package web; {SPRING} @RestController public class Shop {{}}",
        "service/Buy.java": "package service; public class Buy {}",
        "repository/Books.java": "package repository; import web.Shop; class Books { Shop shop; }",
    }
    assert [rule for rule, _ in found(files)] == ["layer-dependency"]


@pytest.mark.parametrize(
    "files", [{"a/x.py": "import b", "b/__init__.py": ""}, {"a/x.ts": "import '../b'", "b/index.ts": ""}]
)
def test_a_fix_names_the_package_and_not_its_index(found, files):
    layers = 'layer("a") { path("a") }; layer("b") { path("b") }; dependency { "b" dependedOn "a" }'
    spec = parse(f"foundation {{ layered {{ {layers} }} }}")
    ((_, fix),) = found(files, spec)
    assert fix.startswith("Move what is needed from b/ into a")


@pytest.mark.parametrize(("helper", "count"), [("", 0), ("from shop import models", 1)])
def test_a_file_among_the_services_that_uses_no_layer_is_a_utility(found, helper, count):
    files = {
        "shop/routes.py": "from fastapi import APIRouter",
        "shop/services/ids.py": helper,
        "shop/repos/books.py": "from shop.services import ids",
        "shop/models.py": "",
    }
    assert len(found(files)) == count


@pytest.mark.parametrize(("users", "count"), [("a", 1), ("abc", 0)])
def test_a_folder_that_mostly_uses_services_holds_no_models(found, users, count):
    files = {"shop/routes.py": "from fastapi import APIRouter", "shop/pay_service.py": ""}
    models = {f"shop/models/{name}.py": "from shop import pay_service" * (name in users) for name in "abcd"}
    assert len(found(files | models)) == count


def test_a_controller_may_serve_both_pages_and_data(found):
    data = "".join(f'@GetMapping("/{name}/list")\n@ResponseBody\nString {name}() {{}}\n' for name in "abc")
    page = '\n@GetMapping("/tag/{tagName}")\nString tag() {}\n'
    code = f"{SPRING} import org.springframework.stereotype.*;\n@Controller class A {{\n{data}{page}}}"
    assert [rule for rule, _ in found({"A.java": code})] == ["uri-verb"] * 3


def test_the_fix_for_a_verb_spells_the_collection_as_its_siblings_do(found):
    assert found(api("POST /api/createOrder", "GET /api/orders/{id}"))[0] == ("uri-verb", "Use POST /api/orders.")
    singular = ["GET /api/user/{id}", "GET /api/order/{id}", "GET /api/book/{id}"]
    assert found(api("POST /api/createOrder", *singular))[0] == ("uri-verb", "Use POST /api/order.")


def test_findings_name_layers_as_layers_does_and_give_reasons_in_chinese(cli, bookshop):
    (bookshop / "archmate.rules").unlink(missing_ok=True)
    names = {layer["name"] for layer in cli("layers", bookshop, "--format", "json").json["layers"]}
    assert set(cli("check", bookshop, "--format", "json").json["coverage"]["layers"]) == names
    reasons = [line for line in cli("check", bookshop, "--lang", "zh").out.splitlines() if "原因：" in line]
    assert reasons
    assert not any(line.partition("原因：")[2].isascii() for line in reasons)


def test_a_rule_of_ones_own_has_a_reason_for_each_language(cli, make_repo):
    rules = 'rest_api { no_verbs() { because("Nouns only.", "只用名词。") }; versioned() { because("Clients lag.") } }'
    repo = make_repo(api("GET /getUsers") | {"archmate.rules": rules})
    assert "Why: Nouns only." in cli("check", repo).out
    chinese = cli("check", repo, "--lang", "zh").out
    assert "原因：只用名词。" in chinese
    assert "原因：Clients lag." in chinese


def test_a_command_in_an_html_report_is_code(cli, make_repo):
    page = cli("check", make_repo(api("GET /orders")), "--format", "html").out
    assert "<code>archmate init</code>" in page
    assert "`" not in page


def test_extensions_are_a_choice_only_where_most_paths_have_one(found):
    routes = ["GET /api/books.json", "GET /api/carts.json", "GET /api/users.json"]
    assert found(api(*routes)) == []
    assert len(found(api(*routes, "GET /api/shops", "GET /api/tags"))) == 3


def test_mikro_orm_makes_an_entity_name_its_repository(found):
    files = {
        "cart.controller.ts": "import '@nestjs/common'",
        "cart.service.ts": "",
        "cart.repository.ts": "",
        "cart.entity.ts": "import './cart.repository'\n",
    }
    assert [rule for rule, _ in found(files)] == ["layer-dependency"]
    assert found(files | {"cart.entity.ts": "import './cart.repository'\nimport '@mikro-orm/core'"}) == []


@pytest.mark.parametrize(
    "copied",
    [
        {"migrations/first.js": "function add_row() {}"},
        {"slider.js": "function add_row() {}", "slider.min.js": ""},
        {"slider.js": "function add_row() {}" + "\nrun()" * 5000},
    ],
)
def test_names_in_migrations_and_copied_scripts_are_not_the_teams_choice(found, copied):
    assert found({"slider.js": "function add_row() {}"}) != []
    assert found(copied) == []


def test_a_form_that_redirects_is_no_rest_endpoint(found):
    files = api("POST /books/{id}/delete")
    assert [rule for rule, _ in found(files)] == ["uri-verb"]
    assert found({"app.py": files["app.py"].replace("...", 'return RedirectResponse("/")')}) == []
