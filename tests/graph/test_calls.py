"""Each call is marked in its source by a comment that names the declaration it must reach: `// -> Cart.add`."""

import re

import pytest

JAVA = {
    "a/Model.java": """
        package a;
        import java.util.*;
        class Line { int price() { return 1; } }
        class Order {
            List<Line> lines() { return null; }
            Map<String, Line> byName;
            Line[] array;
            void add(Line line) {}
            void add(String name) {}
            void add(Object... any) {}
            static Order of() { return null; }
            static class Inner { void run() {} }
        }
        interface Store<T> { T find(long id); Optional<T> maybe(); }
        interface Orders extends Store<Order> {}
        interface Visitor { void visit(Line line); }
        class Base { void hook() {} <T> T make(Class<T> type) { return null; } void each(Visitor visitor) {} }
        enum State { OPEN; void next() {} }
        record Pair(Line left) {}
        @lombok.Data @lombok.Builder class Customer { private Order last; }
        """,
    "a/User.java": """
        package a;
        import static a.Order.*;
        class User<O extends Order> extends Base {
            Orders orders;
            void use(Object any, Pair pair, O bounded) {
                var order = orders.find(1); // -> Store.find
                order.add(new Line()); // -> Order.add(Line)
                order.add("x"); // -> Order.add(String)
                order.add(1, 2); // -> Order.add(Object...)
                order.byName.get("x").price(); // -> Line.price
                order.array[0].price(); // -> Line.price
                order.lines().stream().filter(line -> line != null)
                    .map(line -> line.price()); // -> Line.price
                orders.maybe()
                    .map(Order::lines); // -> Order.lines
                each(line ->
                    line.price()); // -> Line.price
                make(Line.class)
                    .price(); // -> Line.price
                ((Line) any).price(); // -> Line.price
                if (any instanceof Line line) line.price(); // -> Line.price
                int price = any == null ? 0 : pair.left()
                    .price(); // -> Line.price
                bounded.lines(); // -> Order.lines
                of(); // -> Order.of
                a.Order.of(); // -> Order.of
                new Order.Inner()
                    .run(); // -> Order.Inner.run
                State.valueOf("OPEN")
                    .next(); // -> State.next
                Customer.builder().last(order).build().getLast()
                    .lines(); // -> Order.lines
                new Base() {
                    void hook() { super.hook(); } // -> Base.hook
                };
                Order.class.getName(); // -> nothing
                any.toString(); // -> nothing
            }
        }
        """,
}
GO = {
    "go.mod": "module x.io/shop",
    "db/types.go": """
        package db
        type Row struct{}
        type Rows []*Row
        type Finder interface { Find() (*Row, error) }
        type Base struct{}
        type Store struct { *Base; Finder; Cached map[string]Rows; Nested struct { Row Row } }
        type Box[T any] struct { item T }
        func First[T any](items []T) T { return items[0] }
        """,
    "db/methods.go": """
        package db
        func (r *Row) Scan() {}
        func (r Rows) Close() {}
        func (b *Base) Open() (n int, row Row) { return }
        func (b Box[V]) Get() V { return b.item }
        """,
    "main.go": """
        package main
        import store "x.io/shop/db"
        func use(s store.Store, box store.Box[store.Row], any any, rows chan store.Row) {
            row, _ := s.Find() // -> Finder.Find
            row.Scan() // -> Row.Scan
            _, second := s.Open() // -> Base.Open
            second.Scan() // -> Row.Scan
            s.Base.Open() // -> Base.Open
            s.Cached["a"].Close() // -> Rows.Close
            s.Nested.Row.Scan() // -> Row.Scan
            for _, each := range s.Cached["a"] { each.Scan() } // -> Row.Scan
            for each := range rows { each.Scan() } // -> Row.Scan
            item := box.Get() // -> Box.Get
            item.Scan() // -> Row.Scan
            first := store.First(make([]store.Row, 1)) // -> First
            first.Scan() // -> Row.Scan
            any.(*store.Row).Scan() // -> Row.Scan
            switch value := any.(type) {
            case store.Rows: value.Close() // -> Rows.Close
            }
        }
        """,
}
TYPESCRIPT = {
    "model.ts": """
        export class Line { price() { return 1 } }
        export class Special extends Line { price() { return 2 } }
        export class Order {
          lines: Line[] = []
          set first(line: Line) {}
          get first() { return this.lines[0] }
          self(): this { return this }
        }
        export const api = { async load(): Promise<Order> { return new Order() } }
        export type Handler = (line: Order['lines'], made: ReturnType<typeof pair>) => void
        export function pair() { return { order: new Order() } }
        export default function make<T>(type: new () => T): T { return new type() }
        """,
    "index.ts": "export * from './model'\nexport { default as create } from './model'",
    "legacy.js": "exports.old = function () {}",
    "user.ts": """
        import { api, create, Handler, Line, Special, pair } from './index'
        import * as all from './index'
        const legacy = require('./legacy')
        export async function use(any: unknown, { line }: { line: Line }, byId: Record<string, Line>) {
          const order = await api.load() // -> api.load
          order.lines.map((each) => each.price()) // -> Line.price
          order.self()
            .first.price() // -> Line.price
          api.load()
            .then((loaded) => loaded.self()) // -> Order.self
          const { order: inferred } = all.pair() // -> pair
          inferred.self() // -> Order.self
          create(Line) // -> make
            .price() // -> Line.price
          ;(any as Line).price() // -> Line.price
          byId[any].price() // -> Line.price
          if (line instanceof Special) {
            line.price() // -> Special.price
          }
          line.price() ? 1 : 2 // -> Line.price
          legacy.old() // -> old
        }
        const handle: Handler = (lines, made) => {
          lines[0].price() // -> Line.price
          made.order.self() // -> Order.self
        }
        """,
}
PYTHON = {
    "shop/__init__.py": "from .model import *",
    "shop/model.py": """
        from typing import Annotated, Generic, TypeVar
        T = TypeVar("T")
        class Line:
            def price(self): ...
        class Store(Generic[T]):
            def find(self) -> T | None: ...
        class Lines(Store[Line]): ...
        class Order:
            def __init__(self, store: Lines):
                self.store = store
                self.first = store.find()
            @property
            def lines(self) -> "list[Line]": ...
            @classmethod
            def of(cls):
                return cls(Lines())
            def __enter__(self) -> Line: ...
        Injected = Annotated[Order, "dependency"]
        """,
    "shop/user.py": """
        import shop.model
        from shop import Injected, Line, Order
        class Special(Line):
            def price(self):
                return super().price()  # -> Line.price
        def use(order: Injected, anything, by_name: dict[str, Line]):
            found = order.store.find()  # -> Store.find
            found.price()  # -> Line.price
            order.first.price()  # -> Line.price
            [line.price() for line in order.lines]  # -> Line.price
            made = shop.model.Order.of()  # -> Order.of
            made.store.find()  # -> Store.find
            with order as entered:
                entered.price()  # -> Line.price
            for _, line in by_name.items():
                line.price()  # -> Line.price
            if isinstance(anything, Special):
                anything.price()  # -> Special.price
        """,
}


@pytest.mark.parametrize("files", [JAVA, GO, TYPESCRIPT, PYTHON], ids=["java", "go", "typescript", "python"])
def test_a_call_reaches_the_declaration_that_a_compiler_picks(scan, files):
    graph = scan(files).graph
    reached = {}
    for edge in graph.edges("calls"):
        if (target := graph.node(edge.target)).kind == "function":
            reached.setdefault((edge.file, edge.line), []).append((target.qualified, edge.certainty))
    marks = {
        (path, number): mark[1]
        for path, text in files.items()
        for number, line in enumerate(text.split("\n"), 1)
        if (mark := re.search(r"(?://|#) -> (\S+)$", line))
    }
    assert len(marks) > 8
    assert {place: reached.get(place) for place in marks} == {
        place: None if name == "nothing" else [(name, "resolved")] for place, name in marks.items()
    }


def names(graph, kind):
    return {(graph.node(edge.source).qualified, graph.node(edge.target).qualified) for edge in graph.edges(kind)}


def test_a_call_through_an_interface_stops_there_and_overrides_lead_on(scan):
    text = """
        interface Port<T> { void send(T value); void send(int a, int b); }
        class Base { public void send(int a, int b) {} }
        class Mail extends Base implements Port<String> { public void send(String text) {} }
        class User { void use(Port<String> port) { port.send("x"); } }
        """
    graph = scan({"A.java": text}).graph
    assert names(graph, "calls") == {("User.use", "Port.send(T)")}
    assert names(graph, "overrides") == {("Mail.send", "Port.send(T)"), ("Base.send", "Port.send(int,int)")}


def test_a_go_type_implements_the_interfaces_whose_methods_it_has(scan):
    text = """
        package a
        type Sender interface { Send(text string) error }
        type Mail struct{}
        func (Mail) Send(body string) error { return nil }
        type Wrapped struct { Mail }
        type Other struct{}
        func (Other) Send(count int) error { return nil }
        """
    graph = scan({"a.go": text}).graph
    assert names(graph, "extends") == {("Mail", "Sender"), ("Wrapped", "Sender"), ("Wrapped", "Mail")}
    assert names(graph, "overrides") == {("Mail.Send", "Sender.Send")}


def test_of_two_go_twins_a_call_goes_to_the_one_that_is_built_by_default(scan):
    files = {
        "a_windows.go": "package a\nfunc open() {}",
        "b.go": "//go:build !(linux || darwin) && !windows\n\npackage a\nfunc open() {}",
        "c.go": "//go:build unix && !custom\n\npackage a\nfunc open() {}",
        "use.go": "package a\nfunc use() { open() }",
    }
    assert {edge.target: edge.kind for edge in scan(files).graph.outgoing("function:use.go#use")} == {
        "function:c.go#open": "calls",
        "function:a_windows.go#open": "references",
        "function:b.go#open": "references",
    }


def test_a_receiver_of_unknown_type_gives_a_guess_or_a_gap(scan):
    files = {
        "model.py": "class Cart:\n def total(self): ...\n def clean(self): ...\nclass Form:\n def clean(self): ...",
        "user.py": "import model\ndef use(thing):\n thing.total()\n thing.clean()\n thing.strip()",
    }
    graph = scan(files).graph
    assert [(edge.target, edge.certainty) for edge in graph.edges("calls")] == [
        ("function:model.py#Cart.total", "guessed")
    ]
    assert [(gap.name, gap.file, gap.line) for gap in graph.gaps()] == [("clean", "user.py", 4)]
    assert graph.unresolved_calls("clean") == list(graph.gaps())


def test_what_a_library_gives_is_doubted_only_where_it_may_be_ours(scan):
    java = """
        import lib.Json;
        class Order { void build() {} } class Form { void build() {} }
        class User { void plain() { Json.start().build(); } void told() { Json.read(Order.class).build(); } }
        """
    python = "class Order:\n def pay(self): ...\ndef use(db):\n order = Order.objects.first()\n order.pay()"
    graph = scan({"User.java": java, "a.py": python}).graph
    assert [gap.node for gap in graph.gaps()] == ["function:User.java#User.told"]
    assert [edge.certainty for edge in graph.incoming("function:a.py#Order.pay")] == ["guessed"]


def test_syntax_that_is_newer_than_the_grammars_is_read(scan):
    files = {"a.go": "package a\nfunc f() int { return 1 }\nvar p = new(f())", "b.ts": "interface A<in T, out U> {}"}
    codebase = scan(files)
    assert codebase.graph.incoming("function:a.go#f", "calls")
    assert not codebase.coverage.partly_parsed


def test_a_function_that_is_passed_on_is_referenced_where_it_is_named(scan):
    files = {"a.py": "def handler(): ...", "b.py": "from a import handler\ndef start(app):\n  app.on(\n    handler)"}
    [edge] = scan(files).graph.incoming("function:a.py#handler")
    assert edge[:5] == ("function:b.py#start", "function:a.py#handler", "references", "b.py", 4)


@pytest.mark.parametrize(
    "files",
    [
        {"a.js": "class Base {}\nconst Parent = Base\nclass Form extends Parent {}"},
        {"b.js": "class Base {}\nmodule.exports = Base", "a.js": "const B = require('./b')\nclass Form extends B {}"},
        {"a.py": "class Base: pass\ndef choose(): return Base\nParent = choose()\nclass Form(Parent): pass"},
        {"b.py": "class Base: pass", "a.py": "from b import Base\nclass Base(Base): pass"},
    ],
)
def test_a_base_class_may_be_held_in_a_variable_or_an_import_of_the_same_name(scan, files):
    graph = scan(files).graph
    [edge] = graph.edges("extends")
    assert edge.target.endswith("#Base")
    assert edge.source != edge.target
    assert not list(graph.gaps())


def test_a_function_or_class_that_replaces_a_modules_exports_is_called(scan):
    files = {
        "named.js": "const named = () => 1; module.exports = named;",
        "bare.js": "module.exports = function () {}",
        "shop.js": "module.exports = class Shop { static open() {} }",
        "index.js": "module.exports = { Shop: require('./shop') }",
        "use.js": """const named = require('./named'), bare = require('./bare'); const { Shop } = require('./index');
            named(); function later() { bare(); Shop.open(); }""",
    }
    called = {edge.target for edge in scan(files).graph.edges("calls")}
    assert called == {"function:named.js#named", "function:bare.js#default", "function:shop.js#Shop.open"}


@pytest.mark.parametrize(
    "statement",
    [
        "return x, *(b() for _ in x)",
        "y = 'é', *[b()]",
        "yield *{b()}, x",
        "for y in *x, *(b(),): print(x, *(x), ', *(')",
        "return x, *b()",
    ],
)
def test_a_tuple_with_no_brackets_may_unpack_any_expression(scan, statement):
    codebase = scan({"a.py": f"def a(x):\n    {statement}\ndef b(): ..."})
    assert [edge.source for edge in codebase.graph.incoming("function:a.py#b", "calls")] == ["function:a.py#a"]
    assert not codebase.coverage.partly_parsed
