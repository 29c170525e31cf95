import pytest

from archmate.errors import UsageError
from archmate.graph.reach import Reach
from archmate.graph.targets import find_targets, with_members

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
    reach, names = reached(scan(SHOP).graph, "isbn", backwards=True)
    assert {name for name in names if "add" in name} == {"add_book", "add_any"}
    path = reach.path(reach.of_kind("endpoint")[0].id)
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
