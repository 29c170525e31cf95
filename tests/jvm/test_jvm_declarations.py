import textwrap

from archmate.languages.java.declarations import extract as extract_java
from archmate.languages.kotlin.declarations import extract as extract_kotlin
from archmate.syntax import nodes as d


def java(text):
    return extract_java(textwrap.dedent(text).lstrip(), "A.java")


def kotlin(text):
    return extract_kotlin(textwrap.dedent(text).lstrip(), "A.kt")


def test_java_members():
    (order,) = java("""
        @Table(name = "orders", indexes = {@Index("a")})
        public class Order<T> extends Base<T> implements A, b.C {
            static final String PATH = "/a" + Paths.B, OTHER = "\\u00e9";
            Order(int... sizes) {}
            @Override
            public List<@Valid T> lines(@Param("n") final int count) { return all(); }
            enum State { OPEN(1), SHUT; }
            record Line(long id) {}
        }""").types  # fmt: skip
    assert (order.line, order.end_line, order.supertypes) == (2, 9, ["Base<T>", "A", "b.C"])
    assert order.annotations[0].keywords["indexes"] == d.Items([d.Call(d.Name("Index"), [d.Constant("a")], line=1)])
    path, other = order.fields
    assert path.value == d.Concatenation([d.Constant("/a"), d.Attribute(d.Name("Paths"), "B")])
    assert (other.value, other.modifiers) == (d.Constant("é"), ["static", "final", "constant"])
    constructor, lines = order.functions
    assert (constructor.modifiers, constructor.parameters[0].type) == (["constructor"], "int...")
    assert (lines.line, lines.returns, lines.modifiers, lines.body) == (
        6,
        "List<T>",
        ["public", "override"],
        [d.Return(d.Call(d.Name("all"), line=6))],
    )
    members = [(type_.kind, [field.name for field in type_.fields]) for type_ in order.types]
    assert members == [("enum", ["OPEN", "SHUT"]), ("record", ["id"])]


def test_java_bodies_are_flattened():
    code = "class A { Object f() { var a = (int) 1; if (b()) { a += 2; } for (X x : xs) g(h::i); return y -> -1; } }"
    declared, condition, added, loop, returned = java(code).types[0].functions[0].body
    assert declared == d.Assignment(d.Name("a"), d.Cast(d.Constant(1), "int"), declares=True)
    assert condition.callee == d.Name("b")
    assert added.value == d.Concatenation([d.Name("a"), d.Constant(2)])
    assert (loop.variable, loop.body[0].arguments) == ("x", [d.Reference(d.Name("h"), "i", 1)])
    assert returned.value.body == [d.Return(d.Constant(-1))]


def test_a_very_long_sum_is_one_concatenation():
    assert len(java("class A { String s = " + '"a" + ' * 3000 + "b; }").types[0].fields[0].value.parts) == 3001


def test_kotlin_classes_that_the_grammar_alone_would_lose():
    declared = kotlin("""
        package a
        @Target(AnnotationTarget.CLASS)
        annotation class Marker(val groups: Array<String> = [])
        @Tag("a")
        class Small { val open = 1 }
        class Injected
        @Inject constructor(private val a: Int, b: Int) : Base(b), Face by a
        enum class State { OPEN { fun f() {} }, SHUT }
        typealias Id = Long""")
    assert declared.problem == ""
    assert [(type_.name, type_.kind, type_.line) for type_ in declared.types] == [
        ("Marker", "annotation", 3), ("Small", "class", 5), ("Injected", "class", 6), ("State", "enum", 8),
        ("Id", "alias", 9),
    ]  # fmt: skip
    assert [field.name for field in declared.types[2].fields] == ["a"]
    assert declared.types[2].supertypes == ["Base", "Face"]


def test_a_companions_members_are_static_members():
    (paths,) = kotlin('class Paths { companion object { const val A = "$B/${C.d}/\\${e}" } }').types
    assert paths.fields[0].modifiers == ["const", "val", "constant", "static"]
    parts = [d.Name("B"), d.Constant("/"), d.Attribute(d.Name("C"), "d"), d.Constant("/${e}")]
    assert paths.fields[0].value == d.Concatenation(parts)


def test_a_kotlin_dsl_keeps_its_calls_and_lambdas():
    (function,) = kotlin("""
        fun Route.orders(limit: Int = 3) {
            val base = if (old) "/v1" else "/v2"
            get("/a", name = $$"${x}") { call -> respond() }
            get<Orders> { }
        }""").functions
    assert (function.receiver.type, function.parameters[0].value) == ("Route", d.Constant(3))
    base, plain, typed = function.body
    assert base.value == d.Choice([d.Constant("/v1"), d.Constant("/v2")])
    assert (plain.callee, plain.line, plain.keywords) == (d.Name("get"), 3, {"name": d.Constant("${x}")})
    assert plain.arguments[1].body == [d.Return(d.Call(d.Name("respond"), line=3))]
    assert (typed.callee, typed.type_arguments, len(typed.arguments)) == (d.Name("get"), ["Orders"], 1)


def test_a_broken_function_is_reported_and_costs_nothing_else():
    declared = kotlin("class A {\n fun a() { val = = ( }\n fun b() { c() }\n}\nclass B")
    assert declared.problem.startswith("syntax error")
    assert [(function.name, len(function.body)) for function in declared.types[0].functions] == [("a", 0), ("b", 1)]
    assert java("class A { void a() { int = ; } }").problem == "syntax error at line 1"


def test_kotlin_context_parameters_declare_nothing():
    declared = kotlin("""
        context(_: Raise<Error>)
        fun check(text: String): Int = 1
        context(Logger, Clock)
        private fun log() {}
        fun context(a: Int) {}
    """)
    assert (declared.types, declared.problem) == ([], "")
    assert [(function.name, function.line) for function in declared.functions] == [
        ("check", 2),
        ("log", 4),
        ("context", 5),
    ]


def test_kotlin_backing_fields_and_annotated_function_types_and_getters():
    declared = kotlin("""
        class Clock {
            val time: Flow<Int>
                field = MutableFlow(0)
            fun show(content: @Composable (() -> Unit)) {}
        }
        private val style
            @Composable
            get() = Style()
    """)
    (clock,) = declared.types
    assert declared.problem == ""
    assert [(member.name, member.line) for member in (*clock.fields, *clock.functions)] == [("time", 2), ("show", 4)]


def test_a_kotlin_block_may_hold_only_a_comment():
    assert kotlin("val a = f(b) { /* none */ }\nval c = { d -> /* none */ }\nclass E { val f = 1 /**/ }").problem == ""


def test_kotlin_properties_that_store_nothing_are_computed():
    (order,) = kotlin("""
        class Order {
            val total get() = 1
            val tax by lazy { 2 }
            val state by observable(1)
            var name = "a"
                get() = field
        }""").types  # fmt: skip
    assert [field.name for field in order.fields if "computed" in field.modifiers] == ["total", "tax"]
