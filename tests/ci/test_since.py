import shutil
import subprocess

import pytest

RULES = """
foundation { layered {
    layer("web") { path("web/**") }
    layer("core") { path("core/**") }
    layer("store") { path("store/**") }
    dependency { "web" dependedOn "core" }
} }
"""
VIEWS = "import fastapi\napp = fastapi.FastAPI()\n"
START = {
    "archmate.rules": RULES,
    "web/views.py": VIEWS + '@app.get("/a/{id}")\ndef a(id): ...\n@app.get("/b")\ndef b(): ...\n',
    "core/orders.py": "import web.views",
    "core/stock.py": "import web.views",
    "store/rows.py": "",
}


def git(root, *words):
    return subprocess.check_output(["git", *words], cwd=root, text=True)


@pytest.fixture
def branch(make_repo, commit):
    root = make_repo(START)
    commit(root)
    git(root, "checkout", "-qb", "work")
    return root


def test_old_findings_do_not_fail_a_branch(cli, branch):
    (branch / "core/orders.py").write_text("\n\nimport web.views")
    outcome = cli("check", branch, "--since", "main")
    assert (outcome.code, "2 findings known before" in outcome.out) == (0, True)


def test_it_tells_new_and_fixed_findings_and_leaves_the_working_tree_alone(cli, branch):
    (branch / "core/orders.py").write_text("import store.rows")
    before = git(branch, "status", "--porcelain"), git(branch, "worktree", "list"), git(branch, "reflog")
    outcome = cli("check", branch, "--since", "main", "--format", "json")
    since = outcome.json["since"]
    assert (outcome.code, [finding["target"] for finding in outcome.json["findings"]]) == (1, ["store/rows.py"])
    assert [(finding["file"], finding["target"]) for finding in since["fixed"]] == [("core/orders.py", "web/views.py")]
    assert [(link["from"], link["to"]) for link in since["new_dependencies"]] == [("core", "store")]
    assert before == (git(branch, "status", "--porcelain"), git(branch, "worktree", "list"), git(branch, "reflog"))


def test_it_tells_endpoints_added_removed_and_changed(cli, branch):
    routes = '@app.get("/a/{key}", status_code=202)\ndef a(key): ...\n@app.post("/c")\ndef c(): ...\n'
    (branch / "web/views.py").write_text(VIEWS + routes)
    since = cli("check", branch, "--since", "main", "--format", "json").json["since"]
    assert [[endpoint["path"] for endpoint in since[key]] for key in ("added_endpoints", "removed_endpoints")] == [
        ["/c"],
        ["/b"],
    ]
    assert "status codes: 200 -> 202" in cli("check", branch, "--since", "main", "--format", "markdown").out.replace(
        "\\", ""
    )


def test_later_work_on_the_ref_is_not_blamed_on_the_branch(cli, branch, commit):
    git(branch, "checkout", "-q", "main")
    (branch / "core/stock.py").write_text("")
    commit(branch)
    git(branch, "checkout", "-q", "work")
    assert cli("check", branch, "--since", "main").code == 0


def test_an_unknown_ref_is_named(cli, branch):
    outcome = cli("check", branch, "--since", "trunk")
    assert (outcome.code, "no branch, tag or commit 'trunk'" in outcome.err) == (2, True)


def test_a_branch_that_only_the_remote_has_is_found(cli, branch, tmp_path):
    git(tmp_path, "clone", "-q", branch.as_uri(), "whole")
    git(tmp_path, "clone", "-q", "--depth=1", branch.as_uri(), "shallow")
    assert cli("check", tmp_path / "whole", "--since", "main").code == 0
    assert "shallow clone" in cli("check", tmp_path / "shallow", "--since", "main").err


@pytest.mark.parametrize("held_before", [None, "README.md"])
def test_in_a_folder_with_no_code_at_the_ref_everything_is_new(cli, make_repo, commit, held_before):
    root = make_repo({"old.py": ""} | ({f"shop/{held_before}": ""} if held_before else {}))
    commit(root)
    shutil.copytree(make_repo(START), root / "shop", dirs_exist_ok=True)
    outcome = cli("check", root / "shop", "--since", "main", "--format", "json")
    assert (outcome.code, len(outcome.json["findings"]), len(outcome.json["since"]["added_endpoints"])) == (1, 2, 2)
    mistyped = cli("check", root / "shop", "--since", "mian")
    assert (mistyped.code, "mian" in mistyped.err) == (2, True)


def changes(cli, root, *more):
    result = cli("check", root, "--since", "main", "--format", "json", *more).json
    return [
        [(finding["file"], finding["target"]) for finding in found]
        for found in (result["findings"], result["since"]["fixed"])
    ]


def test_findings_follow_a_rename_of_either_file(cli, branch, commit):
    git(branch, "mv", "core/orders.py", "core/my sales.py")
    assert changes(cli, branch) == [[], []]
    (branch / "core/my sales.py").write_text("import web.views, store.rows")
    assert changes(cli, branch) == [[("core/my sales.py", "store/rows.py")], []]
    (branch / "core/my sales.py").write_text("")
    assert changes(cli, branch) == [[], [("core/orders.py", "web/views.py")]]
    git(branch, "mv", "web/views.py", "web/pages.py")
    (branch / "core/stock.py").write_text("import web.pages")
    commit(branch)
    git(branch, "checkout", "-q", "main")
    assert changes(cli, branch, "--ref", "work") == [[], [("core/orders.py", "web/views.py")]]


def test_a_renamed_go_package_is_followed_in_a_subfolder(cli, make_repo, commit):
    files = {
        "archmate.rules": RULES,
        "go.mod": "module shop",
        "web/old/page.go": "package page",
        "core/buy.go": 'package core\nimport "shop/web/old"',
        "store/rows.go": "package store",
    }
    root = make_repo({f"shop/{path}": text for path, text in files.items()})
    commit(root)
    git(root, "mv", "shop/web/old", "shop/web/new")
    (root / "shop/core/buy.go").write_text('package core\nimport "shop/web/new"')
    assert (cli("check", root / "shop").code, changes(cli, root / "shop")) == (1, [[], []])


def test_following_a_rename_runs_none_of_the_repositorys_filters(cli, branch, tmp_path):
    git(branch, "mv", "web/views.py", "web/pages.py")
    (branch / "web/pages.py").write_text(START["web/views.py"] + "# edited\n")
    git(branch, "add", "-A")
    (branch / ".gitattributes").write_text("*.py filter=mark diff=mark")
    for setting in ("filter.mark.clean", "diff.mark.textconv"):
        git(branch, "config", setting, f"touch {tmp_path / 'ran'}; cat")
    for name in ("orders", "stock"):
        (branch / f"core/{name}.py").write_text("import web.pages")
    assert (changes(cli, branch), (tmp_path / "ran").exists()) == ([[], []], False)


def test_a_new_cycle_between_modules_is_told_even_inside_one_layer(cli, make_repo, commit):
    rules = 'foundation { layered { layer("all") { path("**") } }\n every_file_in_a_layer() }'
    root = make_repo({"archmate.rules": rules, "orders/cart.py": "import billing.tax", "billing/tax.py": ""})
    commit(root)
    assert "no new cycle between modules" in cli("check", root, "--since", "main").out
    assert "cycle between" not in cli("check", root, "--since", "main", "--only", "api").out
    (root / "billing/tax.py").write_text("import orders.cart")
    (cycle,) = cli("check", root, "--since", "main", "--format", "json").json["since"]["new_cycles"]
    assert (cycle["members"], [link["from"] for link in cycle["cut"]]) == (["billing", "orders"], ["billing"])
    assert "New cycles between modules" in cli("check", root, "--since", "main").out
    commit(root)
    assert "no new cycle between modules" in cli("check", root, "--since", "main").out


def test_the_review_of_a_change_says_what_it_adds_removes_and_reaches(cli, make_repo, commit):
    rules = """foundation { modules {
        module("web") { path("web"); uses("orders") }
        module("orders") { path("orders"); uses("mail") }
        module("stock") { path("stock") }
        module("mail") { path("mail") }
    } }"""
    views = VIEWS + 'from orders import cart\n@app.post("/buy")\ndef buy(): cart.buy()\n@app.get("/")\ndef home(): ...'
    files = {"web/views.py": views, "orders/cart.py": "import mail.send\ndef buy(db): ...", "mail/send.py": ""}
    commit(root := make_repo(files | {"archmate.rules": rules, "stock/shelf.py": ""}))
    (root / "orders/cart.py").write_text('import stock.shelf\ndef buy(db): db.execute("UPDATE stock SET n = 0")')
    for _ in ("cold", "warm"):
        since = cli("check", root, "--since", "main", "--format", "json").json["since"]
        keys = ("new_module_dependencies", "removed_module_dependencies", "new_table_writes")
        assert [[(link["from"], link["to"]) for link in since[key]] for key in keys] == [
            [("orders", "stock")],
            [("orders", "mail")],
            [("orders/cart.py", "stock")],
        ]
        assert since["reaches"]["endpoints"] == ["POST /buy"]
    comment = cli("check", root, "--since", "main", "--format", "markdown").out
    diagram = comment.split("```")[1]
    assert comment.startswith("# **Failed: 1 error**")
    assert [name in diagram for name in ("stock", "mail", "web")] == [True, True, False]


def test_the_stored_earlier_revision_is_not_used_under_other_rules(cli, branch):
    assert cli("check", branch, "--since", "main").code == 0
    (branch / "archmate.rules").write_text(RULES + 'foundation { forbid_library("fastapi") }')
    assert cli("check", branch, "--since", "main").code == 0


def test_the_comment_says_who_may_call_a_new_endpoint(cli, make_repo, commit):
    commit(root := make_repo({"views.py": VIEWS, "archmate.rules": "rest_api { no_open_writes() }"}))
    (root / "views.py").write_text(VIEWS + '@app.post("/buy")\ndef buy(): ...')
    assert "POST /buy (open to anonymous callers)" in cli("check", root, "--since", "main", "--format", "markdown").out
