"""The `modules` and `services` blocks, and `no_new_cycles`."""

import pytest

from archmate.functions.job import Job
from archmate.functions.registry import FUNCTIONS
from archmate.spec import validate

FILES = {
    "orders/cart.py": "",
    "billing/api/tax.py": "",
    "billing/api/tax_store.py": "",
    "billing/rates.py": "",
    "stock/shelf.py": "",
    "common/money.py": "",
    "main.py": "",
    "archmate.rules": """
        foundation { modules {
            module("orders") { path("orders"); uses("billing") }
            module("billing") { path("billing/**"); public("api/**"); internal("**/*_store.py") }
            module("stock") { pattern("stock"); uses("*") }
            module("common") { path("common"); shared() }
        }
        no_new_cycles("modules") }""",
}
IMPORTS = [
    ("orders/cart.py", "billing/api/tax.py", None),
    ("orders/cart.py", "billing/rates.py", "module-internals"),
    ("orders/cart.py", "billing/api/tax_store.py", "module-internals"),
    ("orders/cart.py", "stock/shelf.py", "module-dependency"),
    ("orders/cart.py", "common/money.py", None),
    ("billing/api/tax.py", "billing/rates.py", None),
    ("common/money.py", "billing/rates.py", "module-dependency"),
    ("stock/shelf.py", "orders/cart.py", None),
    ("main.py", "stock/shelf.py", None),
    ("main.py", "billing/rates.py", "module-internals"),
]


def rules_broken(cli, root):
    return [finding["rule"] for finding in cli("check", root, "--format", "json").json["findings"]]


@pytest.mark.parametrize(("source", "target", "rule"), IMPORTS)
def test_check_and_may_import_agree(cli, make_repo, source, target, rule):
    root = make_repo(FILES)
    answer = FUNCTIONS["may_import"].run({"from": source, "to": target, "repo": str(root)}, Job())
    assert (answer.allowed, [finding.rule for finding in answer.findings]) == (not rule, [rule] * bool(rule))
    (root / source).write_text("import " + target.removesuffix(".py").replace("/", "."))
    assert rules_broken(cli, root) == [rule] * bool(rule)


def test_a_misspelt_module_is_an_error_with_a_suggestion():
    (problem,) = validate(FILES["archmate.rules"].replace('uses("billing")', 'uses("biling")'))
    assert "No module 'biling'" in problem.message


@pytest.mark.parametrize(
    ("path", "text", "is_new"),
    [("a/x.py", "import b.x, d.x", False), ("b/x.py", "import c.x, a.x", True), ("e/x.py", "import a.x", True)],
)
def test_a_known_cycle_may_gain_a_dependency_but_no_member_or_mutual_pair(cli, make_repo, path, text, is_new):
    ring = {"a/x.py": "import b.x", "b/x.py": "import c.x", "c/x.py": "import d.x", "d/x.py": "import f.x, e.x"}
    root = make_repo(ring | {"f/x.py": "import a.x", "e/x.py": "", "archmate.rules": "foundation { no_new_cycles() }"})
    cli("baseline", root)
    (root / path).write_text(text)
    assert rules_broken(cli, root) == ["new-cycle"] * is_new


def test_a_known_cycle_stays_known_when_a_file_is_renamed(cli, make_repo, commit):
    files = {
        "a.py": "import b\nfirst = 1",
        "b.py": "import a",
        "archmate.rules": 'foundation { no_new_cycles("files") }',
    }
    commit(root := make_repo(files))
    (root / "a.py").rename(root / "z.py")
    (root / "b.py").write_text("import z")
    assert cli("check", root, "--since", "main").code == 0


def test_a_new_cycle_is_blamed_on_the_import_that_closed_it(cli, make_repo, commit):
    files = {"a/x.py": "import b.x", "b/x.py": "", "b/y.py": "", "archmate.rules": "foundation { no_new_cycles() }"}
    commit(root := make_repo(files))
    for name in ("x", "y"):
        (root / f"b/{name}.py").write_text("import a.x")
    (finding,) = cli("check", root, "--since", "main", "--format", "json").json["findings"]
    assert finding["file"] == "b/x.py"


def test_one_rules_file_holds_a_fleet_to_its_calls_and_tables(cli, make_repo, tmp_path):
    def service(name, code):
        project = {"pyproject.toml": f'[project]\nname = "{name}"\ndependencies = ["flask", "requests"]'}
        app = f"import flask, requests\napp = flask.Flask(__name__)\n@app.get('/')\ndef home(db): {code}"
        return make_repo(project | {"Dockerfile": "FROM python\nCOPY . .", "app.py": app}, name)

    repositories = [
        service("checkout", 'requests.get("http://payments:8000/pay"); db.execute("DELETE FROM payment")'),
        service("payments", 'requests.get("http://checkout:8000/cart"); db.execute("DELETE FROM payment")'),
        service("search", 'db.execute("DELETE FROM word")'),
    ]
    (tmp_path / "fleet.txt").write_text("\n".join(map(str, repositories)))
    (tmp_path / "company.rules").write_text(
        'foundation { services { service("checkout") { calls("payments") }; service("payments") { owns("payment") } } }'
    )
    outcome = cli("fleet", tmp_path / "fleet.txt", "--spec", tmp_path / "company.rules", "--format", "json")
    assert [[(found["rule"], found["subject"]) for found in repo["findings"]] for repo in outcome.json["repos"]] == [
        [("table-owner", "payment")],
        [("service-call", "payments -> checkout")],
        [],
    ]
    assert [repo["status"] for repo in outcome.json["repos"]] == ["failed", "failed", "passed"]


@pytest.mark.parametrize(("package", "code"), [("store/disk", 0), ("disk", 1)])
def test_a_package_inside_a_member_of_a_known_cycle_is_no_new_member(cli, make_repo, package, code):
    files = {"app/a.py": "import notes.a", "notes/a.py": "import store.a", "store/a.py": "import app.a"}
    root = make_repo(files | {f"{package}/a.py": "", "archmate.rules": 'foundation { no_new_cycles("packages") }'})
    cli("baseline", root)
    (root / "notes/b.py").write_text(f"import {package.replace('/', '.')}.a")
    (root / package / "a.py").write_text("import app.a")
    assert cli("check", root).code == code


@pytest.mark.parametrize(("used", "code"), [("billing.tax", 0), ("billing.store.rows", 1)])
def test_a_public_glob_starts_at_the_modules_folder(cli, make_repo, used, code):
    rules = """foundation { modules {
        module("orders") { path("orders"); uses("billing") }
        module("billing") { path("billing"); public("*.py") } } }"""
    files = {"orders/cart.py": f"import {used}", "billing/tax.py": "", "billing/store/rows.py": ""}
    assert cli("check", make_repo(files | {"archmate.rules": rules})).code == code


@pytest.mark.parametrize(
    ("keyword", "kind", "code"), [("import type", "class", 0), ("import", "class", 1), ("import", "interface", 0)]
)
def test_an_import_of_types_alone_closes_no_cycle_of_packages(cli, make_repo, keyword, kind, code):
    files = {"app/server.ts": "import '../notes/routes'", "app/types.ts": f"export {kind} Server {{}}"}
    files |= {"notes/routes.ts": f"{keyword} {{ Server }} from '../app/types'"}
    assert cli("check", make_repo(files | {"archmate.rules": 'foundation { no_new_cycles("packages") }'})).code == code
