"""Reading one clause as a kind of question, in the light of the conversation. No model and no encoder is used."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from archmate.conversation.answers import Row, answer_of
from archmate.conversation.memory import CHECKS, Memory
from archmate.conversation.model import Conversation, Outcome, Step, Term, has
from archmate.conversation.slot_filling import stated_in
from archmate.conversation.steps import steps_of
from archmate.conversation.understanding import ellipsis
from archmate.conversation.understanding.classifier import likelihood
from archmate.conversation.understanding.lexicon import terms_of
from archmate.conversation.understanding.linking import NOUNS, is_spelt_like_code, linked
from archmate.conversation.understanding.matching import Match, best_match
from archmate.conversation.understanding.names import Names, names_folder
from archmate.conversation.understanding.purposes import is_probably, may_name_code, telling
from archmate.conversation.understanding.references import SINGLED_OUT, with_references
from archmate.conversation.understanding.relinking import other_linkings
from archmate.errors import ArchmateError
from archmate.functions.job import Job
from archmate.functions.registry import FUNCTIONS, ROUTED
from archmate.functions.results import plain
from archmate.repository.address import is_url

_MAX_CLAUSE_LENGTH = 600
_ALWAYS = {""}
_SURE_OF_ANOTHER_LINK = 0.85
_SURE_OF_A_FRAGMENT, _SURE_OF_A_REPORT = 0.9, 0.95
_REPORTS = (*ROUTED, *CHECKS)
_BEFORE_A_PLACE = ("grammar:of", "grammar:in", "grammar:at", "grammar:to", "cue:instead")


class Reader:
    """For one request. It opens a repository only if a clause may name something in it."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._names: dict[tuple[str | None, str | None], Names | None] = {}

    def steps(
        self, text: str, conversation: Conversation, planned: Sequence[Step], shared: Sequence[Term] = ()
    ) -> list[Step]:
        """Empty if no kind of question accounts for all of it. It takes `shared` from the clause before."""
        if len(text) > _MAX_CLAUSE_LENGTH:
            return []
        memory, stated = Memory(conversation, planned, self._foreseen), stated_in(text, conversation)
        terms = with_references([*shared, *terms_of(stated.rest), *stated.terms])
        for at, folder in self._repositories_named(terms, conversation):
            terms, stated = terms[:at] + terms[at + 1 :], stated._replace(repo=folder)
            break
        conversation = conversation.moved_to(stated.repo)
        if stated.repo and all(term.concept in ("join:and", "cue:instead") for term in telling(terms)):
            terms.append(Term("cue", "same", ""))
        for request, on_offer in self._readings(terms, conversation, memory):
            for parts in ([request], ellipsis.distributed(request)):
                matches = [self._best(part, conversation, on_offer) for part in parts]
                if matches and all(match for match, _ in matches):
                    found = (
                        steps_of(match, part, text, stated, conversation, memory) for match, part in matches if match
                    )
                    steps = [step for steps in found for step in steps]
                    if steps and (on_offer != _ALWAYS or not _is_misread(terms, request, steps[0], memory)):
                        return steps
        return []

    def terms(self, text: str, conversation: Conversation, may_go_on: bool = False) -> list[Term]:
        """Linked. With `may_go_on` it is a part of a question about code, so any of its words may be a name."""
        stated = stated_in(text[:_MAX_CLAUSE_LENGTH], conversation)
        return self._linked(with_references(terms_of(stated.rest)), conversation.moved_to(stated.repo), may_go_on)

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

    def _foreseen(self, step: Step) -> list[Row]:
        """A query changes nothing, so it can be run early for the part that points at its result."""
        repo, ref = step.arguments.get("repo"), step.arguments.get("ref")
        if step.function != "find" or not self._names.get((repo, ref)):
            return []
        with suppress(ArchmateError):
            result = plain(FUNCTIONS["find"].run(step.arguments, self._job), self._job.lang)
            return answer_of(step, Outcome(0, "result", "find", result)).items
        return []

    def _best(
        self, terms: list[Term], conversation: Conversation, on_offer: set[str]
    ) -> tuple[Match | None, list[Term]]:
        """Other links are tried where the first leave something over."""
        shape, terms = _Shape(self, conversation), ellipsis.with_means_as_a_word(ellipsis.without_detour(terms))
        best = best_match(terms, shape, on_offer), terms
        is_open = on_offer == _ALWAYS and (best[0] is None or best[0].spare) and has(terms, "name", "relation", *NOUNS)
        if (
            is_open
            and (best[0] is None or not _is_plainly_a_report(best[0], terms))
            and (names := self._names.get((conversation.repo, conversation.ref)))
        ):
            for other in other_linkings(terms, names):
                match = best_match(other, shape, on_offer)
                if match and not match.passed_over and (best[0] is None or _is_better(match, best[0])):
                    best = match, other
        is_a_guess = best[0] and len(best[0].passed_over) > 1 and self._job.models.available
        return (None, terms) if is_a_guess else best  # a model reads strange words better

    def _readings(
        self, terms: list[Term], conversation: Conversation, memory: Memory
    ) -> Iterator[tuple[list[Term], set[str]]]:
        """As a follow-up, as a question in its own right, and as the rest of the question before."""
        is_another = has(terms, "cue:same") and any(term.text.istitle() for term in terms[1:])
        if not (is_another or memory.is_about_the_subject(terms)):
            yield terms, memory.on_offer - {"findings"}
        terms = ellipsis.with_verb_as_a_method(memory.earlier_terms, terms)
        if "findings" in memory.on_offer and ellipsis.may_filter_findings(terms):
            yield terms, {"findings"}
        if ellipsis.hides_items(terms) and memory.shown:
            yield terms, {"items"}
        if memory.was_declined and has(terms, "pronoun:many", "cue:only", "cue:same"):
            return
        if memory.was_declined and ellipsis.is_fragment(terms) and not has(terms, *NOUNS, "name", "grammar:here"):
            return
        terms, earlier = self._linked(terms, conversation, bool(memory.earlier_terms)), memory.earlier_terms
        terms = ellipsis.without_the_mistake(earlier, self._with_a_sibling(terms, earlier, conversation))
        if ellipsis.hides_items(terms) and memory.shown and not has(terms, "access", "cue:impact", "cue:cycle"):
            return
        resolved = memory.resolved(terms)
        may_share_an_end = memory.is_same_request or has(terms, "cue:also")
        if may_share_an_end and (pair := ellipsis.with_dropped_end(earlier, terms)):
            yield pair, _ALWAYS
        if ellipsis.lacks_an_end(terms) and (whole := ellipsis.with_dropped_subject(earlier, terms)):
            yield whole, _ALWAYS
        merged = (
            ellipsis.continued(earlier, self._in_the_same_type(resolved, earlier, conversation)) if earlier else None
        )
        if (
            merged
            and (
                ellipsis.leans_back(terms)
                or is_probably(terms, "fragment")
                or ellipsis.counts_the_results(earlier, terms)
            )
            and not ellipsis.has_verb_and_name(terms)
        ):
            yield merged, _ALWAYS
        is_unfinished = earlier and likelihood(terms, "fragment", "narrowing") >= _SURE_OF_A_FRAGMENT
        is_unfinished = is_unfinished and not has(terms, "relation")
        if not (earlier and ellipsis.is_about_the_results(terms)) and not is_unfinished:
            yield ellipsis.alone(resolved), _ALWAYS
            if has(terms, "reference"):
                pointed = [replace(term, text=SINGLED_OUT) if term.category == "reference" else term for term in terms]
                yield ellipsis.alone(memory.resolved(pointed)), _ALWAYS
            if not any(
                has([verb], "relation", "cue:import") and has([it], "reference") for verb, it in pairwise(terms)
            ):
                yield ellipsis.alone([term for term in terms if not memory.may_be_the_repository(term, terms)]), _ALWAYS
            yield ellipsis.alone(ellipsis.from_the_route(resolved)), _ALWAYS
        elif ellipsis.is_about_the_results(terms) and (limited := ellipsis.among(memory.shown, resolved)):
            yield limited, _ALWAYS
        if subject := ellipsis.with_dropped_subject(earlier, resolved):
            yield subject, _ALWAYS
        if merged and (ellipsis.is_fragment(terms) or ellipsis.leans_back(terms)):
            yield merged, _ALWAYS

    def _linked(self, terms: list[Term], conversation: Conversation, may_go_on: bool = False) -> list[Term]:
        """A plain request for a report names nothing, and so needs no graph."""
        unlinked = linked(terms, None)
        has_a_title = has(unlinked, "name") and not is_probably(unlinked, "off topic", "general", "draft", "talk")
        if not (may_go_on or may_name_code(terms) or has_a_title):
            return unlinked
        report = best_match(unlinked, None)
        may_name = has(terms, "name", "word") or any(
            term.text.istitle() for term in terms[all(term.text.isascii() for term in terms) :]
        )
        is_plain = report and report.function in _REPORTS and not may_name
        return unlinked if is_plain else linked(terms, self.names(conversation))

    def _with_a_sibling(self, terms: list[Term], earlier: list[Term], conversation: Conversation) -> list[Term]:
        """After a question on a table, "and users?" is about the table of that name, though it is an everyday word."""
        said = [term for term in telling(terms) if not has([term], "join", "cue:instead")]
        kinds = [kind for term in earlier if term.category == "name" for kind in list(term.readings)[:1]]
        if len(said) != 1 or not kinds or not has(said, "cue", "word") or not (names := self.names(conversation)):
            return terms
        name = names.readings(said[0].text).get(kinds[-1])
        return [Term("name", "", term.text, {kinds[-1]: name}) if name and term is said[0] else term for term in terms]

    def _in_the_same_type(self, terms: list[Term], earlier: list[Term], conversation: Conversation) -> list[Term]:
        """After a question on `Cart.add`, "and remove?" is about `Cart.remove`."""
        owners = [term.text.rpartition(".")[0] for term in earlier if "function" in term.readings and "." in term.text]
        names = self.names(conversation) if owners else None
        members = (
            names.member(owners[-1], term.text) if names and "function" in term.readings else None for term in terms
        )
        return [
            replace(term, value="", text=member, readings={"function": member}) if member else term
            for term, member in zip(terms, members, strict=True)
        ]

    def _repositories_named(self, terms: list[Term], conversation: Conversation) -> Iterator[tuple[int, str]]:
        """Each term that names a repository beside this one and nothing in this one, with that folder."""
        for at, term in enumerate(terms):
            is_placed = has(terms[at - 1 : at], *_BEFORE_A_PLACE) or has(
                terms[at + 1 : at + 2], "grammar:possessive", "cue:instead"
            )
            if has(terms, "cue:version") or not (
                is_placed and term.category in ("word", "name") and term.text.isascii()
            ):
                continue
            for folder in (folder for folder in self._beside(conversation) if names_folder(term.text, folder.name)):
                if is_spelt_like_code(term.text) and term.text != folder.name:
                    continue
                names = self.names(conversation)
                if not (names and names.readings(term.text).keys() - {"function", "library"}):
                    yield at, str(folder)

    def _beside(self, conversation: Conversation) -> list[Path]:
        """The other folders that are served, and those that have the same parent."""
        if not conversation.repo or is_url(conversation.repo):
            return []
        folders, here = list(self._job.roots or ()), None
        with suppress(ArchmateError, OSError):
            here = self._job.path(conversation.repo).resolve()
            folders += sorted(filter(Path.is_dir, self._job.path(str(here.parent)).iterdir()))
        return [folder for folder in folders if folder != here]


def _is_plainly_a_report(match: Match, terms: list[Term]) -> bool:
    """Not so "do the issues and events apps depend on each other", whose names are words of the lexicon."""
    is_a_report = match.function in _REPORTS or not match.anchors
    return is_a_report and (match.confidence >= _SURE_OF_A_REPORT or not has(terms, "relation"))


def _is_better(match: Match, rival: Match) -> bool:
    """The word was idle in the rival, and is needed here."""
    return match.spare < rival.spare and match.confidence >= _SURE_OF_ANOTHER_LINK


def _is_misread(terms: list[Term], request: list[Term], step: Step, memory: Memory) -> bool:
    """Something was lost if a follow-up only repeats the last question, or a fragment makes another kind of it."""
    last = memory.last_function
    is_continued = any(term is ellipsis.JOINT for term in request)
    if not (is_continued or has(terms, "reference")) or last is None:
        return False
    has_strayed = is_continued and step.function not in (last.function, "find", "depends")
    return has_strayed or (
        memory.has_just_answered(step) and any(term.concept != "pronoun:many" for term in telling(terms))
    )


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

    @property
    def has_apps(self) -> bool:
        names = self._reader.names(self._conversation)
        return names is not None and names.has_apps

    @property
    def has_workspaces(self) -> bool:
        names = self._reader.names(self._conversation)
        return names is not None and names.has_workspaces
