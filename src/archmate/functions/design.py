"""A requirement becomes a caseflow and a context map."""

from dataclasses import dataclass, field

from archmate.analysis.diagram import Diagram
from archmate.analysis.spec_diagrams import diagrams_of
from archmate.context.assembly import Form, Section, build_prompt
from archmate.errors import UsageError
from archmate.events import Streamed, keeping
from archmate.functions.arguments import argument, show_prompt_argument
from archmate.functions.drafting import sketch
from archmate.functions.drafting.attempts import FROM_A_FORM, drafted, writing_in
from archmate.functions.drafting.dsl import finished_blocks
from archmate.functions.drafting.privacy import read_for_model
from archmate.functions.job import Job
from archmate.functions.output import Output, force_argument, output_argument
from archmate.functions.prompting import ShownPrompts, shown_prompts
from archmate.llm.request import Request
from archmate.phrase import Phrase
from archmate.spec import parse

PURPOSE = "design_system"


class Arguments:
    text: str = argument(
        Phrase("The requirement, or the change to an earlier design", "需求，或对已有设计的修改"), positional=True
    )
    previous: str | None = argument(Phrase("An earlier design to refine, as DSL", "要修改的已有设计（DSL 文本）"), None)
    refine: str | None = argument(Phrase("A file with an earlier design to refine", "要修改的已有设计文件"), None)
    output: str | None = output_argument()
    force: bool = force_argument()
    show_prompt: bool = show_prompt_argument()


@dataclass
class Design:
    dsl: str
    added: list[str]
    """With `removed`, how it differs from the design that was refined."""
    removed: list[str]
    notes: list[str]
    saved: str | None
    diagrams: list[Diagram] = field(repr=False)


def run(arguments: Arguments, job: Job) -> Design | ShownPrompts:
    output = Output(arguments.output, arguments.force, job)
    previous = _previous(arguments, job)
    request = _request(arguments.text, previous, job)
    if arguments.show_prompt:
        return shown_prompts([request], job)
    model = job.models.model_for(PURPOSE)
    # The form is too small to hold an earlier design, and would lose most of it.
    form = None if previous else sketch.form_within(model.max_output_tokens or model.context_tokens // 4)
    finished = ""

    def show(reply: str) -> Streamed:
        nonlocal finished
        blocks = finished_blocks(reply)
        finished = max(blocks.text, finished, key=len)  # a repair starts again from nothing
        return blocks

    with keeping(PURPOSE, lambda: _unfinished(finished, previous)):
        dsl, from_form = drafted(
            job.models, request, lambda reply: sketch.read_design(reply, previous), form, sketch.gaps_in, show
        )
    output.save(dsl)
    spec = parse(dsl)
    notes = [
        *[FROM_A_FORM] * from_form,
        *sketch.gaps_in(dsl),
        *(f"{problem.line}: {problem.message}" for problem in spec.problems),
    ]
    added, removed = (_only_in(dsl, previous), _only_in(previous, dsl)) if previous else ([], [])
    return Design(dsl, added, removed, notes, arguments.output, diagrams_of(spec))


def _unfinished(blocks: str, previous: str) -> Design | None:
    """Its blocks may name what was still to come, so it is not drawn."""
    return Design(sketch.on_top_of(previous, blocks.strip() + "\n"), [], [], [], None, []) if blocks else None


def _previous(arguments: Arguments, job: Job) -> str:
    if arguments.refine and arguments.previous:
        raise UsageError(
            Phrase("Give the earlier design as text or as a file, not both.", "已有设计的文本和文件只能给出其中之一。")
        )
    text = read_for_model(arguments.refine, job) if arguments.refine else arguments.previous or ""
    name = arguments.refine or Phrase("The earlier design", "已有设计")
    parse(text, name)
    if (arguments.refine or text.strip()) and not sketch.parts_of(text):
        raise UsageError(
            Phrase("{} has no caseflow or domain to refine.", "{} 中没有可修改的 caseflow 或 domain。").fill(name)
        )
    return text


def _request(text: str, previous: str, job: Job) -> Request:
    sections = [Section("earlier design", [[Form(previous)]] if previous else [])]
    instructions = f"{sketch.INSTRUCTIONS}\n- {writing_in(job.lang)}"
    request, context = build_prompt(PURPOSE, instructions, text, sections, job.models.prompt_budget(PURPOSE))
    if context.cuts:
        raise UsageError(
            Phrase(
                "The earlier design is too long to send whole. Split it, or raise the model's context_tokens.",
                "已有设计太长，无法完整发送。请拆分，或调大模型的 context_tokens。",
            )
        )
    return request


def _only_in(dsl: str, other: str) -> list[str]:
    others = set(sketch.parts_of(other))
    return [f"{kind} {name}" for kind, name in sketch.parts_of(dsl) if (kind, name) not in others]
