import time

import pytest

from archmate.analysis.checking import check
from archmate.spec import parse, preset


def fixes(codebase, spec):
    return [finding.fix.removeprefix("Rename it to ").rstrip(".") for finding in check(codebase, spec).findings]


def naming(text):
    return parse(f"foundation {{ naming {{ {text} }} }}")


@pytest.mark.parametrize(
    ("path", "code", "renamed"),
    [
        (
            "A.java",
            "class A { A() {} void getX() {} void toV2() {} void parseURL() {} void 下单() {} void Save_all() {}"
            " @Override void Told_so() {} native void jni_call(); void findByOwner_Id() {} class inner {} }",
            ["saveAll", "Inner"],
        ),
        ("V2__add_users.java", "class V2__add_users {}", []),
        (
            "a.kt",
            "@Composable fun CartRow() {}\nfun `adds an item`() {}\nfun Cart(): Cart = x\nclass B {\nfun Run() {}\n}",
            ["run"],
        ),
        ("a.go", "package a\nfunc ServeHTTP() {}\nfunc parse() {}\nfunc Get_user_id() {}", ["GetUserID"]),
        ("a.tsx", "const CartRow = () => <a/>;\nfunction load_all() {}\nclass $Cart {}", ["loadAll"]),
        (
            "a.py",
            "import logging\nclass A(logging.Formatter):\n def formatTime(s): ...\n def __eq__(s): ...\n"
            "class B:\n def setUp(s): ...\n def _loadURLs(s): ...\nclass C(B):\n def _loadURLs(s): ...",
            ["_load_urls"],
        ),
        ("a.py", "def Form():\n class F: ...\n return F()\ndef PlaceOrder():\n return 1", ["place_order"]),
    ],
)
def test_the_preset_follows_each_language(path, code, renamed, scan):
    assert sorted(fixes(scan({path: code}), preset("naming"))) == sorted(renamed)


@pytest.mark.parametrize(
    ("rules", "renamed"),
    [
        ('field_level { style("lowerCamelCase") }', ["itemCount"]),
        ('constant_level { style("SCREAMING_SNAKE_CASE") }', ["MAX_SIZE"]),
        ('package_level { style("LowerCase") }', ["myshop"]),
        ('class_level { kind("interface"); name shouldBe startsWith("I") }', ["IStore"]),
        ('class_level { extends("Exception"); name shouldBe endsWith("Exception") }', ["OopsException"]),
        ('class_level { annotated("@Data"); name shouldBe endsWith("Bean", "DTO") }', ["CartDTO"]),
        ('class_level { pattern("Cart.*") { name shouldNotBe contains("Dto", "o") } }', ["Cart"]),
        (
            'class_level { except("Cart.*"); name shouldNotBe endsWith("s"); name shouldNotBe startsWith("S") }',
            ["Oop", "tore"],
        ),
        ('class_level { language("go"); name shouldBe matches("x") }', []),
    ],
)
def test_levels_and_conditions(rules, renamed, scan):
    code = """package my_shop;
        @Data class CartDto { int item_count; static final int maxSize = 1; static final long serialVersionUID = 1; }
        class Oops extends java.lang.Exception {}
        interface Store {}"""
    assert fixes(scan({"my_shop/CartDto.java": code}), naming(rules)) == renamed


def test_every_assertion_of_a_layer_counts_for_its_top_level_types(scan):
    spec = parse("""foundation { layered { layer("web") {
        pattern("web") { name shouldBe endsWith("Controller"); name shouldNotBe startsWith("Old") } } } }""")
    codebase = scan({"web/OldCart.java": "package web; class OldCart { class Inner {} }", "B.java": "class B {}"})
    assert fixes(codebase, spec) == ["OldCartController", "Cart"]


def test_kept_names_follow_edits_and_keep_the_coverage(make_repo, cli):
    rules = 'foundation { naming { function_level { style("SnakeCase") } } }'
    root = make_repo({"a.py": "def good(): ...", "b.py": "def fine(): ...\ndef (", "archmate.rules": rules})

    def checked():
        time.sleep(0.05)  # nothing is kept of a file that was written a moment ago
        report = cli("check", root, "--format", "json").json
        return [finding["file"] for finding in report["findings"]], [
            problem["file"] for problem in report["coverage"]["partly_parsed"]
        ]

    assert checked() == checked() == ([], ["b.py"])
    (root / "a.py").write_text("def gOOd(): ...")
    assert checked() == checked() == (["a.py"], ["b.py"])
