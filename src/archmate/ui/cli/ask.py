"""`archmate ask`: one request, in plain words. Nothing of it is stored."""

import sys
from collections.abc import Mapping
from typing import Any

from archmate.conversation.answers import answer_of
from archmate.conversation.model import Conversation, Outcome, Step, Turn
from archmate.conversation.planner import needs_consent
from archmate.conversation.runner import Runner
from archmate.conversation.session import SharedPlanner
from archmate.conversation.slot_filling import repository_in
from archmate.errors import UsageError
from archmate.functions.arguments import argument
from archmate.functions.job import Job
from archmate.functions.registry import Function
from archmate.functions.results import plain
from archmate.phrase import Lang, Phrase, translate
from archmate.repository.address import without_credentials
from archmate.ui.cli.console import Console
from archmate.ui.cli.turns import TextReport, show_plan
from archmate.ui.render import to_json
from archmate.ui.transcript import lay_out

FORMATS = ("text", "json", "markdown")
_QUESTION = Phrase("Run it? [y/N] ", "是否执行？[y/N] ")


class Arguments:
    text: str = argument("The request, in English or Chinese", positional=True)
    repo: str | None = argument("A folder or a git URL, unless the request names one (default: .)", None)
    ref: str | None = argument("A branch, tag or commit", None)
    yes: bool = argument("Do not ask before cloning, or before running what a model chose", False, short="y")


def main(arguments: Arguments, job: Job, console: Console) -> int:
    named = repository_in(arguments.text) if arguments.ref else None  # --ref goes with the request's repository
    conversation = Conversation(repo=arguments.repo or named or ".", ref=arguments.ref)
    turn = Turn(arguments.text, job.lang, SharedPlanner(job).planner.steps_for(arguments.text, conversation))
    show_plan(turn, console)
    if not arguments.yes and any(needs_consent(step, conversation) for step in turn.steps):
        _ask_for_consent(console)
    conversation.turns.append(turn)
    steps = _run(conversation, job, console)
    if console.format == "json":
        console.show(to_json(_most_telling(steps) | ({"steps": steps} if len(steps) > 1 else {})))
    return _exit_code(turn)


def run_explained(function: Function, arguments: Mapping[str, object], job: Job, console: Console) -> int:
    """A direct command with `--explain`."""
    if console.format not in FORMATS:
        raise UsageError(f"--explain goes with these formats: {', '.join(FORMATS)}.")
    job.models.name_for(function.name)
    request = translate(function.summary, job.lang)
    turn = Turn(request, job.lang, [Step(request, "function", function.name, None, dict(arguments), "user")])
    (step,) = _run(Conversation(turns=[turn]), job, console)
    if step["result"]:
        console.show(to_json(step["result"] | {"answer": step["answer"]}))
    return _exit_code(turn)


def _ask_for_consent(console: Console) -> None:
    print(translate(_QUESTION, console.lang), end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline() if sys.stdin else ""
    if not answer.endswith("\n") or not sys.stdin.isatty():
        print(file=sys.stderr)
    if answer.strip().lower() not in ("y", "yes", "是", "好"):
        raise UsageError("Nothing was run. This action needs your consent: answer y, or pass --yes.")


def _run(conversation: Conversation, job: Job, console: Console) -> list[dict[str, Any]]:
    """Text is printed on the way. What is returned is the JSON of each step."""
    turn = conversation.turns[-1]
    show = TextReport(turn, console)
    steps = list(map(_step_json, turn.steps))

    def report(outcome: Outcome, result: object) -> None:
        if len(turn.steps) > 1:
            lay_out(outcome, result)  # a summary quotes the headlines
        if console.format != "json" or outcome.kind in ("error", "lookup"):
            show(outcome, result)
        step = steps[outcome.step]
        if outcome.kind == "lookup":
            lookup = {"function": outcome.function, "arguments": outcome.arguments, "result": outcome.result}
            step["lookups"] = [*step.get("lookups", ()), lookup | {"error": outcome.text or None}]
            return
        step["status"] = "failed" if outcome.failed or step["status"] == "failed" else "done"
        if not step["headline"] and (outcome.failed or outcome.kind != "error"):
            step |= answer_json(turn.steps[outcome.step], outcome, turn.lang)
        if outcome.kind == "error" and outcome.failed:
            step["error"] = outcome.text
        elif outcome.kind == "answer" and outcome.whole:
            step |= {"answer": outcome.text, "unverified_citations": outcome.unverified}
        elif outcome.function and console.format == "json":
            step |= {"result": plain(result, console.lang), "answer": outcome.result.get("answer")}

    Runner(conversation, job, report).run()
    return steps


def _step_json(step: Step) -> dict[str, Any]:
    arguments = {
        key: without_credentials(value) if isinstance(value, str) else value for key, value in step.arguments.items()
    }
    return {
        "function": step.function,
        "arguments": arguments,
        "decided_by": step.decided_by,
        "confidence": step.confidence,
        "alternatives": [] if step.kind == "off_topic" else step.alternatives,
        "status": "skipped",
        "error": None,
        "result": None,
        "expert": step.expert,
        "rewritten": step.rewritten,
        "answer": None,
        "answered": False,
        "headline": "",
        "yes_no": None,
        "items": [],
        "passed_over": step.passed_over,
    }


def answer_json(step: Step, outcome: Outcome, lang: Lang) -> dict[str, Any]:
    answer = answer_of(step, outcome)
    items = [{key: value for key, value in item.items() if key != "source"} for item in answer.items]
    return answer._asdict() | {"headline": translate(answer.headline, lang).strip(), "items": items}


def _most_telling(steps: list[dict[str, Any]]) -> dict[str, Any]:
    """The step that failed, or else the last function that ran."""
    ran = [step for step in steps if step["status"] != "skipped"]
    return [ran[-1], *(step for step in ran if step["function"] or step["status"] == "failed")][-1]


def _exit_code(turn: Turn) -> int:
    return max((outcome.exit_code for outcome in turn.outcomes), default=0)
