"""Noticing that a server cut a prompt to fit its context window. Ollama does so with no error."""

from archmate.llm.chunks import Json
from archmate.llm.request import text_of

_SMALLEST_CUT = 1000
_KEPT_TOKENS = 8
_MAX_BYTES_A_TOKEN = 7
_MIN_BYTES_A_TOKEN = 3


def was_cut(body: Json, tokens_read: int) -> bool:
    """It read fewer tokens than any tokenizer would make, or just what a window holds: about a power of two."""
    if tokens_read < _SMALLEST_CUT:
        return False
    size = sum(len(" ".join(text_of(message).split()).encode(errors="replace")) for message in body["messages"])
    window = 1 << (tokens_read + _KEPT_TOKENS).bit_length() - 1
    fills_a_window = abs(tokens_read - window) <= _KEPT_TOKENS
    return size > tokens_read * (_MIN_BYTES_A_TOKEN if fills_a_window else _MAX_BYTES_A_TOKEN)
