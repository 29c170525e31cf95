"""Telling a git URL from a folder, and showing one without its credentials."""

import re

from archmate.phrase import Phrase

_URL_START = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*(://|::)|[\w.-]+@[\w.-]+:")


def is_url(source: str) -> bool:
    return _URL_START.match(source) is not None


def without_credentials(text: str, keep_queries: bool = False) -> str:
    """The text with the user, password and query taken out of each URL. The user of an ssh URL is no secret."""
    if "://" not in text:
        return text
    if isinstance(text, Phrase):
        return Phrase(without_credentials(str(text), keep_queries), without_credentials(text.zh, keep_queries))
    text = re.sub(r"(?i)(?<=ssh://)([^\s/:@]+):[^\s/]*@", r"\1@", text)
    text = re.sub(r"(?i)(?<=://)(?<!ssh://)(?:[^\s/:@]*:(?!\d+/)\S{0,2000}@|[^\s/]*@)", "", text)
    return text if keep_queries else re.sub(r"(://[^\s?]{1,2000})\?[^\s'\"]*", r"\1", text)


def project_name(url: str) -> str:
    from urllib.parse import unquote

    parts = [part for part in re.split(r"[/:\\]", without_credentials(url)) if part not in ("", ".", ".git")]
    return unquote(parts[-1]).removesuffix(".git")
