"""The schema of a reply about one clause. Its slots take only what the clause says, so a model cannot invent a name."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from archmate.context.search.glossary import translations
from archmate.functions.drafting.attempts import list_of, object_of, text_up_to
from archmate.functions.standards.forms import DECLARATIONS, EVERYWHERE, FORMS, STYLES, TESTS, layer_name
from archmate.llm.structured import conforming, json_in
from archmate.spec import Spec
from archmate.spec.grammar import CHOICES

Schema = Mapping[str, Any]

_WORD = re.compile(r"(?<![\w/])(?:@?[A-Za-z_$](?:[\w$./*-]*[\w$*])?|\$)", re.ASCII)
_PATH = re.compile(r"(?<![\w/])/[\w{<][\w{}<>*./-]*(?<!\.)", re.ASCII)
_CODE = re.compile(r"(?<![\w.])[1-5]\d\d(?!\w)", re.ASCII)
_CAMEL_CASES = {"UpperCamelCase": r"upper\W?camel|pascal|大驼峰", "lowerCamelCase": r"lower\W?camel|小驼峰"}
_LETTER_CASE = r"case|camel|pascal|snake|kebab|caps|capital|upper|lower|underscore|hyphen|驼峰|[大小]写|划线|连字符"
_MAX_RULES = 4
_MAX_VALUES = 12
_MAX_DSL_CHARACTERS = 600
_MAX_TERM_CHARACTERS = 5
FIXED_CHOICES = {"declarations": DECLARATIONS, "style": STYLES, "test": TESTS}


def schema_for(text: str, earlier: Spec) -> Schema:
    """A form is on offer only if `text` can fill its slots."""
    types = slot_types(text, earlier)
    forms = [
        object_of(rule=_one_of([name]), **{slot: types[type] for slot, type in form.slots.items()})
        for name, form in FORMS.items()
        if all(types[type] for type in form.slots.values())
    ]
    return object_of(rules=list_of({"anyOf": forms}, 1, _MAX_RULES), level=_one_of(["must", "should"]))


def slot_types(text: str, earlier: Spec) -> dict[str, Schema]:
    """Empty for a type that has no value here."""
    words = _WORD.findall(text)
    layers = [*words, *map(layer_name, words), *_glosses(text)]
    methods = [method for method in CHOICES["method"] if method in map(str.upper, re.findall("[A-Za-z]+", text))]
    # One method or code is never all that an API may use, though it may add to an earlier list.
    least = {id: 2 - any(rule.id == id for rule in earlier.rules) for id in ("http-action", "status-code")}
    return {name: _one_of(choices) for name, choices in FIXED_CHOICES.items()} | {
        "style": _one_of(_styles(text)),
        "type": _one_of(word for word in words if not word.islower()),
        "word[]": _some_of(words),
        "place": _one_of(word for word in words if re.search(r"\w[./]\w", word)),
        "layer": _one_of(layers),
        "layer[]": _some_of(layers),
        "layer_or_none[]": _some_of(layers, 0),
        "ordered_layer[]": _some_of(layers, 2),
        "layer_or_everywhere": _one_of([*layers, EVERYWHERE]),
        "path[]": _some_of(_PATH.findall(text)),
        "method[]": _some_of(methods),
        "allowed_method[]": _some_of(methods, least["http-action"]),
        "allowed_code[]": _some_of(map(int, _CODE.findall(text)), least["status-code"]),
        "dsl": text_up_to(_MAX_DSL_CHARACTERS),
    }


def chosen_in(reply: str, schema: Schema) -> tuple[list[dict[str, Any]], bool]:
    """The filled forms, and whether they are only advice. Raises ValueError.

    Each is held to the form that it names, since "fits no form" would help no repair."""
    forms = {form["properties"]["rule"]["enum"][0]: form for form in schema["properties"]["rules"]["items"]["anyOf"]}
    named = list_of(object_of(rule=_one_of(forms)) | {"additionalProperties": True}, 0, len(forms))
    answer = conforming(json_in(reply), object_of(rules=named) | {"additionalProperties": True})
    return [conforming(rule, forms[rule["rule"]]) for rule in answer["rules"]], answer.get("level") == "should"


def _one_of(values: Iterable[str | int]) -> Schema:
    choices = list(dict.fromkeys(values))
    return {"type": "integer" if isinstance(choices[0], int) else "string", "enum": choices} if choices else {}


def _some_of(values: Iterable[str | int], least: int = 1) -> Schema:
    item = _one_of(values)
    count = len(item.get("enum", ()))
    return list_of(item, least, min(count, _MAX_VALUES)) if count >= max(least, 1) else {}


def _styles(text: str) -> list[str]:
    """A clause has to speak of letter case. Small models confuse the camel cases, so naming one rules out the other."""
    if not re.search(_LETTER_CASE, text, re.IGNORECASE):
        return []
    named = [style for style, names in _CAMEL_CASES.items() if re.search(names, text, re.IGNORECASE)]
    return [style for style in STYLES if style in named or not (named and style in _CAMEL_CASES)]


def _glosses(text: str) -> Iterator[str]:
    """What code calls the things that a Chinese clause names."""
    for run in re.findall(r"[^\0-\x7f]+", text):
        for start in range(len(run)):
            for end in range(start + 2, min(start + _MAX_TERM_CHARACTERS, len(run)) + 1):
                yield from translations(run[start:end])
