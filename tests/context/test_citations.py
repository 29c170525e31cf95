import pytest
from hypothesis import given
from hypothesis import strategies as st

from archmate.context.citations import citations_in, marked, settled

SHOWN = {"src/pay.py": {1, 2, 3}, "Dockerfile": {4}}


@pytest.mark.parametrize(
    ("text", "verified"),
    [
        ("see src/pay.py:2.", [True]),
        ("见pay.py：3的代码", [True]),
        ("(pay.py#L1-L3) and Dockerfile:4", [True, True]),
        ("pay.py:4", [False]),
        ("pay.py:2-40", [False]),
        ("pay.py:2,40", [False]),
        ("lib/pay.py:2", [False]),
        ("Dockerfile:9", [False]),
        ("http://example.com:8080", []),
    ],
)
def test_a_citation_is_verified_only_if_its_lines_were_shown(text, verified):
    assert [citation.verified for citation in citations_in(text, SHOWN)] == verified


@given(st.lists(st.sampled_from(["pay", ".py", ":", "2", "9", "-", " ", "src/", "见", "(", ")", "#L", ",", "："])))
def test_marking_piece_by_piece_equals_marking_the_whole(pieces):
    held = passed = ""
    for piece in pieces:
        held += piece
        ready = settled(held)
        passed, held = passed + marked(ready, SHOWN, " <{}>"), held[len(ready) :]
    assert passed + marked(held, SHOWN, " <{}>") == marked("".join(pieces), SHOWN, " <{}>")
