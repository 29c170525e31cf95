"""The names under which the page saves a result's diagrams and drafts."""

import re
from collections.abc import Iterable
from itertools import count
from pathlib import PurePosixPath

from archmate.conversation.model import Outcome
from archmate.files import RULES_FILE
from archmate.functions.drafting.dsl import statements_of
from archmate.functions.registry import FUNCTIONS
from archmate.ui.blocks import Block, Code, Figure

_MAX_STEM = 80


def file_names(outcome: Outcome, blocks: Iterable[Block], repository: str) -> list[str | None]:
    """One for each figure and block of code, in order. An excerpt of the source has none."""
    if outcome.result is None:
        return []
    function = FUNCTIONS.get(outcome.function or "")
    subject = _design_name(outcome) if outcome.function == "design_system" else repository
    stem, drawn = stem_of(subject, function.module if function else ""), count(1)
    return [
        f"{stem}{f'-{number}' if (number := next(drawn)) > 1 else ''}.svg"
        if isinstance(block, Figure)
        else _draft_name(outcome, block)
        for block in blocks
        if isinstance(block, Figure | Code)
    ]


def stem_of(*parts: str) -> str:
    words = re.findall(r"[^\W_]+", " ".join(parts).lower())
    return "-".join(dict.fromkeys(words))[:_MAX_STEM] or "archmate"


def _draft_name(outcome: Outcome, code: Code) -> str | None:
    match outcome.function:
        case "spec_from_document":
            return RULES_FILE
        case "design_system":
            return f"{stem_of(_design_name(outcome), 'design')}.rules"
        case "api_generation" if code.language == "yaml":
            return f"{stem_of(outcome.result['openapi']['info']['title'])}.openapi.yaml"
        case "api_generation":
            return f"handlers{PurePosixPath(outcome.result['handler']['file']).suffix}"
    return None


def _design_name(design: Outcome) -> str:
    return next((statement.values[0] for statement in statements_of(design.result["dsl"]) if statement.values), "")
