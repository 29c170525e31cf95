"""Answering a question about the code: the places first, and then a model's words if there is one."""

from dataclasses import dataclass, field, replace

from archmate.context.assembly import Cut, Form, Prompt, Section, build_prompt
from archmate.context.calls.asking import ABOUT_CALLS, chains_asked_for
from archmate.context.calls.chains import CallGraph, Chains, Link
from archmate.context.citations import Citation
from archmate.context.material import Material
from archmate.context.search.places import SearchedFile, Source
from archmate.context.search.searcher import Searcher, SearchResult
from archmate.embedding.encoder import Encoder, EncoderUnavailable, load_encoder
from archmate.errors import ModelError, UsageError, describe
from archmate.events import Notice, Partial, emit, keeping
from archmate.functions.arguments import RepoArguments, argument, show_prompt_argument
from archmate.functions.cited_answer import CitedAnswer
from archmate.functions.job import Job
from archmate.functions.mentions import Mentions, find_mentions
from archmate.functions.privacy import audit_in
from archmate.functions.prompting import ShownPrompts, open_argument, opened_files, shown_prompts
from archmate.graph.codebase import Codebase
from archmate.phrase import Phrase
from archmate.scanning.coverage import FileProblem, OtherLanguage

PURPOSE = "explain_code"
_INSTRUCTIONS = """\
You are Archmate, an architecture copilot. Answer the question about this repository from the data alone, which a search
chose. Lead with the answer, and keep it short. After each claim cite its place as path:line, with the path as shown and
a line number that stands before a "|". If the data does not hold the answer, say so. Write in {}."""
_LANGUAGES = {"en": "English", "zh": "Simplified Chinese"}
_NO_ENCODER = Phrase("{} The search goes on by words alone.", "{} 暂时只按词语搜索。")
_TOO_LONG = Phrase("The question has {:,} characters, and the limit is {:,}.", "问题有 {:,} 个字符，上限是 {:,}。")
_MAX_QUESTION_LENGTH = 8000
_MAX_SOURCES = 10
_LINES_A_FILE = 2


class Arguments(RepoArguments):
    question: str = argument(Phrase("A question about the code", "关于代码的问题"), positional=True)
    open: tuple[str, ...] = open_argument()
    show_prompt: bool = show_prompt_argument()


@dataclass
class Explanation:
    question: str
    sources: list[Source]
    symbols: list[Chains]
    files_searched: int
    skipped: list[FileProblem]
    other_languages: list[OtherLanguage]
    by_meaning: bool
    """False if there was no encoder."""
    absent_words: tuple[str, ...] = ()
    """Given when they are most of the question, which makes the sources a weak match."""
    answer: str | None = None
    """A citation that could not be verified is rewritten in it, and says so."""
    citations: list[Citation] = field(default_factory=list)
    condensed: list[Cut] = field(default_factory=list)
    model_error: str | None = None
    """With it, `answer` is whatever came before the failure."""
    has_model: bool = field(default=False, repr=False)

    @property
    def exit_code(self) -> int:
        return 2 if self.model_error else 0


def run(arguments: Arguments, job: Job) -> Explanation | ShownPrompts:
    question = arguments.question.strip()
    if len(question) > _MAX_QUESTION_LENGTH:
        raise UsageError(_TOO_LONG.fill(len(question), _MAX_QUESTION_LENGTH))
    codebase, mentions = job.codebase(arguments, tests=True), find_mentions(question)
    opened = opened_files(arguments.open, codebase.repository, job) + _named_files(mentions, codebase)
    material, encoder = Material(codebase, audit_in(job, codebase.repository.root), opened), _encoder(job)
    searcher = Searcher(codebase, encoder)
    words = question.replace(mentions.url or "\0", " ").replace(arguments.repo if "/" in arguments.repo else "\0", " ")
    found = searcher.search(words, material.focus)
    symbols = chains_asked_for(words, mentions.names, CallGraph(codebase, searcher.index), found.scores)
    places, sources = _places(
        codebase, symbols, found if found.scores else SearchResult(dict.fromkeys(opened, 0), []), words
    )
    sources = [source._replace(excerpt="") if material.audit.is_private(source.file) else source for source in sources]
    skipped, others = codebase.coverage.skipped, codebase.coverage.other_languages
    searched = len(searcher.index.paths)
    result = Explanation(question, sources, symbols, searched, skipped, others, encoder is not None, found.absent)
    if arguments.show_prompt:
        return shown_prompts([_prompt(result, places, material, job).request], job)
    result.has_model = job.models.available
    return _answered(result, _prompt(result, places, material, job), job) if result.has_model else result


def _encoder(job: Job) -> Encoder | None:
    try:
        return load_encoder(job.settings.encoder)
    except EncoderUnavailable as error:
        emit(Notice(_NO_ENCODER.fill(str(error))))
        return None


def _named_files(mentions: Mentions, codebase: Codebase) -> list[str]:
    """A file that the question names counts as open, unless several have that name."""
    matches = [codebase.repository.named(name.removeprefix("./")) for name in mentions.files]
    return [paths[0] for paths in matches if len(paths) == 1]


def _places(
    codebase: Codebase, symbols: list[Chains], found: SearchResult, question: str
) -> tuple[dict[str, list[int]], list[Source]]:
    """The lines of each file to show a model, and the sources. What was named leads, then the search's best."""
    named: list[Chains | Link] = [*symbols]
    for symbol in symbols:
        linked = [*symbol.callers, *symbol.calls] if ABOUT_CALLS.search(question) or symbol.is_endpoint else []
        named += [link for link in linked if link.depth == 1][: _MAX_SOURCES // 2]
    places: dict[str, list[int]] = {}
    for place in named:
        places.setdefault(place.file, []).append(place.line)
    files = {path: SearchedFile(codebase, path) for path in list({**places, **found.scores})[:_MAX_SOURCES]}
    places = {path: places.get(path) or file.best_lines(found.wanted, _LINES_A_FILE) for path, file in files.items()}
    return places, [file.source(places[path][0]) for path, file in files.items()]


def _prompt(result: Explanation, places: dict[str, list[int]], material: Material, job: Job) -> Prompt:
    sections = [
        material.code(places, share=0.65),
        Section("calls", [[form] for symbol in result.symbols for form in _call_forms(symbol, material)], share=0.15),
        material.open_files(share=0.15),
        material.repository_map(share=0.05, near=places, most=20),
    ]
    if not result.symbols:
        sections.append(material.readme(share=0.05, most=2))
    instructions = _INSTRUCTIONS.format(_LANGUAGES[job.lang])
    return build_prompt(
        PURPOSE, instructions, f"Question: {result.question}", sections, job.models.prompt_budget(PURPOSE)
    )


def _call_forms(symbol: Chains, material: Material) -> list[Form]:
    """A private file is left out with every link that hangs on it."""
    is_private = material.audit.is_private
    if is_private(symbol.file):
        return []
    forms = [Form(f"{symbol.name} {symbol.file}:{symbol.line}", symbol.file, [symbol.line])]
    for verb, links in (("called by", symbol.callers), ("calls", symbol.calls)):
        deepest = 1
        for link in links:
            if link.depth <= deepest:
                deepest = link.depth + (not is_private(link.file))
                if deepest > link.depth:
                    text = f"{'  ' * link.depth}{'perhaps ' * link.by_name}{verb} {link.name} {link.file}:{link.line}"
                    forms.append(Form(text, link.file, [link.line]))
    return forms


def _answered(found: Explanation, prompt: Prompt, job: Job) -> Explanation:
    answer = CitedAnswer(prompt.context.shown, job)

    def so_far() -> Explanation:
        return replace(found, answer=answer.text or None, citations=answer.citations, condensed=prompt.context.cuts)

    emit(Partial(PURPOSE, found))
    with keeping(PURPOSE, so_far):
        try:
            answer.ask(prompt.request)
        except ModelError as error:
            found.model_error = describe(error)
    return so_far()
