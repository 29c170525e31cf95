from collections import Counter
from collections.abc import Callable

from archmate.extractors.storage import Entity
from archmate.functions.domain import DomainModel
from archmate.phrase import Lang, Phrase, counted, listed
from archmate.ui.blocks import Block, Figure, Heading, Line, Paragraph, Place, Styled, Table
from archmate.ui.views.coverage import coverage_blocks
from archmate.ui.views.drawings import diagram_formats

_ENTITIES_SHOWN = 40
_FIELDS_SHOWN = 4
_KINDS = {"entity": "", "value": Phrase(" (value)", "（值对象）"), "base": Phrase(" (base)", "（基类）")}
_HEADER = (Phrase("Entity", "实体"), Phrase("Stored by", "持久化"), Phrase("Fields", "字段"), Phrase("Where", "位置"))
_NONE = Phrase(
    "No entity was found. Archmate reads JPA, Spring Data, MyBatis, Exposed, TypeORM, Prisma, Sequelize, Mongoose, "
    "Kysely, GORM, XORM, SQLAlchemy, SQLModel and Django models, and the classes in domain, entity and model packages.",
    "未找到实体。Archmate 能识别 JPA、Spring Data、MyBatis、Exposed、TypeORM、Prisma、Sequelize、Mongoose、Kysely、"
    "GORM、XORM、SQLAlchemy、SQLModel 和 Django 模型，以及 domain、entity、model 包中的类。",
)
_UNREAD = Phrase("The models of {} are not read. It is imported at ", "未读取 {} 的模型，其导入位置为 ")
_INFERRED = Phrase("? marks a relation inferred from a field's name.", "? 表示该关系根据字段名推断。")


def view(result: DomainModel) -> list[Block]:
    blocks: list[Block] = [Heading(result.diagram.title, 1)]
    unread = [Paragraph([_UNREAD.fill(name), Place(file, line)]) for name, file, line in result.unread]
    if not result.entities:
        return [*blocks, Paragraph(_NONE), *unread, *coverage_blocks(result.coverage)]
    declared = [relation for relation in result.relations if not relation.inferred]
    ends = Counter(end for relation in declared for end in (relation.source, relation.target))
    all_ends = Counter(end for relation in result.relations for end in (relation.source, relation.target))
    entities = sorted(
        result.entities,
        key=lambda entity: (entity.kind != "entity", not entity.persistence, -ends[entity.id], -all_ends[entity.id]),
    )
    blocks += [
        Heading(counted(len(entities), "entity", "个实体", "entities")),
        Table(_HEADER, list(map(_row, entities)), _ENTITIES_SHOWN),
        Heading(counted(len(result.relations), "relation", "个关系")),
        Figure(result.diagram),
    ]
    if any(relation.inferred for relation in result.relations):
        blocks.append(Paragraph(Styled(_INFERRED, "dim")))
    return [*blocks, *unread, *coverage_blocks(result.coverage)]


def _row(entity: Entity) -> list[Line]:
    names = [field.name for field in sorted(entity.fields, key=lambda field: (not field.is_id, field.inherited))]
    if len(names) > _FIELDS_SHOWN + 1:
        names[_FIELDS_SHOWN:] = [f"+{len(names) - _FIELDS_SHOWN}"]
    name: Line = [Styled(entity.name, "strong"), Styled(_KINDS[entity.kind], "dim")]
    return [name, entity.persistence or "-", listed(names), Place(entity.file, entity.line)]


FORMATS: dict[str, Callable[[DomainModel, Lang], str]] = diagram_formats(lambda result: result.diagram)
