"""The table of persistence frameworks. Each has a module here, whose `read(classes)` gives one file's entities."""

from typing import NamedTuple


class Reader(NamedTuple):
    module: str
    libraries: tuple[str, ...] = ()
    """It reads the files that import one of these."""
    paths: str = ""
    """And those whose path has this pattern."""
    marks: tuple[str, ...] = ()
    """And those with one of these in their text, in languages that have `trait`."""
    trait: str = "dynamic"
    needs_import: bool = False
    """What it finds counts only if some file of the repository imports its library."""


JPA = ("jakarta.persistence", "javax.persistence")
ROOM = ("androidx.room", "android.arch.persistence.room")
MYBATIS_PLUS = ("com.baomidou.mybatisplus", "com.mybatisflex", "tk.mybatis")
SQLALCHEMY = ("sqlalchemy", "sqlmodel", "flask_sqlalchemy", "flask.ext.sqlalchemy", "alchemical")
EXPOSED = "org.jetbrains.exposed"
GORM = ("gorm.io/", "github.com/jinzhu/gorm")
XORM = ("xorm.io/", "github.com/go-xorm/")

READERS = (
    Reader("django", ("django",), r"(?:^|/)(?:\w+_)?models(?:\.py|/)", needs_import=True),
    Reader("exposed", (EXPOSED,)),
    Reader("bun", ("github.com/uptrace/bun",)),
    Reader("xorm", XORM, marks=('xorm:"',), trait="package_scope"),
    Reader(
        "gorm",
        GORM,
        marks=('gorm:"', "AutoMigrate(", ") TableName()", ").Error\n", ").Error;"),
        trait="package_scope",
        needs_import=True,
    ),
    Reader("jpa", (*JPA, *ROOM, "org.springframework.data.")),
    Reader("kysely", ("kysely",)),
    Reader("mongoose", ("mongoose", "egg"), marks=("mongoose",), needs_import=True),
    Reader("mybatis_plus", MYBATIS_PLUS, r"(?:Mapper|Dao|DAO)\.(?!xml)\w+$", needs_import=True),
    Reader("mybatis", ("org.apache.ibatis.annotations",), r"(?i)(?:mapp|dao|batis).*\.xml$"),
    Reader("prisma", paths=r"\.prisma$"),
    Reader(
        "sequelize",
        ("sequelize", "@sequelize/"),
        marks=("sequelize", "Sequelize", ".belongsTo", ".hasMany(", ".hasOne("),
        needs_import=True,
    ),
    Reader(
        "sqlalchemy",
        SQLALCHEMY,
        marks=("Column(", "mapped_column(", "Mapped[", "table=True", "__table"),
        needs_import=True,
    ),
    Reader("typeorm", ("typeorm", "@mikro-orm/", "@nestjs/mongoose")),
)
"""Where two of them read the same class, the earlier one decides."""

UNREAD = {
    "entgo.io/ent": "ent",
    "github.com/volatiletech/sqlboiler": "SQLBoiler",
    "github.com/beego/beego/v2/client/orm": "Beego ORM",
    "github.com/astaxie/beego/orm": "Beego ORM",
    "github.com/gogf/gf/v2/database": "GoFrame",
    "go.mongodb.org/": "the MongoDB driver",
    "github.com/uptrace/bun": "Bun",
    "github.com/go-pg/pg": "go-pg",
    "github.com/go-jet/jet": "Jet",
    "github.com/gobuffalo/pop": "Pop",
    "github.com/upper/db": "upper/db",
    "com.mongodb.client": "the MongoDB driver",
    "org.litote.kmongo": "KMongo",
    "org.jooq": "jOOQ",
    "org.ktorm": "Ktorm",
    "io.ebean": "Ebean",
    "app.cash.sqldelight": "SQLDelight",
    "drizzle-orm": "Drizzle",
    "knex": "Knex",
    "objection": "Objection",
    "bookshelf": "Bookshelf",
    "@adonisjs/lucid": "Lucid",
    "@typegoose/typegoose": "Typegoose",
    "@supabase/supabase-js": "Supabase",
    "dynamoose": "Dynamoose",
    "mongodb": "the MongoDB driver",
    "peewee": "peewee",
    "tortoise": "Tortoise",
    "pony.orm": "Pony",
    "mongoengine": "MongoEngine",
    "beanie": "Beanie",
    "pymongo": "PyMongo",
    "motor": "Motor",
    "flask_pymongo": "PyMongo",
    "flask_mongoengine": "MongoEngine",
    "odmantic": "ODMantic",
    "ormar": "ormar",
    "piccolo": "Piccolo",
    "fastcrud": "FastCRUD",
    "advanced_alchemy": "Advanced Alchemy",
    "sqlalchemy_crud_plus": "sqlalchemy-crud-plus",
    "pynamodb": "PynamoDB",
}
"""Libraries whose queries are not read, so that their use is reported as a gap."""
XML_MAPPINGS = "JPA and Hibernate mappings in XML"
