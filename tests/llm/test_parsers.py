import json
from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from archmate.llm.providers.transport import EventParser
from archmate.llm.reasoning import ThinkSplitter
from archmate.llm.structured import json_in

WORDS = st.lists(st.sampled_from(["<think>", "</think>", "<", "</", " ", "\n", "a", "思"])).map("".join)
OBJECTS = st.dictionaries(st.text(), st.recursive(st.integers() | st.text(), st.lists, max_leaves=5), min_size=1)


def in_pieces(whole, size):
    return [whole[start : start + size] for start in range(0, len(whole), size)]


def split(pieces):
    splitter = ThinkSplitter()
    parts = [part for piece in pieces for part in splitter.feed(piece)] + splitter.finish()
    return ["".join(part.text for part in parts if part.kind == kind) for kind in ("reasoning", "answer")]


@given(WORDS, st.integers(1, 9))
def test_reasoning_is_the_same_however_the_text_is_split(text, size):
    assert split(in_pieces(text, size)) == split([text])
    assert text.lstrip().startswith("<think>") or split([text]) == ["", text]


@given(st.lists(OBJECTS), st.sampled_from(["\n", "\r\n"]), st.integers(1, 40))
def test_events_are_the_same_however_the_bytes_are_split(values, newline, size):
    text = "".join(f": note\nevent: x\ndata: {json.dumps(value, ensure_ascii=False)}\n\n" for value in values)
    parser = EventParser()
    reads = in_pieces(text.replace("\n", newline).encode(), size)
    assert [json.loads(data) for read in reads for data in parser.feed(read)] == values


@given(OBJECTS, st.sampled_from(["{}", "Sure:\n```json\n{}\n```", "See [a] and [1]. {} Done."]))
def test_json_is_found_wherever_a_model_puts_it(value, frame):
    assert json_in(frame.format(json.dumps(value))) == value


@given(st.text('{}[]",:1a\\ '))
def test_any_text_gives_json_or_a_value_error(text):
    with suppress(ValueError):
        assert isinstance(json_in(text), dict | list)
