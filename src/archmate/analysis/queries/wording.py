"""The sentence that answers a `find` query."""

from collections.abc import Sequence

from archmate.analysis.queries.answer import Item
from archmate.analysis.queries.descriptions import is_a_description
from archmate.analysis.queries.query import Query
from archmate.phrase import Phrase, listed

_NOUNS = {
    "service": ("service", "services", "服务"),
    "module": ("module", "modules", "模块"),
    "package": ("package", "packages", "包"),
    "file": ("file", "files", "文件"),
    "symbol": ("declaration", "declarations", "声明"),
    "type": ("type", "types", "类型"),
    "function": ("function", "functions", "函数"),
    "field": ("field", "fields", "字段"),
    "endpoint": ("endpoint", "endpoints", "接口"),
    "request": ("outgoing request", "outgoing requests", "对外请求"),
    "job": ("job", "jobs", "任务"),
    "consumer": ("consumer", "consumers", "消费者"),
    "topic": ("topic", "topics", "消息主题"),
    "entity": ("entity", "entities", "实体"),
    "table": ("table", "tables", "表"),
    "library": ("library", "libraries", "库"),
    "language": ("language", "languages", "语言"),
    "cycle": ("cycle", "cycles", "循环依赖"),
    "test": ("test file", "test files", "测试文件"),
}
ROLE_NAMES = {
    "controller": Phrase("controller", "控制器"),
    "service": Phrase("service class", "服务类"),
    "repository": Phrase("repository", "数据访问类"),
    "entity": Phrase("entity", "实体"),
    "test": Phrase("test", "测试"),
    "generated": Phrase("generated file", "生成代码"),
}
_RELATIONS = {
    "uses": Phrase("using {}", "依赖 {}"),
    "used-by": Phrase("used by {}", "被 {} 使用"),
    "imports": Phrase("importing {}", "导入 {}"),
    "imported-by": Phrase("imported by {}", "被 {} 导入"),
    "holds": Phrase("holding or being given {}", "持有或注入 {}"),
    "held-by": Phrase("held by or injected into {}", "被 {} 持有或注入"),
    "calls": Phrase("calling {}", "调用 {}"),
    "called-by": Phrase("called by {}", "被 {} 调用"),
    "implements": Phrase("implementing or extending {}", "实现或继承 {}"),
    "implemented-by": Phrase("implemented or extended by {}", "被 {} 实现或继承"),
    "reads": Phrase("reading {}", "读取 {}"),
    "read-by": Phrase("read by {}", "被 {} 读取"),
    "writes": Phrase("writing {}", "写入 {}"),
    "written-by": Phrase("written by {}", "被 {} 写入"),
    "publishes": Phrase("publishing to {}", "向 {} 发布消息"),
    "published-by": Phrase("published to by {}", "由 {} 发布"),
    "consumes": Phrase("consuming {}", "消费 {}"),
    "consumed-by": Phrase("consumed by {}", "被 {} 消费"),
    "related-to": Phrase("related to {}", "与 {} 有关联"),
    "points-to": Phrase("with a key to {}", "有外键指向 {}"),
    "pointed-to-by": Phrase("that {} has a key to", "被 {} 的外键指向"),
    "handles": Phrase("handling {}", "处理 {}"),
    "maps": Phrase("mapped to {}", "与 {} 对应"),
    "owned-by": Phrase("used by {} alone", "仅被 {} 使用"),
}
_CONDITIONS = {
    "protected": Phrase("refusing anonymous callers", "需要认证"),
    "open": Phrase("open to anonymous callers", "无需认证"),
    "unknown": Phrase("of unknown access", "无法确定是否需要认证"),
    "writing": Phrase("with a method that may write", "可能写入数据"),
    "own": Phrase("built here", "由此仓库构建"),
    "shared": Phrase("used by several services or modules", "被多个服务或模块使用"),
    "tests": Phrase("with no test", "没有测试"),
    "users": Phrase("that nothing is seen to use", "未发现使用者"),
    "endpoint": Phrase("matching no endpoint", "没有对应接口"),
}
_RANKS = {
    "size": Phrase("largest", "最大"),
    "users": Phrase("most used", "被使用最多"),
    "uses": Phrase("most dependent", "依赖最多"),
    "changes": Phrase("most often changed", "改动最频繁"),
    "endpoints": Phrase("largest by endpoints among the", "接口最多"),
    "fields": Phrase("largest by fields among the", "字段最多"),
    "methods": Phrase("largest by methods among the", "方法最多"),
    "types": Phrase("largest by types among the", "类型最多"),
    "files": Phrase("largest by files among the", "文件最多"),
}
_NAMED = 5
ANYTHING = Phrase("anything", "任何对象")


def number_of(count: int, kind: str) -> Phrase:
    singular, plural, chinese = _NOUNS[kind]
    return Phrase(f"{count:,} {singular if count == 1 else plural}", f"{count:,} 个{chinese}")


def noun_of(kind: str) -> Phrase:
    return Phrase(_NOUNS[kind][0], _NOUNS[kind][2])


def any_of(kind: str) -> Phrase:
    return Phrase(f"any {_NOUNS[kind][0]}", f"任一{_NOUNS[kind][2]}")


def namesakes(headline: Phrase, places: Sequence[str]) -> Phrase:
    """The headline, with the word that it covers several things of one name."""
    said = Phrase("{} ({} things bear that name: {}).", "{}（同名的共有 {} 个：{}）。")
    sentence = Phrase(headline.removesuffix("."), headline.zh.removesuffix("。"))
    return said.fill(sentence, len(places), some_of(places))


def some_of(names: Sequence[str]) -> Phrase:
    """The first few, and how many more there are."""
    if len(names) <= _NAMED:
        return listed(names)
    return Phrase("{} and {:,} more", "{} 等（另有 {:,} 个）").fill(listed(names[:_NAMED]), len(names) - _NAMED)


def headline(query: Query, target: str, within: str, items: Sequence[Item], total: int, *, is_sure: bool) -> Phrase:
    sought = _description(query, target, within, total)
    names = some_of(list(dict.fromkeys(_brief(item, query) for item in items)))
    if not total and query.without == "users":
        sentence = Phrase("no unused {} were found.", "没有发现无人使用的{}。")
        sentence = sentence.fill(_description(query._replace(without=None), target, within, total))
    elif not total:
        said = Phrase("there are no {}.", "没有{}。") if is_sure else _NONE_SEEN
        sentence = said.fill(sought)
    elif query.rank == "size" and total == 1 and query.within:
        sentence = Phrase("{0} has {1}.", "{0} 有 {1}。").fill(items[0].name, items[0].detail)
    elif total == 1 and items[0].name == within and query == Query(query.kind, within=query.within):
        return Phrase("{} is declared at {}:{}.", "{} 定义在 {}:{}。").fill(within, items[0].file, items[0].line)
    elif query.rank:
        sentence = Phrase("the {} {}: {}.", "{}的{}：{}。").fill(_RANKS[query.rank], sought, names)
    else:
        is_open = not (is_sure or query.negate or query.without or query.kind == "library")
        said = Phrase("there {0} at least {1:,} {2}", "{2}至少有 {1:,} 个") if is_open else _COUNT
        count = said.fill("is" if total == 1 else "are", total, sought)
        sentence = Phrase("{}.", "{}。") if query.answer == "count" else Phrase("{}: {}.", "{}：{}。")
        sentence = sentence.fill(count, names)
    if query.answer == "yes-no":
        return (Phrase("Yes, {}", "是的，{}") if total else Phrase("No, {}", "否，{}")).fill(sentence)
    return Phrase(sentence[0].upper() + sentence[1:], sentence.zh)


_COUNT = Phrase("there {0} {1:,} {2}", "{2}有 {1:,} 个")
_NONE_SEEN = Phrase("the code that could be read shows no {}.", "在能够解析的代码中，没有发现{}。")


def _brief(item: Item, query: Query) -> str:
    if query.rank or query.kind == "cycle":
        return Phrase("{} ({})", "{}（{}）").fill(item.name, item.detail)
    return item.name


def _description(query: Query, target: str, within: str, total: int) -> Phrase:
    """Such as "DELETE endpoints in portal writing Item"."""
    singular, plural, chinese = _NOUNS[query.kind]
    before = f"{query.method or query.level} " if query.method or query.level else ""
    zh_before = f"{query.method} " if query.method else f"{_NOUNS[query.level][2]}级" if query.level else ""
    noun = Phrase(before + (singular if total == 1 else plural), zh_before + chinese)
    clauses: list[str] = []
    if query.role:
        clauses.append(Phrase("in the role of {}", "属于{}").fill(ROLE_NAMES[query.role]))
    if query.among:
        clauses.append(Phrase("among those {:,}", "在这 {:,} 项之中").fill(len(query.among)))
    if query.name and is_a_description(query.name):
        clauses.append(Phrase("described as {}", "说明中提到“{}”").fill(query.name))
    elif query.name:
        clauses.append(Phrase("named like {}", "名称匹配 {} ").fill(query.name))
    if query.outside:
        clauses.append(Phrase("outside {}", "位于 {} 之外").fill(query.outside.rpartition(":")[2]))
    if query.path:
        clauses.append(Phrase("with a path like {}", "路径匹配 {} ").fill(query.path))
    if query.tag in _CONDITIONS:
        clauses.append(_CONDITIONS[query.tag])
    elif query.tag:
        clauses.append(Phrase("marked {}", "标记为 {} ").fill(query.tag))
    if query.relation:
        relation = _RELATIONS[query.relation].fill(target)
        if query.transitive:
            relation = Phrase("{} directly or not", "直接或间接{}").fill(relation)
        clauses.append(Phrase("not {}", "未{} ").fill(relation) if query.negate else Phrase("{}", "{} ").fill(relation))
    clauses += [_CONDITIONS[condition] for condition in (query.access, query.without) if condition]
    if within:
        noun_in = Phrase("{} in {}", "{}").fill(noun, within)
        place = Phrase("", "{} 中").fill(within)
    else:
        noun_in, place = noun, Phrase("", "")
    if not clauses:
        return Phrase(noun_in, f"{place.zh}的{noun.zh}" if within else noun.zh)
    return Phrase(f"{noun_in} {listed(clauses)}", f"{place.zh}{listed(clauses).zh}的{noun.zh}")
