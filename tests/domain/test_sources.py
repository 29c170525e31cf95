def test_jpa_in_java_and_kotlin(model):
    header = "package shop;\nimport jakarta.persistence.*;\n"
    entities, relations = model(
        {
            "shop/Base.java": header + "@MappedSuperclass class Base { Long key; @Id Long getKey() { return key; } }",
            "shop/Order.java": header
            + """@Entity @Table(name = "orders") class Order extends Base {
                static final long serialVersionUID = 1; @Transient int total; @Embedded Address address;
                @OneToMany(mappedBy = "order") List<Line> lines; }""",
            "shop/Address.java": header + "@Embeddable class Address { String city; }",
            "shop/Line.kt": header + "@Entity class Line(@Id val number: Long, @ManyToOne val order: Order?)",
            "shop/Till.java": header + "class Till { EntityManager manager; }",
            "src/test/java/shop/Fake.java": header + "@Entity class Fake { @Id Long id; }",
        }
    )
    assert entities == {
        "Address value JPA": "city",
        "Base base JPA": "key*",
        "Line entity JPA Line": "number* order",
        "Order entity JPA orders": "key* address lines",
    }
    assert relations == {"Line.order many-to-one Order.lines", "Order. inherits Base.", "Order.address embeds Address."}


def test_mybatis_models_are_what_mappers_write_or_map_but_not_their_projections(model):
    entities, relations = model(
        {
            "shop/Order.java": "package shop; public class Order { Long number; Long userId; }",
            "shop/OrderDetail.java": "package shop; public class OrderDetail extends Order { String note; }",
            "shop/User.java": "package shop; public class User { Long id; }",
            "shop/UserMapper.java": "package shop; interface UserMapper { void add(User user); }",
            "shop/Tag.java": """package shop; import com.baomidou.mybatisplus.annotation.*;
                @TableName("tags") class Tag { @TableId String code; @TableField(exist = false) int uses; }""",
            "mapper/Order.xml": """<mapper namespace="shop.OrderMapper">
                <resultMap id="a" type="order"><id property="number"/></resultMap>
                <resultMap id="b" type="shop.OrderDetail"/>
                <insert id="add" parameterType="shop.Order">INSERT INTO orders VALUES (1)</insert></mapper>""",
            "mapper/User.xml": """<mapper namespace="shop.UserMapper">
                <insert id="add">insert into users</insert></mapper>""",
        }
    )
    assert entities == {
        "Order entity MyBatis orders": "number* userId",
        "Tag entity MyBatis-Plus tags": "code*",
        "User entity MyBatis users": "id*",
    }
    assert relations == {"Order.userId many-to-one? User."}


def test_typeorm(model):
    entities, relations = model(
        {
            "user.ts": """
                import { Entity, PrimaryColumn, OneToMany, ManyToMany, JoinTable } from 'typeorm'
                import { Post } from './post'
                @Entity('users') export class User {
                  @PrimaryColumn() email: string
                  @OneToMany(() => Post, (post) => post.author) posts
                  @ManyToMany(() => Post) @JoinTable() liked: Post[]
                  token: string
                }""",
            "post.ts": """
                import { Entity, ManyToOne, PrimaryGeneratedColumn } from 'typeorm'
                @Entity() export class Post { @PrimaryGeneratedColumn() id: number; @ManyToOne('User', 'posts') author }
            """,
        }
    )
    assert entities == {"Post entity TypeORM post": "id* author", "User entity TypeORM users": "email* posts liked"}
    assert relations == {"Post.author many-to-one User.posts", "User.liked many-to-many Post."}


def test_prisma(model):
    schema = """
        // model Gone {
        model User {
          email   String @id @default("a//b")
          written Post[] @relation("wrote")
          liked   Post[] @relation("likes")
          card    Card?
          @@map("users")
        }
        model Post {
          slug   String
          by     String
          author User   @relation("wrote", fields: [by], references: [email])
          fans   User[] @relation(name: "likes")
          @@id([slug, by])
        }
        model Card {
          user User @relation(fields: [email], references: [email])
        }
    """
    entities, relations = model({"prisma/schema.prisma": schema.replace("\n", "\r\n"), "a.ts": ""})
    assert entities == {
        "Card entity Prisma Card": "user",
        "Post entity Prisma Post": "slug* by* author fans",
        "User entity Prisma users": "email* written liked card",
    }
    assert relations == {
        "Card.user one-to-one User.card",
        "Post.author many-to-one User.written",
        "Post.fans many-to-many User.liked",
    }


def test_gorm(model):
    source = """
        package store
        import "gorm.io/gorm"
        type User struct {
            gorm.Model
            Card  Card
            Posts []Post
            Tags  []Tag   `gorm:"many2many:user_tags"`
            Home  Address `gorm:"embedded"`
            Token string  `gorm:"-"`
        }
        type Address struct { City string }
        type Card struct { Number string `gorm:"primaryKey"`; UserID uint }
        type Post struct { ID uint; UserID uint; User User }
        type Tag struct { ID uint }
        type Server struct { DB *gorm.DB }
        func (*Tag) TableName() string { return "labels" }
        func migrate(db *gorm.DB) { db.AutoMigrate(&Post{}) }
    """
    entities, relations = model({"go.mod": "module shop", "store/store.go": source})
    assert entities == {
        "Address value GORM": "City",
        "Card entity GORM cards": "Number* UserID",
        "Post entity GORM posts": "ID* UserID User",
        "Tag entity GORM labels": "ID*",
        "User entity GORM users": "ID* CreatedAt UpdatedAt DeletedAt Card Posts Tags Home",
    }
    assert relations == {
        "Post.User many-to-one User.Posts",
        "User.Card one-to-one Card.",
        "User.Home embeds Address.",
        "User.Tags many-to-many Tag.",
    }


def test_sqlalchemy_in_both_styles(model):
    source = """
        from sqlalchemy import Column, ForeignKey, Integer
        from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship
        class Base(DeclarativeBase): pass
        class User(Base):
            __tablename__ = "people"
            code: Mapped[int] = mapped_column(primary_key=True)
            posts: Mapped[list["Post"]] = relationship(back_populates="author")
        class Post(Base):
            __tablename__ = "posts"
            id = Column(Integer, primary_key=True)
            author_id = Column(Integer, ForeignKey("people.code"))
            author = relationship("User", back_populates="posts")
            tags = relationship("Tag", secondary="post_tags")
        class Tag(Base):
            __tablename__ = "tags"
            maker = Column(ForeignKey("people.code"))
    """
    entities, relations = model({"db.py": source, "alembic/versions/1.py": source})
    assert entities == {
        "Post entity SQLAlchemy posts": "id* author_id author tags",
        "Tag entity SQLAlchemy tags": "maker",
        "User entity SQLAlchemy people": "code* posts",
    }
    assert relations == {
        "Post.author many-to-one User.posts",
        "Post.tags many-to-many Tag.",
        "Tag.maker many-to-one User.",
    }


def test_only_the_tables_of_sqlmodel_are_entities(model):
    source = """
        from sqlmodel import Field, SQLModel
        class ItemBase(SQLModel):
            title: str
        class ItemPublic(ItemBase):
            id: int
        class Item(ItemBase, table=True):
            code: int = Field(primary_key=True)
    """
    assert model({"app/models.py": source})[0] == {
        "Item entity SQLModel item": "title code*",
        "ItemBase base SQLModel": "title",
    }


def test_django(model):
    entities, relations = model(
        {
            "config/settings.py": "AUTH_USER_MODEL = 'people.Member'",
            "people/models.py": "from django.contrib.auth.models import AbstractUser\nclass Member(AbstractUser): pass",
            "shop/models.py": """
                from django.conf import settings
                from django.db import models
                class Dated(models.Model):
                    made = models.DateField()
                    class Meta:
                        abstract = True
                class Order(Dated):
                    buyer = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="orders")
                    follows = models.OneToOneField("self", models.CASCADE)
                    objects = models.Manager()
            """,
            "shop/forms.py": """
                from django import forms
                from django.db import transaction
                class Search(forms.Form):
                    words = forms.CharField()
            """,
        }
    )
    assert entities == {
        "Dated base Django": "made",
        "Member entity Django people_member": "id*",
        "Order entity Django shop_order": "made id* buyer follows",
    }
    assert relations == {
        "Order. inherits Dated.",
        "Order.buyer many-to-one Member.orders",
        "Order.follows one-to-one Order.order",
    }


def test_xorm_with_a_key_that_leads_to_a_prefixed_name(model):
    source = """package models
        type ShopOrder struct { OrderId int64 `xorm:"PK"`; Draft bool `xorm:"-"` }
        type Line struct { LineId int64 `xorm:"pk autoincr"`; OrderId int64 }
        type Totals struct { Sum int64 }
    """
    assert model({"go.mod": "module shop", "models/order.go": source}) == (
        {"ShopOrder entity XORM shop_order": "OrderId*", "Line entity XORM line": "LineId* OrderId"},
        {"Line.OrderId many-to-one? ShopOrder."},
    )


def test_sequelize(model):
    entities, relations = model(
        {
            "db/order.js": """const { Model, DataTypes } = require('sequelize');
class Order extends Model {
  static setUp(sequelize) {
    super.init({ key: { type: DataTypes.UUID, primaryKey: true }, note: DataTypes.TEXT }, { tableName: 'orders' });
    this.belongsTo(sequelize.models.customer, { as: 'buyer' });
  }
}
Sentry.init({ dsn: settings.dsn }, {});
""",
            "db/customer.js": """module.exports = (sequelize, DataTypes) => {
  const Customer = sequelize.define('customer', { name: DataTypes.STRING(40) });
  class Card extends Model {}
  Card.init({ number: DataTypes.STRING }, { sequelize });
  Customer.associate = models => { Customer.hasMany(models.Order); Customer.hasOne(Card); Card.belongsTo(Customer); };
};
""",
            "db/note.ts": """import { Table, Column, BelongsTo, Model } from 'sequelize-typescript';
@Table({ tableName: 'notes' }) export class Note extends Model {
  @Column text: string;
  @BelongsTo(() => Note) parent: Note;
  draft: boolean;
}
""",
        }
    )
    assert entities == {
        "Card entity Sequelize Cards": "number",
        "Note entity Sequelize notes": "text parent",
        "Order entity Sequelize orders": "key* note",
        "customer entity Sequelize customers": "name",
    }
    assert relations == {
        "Card.customer one-to-one customer.card",
        "Note.parent many-to-one Note.",
        "Order.buyer many-to-one customer.order",
    }


def test_kysely_tables(model):
    entities, relations = model({"db.ts": """import type {Generated} from "kysely"
        interface Users { id: Generated<number> }
        interface Orders { id: number; userId: number }
        interface Page { size: number }
        export interface Database { users: Users; orders: Orders }"""})  # fmt: skip
    assert entities == {"Users entity Kysely users": "id*", "Orders entity Kysely orders": "id* userId"}
    assert relations == {"Orders.userId many-to-one? Users."}


def test_a_go_struct_with_columns_is_an_entity_whatever_its_name(model):
    entities, _ = model({"models/all.go": """package models
        type Subscriber struct { Email string `db:"email"` }
        type EventSubscriber struct { Topic string }"""})  # fmt: skip
    assert entities == {"Subscriber entity": "Email"}


def test_mongoose_schemas(model):
    entities, relations = model({
        "order.js": """const mongoose = require("mongoose"), {Schema} = mongoose
            const lineSchema = new Schema({count: Number})
            const schema = new Schema({
                buyer: {type: Schema.Types.ObjectId, ref: "User"},
                lines: [lineSchema],
                audit: {readers: {type: [Schema.Types.ObjectId], ref: "User"}},
            }, {collection: "orders"})
            module.exports = mongoose.model("Order", schema)""",
        "user.ts": """import {Schema, model} from "mongoose"
            export default model<IUser>("User", new Schema<IUser>({_id: String, name: {type: String}}))""",
        "tag.schema.js": 'import mongoose from "mongoose"\nexport default new mongoose.Schema({label: String})',
    })  # fmt: skip
    assert entities == {
        "Line value Mongoose": "count",
        "Order entity Mongoose orders": "buyer lines audit",
        "Tag entity Mongoose tags": "label",
        "User entity Mongoose users": "_id* name",
    }
    assert relations == {
        "Order.buyer many-to-one User.",
        "Order.lines embeds Line.",
        "Order.audit.readers many-to-many User.",
    }


def test_exposed_tables(model):
    entities, relations = model({"Tables.kt": """import org.jetbrains.exposed.sql.Table
        object Users : IntIdTable("users") { val name = varchar("name", 50).uniqueIndex() }
        object Votes : Table() {
            val code = integer("code")
            val voter = reference("voter", Users)
            val judge = integer("judge").references(Users.id).nullable()
            override val primaryKey = PrimaryKey(code)
        }
        object Queries { val all = select() }"""})  # fmt: skip
    assert entities == {"Users entity Exposed users": "id* name", "Votes entity Exposed Votes": "code* voter judge"}
    assert relations == {"Votes.voter many-to-one Users.", "Votes.judge many-to-one Users."}
