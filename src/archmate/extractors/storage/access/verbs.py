"""The methods by which each persistence framework reads and writes."""

import re
from typing import Literal, NamedTuple

from archmate.extractors.storage.sources.table import GORM, JPA, MYBATIS_PLUS, ROOM, SQLALCHEMY, XORM

Mode = Literal["reads", "writes"]


class Verbs(NamedTuple):
    on: dict[str, Mode]
    """Called on a model, an instance or a query."""
    given: dict[str, Mode]
    """Called with one as an argument."""


def _modes(reads: str, writes: str = "") -> dict[str, Mode]:
    return {**dict.fromkeys(reads.split(), "reads"), **dict.fromkeys(writes.split(), "writes")}


_SQLALCHEMY = Verbs(
    _modes(
        "all first one one_or_none get get_or_404 first_or_404 filter filter_by count paginate order_by select "
        "with_entities scalar any has",
        "update delete insert sqlmodel_update save create",  # the last two come from a mixin that the base is given
    ),
    _modes(
        "query select get get_one get_or_404 join outerjoin join_from select_from exists refresh joinedload "
        "selectinload subqueryload contains_eager paginate",
        "add add_all delete merge insert update bulk_save_objects bulk_insert_mappings bulk_update_mappings",
    ),
)
_SPRING_DATA = Verbs(
    _modes("find findById findAll list listAll count", "persist persistAndFlush delete deleteById deleteAll update"),
    _modes(
        "find findOne findById findAll get load getReference from selectFrom count exists aggregate createCriteria",
        "persist merge remove save saveOrUpdate insert insertAll update updateFirst updateMulti upsert delete "
        "findAndModify findAndRemove createCriteriaUpdate createCriteriaDelete",
    ),
)
_TYPEORM = Verbs(
    _modes(
        "find findBy findOne findOneBy findOneOrFail findOneByOrFail findAndCount count countBy createQueryBuilder "
        "leftJoin innerJoin leftJoinAndSelect innerJoinAndSelect",
        "save remove softRemove insert update upsert delete softDelete restore",
    ),
    _modes(
        "find findAll findBy findOne findOneBy findOneOrFail findOneByOrFail findAndCount count countBy exists "
        "createQueryBuilder from leftJoin innerJoin leftJoinAndSelect innerJoinAndSelect",
        "save remove softRemove insert into update upsert delete softDelete increment decrement persist "
        "persistAndFlush removeAndFlush nativeUpdate nativeDelete assign",
    ),
)
_GORM = _modes(
    "First Take Last Find FindInBatches Scan Count Pluck Rows Row FirstOrInit Related",
    "Create CreateInBatches Save Update Updates UpdateColumn UpdateColumns Delete FirstOrCreate",
)
_XORM = _modes(
    "Get Find FindAndCount Count Exist Iterate Rows Sum SumInt", "Insert InsertOne InsertMulti Update Delete"
)
VERBS = {
    "Django": Verbs(
        _modes(
            "all filter exclude get first last latest earliest count exists values values_list order_by annotate "
            "aggregate select_related prefetch_related select_for_update only defer in_bulk refresh_from_db aget "
            "distinct iterator dates raw afirst acount aexists",
            "save delete create update get_or_create update_or_create bulk_create bulk_update create_user "
            "create_superuser asave adelete acreate aupdate aget_or_create aupdate_or_create",
        ),
        _modes("get_object_or_404 get_list_or_404 aget_object_or_404"),
    ),
    "SQLAlchemy": _SQLALCHEMY,
    "SQLModel": _SQLALCHEMY,
    "JPA": _SPRING_DATA,
    "Spring Data": _SPRING_DATA,
    "MyBatis-Plus": Verbs(
        _modes("selectById selectList selectOne selectAll", "insert updateById insertOrUpdate deleteById"),
        _modes(
            "leftJoin innerJoin rightJoin lambdaQuery getById list",
            "save saveBatch saveOrUpdate saveOrUpdateBatch updateById updateBatchById removeById lambdaUpdate",
        ),
    ),
    "Exposed": Verbs(
        _modes(
            "select selectAll slice find findById all count join innerJoin leftJoin rightJoin crossJoin",
            "insert insertAndGetId insertIgnore insertIgnoreAndGetId insertReturning batchInsert update upsert "
            "batchUpsert replace deleteWhere deleteIgnoreWhere deleteAll new delete",
        ),
        _modes("join innerJoin leftJoin rightJoin crossJoin"),
    ),
    "TypeORM": _TYPEORM,
    "MikroORM": _TYPEORM,
    "Prisma": Verbs(
        _modes(
            "findMany findFirst findFirstOrThrow findUnique findUniqueOrThrow count aggregate groupBy",
            "create createMany createManyAndReturn update updateMany updateManyAndReturn upsert delete deleteMany",
        ),
        {},
    ),
    "Sequelize": Verbs(
        _modes(
            "findAll findOne findByPk findById findAndCountAll count max min sum reload",
            "create bulkCreate findOrCreate upsert update destroy save increment decrement restore truncate",
        ),
        {},
    ),
    "Mongoose": Verbs(
        _modes(
            "find findOne findById count countDocuments estimatedDocumentCount exists distinct aggregate paginate "
            "populate",
            "create save insertMany update updateOne updateMany replaceOne remove deleteOne deleteMany bulkWrite "
            "findOneAndUpdate findByIdAndUpdate findOneAndReplace findOneAndDelete findByIdAndDelete "
            "findOneAndRemove findByIdAndRemove",
        ),
        {},
    ),
    "GORM": Verbs(_GORM | {"Select": "reads"}, _GORM),
    "XORM": Verbs(_XORM, _XORM),
}
ON = frozenset(verb for verbs in VERBS.values() for verb in verbs.on)
GIVEN = frozenset(verb for verbs in VERBS.values() for verb in verbs.given)
CHANGES_RELATION = frozenset(
    _modes("add addAll append push splice extend set remove removeAll removeIf clear Append Replace Clear")
)
"""Called on the collection that holds a relation."""
CHOOSES_SUBJECT = {verb for verb in GIVEN if not verb.endswith(("join", "dload", "inload", "ryload"))} | set(
    _modes("Model Table getRepository getMongoRepository aliased scalar scalars execute exec")
)
"""What follows such a call is about its argument."""

MODEL_HOOKS = {
    "Django": {"save": r"a?(?:create|create_\w*user|\w+_or_create)"},
    "GORM": {
        f"{time}{event}": causes
        for time in ("Before", "After")
        for event, causes in {
            "Create": r"Create\w*|FirstOrCreate",
            "Save": r"Create\w*|FirstOrCreate|Save|Updates?",
            "Update": "Save|Updates?",
            "Delete": "Delete",
            "Find": "First|Take|Last|Find",
        }.items()
    },
}
"""A model's methods that its library calls, with the verbs that make it do so."""
LAZY = ("JPA", "SQLAlchemy", "SQLModel", "Django", "Exposed")
"""Using a relation loads it."""
MANAGED = ("JPA", "SQLAlchemy", "SQLModel", "Exposed")
"""Changing a loaded instance writes it."""
UNTYPED = ("SQLAlchemy", "SQLModel", "Django", "Mongoose")
"""Their queries have no declared results, so the calls of a model's own methods are not resolved by type."""
BY_NAME = ("Prisma", "Sequelize", "Mongoose")
"""Their models are made as the program runs, so code reaches them by name alone."""

DRIVERS = (
    *("java.sql", "org.springframework.jdbc", "org.jdbi", "database/sql", "github.com/jmoiron/sqlx"),
    *("github.com/jackc/pgx", "psycopg", "sqlite3", "pymysql", "asyncpg", "aiosqlite", "mysql", "better-sqlite3"),
)
BUILDERS = (
    *("github.com/Masterminds/squirrel", "github.com/huandu/go-sqlbuilder", "github.com/doug-martin/goqu"),
    *("github.com/gocraft/dbr", "org.apache.ibatis.jdbc", "org.springframework.jdbc.core.simple"),
)
LIBRARIES = (
    *(*JPA, *ROOM, *MYBATIS_PLUS, *SQLALCHEMY, *GORM, *XORM, *DRIVERS, "org.springframework.data", "org.hibernate"),
    *("org.apache.ibatis", "org.mybatis", "com.github.yulichang", "com.querydsl", "org.jetbrains.exposed"),
    *("io.quarkus.hibernate", "io.micronaut.data", "django.db", "django.shortcuts", "typeorm", "@nestjs/typeorm"),
    *("@mikro-orm/", "mongoose", "@nestjs/mongoose", "sequelize", "@prisma/client", "kysely"),
)
RUNS_SQL = re.compile(
    r"(?i)\$?(?:query|exec|execute|prepare|namedexec|namedquery|batchupdate|fetch)(?:row|x|for\w+|many|statement|query"
    r"|update|val|raw(?:unsafe)?|_driver_sql)?(?:context)?|create(?:Native|Named|SQL|StoredProcedure)?Query|raw|sql"
    r"|prepareCall|callproc"
)
SESSION = re.compile(
    r"(?i)_?(?:\w*(?:session|db|manager|template|datasource|connection|engine|cursor)|sess|conn|tx|trx|em|orm|sa"
    r"|sequelize|prisma|pool|queryRunner|Criteria\w+)"
)
"""The names of a session or a connection whose type is not known."""
REPOSITORY = re.compile(r"(?:Repository(?:Base)?|(?<!Row)(?<!Object)Mapper|IService|ServiceImpl|Executor|EntityClass)$")
"""Of a library's generic type that stores its argument."""

_REPOSITORY_WRITES = re.compile(
    r"(?:save|insert|update|upsert|delete|remove|persist|soft|restore|increment|decrement|clear|lambdaUpdate"
    r"|native(?:Update|Delete)|new)(?![a-z])"
)
_REPOSITORY_READS = re.compile(
    r"(?:find|get(?!BaseMapper|Class|EntityManager)|read|query|search|stream|select|count|exists?|list|page|all"
    r"|lambdaQuery|createQueryBuilder|preload|sum|average|maximum|minimum)(?![a-z])"
)


def repository_mode(method: str) -> Mode | None:
    """Both what a library's repository declares and what Spring Data derives from a name."""
    return "writes" if _REPOSITORY_WRITES.match(method) else "reads" if _REPOSITORY_READS.match(method) else None
