from contextlib import suppress
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from archmate.errors import RulesError
from archmate.spec import Reader, parse, quote, validate
from archmate.spec.formatting import formatted
from archmate.spec.tokens import tokenize

# `~` is where spaces may stand, and `^` where a line may also end.
BLOCKS = [
    'ignore(^"a/**"^,^"b"~,^)',
    'rest_api^{^status_code(~200~,^404)~;^misc(^"""\n  raw " // text\n"""~.trimIndent()^)^}',
    'foundation^{^layered^{^layer("a")^{^path("a")^}^layer("b"){path("b")}^dependency{^"a"~dependedOn^"b"^}^}^}',
    'caseflow("订单"~,^defaultRole~=^"x")^{^activity("a"){^task("t"){~story~+=~"\\"s\\""^}}^}',
    'concepts{^val c~=~Concept("C"){~}\n~relations{^c[~"x"~]^.perform(c)^{^condition("a")^.action("b")^}}}',
]
SPACES = ["", " ", "\t ", " /* inline */ "]
BREAKS = [*SPACES, "\n", "\n\n\n", " // note } \n", "\n/* two\n lines */\n"]
FRAGMENTS = [*'{}()[]"\\/*.,;=+\n ', '"""', '"a"', "rest_api", "misc", "val", "import", "x", "7", "shouldBe", "perform"]
scraps = st.lists(st.sampled_from(FRAGMENTS + [block.replace("^", "").replace("~", "") for block in BLOCKS])).map(
    "".join
)


@st.composite
def rules(draw):
    template = "^" + "\n^".join(draw(st.lists(st.sampled_from(BLOCKS), max_size=3))) + "^"
    random = draw(st.randoms(use_true_random=False))
    return "".join(random.choice({"~": SPACES, "^": BREAKS}.get(character, character)) for character in template)


def read(chunks):
    reader = Reader()
    return [block for chunk in chunks for block in reader.feed(chunk)] + reader.close()


def meaning(statements):
    return [(statement.name, statement.values, statement.detail, meaning(statement.body)) for statement in statements]


@settings(max_examples=200)
@given(rules() | scraps, st.sets(st.integers(0, 300)))
def test_any_split_gives_the_blocks_of_the_whole(text, cuts):
    whole = read([text])
    assert read(text[start:end] for start, end in pairwise([0, *sorted(cuts), None])) == whole
    assert read(text) == whole


def test_a_block_is_given_as_soon_as_its_brace_closes():
    reader = Reader()
    assert reader.feed('// REST\nrest_api { misc("}") ') == []
    (block,) = reader.feed("}")
    assert (block.text, block.problems) == ('// REST\nrest_api { misc("}") }', [])
    (broken,) = reader.feed("\ndomain { contextmap() }")
    assert "context_map" in broken.problems[0].suggestion
    assert reader.close() == []


@settings(max_examples=200)
@given(rules())
def test_formatting_keeps_meaning_and_comments_and_is_stable(text):
    def summary(text):
        comments = [token.text.rstrip() for token in tokenize(text) if token.kind == "comment"]
        return comments, [statement for block in read([text]) for statement in meaning(block.statements)]

    once = formatted(text)
    assert formatted(once) == once
    assert summary(once) == summary(text)


@settings(max_examples=300)
@given(scraps)
def test_any_text_is_answered_without_a_crash(text):
    assert all(problem.line and problem.column and problem.suggestion for problem in validate(text))
    with suppress(RulesError):
        assert formatted(once := formatted(text)) == once


@given(st.text() | st.lists(st.sampled_from(["${'$'}", "\\", '"', "\\u0041", "$", "{", "\r\n"])).map("".join))
def test_quoted_text_reads_back(text):
    assert parse(f"rest_api {{ no_verbs() {{ because({quote(text)}) }} }}").rules[0].because == text
