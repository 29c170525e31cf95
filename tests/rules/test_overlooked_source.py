"""Production code that its name, its folder or the way that it is loaded could hide from a check."""

import pytest
from git_repositories import RULES, WRONG, wrong_files

PYTHON = {"archmate.rules": RULES, "web/views.py": "", "core/__init__.py": ""}
TEST_NAMED = {"core/test_link.py": WRONG + "def test_connection(): ..."}
SCRIPTS = {"archmate.rules": RULES, "web/views.js": "", "core/stock.js": ""}


@pytest.mark.parametrize(
    "files",
    [
        {"core/load.py": "import importlib\nimportlib.import_module('core.test_link')"},
        {"core/load.py": "from importlib import import_module\nimport_module(\n  '.test_link', package=__package__)"},
        {"core/load.py": "__import__('core.test_link', fromlist=['x'])"},
        {"pyproject.toml": '[project]\nname = "shop"\n[project.scripts]\nlink = "core.test_link:test_connection"'},
        {"pyproject.toml": '[project.entry-points."shop.checks"]\nlink = "core.test_link"'},
        {"setup.cfg": "[options.entry_points]\nconsole_scripts =\n    link = core.test_link:test_connection"},
        {"setup.py": "setup(entry_points={'console_scripts': ['link=core.test_link:test_connection']})"},
    ],
)
def test_a_module_that_is_loaded_by_name_or_installed_is_checked(cli, make_repo, files):
    assert wrong_files(cli("check", make_repo(PYTHON | TEST_NAMED | files), "--format", "json")) == [*TEST_NAMED]


def test_a_mere_mention_leaves_a_test_a_test(cli, make_repo):
    mentions = {"core/load.py": "# import_module('core.test_link')", "setup.cfg": "[mypy]\nmodules = core.test_link"}
    assert cli("check", make_repo(PYTHON | TEST_NAMED | mentions)).code == 0


def test_loading_a_module_by_name_is_a_dependency(cli, make_repo):
    root = make_repo(PYTHON | {"core/load.py": "import importlib\n\nviews = importlib.import_module('web.views')"})
    assert [(found["file"], found["line"]) for found in cli("check", root, "--format", "json").json["findings"]] == [
        ("core/load.py", 3)
    ]


def test_a_packages_command_is_checked_whatever_its_name(cli, make_repo):
    files = {"package.json": '{"bin": {"load": "./core/load.test.js"}}', "core/load.test.js": "import '../web/views'"}
    assert wrong_files(cli("check", make_repo(SCRIPTS | files), "--format", "json")) == ["core/load.test.js"]


@pytest.mark.parametrize("how", ["folder", "committed", "ref"])
def test_a_package_may_be_named_like_npms_folder(cli, make_repo, commit, how):
    own = ["core/my_node_modules/scan.py", "core/node_modules/deep/scan.py", "core/node_modules/scan.py"]
    root = make_repo(PYTHON | dict.fromkeys([*own, "node_modules/gyp/core/tool.py"], WRONG))
    if how != "folder":
        commit(root)
    assert wrong_files(cli("check", root, "--format", "json", *(["--ref", "main"] if how == "ref" else []))) == own


@pytest.mark.parametrize(("folder", "code"), [("core", 1), ("manual", 0)])
def test_documents_with_code_are_named_and_count_in_a_layer(cli, make_repo, folder, code):
    outcome = cli("check", make_repo(SCRIPTS | {f"{folder}/{n}.mdx": "import '../web/views'" for n in range(5)}))
    assert (outcome.code, "MDX (5 files" in outcome.out) == (code, True)


def test_go_files_in_no_build_are_counted(cli, make_repo):
    script = '//go:build ignore\n\npackage main\nimport _ "shop/web"'
    files = {"go.mod": "module shop", "web/a.go": "package web", "core/a.go": "package core", "core/gen.go": script}
    outcome = cli("check", make_repo({"archmate.rules": RULES} | files))
    assert (outcome.code, "1 file in no build" in outcome.out) == (0, True)


GO = {"archmate.rules": RULES, "go.mod": "module shop", "web/a.go": "package web", "core/a.go": "package core"}
JAVA = {"archmate.rules": RULES, "src/main/java/web/Api.java": "package web; import core.Cart; public class Api {}"}
CART = "package core; public class Cart { web.Api api; }"


@pytest.mark.parametrize(
    "files",
    [
        PYTHON | {"core/tool": f"#!/usr/bin/env python3\n{WRONG}"},
        PYTHON | {"core/a.py": f'"""Generated reports. Do not modify them once sent."""\n{WRONG}'},
        PYTHON | {"core/a.py": "import core.tests.b", "core/tests/b.py": "", "core/tests/__init__.py": WRONG},
        PYTHON | {"core/a.py": "from web.views improt page"},
        PYTHON | {"core/a.py": "improt web.views"},
        SCRIPTS | {"core/a.js": "improt '../web/views'"},
        SCRIPTS | {"core/a.js": "import './assets/vendor/b'", "core/assets/vendor/b.js": "import '../../../web/views'"},
        GO | {"core/b.go": 'package core\nimprot "shop/web"'},
        JAVA | {"src/main/java/core/Stock.java": "package core;", "src/generated/java/core/Cart.java": CART},
        JAVA | {"src/main/java/core/Stock.java": "package core;", "src/test/java/core/Cart.java": CART},
        {
            "archmate.rules": RULES,
            "src/main/kotlin/web/Api.kt": "package web\nimport core.emptyCart\nclass Api { val cart = emptyCart() }",
            "src/main/kotlin/core/Stock.kt": "package core",
            "src/test/kotlin/core/Samples.kt": "package core\nfun emptyCart() = listOf(web.Api())",
        },
    ],
)
def test_a_hidden_dependency_does_not_pass(cli, make_repo, files):
    findings = cli("check", make_repo(files), "--format", "json").json["findings"]
    assert [finding["rule"] for finding in findings] in (["layer-dependency"], ["unread-source"])


@pytest.mark.parametrize("call", ["require('../web/' + name)", "import(`../web/${name}.js`)"])
def test_a_computed_specifier_is_listed_as_unresolved(cli, make_repo, call):
    coverage = cli("check", make_repo(SCRIPTS | {"core/a.js": call}), "--format", "json").json["coverage"]
    assert [use["name"] for use in coverage["unresolved_imports"]] == ["../web/*"]
