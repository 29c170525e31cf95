"""How many labelled questions are answered rightly, answered wrongly, or declined, with no model.

    python benchmarks/questions.py CORPUS QUESTIONS.jsonl [--show wrong declined]

Each line has `repo` (a folder of CORPUS), `before` (earlier requests), `text`, and `parts`, one for each thing asked:

    decline   true if the source cannot tell, or the name is not in the repository
    yes_no    "yes" or "no"
    count     the number that the headline must give
    must      names that must be among the items; with `exact`, no others may be, but for those in `may`
    files     paths, of which one must be among the first five items'

A request is right if each part is, wrong if any part is answered wrongly, and otherwise declined.
"""

import argparse
import json
import os
import re
from collections import Counter
from pathlib import Path

from archmate.conversation.answers import answer_of
from archmate.conversation.model import Conversation, Turn
from archmate.conversation.planner import Planner
from archmate.conversation.runner import Runner
from archmate.errors import ArchmateError
from archmate.functions.job import Job
from archmate.phrase import language_of
from archmate.ui.transcript import lay_out

VERDICTS = ("right", "wrong", "declined")
PLACES_READ = 5


def converse(planner, job, repo, requests):
    """The last request's steps and the answer to each."""
    conversation = Conversation(repo=str(repo))
    for request in requests:
        try:
            turn = Turn(request, language_of(request), planner.steps_for(request, conversation))
        except ArchmateError:
            turn = Turn(request, "en", [])
        conversation.turns.append(turn)
        Runner(conversation, job.speaking(turn.lang), lay_out).run()
    return turn.steps, [answer_of(turn.steps[outcome.step], outcome) for outcome in turn.outcomes]


def is_named(label, item):
    """An endpoint by its method and the end of its path, a version by its text, and else by a name or its file."""
    name, label = item["name"].lower(), label.lower().strip()
    if route := re.fullmatch(r"([a-z]+) (/\S*)", label):
        method, _, path = name.partition(" ")
        shapes = [re.sub(r"\{[^/]*\}|<[^/]*>|:\w+", "{}", each).rstrip("/") for each in (route[2], path)]
        is_alike = shapes[0].endswith(shapes[1] or "/") or shapes[1].endswith(shapes[0] or "/") or len(set(shapes)) == 1
        return item["kind"] in ("endpoint", "request") and method in (route[1], "any") and is_alike
    if item["kind"] in ("library", "language"):
        return label in name
    name = name.partition("(")[0]
    file = item["file"].lower()
    spellings = [name, *name.split("."), *(member.lower() for member in item.get("members", ()))]
    spellings += [file, os.path.splitext(file)[0]]
    return any(
        own == label or own.endswith((f".{label}", f"/{label}")) or label.endswith(f".{name}") for own in spellings
    )


def verdict_on(part, answer):
    if part.get("decline"):
        return "wrong" if answer.answered else "right"
    if not answer.answered:
        return "declined"
    items, must, may = answer.items, part.get("must") or [], part.get("may") or []
    holds = [all(any(is_named(label, item) for item in items) for label in must)]
    if part.get("yes_no"):
        holds.append(answer.yes_no == part["yes_no"])
    if part.get("count") is not None:
        holds.append(str(part["count"]) in re.findall(r"\d+", answer.headline.replace(",", "")))
    if part.get("exact"):
        holds.append(all(any(is_named(label, item) for label in must + may) for item in items))
    if part.get("files"):
        holds.append(any(item["file"].endswith(file) for item in items[:PLACES_READ] for file in part["files"]))
    return "right" if all(holds) else "wrong"


def verdict_of(parts, answers):
    """The parts take the answers in order. One part that got several steps takes them together."""
    if len(parts) == 1 and len(answers) > 1:
        given = [answer for answer in answers if answer.answered] or answers
        answers = [given[0]._replace(items=[item for answer in given for item in answer.items])]
    if not any(answer.answered for answer in answers):
        return "right" if all(part.get("decline") for part in parts) else "declined"
    verdicts = [verdict_on(part, answers[min(at, len(answers) - 1)]) for at, part in enumerate(parts)]
    return next((verdict for verdict in ("wrong", "declined") if verdict in verdicts), "right")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("questions", type=Path, nargs="+")
    parser.add_argument(
        "--show", nargs="*", choices=VERDICTS, default=[], help="print the requests with these verdicts"
    )
    options = parser.parse_args()
    job = Job()
    planner, totals = Planner(job, {}), Counter()
    lines = [line for path in options.questions for line in path.read_text(encoding="utf-8").splitlines() if line]
    for question in map(json.loads, lines):
        repo = options.corpus / question["repo"].replace("/", "+")
        steps, answers = converse(planner, job, repo, [*(question.get("before") or ()), question["text"]])
        totals[verdict := verdict_of(question["parts"], answers)] += 1
        if verdict in options.show:
            print(f"\n{verdict}: {' >> '.join([*(question.get('before') or ()), question['text']])}")
            print(f"  wanted {json.dumps(question['parts'], ensure_ascii=False)[:500]}")
            for step, answer in zip(steps, answers, strict=False):
                arguments = {name: value for name, value in step.arguments.items() if name != "repo"}
                print(f"  {step.function or step.kind} {arguments}: {answer.headline[:200]}")
                print(f"    {[item['name'] for item in answer.items[:12]]}")
    print(", ".join(f"{totals[verdict]} {verdict} ({totals[verdict] / len(lines):.1%})" for verdict in VERDICTS))


if __name__ == "__main__":
    main()
