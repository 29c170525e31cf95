"""Reading one clause as a kind of question, in the light of the conversation. No model and no encoder is used."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from archmate.conversation.memory import CHECKS, DRAFTS_RULES, Memory
from archmate.conversation.model import Conversation, Step, Term
from archmate.conversation.slot_filling import Stated, arguments_for, stated_in
from archmate.conversation.understanding.kinds import Match, best_match, closest_functions
from archmate.conversation.understanding.lexicon import terms_of
from archmate.conversation.understanding.linking import NOUNS, linked
from archmate.conversation.understanding.names import Names, names_folder
from archmate.conversation.understanding.references import continued, leans_back, with_references
from archmate.errors import ArchmateError
from archmate.functions.job import Job
from archmate.functions.registry import FUNCTIONS, ROUTED
from archmate.repository.address import is_url

_LONGEST_CLAUSE = 600
_DISTRIBUTED = (*NOUNS, "name", "method", "language", "relation", "access")
_ABOUT_CODE = (*NOUNS, "name", "relation", "rank", "side", "access")
_CUES_ABOUT_CODE = (
    "version",
    "impact",
    "split",
    "zoom",
    "layers",
    "intro",
    "where",
    "trace",
    "cycle",
    "unused",
    "instead",
    "diagram",
)


class Reader:
    """For one request. It opens a repository only if a clause may name something in it."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._names: dict[tuple[str | None, str | None], Names | None] = {}

    def steps(
        self, text: str, conversation: Conversation, planned: Sequence[Step], shared: Sequence[Term] = ()
    ) -> list[Step]:
        """Empty if no kind of question accounts for all of it. It takes `shared` from the clause before."""
        if len(text) > _LONGEST_CLAUSE:
            return []
        memory, stated = Memory(conversation, planned), stated_in(text, conversation)
        conversation = conversation.moved_to(stated.repo)
        terms = with_references([*shared, *terms_of(stated.rest), *stated.terms])
        if sibling := self._sibling_named(terms, conversation):
            conversation, terms = conversation.moved_to(sibling[1]), [term for term in terms if term is not sibling[0]]
            stated = stated._replace(repo=sibling[1])
        for request, on_offer in self._readings(terms, stated, conversation, memory):
            names = _Shape(self, conversation)
            for requests in ([request], _distributed(request)):
                matches = [best_match(terms, names, on_offer) for terms in requests]
                if matches and all(matches):
                    pairs = zip(filter(None, matches), requests, strict=True)
                    return [
                        step
                        for match, terms in pairs
                        for step in _steps(match, terms, text, stated, conversation, memory)
                    ]
        return []

    def terms(self, text: str, conversation: Conversation) -> list[Term]:
        """Linked, for a request that no kind accounts for."""
        stated = stated_in(text[:_LONGEST_CLAUSE], conversation)
        return self._linked(with_references(terms_of(stated.rest)), conversation.moved_to(stated.repo))

    def names(self, conversation: Conversation) -> Names | None:
        """None where there is no code to look in, or it would first have to be cloned."""
        from archmate.graph.codebase import Codebase

        repo, ref = key = conversation.repo, conversation.ref
        if key not in self._names:
            self._names[key] = None
            if repo and (not is_url(repo) or conversation.has_run_on(repo)):
                try:
                    self._names[key] = Names(Codebase(self._job.repository(repo, ref, refresh=False), tests=True))
                except ArchmateError:
                    return None  # running the step says what is wrong
        return self._names[key]

    def _readings(
        self, terms: list[Term], stated: Stated, conversation: Conversation, memory: Memory
    ) -> Iterator[tuple[list[Term], set[str]]]:
        """As a follow-up, as a question in its own right, and as the rest of the question before."""
        plain = [term for term in terms if term.concept != "cue:only" or memory.on_offer]
        named = [Term("name", "", "", {"repository": ""})] * bool(stated.repo and _says_nothing(terms))
        yield [*plain, *named], memory.on_offer - {"findings"}
        terms = self._linked(terms, conversation)
        resolved = [memory.referent(term) or term if term.category == "reference" else term for term in terms]
        is_filter = not any(
            term.category in ("relation", *NOUNS) and term.value not in ("file", "module", "package") for term in terms
        )
        if (
            "findings" in memory.on_offer
            and is_filter
            and (
                leans_back(terms)
                or any(t.category in ("severity", "form") or t.value in ("hide", "fix", "why") for t in terms)
            )
        ):
            yield plain, {"findings"}
        merged = continued(memory.earlier_terms, resolved) if memory.earlier_terms else None
        if merged and leans_back(terms):
            yield merged, {""}
        if not (
            memory.earlier_terms
            and any(term.concept == "pronoun:many" and term.text not in ("their", "they") for term in terms)
        ):
            yield _alone(resolved), {""}
            # With nothing to point at, "it" and "this service" are the repository.
            yield (
                _alone(
                    [
                        term
                        for term in resolved
                        if term.category != "reference" or term.value or not _may_be_all(term, memory)
                    ]
                ),
                {""},
            )
        if merged and not any(term.category == "word" for term in terms) and _is_fragment(terms):
            yield merged, {""}

    def _linked(self, terms: list[Term], conversation: Conversation) -> list[Term]:
        has_words = any(term.category in ("name", "word", "side", "language") and not term.readings for term in terms)
        has_titles = any(term.text.istitle() for term in terms[1:]) or sum(term.category in NOUNS for term in terms) > 1
        has_nouns = any(term.category in NOUNS and term.value != "endpoint" for term in terms)
        is_about_code = any(term.category in _ABOUT_CODE or term.value in _CUES_ABOUT_CODE for term in terms)
        needs_names = (has_words or has_titles or has_nouns) and is_about_code
        return linked(terms, self.names(conversation) if needs_names else None)

    def _sibling_named(self, terms: list[Term], conversation: Conversation) -> tuple[Term, str] | None:
        """A repository beside this one, if its name is nothing in this one."""
        words = [term for term in terms if term.category in ("word", "name") and term.text.isascii()]
        if not words or not conversation.repo or is_url(conversation.repo):
            return None
        try:
            here = self._job.path(conversation.repo).resolve()
            beside = [
                self._job.path(entry.path) for entry in os.scandir(self._job.path(str(here.parent))) if entry.is_dir()
            ]
        except (ArchmateError, OSError):
            beside = list(self._job.roots or ())
            here = None
        for term in words:
            at = next(at for at, other in enumerate(terms) if other is term)
            is_placed = any(other.value in ("of", "in", "at", "to", "instead") for other in terms[max(at - 1, 0) : at])
            is_placed |= any(other.value in ("possessive", "instead") for other in terms[at + 1 : at + 2])
            for folder in (folder for folder in beside if is_placed and names_folder(term.text, folder.name)):
                names = self.names(conversation)
                is_known = names and (
                    names.is_this_repository(term.text) or names.readings(term.text).keys() - {"function", "library"}
                )
                if folder != here and not is_known:
                    return term, str(folder)
        return None


class _Shape:
    """Opens the repository only if a kind of question asks what shape it has."""

    def __init__(self, reader: Reader, conversation: Conversation) -> None:
        self._reader, self._conversation = reader, conversation

    @property
    def has_services(self) -> bool:
        names = self._reader.names(self._conversation)
        return names is None or names.has_services

    @property
    def has_modules(self) -> bool:
        names = self._reader.names(self._conversation)
        return names is None or names.has_modules


def call(function: str, text: str, conversation: Conversation, memory: Memory, **arguments: Any) -> Step:
    """A check takes the rules that were drafted last, unless the request names others."""
    if function in ROUTED or function in CHECKS:
        arguments = arguments_for(FUNCTIONS[function], text, conversation) | arguments
    else:
        offered = [parameter.name for parameter in FUNCTIONS[function].offered_parameters]
        place = {"repo": conversation.repo, "ref": stated_in(text, conversation).ref or conversation.ref}
        arguments = {
            name: value for name, value in (arguments | place).items() if value is not None and name in offered
        }
    uses_draft = function in CHECKS and "rules" in memory.on_offer and "spec" not in arguments
    return Step(text, "function", function, arguments=arguments, uses_draft=uses_draft)


def _steps(
    match: Match, terms: list[Term], text: str, stated: Stated, conversation: Conversation, memory: Memory
) -> list[Step]:
    match match.kind.function:
        case "detail" | "narrow":
            return [Step(text, "follow_up", selection=match.arguments)]
        case "summary":
            return [Step(text, "summary")]
        case "again":
            return [_again(step, stated, conversation) for step in filter(None, [memory.last_request])]
        case "check against document":
            drafting = call(DRAFTS_RULES, text, conversation, memory)
            return [drafting, replace(call("check", text, conversation, memory), uses_draft=True)]
    step = call(match.kind.function, text, conversation, memory, **match.arguments)
    if stated.repo and "repo" in step.arguments:
        step.arguments["repo"] = conversation.repo
    others = closest_functions(terms, match.kind.function)
    return [replace(step, terms=terms, passed_over=match.passed_over, alternatives=others, confidence=1.0)]


def _again(step: Step, stated: Stated, conversation: Conversation) -> Step:
    place = {"repo": conversation.repo, "ref": stated.ref or conversation.ref} if "repo" in step.arguments else {}
    arguments = step.arguments | place if stated.repo or stated.ref else step.arguments
    kept = {name: value for name, value in arguments.items() if value is not None}
    return replace(step, arguments=kept, decided_by="local")


def _alone(terms: list[Term]) -> list[Term]:
    """Without the words that only join it to what went before."""
    telling = [term for term in terms if term.category != "grammar"]
    joints = [term for term in telling[:1] if term.concept in ("cue:only", "join:and", "join:then")]
    joints += [term for term in telling if term.text.lower() in ("just", "their", "they")]
    return [term for term in terms if not any(term is joint for joint in joints)]


def _distributed(terms: list[Term]) -> list[list[Term]]:
    """ "who calls A and B" as two requests."""
    telling = [at for at, term in enumerate(terms) if term.text and term.concept not in ("grammar:the", "grammar:of")]
    for left, joint, right in zip(telling, telling[1:], telling[2:], strict=False):
        sides = {"name" if terms[at].category == "language" else terms[at].category for at in (left, right)}
        if terms[joint].concept == "join:and" and len(sides) == 1 and sides <= set(_DISTRIBUTED):
            return [terms[:joint] + terms[right + 1 :], terms[:left] + terms[right:]]
    return []


def _says_nothing(terms: list[Term]) -> bool:
    return all(term.category == "grammar" or term.concept in ("join:and", "cue:instead") for term in terms)


def _is_fragment(terms: list[Term]) -> bool:
    """It lacks a verb or a thing to apply it to, as in "and Foo?" and "how many?"."""
    categories = {term.category for term in terms} - {"grammar", "join"}
    has_cue = any(
        term.category == "cue" and term.value not in ("also", "only", "instead", "need", "top") for term in terms
    )
    return (
        not has_cue
        and not {"relation", "name"} <= categories
        and "reference" not in categories
        and bool(categories or any(term.value == "wh" for term in terms))
    )


def _may_be_all(reference: Term, memory: Memory) -> bool:
    return reference.text in ("item", "kind:service", "kind:module") and (not memory.shown or reference.text == "item")
