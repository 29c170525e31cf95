"""The parts of each language's standard library that paths and route tables are built with."""

import posixpath
import re
from collections.abc import Callable
from contextlib import suppress
from functools import reduce

from archmate.extractors.http.values import (
    MAX_LENGTH,
    UNREAD,
    External,
    Unknown,
    Unset,
    Value,
    flat,
    is_known,
    name_of,
    pairs,
)

CallBack = Callable[[Value, list[Value]], Value]

_SETTING_WITH_DEFAULT = (
    r"(^|\.)(getenv|environ\.get|environ\.setdefault|getProperty|getOrDefault|env|env\.(str|get)|config)$"
)
_KEEPS_ITS_ARGUMENT = {
    "str", "string", "String", "list", "tuple", "set", "Set", "sorted", "frozenset", "Object.freeze", "Array.from",
    "Promise.resolve", "Promise.all", "util.promisify", "__importDefault", "__importStar", "_interopRequireDefault",
}  # fmt: skip
_MAKES_A_LIST = r"(^|\.)((mutableL|l|arrayL)istOf|setOf|arrayOf|asList|(List|Set|Stream)\.of)$"
_STRING_METHODS: dict[str, Callable[..., Value]] = {
    **dict.fromkeys(["lower", "toLowerCase", "lowercase", "ToLower"], str.lower),
    **dict.fromkeys(["upper", "toUpperCase", "uppercase", "ToUpper"], str.upper),
    **dict.fromkeys(["strip", "trim", "Trim", "TrimSpace"], str.strip),
    **dict.fromkeys(["rstrip", "trimEnd", "TrimRight"], str.rstrip),
    **dict.fromkeys(["lstrip", "trimStart", "TrimLeft"], str.lstrip),
    **dict.fromkeys(["removesuffix", "removeSuffix", "TrimSuffix"], str.removesuffix),
    **dict.fromkeys(["removeprefix", "removePrefix", "TrimPrefix"], str.removeprefix),
    **dict.fromkeys(["toString", "String", "intern"], str),
    **dict.fromkeys(["replaceAll", "ReplaceAll"], str.replace),
    **dict.fromkeys(["split", "Split"], lambda text, *separator: [*text.split(*separator)]),
}


def concatenate(parts: list[Value]) -> Value:
    if any(isinstance(part, list) for part in parts):
        return [item for part in parts for item in (part if isinstance(part, list) else [part])][:MAX_LENGTH]
    parts = [_verb(part) for part in parts]
    for part in parts:
        if not isinstance(part, str | int | float):
            return Unknown(name_of(part))
    text = "".join(map(str, parts))
    return text if len(text) <= MAX_LENGTH else Unknown("a very long string")


def reads_environment(value: Value) -> bool:
    return isinstance(value, External) and bool(
        re.search(r"(?i)^process\.env\.|getenv$|LookupEnv$|environ", value.name)
    )


def library_call(call: External) -> Value:
    """What a call to the standard library gives, or the call itself if that is not known."""
    name, arguments = call.name.removeprefix("node:"), call.arguments
    first = arguments[0] if arguments else None
    if "default" in call.keywords and re.search(rf"{_SETTING_WITH_DEFAULT}|\.Field$", name):
        return call.keywords["default"]
    if len(arguments) == 2 and re.search(_SETTING_WITH_DEFAULT, name):
        return arguments[1]
    if name in ("flag.String", "github.com/spf13/pflag.String") and len(arguments) == 3:
        return arguments[1]
    if name == "cmp.Or":
        return next(filter(is_known, arguments), call)
    if arguments and (name in _KEEPS_ITS_ARGUMENT or re.fullmatch(r"pydantic.*\.Field", name)):
        return first
    if re.search(_MAKES_A_LIST, name):
        return list(arguments)
    if name == "append":
        return [*(first if isinstance(first, list) else [first] * _may_have_items(first)), *arguments[1:]][:MAX_LENGTH]
    if name in ("Map", "Object.fromEntries") and isinstance(first, list | None):
        return {key_of(pair[0]): pair[1] for pair in first or () if isinstance(pair, list) and pair[1:]}
    if name == "dict" and not arguments:
        return dict(call.keywords)
    if name in ("fmt.Sprintf", "String.format") and isinstance(first, str):
        return _filled(first, r"%[svd]()", arguments[1:], {})
    if re.fullmatch(r"(os\.|posix)?path(\.posix)?\.([jJ]oin|resolve)", name) and arguments:
        joined = concatenate([piece for argument in arguments for piece in (argument, "/")][:-1])
        return posixpath.normpath(re.sub("/+", "/", joined)) if isinstance(joined, str) else call
    if name in ("path.basename", "path.parse", "path.extname") and isinstance(first, str):
        base = posixpath.basename(first)
        stem, extension = posixpath.splitext(base)
        if name == "path.basename":
            return _string_method(base, "removesuffix", arguments[1:] or [""], {})
        return extension if name == "path.extname" else {"name": stem, "ext": extension, "base": base}
    if name.startswith("strings.") and isinstance(first, str):
        return _string_method(first, call.simple_name, arguments[1:], {})
    if name in ("Object.values", "Object.keys", "Object.entries") and isinstance(first, dict):
        return _dict_method(first, call.simple_name, [])
    if name == "Object.assign" and isinstance(first, dict):
        for other in arguments[1:]:
            first.update(other if isinstance(other, dict) else {} if is_known(other) else {UNREAD: other})
        return first
    return call


def _may_have_items(start: Value) -> bool:
    """A bare name that nothing declares is a named result, which starts empty."""
    if isinstance(start, External):
        return "." in start.name
    return isinstance(start, Unknown) and not isinstance(start, Unset)


def key_of(value: Value) -> str:
    return str(value) if isinstance(value, str | int) else UNREAD


def method_call(owner: Value, name: str, arguments: list[Value], keywords: dict[str, Value], back: CallBack) -> Value:
    bounds = [argument for argument in arguments if isinstance(argument, int)]
    if name == "slice" and isinstance(owner, str | list) and bounds == arguments:
        start, end, *_ = [*bounds, None, None]
        return owner[start:end]
    if isinstance(owner, str):
        return _string_method(owner, name, arguments, keywords)
    if isinstance(owner, dict) and name in ("forEach", "map") and arguments:
        return [back(arguments[0], [value, key]) for key, value in pairs(owner)]
    if isinstance(owner, dict):
        return _dict_method(owner, name, arguments)
    if not isinstance(owner, list):
        return Unknown(name)
    if name in ("forEach", "map", "flatMap", "filter") and arguments:
        results = [back(arguments[0], [item]) for item in list(owner)]
        return owner if name == "filter" else results
    if name == "reduce" and len(arguments) == 2:
        return reduce(lambda total, item: back(arguments[0], [total, item]), list(owner), arguments[1])
    if name in ("append", "push", "add", "extend", "addAll", "insert", "unshift"):
        owner += flat(*arguments[name == "insert" :])[: MAX_LENGTH - len(owner)] if name != "append" else arguments
    elif name == "concat":
        return concatenate([owner, *arguments])
    elif name == "join":
        return _string_method(str(arguments[0]) if arguments else ",", name, [owner], {})
    return owner if name in ("sort", "flat", "copy", "toList", "stream", "reverse") else Unknown(name)


def _string_method(text: str, name: str, arguments: list[Value], keywords: dict[str, Value]) -> Value:
    if name in ("format", "formatted"):
        return _filled(text, r"(?:%[sd]|\{(\w*)\})", arguments, keywords)
    if name == "concat":
        return concatenate([text, *arguments])
    if name == "join" and arguments and isinstance(arguments[0], list):
        return concatenate([piece for item in arguments[0] for piece in (item, text)][:-1])
    match name, arguments:
        case "replace", [External("RegExp", [str(pattern), *flags]), str(new)] if "$" not in new:
            return _replaced(text, pattern, "".join(map(str, flags)), new)
    if name == "replace" and len(arguments) == 2 and isinstance(arguments[0], str) and text.count(arguments[0]) < 2:
        name = "replaceAll"  # languages differ over a second match
    if name in _STRING_METHODS and all(isinstance(argument, str) for argument in arguments):
        try:
            result = _STRING_METHODS[name](text, *arguments)
            return concatenate([result]) if isinstance(result, str) else result
        except (TypeError, ValueError):
            pass
    return Unknown(name)


def _replaced(text: str, pattern: str, flags: str, new: str) -> Value:
    """Only by a short regex with no repetition, which cannot take long."""
    if len(pattern) <= 30 and not re.search(r"[*+{]|\[\[|--|&&|~~|\|\|", pattern) and flags in ("", "g"):
        with suppress(re.error):
            return concatenate([re.sub(pattern, lambda _: new, text, count=0 if flags else 1)])
    return Unknown("replace")


def _dict_method(entries: dict[str, Value], name: str, arguments: list[Value]) -> Value:
    if name == "get" and arguments and isinstance(arguments[0], str):
        return entries.get(arguments[0], arguments[1] if len(arguments) > 1 else Unknown(arguments[0]))
    if name == "set" and len(arguments) == 2:
        entries[key_of(arguments[0])] = arguments[1]
        return entries
    if name in ("items", "entries"):
        return [[key, value] for key, value in pairs(entries)]
    if name in ("keys", "values"):
        return [key for key, _ in pairs(entries)] if name == "keys" else [*entries.values()]
    return Unknown(name)


def _filled(template: str, blank: str, arguments: list[Value], keywords: dict[str, Value]) -> Value:
    values = {str(index): value for index, value in enumerate(arguments)} | keywords
    pieces: list[Value] = []
    for index, piece in enumerate(re.split(blank, template)):
        pieces.append(values.get(piece or str(index // 2), Unknown(template)) if index % 2 else piece)
    return concatenate(pieces)


def _verb(value: Value) -> Value:
    if not is_known(value) and name_of(value).startswith("http.Method"):
        return name_of(value).removeprefix("http.Method").upper()
    return value
