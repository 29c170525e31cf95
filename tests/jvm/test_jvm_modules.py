import pytest

RATE = "src/main/java/money/Rate.java"
CART = "web/src/main/java/shop/Cart.java"


def pom(name, *uses, parent="", more=""):
    listed = "".join(f"<dependency><groupId>g</groupId><artifactId>{use}</artifactId></dependency>" for use in uses)
    above = f"<parent><groupId>g</groupId><artifactId>{parent}</artifactId></parent>" if parent else ""
    return f"<project>{above}<artifactId>{name}</artifactId><dependencies>{listed}</dependencies>{more}</project>"


def targets(codebase, source):
    return [edge.target for edge in codebase.edges if edge.source == source]


MANAGED = "<dependencyManagement><dependency><artifactId>aged</artifactId></dependency></dependencyManagement>"


@pytest.mark.parametrize("written", ["import money.Rate; class Cart {}", "import money.*; class Cart { Rate r; }"])
@pytest.mark.parametrize(
    "build",
    [
        {"web/pom.xml": pom("web", "new-money", more=MANAGED)},
        {"web/pom.xml": pom("web", "core"), "core/pom.xml": pom("core", "new-money")},
        {"web/pom.xml": pom("web", parent="all"), "pom.xml": pom("all", "new-${kind}")},
        {"web/build.gradle": "// api project(':aged')\nimplementation project(path: ':new-money')"},
        {"web/build.gradle.kts": 'testImplementation(project(":aged"))\napi(projects.newMoney)'},
        {"web/build.gradle": "", "build.gradle": "subprojects { dependencies { api project(':new-money') } }"},
    ],
)
def test_of_two_classes_of_one_name_the_build_says_which_is_meant(scan, build, written):
    files = {CART: f"package shop; {written}"}
    for module in ("aged", "new-money"):
        files |= {f"{module}/{RATE}": "package money; public class Rate {}", f"{module}/pom.xml": pom(module)}
    codebase = scan(files | build)
    assert targets(codebase, CART) == [f"new-money/{RATE}"]
    assert codebase.locate(CART, "Rate").file == f"new-money/{RATE}"


def test_of_two_builds_with_the_same_artifacts_a_module_uses_those_of_its_own(scan):
    build = {CART: "package shop; import money.Rate; class Cart {}", "web/pom.xml": pom("web", "money")}
    build |= {f"money/{RATE}": "package money; public class Rate {}", "money/pom.xml": pom("money")}
    codebase = scan({f"{version}/{path}": text for version in ("v1", "v2") for path, text in build.items()})
    assert [targets(codebase, f"{version}/{CART}") for version in ("v1", "v2")] == [
        [f"v1/money/{RATE}"],
        [f"v2/money/{RATE}"],
    ]


@pytest.mark.parametrize(
    ("build", "is_seen"),
    [
        ({"web/pom.xml": pom("web")}, False),
        ({"web/build.gradle": "implementation 'org.other:thing:1'"}, False),
        ({"web/pom.xml": pom("web", "jobs")}, True),
        ({"web/pom.xml": pom("web", more="<build><source>../jobs/src/main/java</source></build>")}, True),
        ({"web/build.gradle": "parts.each { implementation project(it) }"}, True),
        ({}, True),
    ],
)
def test_a_class_of_the_same_package_is_out_of_sight_in_an_unrelated_module(scan, build, is_seen):
    other = "jobs/src/main/java/shop/Thread.java"
    files = {CART: "package shop; class Cart { Thread t; }", other: "package shop; class Thread {}"}
    assert targets(scan(files | build | {"jobs/pom.xml": pom("jobs")}), CART) == [other] * is_seen


@pytest.mark.parametrize("written", ["import money.Rate; class Cart {}", "import money.*; class Cart { Rate r; }"])
def test_an_import_gives_an_edge_before_the_build_file_allows_it(scan, written):
    files = {CART: f"package shop; {written}", f"money/{RATE}": "package money; public class Rate {}"}
    assert targets(scan(files | {"web/pom.xml": pom("web"), "money/pom.xml": pom("money")}), CART) == [f"money/{RATE}"]


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("shop/package-info.java", '/** Docs. */\n@marks.Beta(since = "2")\npackage shop;'),
        ("shop/package-info.java", "\n@Beta package shop;\nimport marks.*;"),
        ("shop/Cart.kt", "\n@file:[marks.Beta]\npackage shop"),
        ("shop/Cart.kt", "\n@file:OptIn(Beta::class)\nimport marks.*"),
        ("shop/Cart.kt", "package shop\nclass Cart(@field:marks.Beta val size: Int)"),
    ],
)
def test_an_annotation_gives_an_edge_wherever_it_stands(scan, path, code):
    codebase = scan({path: code, "marks/Beta.java": "package marks; public @interface Beta {}"})
    assert [edge[1:3] for edge in codebase.edges] == [("marks/Beta.java", 2)]
