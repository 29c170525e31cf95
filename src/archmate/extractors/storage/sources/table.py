"""The table of persistence frameworks."""

from collections.abc import Callable

from archmate.extractors.storage.classes import Classes, Draft
from archmate.extractors.storage.sources import (
    django,
    exposed,
    gorm,
    jpa,
    kysely,
    mongoose,
    mybatis,
    prisma,
    sequelize,
    sqlalchemy,
    typeorm,
    xorm,
)

READERS: tuple[Callable[[Classes], list[Draft]], ...] = (
    django.read,
    exposed.read,
    gorm.read,
    jpa.read,
    kysely.read,
    mongoose.read,
    mybatis.read,
    prisma.read,
    sequelize.read,
    sqlalchemy.read,
    typeorm.read,
    xorm.read,
)
"""Where two of them read the same class, the earlier one decides."""
