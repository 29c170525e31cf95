"""Any function's result as an answer: one sentence, a yes or a no, and the items that were asked for."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from archmate.conversation.model import Outcome, Step, has
from archmate.conversation.understanding.purposes import asks_for_places
from archmate.functions.registry import FUNCTIONS
from archmate.phrase import Phrase, counted, listed

Row = dict[str, Any]
"""As `--format json` gives it."""

_SEVERITIES = {"error": ("error", "个错误"), "warning": ("warning", "个警告"), "info": ("note", "条提示")}
_NAMES_SAID = 8
_PROSE = (".md", ".rst", ".adoc")
_NOT_SURE = Phrase("I am not sure what you want.", "我不确定你想做什么。")
_OFF_TOPIC = Phrase("That is not something Archmate does.", "这不在 Archmate 的能力范围内。")
_ONLY_PLACES = Phrase(
    "I cannot tell that without a model. These places may bear on it.", "没有模型时无法判断。以下位置可能相关。"
)


class Answer(NamedTuple):
    headline: str
    items: list[Row]
    """Each has a `name`, `kind`, `file` and `line`."""
    yes_no: str | None = None
    answered: bool = True


def answer_of(step: Step, outcome: Outcome) -> Answer:
    result = outcome.result
    if outcome.kind != "result":
        first = outcome.text.strip().partition("\n")[0]
        return Answer(first, [], answered=outcome.kind == "answer" and outcome.whole)
    if "headline" in result and outcome.function != "review":
        reached = [*result["endpoints"], *result["jobs"]] if outcome.function == "impact" else []
        items = [*result.get("items", []), *(item for item in reached if item not in result["items"])]
        asks_version = has(step.terms, "cue:version") or (
            step.arguments.get("kind") == "language" and "name" in step.arguments
        )
        is_unstated = asks_version and not any(" " in item["name"] for item in items)
        return Answer(result["headline"], items, result.get("yes_no"), result.get("answered", True) and not is_unstated)
    if step.kind in ("unsure", "off_topic"):
        return Answer(_NOT_SURE if step.kind == "unsure" else _OFF_TOPIC, [], answered=False)
    if outcome.function is None:
        return Answer("", [])
    function = FUNCTIONS[outcome.function]
    if function.module == "explain":
        return _explanation(result, step)
    if function.module == "intro" and has(step.terms, "cue:database", "cue:stack"):
        return _technology(result, only_databases=has(step.terms, "cue:database"))
    read = _READERS.get(function.module)
    answer = read(result) if read else Answer(function.summary, [])
    return answer._replace(answered=not outcome.failed)


def severity_counts(findings: Iterable[Row]) -> Phrase:
    severities = [finding["severity"] for finding in findings]
    counts = [counted(severities.count(severity), *_SEVERITIES[severity]) for severity in dict.fromkeys(severities)]
    return listed(counts, zh="，") if counts else Phrase("no findings", "没有发现问题")


def _item(row: Row, name: str, kind: str, place: Row | None = None) -> Row:
    place = row if place is None else place
    return {"name": name, "kind": kind, "file": place.get("file", ""), "line": place.get("line", 0), "source": row}


def _check(result: Row) -> Answer:
    findings = result["findings"]
    items = [_item(finding, finding["rule"], "finding") for finding in findings]
    return Answer(Phrase("The check gives {}.", "检查结果：{}。").fill(severity_counts(findings)), items)


def _endpoints(result: Row) -> Answer:
    rows = sorted(result["endpoints"], key=lambda row: row.get("application", ""))
    items = [_item(row, f"{row['method']} {row['path']}", "endpoint") for row in rows]
    return Answer(Phrase("It has {}.", "共有 {}。").fill(counted(len(items), "endpoint", "个接口")), items)


def _domain(result: Row) -> Answer:
    rows = [row for row in result["entities"] if row["kind"] == "entity"] or result["entities"]
    items = [_item(row, row["name"], "entity") for row in rows]
    counts = (
        counted(len(items), "entity", "个实体", "entities"),
        counted(len(result["relations"]), "relation", "个关系"),
    )
    return Answer(Phrase("It has {} and {}.", "共有 {}和 {}。").fill(*counts), items)


def _layers(result: Row) -> Answer:
    kind = "layer" if result["layers"] and not result.get("module") else "module"
    items = [_item(row, row["name"], kind, {}) for row in result[f"{kind}s"]]
    names = listed(item["name"] for item in items[:_NAMES_SAID])
    said = (
        Phrase("Its layers are {}.", "分层为：{}。")
        if kind == "layer"
        else Phrase("It is made of {}.", "组成部分：{}。")
    )
    return Answer(said.fill(names), items)


def _introduction(result: Row) -> Answer:
    purpose = (result["purpose"] or {}).get("text", "")
    headline = Phrase("{}: {}. {}", "{}：{}。{}").fill(result["name"], result["kind"], purpose)
    return Answer(headline, [_item(row, row["file"], "file") for row in result["read_first"]])


def _technology(result: Row, only_databases: bool) -> Answer:
    rows = [
        row for row in result["frameworks"] if not only_databases or row["used_for"].endswith(("database", "数据库"))
    ]
    if not rows:
        return Answer(
            Phrase("Its build files and imports do not show that.", "从构建文件和导入中看不出来。"), [], answered=False
        )
    headline = Phrase("It uses {}.", "使用了 {}。").fill(listed(row["name"] for row in rows[:_NAMES_SAID]))
    return Answer(headline, [_item(row, row["name"], "library", {}) for row in rows])


def _explanation(result: Row, step: Step) -> Answer:
    items = [_item(row, row["symbol"] or row["file"], "source") for row in result.get("sources", [])]
    if result.get("answer"):
        return Answer(result["answer"].partition("\n")[0], items, answered=not result["model_error"])
    is_located = not step.terms or asks_for_places(step.terms)
    is_in_prose = bool(items) and items[0]["file"].lower().endswith(_PROSE)
    if not items or not is_located or is_in_prose or (result["absent_words"] and not result["symbols"]):
        return Answer(_ONLY_PLACES, items, answered=False)
    name, place = items[0]["name"], f"{items[0]['file']}:{items[0]['line']}"
    best = place if name == items[0]["file"] else Phrase("{} in {}", "{}（{}）").fill(name, place)
    return Answer(Phrase("The best match is {}.", "最相关的是 {}。").fill(best), items)


def _trace(result: Row) -> Answer:
    items = [_item(row, row["name"], "table", row["path"][-1]) for row in result["tables"]]
    for key in ("topics", "requests", "entry_points"):
        items += [_item(row, row["name"], row["kind"], row["path"][-1]) for row in result[key]]
    nouns = (("table", "张表"), ("topic", "个消息主题"), ("request", "个对外请求"))
    counts = listed(counted(len(result[f"{noun}s"]), noun, zh) for noun, zh in nouns)
    return Answer(Phrase("{} reaches {}.", "{} 涉及 {}。").fill(result["target"], counts), items)


def _services(result: Row) -> Answer:
    links = [
        _item(row, f"{row['from']} -> {row['to']}", "link", next(iter(row["evidence"]), {})) for row in result["links"]
    ]
    counts = counted(len(result["services"]), "service", "个服务"), counted(len(links), "link", "条调用关系")
    return Answer(Phrase("It has {} and {}.", "共有 {}和 {}。").fill(*counts), links)


def _review(result: Row) -> Answer:
    items = [_item(row, row["title"], row["kind"], next(iter(row["evidence"]), {})) for row in result["risks"]]
    return Answer(result["headline"], items)


_READERS: dict[str, Callable[[Row], Answer]] = {
    "check": _check,
    "endpoints": _endpoints,
    "domain": _domain,
    "layers": _layers,
    "intro": _introduction,
    "trace": _trace,
    "services": _services,
    "review": _review,
}
