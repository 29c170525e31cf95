import random

import pytest

from archmate.errors import UsageError
from archmate.graph.reach import Reach, spelled
from archmate.graph.targets import find_targets, with_members
from archmate.graph.users import LOCAL, Users

SHOP = {
    "shop/stores.py": """
        class Store:
            def put(self): self.check()
            def check(self): pass
        class Books(Store):
            def check(self): isbn()
        class Toys(Store):
            def check(self): age()
            def put(self): super().put()
        def isbn(): pass
        def age(): pass
    """,
    "shop/web.py": """
        from fastapi import FastAPI
        from shop.stores import Books, Store, Toys
        app = FastAPI()
        @app.post("/books/{id}")
        def add_book(books: Books): books.put()
        def add_toy(toys: Toys): toys.put()
        def add_any(store: Store): store.put()
    """,
}


def reached(graph, target, **options):
    reach = Reach(graph, with_members(graph, find_targets(graph, target)), **options)
    return reach, {node.qualified for node in reach.of_kind("function", "endpoint")}


def test_a_base_method_leads_only_to_what_its_receiver_overrides(scan):
    graph = scan(SHOP).graph
    assert {"isbn", "age"} & reached(graph, "add_book")[1] == {"isbn"}
    assert {"isbn", "age"} & reached(graph, "add_toy")[1] == {"age"}
    assert {"isbn", "age"} <= reached(graph, "add_any")[1]


def test_callers_are_those_whose_receiver_can_get_there(scan):
    graph = scan(SHOP).packed
    users = Users(graph, [graph.number("function:shop/stores.py#isbn")], LOCAL, LOCAL)
    assert {graph.names[number] for number in users.depths if "add" in graph.names[number]} == {"add_book", "add_any"}
    path = spelled(graph, users.path(graph.of_kind("endpoint")[0]))
    assert [(step.name, step.via) for step in path] == [
        ("POST /books/{id}", None),
        ("add_book", "handles"),
        ("Store.put", "calls"),
        ("Store.check", "calls"),
        ("Books.check", "overrides"),
        ("isbn", "calls"),
    ]


@pytest.mark.parametrize(
    ("written", "names"),
    [
        ("check", ["Store.check", "Books.check", "Toys.check"]),
        ("shop.stores.Books#check", ["Books.check"]),
        ("Books.put", ["Store.put"]),
        ("stores.py:age", ["age"]),
        ("./shop/web.py", ["web.py"]),
        ("post /books/:key/", ["POST /books/{id}"]),
        ("books.CHECK", ["Books.check"]),
    ],
)
def test_the_ways_to_name_a_target(scan, written, names):
    assert [node.qualified for node in find_targets(scan(SHOP).graph, written)] == names


@pytest.mark.parametrize(("written", "offered"), [("Boks", "Books"), ("GET /books/{id}", "POST /books")])
def test_an_unknown_target_gets_the_nearest_names(scan, written, offered):
    with pytest.raises(UsageError, match=offered):
        find_targets(scan(SHOP).graph, written)


def random_program(chance):
    """Classes that inherit, override and call at random, with functions that call them on typed receivers."""
    lines = [f"def leaf{number}(): pass" for number in range(4)]
    calls = [*(f"{on}.m{number}()" for on in ("self", "super()") for number in range(3)), *["leaf{}()"] * 3]
    for number in range(6):
        lines += [f"class C{number}({f'C{chance.randrange(number)}' if number else ''}):", "    name = 1"]
        methods = chance.sample(range(3), chance.randint(1, 2) if number else 3)
        lines += [f"    def m{m}(self): {chance.choice(calls).format(chance.randrange(4))}" for m in methods]
    lines += [f"def run{n}(it: C{chance.randrange(6)}): it.m{chance.randrange(3)}()" for n in range(8)]
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(12))
def test_the_users_of_a_function_are_those_whose_trace_gets_to_it(scan, seed):
    graph = scan({"a.py": random_program(random.Random(seed))}).packed
    runs = [number for number in graph.of_kind("function") if graph.names[number].startswith("run")]
    traces = {run: Reach(graph, [graph.id(run)]).numbers for run in runs}
    for function in set(graph.of_kind("function")).difference(runs):
        users = Users(graph, [function], ["calls"], LOCAL).depths
        assert [run for run in runs if run in users] == [run for run in runs if function in traces[run]]


def test_a_test_double_makes_no_user_of_production_code(scan):
    double = "from shop.stores import Store, age\nclass Fake(Store):\n    def check(self): age()\n"
    files = SHOP | {"tests/test_a.py": double + "def test_put(store: Fake): store.put()"}
    files["shop/stores.py"] = files["shop/stores.py"].replace("def check(self): age()", "pass")
    graph = scan(files).packed
    users = Users(graph, [graph.number("function:shop/stores.py#age")], LOCAL, LOCAL)
    assert [graph.label(number) for number in users.depths] == ["Fake.check", "test_put"]
