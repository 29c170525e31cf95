"""Showing a turn in the terminal as it runs."""

from archmate.conversation.model import Outcome, Turn
from archmate.functions.registry import FUNCTIONS
from archmate.phrase import Phrase
from archmate.ui.blocks import Block, Paragraph
from archmate.ui.cli.console import Console
from archmate.ui.render import render_blocks
from archmate.ui.transcript import caveats, lookup_line, outcome_blocks, plan_blocks


def show_plan(turn: Turn, console: Console) -> None:
    if len(turn.steps) > 1 or turn.steps[0].kind not in ("unsure", "off_topic", "declined"):
        console.note(render_blocks(plan_blocks(turn), "text", console.lang))


class TextReport:
    """Results are printed whole. An answer that stands by itself is printed as it streams."""

    def __init__(self, turn: Turn, console: Console) -> None:
        self._turn, self._console = turn, console
        self._prepare_for(0)

    def __call__(self, outcome: Outcome, result: object) -> None:
        console = self._console
        if outcome.kind == "lookup":
            console.note(render_blocks([Paragraph(lookup_line(outcome, result))], "text", console.lang))
            return
        if outcome.kind == "error":
            console.note(Phrase("archmate: {}", "archmate: {}").fill(outcome.text))
        elif outcome.kind == "answer" and console.answers_on_stdout:
            self._show(caveats(outcome))
        else:
            self._show(outcome_blocks(outcome, result))
        # What streams after a result is its narration; what streams inside a function is a draft of its result.
        console.answers_on_stdout = console.format == "text" and outcome.kind == "result"
        if outcome.kind != "result" or self._is_drafting(outcome.step):
            self._prepare_for(outcome.step + 1)

    def _is_drafting(self, number: int) -> bool:
        function = self._turn.steps[number].function
        return function is not None and not FUNCTIONS[function].narrated

    def _prepare_for(self, number: int) -> None:
        is_answer = number < len(self._turn.steps) and self._turn.steps[number].kind in (
            "answer",
            "inquiry",
            "follow_up",
        )
        self._console.answers_on_stdout = self._console.format == "text" and is_answer

    def _show(self, blocks: list[Block]) -> None:
        console = self._console
        console.settle()
        if blocks:
            console.show(render_blocks(blocks, console.format, console.lang, colour=console.colour) + "\n\n")
