"""Extracting arguments from a request's text: a git URL, paths, and names from the code."""

import os
import re
from typing import NamedTuple

from archmate.languages.registry import BY_SUFFIX
from archmate.phrase import Lang, Phrase, language_of, translate

_READ_AT_EACH_END = 2000
_DOCUMENTS = (".md", ".markdown", ".txt", ".rst", ".adoc", ".docx", ".doc", ".pdf", ".html")
_SOURCES = (*(f".{suffix}" for suffix in BY_SUFFIX), ".kts", ".xml", ".json", ".yaml", ".yml")
_EXTENSION = "|".join(suffix[1:] for suffix in (".rules", *_DOCUMENTS, *_SOURCES))
_STOP = r"""\s"'`<>|*?,;()\[\]{}，。；：！？、（）【】《》「」“”‘’"""
_ALONE = r"(?<![A-Za-z0-9_./\\~@-])"
_PATH_START = r"(?:\.{1,2}[/\\]|~/|/(?=\w)|[A-Za-z]:[/\\])"
_MENTION = re.compile(
    rf"""(?P<url>{_ALONE}(?:(?i:https?|ssh|git)://|[A-Za-z0-9_.-]+@[A-Za-z0-9.-]+:(?=[\w~/]))[!#-&*-+\--:=?-Z_a-z~]+
            | (?i:file)://[^{_STOP}]+
            | {_ALONE}(?<!‘)(?:github\.com|gitlab\.com|gitee\.com|bitbucket\.org)/[!#-&\--9A-Z_a-z]+)
    | ["'`“「](?P<quoted>{_PATH_START}[^"'`”」\n]+ | [^"'`”」\n]+\.(?i:{_EXTENSION}))["'`”」]
    | (?P<path>{_ALONE}(?:{_PATH_START}[^{_STOP}]* | [A-Za-z0-9_.-]+[/\\][^{_STOP}]*
            | [A-Za-z0-9_.-]+\.(?i:{_EXTENSION})(?![A-Za-z0-9(])))
    | (?P<chinese_file>(?<![^{_STOP}])[^{_STOP}/\\]+?[^\0-\x7f]\.(?i:{_EXTENSION})(?![A-Za-z0-9]))
    | `(?P<code>[^`\s]+)`
    | (?P<word>(?<![A-Za-z0-9_])[A-Za-z_][A-Za-z0-9_]*(?:(?:\.|::|\#)[A-Za-z_][A-Za-z0-9_]+)*(?:\(\))?)""",
    re.VERBOSE,
)
_IDENTIFIER = re.compile(r"[a-z0-9][A-Z][a-z]|[A-Za-z0-9]_[A-Za-z]|\w\w(?:\.|::|#)\w|\(\)|^[A-Z][a-z]+[A-Z]")
_FILE_NAME = re.compile(rf".*?\.(?i:{_EXTENSION})(?![A-Za-z0-9./\\])")
_LEADING_VERB = re.compile(r"^(?:请|帮我|麻烦)*(?:把|将|用|按照|按|根据|依据|从|读取|解析|转换)")
_LANGUAGES = "java|kotlin|python|golang|go|typescript|javascript|node|rust|php|spring boot|spring|django"
_TECHNOLOGY = re.compile(
    rf"(?i){_LANGUAGES}|openapi|graphql|mysql|postgresql|mongodb|mybatis|git(hub|lab)|fastapi|springboot|devops|saas"
    r"|(nest|node|vue|next|react)(\.?js)?|r(abbit|ocket)mq|websocket|redis|kafka|docker|swagger|mermaid|archmate"
    r"|(camel|pascal|snake_)case|english|chinese"
)
_PROJECT_LANGUAGE = re.compile(
    rf"(?i)(\bthis |\bthe |\bour |这个|该|我们的)\s?(?:{_LANGUAGES})\s?"
    r"(?=project|repo|codebase|service|app|项目|仓库|工程|服务|系统)"
)
_REPOSITORY = "\ue000"  # holds the place of a URL or a folder
_AS_SUBJECT = re.compile(
    rf"(?i)(^|\b(?:is|does|about|introduce|describe|explain|summari[sz]e) |介绍一?下? ?){_REPOSITORY}"
    r"(?! ?(?:这个|的))(?=\W*$| ?[是用有]| do\b| about| for| use)"
)
_AS_ASIDE = re.compile(rf"(?i)(?:\b(?:in|of|for|on|at|from|under) |在)? ?{_REPOSITORY}(?: ?[里中下]?的)?")
_THIS_PROJECT = Phrase("this project", "这个项目")
_BEFORE_A_FOLDER = re.compile(r"(?i)(?:introduce|repo|repository|project|folder|介绍(?:一下)?|项目|目录|仓库):? ?$")
_STAND_INS = {
    "url": _REPOSITORY,
    "folder": _REPOSITORY,
    "rules_file": Phrase("the rules file", "规则文件"),
    "document": Phrase("this document", "这份文档"),
    "file": Phrase("this file", "这个文件"),
    "url_path": Phrase("this endpoint", "这个接口"),
    "name": Phrase("Foo", "Foo"),
}


class Mentions(NamedTuple):
    neutral: str
    """The request with its mentions left out or made plain, so that `api-gateway` in a URL does not sway the route."""
    url: str | None = None
    folder: str | None = None
    rules_file: str | None = None
    document: str | None = None
    files: tuple[str, ...] = ()
    """Source files."""
    names: tuple[str, ...] = ()
    """Entities and symbols, such as `Order` and `OrderService.cancel`."""


def find_mentions(text: str) -> Mentions:
    """Of a long paste only the two ends are read. The disk is asked only where a path's end is in doubt."""
    if len(text) > 2 * _READ_AT_EACH_END:
        text = f"{text[:_READ_AT_EACH_END]}\n{text[-_READ_AT_EACH_END:]}"
    lang = language_of(text)
    found: dict[str, list[str]] = {kind: [] for kind in _STAND_INS}
    parts, copied, position = [], 0, 0
    while match := _MENTION.search(text, position):
        kind, value = _read(match)
        start = text.index(value, match.start()) if kind else match.start()
        whole = match.lastgroup in ("quoted", "code") or not kind
        position = match.end() if whole else start + len(value)
        if kind:
            found[kind].append(value.removesuffix("()"))
        if kind and (match.lastgroup != "word" or _IDENTIFIER.search(value)):
            parts += [text[copied : match.start() if whole else start], translate(_STAND_INS[kind], lang)]
            copied = position
    url, folder, rules_file, document = (next(iter(found[kind]), None) for kind in Mentions._fields[1:5])
    files, names = (tuple(dict.fromkeys(found[kind])) for kind in ("file", "name"))
    neutral = _without_repository("".join(parts) + text[copied:], lang)
    return Mentions(neutral, url and _repository(url), folder, rules_file, document, files, names)


def _without_repository(text: str, lang: Lang) -> str:
    """Even "this project" leans to an introduction, so it stands only where the sentence is about the project."""
    text = _AS_SUBJECT.sub(rf"\1{translate(_THIS_PROJECT, lang)}", text)
    return _PROJECT_LANGUAGE.sub(r"\1", _AS_ASIDE.sub("", text)).strip()


def _read(match: re.Match[str]) -> tuple[str, str]:
    """The kind of a mention, empty if it is none, and its text."""
    value = match[match.lastgroup or 0]
    if _TECHNOLOGY.fullmatch(value):
        return "", value
    match match.lastgroup:
        case "url":
            return "url", _without_prose(value) if value.lower().startswith("file:") else value.rstrip(".:!?")
        case "code":
            return "name", value
        case "word":
            before = match.string[: match.start()].rstrip()[-1:]
            proper = value.istitle() and len(value) > 2 and (before not in ".!?" or not match.string.isascii())
            return "name" if proper or _IDENTIFIER.search(value) else "", value
        case "chinese_file":
            value = _LEADING_VERB.sub("", value)
        case "path":
            value = _without_prose(value)
    kind = _kind_of_path(value)
    return "folder" if kind == "url_path" and _BEFORE_A_FOLDER.search(match.string[: match.start()]) else kind, value


def _without_prose(path: str) -> str:
    """A path without the full stop or the Chinese words that touch its end."""
    if file_name := _FILE_NAME.match(path):
        return file_name[0]
    path = path if path.endswith("/..") else path.rstrip(".:!")
    plain = re.split(r"[^\0-\x7f]", path)[0]
    on_disk = path.removeprefix("file://")
    for cut in range(min(len(path) - len(plain), 80)):
        if os.path.isdir(os.path.expanduser(on_disk[: len(on_disk) - cut].replace("\0", ""))):
            return path[: len(path) - cut]
    return (re.split("的|这个|里|下的", path)[0] if plain.endswith(("/", "\\")) else plain) or path


def _kind_of_path(path: str) -> str:
    lower = path.lower()
    for kind, suffixes in (("rules_file", ".rules"), ("document", _DOCUMENTS), ("file", _SOURCES)):
        if lower.endswith(suffixes):
            return kind
    if re.match(r"[.~]|[A-Za-z]:|/(home|Users|srv|opt|tmp|var|mnt|work)/", path):
        return "folder"
    if os.path.isdir(path.replace("\0", "")):
        return "folder"
    # Otherwise it is more likely a route such as /orders, or a pair such as input/output.
    return "url_path" if path.startswith("/") else ""


def _repository(url: str) -> str:
    """The address to clone, also when the URL is a page inside the repository."""
    url = url if ":" in url else f"https://{url}"
    return re.sub(r"^(https?://[^/]+/[^/]+/[^?#]+?)(?:(?:/-)?/(?:tree|blob)/.*|[?#].*)$", r"\1", url)
