"""A written standard becomes rules, with a ledger of what became of each clause."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from archmate.analysis.rules import PROSE_RULES
from archmate.errors import UsageError
from archmate.functions.arguments import argument, show_prompt_argument
from archmate.functions.drafting.privacy import read_for_model
from archmate.functions.job import Job
from archmate.functions.output import Output, force_argument, output_argument
from archmate.functions.prompting import ShownPrompts, shown_prompts
from archmate.functions.standards.clauses import Clause, clauses_of
from archmate.functions.standards.examples import ExampleResult
from archmate.functions.standards.prompt import PURPOSE, request_for, sections_of
from archmate.functions.standards.translation import Translation, trials
from archmate.phrase import Phrase
from archmate.spec import Rule

MAX_CHARACTERS = 300_000
MAX_CLAUSES = 3000
_NOT_TEXT = (".pdf", ".doc", ".docx", ".odt", ".rtf")

Status = Literal["checked", "judged", "not_checkable"]


class Arguments:
    file: str | None = argument(
        Phrase("The standard, as a Markdown or text file", "规范文档（Markdown 或纯文本文件）"), None, positional=True
    )
    document: str | None = argument(Phrase("The standard's text, in place of a file", "规范的正文，可代替文件"), None)
    output: str | None = output_argument()
    force: bool = force_argument()
    show_prompt: bool = show_prompt_argument()


class Entry(NamedTuple):
    text: str
    line: int
    status: Status
    rules: list[str]


@dataclass
class DraftedRules:
    dsl: str
    clauses: list[Entry]
    examples: list[ExampleResult]
    notes: list[str]
    complete: bool
    """False if some section had no valid draft."""
    saved: str | None

    @property
    def exit_code(self) -> int:
        return int(any(example.outcome == "disagrees" for example in self.examples)) if self.complete else 2


def run(arguments: Arguments, job: Job) -> DraftedRules | ShownPrompts:
    output = Output(arguments.output, arguments.force, job)
    clauses = _clauses(arguments, job)
    budget = job.models.prompt_budget(PURPOSE)
    sections = sections_of(clauses, budget)
    first_requests = [request_for(section, "", budget) for section in sections]  # refuses a clause that is too long
    if arguments.show_prompt:
        return shown_prompts(first_requests, job)
    job.models.name_for(PURPOSE)
    translation = Translation(job.models, budget)
    translation.draft(sections)
    state = translation.state
    if state.dsl:
        output.save(state.dsl)
    entries = [_entry(clause, state.rules.get(clause.id, [])) for clause in clauses]
    saved = arguments.output if state.dsl else None
    return DraftedRules(state.dsl, entries, trials(clauses, state), translation.notes, translation.complete, saved)


def _clauses(arguments: Arguments, job: Job) -> list[Clause]:
    if (arguments.file is None) == (arguments.document is None):
        raise UsageError("Name the standard's Markdown or text file, or give its text as --document, but not both.")
    name = arguments.file or "The document"
    text = _read(arguments.file, job) if arguments.file else (arguments.document or "").replace("\r\n", "\n")
    if "\0" in text:
        raise UsageError(f"{name} is not UTF-8 text. Save it as UTF-8 and try again.")
    advice = "Split it by chapter, and include each chapter's rules in one file."
    if len(text) > MAX_CHARACTERS:
        raise UsageError(f"{name} has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}. {advice}")
    clauses = clauses_of(text.removeprefix("\ufeff"))
    if len(clauses) > MAX_CLAUSES:
        raise UsageError(f"{name} has {len(clauses):,} clauses, and the limit is {MAX_CLAUSES:,}. {advice}")
    if not clauses:
        raise UsageError(f"{name} is empty: it has no clause to turn into a rule.")
    return clauses


def _read(name: str, job: Job) -> str:
    if name.lower().endswith(_NOT_TEXT):
        raise UsageError(f"{name} is not Markdown or text. Export it as one of those, in UTF-8.")
    return read_for_model(name, job)


def _entry(clause: Clause, rules: list[Rule]) -> Entry:
    """A clause that needs a model for any part of it is not wholly checked."""
    ids = sorted({rule.id for rule in rules})
    status: Status = "judged" if PROSE_RULES.keys() & ids else "checked" if ids else "not_checkable"
    return Entry(clause.text, clause.line, status, ids)
