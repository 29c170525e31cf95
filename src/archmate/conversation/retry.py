"""What is left to do of a turn that was stopped, failed or cancelled."""

import json
from copy import deepcopy

from archmate.conversation.model import Outcome, Step, Turn


def unfinished_steps(turn: Turn) -> list[Step]:
    """Copies, with the arguments that the user gave. A draft that broke off is taken up where it did."""
    steps = []
    for number, step in enumerate(turn.steps):
        outcomes = [outcome for outcome in turn.outcomes if outcome.step == number]
        if not outcomes or any(map(_is_unfinished, outcomes)) or outcomes[-1].kind == "lookup":
            steps.append(deepcopy(step))
            steps[-1].arguments |= _resuming(outcomes[0]) if outcomes else {}
    return steps


def _is_unfinished(outcome: Outcome) -> bool:
    return outcome.kind == "error" or outcome.failed or not outcome.whole


def _resuming(outcome: Outcome) -> dict[str, str]:
    if outcome.function == "spec_from_document" and any(
        clause["status"] == "not_drafted" for clause in outcome.result["clauses"]
    ):
        return {"previous": outcome.result["dsl"]}
    if outcome.function == "api_generation" and not outcome.result["entities"]:
        return {"previous": json.dumps(outcome.result["openapi"], ensure_ascii=False, indent=2)}
    return {}
