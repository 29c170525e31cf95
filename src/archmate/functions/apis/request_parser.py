"""Which entities and operations a request names, and whether it asks for anything more."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple, get_args

from archmate.extractors.storage import Entity
from archmate.functions.apis.names import chinese_nouns, key_of, keys_of, lower_words
from archmate.functions.mentions import find_mentions

Action = Literal["list", "create", "read", "update", "delete"]
ACTIONS: tuple[Action, ...] = get_args(Action)

_VERBS: dict[tuple[Action, ...], str] = {
    ("list",): "list listing 列表 列出",
    ("create",): "create creating creation add adding 创建 新建 新增 添加 增加",
    ("read",): "get getting fetch fetching retrieve retrieving view viewing details 详情 获取 查看",
    ("list", "read"): "read reading query 查询",
    ("update",): "update updating edit editing modify modifying put patch 更新 修改 编辑",
    ("delete",): "delete deleting deletion remove removing 删除 移除",
    ACTIONS: "crud manage managing management 增删改查 增删查改 增查改删 管理",
}
_ACTIONS_OF = {word: actions for actions, words in _VERBS.items() for word in words.split()}
_API = frozenset(
    lower_words(
        "api apis endpoint endpoints rest restful route routes resource resources operation operations openapi open "
        "swagger spec specification interface interfaces contract definition crud "
        "接口 端点 增删改查 增删查改 资源 路由 文档 "
    )
)
_JOINING = frozenset(lower_words("and or plus 和 与 及 以及 跟"))
_FILLING = frozenset(
    lower_words(
        "already app application appropriate aren correct currently draw exist hi implemented isn proper required "
        "service system thanks up what whatever "
        "a all also an any are as available based basic be build by can class code codebase complete completing "
        "consistent convention conventions could current define design do does doesn document draft each entities "
        "entity every existing expose field fields fill follow following follows for from full generate give has "
        "have help http i id implement in is it its json just kindly lack lacking lacks let like ll make matching "
        "me missing model models my need needed needs new not object objects of on one only our out over paginated "
        "pagination please produce project propose provide real record records remaining repo repository rules s "
        "scaffold set should show simple single so some standard still style suggest t table that the their them "
        "these this through to us use using usual want we which with would write yaml yet you 3 1 d "
        "请 帮 帮我 帮忙 我 我们 你 给 为 对 针对 把 将 生成 设计 起草 编写 写 定义 做 来 出 加 加上 补 补全 "
        "补齐 补充 补上 完善 实现 提供 需要 想 想要 要 一个 一套 一组 一份 一下 个 套 些 的 地 了 吧 这个 这 "
        "该 中 里 下 项目 仓库 实体 模型 类 表 对象 缺少 缺失 缺 还 尚未 没有 剩余 剩下 其余 所有 全部 完整 "
        "基本 基础 标准 根据 基于 按照 按 依据 符合 遵循 现有 已有 规范 规则 约定 风格 字段 相关 对应 操作 功能 "
        "新 分页 支持 单个 用于 麻烦 信息 数据 "
    )
)
_HANDLER = re.compile(
    r"(?i)(?:\b(?:with|and|plus|including) (?:an? |the |its |their )?(?:handler|controller)s?(?: code)?\b)"
    r"|(?:并且?|以及|和|包括|带上?)(?:生成|写出?)?\s*(?:handler|controller|处理器|处理函数|控制器)(?:代码)?"
)
_MAX_NAME_WORDS = 6


class ParsedRequest(NamedTuple):
    entities: list[Entity]
    actions: tuple[Action, ...]
    beyond: list[str]
    """The words that ask for more than CRUD."""

    @property
    def is_crud(self) -> bool:
        return bool(self.entities) and not self.beyond


def asks_for_handler(text: str) -> bool:
    return _HANDLER.search(text) is not None


def parse_request(text: str, entities: Sequence[Entity]) -> ParsedRequest:
    """A word that is not known to be harmless counts as asking for more, so that no part of a request is ignored."""
    tokens = list(_with_entities(_words(text), entities))
    named = [at for at, token in enumerate(tokens) if isinstance(token, Entity)]
    words = [token for token in tokens if isinstance(token, str)]
    beyond = [word for word in words if word not in {*_ACTIONS_OF, *_API, *_JOINING, *_FILLING}]
    chosen = list({token.id: token for token in tokens if isinstance(token, Entity)}.values())
    for first, second in pairwise(named):  # "the pets of an owner" and "owner pets" relate the two
        between = {token for token in tokens[first:second] if isinstance(token, str)} - {"the"}
        if tokens[first] != tokens[second] and not (between and between <= _JOINING):
            beyond.append(" with ".join(entity.name for entity in chosen))
    asked = {action for at in range(len(tokens)) for action in _asked_at(tokens, at)}
    return ParsedRequest(
        chosen, tuple(action for action in ACTIONS if action in asked) or ACTIONS, list(dict.fromkeys(beyond))
    )


def _words(text: str) -> list[str]:
    mentions = find_mentions(text)
    for place in filter(None, (mentions.url, mentions.folder, mentions.rules_file)):
        text = text.replace(place, " ")
    known = sorted({*_ACTIONS_OF, *_API, *_JOINING, *_FILLING, *chinese_nouns()}, key=len, reverse=True)
    chinese = "|".join(word for word in known if not word.isascii())
    text = re.sub(r"(?i)restful|openapi", " api ", _HANDLER.sub(" ", text))
    text = re.sub("[,，、/]", " and ", text)
    return [word for found in re.findall(rf"{chinese}|[A-Za-z0-9]+|[^\W_]", text) for word in lower_words(found)]


def _with_entities(words: list[str], entities: Sequence[Entity]) -> Iterator[str | Entity]:
    by_key: dict[str, Entity] = {}
    stored_first = sorted(
        (entity for entity in entities if entity.kind == "entity"), key=lambda entity: not entity.persistence
    )
    for rank in range(3):
        for entity in stored_first:
            by_key.setdefault(keys_of(entity)[rank], entity)
    found: list[tuple[list[str], Entity | None]] = []
    while words:
        for size in range(min(_MAX_NAME_WORDS, len(words)), 0, -1):
            keys = [key_of(tuple(words[:size])), *(chinese_nouns().get(words[0], []) if size == 1 else [])]
            if named := next((by_key[key] for key in keys if key in by_key), None):
                break
        found.append((words[:size], named))
        words = words[size:]
    # In "tags for this project", a class named Project is not meant.
    for at, (name, meant) in enumerate(found):
        before = [word for words, _ in found[max(at - 2, 0) : at] for word in words]
        points = before == ["in", "the"] or before[-1:] in (["this"], ["our"], ["my"], ["这个"], ["该"])
        if meant and not (points and {*name} <= _FILLING):
            yield meant
        else:
            yield from name


def _asked_at(tokens: list[str | Entity], at: int) -> tuple[Action, ...]:
    """In "create an API" and "add Pet endpoints", the verb says what Archmate is to do."""
    word, rest = tokens[at], tokens[at + 1 :]
    actions = _ACTIONS_OF.get(word, ()) if isinstance(word, str) else ()
    if actions != ("create",) or not isinstance(word, str):
        return actions
    following = [token for token in rest if isinstance(token, str)]
    next_word = rest[0] if rest and isinstance(rest[0], str) else ""
    is_first = not any(token in _ACTIONS_OF for token in tokens[:at] if isinstance(token, str))
    starts_a_list = next_word in _JOINING or (next_word in _ACTIONS_OF and next_word not in _API and word != "add")
    if not is_first or starts_a_list:
        return actions
    # In Chinese the verb also stands before an operation's name: 新增宠物接口 is the endpoint that adds a pet.
    names_an_api = not _API.isdisjoint(following) if word.isascii() else next_word in _API | _FILLING
    names_another = not _ACTIONS_OF.keys().isdisjoint(following) and _JOINING.isdisjoint(following[:1])
    return () if names_an_api or names_another else actions
