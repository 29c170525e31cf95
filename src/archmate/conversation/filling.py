"""A function's arguments, from the request's own words and from the conversation."""

from collections.abc import Mapping
from typing import Any

from archmate.conversation.model import Conversation
from archmate.functions.mentions import find_mentions
from archmate.functions.registry import Function

_NAMES_A_PLACE = ("repo", "ref", "spec", "file", "refine", "since")


def arguments_for(
    function: Function, text: str, conversation: Conversation, chosen: Mapping[str, object] = {}
) -> dict[str, Any]:
    """Of what a model has `chosen`, a place counts only if the user wrote it, so no other text can point elsewhere."""
    mentions = find_mentions(text)
    written = {
        name: value for name, value in chosen.items() if name not in _NAMES_A_PLACE or _stands_in(str(value), text)
    }
    repo = mentions.url or mentions.folder or written.get("repo")
    known = written | {"text": text, "question": text}
    known |= {"repo": repo} if repo else {"repo": conversation.repo, "ref": written.get("ref", conversation.ref)}
    known |= {name: path for name, path in (("spec", mentions.rules_file), ("file", mentions.document)) if path}
    return {one.name: known[one.name] for one in function.offered_parameters if known.get(one.name) is not None}


def _stands_in(place: str, text: str) -> bool:
    return len(place) > 1 and place in text
