"""A function's arguments, from the request's own words and from the conversation."""

import os
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from archmate.conversation.model import Conversation, Term
from archmate.functions.mentions import find_mentions
from archmate.functions.registry import Function
from archmate.repository.address import is_url

TAKES_FREE_TEXT = ("design_system", "api_generation", "explain_code")
_SPEAKS_OF_URL_PATHS = ("list_endpoints", "api_governance")
_NAMES_A_PLACE = ("repo", "ref", "spec", "file", "refine", "since")
_NAME = r"(?!(?:the|this|that|my|our|current|last|which)\b)\w(?:[\w./~^-]*[\w^])?"
_PATH = r"(?<![\w./:~-])[\w.-]*(?:/[\w.+-]*\w)+"
_OPTIONS = {
    "ref": rf"\b(?:on|at|in|of) (?:the )?(?:branch|tag|commit|ref) ({_NAME})|\b(?:on|in|of) the ({_NAME}) branch"
    rf"|(?:在|的|^)\s?({_NAME})\s?分支",
    "since": rf"\bsince (?:the )?(?:(?:branch|tag|commit) )?({_NAME})(?: branch)?\W*$|相对于?\s?({_NAME})",
    "spec": r"\b(preset:\w+(?:,\w+)*)",
    "repo": rf"\b(?:folder|directory|repo|repository|project) (?:in |at |under )?({_PATH})"
    rf"|({_PATH})\s?(?:这个)?(?:目录|文件夹|仓库|项目)",
}
_ABSOLUTE_PATH = rf"(?=/)({_PATH})"
_READ = 1000


def arguments_for(
    function: Function, text: str, conversation: Conversation, chosen: Mapping[str, object] = {}
) -> dict[str, Any]:
    """Of what a model has `chosen`, a place counts only if the user wrote it, so no other text can point elsewhere."""
    offered = [parameter.name for parameter in function.offered_parameters]
    known: dict[str, Any] = {
        name: value for name, value in chosen.items() if name not in _NAMES_A_PLACE or _stands_in(str(value), text)
    }
    known |= _written(function, text)
    known["text"] = known["question"] = _without_place(text) if "repo" in offered else text
    for name in known.keys() & {"repo", "spec", "file"}:
        known[name] = located(known[name], conversation)
    if known.setdefault("repo", conversation.repo) == conversation.repo:
        known.setdefault("ref", conversation.ref)
    return {name: known[name] for name in offered if known.get(name) is not None}


class Stated(NamedTuple):
    """The repository, branch and files that a request names, and what is left of it without them."""

    rest: str
    repo: str | None
    ref: str | None
    terms: list[Term]


def stated_in(text: str, conversation: Conversation) -> Stated:
    """A bare relative folder inside the repository is a name in it, and not another repository."""
    mentions, terms = find_mentions(text), []
    if mentions.document and re.search(rf"[A-Z]{{3}} {re.escape(mentions.document)}", text):
        mentions = mentions._replace(document=None)  # as in GET /index.html
    repo = repository_in(text)
    if (
        repo
        and not is_url(repo)
        and (re.search(rf"[A-Z]{{3}} {re.escape(repo)}", text) or _is_inside(repo, conversation))
    ):
        repo = None
    ref, since = _found(_OPTIONS["ref"], text), _found(_OPTIONS["since"], text)
    if mentions.url:
        text = re.sub(
            r"\S*://[!-~]*|\S+@\S+:[!-~]+|(?:github|gitlab|gitee|bitbucket)\.\w+/[!-~]+", " ", text, flags=re.ASCII
        )
    for written in filter(None, (repo, mentions.rules_file, mentions.document)):
        text = re.sub(rf"[\"'`]?{re.escape(written)}[\"'`]?", " ", text)
    text = re.sub(
        "|".join(_OPTIONS[name] for name in ("ref", "since", "spec")), " ", text, flags=re.IGNORECASE | re.ASCII
    )
    terms += [Term("name", "document", "document", {"document": ""})] * bool(mentions.document)
    terms += (
        [Term("name", "ref", since, {"ref": since})]
        if since and "check" not in text.lower() and "检查" not in text
        else []
    )
    return Stated(text, repo and located(repo, conversation), ref, terms)


def _is_inside(folder: str, conversation: Conversation) -> bool:
    return folder[0].isalnum() and ":" not in folder and os.path.isdir(os.path.join(conversation.repo or "", folder))


def located(path: str, conversation: Conversation) -> str:
    """A relative path that is not in the current folder may be in the repository under discussion."""
    inside = os.path.join(conversation.repo or "", path)
    return inside if ".." not in path and not os.path.exists(path) and os.path.exists(inside) else path


def repository_in(text: str) -> str | None:
    mentions = find_mentions(text)
    return mentions.url or mentions.folder


def _written(function: Function, text: str) -> dict[str, str]:
    """A folder that does not exist counts too: an error is better than an answer about another repository."""
    mentions = find_mentions(text)
    is_free = function.name in TAKES_FREE_TEXT
    options = {} if is_free else {name: _found(pattern, text) for name, pattern in _OPTIONS.items()}
    if not (is_free or function.name in _SPEAKS_OF_URL_PATHS):
        options["repo"] = options["repo"] or _found(_ABSOLUTE_PATH, text)
    if options.get("repo") in (mentions.rules_file, mentions.document, *mentions.files):
        options["repo"] = None
    named = {"repo": repository_in(text), "spec": mentions.rules_file, "file": mentions.document}
    return {name: value for found in (options, named) for name, value in found.items() if value}


def _without_place(text: str) -> str:
    """The words of a repository's address would be searched for as if they were part of the question."""
    place = repository_in(text)
    aside = rf"(?:\b(?:in|of|for|at|from) |在 ?)?{re.escape(place or '')}(?![\w/-])(?: ?[里中下]的?)?"
    return (re.sub(aside, "", text, count=1, flags=re.ASCII).strip() if place else text) or text


def _found(pattern: str, text: str) -> str | None:
    found = re.search(pattern, text[:_READ], re.IGNORECASE | re.ASCII)
    return found[found.lastindex or 0] if found else None


def _stands_in(place: str, text: str) -> bool:
    return len(place) > 1 and place in text
