import pytest

from archmate.analysis.checking import facts_for
from archmate.analysis.membership import Membership
from archmate.analysis.new_import import would_break
from archmate.errors import RulesError
from archmate.spec import parse

JAVA = "app/src/main/java/shop"
CODE = {
    f"{JAVA}/web/CartController.java": "package shop.web; class CartController {}",
    f"{JAVA}/web/dto/Item.java": "package shop.web.dto; class Item {}",
    "py/pyproject.toml": "",
    "py/shop/__init__.py": "",
    "py/shop/models.py": "",
    "ui/cart/cart.service.ts": "",
    "main.go": "package main",
}


def layered(**layers):
    blocks = "\n".join(f'layer("{name}") {{ {body} }}' for name, body in layers.items())
    return f"foundation {{ layered {{ {blocks} }} }}"


@pytest.mark.parametrize(
    ("path", "inner", "outer"),
    [
        (f"{JAVA}/web/dto/Item.java", 'pattern(".*[.]dto")', 'pattern(".*[.]web")'),
        (f"{JAVA}/web/dto/Item.java", 'pattern(".*[.]web")', 'path("app/**/*.java")'),
        (f"{JAVA}/web/dto/Item.java", 'path("**/dto/**")', 'pattern("shop.web")'),
        (f"{JAVA}/web/dto/Item.java", 'path("**")', 'path("**/web/*.java")'),
        (f"{JAVA}/web/dto/Item.java", 'pattern("shop")', 'pattern("web")'),
        (f"{JAVA}/web/CartController.java", 'path("**/*{Controller,Resource}.java")', 'pattern("shop.web")'),
        ("py/shop/models.py", 'pattern("shop.models")', 'path("py/shop/")'),
        ("ui/cart/cart.service.ts", 'path("x"); path("**/*.service.ts")', 'pattern("ui.cart")'),
        ("main.go", 'path("*.go")', 'path("*.py")'),
        (f"{JAVA}/web/admin/New.java", 'pattern("shop.web.admin")', 'pattern("shop.web")'),
        ("other/src/main/kotlin/shop/New.kt", 'pattern("shop")', 'path("other")'),
        ("py/shop/views/new.py", 'pattern("shop.views")', 'pattern("shop")'),
        ("ui/[id]/new.ts", 'path("./ui/[id]")', 'path("ui")'),
    ],
)
def test_the_innermost_match_wins_whether_or_not_the_file_exists(path, inner, outer, scan):
    assert Membership(parse(layered(outer=outer, inner=inner)), scan(CODE)).layer_of(path) == "inner"


def test_a_tie_names_the_file_and_both_layers(scan):
    membership = Membership(parse(layered(a='pattern(".*[.]web")', b='path("**/web")')), scan(CODE))
    with pytest.raises(RulesError, match=r"CartController\.java matches both layers 'a' and 'b'"):
        membership.layer_of(f"{JAVA}/web/CartController.java")


@pytest.mark.parametrize(
    ("source", "target", "broken"),
    [
        ("web/new.py", "core/cart.py", []),
        ("core/new.py", "web/newer.py", ["layer-dependency"]),
        ("core/cart.py", "web/views.py", ["layer-dependency", "cycle"]),
        ("core/old.py", "web/views.py", ["layer-dependency"]),
        ("core/cart.py", "flask.json", ["forbidden-library"]),
        ("core/test_cart.py", "web/views.py", []),
    ],
)
def test_an_import_can_be_tried_before_it_is_written(source, target, broken, scan):
    codebase = scan({"web/views.py": "import core.cart", "core/cart.py": "", "core/old.py": "import web.views"})
    rules = layered(web='path("web")', core='path("core"); forbid_library("flask")')
    spec = parse(rules + 'foundation { no_cycles("files"); layered { dependency { "web" dependedOn "core" } } }')
    assert [finding.rule for finding in would_break(facts_for(codebase, spec, "foundation"), source, target)] == broken
