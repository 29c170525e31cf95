"""Token counts without a tokenizer, since every model has its own."""


def estimate_tokens(text: str) -> int:
    """A third of the UTF-8 length: generous for English and code, and close for Chinese."""
    return -(-len(text.encode(errors="replace")) // 3)
