import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from archmate.functions.current_facts import current_codebase
from archmate.functions.job import Job
from archmate.functions.registry import FUNCTIONS

BASE = "src/main/java/com/example/bookshop"
RULES = """foundation { layered {
    layer("web") { path("web/**") }
    layer("core") { path("core/**") }
    dependency { "web" dependedOn "core" }
    no_cycles("files")
} }"""


def may_import(root, source, target):
    return FUNCTIONS["may_import"].run({"repo": str(root), "from": source, "to": target}, Job())


@pytest.mark.parametrize(
    ("files", "source", "targets"),
    [
        ({"web/V.java": "package a.web; class V {}", "core/O.java": ""}, "core/N.java", ["a.web.New", "a.web.V.x"]),
        ({"web/V.kt": "package a.web\nclass V", "core/O.kt": ""}, "core/N.kt", ["V", "a.web.*"]),
        ({"web/views.py": "", "core/o.py": ""}, "core/new.py", ["web.views", "web.views.index"]),
        ({"web/views.ts": "", "core/o.ts": ""}, "core/deep/new.ts", ["../../web/views", "../../web/new"]),
        ({"go.mod": "module a.b/c", "web/v.go": "package web", "core/o.go": "package o"}, "core/n.go", ["a.b/c/web"]),
    ],
)
def test_a_new_file_can_name_its_import_as_the_language_does(make_repo, files, source, targets):
    root = make_repo(files | {"archmate.rules": RULES})
    answers = [may_import(root, source, target) for target in targets]
    assert {(answer.allowed, answer.to_layer) for answer in answers} == {(False, "web")}


def test_without_rules_a_new_file_is_in_the_layer_of_its_neighbours(bookshop):
    (bookshop / "archmate.rules").unlink(missing_ok=True)
    answer = may_import(bookshop, f"{BASE}/domain/Refund.java", "BookController")
    assert (answer.allowed, answer.from_layer) == (False, "domain")


def test_a_kept_scan_follows_edits_and_remembers_no_question(make_repo):
    root = make_repo({"core/a.py": "", "core/b.py": "", "web/v.py": "", "archmate.rules": RULES})
    time.sleep(0.05)  # a scan of files that were written a moment ago is not kept
    with ThreadPoolExecutor(4) as pool:
        pairs = [("core/a.py", "core/b.py"), ("core/b.py", "core/a.py")] * 4
        assert all(pool.map(lambda pair: may_import(root, *pair).allowed, pairs))
    (root / "core/b.py").write_text("import core.a")
    assert may_import(root, "core/a.py", "core/b.py").rule == "cycle"
    (root / "core/b.py").unlink()
    assert may_import(root, "core/a.py", "core/b.py").allowed


def test_a_server_frees_the_graph_that_an_edit_outdates(bookshop):
    job, arguments = Job().confined_to([str(bookshop)]), SimpleNamespace(repo=".", ref=None)
    with current_codebase(arguments, job) as codebase:
        assert codebase.packed.of_kind("table")
        outdated = weakref.ref(codebase)
    (bookshop / BASE / "Added.java").write_text("class Added {}")
    del codebase
    with current_codebase(arguments, job) as codebase:
        assert f"{BASE}/Added.java" in codebase.files
    assert outdated() is None


def test_the_first_file_of_a_layer_is_held_to_the_rules(make_repo):
    root = make_repo({"core/a.py": "", "archmate.rules": RULES})
    assert not may_import(root, "core/a.py", "web/first.py").allowed


def test_an_old_cycle_is_not_blamed_on_another_import_but_is_on_its_own(make_repo):
    root = make_repo(
        {"core/a.py": "import core.b", "core/b.py": "import core.a", "core/c.py": "", "archmate.rules": RULES}
    )
    time.sleep(0.05)
    pairs = [("core/c.py", "core/a.py"), ("core/a.py", "core/b.py"), ("core/a.py", "core/c.py")]
    assert [may_import(root, *pair).allowed for pair in pairs] == [True, False, True]


def test_a_route_goes_where_routes_are_handled_and_not_where_the_word_is(make_repo):
    files = {
        "tools/gen_api_routes.py": "",
        "shop/http/carts.py": "import fastapi\napp = fastapi.FastAPI()\n@app.get('/carts')\ndef carts(): ...",
    }
    arguments = {"repo": str(make_repo(files)), "description": "a new API route for refunds"}
    assert FUNCTIONS["where_does_it_belong"].run(arguments, Job()).folder == "shop/http"


@pytest.mark.parametrize(
    ("description", "uses", "folder"),
    [
        ("RefundService", [], "backend/logic"),
        ("code that sends a refund email", [], "backend/logic"),
        ("a frontend service for refunds", [], "site/services"),
        ("a service behind the refund page", [], "backend/logic"),
        ("refund.service.ts", [], "site/services"),
        ("RefundService", ["site/widgets/PayButton.tsx"], "site/services"),
        ("RefundButton", [], "site/widgets"),
    ],
)
def test_backend_and_frontend_code_are_placed_on_their_own_sides(make_repo, description, uses, folder):
    files = {
        "backend/main.py": "import fastapi",
        "backend/logic/email_service.py": "",
        "site/package.json": "{}",
        "site/services/refund-email.service.ts": "",
        "site/widgets/PayButton.tsx": "import React from 'react'",
    }
    arguments = {"repo": str(make_repo(files)), "description": description, "uses": uses}
    assert FUNCTIONS["where_does_it_belong"].run(arguments, Job()).folder == folder
