"""A request's clauses, and what each is to the others: a question, a part of one, or talk around it."""

from archmate.conversation.clauses import clauses_of
from archmate.conversation.model import Conversation, has
from archmate.conversation.reader import Reader
from archmate.conversation.understanding import purposes
from archmate.conversation.understanding.lexicon import terms_of
from archmate.conversation.understanding.linking import linked
from archmate.conversation.understanding.references import SINGLED_OUT, with_references

_READ = 1000
_PLACING = ("grammar:in", "grammar:inside", "grammar:of", "grammar:at")
_SETTING_OFF = frozenset(":：.。!！")


class Utterance:
    """Each method takes the number of a clause."""

    def __init__(self, request: str, conversation: Conversation, reader: Reader) -> None:
        self._request, self.clauses = request, clauses_of(request)
        texts = [request[clause.start : clause.end][:_READ] for clause in self.clauses]
        self.terms = [linked(with_references(terms_of(text)), None) for text in texts]
        if len(texts) > 1 and not any(map(purposes.asks_for_a_draft, self.terms)):
            is_about_code = any(has(terms, "reference") or purposes.may_name_code(terms) for terms in self.terms)
            self.terms = [reader.terms(text, conversation, is_about_code) for text in texts]
        talk = {at for at in range(len(texts)) if self._sounds_like_talk(at)}
        self._talk = talk if len(talk) < len(texts) else set()

    def text(self, start: int, end: int) -> str:
        is_whole = (start, end) == (0, len(self.clauses))
        return self._request if is_whole else self._request[self.clauses[start].start : self.clauses[end - 1].end]

    def is_talk(self, at: int) -> bool:
        return at in self._talk

    def is_mere_talk(self, at: int) -> bool:
        """It names nothing that a question could be about."""
        return self.is_talk(at) and not any(map(purposes.is_known_name, self.terms[at]))

    def is_request(self, at: int) -> bool:
        terms = self.terms[at]
        is_asked = self._gap_after(at).startswith(("?", "？")) and not purposes.is_probably(terms, "fragment", "talk")
        is_asked = (is_asked and not self.clauses[at].joined) or (at > 0 and has(terms[-1:], "cue:instead"))
        return (is_asked or purposes.is_request(terms)) and not (self.is_talk(at) or self._is_a_plan(at))

    def may_stand_alone(self, at: int) -> bool:
        """As a request of its own. A supposition waits for its question."""
        terms, following = self.terms[at], self.terms[at + 1 : at + 2]
        is_a_subject = has(terms, "grammar:wh", "reference") and len(purposes.telling(terms)) == 1  # 哪些表和 X 有关联
        if is_a_subject and following and self.is_tightly_joined(at + 1) and has(following[0], "relation"):
            return False
        return not purposes.is_probably(terms, "talk", "fragment", "off topic", "impact", "split")

    def introduces_a_name(self, at: int, end: int) -> bool:
        """For an "it" before `end`. After "I am changing Cart", "it" is Cart, while "that" is the change."""
        later = (term for terms in self.terms[at + 1 : end] for term in terms)
        is_pointed_at = any(term.category == "reference" and term.text != SINGLED_OUT for term in later)
        return is_pointed_at and (self.is_talk(at) or self._is_a_plan(at))

    def is_a_heading(self, at: int) -> bool:
        """A bare name before a request, as in "GET /orders: which tables does it read?"."""
        terms = self.terms[at]
        is_bare = all(term.category == "name" for term in purposes.telling(terms)) and not has(terms, *_PLACING)
        return is_bare and self._is_followed(at) and not self.clauses[at + 1].joined

    def leads_up(self, at: int, is_readable: bool) -> bool:
        """A statement before a request. "In the admin area," is none, but a part of that request."""
        terms = self.terms[at]
        is_a_label = not (is_readable or purposes.is_question(terms)) and self._gap_after(at).strip() in (":", "：")
        if (
            (self.is_request(at) and not is_a_label)
            or purposes.is_probably(terms, "fragment")
            or purposes.is_refusal(terms)
        ):
            return False
        is_set_off = not _SETTING_OFF.isdisjoint(self._gap_after(at))
        return self._is_followed(at) and (not is_readable or (is_set_off and not self.clauses[at + 1].joined))

    def shares_its_verb(self, at: int) -> bool:
        """With the next clause, as in "do orders and billing depend on each other"."""
        if at + 1 == len(self.clauses) or self._gap_after(at).strip() != "and":
            return False
        left, right = self.terms[at : at + 2]
        is_verbless = has(left, "form:yes-no") and not has(left, "relation", "grammar:be")
        return is_verbless and has(right, "relation") and not purposes.is_request(right)

    def is_tightly_joined(self, at: int) -> bool:
        """By 和 or 、 with no stop, so that what stands before may describe both sides."""
        return self.clauses[at].joined and len(self._gap_after(at - 1)) == 1

    def _sounds_like_talk(self, at: int) -> bool:
        is_in_a_list = any(clause.joined and not clause.ordered for clause in self.clauses[at : at + 2])
        return purposes.is_talk(self.terms[at]) and not (is_in_a_list and purposes.telling(self.terms[at]))

    def _is_a_plan(self, at: int) -> bool:
        """To change something. It is no request, though it may say how."""
        return has(self.terms[at][:1], "grammar:self") and has(self.terms[at], "cue:change", "cue:remove", "cue:split")

    def _is_followed(self, at: int) -> bool:
        return any(map(self.is_request, range(at + 1, len(self.clauses))))

    def _gap_after(self, at: int) -> str:
        following = self.clauses[at + 1 : at + 2]
        return self._request[self.clauses[at].end : following[0].start if following else None]
