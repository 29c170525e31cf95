from archmate.languages.go.declarations import extract
from archmate.syntax.nodes import (
    Assignment,
    Attribute,
    Call,
    Cast,
    Constant,
    Element,
    Items,
    Name,
    Opaque,
    Return,
    Spread,
)


def read(text):
    declared = extract(f"package p; {text}", "a.go")
    assert not declared.problem
    return declared


def test_structs_interfaces_and_named_types():
    order, store, state = read(
        """type Order[T any] struct {
            *gorm.Model
            A, B []Line `gorm:"foreignKey:ID" json:"a,omitempty"`
        }
        type Store interface { io.Closer; Get(id int) (*Order, error) }
        type State string"""
    ).types
    assert (order.kind, order.supertypes, order.type_parameters) == ("struct", ["gorm.Model"], ["T"])
    assert [(field.name, field.type) for field in order.fields] == [("A", "[]Line"), ("B", "[]Line")]
    assert order.fields[0].annotations[0] == Call(Name("gorm"), [Constant("foreignKey:ID")], line=3)
    assert (store.supertypes, store.functions[0].returns) == (["io.Closer"], "(*Order, error)")
    assert (state.kind, state.supertypes) == ("alias", ["string"])


def test_methods_and_constants():
    declared = read('const A, B = "a\\n", 0o17\nfunc (s *Server) Get(a, b int, c ...string) { f() }')
    (method,) = declared.functions
    assert [(variable.value, variable.modifiers) for variable in declared.variables] == [
        (Constant("a\n"), ["constant"]),
        (Constant(15), ["constant"]),
    ]
    assert (method.receiver.name, method.receiver.type, method.body) == ("s", "*Server", [Call(Name("f"), line=2)])
    assert [(parameter.name, parameter.type) for parameter in method.parameters] == [
        ("a", "int"),
        ("b", "int"),
        ("c", "...string"),
    ]


def test_a_body_is_flattened():
    (function,) = read(
        """func f() (*S, error) {
            var request Login
            if r, err := gin.New(options...); err == nil { r = r.(T) }
            for _, one := range []Route{{Path: `/a`}} { go serve(one, func(c *gin.Context) {}) }
            return &S{r}, nil
        }"""
    ).functions
    declared, made, error, _, cast, loop, returned = function.body
    assert declared == Assignment(Name("request"), Opaque(), "Login", True)
    assert made == Assignment(
        Name("r"), Call(Attribute(Name("gin"), "New"), [Spread(Name("options"))], {}, 3), "", True
    )
    assert (error.value, cast) == (Element([], 1), Assignment(Name("r"), Cast(Name("r"), "T")))
    assert (loop.variable, loop.over) == (
        "one",
        Items([Call(Name("Route"), [], {"Path": Constant("/a")}, 4)], "[]Route"),
    )
    assert loop.body[0].arguments[1].parameters[0].type == "*gin.Context"
    assert returned == Return(Call(Name("S"), [Name("r")], line=5))
