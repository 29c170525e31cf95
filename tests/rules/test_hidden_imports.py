import json

import pytest

LAYERS = """foundation { layered {
    layer("domain") { path("shop/domain") }
    layer("web") { path("shop/web") }
    dependency { "web" dependedOn "domain" }
} }"""
BARRELS = {
    "shop/index.ts": "export * from './all'\nexport * from './domain/tax'\nexport * as pages from './web/page'",
    "shop/all.ts": "import { render } from './web/page'\nexport { render as show }\nexport const own = () => render()",
    "shop/web/page.ts": "export function render() {}",
    "shop/domain/tax.ts": "export const rate = 1",
    "shop/__init__.py": "from .web.page import render as show\nfrom .domain.tax import *\ndef own(): show()",
    "shop/web/page.py": "def render(): ...",
    "shop/domain/tax.py": "rate = 1",
}


@pytest.fixture
def findings(cli, make_repo):
    def check(rules, files):
        return cli("check", make_repo(files | {"archmate.rules": rules}), "--format", "json").json["findings"]

    return check


@pytest.mark.parametrize(
    ("suffix", "code", "is_violation"),
    [
        ("ts", "import { rate, show as draw } from '..'", True),
        ("ts", "export { show } from '..'", True),
        ("ts", "export * from '../all'", True),
        ("ts", "export * from '..'", True),
        ("ts", "import { pages } from '..'", True),
        ("ts", "import * as shop from '..'\nshop.show()", True),
        ("ts", "const shop = require('..')\nshop.pages.render()", True),
        ("ts", "import * as shop from '..'\nshop.rate // unlike shop.show", False),
        ("ts", "import { rate, own } from '..'", False),
        ("py", "from shop import rate, show", True),
        ("py", "from .. import show as draw", True),
        ("py", "import shop\nshop.show()", True),
        ("py", "from shop import *\nshow()", True),
        ("py", "from shop import *\nprint(rate, 'show')", False),
        ("py", "from shop import rate, own", False),
    ],
)
def test_a_barrel_in_no_layer_hides_no_violation(findings, suffix, code, is_violation):
    found = findings(LAYERS, BARRELS | {f"shop/domain/cart.{suffix}": code})
    assert [(finding["file"], finding["line"]) for finding in found] == [
        (f"shop/domain/cart.{suffix}", 1)
    ] * is_violation
    assert all(f"shop/web/page.{suffix}" in finding["message"] for finding in found)


@pytest.mark.parametrize(
    "code", ["export { render } from './web/page'", "import { render } from './web/page'\nexport { render }"]
)
def test_a_barrel_that_passes_on_a_library_too_hides_no_violation(findings, code):
    files = {
        "shop/all.ts": f"export {{ join }} from 'path'\n{code}",
        "shop/domain/cart.ts": "import { render } from '../all'",
    }
    assert [finding["file"] for finding in findings(LAYERS, BARRELS | files)] == ["shop/domain/cart.ts"]


def test_a_barrel_hides_no_use_between_independent_modules(findings):
    files = BARRELS | {"shop/domain/cart.ts": "import { show } from '..'"}
    assert [finding["file"] for finding in findings('foundation { independent("shop/*") }', files)] == [
        "shop/domain/cart.ts"
    ]


@pytest.mark.parametrize(
    ("suffix", "code", "is_violation"),
    [
        ("java", "/** Shown by {@link Page#render(Clock)}. */ class Cart { PageSize size; }", False),
        ("java", "/** @see Page\n @throws Clock never */ class Cart {}", False),
        ("java", "/** Shown by {@link Page} at {@link Clock}. */ class Cart { Page page; }", True),
        ("java", "/** Has a {@link Clock}. */ class Cart {}", True),
        ("kt", "/** Shown by [Page.render] at [Clock]. */ class Cart", False),
        ("kt", '/** Shown by [Page] at [Clock]. */ val text = "${Page()}"', True),
    ],
)
def test_an_import_that_only_a_doc_link_uses_is_no_violation(findings, suffix, code, is_violation):
    files = {
        f"shop/domain/Cart.{suffix}": f"package shop.domain;\nimport shop.web.Page;\nimport java.time.Clock;\n{code}",
        "shop/web/Page.java": "package shop.web; public class Page {}",
    }
    found = findings(LAYERS + '\nfoundation { forbid_library("java.time") }', files)
    assert [finding["rule"] for finding in found] == ["layer-dependency"] * is_violation


@pytest.mark.parametrize(
    ("library", "path", "code", "is_forbidden"),
    [
        ("chart", "a.ts", "import 'chart/auto'", True),
        ("chart", "a.ts", "import 'chart.js'", False),
        ("lodash.*", "a.ts", "import 'lodash.get'", True),
        ("moment", "a.ts", "import 'npm:moment@2/locale/de'", True),
        ("yaml", "a.py", "import yaml.parser", True),
        ("gopkg.in/yaml", "a.go", 'package a\nimport "gopkg.in/yaml.v3"', True),
        ("example.org/nats", "a.go", 'package a\nimport "example.org/nats.go"', False),
    ],
)
def test_a_library_is_matched_by_its_whole_name(findings, library, path, code, is_forbidden):
    assert len(findings(f'foundation {{ forbid_library("{library}") }}', {path: code})) == is_forbidden


@pytest.mark.parametrize(
    ("alias", "name", "settings"),
    [
        ("time/de", "package.json", {"dependencies": {"time": "npm:moment@^2"}}),
        ("#time", "package.json", {"imports": {"#time": "moment"}, "dependencies": {"moment": "2"}}),
        ("time", "tsconfig.json", {"compilerOptions": {"paths": {"time": ["./node_modules/moment/min"]}}}),
        ("time", "vite.config.js", {"resolve": {"alias": {"time": "moment"}}}),
        ("time", "deno.json", {"imports": {"time": "npm:moment@2"}}),
    ],
)
def test_an_alias_hides_no_forbidden_library(findings, alias, name, settings):
    files = {name: json.dumps(settings), "a.ts": f"import '{alias}'"}
    assert [finding["file"] for finding in findings('foundation { forbid_library("moment") }', files)] == ["a.ts"]


def test_a_barrel_hides_no_library_that_a_layer_may_not_use(findings):
    files = {"shop/index.ts": "export * from './time'", "shop/web/page.ts": "import { utc } from '..'"}
    files["shop/time.ts"] = "export { utc } from 'moment'\nexport const zone = 1"
    files |= {"shop/domain/cart.ts": "import { utc } from '..'", "shop/domain/tax.ts": "import { zone } from '..'"}
    rules = LAYERS.replace('path("shop/domain")', 'path("shop/domain"); forbid_library("moment")')
    assert [finding["file"] for finding in findings(rules, files)] == ["shop/domain/cart.ts"]
