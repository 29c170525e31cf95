"""Rules on the spelling of URL paths. Base paths and the names of parameters are not checked."""

from collections.abc import Callable, Iterator

from archmate.analysis.finding import Unchecked
from archmate.analysis.rules import Check
from archmate.analysis.rules.facts import Api
from archmate.analysis.rules.outcomes import Outcome
from archmate.analysis.rules.path_advice import Advice, advice_for
from archmate.analysis.rules.path_standard import PathStandard
from archmate.analysis.rules.paths import VERSION, unseen
from archmate.analysis.rules.segments import EXTENSION, lower_words, respelled
from archmate.phrase import Phrase
from archmate.spec.model import Rule

_NOT_REST = Phrase(
    "{}: the preset leaves out web pages, examples and routes that are not REST.",
    "{}是网页、示例或非 REST 路由，预设规则不予检查。",
)
_OWN_CASE = Phrase(
    "Most paths are in {}, which is taken as the API's own style. State lowercase_hyphens() to forbid it.",
    "多数路径使用 {}，视为此 API 自己的风格。如要禁止，请声明 lowercase_hyphens()。",
)
_OWN_NUMBER = Phrase(
    "Most collections are singular, which is taken as the API's own style. State plural_collections() to forbid it.",
    "多数集合名是单数，视为此 API 自己的风格。如要禁止，请声明 plural_collections()。",
)
_OWN_ENDING = Phrase(
    "Most paths end in an extension, which is taken as the API's own style. State no_file_extensions() to forbid it.",
    "多数路径带有扩展名，视为此 API 自己的风格。如要禁止，请声明 no_file_extensions()。",
)


def _on_paths(check: Callable[[Rule, PathStandard, Advice], Iterator[Outcome]]) -> Check:
    def check_all(rule: Rule, api: Api) -> Iterator[Outcome]:
        advice = advice_for(rule, api)
        yield from unseen(rule, len(advice.standard.resources), len(api.endpoints), _NOT_REST)
        yield from check(rule, advice.standard, advice)

    return check_all


@_on_paths
def lowercase_hyphens(rule: Rule, standard: PathStandard, advice: Advice) -> Iterator[Outcome]:
    style = standard.style
    fault = Phrase("is not lower case with hyphens", "未使用小写加连字符")
    plainly = Phrase("Write it in lower case with hyphens.", "请改用小写加连字符。")
    if style != "KebabCase":
        fault = Phrase("is not in {} like most paths", "未像多数路径那样使用 {}").fill(style)
        plainly = Phrase("Write it in {}.", "请改用 {}。").fill(style)
        yield Unchecked(rule.id, _OWN_CASE.fill(style))
    for endpoint, path in standard.paths:
        if respelled(path, style) != path:
            yield advice.finding(rule, endpoint, fault, plainly)


@_on_paths
def no_file_extensions(rule: Rule, standard: PathStandard, advice: Advice) -> Iterator[Outcome]:
    if standard.keeps_extensions:
        yield Unchecked(rule.id, _OWN_ENDING)
        return
    plainly = Phrase("Let the Accept header choose the format.", "请由 Accept 请求头指定数据格式。")
    for endpoint, path in standard.paths:
        if found := EXTENSION.search(path):
            fault = Phrase("ends in the file extension {}", "以文件扩展名 {} 结尾").fill(found[0])
            yield advice.finding(rule, endpoint, fault, plainly)


@_on_paths
def no_trailing_slash(rule: Rule, standard: PathStandard, advice: Advice) -> Iterator[Outcome]:
    fault, plainly = Phrase("ends in a slash", "以斜杠结尾"), Phrase("Drop the slash.", "请去掉末尾的斜杠。")
    for endpoint, path in standard.paths:
        if path.endswith("/") and path != "/":
            yield advice.finding(rule, endpoint, fault, plainly)


@_on_paths
def versioned(rule: Rule, standard: PathStandard, advice: Advice) -> Iterator[Outcome]:
    fault, plainly = Phrase("has no version", "缺少版本号"), Phrase("Add one, such as v1.", "请加上版本号，例如 v1。")
    for endpoint, _ in standard.paths:
        if not any(map(VERSION.fullmatch, endpoint.path.split("/"))):
            yield advice.finding(rule, endpoint, fault, plainly)


@_on_paths
def plural_collections(rule: Rule, standard: PathStandard, advice: Advice) -> Iterator[Outcome]:
    if standard.keeps_singulars:
        yield Unchecked(rule.id, _OWN_NUMBER)
        return
    plainly = Phrase("Name the collection in the plural.", "请用复数命名集合。")
    for endpoint, path in standard.paths:
        segments = path.split("/")
        if singular := standard.singulars(endpoint.method, segments):
            fault = Phrase("names the collection {} in the singular", "的集合名 {} 是单数").fill(segments[singular[0]])
            yield advice.finding(rule, endpoint, fault, plainly)


@_on_paths
def no_verbs(rule: Rule, standard: PathStandard, advice: Advice) -> Iterator[Outcome]:
    plainly = Phrase(
        'Let the path name the resource, with its identifier if it is one of many, and let the method replace "{}".',
        "请让路径表示资源（多个之一则带上标识），由 HTTP 方法表达“{}”。",
    )
    for endpoint, path in standard.paths:
        segments = EXTENSION.sub("", path).split("/")
        if (at := standard.verb(endpoint.method, segments)) is not None:
            verb = lower_words(segments[at])[0]
            fault = Phrase("has the verb {} in its path", "的路径中含有动词 {}").fill(verb)
            yield advice.finding(rule, endpoint, fault, plainly.fill(verb))
