"""The models of MyBatis-Plus, and of MyBatis-Flex and tk.mybatis, which are alike."""

from collections.abc import Iterator

from archmate.extractors.storage.classes import Class, Classes, Draft
from archmate.extractors.storage.expressions import annotation, argument, option, text
from archmate.extractors.storage.model import Field
from archmate.semantics.symbols import TypeSymbol
from archmate.syntax.nodes import Constant


def read(classes: Classes) -> list[Draft]:
    if classes.path not in classes.program.sources.files:
        return []
    return classes.with_bases(_models(classes), _describe)


def _models(classes: Classes) -> Iterator[Class]:
    hierarchy = classes.program.hierarchy
    for cls in classes.declared:
        if annotation(cls.type, "TableName"):
            yield cls
        for base in hierarchy.ancestors(cls.symbol).values() if cls.symbol and cls.type.kind == "interface" else ():
            name = base.head.name if isinstance(base.head, TypeSymbol) else str(base.head)
            model = base.arguments[0] if base.arguments and "BaseMapper" in name else None
            if model and isinstance(model.head, TypeSymbol) and model.head.module.path:
                if not annotation(model.head.node, "TableName"):
                    yield classes.of(model.head)
                break


def _describe(cls: Class) -> Draft:
    stored = [field for field in cls.state if option(annotation(field, "TableField"), "exist") != Constant(False)]
    fields = [Field(field.name, field.type, bool(annotation(field, "TableId"))) for field in stored]
    table = text(argument(annotation(cls.type, "TableName", "Table"), "value", "name"))
    return Draft(cls, "MyBatis-Plus", fields, table=table)
