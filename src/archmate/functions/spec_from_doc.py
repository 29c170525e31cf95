"""A written standard becomes rules, with a ledger of what became of each clause."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from archmate.analysis.rules import PROSE_RULES
from archmate.errors import UsageError
from archmate.events import keeping
from archmate.functions.arguments import argument, show_prompt_argument
from archmate.functions.drafting.privacy import read_for_model
from archmate.functions.job import Job
from archmate.functions.output import Output, force_argument, output_argument
from archmate.functions.prompting import ShownPrompts, shown_prompts
from archmate.functions.standards.clauses import Clause, clauses_of
from archmate.functions.standards.examples import ExampleResult
from archmate.functions.standards.prompt import PURPOSE, request_for
from archmate.functions.standards.translation import Translation
from archmate.phrase import Phrase, counted
from archmate.spec import Rule

MAX_CHARACTERS = 300_000
MAX_CLAUSES = 3000
_NOT_TEXT = (".pdf", ".doc", ".docx", ".odt", ".rtf")
_FILE_OR_TEXT = Phrase(
    "Name the standard's Markdown or text file, or give its text as the document, but not both.",
    "请指定规范的 Markdown 或文本文件，或者给出文档内容，二者只选其一。",
)
_NOT_UTF8 = Phrase(
    "{} is not UTF-8 text. Save it as UTF-8 and try again.", "{} 不是 UTF-8 文本。请另存为 UTF-8 后重试。"
)
_TOO_LONG = Phrase(
    "{} has {}, and the limit is {:,}. Split it by chapter, and include each chapter's rules in one file.",
    "{} 有 {}，上限是 {:,}。请按章节拆分，再把各章的规则引入同一个文件。",
)
_EMPTY = Phrase("{} is empty: it has no clause to turn into a rule.", "{} 是空的：没有可以转成规则的条款。")
_WRONG_FORMAT = Phrase(
    "{} is not Markdown or text. Export it as one of those, in UTF-8.",
    "{} 不是 Markdown 或纯文本。请导出为其中之一（UTF-8）。",
)

Status = Literal["checked", "judged", "not_checkable", "not_drafted"]


class Arguments:
    file: str | None = argument(
        Phrase("The standard, as a Markdown or text file", "规范文档（Markdown 或纯文本文件）"), None, positional=True
    )
    document: str | None = argument(Phrase("The standard's text, in place of a file", "规范的正文，可代替文件"), None)
    previous: str | None = argument(
        Phrase("Incomplete rules of this standard to finish, as text", "此规范尚未起草完的规则，将接着起草其余部分"),
        None,
    )
    resume: str | None = argument("A file with incomplete rules of this standard to finish", None, terminal_only=True)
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
    """False if some clauses are still to be drafted. A comment in `dsl` names their lines."""
    saved: str | None

    @property
    def exit_code(self) -> int:
        return int(any(example.outcome == "disagrees" for example in self.examples)) if self.complete else 2


def run(arguments: Arguments, job: Job) -> DraftedRules | ShownPrompts:
    output = Output(arguments.output, arguments.force, job)
    clauses = _clauses(arguments, job)
    budget = job.models.prompt_budget(PURPOSE)
    translation = Translation(job.models, budget, clauses, _previous(arguments, job))
    # This refuses a clause that is too long before any call is paid for.
    requests = [request_for(clause, translation.draft.spec, budget) for clause in translation.pending]
    if arguments.show_prompt:
        return shown_prompts(requests, job)
    job.models.name_for(PURPOSE)
    with keeping(PURPOSE, lambda: _result(clauses, translation, None) if translation.finished else None):
        translation.run()
    if translation.dsl:
        output.save(translation.dsl)
    return _result(clauses, translation, arguments.output if translation.dsl else None)


def _result(clauses: list[Clause], translation: Translation, saved: str | None) -> DraftedRules:
    draft, pending = translation.draft, {clause.id for clause in translation.pending}
    entries = [_entry(clause, None if clause.id in pending else draft.rules.get(clause.id, [])) for clause in clauses]
    examples = translation.trials(translation.finished, draft)
    return DraftedRules(translation.dsl, entries, examples, translation.notes, not translation.pending, saved)


def _previous(arguments: Arguments, job: Job) -> str:
    if arguments.resume and arguments.previous:
        raise UsageError("Give the earlier rules as text or as a file, not both.")
    return read_for_model(arguments.resume, job) if arguments.resume else arguments.previous or ""


def _clauses(arguments: Arguments, job: Job) -> list[Clause]:
    if (arguments.file is None) == (arguments.document is None):
        raise UsageError(_FILE_OR_TEXT)
    name = arguments.file or Phrase("The document", "文档")
    text = _read(arguments.file, job) if arguments.file else (arguments.document or "").replace("\r\n", "\n")
    if "\0" in text:
        raise UsageError(_NOT_UTF8.fill(name))
    if len(text) > MAX_CHARACTERS:
        raise UsageError(_TOO_LONG.fill(name, counted(len(text), "character", "个字符"), MAX_CHARACTERS))
    clauses = clauses_of(text.removeprefix("\ufeff"))
    if len(clauses) > MAX_CLAUSES:
        raise UsageError(_TOO_LONG.fill(name, counted(len(clauses), "clause", "条条款"), MAX_CLAUSES))
    if not clauses:
        raise UsageError(_EMPTY.fill(name))
    return clauses


def _read(name: str, job: Job) -> str:
    if name.lower().endswith(_NOT_TEXT):
        raise UsageError(_WRONG_FORMAT.fill(name))
    return read_for_model(name, job)


def _entry(clause: Clause, rules: list[Rule] | None) -> Entry:
    """A clause that needs a model for any part of it is not wholly checked."""
    if rules is None:
        return Entry(clause.text, clause.line, "not_drafted", [])
    ids = sorted({rule.id for rule in rules})
    status: Status = "judged" if PROSE_RULES.keys() & ids else "checked" if ids else "not_checkable"
    return Entry(clause.text, clause.line, status, ids)
