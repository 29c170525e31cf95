def test_a_name_leads_only_to_an_entity_in_the_module_or_in_the_imports(model):
    def entity(module, name, body="", imported=""):
        head = f"package {module}; import com.baomidou.mybatisplus.annotation.TableName; {imported}"
        return {f"{module}/src/main/java/{module}/{name}.java": f"{head} @TableName public class {name} {{ {body} }}"}

    files = entity("chat", "UserDO") | entity("pay", "OrderDO") | entity("club", "MemberUserDO")
    files |= entity("trade", "RefundDO", "Long userId; Long orderId;")
    files |= entity("trade", "CartDO", "/** {@link MemberUserDO} */ Long userId;", "import club.MemberUserDO;")
    assert model(files)[1] == {"CartDO.userId many-to-one? MemberUserDO."}


def test_the_foreign_key_decides_the_direction_of_a_relationship(model):
    source = """
        from sqlalchemy import ForeignKey
        from sqlalchemy.orm import Mapped, mapped_column, relationship
        class Home(Base):
            town_id: Mapped[int] = mapped_column(ForeignKey("town.id"))
            options: Mapped["Options"] = relationship(uselist=False)
            rooms: Mapped["Room"] = relationship()
        class Options(Base):
            home_id: Mapped[int] = mapped_column(ForeignKey("home.id"))
        class Room(Base):
            home_id: Mapped[int] = mapped_column(ForeignKey("home.id"))
    """
    assert model({"db.py": source})[1] == {"Home.options one-to-one Options.", "Home.rooms one-to-many Room."}


def test_bun_is_read_and_ent_is_named_as_unread(cli, make_repo):
    repo = make_repo({
        "go.mod": "module shop",
        "a/a.go": 'package a\nimport "github.com/uptrace/bun"\ntype Shelf struct {\n bun.BaseModel\n ID int\n}',
        "b/b.go": 'package b\nimport "entgo.io/ent"\ntype Crate struct{ ent.Schema }',
    })  # fmt: skip
    result = cli("domain", repo, "--format", "json").json
    assert [entity["table"] for entity in result["entities"]] == ["shelves"]
    assert result["unread"] == [{"name": "ent", "file": "b/b.go", "line": 2}]


def test_entities_and_tables_are_in_the_graph(scan):
    source = "import jakarta.persistence.*; @Entity class A { @Id Long id; @ManyToOne B b; } @Entity class B {}"
    graph = scan({"A.java": source}).graph
    details = graph.node("entity:A.java#A").details
    assert (details["class"], [field["name"] for field in details["fields"]]) == ("type:A.java#A", ["id", "b"])
    assert [(edge.kind, edge.target) for edge in graph.outgoing("entity:A.java#A")] == [
        ("maps", "table:a"),
        ("relates", "entity:A.java#B"),
    ]
