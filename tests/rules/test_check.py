import subprocess
import sys

import pytest

RULES = """foundation { layered {
    layer("web") { path("web") }; layer("core") { path("core") }
    dependency { "web" dependedOn "core"; because("Core stands alone.") }
} }
"""
UPWARD = {"archmate.rules": RULES, "web/views.py": "", "core/cart.py": "import os\nimport web.views"}


@pytest.fixture
def report(make_repo, cli):
    def run(files, *options):
        outcome = cli("check", make_repo(files), "--format", "json", *options)
        return outcome.json | {"code": outcome.code}

    return run


def places(report):
    return [(finding["rule"], finding["file"], finding["line"]) for finding in report["findings"]]


def test_a_finding_has_its_place_target_fix_and_reason(report, make_repo, cli):
    result = report(UPWARD | {"tools.py": ""})
    (finding,) = result["findings"]
    assert (result["code"], finding["line"], finding["target"]) == (1, 2, "web/views.py")
    assert result["coverage"]["files_in_no_layer"] == ["tools.py"]
    text = cli("check", make_repo(UPWARD)).out
    assert all(part in text for part in ("core/cart.py:2", "Fix: ", "Why: Core stands alone.", "Coverage: "))


def test_warnings_do_not_fail(report):
    result = report(UPWARD | {"archmate.rules": RULES.replace("because", 'severity("warning"); because')})
    assert (result["code"], result["findings"][0]["severity"]) == (0, "warning")


@pytest.mark.parametrize(
    "rules",
    [
        'foundation { naming { class_level { annotated("Entity"); name shouldBe endsWith("Entity") } } }',
        'foundation { independent("features/*") }',
        'foundation { public_files("features/*", "api.py") }',
        'foundation { layered { layer("x") { path("x"); optional(); forbid_library("os") } } }',
        'rest_api { no_verbs(); security("Use tokens.") }',
        'caseflow("Only drawn") {}',
        "",
    ],
)
def test_rules_that_select_nothing_are_no_pass(rules, report):
    result = report(UPWARD | {"archmate.rules": rules})
    assert (result["code"], result["checked"]) == (2, [])
    assert all(unchecked["reason"] for unchecked in result["unchecked"]) and result["unchecked"]


def test_prose_and_an_absent_module_are_listed_beside_what_was_checked(report):
    rules = 'foundation { independent("web", "core", "gone") }; rest_api { security("Use tokens."); misc("") }'
    result = report(UPWARD | {"archmate.rules": rules})
    assert [unchecked["rule"] for unchecked in result["unchecked"]] == ["independent-modules", "security"]
    assert result["checked"] == ["independent-modules"]


@pytest.mark.parametrize("ignored", ["core/cart.py", "**/views.py"])
def test_ignored_files_are_left_out_on_both_ends(ignored, report):
    result = report(UPWARD | {"archmate.rules": f'{RULES} ignore("{ignored}")', "web/a.py": "", "core/a.py": ""})
    assert (result["code"], result["coverage"]["files_ignored"]) == (0, 1)


def test_tests_are_left_out_unless_asked_for(report):
    files = UPWARD | {"core/cart.py": "", "core/test_cart.py": "import web.views"}
    assert places(report(files)) == []
    files["archmate.rules"] += "foundation { include_tests() }"
    assert places(report(files)) == [("layer-dependency", "core/test_cart.py", 1)]


def test_type_only_imports_are_left_out_before_cycles_are_sought(report):
    files = {"a.ts": 'import "./b";', "b.ts": 'import type { A } from "./a";'}
    assert report(files | {"archmate.rules": 'foundation { no_cycles("files") }'})["code"] == 1
    assert (
        report(files | {"archmate.rules": 'foundation { no_cycles("files"); ignore_type_only_imports() }'})["code"] == 0
    )


@pytest.mark.parametrize(
    "rules",
    [
        """domain { context_map("Shop") { context("W") { path("web") }; context("C") { path("core") }
           mapping { context("W") dependedOn context("C") } } }""",
        """architecture { system("Shop") { component("W") { path("web") }; component("C") { pattern("core") }
           connection("W" to "C") } }""",
    ],
)
def test_contexts_and_components_are_enforced_like_layers(rules, report):
    result = report(UPWARD | {"archmate.rules": rules, "web/views.py": "import core.cart"})
    assert places(result) == [("layer-dependency", "core/cart.py", 2)]


def test_go_packages_are_followed(report):
    files = {
        "archmate.rules": RULES + 'foundation { layered { dependency { "core" neverReaches "web" } } }',
        "go.mod": "module shop",
        "core/a.go": 'package core\nimport "shop/util"',
        "core/b.go": 'package core\nimport "shop/web"',
        "util/util.go": 'package util\nimport "shop/web"',
        "web/web.go": "package web",
    }
    assert [(finding["rule"], finding["target"]) for finding in report(files)["findings"]] == [
        ("layer-dependency", "web"),
        ("never-reaches", "util"),
        ("never-reaches", "web"),
    ]


@pytest.mark.parametrize(
    ("code", "left"),
    [
        ("import web.views  # archmate: allow layer-dependency old\nimport web.forms", [2]),
        ("import web.views  # ArchMate: ALLOW Layer-Dependency old\nimport web.forms", [2]),
        ("# archmate: allow layer-dependency old\n# and more\nimport web.views\nimport web.forms", [4]),
        ("from web.views import (\n a,  # archmate: allow layer-dependency old\n)\nimport web.forms", [4]),
    ],
)
def test_an_allow_comment_suppresses_one_finding(code, left, report):
    result = report(UPWARD | {"core/cart.py": code, "web/forms.py": ""})
    assert [finding["line"] for finding in result["findings"]] == left
    assert (result["coverage"]["suppressed"], result["coverage"]["unused_allowances"]) == (1, [])


def test_an_allow_comment_reaches_past_annotations_and_is_reported_when_idle(report):
    java = """class A {
        // archmate: allow naming wire format
        @B(
            c = 1)
        void a_b() {}
        // archmate: allow namin
        void c_d() {} }"""
    result = report({"A.java": java}, "--spec", "preset:naming")
    assert places(result) == [("naming", "A.java", 7)]
    assert result["coverage"]["unused_allowances"] == [{"file": "A.java", "line": 6, "rule": "namin"}]


def test_with_no_rules_the_presets_follow_the_recovered_layers(report, make_repo, cli):
    files = {}
    for name in ("Cart", "Order", "User"):
        for role, field in (("Controller", "Service"), ("Service", "Repository"), ("Repository", "")):
            body = f"{name}{field} next;" if field else "CartController upward;" if name == "Cart" else ""
            files[f"src/{name.lower()}/{name}{role}.java"] = f"package {name.lower()}; class {name}{role} {{ {body} }}"
    result = report(files)
    assert (result["style"], result["presets"]) == ("mvc", ["mvc", "naming", "rest"])
    assert places(result) == [("layer-dependency", "src/cart/CartRepository.java", 1)]
    assert "presets were applied: mvc, naming, rest" in cli("check", make_repo(files)).out


def test_with_no_rules_a_direction_that_the_code_keeps_to_is_not_blamed(report):
    files = {}
    for n in range(12):
        files[f"shop/web/A{n}Controller.java"] = f"package shop.web; class C{n} {{ shop.service.A{n}Service s; }}"
        files[f"shop/service/A{n}Service.java"] = f"package shop.service; public class A{n}Service {{}}"
        files[f"shop/dao/A{n}Dao.java"] = f"package shop.dao; class A{n}Dao implements shop.service.A{n}Service {{}}"
    result = report(files, "--only", "foundation")
    assert (result["style"], result["findings"]) == ("mvc", [])
    assert result["unchecked"][0]["reason"].startswith("dao uses service more")


def test_a_long_ring_is_one_short_finding(report):
    files = {f"ring/m{n}.py": f"import ring.m{(n + 1) % 1500}" for n in range(1500)}
    (finding,) = report(files | {"archmate.rules": 'foundation { no_cycles("files") }'})["findings"]
    assert finding["message"].startswith("1,500 files") and len(finding["message"]) < 300


def test_layer_rules_load_no_syntax_tree_routes_or_recovery(make_repo):
    script = "import sys; from archmate.ui.cli.main import main; main(sys.argv[1:]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, "check", make_repo(UPWARD)], text=True)
    assert "Failed: 1 error" in loaded
    unused = ("tree_sitter", "code.routes", "analysis.recovery", "rules.naming", "drafting", "prompting", "diagram")
    assert not [name for name in unused if name in loaded]


@pytest.mark.parametrize(
    ("more", "ignored", "message", "fix"),
    [
        ('layer("views") { path("web/views/**") }', "", "is matched further in by views", "Narrow views"),
        ("", 'ignore("web/views/**")', "is ignored", "Ignore less"),
    ],
)
def test_a_layer_that_lost_its_files_says_to_what(cli, make_repo, more, ignored, message, fix):
    rules = f'{ignored}\nfoundation {{ layered {{\nlayer("web") {{ path("web/**") }}\n{more}\n}} }}'
    repo = make_repo({"archmate.rules": rules, "web/views/cart.py": "", "main.py": ""})
    (found,) = cli("check", repo, "--format", "json").json["findings"]
    assert found["message"] == f"web holds no file: all that web/** matches {message}"
    assert fix in found["fix"]


def test_a_loop_through_only_some_of_a_cycle_is_given_as_an_example(cli, make_repo):
    root = make_repo({
        "archmate.rules": 'foundation { no_cycles("files") }',
        "hub.py": "import left\nimport right",
        "left.py": "import hub",
        "right.py": "import hub",
    })  # fmt: skip
    assert "3 files depend on each other, as in " in cli("check", root).out
