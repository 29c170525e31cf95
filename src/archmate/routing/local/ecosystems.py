"""Which programming languages a request is about. To the encoder, a question on Java is much like one on Python."""

import re
from functools import cache
from pathlib import Path


def languages_in(text: str) -> set[str]:
    return {language for language, pattern in _patterns().items() if pattern.search(text)}


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    lines = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines()
    rows = (line.split(": ") for line in lines if not line.startswith("#"))
    return {language: re.compile("|".join(map(_mention, names.split(", ")))) for language, names in rows}


def _mention(name: str) -> str:
    spelling = f"(?i:{re.escape(name)})" if name.islower() else re.escape(name)
    return f"(?<![A-Za-z]){spelling}s?(?![A-Za-z+#])"
