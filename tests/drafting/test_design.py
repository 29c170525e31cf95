from itertools import pairwise
from xml.etree import ElementTree

import pytest
from fake_model import Raw, Say
from hypothesis import given
from hypothesis import strategies as st

from archmate.errors import ModelError
from archmate.events import Streamed, listening
from archmate.functions.drafting.dsl import dsl_in, finished_blocks
from archmate.functions.job import Job
from archmate.functions.registry import FUNCTIONS
from archmate.spec import parse

FLOW = """caseflow("Cinema", defaultActor = "Guest") {
    activity("Book") { task("Pick a seat") { stories = listOf("Hold a seat") } }
    story("Hold a seat") { scene("Free") { Given("a seat }"); When("it is picked"); Then("it is held") } }
}"""
DOMAIN = """domain {
    context_map("Cinema") {
        context("Booking") { aggregate("Ticket") }
        context("Seating") { aggregate("Hall") }
        mapping { context("Booking") dependedOn context("Seating") }
    }
}"""
DESIGN = f"{FLOW}\n\n{DOMAIN}\n"


@pytest.mark.parametrize(
    "reply",
    [
        DESIGN,
        f"Here it is (briefly):\n```kotlin\n{DESIGN}```\nTell me what to change {{if anything}}.",
        f"The flow:\n```\n{FLOW}\n```\nThe map:\n```\n{DOMAIN}```",
        DESIGN.replace("\n}", "\r\n}"),
        {"dsl": DESIGN},
    ],
)
def test_a_design_is_taken_from_any_shape_of_reply(cli, fake_model, reply):
    fake_model.reply(reply)
    assert cli("design", "cinema tickets", "--format", "json").json["dsl"].replace("\r", "") == DESIGN


def test_a_finished_block_is_shown_before_the_reply_ends(fake_model):
    fake_model.reply(Say(f"```kotlin\n{FLOW}\ndomain {{ context_map(", end="cut"))
    events = []
    with listening(events.append), pytest.raises(ModelError):
        FUNCTIONS["design_system"].run({"text": "cinema"}, Job())
    assert [event.text.strip() for event in events if isinstance(event, Streamed) and event.kind == "dsl"] == [FLOW]


@given(st.lists(st.integers(0, len(DESIGN) + 20)))
def test_what_is_streamed_only_grows_and_ends_as_the_whole(cuts):
    reply = f"Sure:\n```\n{DESIGN}```\nDone."
    shown = [finished_blocks(reply[:cut]).text for cut in [*sorted(cuts), len(reply)]]
    assert all(later.startswith(earlier) for earlier, later in pairwise(shown))
    assert shown[-1].strip() == dsl_in(reply).strip() == DESIGN.strip()


def test_an_invalid_draft_goes_back_with_the_exact_error(cli, fake_model):
    fake_model.reply(DESIGN.replace("activity(", "activty("), DESIGN)
    assert cli("design", "cinema", "--format", "json").json["dsl"] == DESIGN
    assert "draft:2:5: error" in fake_model.last_prompt
    assert "Did you mean activity?" in fake_model.last_prompt


@pytest.mark.parametrize("reply", [DESIGN[:-4], FLOW, "Guests book seats. " * 40, f'include("other.rules")\n{DESIGN}'])
def test_a_draft_that_stays_invalid_is_neither_shown_nor_saved(cli, fake_model, tmp_path, reply):
    fake_model.default = reply
    outcome = cli("design", "cinema", "-o", tmp_path / "design.rules")
    assert (outcome.code, outcome.out, len(fake_model.requests)) == (2, "", 3)
    assert not (tmp_path / "design.rules").exists()


REFUSAL = b'data: {"choices": [{"delta": {"refusal": "Not allowed."}, "finish_reason": "stop"}]}\n\ndata: [DONE]\n\n'


@pytest.mark.parametrize("command", [("design", "cinema"), ("spec", "from-doc", "--document", "Use nouns.")])
@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ("", "empty reply"),
        ("I cannot help with that.", "said: I cannot help with that."),
        ("我需要更多信息。" * 80 + "影院有几个厅？", "影院有几个厅？"),
        (Raw(REFUSAL), "refused: Not allowed."),
    ],
    ids=["nothing", "declines", "asks", "refusal"],
)
def test_silence_a_refusal_or_a_question_is_passed_on_after_one_call(cli, fake_model, command, reply, said):
    fake_model.default = reply
    outcome = cli(*command)
    assert (outcome.code, outcome.out, len(fake_model.requests)) == (2, "", 1)
    assert said in outcome.err


def test_the_last_attempt_is_a_form_whose_text_stays_text(cli, fake_model):
    task = dict.fromkeys(("name", "actor", "story", "given", "when", "then"), '") } include("x')
    contexts = [{"name": "A", "aggregates": ["B"], "uses": ["A", "Nowhere"]}]
    fake_model.reply("caseflow {", Say("case", end="length"))
    fake_model.reply({"name": "N", "activities": [{"name": "Do", "tasks": [task]}], "contexts": contexts})
    result = cli("design", "cinema", "--format", "json").json
    assert "response_format" in fake_model.requests[-1]
    assert not parse(result["dsl"]).problems
    assert "simpler form" in result["notes"][0]


def test_refining_keeps_what_the_reply_leaves_out_and_says_what_changed(cli, fake_model, tmp_path):
    (tmp_path / "old.rules").write_text(DESIGN + "rest_api { no_verbs() }\n")
    fake_model.reply(DOMAIN.replace("Hall", "Room"))
    result = cli("design", "call halls rooms", "--refine", tmp_path / "old.rules", "--format", "json").json
    assert FLOW in fake_model.last_prompt
    assert FLOW in result["dsl"] and "no_verbs()" in result["dsl"]
    assert (result["added"], result["removed"]) == (["aggregate Room"], ["aggregate Hall"])


def test_a_design_is_drawn(cli, fake_model):
    fake_model.default = DESIGN
    assert "Booking" in cli("design", "cinema", "--format", "mermaid").out
    assert "Pick a seat" in "".join(ElementTree.fromstring(cli("design", "cinema", "--format", "svg").out).itertext())


def test_a_file_is_replaced_only_with_force(cli, fake_model, tmp_path):
    (file := tmp_path / "design.rules").write_text("mine")
    refused = cli("design", "cinema", "-o", file)
    assert (refused.code, file.read_text(), fake_model.requests) == (2, "mine", [])
    fake_model.reply(DESIGN)
    assert cli("design", "cinema", "-o", file, "--force").code == 0
    assert file.read_text() == DESIGN


def test_a_file_that_appears_while_the_model_writes_is_kept(cli, fake_model, tmp_path):
    file = tmp_path / "design.rules"
    fake_model.reply(lambda _: file.write_text("mine") and DESIGN)
    assert (cli("design", "cinema", "-o", file).code, file.read_text()) == (2, "mine")


def test_with_no_model_it_says_how_to_set_one_up_and_can_still_show_the_prompt(cli):
    outcome = cli("design", "cinema")
    assert outcome.code == 2 and "ARCHMATE_MODEL" in outcome.err
    assert "Chinese" in cli("design", "电影订票", "--show-prompt").out
