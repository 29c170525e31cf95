import random

import pytest

from archmate.extractors.storage.access.sql import is_statement, tables_in


@pytest.mark.parametrize(
    ("sql", "names"),
    [
        ("select extract(day from at), 'from x' from public.a x, `b` where x.c is distinct from d", "public.a b"),
        ("with recent (id) as (select 1 from a) select * from recent join unnest(x) u on 1", "a"),
        ("insert into a (x) select x from [dbo].[b] on duplicate key update x = 1", "a* dbo.b"),
        ("INSERT INTO a VALUES (1) ON CONFLICT (x) DO UPDATE SET x = 2", "a*"),
        ("delete x from a x where id in (select id from b) ", "a* b"),
        ('update "order" set x = 1 from b for update', "order* b"),
        ("select u from User u left join fetch u.roles r", "User User.roles"),
    ],
)
def test_the_tables_of_a_statement(sql, names):
    assert is_statement(sql)
    assert " ".join(name + "*" * writes for name, writes in tables_in(sql)) == names


@pytest.mark.parametrize(
    "text",
    ["Select a file from the list.", "delete from cache failed: %v", "Update your profile", "insert into the slot now"],
)
def test_prose_is_no_statement(text):
    assert not is_statement(text)


def test_any_jumble_of_tokens_is_read_without_an_error():
    words = ["select", "from", "join", "update", "into", "insert", "with", "as", "delete", "a", *"(),.[]'`\";"]
    shuffled = random.Random(7)
    for _ in range(2000):
        found = tables_in(" ".join(shuffled.choices(words, k=shuffled.randrange(12))))
        assert all(name for name, _ in found)
