"""Earlier turns, condensed to fit a model: the newest in full, older ones in brief."""

from collections.abc import Sequence

from archmate.audit.redaction import start_of
from archmate.config.settings import AuditSettings
from archmate.context.digest import as_text, digest
from archmate.conversation.model import Outcome, Turn
from archmate.llm.request import Message, assistant, user
from archmate.llm.tokens import estimate_tokens

_BRIEF_CHARACTERS = 200
_RESULT_TOKENS = 600


def history_of(turns: Sequence[Turn], tokens: int, audit: AuditSettings) -> list[Message]:
    finished = [turn for turn in turns if turn.outcomes]
    pairs: list[tuple[str, str]] = []
    room_in_full = tokens * 3 // 4
    for turn in reversed(finished):
        pair = turn.request, "\n".join(_told(outcome, audit) for outcome in turn.outcomes)
        room_in_full -= estimate_tokens("".join(pair))
        if room_in_full < 0:
            pair = start_of(pair[0], _BRIEF_CHARACTERS), start_of(pair[1], _BRIEF_CHARACTERS)
        tokens -= estimate_tokens("".join(pair))
        if tokens < 0:
            break
        pairs.insert(0, pair)
    if pairs and len(pairs) < len(finished):
        pairs[0] = f"({len(finished) - len(pairs)} earlier turns are left out.)\n{pairs[0][0]}", pairs[0][1]
    return [message for request, reply in pairs for message in (user(request), assistant(reply))]


def _told(outcome: Outcome, audit: AuditSettings) -> str:
    if outcome.kind == "lookup":
        return f"(Called {outcome.function}.)"
    if outcome.kind == "error":
        return "(That failed.)"
    if outcome.kind == "answer":
        return outcome.text
    if outcome.function is None:
        return "(No function ran.)"
    return f"Result of {outcome.function}: {as_text(digest(outcome.result, _RESULT_TOKENS, audit))}"
