from archmate.syntax.nodes import (
    Assignment,
    Attribute,
    Call,
    Cast,
    Choice,
    Concatenation,
    Constant,
    Loop,
    Name,
    Required,
    Return,
)


def declared(scan, text, path="a.ts", bodies=True):
    found = scan({path: text}).declarations_of(path, bodies=bodies)
    assert not found.problem
    return found


def test_a_class_has_its_supertypes_decorators_and_members(scan):
    text = """
        @Controller('orders')
        export class Orders<T> extends Base<T> implements Closeable {
          static readonly LIMIT = 10
          constructor(private readonly store: Store, plain: number) { super() }
          @Get()
          async list(@Query() filter?: Filter): Promise<T[]> { return [] }
          close = () => {}
        }
    """
    (orders,) = declared(scan, text, bodies=False).types
    assert (orders.name, orders.line, orders.supertypes) == ("Orders", 3, ["Base<T>", "Closeable"])
    assert orders.annotations == [Call(Name("Controller"), [Constant("orders")], line=2)]
    assert [(field.name, "constant" in field.modifiers) for field in orders.fields] == [
        ("LIMIT", True),
        ("store", False),
    ]
    assert [function.name for function in orders.functions] == ["constructor", "list", "close"]
    listing = orders.functions[1]
    assert (listing.line, listing.returns, listing.body) == (7, "Promise<T[]>", [])
    assert listing.annotations == [Call(Name("Get"), line=6)]
    assert (listing.parameters[0].type, listing.parameters[0].annotations[0].callee) == ("Filter", Name("Query"))


def test_each_kind_of_type_is_told_apart(scan):
    text = (
        "interface A {}\nenum B { X }\ntype C = A & { n: 1 }\nnamespace D { export class E {} }\nexport type * from 'f'"
    )
    assert [type_.kind for type_ in declared(scan, text).types] == ["interface", "enum", "alias", "object"]


def test_an_arrow_component_is_a_function_and_keeps_the_calls_in_its_markup(scan):
    found = declared(scan, "export const Card = ({ title }) => <b>{upper(title)}</b>", "Card.tsx")
    assert ([function.name for function in found.functions], found.variables) == (["Card"], [])
    assert Call(Name("upper"), [Name("title")], line=1) in found.functions[0].body[-1].value.inner


def test_a_vue_script_keeps_its_line_numbers(scan):
    found = declared(scan, "<template><p/></template>\n<script setup>\nfunction save() {}\n</script>", "A.vue")
    assert [(function.name, function.line) for function in found.functions] == [("save", 3)]


def test_commonjs_is_translated_like_modules(scan):
    text = "const { Router } = require('express')\nvar app = module.exports = Router()\nexports.base = `/${v}`"
    assert declared(scan, text, "a.js").statements == [
        Assignment(Name("Router"), Attribute(Required("express"), "Router"), declares=True),
        Assignment(Name("default"), Call(Name("Router"), line=2)),
        Assignment(Name("app"), Name("default"), declares=True),
        Assignment(Name("base"), Concatenation([Constant("/"), Name("v")])),
    ]


def test_branches_are_flattened_and_wrappers_dropped(scan):
    text = "async function f() { if (a) try { await (g() as X) } catch { throw h() } for (r of rs) return r ?? 1 }"
    assert declared(scan, text).functions[0].body == [
        Cast(Call(Name("g"), line=1), "X"),
        Call(Name("h"), line=1),
        Loop("r", Name("rs"), [Return(Choice([Name("r"), Constant(1)]))]),
    ]


def test_a_syntax_error_is_reported_and_the_rest_is_kept(scan):
    codebase = scan({"a.ts": "class Good {}\nconst = = ;\n"})
    assert [type_.name for type_ in codebase.declarations_of("a.ts").types] == ["Good"]
    assert codebase.coverage.partly_parsed == [("a.ts", "syntax error at line 2")]
