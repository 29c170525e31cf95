"""Extracting JSON from a model's reply."""

import json
import re
from collections.abc import Mapping
from typing import Any

_MAX_STARTS = 20


def json_in(text: str) -> Any:
    """The largest JSON object or array in the text, be it bare, fenced or among prose. Raises ValueError."""
    decoder, opening = json.JSONDecoder(strict=False), re.compile(r"[{\[]")
    found, problem, position = [], "", 0
    for _ in range(_MAX_STARTS):
        if not (start := opening.search(text, position)):
            break
        try:
            value, position = decoder.raw_decode(text, start.start())
            found.append((position - start.start(), value))
        except json.JSONDecodeError as error:
            # What lies inside broken JSON is a fragment, and must not pass for the whole.
            position = max(error.pos, start.end())
            if position - start.start() > 8:
                problem = f" ({error})"
                found.append((len(text) - start.start(), None))
                break
        except RecursionError:
            raise ValueError("The JSON is nested too deeply.") from None
    _, value = max(found, key=lambda candidate: candidate[0], default=(0, None))
    if value is None:
        raise ValueError(f"The reply holds no valid JSON{problem}.")
    return value


def conforming(value: Any, schema: Mapping[str, Any]) -> Any:
    from jsonschema import Draft202012Validator

    errors = sorted(Draft202012Validator(schema).iter_errors(value), key=lambda error: error.json_path)
    if errors:
        raise ValueError(" ".join(f"{error.json_path}: {error.message[-300:]}." for error in errors[:5]))
    return value
