"""Kotlin's calls in the graph. In each sample, `Decoy` has the same methods, so that a name alone decides nothing."""

import pytest

ROOT = "src/main/kotlin/shop"
MODEL = """package shop
open class Line { open fun price(): Int = 1 }
class Gift : Line() { override fun price() = 0; fun wrap() {} }
class Decoy { fun price() = 2; fun wrap() {}; fun cancel() {} }
data class Order(val first: Line, val lines: List<Line>) {
    fun cancel(reason: String = "", notify: Boolean = true) {}
    operator fun get(at: Int): Line = lines[at]
    companion object { fun empty(): Order = TODO() }
}
typealias Lines = Map<String, Line>
fun interface Pricer { fun of(line: Line): Int }
abstract class Finder<T> { fun find(): T = TODO() }
class Basket { companion object : Finder<Line>() }
val Order.last: Line get() = lines.last()
fun <T> build(seed: T, label: String = "", block: T.() -> Unit) {}
"""


@pytest.fixture
def calls(scan):
    """The functions that a file calls in other files, as `File.kt#Type.name`."""

    def of(files, caller=f"{ROOT}/Use.kt"):
        graph = scan(files).graph
        edges = [edge for edge in graph.edges("calls") if edge.file == caller]
        targets = [(graph.node(edge.target), edge.certainty) for edge in edges]
        return {
            f"{node.file.rpartition('/')[2]}#{node.qualified}{'?' * (certainty == 'guessed')}"
            for node, certainty in targets
            if node.kind == "function" and node.file != caller
        }

    return of


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("fun f(o: Order) = o.lines.filter { true }.sortedBy { 1 }.first().price()", "Line.price"),
        ("fun f(o: Order?) = o?.first?.let { it.price() }", "Line.price"),
        ("fun f(o: Order) = with(o) { first.apply { price() } }", "Line.price"),
        ("fun f(o: Order) = o.lines.groupBy { 1 }.forEach { (_, lines) -> lines[0].price() }", "Line.price"),
        ("fun f(all: Lines) { for ((_, line) in all) line.price() }", "Line.price"),
        ("fun f(o: Order) { val (line, _) = o.copy(); line.price() }", "Line.price"),
        ("fun f(o: Order) = o[0].price()", "Line.price"),
        ("fun f(o: Order) = o.last.price()", "Line.price"),
        ("fun f(o: Order) = o.lines.map(Line::price)", "Line.price"),
        ("fun f(o: Order) = !o.first.price().equals(1)", "Line.price"),
        ("fun <T : Line> f(line: T) = line.price()", "Line.price"),
        ("fun f(line: Any) = (line as Gift).wrap()", "Gift.wrap"),
        ("fun f(line: Line) { if (line is Gift) line.price() }", "Gift.price"),
        ("fun f(line: Line) {\nif (line is Gift) {\n} else {\nline.price()\n}\n}", "Line.price"),
        ("fun f(line: Line) {\nif (line !is Gift) return\nline.wrap()\n}", "Gift.wrap"),
        ("fun Any.f() = when (this) {\nis Gift -> price()\nis Decoy -> 0\nelse -> 1\n}", "Gift.price"),
        ("fun f(a: Any) = when (a) {\nis Gift if (\ntrue\n) -> a.wrap()\nelse -> 1\n}", "Gift.wrap"),
        ("fun f(line: Line) = (if (true) Gift() else line).price()", "Line.price"),
        ("fun f(where: Line?) {\nval a = 1\nwhere?.price()\n}", "Line.price"),
        ("fun f() = object : Line() { val cost = price() }", "Line.price"),
        ("fun f(o: Order, cancel: Boolean) = o.run { cancel(notify = cancel) }", "Order.cancel"),
        ("fun g(a: Gift.() -> Unit, b: Decoy.() -> Unit = {}) {}\nfun f() = g({ wrap() })", "Gift.wrap"),
        ("fun f(lines: List<Line>) = lines.map(::Box).first().line.price()\nclass Box(val line: Line)", "Line.price"),
        ("fun f(line: Line) {\nvar inline = 0\nline.price()\ninline = 1\n}", "Line.price"),
        ("val pricer = Pricer { it.price() }", "Line.price"),
        ("class A(line: Line) { val cost = line.price() }", "Line.price"),
        ("class A(val line: Line) { val cost: Int get() { return line.price() } }", "Line.price"),
        ("class A(o: Order) { val line by lazy { o.first }; fun f() = line.price() }", "Line.price"),
        ("open class B(n: Int)\nclass A(line: Line) : B(line.price())", "Line.price"),
        ("fun f() = shop.Order.Companion.empty().cancel()", "Order.empty Order.cancel"),
        ("fun f() = Basket.find().price()", "Finder.find Line.price"),
        ("fun f() = build(Gift()) { wrap() }", "build Gift.wrap"),
    ],
)
def test_a_receivers_type_is_followed(calls, code, expected):
    found = calls({f"{ROOT}/Model.kt": MODEL, f"{ROOT}/Use.kt": f"package shop\n{code}\n"})
    assert found == {f"Model.kt#{name}" for name in expected.split()}


@pytest.mark.parametrize(
    ("header", "code", "expected"),
    [
        ("", "order.show()", "Orders.kt#Order.show"),
        ("", "order.lines.show()", "Lines.kt#List.show"),
        ("", "listOf(order).show()", "Orders.kt#List.show"),
        ("", "with(order) { show() }", "Orders.kt#Order.show"),
        ("", "order.cancel()", "Model.kt#Order.cancel"),
        ("import shop.text.*", "order.print()", "Text.kt#Order.print"),
        ("import shop.text.*", "order.show()", "Orders.kt#Order.show"),
        ("import shop.text.show", "order.show()", "Text.kt#Order.show"),
        ("import shop.text.print as write", "order.write()", "Text.kt#Order.print"),
    ],
)
def test_an_extension_is_chosen_by_receiver_and_scope(calls, header, code, expected):
    files = {
        f"{ROOT}/Model.kt": MODEL,
        f"{ROOT}/Lines.kt": "package shop\nfun Line.show() {}\nfun List<Line>.show() {}\n",
        f"{ROOT}/Orders.kt": "package shop\nfun Order.show() {}\nfun List<Order>.show() {}\nfun Order.cancel() {}\n",
        f"{ROOT}/text/Text.kt": "package shop.text\nimport shop.Order\nfun Order.show() {}\nfun Order.print() {}\n",
        f"{ROOT}/Use.kt": f"package shop\n{header}\nfun f(order: Order) {{ {code} }}\n",
    }
    assert calls(files) == {expected}


@pytest.mark.parametrize("code", ["fun Decoy.f() = show()", "fun f(order: Order) = order.cancel(1, 2, 3)"])
def test_a_function_that_cannot_take_the_call_is_not_its_target(calls, code):
    files = {f"{ROOT}/Model.kt": f"{MODEL}fun Order.show() {{}}\n", f"{ROOT}/Use.kt": f"package shop\n{code}\n"}
    assert calls(files) == set()


def test_extensions_in_several_files_that_fit_an_unknown_receiver_leave_a_gap(scan):
    files = {
        f"{ROOT}/{name}s.kt": f"package shop\nimport lib.{name}\nfun {name}.show() {{}}\n" for name in ("Day", "Week")
    }
    graph = scan(files | {f"{ROOT}/Use.kt": "package shop\nfun f() = lib.today().show()\n"}).graph
    assert not list(graph.edges("calls"))
    assert [gap.file for gap in graph.unresolved_calls("show")] == [f"{ROOT}/Use.kt"]


def test_nested_objects_and_lambdas_cost_bounded_time(calls):
    code = "line.price()"
    for _ in range(30):
        code = f"object : Line() {{ fun g() = line.let {{ {code} }} }}"
    assert calls({f"{ROOT}/Model.kt": MODEL, f"{ROOT}/Use.kt": f"package shop\nfun f(line: Line) = {code}\n"}) == {
        "Model.kt#Line.price"
    }


def test_kotlin_reads_javas_getters_as_properties(calls):
    files = {
        f"{ROOT}/Model.kt": MODEL,
        "src/main/java/shop/Stock.java": "package shop;\nclass Stock { java.util.List<Line> getLines() {} }\n",
        f"{ROOT}/Use.kt": "package shop\nfun f(stock: Stock) = stock.lines.map { it.price() }\n",
    }
    assert calls(files) == {"Model.kt#Line.price"}


def test_java_calls_kotlins_properties_objects_and_top_level_functions(calls):
    use = "src/main/java/shop/Use.java"
    files = {
        f"{ROOT}/Model.kt": f"{MODEL}object Till {{ fun ring() {{}} }}\nfun gift() = Gift()\n",
        use: """package shop;
            class Use { void f() {
                Order.Companion.empty().getLines().get(0).price();
                Till.INSTANCE.ring();
                ModelKt.gift().wrap();
            } }""",
    }
    names = ("Order.empty", "Line.price", "Till.ring", "gift", "Gift.wrap")
    assert calls(files, use) == {f"Model.kt#{name}" for name in names}
