"""Splitting code and questions into comparable search terms."""

import re
from functools import lru_cache
from itertools import pairwise

from snowballstemmer import stemmer

from archmate.analysis.rules.words import words_of

HAN = "\u3400-\u9fff"
TOKEN = re.compile(rf"[{HAN}]+|[^\W{HAN}]+")
_MAX_NAME_LENGTH = 80


def is_chinese(token: str) -> bool:
    return "\u3400" <= token[:1] <= "\u9fff"


def parts_of(name: str) -> list[str]:
    return [part.lower() for part in words_of(name)]


def whole(name: str) -> str:
    """The one word that stands for a name however it is cased: `loadBalance` and `LOAD_BALANCE` give `load_balance`."""
    return "_".join(parts_of(name))


@lru_cache(100_000)
def words_in(token: str) -> tuple[str, ...]:
    """A name's parts, each pair of neighbouring parts, and the whole. For Chinese, each pair of characters."""
    if is_chinese(token):
        return tuple(map("".join, pairwise(token)))
    if len(token) > _MAX_NAME_LENGTH:
        return ()
    parts = parts_of(token)
    joined = [*map("_".join, pairwise(parts)), *(["_".join(parts)] if len(parts) > 2 else [])]
    return tuple(word for word in (*parts, *joined) if len(word) > 1)


def stems_of(words: list[str]) -> list[str]:
    """Joints are dropped, so `web_sockets` and `websocket` have one stem."""
    stems: list[str] = stemmer("english").stemWords([word.replace("_", "") for word in words])
    return stems
