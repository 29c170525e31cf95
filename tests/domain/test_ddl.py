import random

from archmate.extractors.storage import find_domain

SCHEMA = """-- CREATE TABLE commented (id int);
CREATE TABLE IF NOT EXISTS public."writers" (
  id bigserial PRIMARY KEY, -- the key, really
  `key` varchar(20) NOT NULL DEFAULT 'a,b)',
  fee numeric(8, 2),
  KEY by_fee (fee)
);
CREATE TABLE posts (id int, author int REFERENCES writers (id), draft text, PRIMARY KEY (id));
CREATE TABLE scratch (id int);
"""
LATER = """-- +goose Up
DROP TABLE scratch;
ALTER TABLE posts ADD COLUMN IF NOT EXISTS title text NOT NULL, DROP COLUMN draft;
ALTER TABLE posts RENAME COLUMN author TO writer;
CREATE TABLE cards (holder int UNIQUE, CONSTRAINT a FOREIGN KEY (holder) REFERENCES writers (id));
-- +goose Down
DROP TABLE cards;
"""


def columns(domain):
    return {
        entity.table: [f"{field.name} {field.type}" + "!" * field.is_id for field in entity.fields]
        for entity in domain.entities
    }


def test_migrations_leave_tables_with_their_columns_and_keys(scan):
    domain = find_domain(scan({
        "db/2_first.sql": SCHEMA, "db/10_later.sql": LATER, "db/11_later.down.sql": "DROP TABLE posts;",
        "main.go": "package main",
    }))  # fmt: skip
    assert columns(domain) == {
        "cards": ["holder int"],
        "posts": ["id int!", "title text", "writer int"],
        "writers": ["id bigserial!", "key varchar(20)", "fee numeric(8,2)"],
    }
    assert [(*relation[:4], relation.line) for relation in domain.relations] == [
        ("cards", "writers", "one-to-one", "holder", 5), ("posts", "writers", "many-to-one", "writer", 8),
    ]  # fmt: skip


def test_a_migration_in_code_counts(scan):
    code = (
        "package db\nvar steps = []string{`CREATE TABLE feeds (id int, url text)`, `ALTER TABLE feeds ADD seen date`}"
    )
    assert columns(find_domain(scan({"db/migrations.go": code}))) == {"feeds": ["id int!", "url text", "seen date"]}


def test_beside_an_orms_model_the_other_tables_are_no_entities(scan):
    entity = 'import jakarta.persistence.*; @Entity @Table(name = "posts") class Post { @Id Long id; }'
    assert [found.name for found in find_domain(scan({"Post.java": entity, "a.sql": SCHEMA})).entities] == ["Post"]


def test_broken_statements_do_not_fail(scan):
    chance, words = random.Random(1), (SCHEMA + LATER).replace("Down", "").split(" ")
    files = {f"{n}.sql": " ".join(word for word in words if chance.random() < 0.8) for n in range(200)}
    domain = find_domain(scan(files | {"main.go": "package main"}))
    assert domain.entities
    assert all(entity.fields for entity in domain.entities)


def test_sqlalchemys_tables_have_their_columns_with_or_without_a_class(scan):
    domain = find_domain(scan({"orm.py": """from sqlalchemy import Column, ForeignKey, Integer, Table
class Batch:
    def __init__(self): self._lines = set()
batches = Table("batches", metadata, Column("id", Integer, primary_key=True))
lines = Table("lines", metadata, Column("qty", Integer), Column("batch_id", Integer, ForeignKey("batches.id")))
links = Table("links", metadata, Column("batch_id", Integer, ForeignKey("batches.id")))
registry.map_imperatively(Batch, batches)
"""}))  # fmt: skip
    assert columns(domain) == {"batches": ["id Integer!"], "lines": ["qty Integer", "batch_id Integer"]}
    assert [relation[:3] for relation in domain.relations] == [("lines", "Batch", "many-to-one")]
