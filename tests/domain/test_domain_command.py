import pytest

SOURCE = """
    class Customer:
        id: int
    class Order:
        id: int
        buyer: Customer
    class Refund:
        order_id: int
"""


@pytest.fixture
def shop(make_repo):
    return make_repo({"shop/domain.py": SOURCE})


def test_json_places_entities_and_relations(cli, shop):
    result = cli("domain", shop, "--format", "json").json
    order = result["entities"][1]
    assert (order["name"], order["file"], order["line"]) == ("Order", "shop/domain.py", 4)
    assert [(field["name"], field["type"]) for field in order["fields"]] == [("id", "int"), ("buyer", "Customer")]
    assert [(relation["source"], relation["target"], relation["line"]) for relation in result["relations"]] == [
        ("Order", "Customer", 6),
        ("Refund", "Order", 8),
    ]


def test_text_marks_what_is_only_inferred(cli, shop):
    text = cli("domain", shop).out
    assert "buyer n:1\n" in text
    assert "order_id n:1?" in text
    assert "3 个实体" in cli("domain", shop, "--lang", "zh").out


@pytest.mark.parametrize(("format", "mark"), [("mermaid", "classDiagram"), ("dot", "digraph"), ("svg", "<svg")])
def test_the_diagram_comes_in_three_formats(cli, shop, format, mark):
    drawn = cli("domain", shop, "--format", format).out
    assert mark in drawn
    assert "Customer" in drawn


def test_one_entity_is_shown_with_its_neighbours(cli, shop):
    result = cli("domain", shop, "--entity", "customer", "--format", "json").json
    assert [entity["name"] for entity in result["entities"]] == ["Customer", "Order"]
    mistyped = cli("domain", shop, "--entity", "Custmer")
    assert mistyped.code == 2
    assert "Customer" in mistyped.err


def test_a_repository_with_no_entity_says_what_was_sought(cli, make_repo):
    outcome = cli("domain", make_repo({"tool.py": "class Tool:\n    size: int"}))
    assert outcome.code == 0
    assert "No entity was found" in outcome.out
    assert all(name in outcome.out for name in ("JPA", "Exposed", "Mongoose"))


@pytest.mark.parametrize(("heirs", "arrows"), [(8, 8), (9, 0)])
def test_a_base_of_very_many_classes_is_named_and_not_drawn(cli, make_repo, heirs, arrows):
    source = "class Record:\n    id: int\n" + "".join(f"class Kind{n}(Record):\n    a: int\n" for n in range(heirs))
    dot = cli("domain", make_repo({"domain.py": source}), "--format", "dot").out
    assert (dot.count(" -> "), dot.count("extends Record")) == (arrows, heirs - arrows)
