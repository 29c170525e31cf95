from archmate.functions.route import RoutedRequest, RoutingReport
from archmate.phrase import Lang, Phrase, counted
from archmate.routing.local.evaluation import Confusion, Evaluation
from archmate.ui.blocks import Block, Bullets, Heading, Item, Line, Paragraph, Styled, Table
from archmate.ui.render import to_json

_NONE = Phrase("no route", "无路由")
_ROUTE, _REQUEST = Phrase("Route", "路由"), Phrase("Request", "请求")
_PROBABILITY = Phrase("Probability", "概率")
_LOCALLY = Phrase(" (decided locally, {} sure)", "（本地判定，把握 {}）")
_BY_MODEL = Phrase(" (chosen by a model)", "（由模型选择）")
_OFF_TOPIC = Phrase("No route: the request is off topic.", "没有路由：请求与各路由无关。")
_UNSURE = Phrase("No route: none is likely enough.", "没有路由：各路由的把握都不够。")
_SCORE_HEADER = (
    _ROUTE,
    Phrase("Requests", "请求数"),
    Phrase("Right", "正确"),
    Phrase("Wrong", "错误"),
    Phrase("Undecided", "未判定"),
)
_SHOWN_REQUESTS = 3


def view(result: RoutingReport | Evaluation) -> list[Block]:
    if isinstance(result, Evaluation):
        return _evaluation(result)
    if len(result.requests) == 1:
        return _explanation(result.requests[0])
    rows = [
        [request.route or _NONE, f"{request.confidence:.0%}", request.decided_by, request.text]
        for request in result.requests
    ]
    return [Table([_ROUTE, _PROBABILITY, Phrase("Decided by", "判定方式"), _REQUEST], rows)]


def _explanation(routed: RoutedRequest) -> list[Block]:
    if routed.route is None and routed.off_topic:
        return [Paragraph(_OFF_TOPIC)]
    how = _LOCALLY.fill(f"{routed.confidence:.0%}") if routed.decided_by == "local" else _BY_MODEL
    verdict: Line = [Styled(routed.route, "strong"), how] if routed.route else _UNSURE
    candidates = [[candidate.route, f"{candidate.probability:.0%}"] for candidate in routed.candidates]
    nearest = [[neighbour.example, neighbour.route, f"{neighbour.similarity:.2f}"] for neighbour in routed.nearest]
    tables = [
        Table([Phrase("Closest routes", "最接近的路由"), _PROBABILITY], candidates),
        Table([Phrase("Nearest examples", "最相似的示例"), _ROUTE, Phrase("Similarity", "相似度")], nearest),
    ]
    return [Paragraph(verdict), *(table for table in tables if table.rows)]


def _evaluation(result: Evaluation) -> list[Block]:
    requests = counted(result.requests, "request", "条请求")
    local = Phrase("{} decided locally, {} of them wrongly.", "本地判定 {} 条，其中 {} 条有误。")
    blocks: list[Block] = [
        Heading(Phrase("{0} right of {1}", "{1}，正确率 {0}").fill(f"{result.accuracy:.1%}", requests)),
        Paragraph(local.fill(result.decided_locally, result.wrong_locally)),
        Table(_SCORE_HEADER, [[score.route or _NONE, *map(str, score[1:])] for score in result.routes]),
    ]
    if result.confusions:
        title = Phrase("Confused (expected -> chosen)", "混淆（应为 -> 实为）")
        blocks += [Heading(title), Bullets(list(map(_confusion, result.confusions)), limit=20)]
    return blocks


def _confusion(confusion: Confusion) -> Item:
    pair: Line = [confusion.expected or _NONE, " -> ", confusion.chosen or _NONE, f": {len(confusion.requests)}"]
    return Item(pair, confusion.requests[:_SHOWN_REQUESTS])


def _json_lines(result: RoutingReport | Evaluation, lang: Lang) -> str:
    objects = [result] if isinstance(result, Evaluation) else result.requests
    return "\n".join(to_json(item, lang) for item in objects)


FORMATS = {"json": _json_lines}
