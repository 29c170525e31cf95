import pytest

from archmate.analysis.checking import check, check_endpoints
from archmate.extractors.http.endpoint import Endpoint
from archmate.spec import parse, preset


def fixes(spec, route, **more):
    return [finding.fix for finding in check_endpoints([Endpoint(*route.split(), "a.py", 1, "handle", **more)], spec)]


@pytest.mark.parametrize(
    "path",
    [
        "/api/{id}",
        "/api/v1/{tenantId}/{orderId}",
        "/people/{id}/settings",
        "/users/me/address",
        "/orders/customer/{customerId}",
        "/users/by-name/{name}",
        "/password-recovery/{email}",
        "/mailing-list",
        "/updates/{id}",
        "/users:batchGet",
        "/.well-known/jwks.json",
        "/订单/{id}",
        "/",
    ],
)
def test_the_preset_accepts_ordinary_paths(path):
    assert fixes(preset("rest"), f"GET {path}") == []


@pytest.mark.parametrize(
    ("rule", "route", "better"),
    [
        ("plural_collections()", "GET /address/{id}/box/{boxId}", "/addresses/{id}/boxes/{boxId}"),
        ("no_verbs()", "POST /users/getUserById/{id}", "GET /users/{id}"),
        ("no_verbs()", "POST /api/create-order", "POST /api/orders"),
        ("no_verbs()", "GET /accounts/list.json", "GET /accounts"),
        ("lowercase_hyphens()", "GET /User_Roles/{roleId}/parseURL", "/user-roles/{roleId}/parse-url"),
        ('uri_construction { pattern("/api/v[0-9]/.+"); example("/api/v1/a") }', "GET /v2/b", "/api/v2/b"),
    ],
)
def test_the_fix_is_the_conforming_path(rule, route, better):
    assert fixes(parse(f"rest_api {{ {rule} }}"), route) == [f"Use {better}."]


@pytest.mark.parametrize(
    "rule",
    [
        "lowercase_hyphens()",
        "versioned()",
        'uri_construction { pattern("/orders/[a-z]+") }',
        'uri_construction { pattern("/My_Shop/v1/orders/[0-9]+") }',
    ],
)
def test_a_base_path_is_not_blamed_on_the_code(rule):
    assert fixes(parse(f"rest_api {{ {rule} }}"), "GET /My_Shop/v1/orders/{id}", base_path="/My_Shop/v1") == []


def test_the_preset_leaves_pages_out_and_says_so(scan):
    code = """
        from flask import Flask, render_template
        app = Flask(__name__)
        @app.get("/edit_profile")
        def edit(): return render_template("a.html")
        @app.get("/api/get-users")
        def users(): return []
    """
    codebase = scan({"app.py": code})
    assert len(check(codebase, parse("rest_api { no_verbs() }")).findings) == 2
    report = check(codebase, only="api")
    assert [finding.subject for finding in report.findings] == ["GET /api/get-users"]
    assert dict(report.unchecked)["uri-verb"].startswith("1 endpoint")


def test_two_servers_may_have_the_same_route(scan):
    code = 'import express from "express"; const app = express(); app.get("/status", (q, s) => s.end()); app.listen(1);'
    report = check(scan({"shop.ts": code, "admin.ts": code}), parse("rest_api { no_duplicate_routes() }"))
    assert (report.coverage.endpoints, report.findings) == (2, [])


def test_routes_told_apart_by_more_than_their_path_are_no_duplicates(scan):
    code = """import org.springframework.web.bind.annotation.*;
        @RestController class A {
            @GetMapping(value = "/orders", params = "open") String open() { return ""; }
            @GetMapping("/orders") String all() { return ""; }
        }"""
    report = check(scan({"A.java": code}), parse("rest_api { no_duplicate_routes() }"))
    assert (report.coverage.endpoints, report.findings) == (2, [])


def advice(*routes):
    endpoints = [Endpoint(*route.split(), "a.py", line, "handle") for line, route in enumerate(routes, 1)]
    return {finding.fix for finding in check_endpoints(endpoints, preset("rest"))}


@pytest.mark.parametrize(
    ("route", "better"),
    [
        ("POST /api/Order/{id}/addLine_item.json", "POST /api/orders/{id}/line-items"),
        ("DELETE /api/shelf/delete/{id}", "DELETE /api/shelves/{id}"),
        ("GET /api/salesPerson/{id}", "/api/sales-people/{id}"),
        ("GET /api/shelves/getShelfLabels", "GET /api/shelves/labels"),
        ("GET /api/getBookList", "GET /api/books"),
        ("PATCH /api/setHomeShelf/{id}", "/api/set-home-shelf/{id}"),
    ],
)
def test_every_finding_on_a_route_suggests_the_one_that_passes_all_rules(route, better):
    assert advice(route) == {f"Use {better}."}
    assert advice(better if " " in better else f"{route.split()[0]} {better}") == set()


@pytest.mark.parametrize(
    "routes",
    [
        ["POST /api/readers/update-pin"],
        ["POST /api/shelves/delete"],
        ["POST /api/shelves/update/label"],
        ["GET /api/shelves/find-shelf"],
        ["POST /api/shelves/update-label/{id}"],
        ["POST /api/shelves/{id}/remove-book"],
        ["POST /api/books/add-to-cart"],
        ["GET /api/books/find-by-title"],
        ["GET /api/books/list", "GET /api/books"],
        ["POST /api/books/add", "POST /api/books/create"],
    ],
)
def test_a_route_that_would_be_a_guess_or_is_taken_gives_way_to_plain_advice(routes):
    assert {fix.partition(",")[0] for fix in advice(*routes)} == {"Let the path name the resource"}


def test_the_routes_of_one_collection_get_one_name_for_it():
    routes = ("POST /api/book/create", "POST /api/book/delete/{id}")
    assert advice(*routes) == {"Use POST /api/books.", "Use DELETE /api/books/{id}."}


EVERY_SPELLING = "lowercase_hyphens(); plural_collections(); no_verbs(); no_file_extensions(); no_trailing_slash()"


@pytest.mark.parametrize(
    ("rules", "route", "better"),
    [
        ('uri_construction { pattern("/api/.*") }', "POST /getBookList.json", "GET /api/books"),
        ('uri_construction { pattern("/api/.*") }', "GET /Shelf/{id}/", "/api/shelves/{id}"),
        ('uri_construction { pattern("/api/.*") }; versioned()', "GET /books", "/api/v1/books"),
        ('uri_construction { pattern("/shop/.*") }; versioned()', "GET /book/{id}", "/shop/v1/books/{id}"),
    ],
)
def test_a_pattern_and_the_rules_of_spelling_agree_on_one_route(rules, route, better):
    spec = parse(f"rest_api {{ {rules}; {EVERY_SPELLING} }}")
    assert set(fixes(spec, route)) == {f"Use {better}."}
    assert fixes(spec, better if " " in better else f"{route.split()[0]} {better}") == []


@pytest.mark.parametrize(
    ("rules", "routes"),
    [
        ('uri_construction { pattern("/api/.*") }', ["POST /shelves/delete"]),
        ('uri_construction { pattern("/api/.*") }', ["GET /books", "GET /api/books"]),
        ('uri_construction { pattern("/api/.*") }', ["GET /.well-known/jwks.json"]),
        ('uri_construction { pattern("/Shop/.*") }', ["GET /books"]),
        ('uri_construction { pattern("/book/.*") }', ["GET /book/{id}"]),
        ('http_action("GET", "POST")', ["POST /books/delete/{id}"]),
    ],
)
def test_no_route_is_suggested_that_another_rule_would_refuse(rules, routes):
    endpoints = [Endpoint(*route.split(), "a.py", line, "handle") for line, route in enumerate(routes, 1)]
    found = check_endpoints(endpoints, parse(f"rest_api {{ {rules}; {EVERY_SPELLING} }}"))
    assert {finding.fix.startswith(("Use a path that matches", "Let the path", "Name the")) for finding in found} == {
        True
    }


@pytest.mark.parametrize(
    ("label", "collection"),
    [
        ("/auth/provider/{provider}", "/auth/provider/{id}"),
        ("/oauth/client/{name}", "/shop/client/{name}"),
        ("/health/probe/{name}", "/shop/probe/{name}"),
        ("/print/label/{id}/preview", "/api/label/{id}/preview"),
        ("/api/archived/{id}", "/api/archive/{id}"),
        ("/api/catalog/{listingId}", "/api/catalog/{catalogId}"),
    ],
)
def test_a_label_before_a_parameter_is_no_collection(label, collection):
    spec = parse("rest_api { plural_collections() }")
    assert (len(fixes(spec, f"DELETE {label}")), len(fixes(spec, f"DELETE {collection}"))) == (0, 1)
