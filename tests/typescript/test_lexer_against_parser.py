from hypothesis import assume, given, settings
from hypothesis import strategies as st

from archmate.languages.typescript.declarations import grammar
from archmate.languages.typescript.dependencies import extract
from archmate.languages.typescript.exports import read_exports
from archmate.syntax.parsing import line_of, parse, text_of

PIECES = ["import a from 'no'", 'require("no")', "'", '"', "`", "/*", "*/", "//", "/", "{", "}", "<", ">", "\n", " a "]


def noise(*without):
    return st.lists(
        st.sampled_from([piece for piece in PIECES if not any(bad in piece for bad in without)]), max_size=4
    ).map("".join)


def filled(template, *parts):
    return st.tuples(*parts).map(lambda values: template % values)


module = st.sampled_from(["./a", "../b.js", "@c/d"])
literals = st.one_of(
    st.sampled_from(["a", "1", "a.b", "a[0]", "a++", "f()"]),
    filled("'%s'", noise("'", "\n")),
    filled('"%s"', noise('"', "\n")),
    filled("/x[%s]/g", noise("\n")),
    filled("require('%s')", module),
    filled("import('%s')", module),
)


def compounds(inner):
    words = noise("{", "}", "<", ">")
    return st.one_of(
        filled("%s %s %s", inner, st.sampled_from(["/", "+", "&&", "==="]), inner),
        filled("(%s)", inner),
        filled("f(%s, /* %s */ %s)", inner, noise("*", "/"), inner),
        filled("[%s, // %s\n%s]", inner, noise("\n"), inner),
        filled("`%s${%s}%s`", noise("`"), inner, noise("`")),
        filled("({ k: %s })", inner),
        filled("(() => { return %s })", inner),
        filled('(<p k="%s" v={%s}>%s{%s}<br/>%s</p>)', noise('"'), inner, words, inner, words),
    )


statements = st.one_of(
    filled("const v = %s;", st.recursive(literals, compounds, max_leaves=6)),
    filled("import v, { a as b, /* %s */ c } from '%s';", noise("*", "/"), module),
    filled("export * from '%s'", module),
    filled("// %s", noise("\n")),
)


def parsed_imports(node):
    source = node.child_by_field_name("source")
    if node.type == "call_expression" and text_of(node.child_by_field_name("function")) in ("require", "import"):
        source = node.child_by_field_name("arguments").named_children[0]
    if source:
        yield text_of(source)[1:-1], line_of(node)
    for child in node.named_children:
        yield from parsed_imports(child)


@settings(max_examples=300)
@given(st.lists(statements, min_size=1, max_size=5).map("\n".join))
def test_the_lexer_finds_the_imports_that_the_parser_finds(text):
    tree = parse(grammar(jsx=True), text)
    assume(not tree.has_error)
    found = extract(text, "a.tsx")
    assert {(imported.module, imported.line) for imported in found.imports} == set(parsed_imports(tree))
    assert not found.problem


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from([*PIECES, "${", "\\", "<a>", "</a>", "export ", "module.exports = ", ","])).map("".join),
    st.sampled_from(["a.ts", "a.jsx"]),
)
def test_no_text_loses_the_import_and_export_before_it(text, path):
    text = f"import 'x'; export const kept = 1;\n{text}"
    assert extract(text, path).imports[0].module == "x"
    assert "kept" in read_exports(text, path).names
