"""The paragraph in which a README says what the project is."""

import re
from collections.abc import Iterator
from html import unescape
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from archmate.analysis.readme import readme_of
from archmate.graph.codebase import Codebase
from archmate.phrase import Phrase

_READ, _MAX_LENGTH = 30_000, 320
_ABOUT = re.compile(r"(?i)\b(about|overview|introduction|description|what( i|.)s|goal|purpose)\b|简介|介绍|概述|是什么")
_OTHER_TOPIC = re.compile(
    r"(?i)install|getting started|quick ?start|usage|licen[sc]e|contribut|sponsor|require|prerequis|set ?up|\brun|"
    r"build|\btest|config|deploy|change ?log|support|thank|how to|contents|project structure|^development$|"
    r"安装|使用|启动|部署|赞助|提示|交流|许可|环境|目录"
)
_ASIDE = re.compile(r"(?i)sponsor|赞助|^\W*(note|notice|warning)\b")
"""A heading over sponsors or an announcement, which has headings of its own."""
_FIRST_STEPS = re.compile(r"(?i)quick ?start|getting started|install(ation)?|usage|set ?up|安装|快速开始")
_LESSON = re.compile(r"(?i)(understanding|getting|running|using|building|how|why|if|in case|steps)\b")
_DEFINITION = re.compile(
    r"(?i)\b(is an?(?! joint | work in )|aims (to|at)|provides|implements|lets you)\b|"
    r"^an? [\w/ -]{3,60} (that|which|for) |是一|是基于|致力于|旨在"
)
_NAMED_DEFINITION = re.compile(
    r"(?!This|It|There|Here)(?:[A-Z][\w.-]* ){1,3}is an? .*\b(application|service|library|framework|tool)\b"
)
_BOILERPLATE = re.compile(
    r"(?i)^(\.\. |:\w+:|see |\(?\*|note\b|warning\b|disclaimer|please |read |check out|if you|"
    r"for more|click |\[!|copyright)|"
    r"translation|bootstrapped with|was generated (with|using)|table of contents|a star\b|sponsor|tidelift|"
    r"licensed under|screenshots by|for questions|bug reports|pull requests|prs? and issues|"
    r"简体中文|欢迎.{0,6}(star|加入)|点个|扫码|交流群|优惠"
)
_POINTER = re.compile(r"(?i).{0,120}(\b(here|url|link)\W*$|\bcan be found\b)")
"""It sends the reader elsewhere."""
_ADDRESSES_THE_READER = re.compile(r"(?i)[^.。]*[!！?？]\W*$|\W*(welcome|I|my|欢迎)\b|[^。]{0,8}我(?!们)")
"""A slogan, a question, a greeting or the author's own story."""
_NOTICE = re.compile(
    r"(?i)\W*(\w+ )?(note|notice|update|announcement|attention|important|news)\W*:|"
    r"\W*\w{0,4}(声明|公告|注意|通知)\w{0,2}[:：]|"
    r"[^.]*\b(no longer|not) (being |actively )*maintained|[^.]*\b(is|been) (deprecated|archived)\b"
)
_CHINESE = re.compile("[\u4e00-\u9fff]")
_ROW_OF_LINKS = re.compile(r"(?s)<br ?/?>\s*<a .*")
_ADDRESS = re.compile(r"https?://[!-~]+")
_SIGNPOST = re.compile(r"(?i)[^.。]{0,40}[:：] ?https?://[!-~]+$|.{0,20}(password|账号|密码) ?[:：]")
"""A label for an address, or the way to sign in there."""


class Purpose(NamedTuple):
    text: str
    file: str
    line: int


class _Passage(NamedTuple):
    heading: str
    """Empty under the title."""
    text: str
    line: int


def purpose_of(codebase: Codebase) -> Purpose | None:
    """In the project's own words, and from its Chinese README too where it has one."""
    path, readme = readme_of(codebase.repository)
    readme = _from_asciidoc(readme) if path.lower().endswith((".adoc", ".asciidoc")) else readme
    name = codebase.repository.name
    is_described = any(manifest.description.strip() and not manifest.folder for manifest in codebase.manifests)
    if found := _best(readme, name, has_rival=is_described):
        chinese = _best(readme_of(codebase.repository, "zh", "cn")[1], name, has_rival=False) or found
        return Purpose(Phrase(_shortened(found.text), _shortened(chinese.text)), path, found.line)
    for manifest in sorted(codebase.manifests, key=lambda manifest: bool(manifest.folder)):
        if manifest.description.strip() and (not manifest.folder or _is_named_in(manifest.name, readme)):
            return Purpose(_shortened(" ".join(manifest.description.split())), manifest.file, 0)
    title = re.match(r"# ((?:[\w,.&-]+ ){2,12}[\w.]+)", readme)
    return Purpose(title[1], path, 1) if title else None


def _from_asciidoc(text: str) -> str:
    """As Markdown, line for line."""
    text = re.sub(r"(?m)^(=+) ", lambda found: f"{'#' * len(found[1])} ", text)
    text = re.sub(r"(?m)^(:[\w!-]+:|//|\[|ifn?def::|endif::|toc::|include::).*|image::?\S+\[[^\]\n]*\]", "", text)
    text = re.sub(r"(?:link:|(?=https?:))([^\s\[]+)\[([^\]\n]+)\]", r"[\2](\1)", text)
    return re.sub(r"(?m)^----+$", "```", text)


def _is_named_in(package: str, readme: str) -> bool:
    """Whether this package of a workspace is the one that the README's title and badges present."""
    heading = readme.lstrip().partition("\n")[0].lower()
    return (
        len(package) > 2
        and re.search(rf"(?:^#+ |/(?:package|project)/){re.escape(package.lower())}(?![\w/-])", heading) is not None
    )


def _best(readme: str, name: str, *, has_rival: bool) -> _Passage | None:
    """A passage under some other heading will do only where nothing else describes the project."""
    prose = [passage for passage in _passages(readme[:_READ]) if _is_prose(passage.text)]
    passages = [passage for passage in prose if not _OTHER_TOPIC.search(passage.heading)][:6]

    def merit(position: int) -> float:
        heading, text, _ = passages[position]
        topic = 1.5 if _ABOUT.search(heading) else -2 if heading else 0
        leads_in = text.endswith((":", "："))
        defines = " is a" in text[:120] if leads_in else _DEFINITION.search(text[:120])
        form = 3 if defines else -3 if leads_in else 0
        form -= 3 * (not defines and bool(_ADDRESSES_THE_READER.match(text)))
        distance = min(position, 2) if _ABOUT.search(heading) else position
        return topic + form + 3 * text.lower().startswith(f"{name.lower()} is a") - distance

    best = max(range(len(passages)), key=merit, default=None)
    definition = next((passage for passage in prose if _NAMED_DEFINITION.match(passage.text)), None)
    least = -1 if definition or has_rival else -2
    return passages[best] if best is not None and merit(best) >= least else definition


def _passages(readme: str) -> Iterator[_Passage]:
    """Paragraphs outside lists and tables, under the first few headings."""
    tokens = MarkdownIt("commonmark").enable("table").parse(readme)
    heading, headings, list_depth = "", 0, 0
    aside_level = ""
    for before, token in zip([None, *tokens], tokens, strict=False):
        line = token.map[0] + 1 if token.map else 0
        opened_by = before.type if before and token.type == "inline" else ""
        if token.type.startswith("list_item"):
            list_depth += token.nesting
        elif before and opened_by == "heading_open":
            if aside_level and before.tag > aside_level:
                continue
            if aside_level := before.tag if _ASIDE.search(token.content) else "":
                continue
            text, headings = _plain(token), headings + 1
            is_long = len(re.sub(r"\(.*?\)", "", text)) > 60 or (headings == 1 and len(_CHINESE.findall(text)) >= 10)
            is_tagline = is_long and not _LESSON.match(text)
            is_title = headings == 1 and not _ABOUT.search(text) and not _FIRST_STEPS.fullmatch(text)
            heading = "" if is_tagline or is_title else text
            if is_tagline:
                yield _Passage("", text, line)
        elif token.type == "hr":
            aside_level = ""
        elif list_depth or headings > 6 or aside_level:
            continue
        elif opened_by == "paragraph_open":
            yield _Passage(heading, _plain(token), line)
        elif token.type == "html_block" and not token.content.lstrip().startswith(
            ("<!--", "<table", "<script", "<style")
        ):
            for part in re.split(r"</(?:p|h\d|div)>", token.content):
                if _outside_links(html := _ROW_OF_LINKS.sub("", part)) > 20:
                    yield _Passage(heading, " ".join(unescape(re.sub(r"<[^<>]*>", "", html)).split()), line)


def _outside_links(html: str) -> int:
    return sum(len(re.sub(r"<[^<>]*>|\s", "", piece.partition("<a ")[0]).encode()) for piece in html.split("</a>"))


def _plain(inline: Token) -> str:
    """The text, or nothing if it is only a row of links."""
    text, unlinked, in_link = "", "", 0
    for child in inline.children or ():
        in_link += child.nesting if child.tag == "a" else 0
        piece = child.content if child.type in ("text", "code_inline") else " " * child.type.endswith("break")
        text, unlinked = text + piece, unlinked + ("" if in_link else piece)
    return " ".join(text.split()) if 4 * sum(map(str.isalpha, unlinked)) >= len(text) else ""


def _is_prose(text: str) -> bool:
    chinese = len(_CHINESE.findall(text))
    is_sentence = len(_ADDRESS.sub("", text).split()) >= 4 or chinese >= 8
    only_points = _SIGNPOST.match(text) or (_POINTER.match(text) and not _DEFINITION.search(text))
    return is_sentence and not (_BOILERPLATE.search(text) or _NOTICE.match(text)) and not only_points


def _shortened(text: str) -> str:
    if len(text) <= _MAX_LENGTH:
        return text.rstrip(":：")
    end = max((stop.start() for stop in re.finditer(r"(?<!\.\w)\. |。", text[:_MAX_LENGTH])), default=0)
    return text[: end + 1] if end > 40 else text[:_MAX_LENGTH].rstrip() + "…"
