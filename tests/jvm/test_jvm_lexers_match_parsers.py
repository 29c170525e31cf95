"""Random files, in which the lexers must see what tree-sitter sees."""

import tree_sitter_kotlin
from hypothesis import given
from hypothesis import strategies as st
from tree_sitter import Language

from archmate.languages.java import declarations as java_declarations
from archmate.languages.java import dependencies as java
from archmate.languages.java.methods import method_names
from archmate.languages.kotlin import declarations as kotlin_declarations
from archmate.languages.kotlin import dependencies as kotlin
from archmate.syntax.parsing import line_of, parse, text_of

TRAPS = ["import no.Such;", "class Ghost {", "}", "'", "//", "Hidden", " ", "http://x"]
NAMES = st.sampled_from(["Order", "OrderId", "Cart", "URL", "Ünit"])


def noise(*extra):
    return st.lists(st.sampled_from([*TRAPS, *extra]), max_size=4).map(" ".join)


def filled(template, *values):
    return st.tuples(*values).map(lambda chosen: template % chosen)


def files(comments, imports, members, types):
    bodies = st.recursive(
        st.just(""), lambda inner: st.lists(members | comments | types(inner), max_size=4).map("\n".join), max_leaves=6
    )
    header = st.lists(imports | comments, max_size=4).map("\n".join)
    return filled("%s\npackage a.b;\n%s\n%s\n", comments, header, st.lists(types(bodies), max_size=3).map("\n".join))


def declared_names(prefix):
    return st.integers(0, 99).map(lambda number: f"{prefix}{number}")


JAVA = files(
    filled("/* %s */", noise('"', "\n", "/*")) | filled("// %s", noise('"', "/*")),
    filled("import %s x.y.Imported%s;", st.sampled_from(["", "static"]), st.sampled_from(["", ".*", ".Inner"])),
    filled('%s a = "%s";', NAMES, noise('\\"', "\\\\", "/*"))
    | filled('Object b = """\nx %s """ + %s.class;', noise('"', "\n", "/*"), NAMES)
    | filled("void record(char c) { c = '%s'; new %s(); }", st.sampled_from(['"', "\\'", "{"]), NAMES),
    lambda body: filled("%s %s {\n%s\n}", st.sampled_from(["class", "interface"]), declared_names("Type"), body),
)
KOTLIN = files(
    filled("/* %s */", noise('"', "\n", "/* Inner */").filter(lambda text: "//" not in text))
    | filled("// %s", noise('"', "/*")),
    filled("import x.y.Imported%s", st.sampled_from(["", ".*", " as Alias"])),
    filled('val a: %s = "x %s"', NAMES, noise('\\"', "\\\\", "${Cart()}", '${f("Text")}'))
    | filled('val b = """x %s """ + %s::class', noise('"', "\n", "${URL()}"), NAMES)
    | filled("fun c() = g('%s', %s())", st.sampled_from(['"', "\\'", "{"]), NAMES),
    lambda body: filled("%s %s {\n%s\n}", st.sampled_from(["class", "object"]), declared_names("Type"), body),
)


def nodes(node):
    yield node
    for child in node.children:
        yield from nodes(child)


def assert_same(lexed, root, declarations, import_kind):
    assert not root.has_error
    imports = [node for node in root.named_children if node.type == import_kind]
    assert [imported.line for imported in lexed.imports] == list(map(line_of, imports))
    assert {name for name in lexed.declared if "." not in name} == {type_.name for type_ in declarations.types}
    first_lines = {}
    for node in nodes(root):
        name = text_of(node)
        if node.type in ("identifier", "type_identifier") and not name.startswith(("Type", "Imp", "Inner", "Alias")):
            first_lines.setdefault(name, line_of(node))
    capitalised = {name: line for name, line in first_lines.items() if name[0].isupper()}
    assert {
        name: line for name, line in lexed.references.items() if name.isalpha() and name[0].isupper()
    } == capitalised
    assert (lexed.package, lexed.problem) == ("a.b", "")


@given(JAVA)
def test_java(text):
    root = parse(java_declarations.GRAMMAR, text)
    declarations = java_declarations.extract(text, "A.java")
    assert_same(java.extract(text, "A.java"), root, declarations, "import_declaration")


METHODS = filled(
    "%s %s%s%s%s(int a) { %s }",
    st.sampled_from(["", "public", "@Deprecated private static", "<T extends Comparable<T>>", '@Named("x")']),
    st.sampled_from(["void ", "int[]", "java.util.List<Map<A, B>>", "Ünit\n", "Cart/* or null */"]),
    st.sampled_from(["", " ", "// a note\n"]),
    st.sampled_from(["save", "Save_all", "$invoke", "下单", "Shop", "record"]),
    st.sampled_from(["", " ", "/* ( */"]),
    st.sampled_from(["", "return Made();", "throw new Failure(a.b());", "run(x -> Call(x));", 'f("void ghost(");']),
)


@given(st.lists(METHODS, max_size=4))
def test_java_methods(methods):
    text = f"class Shop {{ public Shop() {{}} record Line(int a) {{}} {' '.join(methods)} }}"
    declarations = java_declarations.extract(text, "Shop.java")
    assert not declarations.problem
    parsed = [function.name for function in declarations.types[0].functions if "constructor" not in function.modifiers]
    assert sorted(method_names(text)) == sorted(parsed)


@given(KOTLIN)
def test_kotlin(text):
    root = parse(Language(tree_sitter_kotlin.language()), text)
    assert_same(kotlin.extract(text, "A.kt"), root, kotlin_declarations.extract(text, "A.kt"), "import")


WORDS = (
    "class fun val object if else when for in try catch return new enum @A a B 1 -> :: ? : = + , ; . < > ( ) { } [ ]"
)


@given(st.lists(st.sampled_from([*WORDS.split(), '"', "${", "/*", "`", "'", "\n"]), max_size=30).map(" ".join))
def test_broken_code_raises_nothing_and_keeps_the_class_before_it(junk):
    for lexer, parser, function in ((java, java_declarations, "void"), (kotlin, kotlin_declarations, "fun")):
        text = f"class First {{}}\nclass Second {{ {function} f() {{ {junk} }} }}\n{junk}"
        assert "First" in lexer.extract(text, "A").declared
        parser.extract(text, "A")
