"""A check passes only if it read the production code that its rules cover, or the team has accepted the gap."""

import subprocess

import pytest

LAYERS = """
    layered {
        layer("web") { path("**/web/**") }
        layer("domain") { path("**/domain/**") }
        dependency { "web" dependedOn "domain" }
    }
"""
RULES = f"foundation {{ {LAYERS} }}\n"
SHOP = {"archmate.rules": RULES, "shop/web/cart.py": "import shop.domain.order", "shop/domain/order.py": ""}
WIDE = "import shop.web.cart".encode("utf-16")
OPENAPI = "openapi: 3.0.3\npaths:\n  /carts:\n    get:\n      responses: {'200': {description: Found}}\n"
ROUTES = "from flask import Flask\napp = Flask(__name__)\n@app.get('/carts')\ndef carts(): ...\n"


@pytest.fixture
def found(cli):
    """The exit code, and each finding's rule, severity and file."""

    def check(*words):
        outcome = cli("check", *words, "--format", "json")
        return outcome.code, [(each["rule"], each["severity"], each["file"]) for each in outcome.json["findings"]]

    return check


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("shop/domain/tax.py", WIDE),
        ("shop/domain/tax.py", '"""never closed\nimport shop.web.cart\n'),
        ("shop/domain/tax.py", "version https://git-lfs.github.com/spec/v1\n"),
        pytest.param("shop/domain/tax.py", "rate = 1\n" * 300_000, id="large"),
        pytest.param("shop/domain/tax.js", "rate(1);" * 5000, id="minified"),
        ("shop/domain/tax.py", "from os import (path,\nimport shop.web.cart\nprint(path)\n"),
        ("shop/domain/tax.py", "form shop.web import cart\n"),
        ("shop/domain/Tax.java", "package shop.domain;\nimport java.util.List\nimport shop.web.Cart;\nclass Tax {}"),
        ("shop/domain/Tax.java", "package shop.domain;\n<<<<<<< HEAD\nimport shop.web.*;\nclass Tax {}"),
        ("shop/domain/tax.ts", 'import { cart from "../web/cart"'),
        ("shop/domain/tax.go", 'package domain\n<<<<<<< HEAD\nimport "shop/web"\n'),
        ("shop/domain/Tax.scala", "class Tax"),
        ("shop/domain/Tax.SCALA", "class Tax"),
        ("shop/domain/tax.PY", "import shop.web.cart"),
        ("Tax.Java", "class Tax {}"),
        ("shop/domain/order.pyi", "import shop.web.cart"),
    ],
)
def test_what_is_not_read_fails_until_it_is_ignored_or_baselined(make_repo, cli, found, path, content):
    root = make_repo(SHOP | {path: content})
    assert found(root) == found(root, "--only", "foundation") == (1, [("unread-source", "error", path)])
    assert found(root, "--rules", f'ignore("{path}")\n{RULES}') == (0, [])
    cli("baseline", root)
    assert found(root) == (0, [])


@pytest.mark.parametrize(
    ("statement", "severities"),
    [
        ('every_file_read() { severity("warning") }', ["warning"]),
        ('every_file_read() { severity("off") }', []),
        ('severity("info")', ["info"]),
    ],
)
def test_its_severity_is_stated_or_inherited(make_repo, found, statement, severities):
    root = make_repo(SHOP | {"shop/domain/tax.py": WIDE, "archmate.rules": f"foundation {{ {statement} {LAYERS} }}"})
    assert found(root) == (0, [("unread-source", severity, "shop/domain/tax.py") for severity in severities])


def test_with_no_rules_it_is_a_warning_and_the_verdict_is_not_passed(make_repo, cli):
    root = make_repo({"Shop/Cart.cs": "", "Shop/Order.cs": "", "wwwroot/site.js": "function greet() {}"})
    outcome = cli("check", root)
    assert (outcome.code, "Passed" in outcome.out, "C#" in outcome.out.partition("\n")[0]) == (0, False, True)
    assert cli("check", root, "--spec", "preset:naming").code == 1


def test_unread_tests_matter_only_if_the_rules_include_tests(make_repo, found):
    root = make_repo(SHOP | {"tests/test_tax.py": WIDE, "tests/Tax.scala": ""})
    assert found(root) == (0, [])
    assert found(root, "--rules", f"foundation {{ include_tests() {LAYERS} }}")[0] == 1


def test_a_broken_settings_file_that_imports_rest_on_is_a_gap(make_repo, found):
    files = {"tsconfig.json": '{"compilerOptions": {', "shop/domain/tax.ts": 'import "@web/page"'}
    assert found(make_repo(SHOP | files)) == (1, [("unread-source", "error", "tsconfig.json")])


def test_a_link_to_a_folder_outside_is_a_gap(make_repo, found):
    root = make_repo(SHOP)
    (root / "shop/domain/tax").symlink_to(make_repo({"rates.py": ""}))
    assert found(root) == (1, [("unread-source", "error", "shop/domain/tax")])


@pytest.mark.parametrize("typo", [("Found", "Found: ["), ("openapi:", "opnapi:"), ("paths:", "path:")])
def test_an_openapi_file_with_a_typo_is_a_gap_if_a_rule_needs_it(make_repo, found, typo):
    root = make_repo(SHOP | {"shop/web/app.py": ROUTES, "openapi.yaml": OPENAPI.replace(*typo)})
    drift = RULES + "rest_api { matches_openapi() }"
    assert found(root, "--rules", drift) == (1, [("unread-source", "error", "openapi.yaml")])
    assert found(root, "--rules", "rest_api { no_verbs() }") == (0, [])


def test_a_sparse_checkout_is_one_gap_for_each_folder_of_source(make_repo, commit, cli, found):
    root = make_repo(SHOP | {"billing/a/tax.py": "", "billing/b/fee.py": "", "notes/plan.md": "", "tests/a.py": ""})
    commit(root)
    subprocess.run(["git", "sparse-checkout", "set", "shop"], cwd=root, check=True)
    assert found(root) == (1, [("unread-source", "error", "billing")])
    assert found(root, "--rules", f'ignore("billing/**")\n{RULES}') == (0, [])
    assert "sparse" in cli("deps", root).out


def test_an_empty_submodule_is_a_gap(make_repo, found):
    root = make_repo(SHOP | {".gitmodules": '[submodule "billing"]\n\tpath = billing\n'})
    (root / "billing").mkdir()
    assert found(root) == (1, [("unread-source", "error", "billing")])
    assert found(root, "--rules", f'ignore("billing/**")\n{RULES}') == (0, [])


def test_a_language_that_no_rule_reaches_is_named_but_is_no_finding(make_repo, cli, found):
    root = make_repo(SHOP | {"services/mail/lib/mailer.rb": "", "services/report.py": ""})
    assert found(root) == (0, [])
    assert "Ruby" in cli("check", root, "--format", "github").out
    for command in ("check", "intro", "layers", "endpoints", "deps"):
        assert "Ruby (1 file in services/mail)" in " ".join(cli(command, root).out.split())


@pytest.mark.parametrize("in_git", [False, True])
def test_a_subfolder_is_held_to_the_rules_above_it(make_repo, commit, cli, found, in_git):
    root = make_repo(SHOP | {"shop/domain/order.py": "import shop.web.cart"})
    if in_git:
        commit(root)
    assert found(root / "shop/domain") == (1, [("layer-dependency", "error", "shop/domain/order.py")])
    cli("baseline", root / "shop")
    assert found(root) == (0, [])


def test_a_subfolder_that_the_rules_or_git_leave_out_stands_alone(make_repo, commit, cli):
    files = {"archmate.rules": f'ignore("demo/**")\n{RULES}', ".gitignore": "copy/", "demo/a.py": "", "copy/a.py": ""}
    root = make_repo(SHOP | files)
    commit(root)
    for name in ("demo", "copy"):
        assert cli("check", root / name, "--format", "json").json["repository"] == name


def test_a_verdict_names_its_repository_and_rules_and_what_they_leave_out(make_repo, cli):
    verdict, *rest = filter(None, cli("check", make_repo(SHOP), "--only", "foundation").out.split("\n"))
    assert verdict == "Not checked: cycle. Passed: no findings in the rest"
    assert "shop-orders, against archmate.rules: layer-dependency" in " ".join(rest)


def test_with_no_rules_the_foundation_check_looks_for_cycles(make_repo, cli, found):
    root = make_repo({"stock/count.py": "import sales.till", "sales/till.py": "import stock.count"})
    assert [finding[:2] for finding in found(root, "--only", "foundation")[1]] == [("cycle", "warning")]
    assert cli("check", root, "--only", "foundation").out.startswith("No errors, but there are cycles")


def test_a_fleet_does_not_pass_what_its_rules_did_not_reach(make_repo, cli, tmp_path):
    flat = make_repo({"tool.py": "def run(): ..."})
    mixed = make_repo({"Cart.cs": "", "Order.cs": "", "site.js": "function greet() {}"})
    (tmp_path / "list").write_text(f"{flat}\n{mixed}\n")
    repos = cli("fleet", tmp_path / "list", "--spec", "preset:ddd,naming", "--format", "json").json["repos"]
    assert sorted((repo["status"], repo["other_languages"]) for repo in repos) == [("error", {}), ("failed", {"C#": 2})]


@pytest.mark.parametrize("name", ["tax.pyw", "Tax.kts", "Tax.aj"])
def test_a_dialect_that_is_not_read_is_a_gap_but_a_build_script_is_none(make_repo, found, name):
    root = make_repo(SHOP | {f"shop/domain/{name}": "", "shop/domain/build.gradle.kts": ""})
    assert found(root, "--only", "foundation") == (1, [("unread-source", "error", f"shop/domain/{name}")])


@pytest.mark.parametrize(("parent", "code"), [("../tsconfig.base.json", 1), ("./.nuxt/tsconfig.json", 0)])
def test_settings_that_extend_a_missing_file_are_a_gap_unless_a_tool_writes_it(make_repo, found, parent, code):
    root = make_repo(SHOP | {"tsconfig.json": f'{{"extends": "{parent}"}}', "shop/domain/tax.ts": 'import "@web/a"'})
    assert found(root) == found(root) == (code, [("unread-source", "error", "tsconfig.json")] * code)


def test_a_link_that_brings_code_into_a_layer_is_a_gap(make_repo, found):
    root = make_repo(SHOP | {"lib/tax/rate.py": "import shop.web.cart"})
    (root / "lib/levy").symlink_to("tax")
    (root / "shop/domain/tax").symlink_to("../../lib/tax")
    assert found(root) == (1, [("unread-source", "error", "shop/domain/tax")])


def test_an_imported_file_is_checked_though_it_is_named_as_minified(make_repo, found):
    files = {"shop/web/a.js": 'import "../domain/price.min.js"', "shop/domain/price.min.js": 'import "../web/a.js"'}
    assert found(make_repo(SHOP | files)) == (1, [("layer-dependency", "error", "shop/domain/price.min.js")])


def test_without_git_a_file_is_checked_though_its_own_name_is_ignored(make_repo, found):
    root = make_repo(SHOP | {".gitignore": "local*", "shop/domain/locale.py": "import shop.web.cart"})
    assert found(root) == (1, [("layer-dependency", "error", "shop/domain/locale.py")])


def test_a_missing_file_that_git_assumes_unchanged_is_a_gap(make_repo, found):
    root = make_repo(SHOP | {"shop/domain/tax.py": "import shop.web.cart"})
    for words in ("init -q", "add .", "update-index --assume-unchanged shop/domain/tax.py"):
        subprocess.run(["git", *words.split()], cwd=root, check=True)
    (root / "shop/domain/tax.py").unlink()
    assert found(root) == (1, [("unread-source", "error", "shop/domain/tax.py")])


def test_a_baseline_keeps_the_entries_behind_a_link_that_leads_nowhere(make_repo, cli):
    root = make_repo(SHOP | {"shop/domain/tax/rate.py": "import shop.web.cart"})
    cli("baseline", root)
    (root / "shop/domain/tax/rate.py").unlink()
    (root / "shop/domain/tax").rmdir()
    (root / "shop/domain/tax").symlink_to("unmounted")
    cli("baseline", root)
    assert "shop/domain/tax/rate.py" in (root / "archmate.baseline").read_text()


def test_build_output_is_a_gap_once_production_code_imports_it(make_repo, found):
    built = {
        "package.json": "{}",
        "dist/tax.js": 'import "../shop/web/page"',
        "dist/other.js": "",
        "shop/web/page.js": "",
    }
    root = make_repo(SHOP | built | {"shop/domain/order.test.js": 'import "../../dist/other.js"'})
    assert found(root) == (0, [])
    (root / "shop/domain/price.js").write_text('import "../../dist/tax.js"')
    assert found(root) == (1, [("unread-source", "error", "dist/tax.js")])
    assert found(root, "--rules", f'ignore("dist/**")\n{RULES}') == (0, [])
