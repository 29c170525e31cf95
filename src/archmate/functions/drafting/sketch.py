"""Drafting a system's design as DSL: the prompt, the schema and the completeness checks."""

from collections.abc import Iterator
from typing import Any

from archmate.functions.drafting.attempts import Form, list_of, object_of, text_up_to
from archmate.functions.drafting.dsl import blocks_of, dsl_in, statements_of, walk
from archmate.spec import parse, quote
from archmate.spec.formatting import formatted

INSTRUCTIONS = """\
You are a software architect. Turn the user's requirement into a design, in exactly this language:

caseflow("Library loans", defaultActor = "Member") {
    activity("Borrow") {
        task("Reserve a book") {
            actor = "Member"
            stories = listOf("Reserve an available copy")
        }
    }
    story("Reserve an available copy") {
        scene("A copy is on the shelf") {
            Given("a copy is available")
            When("the member reserves the book")
            Then("the copy is held for three days")
            And("the member is told where to collect it")
        }
    }
}

domain {
    context_map("Library") {
        context("Lending") { aggregate("Loan"); aggregate("Reservation") }
        context("Catalogue") { aggregate("Book") }
        mapping {
            context("Lending") dependedOn context("Catalogue")
        }
    }
}

- Activities follow the users' journey in order. Cover all that the requirement asks for, and add nothing to it.
- Give each listed story a story block of the same name, with a scene for success and one for each likely failure.
- `a dependedOn b` means that a uses b. Declare every context, and avoid cycles.
- If there is an earlier design, change what the request asks, keep the rest word for word, and write all of it again.
- Reply with one caseflow block and one domain block, and nothing else."""

_PARTS = ("activity", "task", "story", "scene", "context", "aggregate")
_NAME, _SENTENCE = text_up_to(40), text_up_to(100)
_TASK = object_of(name=_NAME, actor=_NAME, story=_SENTENCE, given=_SENTENCE, when=_SENTENCE, then=_SENTENCE)
_TOKENS_A_STEP = 450
"""What an activity with two tasks, and a context, can take of the reply."""


def read_design(reply: str, previous: str) -> str:
    dsl = dsl_in(reply)
    if not dsl:
        raise ValueError("It holds no caseflow or domain block.")
    parse(dsl, "draft")
    dsl = on_top_of(previous, dsl)
    parse(dsl, "draft")
    kinds = {kind for kind, _ in parts_of(dsl)}
    if missing := [kind for kind in ("activity", "context") if kind not in kinds]:
        raise ValueError(f"The design has no {missing[0]}. It needs a caseflow block and a domain block, both filled.")
    return dsl


def on_top_of(previous: str, dsl: str) -> str:
    """The design, with each kind of block of the previous one that it leaves out."""
    written = {statement.name for statement in statements_of(dsl)}
    kept = [block.text for block in blocks_of(previous) if written.isdisjoint(kind.name for kind in block.statements)]
    return "\n".join([dsl, *(f"{text}\n" for text in kept)])


def gaps_in(dsl: str) -> list[str]:
    kinds = {kind for kind, _ in parts_of(dsl)}
    return [f"The design has no {kind}." for kind in ("task", "story", "scene") if kind not in kinds]


def parts_of(dsl: str) -> list[tuple[str, str]]:
    """The kind and name of each activity, task, story, scene, context and aggregate."""
    inner = (path[-1] for statement in statements_of(dsl) for path in walk(statement))
    return list(dict.fromkeys((statement.name, statement.values[0]) for statement in inner if statement.name in _PARTS))


def _lines(design: dict[str, Any]) -> Iterator[str]:
    yield f"caseflow({quote(design['name'])}) {{"
    activities = {
        activity["name"]: {task["name"]: task for task in activity["tasks"]} for activity in design["activities"]
    }
    for name, tasks in activities.items():
        yield f"activity({quote(name)}) {{"
        for task in tasks.values():
            yield f"task({quote(task['name'])}) {{"
            yield from (f"actor = {quote(task['actor'])}", f"stories = listOf({quote(task['story'])})", "}")
        yield "}"
    for story, task in {task["story"]: task for tasks in activities.values() for task in tasks.values()}.items():
        yield from (f"story({quote(story)}) {{", f"scene({quote(task['name'])}) {{")
        yield from (f"{step.title()}({quote(task[step])})" for step in ("given", "when", "then"))
        yield from ("}", "}")
    yield from ("}", "", "domain {", f"context_map({quote(design['name'])}) {{")
    contexts = {context["name"]: context for context in design["contexts"]}
    for name, context in contexts.items():
        aggregates = (f"aggregate({quote(aggregate)})" for aggregate in dict.fromkeys(context["aggregates"]))
        yield f"context({quote(name)}) {{ {'; '.join(aggregates)} }}"
    yield "mapping {"
    for name, context in contexts.items():
        used = (other for other in contexts if other != name and other in context["uses"])
        yield from (f"context({quote(name)}) dependedOn context({quote(other)})" for other in used)
    yield from ("}", "}", "}")


def form_within(tokens: int) -> Form:
    """A weak model fills every list to its limit, so the limits must fit the reply."""
    most = min(max(tokens // _TOKENS_A_STEP, 1), 5)
    schema = object_of(
        name=_NAME,
        activities=list_of(object_of(name=_NAME, tasks=list_of(_TASK, 1, min(most, 2))), 1, most),
        contexts=list_of(
            object_of(name=_NAME, aggregates=list_of(_NAME, 1, 3), uses=list_of(_NAME, 0, 2)), 1, most + 1
        ),
    )
    return Form("Give the design as JSON.", schema, lambda design: formatted("\n".join(_lines(design))))
