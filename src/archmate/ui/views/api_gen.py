from collections.abc import Callable

from archmate.functions.api_gen import DraftedApi, as_text
from archmate.functions.apis.documents import operations_of
from archmate.phrase import Lang, Phrase, counted, listed
from archmate.ui.blocks import Block, Code, Heading, Line, Paragraph, Place, Styled, Table
from archmate.ui.views.drafts import closing

FORMATS: dict[str, Callable[[DraftedApi, Lang], str]] = {
    "openapi": lambda result, _: as_text(result.openapi, as_json=True),
    "yaml": lambda result, _: as_text(result.openapi, as_json=False),
}


def view(result: DraftedApi) -> list[Block]:
    rows: list[list[Line]] = [
        [
            Styled(operation.method, "strong"),
            operation.path,
            " ".join(operation.body["responses"]),
            operation.body.get("summary", ""),
        ]
        for operation in operations_of(result.openapi)
    ]
    blocks: list[Block] = [Paragraph(_summary(result, len(rows))), *([Table((), rows)] if rows else [])]
    if result.existing:
        there: list[list[Line]] = [
            [endpoint.method, endpoint.path, Place(endpoint.file, endpoint.line)] for endpoint in result.existing
        ]
        blocks += [Heading(Phrase("Already there", "已有的接口")), Table((), there)]
    if rows and not result.saved:
        blocks += [Heading("OpenAPI"), Code(as_text(result.openapi, as_json=False), "yaml")]
    if handler := result.handler:
        after = Phrase("It parses, but was not compiled or run. It follows ", "代码可以解析，但未编译或运行。参照了 ")
        blocks += [Heading(Phrase("Handler", "处理代码")), Paragraph([after, Place(handler.file, handler.line)])]
        blocks.append(Code(handler.code, handler.language))
    return blocks + closing(result.notes, result.saved)


def _summary(result: DraftedApi, operations: int) -> Phrase:
    new, entities = counted(operations, "new operation", "个新操作"), listed(result.entities)
    if not result.entities:
        return Phrase("{}, drafted by a model and verified.", "{}，由模型起草并已通过校验。").fill(new)
    if not operations:
        return Phrase("{} lacks none of these operations.", "{} 不缺少这些操作。").fill(entities)
    return Phrase("{}, from the fields of {}.", "{}，依据 {} 的字段生成。").fill(new, entities)
