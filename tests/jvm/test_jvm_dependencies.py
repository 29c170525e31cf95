import pytest

from archmate.languages.facts import Symbol

MAIN = "src/main/java/shop"
LIBRARY = {
    f"{MAIN}/domain/Order.java": """
        package shop.domain;
        public class Order { public static final int LIMIT = 3; public static class Line {} }""",
    f"{MAIN}/domain/OrderId.java": "package shop.domain; public record OrderId(long value) {}",
    f"{MAIN}/web/Clock.java": "package shop.web; public @interface Clock {}",
    f"{MAIN}/domain/Money.kt": """
        package shop.domain
        const val CURRENCY = "EUR"
        fun <T : Comparable<T>> largest(items: List<T>) = items.max()
        fun Order.total() = 0
        private fun hidden() = 1""",
    f"{MAIN}/domain/Taxes.kt": '@file:JvmName("Tax")\npackage shop.domain\nfun rate() = 19',
}


def targets(codebase, source):
    return sorted(edge.target.rpartition("/")[2] for edge in codebase.edges if edge.source.endswith(source))


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("class User { Clock clock; }", "Clock.java"),
        ("@Clock class User {}", "Clock.java"),
        ("import shop.domain.*; class User { Object id = (OrderId) null; }", "OrderId.java"),
        ("import shop.domain.*; class User { Object type = Order.class; }", "Order.java"),
        ("import shop.domain.*; class User extends Order.Line {}", "Order.java"),
        ("import static shop.domain.Order.LIMIT; class User {}", "Order.java"),
        ("import static shop.domain.Order.*; class User {}", "Order.java"),
        ("import shop.domain.Order.Line; class User {}", "Order.java"),
        ("class User { int most = shop.domain\n  .Order.LIMIT; }", "Order.java"),
        ("import shop.domain.MoneyKt; class User {}", "Money.kt"),
        ("class User { int rate = shop.domain.Tax.rate(); }", "Taxes.kt"),
        ("import java.time.Clock; class User { Clock clock; }", ""),
        ("class User { Clock clock; static class Clock {} }", ""),
        ("import shop.domain.*; class User {}", ""),
        ('class User { String a = "Clock \\" Clock", b = """\n" Clock"""; /* Clock */ } // Clock', ""),
        ('class User { char quote = \'"\'; Clock clock; String url = "http://a/*"; }', "Clock.java"),
    ],
)
def test_java_uses(scan, code, expected):
    codebase = scan({**LIBRARY, f"{MAIN}/web/User.java": f"package shop.web;\n{code}"})
    assert targets(codebase, "User.java") == expected.split()


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("val all = listOf<OrderId>()", "OrderId.java"),
        ("fun f() = largest(listOf(1))", "Money.kt"),
        ("fun f() = find()?.total()", "Money.kt"),
        ('val label = "in $CURRENCY"', "Money.kt"),
        ('val label = """a ${"b ${rate()}"}"""', "Taxes.kt"),
        ("import shop.web.Clock as Timer\n@Timer class User", "Clock.java"),
        ("import shop.web.*\n@Clock class User", "Clock.java"),
        ("val type = shop.web.Clock::class", "Clock.java"),
        ("val f = ::rate", "Taxes.kt"),
        ("fun f(rate: Int) = rate + other.rate() + g(largest = 1) + hidden()", ""),
        ('/* a /* nested */ Order */ val s = "\\$CURRENCY Order" + $$"$CURRENCY"', ""),
        ("fun `the largest Order wins`() {}", ""),
    ],
)
def test_kotlin_uses(scan, code, expected):
    codebase = scan({**LIBRARY, f"{MAIN}/domain/User.kt": f"package shop.domain\n{code}"})
    assert targets(codebase, "User.kt") == expected.split()


def test_an_overloaded_extension_is_chosen_by_its_receiver(scan):
    codebase = scan(
        {
            "A.kt": "package dto\nfun Order.toDto() = 1",
            "B.kt": "package dto\nfun Customer.toDto() = 2",
            "User.kt": "package web\nimport dto.toDto\nfun show(one: Customer) = one.toDto()",
        }
    )
    assert targets(codebase, "User.kt") == ["B.kt"]


def test_an_extension_alone_does_not_tie_two_modules_together(scan):
    codebase = scan(
        {
            "tools/src/main/kotlin/A.kt": "package shop\nfun Cart.size() = 1\nclass Tool",
            "core/src/main/kotlin/Alone.kt": "package shop\nval a = items.size()",
            "app/src/main/kotlin/Both.kt": "package shop\nval b = cart.size() + Other()",
            "tools/src/main/kotlin/Other.kt": "package shop\nclass Other",
        }
    )
    assert (targets(codebase, "Alone.kt"), targets(codebase, "Both.kt")) == ([], ["A.kt", "Other.kt"])


def test_a_function_named_like_a_type_counts_only_where_it_is_called(scan):
    codebase = scan({"A.kt": "fun String(a: Int) = 1", "B.kt": "val b: String? = null", "C.kt": "val c = String(1)"})
    assert [(edge.source, edge.target) for edge in codebase.edges] == [("C.kt", "A.kt")]


def test_inherited_member_types_lead_to_the_file_that_declares_them(scan):
    codebase = scan(
        {
            "Base.java": "interface Base { interface Listener {} }",
            "Filter.java": "interface Filter<T> extends Base {}",
            "Heir.java": "class Heir implements Filter<String> { Listener listener; }",
            "Hearer.java": "class Hearer implements Filter.Listener {}",
            "Stranger.java": "class Stranger { Listener listener; }",
        }
    )
    assert targets(codebase, "Heir.java") == targets(codebase, "Hearer.java") == ["Base.java", "Filter.java"]
    assert targets(codebase, "Stranger.java") == []


def test_the_own_module_and_production_code_are_preferred(scan):
    twin = "package shop; class Config {}"
    files = {f"{folder}/java/shop/Config.java": twin for folder in ("a/src/main", "b/src/it/x/src/main", "b/src/main")}
    codebase = scan({**files, "b/src/main/java/shop/App.java": "package shop;\n\nclass App { Config config; }"})
    assert [(edge.target, edge.line) for edge in codebase.edges] == [("b/src/main/java/shop/Config.java", 3)]


def test_resource_classes_that_the_build_makes_are_not_missing(scan):
    code = "package shop.web\nimport shop.R\nimport shop.web.generated.resources.Res\nimport shop.gone.Cart"
    codebase = scan({**LIBRARY, f"{MAIN}/web/Screen.kt": code})
    assert [use.name for use in codebase.coverage.unresolved_imports] == ["shop.gone.Cart"]


def test_missing_imports_of_the_project_are_told_from_libraries(scan):
    code = "package shop.web;\nimport shop.gone.Cart;\nimport org.slf4j.*;\nclass User { java.sql.Date day; }"
    codebase = scan({**LIBRARY, f"{MAIN}/web/User.java": code})
    assert [(use.name, use.line) for use in codebase.coverage.unresolved_imports] == [("shop.gone.Cart", 2)]
    assert [use.name for use in codebase.libraries] == ["org.slf4j.*", "java.sql.Date"]


def test_names_are_located_through_every_kind_of_import(scan):
    user = f"{MAIN}/web/User.java"
    code = "package shop.web; import static shop.domain.Order.*; import shop.domain.*; import org.x.Get; class User {}"
    codebase = scan({**LIBRARY, user: code})
    assert codebase.locate(user, "LIMIT") == Symbol(f"{MAIN}/domain/Order.java", "Order.LIMIT")
    assert codebase.locate(user, "Order.Line") == Symbol(f"{MAIN}/domain/Order.java", "Order.Line")
    assert codebase.locate(user, "MoneyKt.CURRENCY") == Symbol(f"{MAIN}/domain/Money.kt", "CURRENCY")
    assert codebase.locate(user, "Get.VALUE") == Symbol("", "org.x.Get.VALUE")
    assert codebase.locate(user, "Nothing") is None


def test_files_as_people_save_them(scan):
    user = "\ufeffpackage 商店;\r\n// ".encode() + "注释".encode("gbk") + "\r\nclass User { 订单 order; }".encode()
    codebase = scan({"User.java": user, "订单.java": "package 商店; class 订单 {}"})
    assert [edge[:3] for edge in codebase.edges] == [("User.java", "订单.java", 3)]


@pytest.mark.parametrize(
    ("path", "role"),
    [
        ("src/main/java/shop/test/build/target/A.java", "production"),
        ("src/test/java/A.java", "test"),
        ("src/test/A.java", "production"),
        ("src/it/acme/A.java", "production"),
        ("src/it/sample/src/main/java/A.java", "test"),
        ("app/src/androidTestDebug/java/A.kt", "test"),
        ("app/src/latest/java/A.kt", "production"),
        ("lib/src/commonMain/kotlin/A.kt", "production"),
        ("lib/src/commonTest/kotlin/A.kt", "test"),
        ("lib/src/testFixtures/java/A.java", "test"),
        ("src/integration-test/java/A.java", "test"),
        ("test/shop/A.java", "test"),
        ("src/generated/java/A.java", "generated"),
        ("target/generated-sources/A.java", None),
        ("app/build/generated/A.kt", None),
        ("build/src/main/java/A.java", "production"),
        ("src/main/resources/template/A.java", None),
    ],
)
def test_source_sets_decide_a_files_role(scan, path, role):
    codebase = scan({"pom.xml": "<project/>", "app/build.gradle": "", "Main.java": "", path: "class A {}"})
    assert (codebase.files[path].role if path in codebase.files else None) == role


@pytest.mark.parametrize("suffix", ["java", "kt"])
@pytest.mark.parametrize("piece", ["/* ", '"${', '"""', "class A<", "import a.", "a.B.", "fun <", "val a.", "a, ", "$"])
def test_endless_repetition_is_read_and_reported(scan, suffix, piece):
    codebase = scan({f"A.{suffix}": "class A {\n" + (piece * 100 + "\n") * 300})
    assert [problem.file for problem in codebase.coverage.partly_parsed] == [f"A.{suffix}"]


@pytest.mark.parametrize(("sources", "tests"), [("src", "test"), ("app/src", "app/tests"), ("src/main", "src/test")])
def test_tests_beside_the_sources_need_no_build_file(scan, sources, tests):
    files = {f"{sources}/shop/test/A.java": "package shop.test; class A {}", f"{tests}/shop/B.java": "class B {}"}
    assert [file.path for file in scan(files).production] == [f"{sources}/shop/test/A.java"]


def test_a_type_parameter_hides_a_type_of_its_name(scan):
    files = {f"{name}.java": f"class {name} {{}}" for name in ("Item", "Priced", "Key")}
    files["Box.java"] = "class Box<Key, Item extends Priced> { Item item; Key key; }"
    assert [edge.target for edge in scan(files).edges] == ["Priced.java"]


def test_a_test_by_both_name_and_folder_needs_no_source_set(scan):
    files = dict.fromkeys(["shop/BloodTest.java", "test/Exam.java", "test/shop/CartTest.java"], "class A {}")
    assert [file.path for file in scan(files).production] == ["shop/BloodTest.java", "test/Exam.java"]
